/* Heat maps and histograms: how they use the screen, what their legends say, and where they leave the focus.
 */
#include "tests/support/model.h"
#include "tests/support/terminal.h"

#include <math.h>

SUITE(maps);

enum {
    ALARM_RED = 160,
    CURSOR_PINK = 207,
    LOWEST_HEAT = 53,
    HIGHEST_HEAT = 226,
    ZERO_GREY = 238,
    BLANK = -1
};

/* Opens t.bin, and then a view of it. */
static struct terminal *open_view(int columns, int rows, const char *environment, const char *keys,
                                  const char *text)
{
    struct terminal *terminal = terminal_run(columns, rows, "%s exec gputrace-tui t.bin", environment);
    await(terminal, "q quit");
    await(terminal, "min ");
    press(terminal, keys, text);
    return terminal;
}

/* Writes t.bin, in which each thread of a square logs one value. */
static void write_square(uint32_t groups, uint32_t group_side, float (*value)(uint32_t x, uint32_t y))
{
    uint32_t side = groups * group_side;
    struct model model = model_grid(groups, groups, group_side, group_side);
    for (uint32_t thread = 0; thread < side * side; thread++)
        model_log(&model, thread, 0, f32(value(thread % side, thread / side)));
    append_dump("t.bin", &model);
}

/* The colours that the eye sees in the two halves of a character. */
struct halves {
    int upper, lower;
};

static struct halves halves_at(const struct terminal *terminal, VTermPos where)
{
    VTermScreenCell cell = cell_at(terminal, where);
    int ink = VTERM_COLOR_IS_DEFAULT_FG(&cell.fg) ? BLANK : cell.fg.indexed.idx;
    int paper = VTERM_COLOR_IS_DEFAULT_BG(&cell.bg) ? BLANK : cell.bg.indexed.idx;
    if (cell.chars[0] == U'▀')
        return (struct halves){ink, paper};
    return (struct halves){paper, cell.chars[0] == U'▄' ? ink : paper};
}

/* Where the map starts, going by the cursor, which must be on the upper half of its first character. */
static VTermPos locate_cursor(const struct terminal *terminal)
{
    int rows, columns;
    vterm_get_size(terminal->vterm, &rows, &columns);
    for (VTermPos at = {0, 0}; at.row < rows; at.row++)
        for (at.col = 0; at.col < columns; at.col++)
            if (halves_at(terminal, at).upper == CURSOR_PINK)
                return at;
    cr_assert_fail("no cursor on:\n%s", screen_text(terminal));
    return (VTermPos){0, 0};
}

static void expect_no_red_blank(const struct terminal *terminal)
{
    int rows, columns;
    vterm_get_size(terminal->vterm, &rows, &columns);
    for (VTermPos at = {0, 0}; at.row < rows; at.row++) {
        for (at.col = 0; at.col < columns; at.col++) {
            bool is_blank = cell_at(terminal, at).chars[0] <= ' ';
            cr_assert_not(is_blank && halves_at(terminal, at).upper == ALARM_RED, "at %d,%d of:\n%s", at.col,
                          at.row, screen_text(terminal));
        }
    }
}

/* ---- Half blocks ---- */

static float stripes(uint32_t x, uint32_t y)
{
    return x == 20 && y == 41 ? NAN : (float)((x + y) % 3 == 0);
}

Test(maps, every_thread_of_64_by_64_has_its_own_half_of_a_character)
{
    write_square(4, 16, stripes);
    struct terminal *terminal = open_view(120, 40, "", "g", "N NaN");
    press(terminal, ESC "OH", "thread 0 at (0,0)");
    VTermPos corner = locate_cursor(terminal);
    for (uint32_t thread = 1; thread < 64 * 64; thread++) {
        int x = (int)thread % 64;
        int y = (int)thread / 64;
        float value = stripes((uint32_t)x, (uint32_t)y);
        int heat = value == 1 ? HIGHEST_HEAT : LOWEST_HEAT;
        struct halves seen = halves_at(terminal, (VTermPos){corner.row + y / 2, corner.col + x + x / 16});
        int expected = isnan(value) ? ALARM_RED : heat;
        cr_assert_eq(y % 2 ? seen.lower : seen.upper, expected, "at (%d,%d)", x, y);
    }

    /* The NaN's letter is in the margin, and borders between groups are underlined there. */
    cr_expect_eq(cell_at(terminal, (VTermPos){corner.row + 41 / 2, corner.col + 64 + 3 + 1}).chars[0], 'N');
    for (int line = 0; line < 32; line++) {
        bool ends_group = line % 8 == 7 && line < 31;
        cr_expect_eq(cell_at(terminal, (VTermPos){corner.row + line, corner.col - 1}).attrs.underline != 0,
                     ends_group);
    }

    press(terminal, DOWN, "thread 64 at (0,1)");
    cr_expect_eq(halves_at(terminal, corner).lower, CURSOR_PINK);
    cr_expect_eq(halves_at(terminal, corner).upper, HIGHEST_HEAT);

    /* A click takes the upper half, unless the lower has an alarm. The cursor does not hide that. */
    click(terminal, (VTermPos){corner.row + 10, corner.col + 33 + 2}, "thread 1313 at (33,20)");
    VTermPos nan = {corner.row + 41 / 2, corner.col + 20 + 1};
    click(terminal, nan, "thread 2644 at (20,41)");
    cr_expect_eq(cell_at(terminal, nan).chars[0], 'N');
    click(terminal, nan, "thread == 2644");
    terminal_quit(terminal);
}

Test(maps, plainer_terminals_get_whole_cells_and_keep_the_nan)
{
    static const char *const plainer[] = {"NO_COLOR=1", "LC_ALL=C", "TERM=xterm"};
    write_square(4, 16, stripes);
    for (size_t i = 0; i < COUNT_OF(plainer); i++) {
        struct terminal *terminal = open_view(120, 40, plainer[i], "g", "N NaN");
        press(terminal, ESC "OH", "thread 0 at (0,0)");
        expect_in(screen_text(terminal), "1x2");
        expect_not_in(screen_text(terminal), "▀");
        const char *row = strstr(screen_text(terminal), "\n 40 ");
        cr_assert(row);
        cr_expect(memchr(row + 1, 'N', strcspn(row + 1, "\n")));
        terminal_quit(terminal);
    }
}

/* Groups of 9 rows end in the middle of a line, and their rules must still come after their last rows. */
Test(maps, rules_between_groups_of_an_odd_height)
{
    struct model model = model_grid(1, 4, 8, 9);
    for (uint32_t thread = 0; thread < 8 * 36; thread++)
        model_log(&model, thread, 0, f32((float)(thread / 8 % 9 == 8)));
    append_dump("t.bin", &model);
    struct terminal *terminal = open_view(80, 34, "", "g", "───");
    await(terminal, "thread 0 at (0,0)");
    VTermPos corner = locate_cursor(terminal);
    for (int group = 0; group < 3; group++) {
        VTermPos last = {corner.row + 6 * group + 4, corner.col};
        cr_expect_eq(halves_at(terminal, last).upper, HIGHEST_HEAT);
        cr_expect_eq(halves_at(terminal, last).lower, BLANK);
        cr_expect_eq(cell_at(terminal, (VTermPos){last.row + 1, last.col}).chars[0], U'─');
    }
    click(terminal, (VTermPos){corner.row + 6 * 2 + 1, corner.col}, "at (0,20)");
    click(terminal, (VTermPos){corner.row + 4, corner.col}, "at (0,8)");
    terminal_quit(terminal);
}

/* ---- Sizes, colours and marks ---- */

static float counting(uint32_t x, uint32_t y)
{
    return (float)(100 + 10 * y + x);
}

Test(maps, a_small_grid_grows_both_ways)
{
    write_square(1, 4, counting);
    struct terminal *terminal = open_view(120, 40, "", "g", " 121.0 ");
    VTermPos middle = locate(terminal, " 121.0 ");
    cr_expect_eq(locate(terminal, " 122.0 ").col - middle.col, 24);
    cr_expect_eq(locate(terminal, " 131.0 ").row - middle.row, 6);
    click(terminal, (VTermPos){middle.row + 3, middle.col}, "thread 9 at (1,2)");
    click(terminal, (VTermPos){middle.row + 4, middle.col}, "thread 13 at (1,3)");
    terminal_quit(terminal);
}

/* The least value shares its cell with greater magnitudes, so no cell shows it. */
static float one_negative(uint32_t x, uint32_t y)
{
    return x == 101 && y == 77 ? -0.25f : (float)(1 + x);
}

Test(maps, the_legend_has_the_range_of_the_data_and_not_of_the_cells)
{
    write_square(16, 16, one_negative);
    struct terminal *terminal = open_view(80, 24, "", "g", " -0.25 ");
    expect_in(screen_text(terminal), " 256");
    press(terminal, "l", "(log");
    expect_in(screen_text(terminal), " -0.25 ");
    press(terminal, "t", "view: ");
    await(terminal, " -0.25 ");
    terminal_quit(terminal);
}

static float lopsided(uint32_t x, uint32_t y)
{
    return (float)(x + y) - 2;
}

Test(maps, signed_data_is_centred_on_zero)
{
    write_square(1, 4, lopsided);
    struct terminal *terminal = open_view(120, 40, "", "g" END, " -2.0 ");
    await(terminal, "thread 15 at (3,3)");
    cr_expect_eq(halves_at(terminal, locate(terminal, " 0.0 ")).upper, ZERO_GREY);

    /* Colour 16 + 36 r + 6 g + b is bluer than it is red below zero, and redder above. */
    int negative = halves_at(terminal, locate(terminal, " -1.0 ")).upper - 16;
    int positive = halves_at(terminal, locate(terminal, " 1.0 ")).upper - 16;
    cr_expect_gt(negative % 6, negative / 36);
    cr_expect_lt(positive % 6, positive / 36);
    terminal_quit(terminal);
}

Test(maps, marks_stand_apart_from_numbers_and_no_blank_is_red)
{
    struct model model = model_grid(1, 1, 8, 8);
    for (uint32_t thread = 0; thread < 60; thread++)
        model_log(&model, thread, 0, f32(thread == 20 ? NAN : (float)thread + 0.5f));
    model_fail(&model, 29, 1);
    model_fail(&model, 62, 1);
    append_dump("t.bin", &model);
    struct terminal *terminal = open_view(80, 24, "", "g", "N NaN");
    press(terminal, ESC "OH", "thread 0 at (0,0)");
    expect_no_red_blank(terminal);
    press(terminal, "v", "! 29.5 ");
    expect_no_red_blank(terminal);
    terminal_quit(terminal);
}

/* ---- The focus ---- */

Test(maps, the_cursor_takes_the_focus_along_to_the_table)
{
    write_square(2, 4, counting);
    struct terminal *terminal = open_view(100, 30, "", "g", "thread 0 at (0,0)");
    press(terminal, DOWN DOWN RIGHT ESC, "thread 17:");
    press(terminal, "t", "view: ");
    press(terminal, RIGHT RIGHT, "by thread 19");
    press(terminal, ESC, "thread 19:");
    press(terminal, "h", "first: thread 0 ");
    press(terminal, END, "first: thread ");
    await_gone(terminal, "first: thread 0 ");
    int thread = atoi(strstr(screen_text(terminal), "first: thread ") + strlen("first: thread "));
    cr_expect_geq(thread, 56); /* the last row has the greatest values */
    press(terminal, "g", "Enter open");
    await(terminal, format("thread %d at", thread));
    terminal_quit(terminal);
}

/* A cell covers several threads, of which only one differs. */
Test(maps, the_map_of_errors_focuses_on_the_worst_thread_of_a_cell)
{
    struct model a = model_grid(16, 16, 16, 16), b = a;
    for (uint32_t thread = 0; thread < 256 * 256; thread++) {
        model_log(&a, thread, 0, f32(1));
        model_log(&b, thread, 0, f32(thread == 0 || thread == 254 * 256 + 253 ? 4 : 1));
    }
    append_dump("a.bin", &a);
    append_dump("b.bin", &b);
    struct terminal *terminal = terminal_run(80, 24, "exec gputrace-tui a.bin b.bin");
    await(terminal, "2 of 65,536 differ");
    press(terminal, "g", "off by 3");
    press(terminal, END, "..255:  off by 3");
    press(terminal, "s", "mean");
    press(terminal, "g", "thread 65277 at (253,254)");
    terminal_quit(terminal);
}

/* ---- Histograms ---- */

/* Each of `count` values, `step` apart, is logged five times. */
static void write_uniform(int32_t least, int32_t step, uint32_t count, bool as_floats)
{
    struct model model = model_grid(5, 1, count, 1);
    for (uint32_t thread = 0; thread < 5 * count; thread++) {
        int32_t n = least + step * (int32_t)(thread % count);
        model_log(&model, thread, 0, as_floats ? f32((float)n) : i32(n));
    }
    succeed("rm -f t.bin");
    append_dump("t.bin", &model);
}

Test(maps, hist_draws_uniform_integers_flat_unless_told_the_bins)
{
    write_uniform(-4, 1, 10, false);
    cr_expect_eq(count_of(succeed("gputrace hist t.bin 0"), " 5 "), 10 + 1); /* one bin is that of 5 */
    cr_expect_eq(count_of(succeed("gputrace hist t.bin 0 --bins 32"), " .. "), 32);
    cr_expect_eq(count_of(succeed("gputrace hist t.bin 0 --range -4,5"), " .. "), 32);
    expect_members(report(0, "gputrace hist t.bin 0 --json"), "lo=-4; hi=5; bins.31=5; bins.30=0");

    /* 48 addresses, held in floats, make 24 bins of two. */
    write_uniform(1000, 4, 48, true);
    const char *text = succeed("gputrace hist t.bin 0");
    cr_expect_eq(count_of(text, " 10 "), 24);
    expect_in(text, "1184 ..       1188");

    /* The ends are whole, but a value between them is not. */
    struct model model = model_grid(1, 1, 3, 1);
    for (uint32_t thread = 0; thread < 3; thread++)
        model_log(&model, thread, 0, f32(0.5f * (float)thread));
    append_dump("halves.bin", &model);
    cr_expect_eq(count_of(succeed("gputrace hist halves.bin 0"), " .. "), 32);
}

Test(maps, a_bin_of_integers_selects_exactly_its_entries)
{
    for (int as_floats = 0; as_floats <= 1; as_floats++) {
        write_uniform(-30, 3, 40, as_floats);
        struct terminal *terminal = open_view(80, 24, "", "", "████████████████████████");
        press(terminal, "h", "10 linear bins");
        cr_expect_eq(count_of(screen_text(terminal), "  20 █"), 10);
        expect_in(screen_text(terminal), "> -30 .. -21  20 █");
        press(terminal, DOWN DOWN, "first: thread 8,");
        press(terminal, "\r", "20 of 200");
        press(terminal, ESC, "10 linear bins");
        press(terminal, END, "first: thread 36,");
        press(terminal, "\r", "20 of 200");
        terminal_quit(terminal);
    }
}
