/* Edit, run, look: reloading a trace, following one that grows, the editor and the --run command. */
#include "tests/support/client.h"
#include "tests/support/model.h"
#include "tests/support/terminal.h"

#include <signal.h>
#include <unistd.h>

SUITE(loop);

/* 64 threads, each of which logs `a` = its number and then `b` = `base` + its number. */
static void write_run(const char *path, int32_t base)
{
    struct model model = model_grid(2, 2, 4, 4);
    for (uint32_t thread = 0; thread < 64; thread++) {
        model_log(&model, thread, 0, i32((int32_t)thread));
        model_log(&model, thread, 1, i32(base + (int32_t)thread));
    }
    unlink(path);
    append_dump(path, &model);
    save_text("t.tags.json", "{\"0\": \"a\", \"1\": \"b\"}");
}

static struct terminal *explore(const char *options)
{
    write_run("t.bin", 1000);
    struct terminal *terminal = terminal_run(100, 24, "exec gputrace-tui t.bin %s", options);
    await(terminal, "no findings");
    return terminal;
}

Test(loop, a_new_run_keeps_the_view_the_filter_and_the_thread_and_the_old_one_becomes_a)
{
    static const char *const writers[] = {"mv new.bin t.bin", "cat new.bin > t.bin"};
    struct terminal *terminal = explore("");
    press(terminal, "/x > 3\rG37\r\r" DOWN, "thread 37 at (5,4)");
    for (int run = 0; run < 2; run++) {
        int32_t base = 2000 + 1000 * run;
        write_run("new.bin", base);
        succeed("%s", writers[run]);
        await(terminal, format("run %d, watching", run + 2));
        await(terminal, format(" %d ", base + 37));
        expect_in(screen_text(terminal), "thread 37 at (5,4)");
        expect_in(screen_text(terminal), "filter: x > 3");
        cr_expect_str_eq(copy_text(terminal), format("thread 37: b=%d at line 11", base + 37));
    }
    press(terminal, "d", "32 of 64 differ");
    cr_expect_str_eq(copy_text(terminal), "thread 37: b on line 11 is 2037 in A, 3037 in B");
    terminal_quit(terminal);
}

Test(loop, a_reference_stays_side_a)
{
    write_run("reference.bin", 3000);
    write_run("t.bin", 1000);
    struct terminal *terminal = terminal_run(100, 24, "exec gputrace-tui reference.bin t.bin");
    await(terminal, "! 128 only in A, 128 only in B");
    write_run("new.bin", 3000);
    succeed("cp t.tags.json reference.tags.json && touch reference.bin && mv new.bin t.bin");
    await(terminal, "equal: 128 pairs agree");

    /* A new B does not hide that A can no longer be read. */
    succeed("head -c 100 /dev/zero > reference.bin");
    await(terminal, "A is out of date: reference.bin");
    write_run("new.bin", 2000);
    succeed("mv new.bin t.bin");
    await(terminal, " differ");
    expect_in(screen_text(terminal), "A is out of date");
    terminal_quit(terminal);
}

Test(loop, a_file_that_cannot_be_read_leaves_the_last_run_on_show_and_says_so)
{
    struct terminal *terminal = explore("");
    succeed("head -c 100 /dev/zero > t.bin");
    await(terminal, "this is an earlier run: t.bin: the file is all zeros");
    press(terminal, END, "b=1063");
    write_run("new.bin", 2000);
    succeed("cat new.bin > t.bin");
    await(terminal, "b=2063");
    expect_not_in(screen_text(terminal), "earlier run");
    press(terminal, "d", "64 of 128 differ");
    terminal_quit(terminal);
}

/* Such a file is mapped, and not copied. */
Test(loop, a_large_file_that_is_rewritten_in_place_is_read_again)
{
    write_run("t.bin", 1000);
    succeed("gputrace convert t.bin -o t.bin && truncate -s 80M t.bin");
    write_run("new.bin", 2000);
    struct terminal *terminal = terminal_run(100, 24, "exec gputrace-tui t.bin");
    await(terminal, "no findings");
    press(terminal, "G37\r", "thread 37: a=37");
    succeed("cat new.bin > t.bin");
    await(terminal, " 2037 ");
    await(terminal, "thread 37: a=37");
    terminal_quit(terminal);
}

Test(loop, a_file_that_grows_is_the_same_run)
{
    struct terminal *terminal = explore("");
    write_run("more.bin", 2000);
    succeed("cat more.bin >> t.bin");
    await(terminal, "256 entries");
    expect_not_in(screen_text(terminal), "run 2");
    press(terminal, "d", "this needs two traces");
    terminal_quit(terminal);
}

/* The writer goes on each time that the test makes a file. */
#define WHEN(file) "until [ -e " file " ]; do sleep 0.05; done; "

Test(loop, a_pipe_shows_its_whole_lines_as_they_arrive)
{
    struct terminal *terminal =
        terminal_run(100, 24,
                     "{ echo starting; " WHEN("1") "printf '0 1.5\\n1 2.5\\n2 3'; " WHEN(
                         "2") "echo 7.5; echo 3 nan; } | "
                              "gputrace-tui - --pattern '{thread} {loss}'");
    await(terminal, "waiting for entries");
    succeed("touch 1");
    await(terminal, "2 entries");
    expect_in(screen_text(terminal), "no findings so far");
    expect_in(screen_text(terminal), "following");
    press(terminal, DOWN, "thread 1: loss=2.5");
    succeed("touch 2");
    await(terminal, "1 NaN in \"loss\"");
    expect_in(screen_text(terminal), "thread 1: loss=2.5");
    expect_in(screen_text(terminal), " 37.5");
    expect_not_in(screen_text(terminal), "following");
    terminal_quit(terminal);
}

Test(loop, a_slow_pipe_may_end_in_a_profile_or_in_an_error)
{
    struct terminal *terminal =
        terminal_run(100, 24, "{ " WHEN("1") "cat \"$ROOT\"/tests/fixtures/profile.csv; } | gputrace-tui -");
    await(terminal, "waiting for entries");
    succeed("touch 1");
    await(terminal, "hot spot 1");
    terminal_quit(terminal);

    terminal = terminal_run(100, 24, "{ " WHEN("2") "echo nothing of note; } | gputrace-tui -");
    await(terminal, "waiting for entries");
    succeed("touch 2");
    cr_expect_eq(terminal_finish(terminal), 2);
    expect_in(screen_text(terminal), "gputrace-tui: standard input: not a trace");
    expect_restored(terminal);
}

Test(loop, a_capture_is_followed_while_its_program_runs)
{
    build("k", 0, "debugPrintfEXT(\"v=%u\", v[t]);");
    save_text("program.sh", "client batch 1 2; " WHEN("go") "client batch 1 3\n");
    struct terminal *terminal =
        terminal_run(100, 24, "exec gputrace-tui --run 'gputrace capture -o t.bin -- sh program.sh' t.bin");
    await(terminal, "16 entries");
    await(terminal, "the program is still running");
    succeed("touch go");
    await(terminal, "40 entries");
    await_gone(terminal, "running");
    expect_not_in(screen_text(terminal), "run 2");
    terminal_quit(terminal);
}

Test(loop, r_runs_the_command_and_shows_why_it_failed)
{
    write_run("new.bin", 2000);
    save_text("make.sh",
              "test -e fixed || { echo 'k.comp:7: error: it is broken' >&2; exit 2; }; cp new.bin t.bin\n");
    struct terminal *terminal = explore("--run 'sh make.sh'");
    press(terminal, "R", "k.comp:7: error: it is broken");
    await(terminal, "the command failed with status 2, so this is an earlier run");
    succeed("touch fixed");
    press(terminal, "R", "run 2 is on show");
    await(terminal, " 2000 ");
    expect_not_in(screen_text(terminal), "failed");
    terminal_quit(terminal);

    terminal = explore("--run 'cp new.bin t.bin; exit 1'");
    press(terminal, "R", "the command wrote this, but failed with status 1");
    terminal_quit(terminal);
    terminal = explore("--run 'echo garbage > t.bin; echo it crashed; exit 1'");
    press(terminal, "R", "this is an earlier run");
    await(terminal, "it crashed");
    terminal_quit(terminal);

    terminal = explore("--run true");
    press(terminal, "R", "the command did not write t.bin");
    succeed("cp new.bin newer.bin && mv newer.bin t.bin");
    await_gone(terminal, "did not write");
    terminal_quit(terminal);
    terminal = explore("");
    press(terminal, "R", "the file has not changed");
    terminal_quit(terminal);
}

Test(loop, quitting_ends_the_command_and_all_that_it_started)
{
    save_text("slow.sh", "sh -c 'echo $$ > pid; echo started; exec sleep 100' & wait\n");
    struct terminal *terminal = explore("--run 'sh slow.sh'");
    press(terminal, "RO", "started");
    terminal_quit(terminal);
    cr_expect_str_eq(succeed("ps -o stat= -p $(cat pid) | grep -v Z || true"), "");
}

/* The kernel is in another folder, under a name that a shell would take apart. */
Test(loop, a_kernel_is_fixed_without_leaving_the_explorer)
{
    require_device();
    succeed("mkdir src");
    save_text("src/k$(touch pwned).comp",
              "#version 450\n#include \"gputrace.glsl\"\nlayout(local_size_x = 8) in;\n"
              "void main() {\n    float x = float(gl_LocalInvocationID.x) - 2.0;\n"
              "    dbg(\"y\", 1.0 / x);\n}\n");
    save_text("editor", "#!/bin/sh\nprintf '%s\\n' \"$@\" > arguments\necho editing; read -r script\n"
                        "sed -i \"${2#+}$script\" \"$3\"\n");
    struct terminal *terminal = terminal_run(100, 30,
                                             "chmod +x editor; EDITOR='./editor -x' exec gputrace-tui --run "
                                             "'gputrace run src/k*.comp --groups 1 -o t.bin' t.bin");
    await(terminal, "1 Inf in \"y\"");
    press(terminal, "SE", "editing");
    cr_expect_not(terminal->alternate_screen);
    press(terminal, "s/1.0 . x/x * z/\r", "has changed; R runs it again");
    cr_expect_str_eq(load("arguments", NULL), "-x\n+6\nsrc/k$(touch pwned).comp\n");
    cr_expect_neq(access("pwned", F_OK), 0);

    press(terminal, "R", "undeclared identifier");
    press(terminal, ESC "E", "editing");
    press(terminal, "s/z/x/\r", "has changed");
    press(terminal, "R", "run 2 is on show");
    await(terminal, "no findings");
    press(terminal, "d", "1 line added, 1 removed");
    await(terminal, "6+  dbg(\"y\", x * x);");
    expect_in(screen_text(terminal), "-  dbg(\"y\", 1.0 / x);");
    cr_expect_str_eq(copy_text(terminal), "thread 2: y on line 6 is inf in A, 0.0 in B");
    terminal_quit(terminal);
}

Test(loop, the_editor_asks_for_a_source_that_it_cannot_find)
{
    succeed("mkdir far && touch far/softmax.comp && cp \"$ROOT\"/demo/recordings/softmax.bin.zst .");
    struct terminal *terminal =
        terminal_run(100, 24, "EDITOR='echo >opened' exec gputrace-tui softmax.bin.zst");
    await(terminal, "64 Inf");
    press(terminal, "E", "its folder:");
    press(terminal, "near\r", "softmax.comp is not there");
    press(terminal, "\025far\r", "/ filter");
    cr_expect_str_eq(load("opened", NULL), "+35 far/softmax.comp\n");
    press(terminal, "nnE?", "In this view");
    cr_expect_str_eq(load("opened", NULL), "+45 far/softmax.comp\n");
    terminal_quit(terminal);
}

/* One tag is NaN on line 5 and infinite on line 6. */
Test(loop, the_editor_gets_the_file_with_the_traces_text_and_a_new_run_keeps_the_finding)
{
    require_device();
    succeed("mkdir out && echo another kernel > k.comp");
    save_text("out/k.comp",
              "#version 450\n#include \"gputrace.glsl\"\nlayout(local_size_x = 1) in;\nvoid main() {\n"
              "    dbg(\"v\", uintBitsToFloat(0x7fc00000u));\n"
              "    dbg(\"v\", uintBitsToFloat(0x7f800000u));\n}\n");
    succeed("gputrace run out/k.comp --groups 1 -o out/t.bin");
    struct terminal *terminal = terminal_run(100, 24, "EDITOR='echo >opened' exec gputrace-tui out/t.bin");
    await(terminal, " 1/2");
    press(terminal, "nE?", "In this view");
    cr_expect_str_eq(load("opened", NULL), "+6 out/k.comp\n");
    press(terminal, ESC, " 2/2");
    succeed("gputrace run out/k.comp --groups 2 -o out/t.bin");
    await(terminal, "run 2 is on show");
    expect_in(screen_text(terminal), " 2/2");
    terminal_quit(terminal);
}
