/* Checks that a correct kernel gives the results that the host works out for it: alone, under the watches,
 * under `capture` and `record`, and in a replay. */
#include "cli/doctor/checks.h"

#include "trace/recording/recording.h"

/* These agree with doctor_sums.comp. */
enum { GROUP_SIZE = 64, ELEMENTS = 32 * GROUP_SIZE, FACTOR = 3 };
#define RUN_SUMS                                                                                             \
    "gputrace run $k.spv --groups 32 --max-entries 256K --buffer 0=$data --buffer 1=zeros:8K --save "        \
    "1=$sums.npy"
#define ALL_WATCHES "--watch-all --watch-suspect --watch-loops 10000 --watch-access"

static float input_at(uint64_t i)
{
    return (float)(i * 7 % 23) - 11;
}

static float expected_at(uint64_t i)
{
    uint64_t local = i % GROUP_SIZE;
    uint64_t mirror = i - local + (GROUP_SIZE - 1 - local);
    return FACTOR * (input_at(i) + input_at(mirror));
}

static bool put_inputs(struct exam *exam)
{
    float data[ELEMENTS];
    for (size_t i = 0; i < ELEMENTS; i++)
        data[i] = input_at(i);
    return put_kernel(exam, "sums") && put_file(exam, "data", data, sizeof data);
}

/* `name` is an array, or a recording of one dispatch. `what` is what to call it. */
static bool check_sums(struct exam *exam, const char *name, const char *what)
{
    if (!open_result(exam, name))
        return task_blame(&exam->task, what);
    if (exam->summary.entries != ELEMENTS)
        return fail_check(exam, "%s has %" PRIu64 " elements, not %d", what, exam->summary.entries, ELEMENTS);

    struct entry entry;
    for (uint32_t at = 0; next_entry(exam, &at, &entry);) {
        double value = scalar_to_double(value_component(&entry.value, 0));
        if (value != expected_at(entry.thread))
            return fail_check(exam, "element %" PRIu64 " of %s is %g, not %g", entry.thread, what, value,
                              expected_at(entry.thread));
    }
    exam->detail = brief("%.20s results are exact", brief_count(ELEMENTS).text);
    return true;
}

/* Equal results would prove nothing if the kernel had run untouched. */
static bool check_that_it_was_watched(struct exam *exam)
{
    if (!open_result(exam, "t.bin") || !require_complete(exam))
        return false;
    if (exam->summary.entries == 0)
        return fail_check(exam, "the watches logged nothing");
    if (exam->summary.findings.count > 0)
        return fail_check(exam, "a false alarm in a correct kernel, about \"%s\"",
                          exam->summary.findings.items[0].tag);
    return true;
}

static bool check_alone(struct exam *exam, const void *command)
{
    return put_inputs(exam) && run_gputrace(exam, "%s", (const char *)command) &&
           check_sums(exam, "sums.npy", "the result");
}

static bool check_watched(struct exam *exam, const void *command)
{
    return check_alone(exam, command) && check_that_it_was_watched(exam);
}

static bool has_recorded_dispatch(const struct exam *exam)
{
    struct task attempt = {0};
    struct path folder = path_in(exam->folder, "recording");
    struct recording recording;
    bool has_one =
        recording_open(&attempt, folder.text, &recording) && recording_job(&attempt, &recording, ANY_JOB);
    recording_free(&recording);
    return has_one;
}

static bool check_record(struct exam *exam, const void *command)
{
    if (!check_alone(exam, command))
        return false;
    if (!has_recorded_dispatch(exam))
        return fail_with_log(exam, "gputrace record", "kept no dispatch");
    return check_sums(exam, "recording", "the recorded output");
}

/* `replay` exits with 0 only if it gets what was recorded. */
static bool check_replay(struct exam *exam, const void *command)
{
    return check_record(exam, command) && run_gputrace(exam, "gputrace replay $recording --record $again") &&
           check_sums(exam, "again", "the replay's output");
}

#define RECORD_SUMS "gputrace record -o $recording -- " RUN_SUMS " -o $inner.bin"

const struct check result_checks[] = {
    {.name = "results alone", .run = check_alone, .subject = RUN_SUMS " -o $t.bin"},
    {.name = "results under the watches",
     .run = check_watched,
     .subject = RUN_SUMS " " ALL_WATCHES " -o $t.bin"},
    {.name = "results under capture",
     .needs_layer = true,
     .run = check_watched,
     .subject =
         "gputrace capture " ALL_WATCHES " --max-entries 256K -o $t.bin -- " RUN_SUMS " -o $inner.bin"},
    {.name = "record", .needs_layer = true, .run = check_record, .subject = RECORD_SUMS},
    {.name = "replay", .needs_layer = true, .run = check_replay, .subject = RECORD_SUMS},
    {0},
};
