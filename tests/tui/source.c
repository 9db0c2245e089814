/* The source view, on a kernel whose values are plain arithmetic. */
#include "tests/support/kernel.h"
#include "tests/support/terminal.h"

SUITE(source_view);

/* In pass k, thread t logs before = 100 t + k and after = that + 50. From pass 2 on, threads 12 and up log an
 * infinity on line 11. */
static struct terminal *explore(int columns, const char *options)
{
    require_device();
    save_text("k.comp", "#version 450\n#include \"gputrace.glsl\"\nlayout(local_size_x = 16) in; "
                        "layout(binding = 0) buffer B { float v[]; };\n"
                        "/* A comment of two lines,\n   with float in it. */\n"
                        "void main() {\n"
                        "    uint t = gl_LocalInvocationID.x;\n"
                        "    for (uint k = 0; k < 4; k++) {\n"
                        "        dbg(\"before\", 100 * t + k);\n"
                        "        float d = t >= 12 && k >= 2 ? 0.0 : 1.0;\n"
                        "        dbg(\"ratio\", v[t] = 7.0 / d);\n"
                        "        dbg(\"after\", 100 * t + k + 50);\n"
                        "    }\n"
                        "    if (t == 3) dbg(\"rare\", 333);\n"
                        "}\n");
    succeed("gputrace run k.comp --groups 1 --buffer 0=zeros:64 %s -o t.bin", options);
    struct terminal *terminal = terminal_run(columns, 30, "exec gputrace-tui t.bin");
    await(terminal, "where x >= 12");
    press(terminal, "S", "Affected: x >= 12");
    return terminal;
}

static void expect_beside(struct terminal *terminal, const char *code, const char *value)
{
    await(terminal, value);
    cr_expect_eq(locate(terminal, value).row, locate(terminal, code).row, "%s\n%s", value,
                 screen_text(terminal));
}

Test(source_view, each_line_has_the_value_of_the_same_pass_and_the_spread)
{
    struct terminal *terminal = explore(100, "");
    expect_beside(terminal, "dbg(\"before\"", " 1202 ");
    expect_beside(terminal, "dbg(\"after\"", " 1252 ");
    expect_beside(terminal, "dbg(\"ratio\"", "inf  8 of 64");
    expect_beside(terminal, "dbg(\"before\"", "████████      0 .. 1503");
    expect_beside(terminal, "dbg(\"rare\"", "      ·  ");

    press(terminal, RIGHT, "thread 13, iter 2");
    expect_beside(terminal, "dbg(\"after\"", " 1352 ");
    press(terminal, ">>", "thread 13, iter 3");
    expect_beside(terminal, "dbg(\"after\"", " 1353 ");
    press(terminal, "G3\r", "thread 3, iter 3");
    expect_beside(terminal, "dbg(\"rare\"", " 333");
    cr_expect_str_eq(copy_text(terminal), "k.comp:9: dbg(\"before\", 100 * t + k);  // thread 3: before=303");

    /* The figures and the threads follow the filter. */
    press(terminal, "&t\025x % 5 == 0\r", "thread 5, iter 3");
    expect_beside(terminal, "dbg(\"ratio\"", "2 of 16");
    press(terminal, RIGHT, "thread 10, iter 3");
    press(terminal, "\r", "line == 9 && tag == before");
    await(terminal, "16 of 193");
    terminal_quit(terminal);
}

/* The function stands above its caller, and two lines log in one pass only. */
Test(source_view, a_value_of_another_pass_is_marked_and_the_cursor_stays_in_its_own)
{
    require_device();
    save_text("k.comp", "#version 450\n#include \"gputrace.glsl\"\nlayout(local_size_x = 4) in;\n"
                        "uint twice(uint x) { dbg(\"arg\", 200.0 + x); return 2 * x; }\n"
                        "void main() {\n"
                        "    for (uint k = 0; k < 6; k++) {\n"
                        "        dbg(\"k\", 100 + k);\n"
                        "        if (k == 1) dbg(\"early\", 711);\n"
                        "        uint y = twice(k);\n"
                        "        if (k == 4) dbg(\"late\", 744);\n"
                        "        dbg(\"y\", 300 + y);\n"
                        "    }\n"
                        "}\n");
    succeed("gputrace run k.comp --groups 1 -o t.bin");
    struct terminal *terminal = terminal_run(100, 30, "exec gputrace-tui t.bin");
    await(terminal, "no findings");
    press(terminal, "S>>>>>>>", "entry 8 of 20");
    expect_beside(terminal, "dbg(\"k\"", "  102 ");
    expect_beside(terminal, "dbg(\"arg\"", "  202.0  ██████  ");
    expect_beside(terminal, "dbg(\"y\"", "  304 ");
    expect_beside(terminal, "dbg(\"early\"", "↑ 711 ");
    expect_beside(terminal, "dbg(\"late\"", "↓ 744 ");
    press(terminal, DOWN, "early=711 (before this pass)");
    press(terminal, DOWN DOWN DOWN, "y=304");
    press(terminal, ">>>>>", "entry 15 of 20");
    expect_beside(terminal, "dbg(\"late\"", "  744 ");
    expect_beside(terminal, "dbg(\"y\"", "  308 ");

    press(terminal, "&iter == 5\r", "entry 18 of 20");
    expect_beside(terminal, "dbg(\"y\"", "  310 ");
    press(terminal, "<", "that is the thread's first selected entry");
    terminal_quit(terminal);
}

Test(source_view, a_watch_shows_its_operation_with_the_values_of_the_first_bad_pass)
{
    struct terminal *terminal = explore(100, "--watch-nan");
    expect_beside(terminal, "dbg(\"ratio\"", "7.0 / 0.0 gives inf");
    expect_beside(terminal, "dbg(\"before\"", " 1202 ");
    terminal_quit(terminal);
}

/* The two differ, though not as doubles. */
Test(source_view, a_wide_integer_is_whole_on_the_narrowest_screen)
{
    require_device();
    save_text(
        "k.comp",
        "#version 450\n#define GPUTRACE_INT64\n#include \"gputrace.glsl\"\nlayout(local_size_x = 2) in;\n"
        "void main() { dbg(\"big\", 18000000000000000000ul + gl_LocalInvocationID.x); }\n");
    succeed("gputrace run k.comp --groups 1 -o t.bin");
    struct terminal *terminal = terminal_run(80, 12, "exec gputrace-tui t.bin");
    await(terminal, "no findings");
    press(terminal, "S", "… 18000000000000000000  █");
    terminal_resize(terminal, 30, 12);
    press(terminal, RIGHT, " 18000000000000000001");
    terminal_quit(terminal);
}

static int colour_of(const struct terminal *terminal, const char *text)
{
    VTermScreenCell cell = cell_at(terminal, locate(terminal, text));
    return VTERM_COLOR_IS_DEFAULT_FG(&cell.fg) ? -1 : cell.fg.indexed.idx;
}

Test(source_view, syntax_has_colours_and_a_search_has_matches)
{
    struct terminal *terminal = explore(80, "");
    const char *const kinds[] = {"for (", "float d", "0.0 :", "\"rare\"", "A comment", "gl_Local"};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        for (size_t k = 0; k < i; k++)
            cr_expect_neq(colour_of(terminal, kinds[i]), colour_of(terminal, kinds[k]), "%s, %s", kinds[i],
                          kinds[k]);
    cr_expect_eq(colour_of(terminal, "float in it"), colour_of(terminal, "A comment"));

    press(terminal, "/uint\r", "Line 7");
    VTermScreenCell match = cell_at(terminal, locate(terminal, "uint k"));
    cr_expect_not(VTERM_COLOR_IS_DEFAULT_BG(&match.bg));
    press(terminal, "n", "Line 8");
    press(terminal, "n", "Line 7");
    press(terminal, "/absent\r", "the source has no \"absent\"");
    press(terminal, "n", "Line 11");
    terminal_quit(terminal);
}

Test(source_view, a_kernel_with_no_lines_shows_its_instructions)
{
    require_device();
    save_text("k.comp",
              "#version 450\nlayout(local_size_x = 4) in; layout(binding = 0) buffer B { float v[]; };\n"
              "void main() { v[gl_LocalInvocationID.x] = 3.0 / v[4]; }\n");
    succeed(
        "glslc -O k.comp -o k.spv && gputrace run k.spv --groups 1 --buffer 0=zeros:32 --watch-nan -o t.bin");
    struct terminal *terminal = terminal_run(100, 30, "exec gputrace-tui t.bin");
    await(terminal, "4 Inf");
    press(terminal, "S", "─ instructions");
    expect_beside(terminal, "OpFDiv", "3.0 / 0.0 gives inf");
    press(terminal, "E", "no source file is known");
    terminal_quit(terminal);
}

Test(source_view, pythons_comments_are_not_those_of_c)
{
    save_text("names.json", "{\"files\": [{\"name\": \"k.py\", \"base\": 0, \"lines\": 40, "
                            "\"text\": \"a = b // divisor  # remark\\nc = plain\\nd = 1\\n\"}]}");
    struct terminal *terminal =
        terminal_run(100, 50, "gputrace-tui $ROOT/tests/fixtures/v2-metal.bin.zst --tags names.json");
    press(terminal, "S", "k.py");
    press(terminal, ESC "OH" DOWN DOWN, "divisor");
    cr_expect_eq(colour_of(terminal, "divisor"), colour_of(terminal, "plain"));
    cr_expect_neq(colour_of(terminal, "remark"), colour_of(terminal, "plain"));
    terminal_quit(terminal);
}
