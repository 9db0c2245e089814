/* The processes under `capture` and `run`: those that are killed, those that are left running, and --timeout.
 */
#include "tests/support/client.h"
#include "tests/support/terminal.h"

#include <signal.h>

SUITE(processes);

/* Returns the first reason why the trace is incomplete. */
static const char *why_incomplete(void)
{
    cJSON *check = report(1, "gputrace check t.bin --json");
    expect_members(check, "complete=false");
    return member(check, "notes.0");
}

static pid_t pid_in(const char *path)
{
    pid_t pid = (pid_t)strtol(load(path, NULL), NULL, 10);
    cr_assert(pid > 1, "%s holds no process id", path);
    return pid;
}

static void expect_gone(const char *path)
{
    cr_expect(kill(pid_in(path), 0) != 0, "the process in %s is still there", path);
}

Test(processes, one_that_is_killed_under_a_shell_makes_the_trace_incomplete)
{
    build("k", 0, "");
    succeed("gputrace capture -o t.bin -- sh -c 'client batch; client killed; client batch'");
    expect_in(why_incomplete(), "(client) was killed");

    succeed("gputrace record -o rec -- sh -c 'client killed; true'");
    expect_in(member(report(0, "gputrace summary rec --json"), "incomplete"), "(client) was killed");
}

Test(processes, a_program_that_is_interrupted_or_reports_a_signal_makes_the_trace_incomplete)
{
    require_device();
    shell("gputrace capture -o t.bin -- sh -c 'trap \"exit 3\" TERM; kill $PPID; while :; do sleep 0.01; "
          "done'");
    expect_in(why_incomplete(), "was interrupted");
    shell("rm t.bin; gputrace capture -o t.bin -- sh -c 'exit 137'");
    expect_in(why_incomplete(), "signal 9");
    shell("rm t.bin; gputrace capture -o t.bin -- sh -c 'exit 3'");
    expect_members(report(0, "gputrace check t.bin --json"), "complete=true");
}

Test(processes, those_that_end_by_themselves_do_not)
{
    build("k", 0, "");
    succeed("gputrace capture -o t.bin -- sh -c 'client batch & client no-teardown; wait; sleep 9 & kill $!; "
            "wait'");
    expect_members(report(0, "gputrace check t.bin --json"), "dispatches=6; complete=true");
}

/* It has not yet started Vulkan, but nothing says that it will not. */
Test(processes, one_that_is_left_running_makes_the_trace_incomplete_and_is_left_alone)
{
    require_device();
    succeed("gputrace capture -o t.bin -- sh -c 'sleep 100 & echo $! >pid'");
    cr_expect(kill(pid_in("pid"), SIGKILL) == 0);
    expect_in(why_incomplete(), format("process %d (sleep) was still running", pid_in("pid")));
}

Test(processes, one_that_we_had_before_is_not_the_programs)
{
    require_device();
    shell("sleep 100 & echo $! >pid; exec gputrace capture --timeout 50 -o t.bin -- true");
    cr_expect(kill(pid_in("pid"), SIGKILL) == 0);
    expect_members(report(0, "gputrace check t.bin --json"), "complete=true");
}

Test(processes, a_timeout_ends_the_whole_tree)
{
    require_device();
    save_text("tree.sh", "sleep 100 & echo $! >child\n"
                         "(setsid sh -c 'trap \"\" TERM; echo $$ >daemon; exec sleep 100' &)\n"
                         "sh -c 'sleep 100 & echo $! >grandchild; wait'\n");
    cr_expect_eq(shell("gputrace capture --timeout 2 -o t.bin -- sh tree.sh").status, 124);
    expect_in(why_incomplete(), "timed out");
    expect_gone("child");
    expect_gone("daemon");
    expect_gone("grandchild");
}

Test(processes, with_a_timeout_the_background_is_waited_for)
{
    build("k", 0, "");
    succeed("gputrace capture --timeout 200 -o t.bin -- sh -c '(sleep 0.5; client batch) &'");
    expect_members(report(0, "gputrace check t.bin --json"), "dispatches=3; complete=true");
}

Test(processes, a_program_with_a_timeout_keeps_the_terminal_and_gives_it_back)
{
    require_device();
    struct terminal *terminal = terminal_run(80, 24,
                                             "exec gputrace capture --timeout 3 -o t.bin -- sh -c 'read "
                                             "word; stty raw; echo got $word; sleep 100'");
    press(terminal, "hello\n", "got hello");
    cr_expect_eq(terminal_finish(terminal), 124);
    expect_restored(terminal);
}

/* The grid would take days. Of its first 8 threads, all log "waiting", and 6 go on to log "passed". */
Test(processes, run_keeps_what_a_kernel_had_logged_when_time_is_up)
{
    write_kernel(
        "local_size_x = 8", "",
        "if (t < 8 && gl_WorkGroupID.y == 0) { dbg(\"waiting\", t); if (t < 6) dbg(\"passed\", t); }");
    run_with("--groups 1 --timeout 200");
    expect_members(report(0, "gputrace check t.bin --json"), "entries=14; complete=true");

    /* The time must be enough to start the kernel, however busy the machine is. */
    double entries = 0;
    for (int seconds = 1; entries < 14; seconds *= 2) {
        cr_assert(seconds < 100);
        cr_assert_eq(shell("gputrace run k.comp --groups 65535,16384 --timeout %d -o t.bin", seconds).status,
                     124);
        expect_in(why_incomplete(), "timed out");
        entries = number(report(1, "gputrace check t.bin --json"), "entries");
    }
    expect_in(shell("gputrace check t.bin").out, "\"waiting\" at k.comp:5 in 2 threads: 6-7");
}

Test(processes, run_ends_a_compiler_that_hangs_and_replaces_the_old_trace)
{
    run_body("dbg(\"t\", t);", "--groups 1");
    save_text("glslc", "#!/bin/sh\nsleep 100 & echo $! >helper; wait\n");
    succeed("chmod +x glslc");
    cr_expect_eq(shell("gputrace run k.comp --groups 1 --compiler ./glslc --timeout 1 -o t.bin").status, 124);
    expect_in(why_incomplete(), "timed out after 1 s (compiling)");
    expect_gone("helper");
}

/* The compiler waits to be let go, so its phase lasts as long as the test needs. */
Test(processes, a_slow_phase_is_shown_on_a_terminal)
{
    run_body("dbg(\"t\", t);", "--groups 1");
    save_text("slow-glslc", "#!/bin/sh\nuntil [ -f go ]; do sleep 0.1; done; exec glslc \"$@\"\n");
    struct terminal *terminal = terminal_run(
        80, 24, "chmod +x slow-glslc; exec gputrace run k.comp --groups 1 --compiler ./slow-glslc -o t.bin");
    await(terminal, "compiling... ");
    save_text("go", "");
    cr_expect_eq(terminal_finish(terminal), 0);
    expect_not_in(screen_text(terminal), "compiling");
}

Test(processes, the_tests_own_guard_fails_a_run_that_leaves_one)
{
    struct result run = shell("no_survivors sh -c 'setsid sleep 100 & echo $! >pid'");
    cr_expect_eq(run.status, 1);
    expect_in(run.err, "processes/the_tests_own_guard_fails_a_run_that_leaves_one left process");
    expect_gone("pid");
    cr_expect_eq(shell("no_survivors sh -c 'exit 3'").status, 3);
}
