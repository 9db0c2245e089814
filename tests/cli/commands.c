/* The command line's conventions, and the commands that look at one tag. */
#include "tests/support/model.h"
#include "tests/support/terminal.h"

#include <math.h>
#include <signal.h>

SUITE(commands);

/* Writes t.bin, with so many groups of 4x4 threads, and its tag names.
 * Thread t logs `row` = t / 4, and then `acc` = t and 2t; but thread 9's second `acc` is NaN. */
static void write_trace(uint32_t groups)
{
    struct model model = model_grid(groups, 1, 4, 4);
    for (uint32_t thread = 0; thread < model_threads(&model); thread++) {
        model_log(&model, thread, 0, i32((int32_t)thread / 4));
        model_log(&model, thread, 1, f32((float)thread));
        model_log(&model, thread, 1, f32(thread == 9 ? NAN : 2 * (float)thread));
    }
    model_shuffle(&model);
    append_dump("t.bin", &model);
    save_text("t.tags.json", "{\"0\": \"row\", \"1\": \"acc\"}");
}

Test(commands, summary_leads_with_the_finding_and_check_fails_on_it)
{
    write_trace(1);
    cr_expect_str_eq(succeed("gputrace summary t.bin"),
                     "t.bin: raw buffer, 4x4 threads, groups 4x4\n"
                     "48 entries in 1 dispatch, none dropped\n\n"
                     "first: 1 NaN in \"acc\" at line 11\n"
                     "  first     thread 9 at (1,2), group (0,0), local (1,2)\n"
                     "  history   row=2 → acc=9.0 → acc=nan\n"
                     "  where     thread == 9\n\n"
                     "tag  type  count  min   max     mean  NaN\n"
                     "row  i32      16    0     3      1.5\n"
                     "acc  f32      32  0.0  30.0  11.0323    1\n");
    cr_expect_eq(shell("gputrace check t.bin").status, 1);
    succeed("gputrace check t.bin --where 'thread != 9'");
}

Test(commands, stats_hist_and_grid)
{
    write_trace(1);
    expect_members(report(0, "gputrace stats t.bin acc --where 'iter == 0' --json"),
                   "count=16; min=0; max=15; mean=7.5; nan=0");
    expect_members(report(0, "gputrace hist t.bin acc --bins 2 --range 2,10 --json"),
                   "bins=[6,8]; below=3; above=14; nan=1");
    expect_members(
        report(0, "gputrace hist t.bin acc --log --bins 4 --range 1,81 --where 'iter == 0' --json"),
        "bins.3=0; below=1");
    cr_expect_eq(length(report(0, "gputrace hist t.bin row --json"), "bins"), 32);
    expect_members(report(0, "gputrace grid t.bin acc --json"),
                   "values=[[0,2,4,6],[8,10,12,14],[16,\"nan\",20,22],[24,26,28,30]]");
    expect_members(report(0, "gputrace grid t.bin acc --where 'iter == 0 && x > 0' --json"),
                   "values.2=[null,9,10,11]");
    refuse("has no tag \"ac\". Its tags are row, acc", "gputrace hist t.bin ac");
}

Test(commands, pivot_has_a_row_for_each_thread_and_iteration)
{
    write_trace(1);
    cr_expect_str_eq(succeed("gputrace dump t.bin --pivot --format csv --where 'thread in 8..9'"),
                     "dispatch,thread,x,y,z,iter,row,acc\n"
                     "0,8,0,2,0,0,2,8.0\n"
                     "0,8,0,2,0,1,,16.0\n"
                     "0,9,1,2,0,0,2,9.0\n"
                     "0,9,1,2,0,1,,nan\n");
    expect_members(report(0, "gputrace dump t.bin --json --where 'tag == acc && @row == 3 && @acc > 14'"),
                   "0.value=30; 1=(missing)");
    expect_in(succeed("gputrace dump t.bin --pivot"), "row            acc\n");
}

Test(commands, names_stay_text_in_csv_and_json)
{
    write_trace(1);
    save_text("t.tags.json", "{\"0\": \"=1+1\", \"1\": \"a,\\\"b\\\"\\u001b\"}");
    const char *csv = succeed("gputrace dump t.bin --format csv");
    expect_in(csv, ",'=1+1,");
    expect_in(csv, ",\"a,\"\"b\"\"\\x1b\",");
    expect_members(report(0, "gputrace dump t.bin --json"), "1.tag=a,\"b\"\033");
}

/* The names that `gputrace --help` lists, one to a line. */
static char *listed_commands(void)
{
    return succeed("gputrace --help | sed -n '/^Commands/,/^$/s/^  \\([a-z]*\\).*/\\1/p'");
}

Test(commands, every_command_has_help_and_a_section_of_the_manual)
{
    const char *manual = succeed("cat \"$ROOT/man/gputrace.1\"");
    char *names = listed_commands();
    cr_expect_geq(count_of(names, "\n"), 19);

    char *rest;
    for (const char *name = strtok_r(names, "\n", &rest); name; name = strtok_r(NULL, "\n", &rest)) {
        const char *help = succeed("gputrace %s --help", name);
        expect_in(help, format("Examples:\n  gputrace %s ", name));
        cr_expect_str_eq(succeed("gputrace help %s", name), help);
        bool has_section =
            strstr(manual, format("\n.SS %s ", name)) || strstr(manual, format("\n.SS %s\n", name));
        cr_expect(has_section, "the manual has no section on %s", name);
    }
}

Test(commands, help_fits_80_columns)
{
    save_text("listed", listed_commands());
    succeed("for name in $(cat listed); do gputrace $name --help; done > help");
    succeed("gputrace --help >> help; gputrace-tui --help >> help");
    cr_expect_str_empty(succeed("awk 'length > 80' help"));
}

Test(commands, a_command_can_word_a_shared_option_in_its_own_way)
{
    expect_in(succeed("gputrace report --help"), "-o, --output FILE ");
    const char *help = succeed("gputrace bisect --help");
    expect_in(help, "-o, --output DIR ");
    expect_not_in(help, ".zst");
    refuse("-o needs a value: -o DIR", "gputrace bisect rec -o");
}

/* Whatever follows `--` belongs to the program. */
Test(commands, the_usage_line_puts_options_before_the_program)
{
    expect_in(succeed("gputrace capture --help"), "capture [OPTION...] -o TRACE -- PROGRAM [ARGUMENT...]\n");
}

/* A command that lacks its row in the table would be built, and nothing would say that it cannot be run. */
Test(commands, every_command_that_is_defined_is_in_the_table)
{
    const char *defined = succeed("sed -n 's/^const struct command \\(.*\\)_command = {$/\\1/p' "
                                  "\"$ROOT\"/cli/commands/*.c | sort");
    save_text("listed", listed_commands());
    cr_expect_str_eq(succeed("sort listed"), defined);
}

Test(commands, both_programs_give_their_version)
{
    cr_expect_str_eq(succeed("gputrace --version"), "gputrace " GPUTRACE_VERSION "\n");
    cr_expect_str_eq(succeed("gputrace-tui --version"), "gputrace-tui " GPUTRACE_VERSION "\n");
}

Test(commands, an_error_in_a_filter_or_a_view_is_pointed_at)
{
    write_trace(1);
    const char *error = shell("gputrace dump t.bin --where 'x > 0' --where 'y == 1 && )'").err;
    expect_in(error, "filter, column 11: ");
    expect_in(error, "\n  y == 1 && )\n            ^\n");

    error = shell("gputrace tensor t.bin acc --view 'y, q'").err;
    expect_in(error, "view, column 4: no axis is called q");
    expect_in(error, "\n  y, q\n     ^\n");
}

Test(commands, each_mistake_gets_its_own_message)
{
    write_trace(1);
    static const struct {
        const char *error, *arguments;
    } cases[] = {
        {"no command is called \"sumary\"", "sumary t.bin"},
        {"is a file, not a command", "t.bin"},
        {"too few arguments; usage: gputrace diff A B", "diff t.bin"},
        {"has no option --jsn", "dump t.bin --jsn"},
        {"--bins \"0\": expected a whole number from 1", "hist t.bin acc --bins 0"},
        {"--where needs a value", "dump t.bin --where"},
        {"--atol \"-1\"", "diff t.bin t.bin --atol -1"},
        {"say where to write", "convert t.bin"},
        {"cannot write no/t.bin: No such file", "convert t.bin -o no/t.bin"},
        {"The demos are softmax, gemm", "demo x -o x.bin"},
        {"give --fold or --pivot, not both", "dump t.bin --fold --pivot"},
        {"expected LO,HI with 0 < LO < HI", "hist t.bin acc --log --range 0,1"},
        {"neither trace has a tag \"ac\"", "diff t.bin t.bin --tag ac"},
        {"the trace has no tag \"ac\"", "report t.bin --tag ac -o r.html"},
        {"would overwrite it", "preprocess t.bin -o ./t.bin"},
        {"another folder than the one being replayed", "replay . --record ./"},
        {"-o must name a file, since the results", "replay . -o -"},
        {"-o must name a file, since the traced program", "capture -o - true"},
        {"record takes a watch only with --on-finding", "record -o rec --watch-nan true"},
        {"expected a number, or a range such as 10..20", "record -o rec --dispatch 5..2 true"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        refuse(cases[i].error, "gputrace %s", cases[i].arguments);
}

/* Runs `summary` in a terminal, with this value of NO_COLOR. */
static bool finding_is_coloured(const char *no_color)
{
    struct terminal *terminal = terminal_run(80, 24, "NO_COLOR=%s exec gputrace summary t.bin", no_color);
    cr_expect_eq(terminal_finish(terminal), 0);
    VTermScreenCell cell = cell_at(terminal, locate(terminal, "1 NaN"));
    return !VTERM_COLOR_IS_DEFAULT_FG(&cell.fg);
}

Test(commands, colour_and_binary_depend_on_the_terminal)
{
    write_trace(1);
    expect_not_in(succeed("gputrace summary t.bin"), ESC);
    cr_expect(finding_is_coloured(""));
    cr_expect_not(finding_is_coloured("1"));

    struct terminal *terminal = terminal_run(120, 24, "exec gputrace convert t.bin -o -");
    cr_expect_eq(terminal_finish(terminal), 2);
    expect_in(screen_text(terminal), "standard output is a terminal");
}

Test(commands, a_full_disk_ends_in_a_message_and_no_half_file)
{
    write_trace(500);
    refuse("No space left on device", "gputrace dump t.bin > /dev/full");
    refuse("No space left on device", "gputrace convert t.bin -o /dev/full");
    save_text("old.bin", "precious");
    refuse("cannot write old.bin: File too large", "ulimit -f 50; gputrace convert t.bin -o old.bin");
    cr_expect_str_eq(succeed("cat old.bin*"), "precious");
}

Test(commands, a_closed_pipe_is_quiet)
{
    write_trace(500);
    static const char *const commands[] = {"dump t.bin", "dump t.bin --format csv",
                                           "dump t.bin --format jsonl", "convert t.bin -o -"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        struct result result = shell("(gputrace %s || echo $? > status) | true; cat status", commands[i]);
        cr_expect_str_eq(result.err, "", "%s: %s", commands[i], result.err);
        cr_expect_str_eq(result.out, format("%d\n", 128 + SIGPIPE));
    }
}

Test(commands, a_file_that_shrinks_ends_in_a_message)
{
    write_trace(500);
    refuse("shrank",
           "(gputrace dump t.bin || echo $? > status) | (read -r line; : > t.bin; cat > /dev/null); "
           "exit $(cat status)");
}

Test(commands, running_out_of_memory_ends_in_a_message)
{
    if (*succeed("printf %%s \"$SANITIZE\""))
        cr_skip_test("a sanitizer cannot start under a memory limit");
    write_trace(1);
    refuse(
        "out of memory",
        "(cat t.bin; head -c 300M /dev/zero) | zstd > big.zst; ulimit -v 150000; gputrace summary big.zst");
}

/* Under the limit, neither could be inflated in full. */
Test(commands, a_small_stream_that_holds_gigabytes_is_refused_by_its_start)
{
    if (*succeed("printf %%s \"$SANITIZE\""))
        cr_skip_test("a sanitizer cannot start under a memory limit");
    succeed("head -c 100M /dev/zero | zstd > zeros; yes | head -c 100M | zstd > text; "
            "for i in $(seq 40); do cat zeros >> zeros.zst; cat text >> text.zst; done");
    refuse("all zeros", "ulimit -v 1000000; gputrace summary zeros.zst");
    refuse("compressed more than 1000 to 1", "ulimit -v 1000000; gputrace summary text.zst");
}
