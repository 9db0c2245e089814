/* The filter line's history, completion and cancelling; going to a thread; a dump's grid; and saving a view.
 */
#include "tests/support/model.h"
#include "tests/support/terminal.h"

#include <unistd.h>

SUITE(prompts);

#define CANCEL "\007"
#define ERASE  "\025"

/* 8x8 threads log `score` = their number, and `scale` = 500. */
static struct model write_trace(void)
{
    struct model model = model_grid(2, 2, 4, 4);
    for (uint32_t thread = 0; thread < 64; thread++) {
        model_log(&model, thread, 0, i32((int32_t)thread));
        model_log(&model, thread, 1, i32(500));
    }
    append_dump("t.bin", &model);
    save_text("t.tags.json", "{\"0\": \"score\", \"1\": \"scale\"}");
    return model;
}

static struct terminal *explore(void)
{
    write_trace();
    struct terminal *terminal = terminal_run(100, 24, "exec gputrace-tui t.bin");
    await(terminal, "thread 0: score=0");
    return terminal;
}

Test(prompts, up_and_down_go_through_earlier_filters_and_page_down_moves_the_table)
{
    struct terminal *terminal = explore();
    press(terminal, "/x < 1\rc/y < 2\rc/x < 3", " 48 of 128");
    press(terminal, UP, "filter: y < 2");
    await(terminal, " 32 of 128");
    press(terminal, UP UP, " 16 of 128");
    press(terminal, DOWN DOWN, "filter: x < 3");
    await(terminal, "thread 0: score=0");
    press(terminal, PAGE_DOWN, NULL);
    await_gone(terminal, "thread 0: ");
    expect_in(screen_text(terminal), "Enter done");
    press(terminal, "\r", "/ filter");
    terminal_quit(terminal);
}

Test(prompts, tab_completes_tags_and_fields)
{
    struct terminal *terminal = explore();
    press(terminal, "/sco\t > 59 and gro\t", "filter: score > 59 and group");
    expect_in(screen_text(terminal), "group.x  group.y");
    press(terminal, "\t\t == 1\r", "group.x == 1");
    await(terminal, " 4 of 128");
    terminal_quit(terminal);
}

Test(prompts, a_cancel_goes_back_and_a_text_that_does_not_parse_changes_nothing)
{
    struct terminal *terminal = explore();
    press(terminal, "/x > 3\rG37\r", "thread 37: score=37");
    press(terminal, "/ && y == 0", " 8 of 128");
    press(terminal, CANCEL, "/ filter");
    expect_in(screen_text(terminal), "thread 37: score=37");
    expect_in(screen_text(terminal), " 64 of 128");

    /* Each of these starts with a word that would select nothing. */
    press(terminal, "/ && isnan(", "^ ");
    expect_in(screen_text(terminal), " 64 of 128");
    press(terminal, ESC, "/ filter");
    expect_in(screen_text(terminal), " 64 of 128");
    press(terminal, "/ && l", " 32 of 128");
    press(terminal, "ocal.", " 64 of 128");
    press(terminal, ESC, "/ filter");
    press(terminal, "/" ERASE "absent" ESC, " 0 of 128");
    terminal_quit(terminal);
}

Test(prompts, going_to_a_thread_keeps_the_tag_and_filters_nothing)
{
    struct terminal *terminal = explore();
    press(terminal, DOWN "G5,6\r", "thread 53: score=53 → scale=500");
    expect_in(screen_text(terminal), "filter: none");
    press(terminal, "G64\r", "outside the grid of 8x8");
    press(terminal, ERASE "1:3\r", "the dispatches are 0 to 0");
    press(terminal, ESC, "/ filter");
    terminal_quit(terminal);
}

Test(prompts, a_dump_gets_its_grid_from_inside)
{
    struct model model = write_trace();
    write_metal("m.bin", &model);
    struct terminal *terminal = terminal_run(100, 24, "exec gputrace-tui m.bin");
    await(terminal, "grid unknown");
    press(terminal, "G21\r#8xx\r", "expected a grid");
    press(terminal, ERASE "8x8 4x4\r", "8x8 threads, groups 4x4");
    press(terminal, "\r", "thread 21 at (5,2), group (1,0), local (1,2)");
    expect_not_in(screen_text(terminal), "run 2");
    terminal_quit(terminal);

    /* It is for both operands. */
    terminal = terminal_run(100, 24, "cp m.bin a.bin; exec gputrace-tui a.bin m.bin");
    await(terminal, "equal: ");
    press(terminal, "#8x8 4x4\r", "8x8 threads");
    press(terminal, "x", " A a.bin  8x8 threads");
    terminal_quit(terminal);
}

Test(prompts, a_view_is_saved_as_csv_or_npy_and_no_file_is_lost_unasked)
{
    struct terminal *terminal = explore();
    save_text("entries.csv", "mine");
    press(terminal, "/y == 1\rX\r", "it exists; Enter again replaces it");
    cr_expect_str_eq(load("entries.csv", NULL), "mine");
    press(terminal, "\r", "saved entries.csv");
    cr_expect_str_eq(load("entries.csv", NULL), succeed("gputrace dump t.bin --format csv --where 'y == 1'"));

    press(terminal, "sX\r", "saved statistics.csv");
    cr_expect_str_eq(
        load("statistics.csv", NULL),
        "tag,type,count,min,max,mean,nan,inf\nscore,i32,8,8,15,11.5,0,0\nscale,i32,8,500,500,500.0,0,0\n");
    press(terminal, "hX\r", "saved histogram.csv");
    cr_expect_str_eq(succeed("cut -d, -f4 histogram.csv | paste -s"), "count\t1\t1\t1\t1\t1\t1\t1\t1\n");

    press(terminal, "cgX" ERASE "g.txt\r", "must end in .csv or .npy");
    press(terminal, ERASE "absent/g.npy\r", "absent/g.npy: ");
    press(terminal, ERASE "g.npy\r", "saved g.npy");
    size_t size;
    const char *bytes = load("g.npy", &size);
    for (int32_t thread = 0; thread < 64; thread++)
        cr_expect_eq(load_u32(bytes + size - 4 * (size_t)(64 - thread)), (uint32_t)thread);
    terminal_quit(terminal);
}
