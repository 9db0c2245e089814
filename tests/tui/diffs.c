/* The diff of two runs: its clusters, a thread's history on both sides, the tolerance, and an array as a
 * side. */
#include "tests/support/model.h"
#include "tests/support/terminal.h"

SUITE(diff_views);

/* 16x16 threads log `in`, `mid` and `out`. In B, `mid` and `out` are 0.5 too high where x == 3, only `out` is
 * 8 too high where y == 12, and thread 3 also logs `extra` before `out`. */
static struct terminal *explore(int columns, int rows)
{
    struct model a = model_grid(2, 2, 8, 8);
    struct model b = a;
    for (uint32_t thread = 0; thread < 256; thread++) {
        float early = thread % 16 == 3 ? 0.5f : 0;
        float late = thread / 16 == 12 ? 8 : 0;
        model_log(&a, thread, 0, f32((float)thread));
        model_log(&a, thread, 1, f32(1000 + (float)thread));
        model_log(&a, thread, 2, f32(2000 + (float)thread));
        model_log(&b, thread, 0, f32((float)thread));
        model_log(&b, thread, 1, f32(1000 + (float)thread + early));
        if (thread == 3)
            model_log(&b, thread, 3, f32(77));
        model_log(&b, thread, 2, f32(2000 + (float)thread + early + late));
    }
    append_dump("a.bin", &a);
    append_dump("b.bin", &b);
    save_text("t.tags.json", "{\"0\": \"in\", \"1\": \"mid\", \"2\": \"out\", \"3\": \"extra\"}");
    struct terminal *terminal =
        terminal_run(columns, rows, "exec gputrace-tui a.bin b.bin --tags t.tags.json");
    await(terminal, "47 of 768 differ, 1 only in B");
    return terminal;
}

Test(diff_views, each_cluster_has_its_first_cause)
{
    struct terminal *terminal = explore(80, 24);
    await(terminal, "first thread 3: mid on line 11 is 1003.0 in A, 1003.5 in B");
    expect_in(screen_text(terminal), "first thread 192: out on line 12 is 2192.0 in A, 2200.0 in B");
    cr_expect_eq(locate(terminal, "1  x == 3").row + 2, locate(terminal, "2  y == 12").row);
    press(terminal, "\t", "diff › thread 192");
    terminal_quit(terminal);
}

Test(diff_views, a_history_has_both_sides_in_program_order)
{
    struct terminal *terminal = explore(80, 24);
    press(terminal, "\r", "3 of 4 differ");
    expect_not_in(screen_text(terminal), "no findings");
    press(terminal, "X\025h.csv\r", "saved h.csv");
    cr_expect_str_eq(succeed("cut -d, -f2,6,10- h.csv"),
                     "thread,tag,a,b,error\n3,in,3.0,3.0,0.0\n3,mid,1003.0,1003.5,0.5\n"
                     "3,extra,,77.0,\n3,out,2003.0,2003.5,0.5\n");
    press(terminal, RIGHT, "thread 19 at (3,1)");
    press(terminal, LEFT LEFT, "thread 243 at (3,15)");
    terminal_quit(terminal);
}

Test(diff_views, the_thread_and_the_tag_survive_every_change_of_view_and_side)
{
    static const char *const views[][2] = {{"g", "[Grid]"},      {"h", "[Histogram]"}, {"t", "[Tensor]"},
                                           {"s", "[Stats]"},     {"p", "[Pivot]"},     {"F", "[Findings]"},
                                           {"D", "[Dispatches]"}};
    struct terminal *terminal = explore(80, 24);
    press(terminal, "G3,2\rnx", " A a.bin  16x16");
    cr_expect_str_eq(copy_text(terminal), "thread 35: out=2035.0 at line 12");
    expect_in(screen_text(terminal), "d shows how it differs from B");
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        press(terminal, views[i][0], views[i][1]);
        press(terminal, "x", i % 2 ? " A a.bin  16x16" : " B b.bin  16x16");
        expect_in(screen_text(terminal), views[i][1]);
        press(terminal, ESC, "[Entries]");
        cr_expect_str_eq(copy_text(terminal), format("thread 35: out=2035.%d at line 12", i % 2 ? 0 : 5),
                         "%s", views[i][1]);
    }
    press(terminal, "xd", "[Diff]");
    await(terminal, "diff › thread 35");
    cr_expect_str_eq(copy_text(terminal), "thread 35: out on line 12 is 2035.0 in A, 2035.5 in B");
    terminal_quit(terminal);
}

Test(diff_views, the_tolerance_is_edited_in_place)
{
    struct terminal *terminal = explore(80, 24);
    press(terminal, "~atol x\r", "^ expected a number");
    press(terminal, "\025--atol=0.5\r", "16 of 768 differ");
    expect_in(screen_text(terminal), "tolerance: atol 0.5");
    press(terminal, "~ rtol 0.01\r/not extra\r", "equal: 768 pairs agree");
    press(terminal, "~\025\r", "47 of 768 differ");
    terminal_quit(terminal);
}

Test(diff_views, an_array_needs_a_tag_and_says_so)
{
    terminal_quit(explore(80, 24));
    succeed("gputrace tensor a.bin mid --tags t.tags.json -o reference.npy");
    struct terminal *terminal =
        terminal_run(100, 24, "exec gputrace-tui reference.npy b.bin --tags t.tags.json");
    await(terminal, "say which tag the array is a reference for");
    expect_not_in(screen_text(terminal), "comparing");
    press(terminal, "/tag == mid\r", "16 of 256 differ");
    terminal_quit(terminal);

    static const char *const orders[] = {"reference.npy b.bin", "b.bin reference.npy"};
    for (size_t i = 0; i < COUNT_OF(orders); i++) {
        terminal = terminal_run(100, 24, "exec gputrace-tui %s --tags t.tags.json --tag mid", orders[i]);
        await(terminal, "16 of 256 differ");
        press(terminal, "\r", "1 of 4 differ");
        terminal_quit(terminal);
    }
}

Test(diff_views, what_a_filter_leaves_out_is_not_called_equal)
{
    struct terminal *terminal = explore(100, 24);
    press(terminal, "/y == 12 && x < 8 || x == 15\rg", "equal or filtered out");
    press(terminal, ESC "/\025x > 99\r", "nothing was compared");
    expect_not_in(screen_text(terminal), "agree");
    terminal_quit(terminal);
}

Test(diff_views, a_thread_with_no_difference_keeps_the_focus)
{
    struct terminal *terminal = explore(80, 24);
    press(terminal, "G5\r", "0 of 3 differ");
    press(terminal, ESC, "Clusters");
    press(terminal, "x", " A a.bin  16x16");
    cr_expect_str_eq(copy_text(terminal), "thread 5: mid=1005.0 at line 11");
    terminal_quit(terminal);
}
