/* The explorer as a citizen of the terminal. */
#include "tests/support/model.h"
#include "tests/support/terminal.h"
#include "trace/base/clock.h"

#include <math.h>
#include <signal.h>
#include <unistd.h>

SUITE(hygiene);

/* Each thread logs 1000 + its number, except that thread 5 logs a NaN. */
static void write_trace(void)
{
    struct model model = model_grid(2, 1, 8, 8);
    for (uint32_t thread = 0; thread < 128; thread++)
        model_log(&model, thread, 0, f32(thread == 5 ? NAN : 1000 + (float)thread));
    append_dump("t.bin", &model);
    save_text("t.tags.json", "{\"0\": \"v\"}");
}

static struct terminal *explore(const char *prefix)
{
    struct terminal *terminal = terminal_run(80, 24, "%s exec gputrace-tui t.bin", prefix);
    await(terminal, "thread 5: v=nan");
    return terminal;
}

Test(hygiene, resizing_keeps_the_open_filter)
{
    write_trace();
    struct terminal *terminal = explore("");
    press(terminal, "/x >= 4 && y <", "expected");
    const char *before = screen_text(terminal);
    terminal_resize(terminal, 38, 10);
    await_gone(terminal, "128 entries, none dropped");
    await(terminal, "y <");
    terminal_resize(terminal, 1, 1);
    press(terminal, LEFT RIGHT, "t");
    terminal_resize(terminal, 80, 24);
    await(terminal, before);
    press(terminal, " 2\r", "24 of 128");
    terminal_quit(terminal);
}

Test(hygiene, every_view_survives_every_size)
{
    static const int sizes[][2] = {{30, 8}, {31, 9}, {29, 40}, {300, 8}, {110, 12}, {45, 60}, {80, 24}};
    write_trace();
    succeed("gputrace convert t.bin --where 'x > 0' -o u.bin");
    struct terminal *terminal = terminal_run(80, 24, "exec gputrace-tui u.bin t.bin");
    await(terminal, "only in B");
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        terminal_resize(terminal, sizes[i][0], sizes[i][1]);
        press(terminal, "dgv+w-vwhs\rp\rf?dg\r\r" RIGHT "S" RIGHT "F\rD\rx" END "\r", NULL);
        press(terminal, format("c/%zu\r", 100 + i),
              sizes[i][0] < 30 ? "too small" : format("filter: %zu", 100 + i));
    }
    terminal_quit(terminal);
}

/* Every key but those that leave the explorer or write a file. */
static const char *random_key(void)
{
    static const char *const special[] = {UP,   DOWN, LEFT, RIGHT,    END,   PAGE_DOWN,
                                          "\r", "\r", "\t", ESC "[Z", "\007"};
    static const char plain[] = "nNbea][cSFDghstpdMfixor+-vwzlL><;Tym?RuB";
    if (random_below(3) == 0)
        return special[random_below(COUNT_OF(special))];
    return format("%c", plain[random_below(strlen(plain))]);
}

Test(hygiene, any_keys_at_any_size_while_the_trace_is_replaced)
{
    static const char *const demos[] = {"softmax",   "gemm",       "reduce",
                                        "transpose", "gemm-fixed", "split-store"};
    succeed("cp \"$ROOT\"/demo/recordings/*.zst . && cp softmax-fixed.bin.zst t.zst");
    struct terminal *terminal = terminal_run(80, 24, "exec gputrace-tui t.zst");
    await(terminal, "q quit");
    seed_random(17);
    for (size_t run = 0; run < COUNT_OF(demos); run++) {
        terminal_resize(terminal, 30 + (int)random_below(140), 8 + (int)random_below(42));
        for (int i = 0; i < 15; i++) {
            for (int k = 0; k < 10; k++)
                press(terminal, random_key(), NULL);
            terminal_drain(terminal);
        }
        succeed("cp %s.bin.zst new && mv new t.zst", demos[run]);
        terminal_resize(terminal, 120, 40);
        await(terminal, format("run %zu, watching", run + 2));
    }
    terminal_quit(terminal);
}

Test(hygiene, it_leaves_when_the_terminal_closes_though_sighup_is_ignored)
{
    write_trace();
    struct terminal *terminal = explore("trap '' HUP;");
    close(terminal->fd);
    terminal->fd = -1;
    cr_expect_eq(terminal_finish(terminal), 0);
}

Test(hygiene, keys_work_after_suspending)
{
    write_trace();
    struct terminal *terminal = terminal_run(80, 24, "PS1='ready$ ' exec bash --norc --noprofile -i");
    await(terminal, "ready$");
    press(terminal, "gputrace-tui t.bin\r", "thread 5: v=nan");
    press(terminal, "\032", "Stopped");
    cr_expect(!terminal->alternate_screen && !terminal->mouse && !terminal->cursor_hidden);
    press(terminal, "fg\r", "thread 5: v=nan");
    cr_expect(terminal->mouse);
    press(terminal, DOWN, "thread 6: v=1006");
    press(terminal, "q", "ready$ fg");
    press(terminal, "exit\r", NULL);
    cr_expect_eq(terminal_finish(terminal), 0);
}

Test(hygiene, every_exit_restores_the_terminal)
{
    static const int signals[] = {0, SIGINT, SIGTERM, SIGHUP};
    write_trace();
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct terminal *terminal = explore("");
        cr_expect(terminal->alternate_screen && terminal->mouse && terminal->cursor_hidden);
        signals[i] ? (void)kill(terminal->child, signals[i]) : press(terminal, "q", NULL);
        cr_expect_eq(terminal_finish(terminal), signals[i] ? 128 + signals[i] : 0);
        expect_restored(terminal);
    }
    struct terminal *terminal = terminal_run(80, 24, "exec gputrace-tui t.tags.json");
    cr_expect_eq(terminal_finish(terminal), 2);
    expect_in(screen_text(terminal), "gputrace-tui: t.tags.json: not a trace");
    expect_restored(terminal);
}

static void expect_values_in_line(const struct terminal *terminal)
{
    static const char *const shown[] = {"µs", "行列", "e\xCC\x81t", "a\\x0db", "\\x1b[2J", "bad\\xff"};
    for (size_t i = 0; i < COUNT_OF(shown); i++) {
        expect_in(screen_text(terminal), shown[i]);
        cr_expect_eq(locate(terminal, format("77%zu", i)).col, locate(terminal, "770").col, "%s",
                     screen_text(terminal));
    }
}

Test(hygiene, any_tag_stays_text_and_columns_line_up)
{
    struct model model = model_grid(1, 1, 6, 1);
    for (uint32_t tag = 0; tag < 6; tag++)
        model_log(&model, tag, tag, i32(770 + (int32_t)tag));
    append_dump("t.bin", &model);
    save_text("t.tags.json", "{\"0\": \"µs\", \"1\": \"行列\", \"2\": \"e\\u0301t\", \"3\": \"a\\rb\", "
                             "\"4\": \"\\u001b[2J\", \"5\": \"bad\xFF\"}");
    struct terminal *terminal = terminal_run(80, 24, "exec gputrace-tui t.bin");
    await(terminal, "775");
    expect_values_in_line(terminal);
    press(terminal, "/行\r", "1 of 6");
    terminal_quit(terminal);

    static const char *const commands[] = {"dump", "summary"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        terminal = terminal_run(80, 24, "exec gputrace %s t.bin", commands[i]);
        cr_expect_eq(terminal_finish(terminal), 0);
        expect_values_in_line(terminal);
    }
}

struct looks {
    bool non_ascii, coloured;
    int highest_colour;
};

static struct looks survey(const struct terminal *terminal)
{
    struct looks looks = {0};
    for (int i = 0; i < 80 * 24; i++) {
        VTermScreenCell cell = cell_at(terminal, (VTermPos){i / 80, i % 80});
        looks.non_ascii |= cell.chars[0] > 0x7E;
        looks.coloured |= !VTERM_COLOR_IS_DEFAULT_FG(&cell.fg) || !VTERM_COLOR_IS_DEFAULT_BG(&cell.bg);
        if (VTERM_COLOR_IS_INDEXED(&cell.fg))
            looks.highest_colour = MAX(looks.highest_colour, cell.fg.indexed.idx);
        /* White or yellow on the user's own background would vanish on a light one. */
        bool pale =
            VTERM_COLOR_IS_INDEXED(&cell.fg) && cell.fg.indexed.idx < 16 && cell.fg.indexed.idx % 4 == 3;
        if (pale && VTERM_COLOR_IS_DEFAULT_BG(&cell.bg) && cell.chars[0] > ' ')
            cr_expect_fail("pale text at cell %d", i);
    }
    return looks;
}

Test(hygiene, poor_terminals_stay_readable)
{
    static const char *const settings[] = {"LC_ALL=C", "NO_COLOR=1", "TERM=xterm", "NO_COLOR=1 LC_ALL=C", ""};
    write_trace();
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        bool ascii = strstr(settings[i], "LC_ALL"), mono = strstr(settings[i], "NO_COLOR");
        struct terminal *terminal = explore(format("export %s X=;", settings[i]));
        cr_expect(cell_at(terminal, locate(terminal, ">  ")).attrs.reverse);
        cr_expect(cell_at(terminal, locate(terminal, "NaN   ")).attrs.bold);
        survey(terminal);
        press(terminal, "g", "N NaN");
        struct looks looks = survey(terminal);
        cr_expect(looks.non_ascii != ascii && looks.coloured != mono, "%s", settings[i]);
        cr_expect(!strstr(settings[i], "TERM") || looks.highest_colour < 8);
        expect_in(screen_text(terminal), ascii ? "--::==++**%%##@@" : "░░░░▒▒▒▒▓▓▓▓████");
        terminal_quit(terminal);
    }
}

/* The best of several tries, since a busy machine can delay any one. */
Test(hygiene, a_lone_escape_acts_at_once)
{
    static const char *const types[] = {"xterm", "tmux-256color", "linux"};
    write_trace();
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        struct terminal *terminal = explore(format("export TERM=%s;", types[i]));
        double best = INFINITY;
        for (int attempt = 0; attempt < 20 && best > 0.2; attempt++) {
            press(terminal, "h", "linear bins");
            double start = seconds_now();
            press(terminal, ESC, "thread 5: v=nan");
            best = MIN(best, seconds_now() - start);
        }
        cr_expect_leq(best, 0.2, "%s", types[i]);
        terminal_quit(terminal);
    }
}

Test(hygiene, a_piped_trace_takes_keys_from_the_terminal)
{
    write_trace();
    struct terminal *terminal = terminal_run(80, 24, "cat t.bin | gputrace-tui - --tags t.tags.json");
    await(terminal, "standard input");
    press(terminal, "j", "thread 6: v=1006");
    terminal_quit(terminal);
    expect_restored(terminal);
    refuse("use `gputrace summary`", "gputrace-tui t.bin");
    cr_expect_eq(count_of(shell("gputrace-tui - < t.bin").err, "\n"), 1);
}
