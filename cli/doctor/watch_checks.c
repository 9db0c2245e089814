/* Checks that each watch finds a known bug, on its line and in its thread, and finds nothing in the bug's
 * correct twin. The two are one kernel, whose push constant turns the bug on. */
#include "cli/doctor/checks.h"

#include "trace/report/describe.h"

/* Each kernel gets two groups of 64 threads, and buffers of a word for each thread. */
enum { THREADS = 128 };
#define RUN_KERNEL                                                                                           \
    "gputrace run $k.spv --groups 2 --max-entries 4K --buffer 0=zeros:512 --buffer 1=zeros:512 --push "      \
    "u32:%d"

struct known_bug {
    const char *kernel, *watch;
    bool is_captured; /* the layer applies the watch, and not `run` */
    enum kind kind;
    uint64_t thread; /* the only one that is hit, or NO_THREAD if there are many */
};

static bool run_watched(struct exam *exam, const struct known_bug *bug, bool has_bug)
{
    if (bug->is_captured)
        run_gputrace(exam, "gputrace capture %s -o $t.bin -- " RUN_KERNEL " -o $inner.bin", bug->watch,
                     has_bug);
    else
        run_gputrace(exam, RUN_KERNEL " %s -o $t.bin", has_bug, bug->watch);
    if (!task_running(&exam->task) || !open_result(exam, "t.bin") || !require_complete(exam))
        return false;
    if (exam->trace->dispatches.count == 0)
        return fail_check(exam, "the trace has no dispatch: %s",
                          exam->trace->if_empty ? exam->trace->if_empty : "the reason is unknown");
    return true;
}

static bool fail_with_finding(struct exam *exam, const char *problem, const struct finding *finding)
{
    struct text text = {0};
    describe_finding(finding, &text);
    fail_check(exam, "%s: %s, first in thread %" PRIu64, problem, text_string(&text), finding->first.thread);
    text_free(&text);
    return false;
}

static bool is_the_bug(const struct finding *finding, const struct known_bug *bug)
{
    struct span line = source_text(finding->source);
    if (finding->kind != bug->kind || !line.start ||
        !strstr(brief("%.*s", (int)line.length, line.start).text, "BUG"))
        return false;
    return bug->thread == NO_THREAD || (finding->first.thread == bug->thread && finding->count == 1);
}

static bool check_bug_and_twin(struct exam *exam, const void *subject)
{
    const struct known_bug *bug = subject;
    const finding_list *findings = &exam->summary.findings;
    if (!put_kernel(exam, bug->kernel) || !run_watched(exam, bug, true))
        return false;
    if (findings->count == 0)
        return fail_check(exam, "%s missed the bug", bug->watch);
    for (size_t i = 0; i < findings->count; i++)
        if (!is_the_bug(&findings->items[i], bug))
            return fail_with_finding(exam, "it found what is not the bug", &findings->items[i]);

    if (!run_watched(exam, bug, false))
        return false;
    if (findings->count > 0)
        return fail_with_finding(exam, "a false alarm in the correct twin", &findings->items[0]);
    exam->detail = brief("found the bug on its line, and nothing in the fixed kernel");
    return true;
}

/* ---- The access watch, which logs addresses and has no findings ---- */

static bool check_stride(struct exam *exam, bool has_bug, uint32_t stride)
{
    if (!run_gputrace(exam,
                      "gputrace run $k.spv --groups 2 --max-entries 4K --buffer 0=zeros:4K --push u32:%d "
                      "--watch-access -o $t.bin",
                      has_bug))
        return false;
    if (!open_result(exam, "t.bin") || !require_complete(exam))
        return false;
    if (exam->summary.entries != THREADS)
        return fail_check(exam, "the kernel made %d stores, but the trace has %" PRIu64, THREADS,
                          exam->summary.entries);

    struct entry entry;
    for (uint32_t at = 0; next_entry(exam, &at, &entry);)
        if (entry.kind != KIND_GLOBAL || entry.value.bits[0] != entry.thread * stride)
            return fail_check(exam,
                              "thread %" PRIu64 " stored at byte %" PRIu64 ", but the trace says %" PRIu64,
                              entry.thread, entry.thread * stride, entry.value.bits[0]);
    return true;
}

static bool check_accesses(struct exam *exam, const void *subject)
{
    exam->detail = brief("logged each address of a strided store, and of a packed one");
    return put_kernel(exam, subject) && check_stride(exam, true, 32) && check_stride(exam, false, 4);
}

static const struct known_bug nan_bug = {"nan", "--watch-nan", false, KIND_NAN, 37};
static const struct known_bug race_bug = {"race", "--watch-races", false, KIND_RACE, NO_THREAD};
static const struct known_bug bounds_bug = {"bounds", "--watch-races", false, KIND_BOUNDS, THREADS - 1};
static const struct known_bug uninitialised_bug = {"uninitialised", "--watch-races", false, KIND_UNWRITTEN,
                                                   58};
static const struct known_bug buffer_race_bug = {"groups", "--watch-races", false, KIND_RACE, NO_THREAD};
static const struct known_bug undefined_bug = {"undefined", "--watch-undefined", false, KIND_UNDEFINED, 37};
static const struct known_bug captured_nan_bug = {"nan", "--watch-nan", true, KIND_NAN, 37};

const struct check watch_checks[] = {
    {.name = "watch nan", .run = check_bug_and_twin, .subject = &nan_bug},
    {.name = "watch race", .run = check_bug_and_twin, .subject = &race_bug},
    {.name = "watch bounds",
     .feature = "robustBufferAccess",
     .run = check_bug_and_twin,
     .subject = &bounds_bug},
    {.name = "watch uninitialised", .run = check_bug_and_twin, .subject = &uninitialised_bug},
    {.name = "watch buffer race", .run = check_bug_and_twin, .subject = &buffer_race_bug},
    {.name = "watch undefined", .run = check_bug_and_twin, .subject = &undefined_bug},
    {.name = "watch access", .run = check_accesses, .subject = "stride"},
    {.name = "capture", .needs_layer = true, .run = check_bug_and_twin, .subject = &captured_nan_bug},
    {0},
};
