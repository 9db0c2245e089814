/* Tests on traces that are large enough for every worker to get a share. `make test-threads` runs them under
 * ThreadSanitizer. */
#include "tests/support/model.h"
#include "tests/support/terminal.h"

#include <math.h>

SUITE(parallel);

enum { ROW_TAG, ACC_TAG };

/* What run B logs where run A logs `right`. */
static float faulty_acc(uint32_t x, uint32_t y, float right)
{
    if (x % 16 == 3 && y >= 100)
        return NAN;
    return x == 9 ? right + 1 : right;
}

/* Writes a.bin and b.bin, of 400x200 threads that log `row` and `acc` in turn: 600,000 entries in all. In B,
 * `acc` is NaN where local.x == 3 && y >= 100, and wrong where x == 9. */
static void write_runs(void)
{
    struct model a = model_grid(25, 25, 16, 8);
    struct model b = a;
    for (uint32_t thread = 0; thread < model_threads(&a); thread++) {
        uint32_t x = thread % 400;
        uint32_t y = thread / 400;
        uint32_t entries = thread % 2 ? 7 : 8;
        for (uint32_t i = 0; i < entries; i++) {
            if (i % 2 == 0) {
                model_log(&a, thread, ROW_TAG, i32((int32_t)y));
                model_log(&b, thread, ROW_TAG, i32((int32_t)y));
            } else {
                model_log(&a, thread, ACC_TAG, f32((float)i));
                model_log(&b, thread, ACC_TAG, f32(faulty_acc(x, y, (float)i)));
            }
        }
    }

    model_shuffle(&a);
    model_shuffle(&b);
    write_metal("a.bin", &a);
    append_dump("raw.bin", &b);
    save_text("a.tags.json", "{\"0\": \"row\", \"1\": \"acc\"}");
    succeed("gputrace convert raw.bin --tags a.tags.json -o b.bin");
}

/* The command may find something, and so exit with 1. */
static const cJSON *report_with_workers(int workers, const char *command)
{
    return report(0, "GPUTRACE_THREADS=%d gputrace %s --json || test $? -eq 1", workers, command);
}

static const cJSON *same_for_any_worker_count(const char *command)
{
    const cJSON *several = report_with_workers(4, command);
    cr_expect_str_eq(member(report_with_workers(1, command), ""), member(several, ""));
    return several;
}

Test(parallel, commands)
{
    write_runs();
    expect_members(
        same_for_any_worker_count("summary b.bin"),
        "entries=600000; tags.0.mean=99.5; findings.0.count=7500; findings.0.where=local.x == 3 && y >= 100");
    expect_members(same_for_any_worker_count("diff a.bin b.bin --size 400x200"),
                   "compared=600000; differing=8100; first.thread=9");
    expect_members(same_for_any_worker_count("stats b.bin acc --where '@row == 5 && iter == 2'"),
                   "count=400");
    expect_members(same_for_any_worker_count("hist b.bin row --bins 2"), "bins=[160000,160000]");
    expect_members(same_for_any_worker_count("grid b.bin acc"),
                   "values.0.9=6; values.0.10=7; values.199.3=nan");
    expect_members(same_for_any_worker_count("dump b.bin --where 'thread % 40000 == 9 && acc'"),
                   "5.thread=40009; 5.iter=2; 6=(missing)");
}

Test(parallel, the_explorer_works_in_the_background)
{
    write_runs();
    struct terminal *terminal = terminal_run(120, 30, "exec gputrace-tui a.bin b.bin --size 400x200");
    await(terminal, "8,100 of 600,000 differ");
    press(terminal, "d/tag == acc && x < 100\r", "70,000 of 600,000");
    press(terminal, "oor", "value▼");
    await(terminal, "40003");
    press(terminal, "g", "N NaN");
    press(terminal, "h", "NaN   2,100");
    press(terminal, "s", "70,000");
    press(terminal, "cp", "row");
    /* A key arrives while the filter before it is still running. */
    press(terminal, "p/@row == 5 || @row == 6\r", "filter");
    press(terminal, "jcc", "filter: none");
    press(terminal, "q", NULL);
    cr_expect_eq(terminal_finish(terminal), 0);
}

Test(parallel, one_thread_may_write_everything_under_65000_tags)
{
    struct model a = model_grid(4, 1, 64, 1);
    for (uint32_t i = 0; i < 4 * 65000; i++)
        model_log(&a, 77, i % 65000, i32((int32_t)i));
    append_dump("a.bin", &a);
    model_remove(&a, 3 * 65000 + 5);
    append_dump("b.bin", &a);
    expect_members(report(0, "gputrace stats a.bin 64999 --json"), "count=4; min=64999; max=259999");
    cr_expect_str_eq(succeed("gputrace stats a.bin | wc -l"), "65001\n");
    expect_in(shell("gputrace diff a.bin b.bin").out, "\"5\" iter 3, thread 77");
}
