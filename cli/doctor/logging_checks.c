/* Checks that what a kernel logs arrives whole: every type of value, a printf, statistics, and a flood. */
#include "cli/doctor/checks.h"

#include "trace/report/describe.h"

/* ---- Values ---- */

/* These agree with doctor_values.comp. */
enum { SAMPLES = 8, TAGS_PER_TYPE = 8, VALUE_GROUPS = 2 };

/* No float is denormal, since a device may flush those. */
static const char *const sample_texts[TYPE_COUNT][SAMPLES] = {
    [TYPE_BOOL] = {"true", "false", "false", "true", "true", "true", "false", "false"},
    [TYPE_I32] = {"0", "1", "-1", "2147483647", "-2147483648", "305419896", "-65536", "16777217"},
    [TYPE_U32] = {"0", "1", "4294967295", "2147483648", "305419896", "65535", "65536", "16777217"},
    [TYPE_F32] = {"0.0", "-0.0", "0.1", "-3.4028235e38", "1.1754944e-38", "inf", "-inf", "nan"},
    [TYPE_F16] = {"0.0", "-0.0", "0.1", "-65504", "6.104e-5", "inf", "-inf", "nan"},
    [TYPE_I64] = {"0", "1", "-1", "9223372036854775807", "-9223372036854775808", "9007199254740993",
                  "-4294967296", "4294967295"},
    [TYPE_U64] = {"0", "1", "18446744073709551615", "9223372036854775808", "9007199254740993", "4294967296",
                  "4294967295", "81985529216486895"},
    [TYPE_F64] = {"0.0", "-0.0", "0.1", "-1.7976931348623157e308", "2.2250738585072014e-308", "inf", "-inf",
                  "nan"},
};

struct value_kernel {
    const char *name;
    unsigned type_count; /* that it logs */
};

static struct scalar sample(enum type type, uint64_t i)
{
    struct scalar scalar = {0};
    const char *text = sample_texts[type][i % SAMPLES];
    if (text)
        scalar_parse(text, type, &scalar);
    return scalar;
}

/* A device may change the bits of a NaN. */
static bool same_values(const struct value *a, const struct value *b)
{
    if (a->type != b->type || a->count != b->count)
        return false;
    for (unsigned i = 0; i < a->count; i++) {
        bool both_nan = scalar_is_nan(value_component(a, i)) && scalar_is_nan(value_component(b, i));
        if (a->bits[i] != b->bits[i] && !both_nan)
            return false;
    }
    return true;
}

static bool check_value(struct exam *exam, const struct entry *entry)
{
    struct value expected = {.type = entry->tag / TAGS_PER_TYPE, .count = entry->tag % TAGS_PER_TYPE};
    if (expected.type >= TYPE_COUNT || expected.count > MAX_COMPONENTS)
        return fail_check(exam, "an entry has the tag %" PRIu32 ", which the kernel does not log",
                          entry->tag);
    for (unsigned i = 0; i < expected.count; i++)
        expected.bits[i] = sample(expected.type, entry->thread + i).bits;

    if (same_values(&entry->value, &expected))
        return true;
    return fail_check(exam, "thread %" PRIu64 " logged the %s %s, but the trace has the %s %s", entry->thread,
                      value_type_name(&expected).text, value_text(&expected).text,
                      value_type_name(&entry->value).text, value_text(&entry->value).text);
}

static bool check_values(struct exam *exam, const void *subject)
{
    const struct value_kernel *kernel = subject;
    uint64_t samples[TYPE_COUNT][SAMPLES];
    for (enum type type = 0; type < TYPE_COUNT; type++)
        for (size_t i = 0; i < SAMPLES; i++)
            samples[type][i] = sample(type, i).bits;

    if (!put_kernel(exam, kernel->name) || !put_file(exam, "samples", samples, sizeof samples))
        return false;
    if (!run_gputrace(exam, "gputrace run $k.spv --groups %d --buffer 0=$samples --max-entries 4K -o $t.bin",
                      VALUE_GROUPS))
        return false;
    if (!open_result(exam, "t.bin") || !require_complete(exam))
        return false;

    uint64_t logged = (uint64_t)kernel->type_count * MAX_COMPONENTS * SAMPLES;
    if (exam->summary.entries != logged)
        return fail_check(exam, "%" PRIu64 " values were logged, but the trace has %" PRIu64, logged,
                          exam->summary.entries);
    struct entry entry;
    for (uint32_t at = 0; next_entry(exam, &at, &entry);)
        if (!check_value(exam, &entry))
            return false;
    exam->detail = brief("%" PRIu64 " scalars and vectors kept their bits", logged);
    return true;
}

/* ---- A printf ---- */

static bool check_printf(struct exam *exam, const void *subject)
{
    const char *expected = subject;
    if (!put_kernel(exam, "printf") ||
        !run_gputrace(exam, "gputrace run $k.spv --groups 2 --max-entries 4K -o $t.bin"))
        return false;
    if (!open_result(exam, "t.bin") || !require_complete(exam))
        return false;

    struct entry entry;
    struct text message = {0};
    uint32_t at = 0;
    if (next_entry(exam, &at, &entry))
        describe_message(&entry, &message);
    if (strcmp(text_string(&message), expected) != 0)
        fail_check(exam, "the kernel printed \"%s\", but the trace has \"%s\"", expected,
                   text_string(&message));
    text_free(&message);
    exam->detail = brief("a message arrived with its arguments");
    return task_running(&exam->task);
}

/* ---- Floods ---- */

/* These agree with doctor_flood.comp. */
enum {
    FLOOD_GROUPS = 1024,
    FLOOD_THREADS = FLOOD_GROUPS * 64,
    ROUNDS = 16,
    FLOOD_ENTRIES = FLOOD_THREADS * ROUNDS
};

static bool run_flood(struct exam *exam, uint32_t rounds, uint32_t room)
{
    return put_kernel(exam, "flood") &&
           run_gputrace(exam,
                        "gputrace run $k.spv --groups %d --push u32:%" PRIu32 " --max-entries %" PRIu32
                        " -o $t.bin",
                        FLOOD_GROUPS, rounds, room) &&
           open_result(exam, "t.bin");
}

/* Each must be one that its thread logged, and none may come twice. */
static bool check_flood_entries(struct exam *exam)
{
    bool *seen = allocate(&exam->task, FLOOD_ENTRIES, sizeof *seen);
    struct entry entry;
    for (uint32_t at = 0; task_running(&exam->task) && next_entry(exam, &at, &entry);) {
        uint64_t number = entry.value.bits[0];
        if (number >= FLOOD_ENTRIES || number / ROUNDS != entry.thread || seen[number])
            fail_check(exam,
                       "the trace has %" PRIu64 " from thread %" PRIu64
                       ", which did not log that, or not twice",
                       number, entry.thread);
        else
            seen[number] = true;
    }
    free(seen);
    return task_running(&exam->task);
}

static bool check_flood(struct exam *exam, const void *subject)
{
    uint32_t room = *(const uint32_t *)subject;
    if (!run_flood(exam, ROUNDS, room))
        return false;

    const struct health *health = &exam->summary.health;
    bool is_counted = health->entries + health->dropped == FLOOD_ENTRIES && health->torn == 0;
    if (!is_counted || health->entries < MIN(room, FLOOD_ENTRIES))
        return fail_check(
            exam, "%s entries were logged with room for %s, but %s were kept, %s dropped and %s torn",
            brief_count(FLOOD_ENTRIES).text, brief_count(room).text, brief_count(health->entries).text,
            brief_count(health->dropped).text, brief_count(health->torn).text);
    exam->detail = brief("of %.20s entries, %.20s were kept and %.20s counted as dropped",
                         brief_count(FLOOD_ENTRIES).text, brief_count(health->entries).text,
                         brief_count(health->dropped).text);
    return check_flood_entries(exam);
}

static bool check_statistics(struct exam *exam, const void *subject)
{
    const char *tag_name = subject;
    if (!run_flood(exam, 0, 1024) || !require_complete(exam))
        return false;
    const struct tag_summary *tag = find_tag(&exam->summary.tags, tag_name);
    if (!tag || !tag->device)
        return fail_check(exam, "the trace has no statistics");

    const double last = FLOOD_THREADS - 1;
    double min = scalar_to_double(tag->device->min);
    double max = scalar_to_double(tag->device->max);
    double mean = scalar_to_double(moments_mean(tag->device));
    if (tag->device->count != FLOOD_THREADS || min != 0 || max != last || mean != last / 2)
        return fail_check(exam,
                          "the numbers 0 to %g gave a count of %" PRIu64 ", from %g to %g, with a mean of %g",
                          last, tag->device->count, min, max, mean);
    exam->detail =
        brief("the count, range and mean of %.20s values are exact", brief_count(FLOOD_THREADS).text);
    return true;
}

const struct check logging_checks[] = {
    {.name = "values bool i32 u32 f32",
     .run = check_values,
     .subject = &(const struct value_kernel){"values", 4}},
    {.name = "values f16",
     .feature = "shaderFloat16",
     .run = check_values,
     .subject = &(const struct value_kernel){"float16", 1}},
    {.name = "values i64 u64",
     .feature = "shaderInt64",
     .run = check_values,
     .subject = &(const struct value_kernel){"int64", 2}},
    {.name = "values f64",
     .feature = "shaderFloat64",
     .run = check_values,
     .subject = &(const struct value_kernel){"float64", 1}},
    {.name = "printf", .run = check_printf, .subject = "thread 70 has 8.75"},
    {.name = "statistics", .run = check_statistics, .subject = "2"},
    {.name = "flood that fits", .run = check_flood, .subject = &(const uint32_t){FLOOD_ENTRIES}},
    {.name = "flood that overflows", .run = check_flood, .subject = &(const uint32_t){10000}},
    {0},
};
