/* The views of a profile: search, hot spots, jump arrows and bars. The fixture's ten instructions have 10,
 * 20, 20, 1500, 160, 900, 5, 5, 0 and 0 of its 2,620 samples. */
#include "tests/support/terminal.h"
#include "trace/profile/jumps.h"

SUITE(profiles);

#define PROFILE "\"$ROOT\"/tests/fixtures/profile.csv"

static struct terminal *open_fixture(int columns, const char *environment)
{
    struct terminal *terminal = terminal_run(columns, 24, "%s exec gputrace-tui " PROFILE, environment);
    await(terminal, "hot spot 1");
    return terminal;
}

static void expect_selected(const struct terminal *terminal, const char *text)
{
    VTermPos start = {.row = locate(terminal, text).row};
    cr_expect_eq(cell_at(terminal, start).chars[0], '>', "\"%s\" is not selected:\n%s", text,
                 screen_text(terminal));
}

static bool has_background(const struct terminal *terminal, VTermPos where)
{
    VTermScreenCell cell = cell_at(terminal, where);
    return !VTERM_COLOR_IS_DEFAULT_BG(&cell.bg);
}

Test(profiles, the_search_moves_as_it_is_typed_and_n_steps_through_it)
{
    struct terminal *terminal = open_fixture(80, "");
    press(terminal, "/stg", "match 1 of 2");
    expect_selected(terminal, "[R2.64+0x8], R14");
    cr_expect(has_background(terminal, locate(terminal, "STG.E.64 [R2.64], R12")));
    cr_expect_not(has_background(terminal, locate(terminal, ".E.64 [R2.64], R12")));

    /* With no match, the focus is back where the search began. */
    press(terminal, "?", "no match");
    expect_selected(terminal, "FMUL");

    /* Both loads lie before that, so the search comes round to the first. */
    press(terminal, "\025LDG\r", "n next match");
    expect_in(screen_text(terminal), "match 1 of 2");
    press(terminal, "n", "match 2 of 2");
    expect_selected(terminal, "LDG.E R9");
    press(terminal, "n", "match 1 of 2");
    press(terminal, "N", "match 2 of 2");
    press(terminal, DOWN, "2 matches");

    press(terminal, "cn", "hot spot 2");
    expect_selected(terminal, "HMMA.16816.F32 R16");
    press(terminal, "/0x0090\r", "match 1 of 1");
    expect_selected(terminal, "EXIT");
    terminal_quit(terminal);
}

Test(profiles, the_hot_spots_are_a_list_to_choose_from)
{
    struct terminal *terminal = open_fixture(80, "");
    press(terminal, "F", "[Hot spots]");
    int first = locate(terminal, "57.3%").row;
    cr_expect_eq(locate(terminal, "34.4%").row, first + 1);
    cr_expect_eq(locate(terminal, " 6.1%").row, first + 2);
    expect_not_in(screen_text(terminal), "EXIT");

    press(terminal, DOWN DOWN "\r", "[Listing]");
    expect_selected(terminal, "HMMA.16816.F32 R12");
    press(terminal, "n", "hot spot 4");
    expect_selected(terminal, "LDG.E.128");

    click(terminal, locate(terminal, "Report"), "the warp waits for");
    click(terminal, locate(terminal, "Hot spots"), "[Hot spots]");
    click(terminal, locate(terminal, "Listing"), "[Listing]");

    terminal_resize(terminal, 130, 24);
    await(terminal, "0x0000 S2R");
    click(terminal, locate(terminal, "0x0000 S2R"), "hot spot 6");
    expect_selected(terminal, "SR_TID.X");
    terminal_quit(terminal);
}

/* Of a bar of 20 cells for 1,500 samples, 700 of wait, 100 of selected and 90 of math get 9.3, 1.3 and 1.2.
 */
Test(profiles, bars_tell_the_reasons_apart_on_any_terminal)
{
    struct terminal *terminal = open_fixture(110, "");
    VTermPos bar = locate(terminal, "w████████+█M ");
    cr_expect_eq(bar.row, locate(terminal, "34.4%").row);
    int wait = cell_at(terminal, (VTermPos){bar.row, bar.col + 1}).fg.indexed.idx;
    int math = cell_at(terminal, (VTermPos){bar.row, bar.col + 11}).fg.indexed.idx;
    cr_expect_neq(wait, math);
    cr_expect_eq(cell_at(terminal, locate(terminal, "w wait")).fg.indexed.idx, wait);
    expect_in(screen_text(terminal), "0.8% ▎ "); /* 20 samples are 2.1 eighths of a cell */
    terminal_quit(terminal);

    static const char *const plainer[] = {"NO_COLOR=1", "LC_ALL=C", "TERM=xterm"};
    for (size_t i = 0; i < COUNT_OF(plainer); i++) {
        terminal = open_fixture(110, plainer[i]);
        cr_expect(cell_at(terminal, locate(terminal, "wwwwwwwww++M ")).attrs.reverse);
        terminal_quit(terminal);
    }
}

Test(profiles, a_withheld_issue_gap_is_explained_once)
{
    struct terminal *terminal = open_fixture(80, "");
    press(terminal, ESC "OH", "selected 100.0%");
    expect_in(screen_text(terminal), "issue gaps need 16 selected samples: 5 of 10 have them");
    cr_expect_eq(count_of(screen_text(terminal), "issue gap"), 1);
    terminal_quit(terminal);

    save_text("few.csv",
              "\"Address\",\"Source\",\"stall_selected\",\"stall_wait\"\n"
              "\"0x0\",\"NOP\",\"1\",\"9\"\n\"0x10\",\"NOP\",\"2\",\"9\"\n\"0x20\",\"EXIT\",\"16\",\"16\"\n");
    const char *text = succeed("gputrace stalls few.csv");
    cr_expect_eq(count_of(text, "withheld"), 1);
    expect_in(text, "withheld for 2 of these");
    expect_in(text, "= 2.00 cycles");
}

/* nvdisasm names labels, which each function has of its own. */
Test(profiles, arrows_nest_and_join_and_enter_follows_them)
{
    save_text("loops.sass", ".text.loops:\n"
                            "/*0000*/ @P0 BRA `(.L_x_2) ;\n"
                            ".L_x_0:\n/*0010*/ MOV R0, R1 ;\n"
                            ".L_x_10:\n/*0020*/ MOV R2, R3 ;\n"
                            "/*0030*/ @P1 BRA `(.L_x_10) ;\n"
                            "/*0040*/ @P2 BRA `(.L_x_2) ;\n"
                            "/*0050*/ @P3 BRA `(.L_x_0) ;\n"
                            ".L_x_2:\n/*0060*/ EXIT ;\n"
                            ".L_x_3:\n/*0070*/ BRA `(.L_x_3) ;\n"
                            "/*0080*/ BRA `(.L_x_4) ;\n"
                            ".text.other:\n.L_x_4:\n/*0000*/ EXIT ;\n");
    static const char *const rows[] = {
        "0x0000  ┌─── @P0", "0x0010: │┌─▶ MOV",  "0x0020: ││┌▶ MOV", "0x0030  ││└─ @P1", "0x0040: ├┼── @P2",
        "0x0050: │└── @P3", "0x0060: └──▶ EXIT", "0x0070:      BRA", "0x0080:      BRA",
    };
    struct terminal *terminal = terminal_run(80, 24, "exec gputrace-tui loops.sass");
    await(terminal, "q quit");
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        expect_in(screen_text(terminal), rows[i]);
    press(terminal, "\r", ">0x0060");
    press(terminal, ESC, ">0x0000");

    /* With room for two lanes, the longest arrow keeps only its ends. */
    terminal_resize(terminal, 40, 24);
    await(terminal, "0x0000    ↓ @P0");
    expect_in(screen_text(terminal), "0x0060:   ▶ EXIT");
    terminal_quit(terminal);

    terminal = terminal_run(80, 24, "LC_ALL=C exec gputrace-tui loops.sass");
    await(terminal, "0x0020: ||,> MOV");
    terminal_quit(terminal);
}

/* Branch i of 12 goes to instruction 23 - i, so each arrow lies round the next. */
Test(profiles, arrows_beyond_the_last_lane_get_none)
{
    enum { BRANCHES = 12, INSTRUCTIONS = 2 * BRANCHES };
    struct instruction instructions[INSTRUCTIONS];
    for (size_t i = 0; i < INSTRUCTIONS; i++)
        instructions[i] = (struct instruction){
            .offset = 16 * i,
            .text = i < BRANCHES ? format("BRA 0x%zx", 16 * (INSTRUCTIONS - 1 - i)) : format("NOP")};
    struct profiled_kernel kernel = {.instructions = {.items = instructions, .count = INSTRUCTIONS}};

    struct task task = {0};
    struct jumps jumps;
    cr_assert(find_jumps(&task, &kernel, &jumps));
    cr_expect_eq(jumps.lanes, JUMP_LANES);
    for (size_t depth = 0; depth < BRANCHES; depth++)
        cr_expect_eq(arrow_to(&jumps, BRANCHES + depth)->lane, MIN(depth, JUMP_LANES));
    jumps_free(&jumps);
}
