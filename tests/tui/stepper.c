/* The stepper and the chain of causes in the explorer. tests/fixtures/v1-steps.comp is the kernel of most. */
#include "tests/support/jobs.h"
#include "tests/support/stepped.h"
#include "tests/support/terminal.h"

SUITE(stepper);

static struct terminal *open_fixture(void)
{
    succeed("cp \"$ROOT/tests/fixtures/v1-steps.bin\" t.bin");
    struct terminal *terminal = terminal_run(130, 40, "exec gputrace-tui t.bin");
    await(terminal, "thread 0 in main:15");
    return terminal;
}

Test(stepper, it_steps_into_over_and_out_in_both_directions)
{
    struct terminal *terminal = open_fixture();
    press(terminal, "+", "thread 1 in main:15");
    press(terminal, RIGHT, "tile[1] = 1.5");
    await(terminal, "in main:16");
    press(terminal, "<", "in main:16 › scaled:10");
    await(terminal, "return 1.5");
    await(terminal, "(1.0, 1.5)");
    press(terminal, "{", "call scaled");
    press(terminal, ">>", "scaled:10");
    press(terminal, "}", NULL);
    await_gone(terminal, "› scaled");
    press(terminal, "(", "point to tile[1]");
    press(terminal, END, "in main:22");
    press(terminal, RIGHT, "the thread ends here");
    terminal_quit(terminal);
}

Test(stepper, it_runs_to_the_cursor_and_to_the_changes_of_a_variable)
{
    struct terminal *terminal = open_fixture();
    press(terminal, DOWN DOWN DOWN DOWN DOWN "\r", "main:20   pass 1");
    press(terminal, "\r\r", "main:20   pass 3");
    await(terminal, "4.5 ← 1.5 ← 0.0 ← 0.0");
    press(terminal, "J", "pass 4");
    await(terminal, "sum = 9.0");
    press(terminal, "J", "no later change to sum");
    press(terminal, "KKK", "main:18"); /* the first pass added 0, and so changed nothing */
    terminal_quit(terminal);
}

Test(stepper, it_shows_lanes_shared_memory_and_how_many_threads_ran_each_line)
{
    struct terminal *terminal = open_fixture();
    await(terminal, " 3   22 ");
    await(terminal, " 4   21 ");
    press(terminal, "\t", "after 0 barriers");
    press(terminal, RIGHT RIGHT RIGHT, "after 1 barrier");
    await(terminal, "0.0       1.5       3.0       4.5");
    press(terminal, END "(((\t\t", "sum by lane");
    await(terminal, "3 of 4 are here");
    await(terminal, "9.0       9.0         -       9.0");
    terminal_quit(terminal);
}

Test(stepper, a_good_thread_stands_beside_and_the_two_part_at_a_branch)
{
    struct terminal *terminal = open_fixture();
    press(terminal, "P9\r", "expected a recorded thread");
    press(terminal, "\1772\r", "beside thread 2");
    await(terminal, "good 2");
    press(terminal, "|", "main:21");
    await(terminal, "branch on true");
    press(terminal, RIGHT, "not reached by thread 2");
    press(terminal, "G2\r", "this is where it went another way");
    await(terminal, "branch on false");
    terminal_quit(terminal);
}

Test(stepper, why_leads_to_another_thread_and_enter_steps_on_from_there)
{
    struct terminal *terminal = open_fixture();
    press(terminal,
          END "("
              "(W",
          "data[0] is 9.0");
    await(terminal, "the sum of 4 terms");
    expect_in(copy_text(terminal), "thread 3, by way of shared memory");
    click(terminal, locate(terminal, "tile[3] is 4.5"), "thread 3, step");
    press(terminal, "\r", "thread 3 in main:16");
    terminal_quit(terminal);
}

Test(stepper, inlined_calls_are_frames_and_a_nan_is_a_place_to_stop)
{
    run_stepped(2,
                "float root(float v) {\nreturn sqrt(v); }\nvoid main() { float x = data[t] - 1;\nfloat y = "
                "root(x);\ndata[t] = y + 1; }",
                "");
    if (shell("glslangValidator -V -gVS k.comp -o g.spv; spirv-opt --inline-entry-points-exhaustive g.spv -o "
              "k.spv")
            .status != 0)
        cr_skip_test("these tools cannot inline a module with debug information");
    succeed("gputrace run k.spv --groups 1 --buffer 0=data.bin --steps 'thread == 0' -o t.bin");
    struct terminal *terminal = terminal_run(130, 40, "exec gputrace-tui t.bin");
    await(terminal, "thread 0 in main");
    press(terminal, "n", "sqrt(-1.0) gives nan");
    await(terminal, "› root:12 (inlined)");
    press(terminal, "n", "no later NaN");
    terminal_quit(terminal);
}

Test(stepper, one_key_goes_from_a_demos_finding_to_its_causes)
{
    require_device();
    struct terminal *terminal = terminal_run(120, 30, "exec gputrace-tui --demo softmax");
    await(terminal, "64 Inf");
    press(terminal, "W", "e is inf, from exp(92.9");
    await(terminal, "its loop ended: k < 15 is false");
    terminal_quit(terminal);
}

Test(stepper, one_key_goes_from_an_element_of_a_recording_to_its_causes)
{
    static const float before[8], after[] = {7, 6, 5, 4, 3, 2, 1, 0};
    write_plain_kernel(4, "void main() { float x = t; data[7 - t] = x; }");
    succeed("glslc -g k.comp -o k.spv");
    struct job job = job_of_kernel("k.spv");
    job.groups[0] = 2;
    bind_region(&job, RESOURCE_STORAGE, add_region(&job, before, after, sizeof before))->scalar = TYPE_F32;
    save_recording("rec", &job);

    struct terminal *terminal = terminal_run(120, 30, "exec gputrace-tui rec");
    await(terminal, "q quit");
    press(terminal, "W", "first open a dispatch");
    press(terminal, "\r", "[Tensor]");
    press(terminal, RIGHT RIGHT "W", "data[2] is 5.0");
    await(terminal, "thread 5");
    terminal_quit(terminal);
}

Test(stepper, a_trace_with_no_steps_says_how_to_record_them)
{
    struct terminal *terminal =
        terminal_run(120, 24, "exec gputrace-tui \"$ROOT/demo/recordings/softmax.bin.zst\"");
    await(terminal, "64 Inf");
    press(terminal, "W", "record them with --steps 'thread == 3087'");
    terminal_quit(terminal);
}

Test(stepper, a_new_run_replaces_the_steps_on_show)
{
    run_stepped(2, "void main() { float x = 11 + t;\ndata[t] = x; }", "");
    struct terminal *terminal = terminal_run(120, 30, "exec gputrace-tui t.bin");
    await(terminal, "x = 11.0");
    press(terminal, "W", "x is 11.0");
    run_stepped(2, "void main() { float x = 22 + t;\ndata[t] = x; }", "");
    await(terminal, "x is 22.0");
    press(terminal, ESC, "x = 22.0");
    terminal_quit(terminal);
}
