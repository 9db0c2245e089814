/* Each view, driven by keys and clicks, on the demo: 64x64 threads whose `e` overflows where
 * local.x == 15 && y >= 48. With no driver the explorer shows its recording, which is quicker and the same.
 */
#include "tests/support/kernel.h"
#include "tests/support/model.h"
#include "tests/support/terminal.h"
#include "tui/core/keys.h"

SUITE(views);

static struct terminal *open_demo(int columns, int rows)
{
    struct terminal *terminal =
        terminal_run(columns, rows, "VK_ICD_FILENAMES=/dev/null exec gputrace-tui --demo");
    await(terminal, "showing a bundled recording");
    await(terminal, "64 Inf in \"e\" at softmax.comp:35");
    return terminal;
}

Test(views, the_demo_runs_on_the_device_and_opens_on_the_first_finding)
{
    require_device();
    struct terminal *terminal = terminal_run(80, 24, "exec gputrace-tui --demo");
    await(terminal, "where local.x == 15 && y >= 48");
    const char *screen = screen_text(terminal);
    expect_not_in(screen, "recording");
    expect_in(screen, "thread 3087: score=");
    expect_in(screen, "35 ▶ dbg(\"e\", e);");
    cr_expect_eq(locate(terminal, " inf ").row, locate(terminal, ">   3087").row);
    press(terminal, "d", "differ");
    terminal_quit(terminal);
}

Test(views, the_filter_applies_as_it_is_typed_and_errors_point)
{
    struct terminal *terminal = open_demo(80, 24);
    press(terminal, "/pro", "4,096 of 16,");
    press(terminal, " && x < 8", "512 of 16,");
    press(terminal, " && ) y", "^ expected");
    cr_expect_eq(locate(terminal, "^ expected").col, locate(terminal, ") y").col);
    expect_in(screen_text(terminal), "512 of 16,");
    press(terminal, "\027\027\027\r", "/ filter");
    expect_in(screen_text(terminal), "512 of 16,");
    press(terminal, "c", "filter: none");
    press(terminal, "e", "filter: local.x == 15 && y >= 48");
    press(terminal, "ca", "64 of 16,");
    expect_in(screen_text(terminal), "e <= 1");
    terminal_quit(terminal);
}

Test(views, findings_and_breakpoints_are_a_key_away)
{
    struct terminal *terminal = open_demo(140, 36);
    press(terminal, "n", "64 breakpoint hits of \"overflow\"");
    press(terminal, "n", "64 NaN in \"prob\"");
    press(terminal, "NN", "64 Inf in \"e\"");
    press(terminal, "b", "thread 3072 at (0,48)");
    press(terminal, "b", "thread 3088 at (16,48)");
    press(terminal, "\r", "5 entries");
    expect_in(screen_text(terminal), "42 ▶");
    press(terminal, RIGHT, "thread 3089");
    press(terminal, "/thread < 2\r", "8 of 16,");
    expect_in(screen_text(terminal), "g grid");
    press(terminal, "f", "first: 64 Inf");
    terminal_quit(terminal);
}

Test(views, sorting_by_key_and_by_click)
{
    struct model model = model_grid(1, 1, 50, 1);
    for (uint32_t thread = 0; thread < 50; thread++)
        model_log(&model, thread, 0, i32((int32_t)((thread * 7 + 3) % 50) - 10));
    append_dump("t.bin", &model);
    struct terminal *terminal = terminal_run(80, 24, "exec gputrace-tui t.bin");
    await(terminal, "no findings");
    press(terminal, "oo", "thread 21: [0]=-10");
    press(terminal, END, "thread 28: [0]=39");
    click(terminal, locate(terminal, "value▲"), "value▼");
    await(terminal, "thread 28: [0]=39");
    click(terminal, locate(terminal, " 36  "), "thread 49: [0]=36");
    press(terminal, ESC "[<65;9;9M", "thread 20: [0]=33");
    press(terminal, "m", "mouse off");
    cr_expect_not(terminal->mouse);
    terminal_quit(terminal);
}

Test(views, the_grid_never_hides_a_nan_and_drills_to_the_thread)
{
    struct model model = model_grid(32, 32, 16, 16);
    for (uint32_t thread = 0; thread < 512 * 512; thread += 1 + (thread % 512 == 400) * 111)
        model_log(&model, thread, 0,
                  thread == 300 * 512 + 77 ? (struct value){{0x7FC00000}, TYPE_F32, 1} : f32((float)thread));
    model_fail(&model, 511 * 512, 1);
    append_dump("t.bin", &model);
    struct terminal *terminal = terminal_run(80, 24, "exec gputrace-tui t.bin");
    await(terminal, "1 NaN");
    press(terminal, "g", "thread 153677 at (77,300)");
    const char *screen = screen_text(terminal);
    expect_in(screen, "largest of 8x16");
    expect_in(screen, "N NaN  ! failed");
    expect_in(screen, "····");
    press(terminal, "w", "group (4,18)");
    press(terminal, "v", "154189");
    click(terminal, locate(terminal, "154189"), "thread 154189 at (77,301)");
    press(terminal, "\r", "filter: thread == 154189");
    press(terminal, ESC, "group (4,18)");
    terminal_quit(terminal);
}

Test(views, histogram_bins_and_statistics_drill_to_their_entries)
{
    struct terminal *terminal = open_demo(100, 30);
    press(terminal, "nnh", "linear bins, linear counts, from its entries");
    press(terminal, "lL", "log bins, log counts");
    press(terminal, "v", "gathered on the device");
    press(terminal, "v" END "\r", "filter: tag == prob && isnan(value)");
    await(terminal, "64 of 16,");
    press(terminal, "s", "on device");
    press(terminal, ESC "OH\r", "filter: tag == score");
    await(terminal, "4,096 of 16,");
    terminal_quit(terminal);
}

Test(views, the_pivot_puts_a_threads_tags_on_one_line)
{
    struct terminal *terminal = open_demo(100, 30);
    press(terminal, "p", "overflow");
    cr_expect_eq(locate(terminal, "inf ").row, locate(terminal, "NaN ").row);
    cr_expect_eq(locate(terminal, "inf ").row, locate(terminal, " 3087 ").row);
    press(terminal, "/@score > 90\r", " 3103 ");
    await_gone(terminal, " 3088 ");
    terminal_quit(terminal);
}

Test(views, the_diff_shows_both_values_and_dispatches_switch)
{
    for (int dispatch = 0; dispatch < 3; dispatch++) {
        struct model a = model_grid(2, 2, 4, 4), b = a;
        for (uint32_t thread = 0; thread < 64; thread++) {
            model_log(&a, thread, 0, i32(1000 * dispatch + (int32_t)thread));
            model_log(&b, thread, 0,
                      i32(1000 * dispatch + (int32_t)thread + (dispatch == 1 && thread % 8 == 6 ? 500 : 0)));
        }
        append_dump("a.bin", &a);
        append_dump("b.bin", &b);
    }
    struct terminal *terminal = terminal_run(120, 30, "exec gputrace-tui a.bin b.bin");
    await(terminal, "8 of 192 differ, where x == 6");
    cr_expect_eq(locate(terminal, " 1006 ").row, locate(terminal, " 1506 ").row);
    press(terminal, "nn", " 3/8");
    press(terminal, "NNN", " 8/8");
    press(terminal, "g", "thread == 62:  off by 500");
    press(terminal, "\r\r", "thread 62 at (6,7)");
    press(terminal, "x", "A a.bin  dispatch 1");
    press(terminal, "c]]]", "filter: dispatch == 2");
    await(terminal, " 2005 ");
    expect_in(screen_text(terminal), "A a.bin");
    press(terminal, "[", " 1006 ");
    press(terminal, "d", "8 of 192 differ");
    terminal_quit(terminal);
}

Test(views, every_where_narrows_the_first_screen)
{
    struct model model = model_grid(2, 2, 4, 4);
    for (uint32_t thread = 0; thread < 64; thread++)
        model_log(&model, thread, 0, i32((int32_t)thread));
    append_dump("t.bin", &model);

    /* Either filter alone selects 16 or 24 threads. */
    struct terminal *terminal =
        terminal_run(80, 24, "exec gputrace-tui t.bin --where 'x < 2' --where='y == 0 || y > 5'");
    await(terminal, "filter: (x < 2) && (y == 0 || y > 5)");
    await(terminal, " 6 of 64");
    terminal_quit(terminal);

    terminal = terminal_run(120, 24, "exec gputrace-tui t.bin --where 'x < 2' --where 'y <'");
    cr_expect_eq(terminal_finish(terminal), 2);
    expect_in(screen_text(terminal), "gputrace-tui: --where, column 4:");
}

Test(views, escape_goes_back_one_view_at_a_time)
{
    struct terminal *terminal = open_demo(100, 30);
    press(terminal, "g", "Tab tag");
    press(terminal, "w\r", "filter: thread == 3087");
    press(terminal, "\r", "←→ thread");
    press(terminal, "?", "PgDn more");
    press(terminal, ESC, "←→ thread");
    press(terminal, ESC, "/ filter  n next");
    expect_in(screen_text(terminal), "filter: thread == 3087");
    press(terminal, ESC, "e  group (0,3)");
    expect_in(screen_text(terminal), "filter: none");
    press(terminal, ESC, "/ filter  n next");

    /* A view that was closed is as it was left. Clearing a drilled filter also drops the way back. */
    press(terminal, "g", "e  group (0,3)");
    press(terminal, "\r", "filter: thread == 3087");
    press(terminal, "c", "filter: none");
    press(terminal, ESC "m", "mouse off");
    expect_not_in(screen_text(terminal), "nothing logged");
    terminal_quit(terminal);
}

Test(views, each_key_has_one_meaning_and_is_in_the_help_and_the_manual)
{
    struct terminal *terminal = open_demo(100, 120);
    press(terminal, "?", "Filters");
    const char *manual = succeed("sed 's/\\\\-/-/g' \"$ROOT/man/gputrace-tui.1\"");
    for (const struct key_binding *row = keymap; row < keymap + keymap_size; row++) {
        if (!row->keys[0])
            continue;
        cr_expect(action_for(row->keys[0]) == row->action &&
                  (!row->keys[1] || action_for(row->keys[1]) == row->action));
        expect_in(screen_text(terminal), row->help);
        expect_in(manual, format(".B %s\n%s\n", row->label, row->help));
    }
    terminal_quit(terminal);
}
