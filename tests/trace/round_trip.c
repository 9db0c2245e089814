/* Checks that what is written is what is read: through every format, through text, and from old releases. */
#include "tests/support/model.h"
#include "trace/format/binary/saved.h"
#include "trace/query/index.h"

#include <math.h>

SUITE(round_trip);

/* ---- Records ---- */

/* Most tags are small. Of the rest, half have the low bits that mean "see the identity slot". */
static uint32_t random_tag(void)
{
    if (random_below(8) > 0)
        return random_below(5);
    uint32_t tag = (uint32_t)random_bits();
    return random_below(2) ? tag | GPUTRACE_TAG_MASK : tag;
}

static struct model random_run(uint32_t records)
{
    static const enum kind findings[] = {KIND_NAN, KIND_RANGE, KIND_ASSERT, KIND_BREAK};
    struct model model = random_grid(random_below(2) ? 300 : 100000);
    for (uint32_t i = 0; i < records; i++) {
        uint32_t thread = random_below(model_threads(&model));
        uint32_t tag = random_tag();
        struct record *record = model_log(&model, thread, tag, random_value());
        record->line = random_below(1 << 20);
        record->kind = random_below(4) ? KIND_VALUE : PICK(findings);
        record->step = random_below(1000);
        if (record->kind == KIND_BREAK)
            record->value = (struct value){0};
    }
    return model;
}

static bool entry_is_record(const struct entry *entry, const struct record *record)
{
    if (entry->thread != record->thread || entry->tag != record->tag)
        return false;
    if (entry->location != record->line || entry->kind != record->kind)
        return false;
    uint32_t calls = record->kind == KIND_VALUE ? 0 : record->step + 1;
    return entry->calls == calls && values_identical(&entry->value, &record->value);
}

/* The file must hold one dispatch for each model, whose records are in thread order. */
static void expect_records(const char *path, const struct model *models, size_t count)
{
    struct trace *trace = open_trace(path, NULL);
    struct task task = {0};
    struct index index;
    cr_assert(index_build(&task, trace, NULL, &index));

    size_t total = 0;
    for (size_t d = 0; d < count; d++)
        total += models[d].records.count;
    cr_assert_eq(index.count, total, "%s has %u entries, not %zu", path, index.count, total);

    uint32_t row = 0;
    for (size_t d = 0; d < count; d++) {
        for (size_t i = 0; i < models[d].records.count; i++) {
            struct entry entry = entry_in_row(&index, row++);
            if (entry.dispatch->number != d || !entry_is_record(&entry, &models[d].records.items[i]))
                cr_assert_fail("%s: dispatch %zu, record %zu differs", path, d, i);
        }
    }
    index_free(&index);
    trace_free(trace);
}

Test(round_trip, random_records_come_back_in_order)
{
    static const uint32_t sizes[] = {0, 1, 50, 50, 3000, 3000, 40000};
    for (uint64_t seed = 0; seed < 30; seed++) {
        struct model models[3];
        seed_random(seed);
        remove("raw.bin");
        for (size_t d = 0; d < COUNT_OF(models); d++) {
            models[d] = random_run(PICK(sizes));
            append_dump("raw.bin", &models[d]);
            model_sort(&models[d]);
        }
        succeed("gputrace convert raw.bin -o saved.bin && gputrace convert - -o packed.bin.zst < saved.bin");
        expect_records("raw.bin", models, COUNT_OF(models));
        expect_records("saved.bin", models, COUNT_OF(models));
        expect_records("packed.bin.zst", models, COUNT_OF(models));
    }
    succeed("zstd -dc packed.bin.zst | cmp - saved.bin && zstd -c raw.bin | gputrace diff - saved.bin");
}

/* ---- Floats as text ---- */

static double read_float(const char *text, enum type type)
{
    return type == TYPE_F32 ? strtof(text, NULL) : strtod(text, NULL);
}

/* The fewest significant digits with which printf's text reads back. */
static int digits_needed(double x, enum type type)
{
    for (int digits = 1;; digits++)
        if (read_float(brief("%.*g", digits, x).text, type) == x)
            return digits;
}

static int significant_digits(const char *text)
{
    text += strspn(text, "-0.");
    size_t end = strcspn(text, "e");
    while (end > 0 && strchr("0.", text[end - 1]))
        end--;
    return memchr(text, '.', end) ? (int)end - 1 : (int)end;
}

static void expect_shortest_text(struct scalar scalar)
{
    double x = scalar_to_double(scalar);
    struct brief text = scalar_text(scalar);
    if (!isfinite(x))
        return;
    if (read_float(text.text, scalar.type) != x)
        cr_assert_fail("%a is printed as %s, which is another number", x, text.text);

    bool is_written_in_full = x == floor(x) && fabs(x) < 1e16;
    if (!is_written_in_full && significant_digits(text.text) > digits_needed(x, scalar.type))
        cr_assert_fail("%a is printed as %s, which is too long", x, text.text);
}

Test(round_trip, floats_print_as_the_shortest_text_with_their_bits)
{
    for (int i = 0; i < 45000; i++)
        expect_shortest_text((struct scalar){(uint32_t)random_bits(), TYPE_F32});
    for (int i = 0; i < 15000; i++)
        expect_shortest_text((struct scalar){random_bits(), TYPE_F64});
}

Test(round_trip, every_half_prints_as_text_that_is_nearest_to_it)
{
    enum { HALF_INFINITY = 0x7C00, LEADING_ONE = 1024 };
    for (uint64_t bits = 0; bits < HALF_INFINITY; bits++) {
        int exponent = (int)(bits / LEADING_ONE);
        uint64_t mantissa = bits % LEADING_ONE + (exponent > 0 ? LEADING_ONE : 0);
        double step = ldexp(1, MAX(exponent, 1) - 25);
        double exact = (double)mantissa * step;

        double read = strtod(scalar_text((struct scalar){bits, TYPE_F16}).text, NULL);
        if (fabs(read - exact) > step / 2)
            cr_assert_fail("the half %a is printed as %a", exact, read);
    }
}

/* ---- Files of format version 1 ---- */

/* These files were written by release 0.1.0 from fixtures/v1.comp, and must never be made again. */
Test(round_trip, format_version_1_opens_whole)
{
    succeed("cp -r \"$ROOT\"/tests/fixtures/v1* .");
    static const char *const files[] = {"v1.bin", "v1-raw.bin.zst --tags v1.tags.json"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        expect_members(
            report(1, "gputrace check %s --json", files[i]),
            "dispatches=2; entries=74; dropped=0; complete=true; findings.0.tag=odd; findings.0.file=v1.comp;"
            "findings.0.line=15; findings.0.step=4; findings.0.thread=5; findings.1.kind=break");
        expect_members(report(0, "gputrace dump %s --json --where 'dispatch == 1 && thread == 7'", files[i]),
                       "0.x=3; 0.y=1; 0.value=3.5; 1.value=[7,-7,0]; 2.tag=4294967295; 2.type=f64; "
                       "2.value=7.1; 3.type=f16");
        expect_members(report(0, "gputrace stats %s spread --json", files[i]),
                       "count=16; min=-3; max=4; mean=0.5");
        expect_members(report(0, "gputrace hist %s bins --json", files[i]), "hi=32; bins.7=2; bins.8=0");
        expect_in(shell("gputrace check %s", files[i]).out, "15 | dbg_assert_value(\"odd\"");
    }
    expect_members(report(1, "gputrace check v1-small.raw --json"),
                   "entries=2; dropped=35; suggested_max_entries=63");
    expect_members(
        report(1, "gputrace check v1-full.bin --json"),
        "entries=3; dropped=34; suggested_max_entries=63; findings.0.count=2; findings.0.dropped=1");
}

/* Debug buffers of version 2, which must never be made again. The first is from
 * tests/languages/conformance.metal. In the second, four Triton programs of eight elements each watch a
 * tensor through four iterations. Element 27 is NaN in iteration 1, and elements 20 to 29 in iteration 3. */
Test(round_trip, debug_buffers_of_version_2_open_whole)
{
    succeed("cp \"$ROOT\"/tests/fixtures/v2* .");
    expect_members(report(1, "gputrace check v2-metal.bin.zst --json"),
                   "entries=1050; complete=true; findings.0.thread=37");
    expect_members(
        report(0, "gputrace dump v2-metal.bin.zst --json --where 'tag == 7 && group == 3 && local == 1'"),
        "0.x=9; 0.y=2; 0.value=20.5");
    expect_members(
        report(1, "gputrace check v2-triton.bin.zst --json"),
        "entries=11; complete=true; findings.0.thread=3; findings.0.index=[1,27]; findings.0.step=8;"
        "findings.0.elements=within i in 1..3 && j in 20..29");
}

/* These came from `gputrace capture --watch-nan` on tests/client with fixtures/v1-tensors.comp. They too must
 * never be made again. */
Test(round_trip, version_1_tensors_messages_and_dispatch_facts_still_open)
{
    succeed(
        "cp \"$ROOT\"/tests/fixtures/v1-tensors.bin t.bin && cp \"$ROOT\"/tests/fixtures/v1-array.bin a.bin");
    expect_members(report(0, "gputrace summary t.bin --json"),
                   "entries=49; complete=true; findings.0.message=sqrt(-1.0) gives nan; "
                   "findings.1.kind=bounds; findings.1.count=6;"
                   "findings.2.kind=race; findings.2.index=[0,1,0,3]; dispatch_list.0.push=[1]; "
                   "dispatch_list.0.bindings.0.range=4096");
    expect_members(report(0, "gputrace tensor t.bin T --json"),
                   "overflowed=true; values=[[[0,1,2],[4,5,6]],[[200,201,202],[204,205,206]]]");
    expect_members(report(0, "gputrace dump t.bin --json --where 'tag == half && @t == 3'"),
                   "0.message=t=3 half=1.5");
    expect_members(report(0, "gputrace tensor a.bin --json"), "values=[[0,1,2],[4,5,6]]");
}
