/* The demo recordings that the programs carry, against fresh runs of the demos' kernels. When one of these
 * fails after a change to a kernel, run `make recordings`. */
#include "demo/demo.h"
#include "tests/support/kernel.h"
#include "trace/open/open.h"

SUITE(demos);

/* Another driver may round exp() and sums otherwise than the one that made the recordings. */
#define TOLERANCE "--rtol 1e-4 --atol 1e-5"

static void expect_same_findings(const char *name)
{
    static const char *const fields[] = {"kind", "tag", "line", "count", "where"};
    const cJSON *bundled = report(0, "gputrace summary %s.bin.zst --json", name);
    const cJSON *fresh = report(0, "gputrace summary fresh.bin --json");
    cr_assert_eq(length(bundled, "findings"), length(fresh, "findings"), "%s", name);
    for (size_t i = 0; i < length(fresh, "findings"); i++) {
        for (size_t field = 0; field < COUNT_OF(fields); field++) {
            const char *path = format("findings.%zu.%s", i, fields[field]);
            cr_expect_str_neq(member(fresh, path), "(missing)");
            cr_expect_str_eq(member(bundled, path), member(fresh, path), "%s: %s", name, path);
        }
    }
}

/* The explorer shows the source that the recording holds, comments and all. */
static void expect_current_source(const char *name, const struct demo *demo)
{
    struct task task = {0};
    struct trace *trace = trace_open(&task, format("%s.bin.zst", name), NULL);
    cr_assert(trace, "%s", task.error.message);
    const struct source_file *file = &trace->dispatches.items[0].symbols->files.items[0];
    cr_expect_str_eq(file->text, load(format("%s/demo/kernels/%s.comp", getenv("ROOT"), demo->name), NULL),
                     "%s holds an old source", name);
    trace_free(trace);
}

static void compare_with_fresh_run(const struct demo *demo, bool fixed)
{
    const char *name = format("%s%s", demo->name, fixed ? "-fixed" : "");
    struct result run = shell("gputrace demo %s %s -o fresh.bin", demo->name, fixed ? "--fixed" : "");
    cr_assert_eq(run.status, 0, "%s", run.err);
    expect_not_in(run.err, "bundled recording"); /* or it would be compared with itself */

    const cJSON *diff = report(0, "gputrace diff %s.bin.zst fresh.bin " TOLERANCE " --json", name);
    cr_expect_gt(number(diff, "compared"), 0);
    expect_same_findings(name);
    expect_current_source(name, demo);
}

Test(demos, every_bundled_recording_agrees_with_a_fresh_run)
{
    run_body("", "--groups 1");
    const char *device = member(report(0, "gputrace summary t.bin --json"), "device");
    if (!strstr(device, "llvmpipe"))
        cr_skip_test("the recordings are lavapipe's, and the outcome of a race on %s may differ", device);

    succeed("cp \"$ROOT\"/demo/recordings/*.bin.zst .");
    size_t compared = 0;
    for (const struct demo *demo = demos; demo->name; demo++) {
        compare_with_fresh_run(demo, false);
        compare_with_fresh_run(demo, true);
        compared += 2;
    }
    cr_expect_eq(count_of(succeed("ls *.bin.zst"), "\n"), compared);
}
