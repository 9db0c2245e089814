/* The memory request view, a race, and the listing of a profile. */
#include "tests/support/terminal.h"

SUITE(speed_views);

#define PROFILE "\"$ROOT\"/tests/fixtures/profile.csv"

Test(speed_views, a_request_is_drawn_against_sectors_and_banks)
{
    struct terminal *terminal =
        terminal_run(80, 24, "exec gputrace-tui \"$ROOT\"/demo/recordings/transpose.bin.zst");
    await(terminal, "bank conflicts: \"load tile #1\" takes 4,096 wavefronts where 128");
    await(terminal, "M request");
    press(terminal, ESC "OHM", "touch 4 sectors");
    expect_in(screen_text(terminal), "│ 0 1 2 3 4 5 6 7│ 8 9");
    press(terminal, END UP, "from 32 to 33 elements");
    expect_in(screen_text(terminal), "bank 24");
    expect_in(screen_text(terminal), "more");
    press(terminal, RIGHT, "warp of thread 32");
    terminal_resize(terminal, 31, 9);
    terminal_resize(terminal, 120, 50);
    await(terminal, "· 31  ·");
    press(terminal, ESC, "M request");
    terminal_quit(terminal);
}

Test(speed_views, a_trace_without_addresses_says_so)
{
    struct terminal *terminal =
        terminal_run(80, 24, "exec gputrace-tui \"$ROOT\"/demo/recordings/gemm-fixed.bin.zst");
    await(terminal, "no findings");
    press(terminal, "M", "no addresses are logged");
    terminal_quit(terminal);
}

Test(speed_views, a_race_shows_both_threads_and_both_lines)
{
    struct terminal *terminal =
        terminal_run(80, 24, "exec gputrace-tui \"$ROOT\"/demo/recordings/reduce.bin.zst");
    await(terminal, "no barrier between");
    expect_in(screen_text(terminal), "[0] with ");
    expect_in(screen_text(terminal), "partial[lane] = term;");
    expect_in(screen_text(terminal), "float sum = partial[0];");

    /* With room for both excerpts to meet, they are one. */
    terminal_resize(terminal, 160, 60);
    await(terminal, "void main()");
    cr_expect_eq(count_of(screen_text(terminal), "partial[lane] = term;"), 1);
    cr_expect_eq(count_of(screen_text(terminal), "▶"), 2);
    terminal_quit(terminal);
}

Test(speed_views, a_profile_is_a_listing_that_opens_on_its_hottest_instruction)
{
    struct terminal *terminal = terminal_run(100, 24, "cat " PROFILE " | gputrace-tui -");
    await(terminal, "hot spot 1");
    cr_expect_eq(locate(terminal, "> 57.3% L███").row, locate(terminal, "FMUL").row);
    press(terminal, "\r", "(0 wait + 20 selected)");
    cr_expect_eq(locate(terminal, ">  0.8%").row, locate(terminal, "LDG.E.128").row);
    press(terminal, "n", "= 8.00 cycles");
    press(terminal, "N", "hot spot 1");
    press(terminal, "f", "what usually helps");
    press(terminal, ESC, "hot spot 1");
    terminal_resize(terminal, 1, 1);
    terminal_resize(terminal, 38, 10);
    press(terminal, "?", "In this view: listing");
    terminal_quit(terminal);
}

Test(speed_views, two_profiles_open_on_their_diff)
{
    struct terminal *terminal =
        terminal_run(100, 24, "exec gputrace-tui " PROFILE " \"$ROOT\"/tests/fixtures/listing.sass");
    await(terminal, "B: made_up");
    press(terminal, ESC, "2 x LDS at 0x0060, 0x0050");
    press(terminal, "x", "A profile.csv");
    terminal_quit(terminal);
}
