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
    press(terminal, ">", "enter scaled");
    press(terminal, ">", "scaled:10");
    press(terminal, "}", NULL);
    await_gone(terminal, "› scaled");
    press(terminal, "(", "point to tile[1]");
    press(terminal, END, "in main:21");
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
    await(terminal, "4.5~");
    await(terminal, "~ another thread stores there");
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
    press(terminal, END "((W", "data[0] is 9.0");
    await(terminal, "the sum of 4 terms");
    expect_in(copy_text(terminal), "thread 3, by way of shared memory");
    click(terminal, locate(terminal, "tile[3] is 4.5"), "thread 3, step");
    press(terminal, "\r", "thread 3 in main:16");
    terminal_quit(terminal);
}

/* Line 3 of this kernel is inlined into line 6. Optimisers write such modules, but not all of them validly.
 */
static const char INLINED[] =
    "OpCapability Shader\n"
    "OpExtension \"SPV_KHR_non_semantic_info\"\n"
    "%glsl = OpExtInstImport \"GLSL.std.450\"\n"
    "%debug = OpExtInstImport \"NonSemantic.Shader.DebugInfo.100\"\n"
    "OpMemoryModel Logical GLSL450\n"
    "OpEntryPoint GLCompute %main \"main\"\n"
    "OpExecutionMode %main LocalSize 1 1 1\n"
    "%path = OpString \"k.comp\"\n"
    "%text = OpString \"#version 450\nfloat root(float v) {\nreturn sqrt(v); }\nvoid main() {\n"
    "float x = 1 - 2;\nfloat y = root(x); }\n\"\n"
    "%main_name = OpString \"main\"\n"
    "%root_name = OpString \"root\"\n"
    "%void = OpTypeVoid\n"
    "%signature = OpTypeFunction %void\n"
    "%uint = OpTypeInt 32 0\n"
    "%float = OpTypeFloat 32\n"
    "%u0 = OpConstant %uint 0\n"
    "%u2 = OpConstant %uint 2\n"
    "%u3 = OpConstant %uint 3\n"
    "%u4 = OpConstant %uint 4\n"
    "%u5 = OpConstant %uint 5\n"
    "%u6 = OpConstant %uint 6\n"
    "%one = OpConstant %float 1\n"
    "%two = OpConstant %float 2\n"
    "%file = OpExtInst %void %debug DebugSource %path %text\n"
    "%unit = OpExtInst %void %debug DebugCompilationUnit %u2 %u4 %file %u2\n"
    "%type = OpExtInst %void %debug DebugTypeFunction %u3 %void\n"
    "%in_root = OpExtInst %void %debug DebugFunction %root_name %type %file %u2 %u0 %unit %root_name %u3 "
    "%u2\n"
    "%in_main = OpExtInst %void %debug DebugFunction %main_name %type %file %u4 %u0 %unit %main_name %u3 "
    "%u4\n"
    "%call = OpExtInst %void %debug DebugInlinedAt %u6 %in_main\n"
    "%main = OpFunction %void None %signature\n"
    "%start = OpLabel\n"
    "%d1 = OpExtInst %void %debug DebugScope %in_main\n"
    "%d2 = OpExtInst %void %debug DebugLine %file %u5 %u5 %u0 %u0\n"
    "%x = OpFSub %float %one %two\n"
    "%d3 = OpExtInst %void %debug DebugScope %in_root %call\n"
    "%d4 = OpExtInst %void %debug DebugLine %file %u3 %u3 %u0 %u0\n"
    "%y = OpExtInst %float %glsl Sqrt %x\n"
    "%d5 = OpExtInst %void %debug DebugScope %in_main\n"
    "%d6 = OpExtInst %void %debug DebugLine %file %u6 %u6 %u0 %u0\n"
    "OpReturn\n"
    "OpFunctionEnd\n";

Test(stepper, inlined_calls_are_frames_and_a_nan_is_a_place_to_stop)
{
    require_device();
    save_text("k.spvasm", INLINED);
    succeed("spirv-as --target-env vulkan1.1 k.spvasm -o k.spv");
    succeed("gputrace run k.spv --groups 1 --steps 'thread == 0' -o t.bin");
    struct terminal *terminal = terminal_run(130, 40, "exec gputrace-tui t.bin");
    await(terminal, "thread 0 in main:5");
    press(terminal, "n", "sqrt(-1.0) gives nan");
    await(terminal, "main:6 › root:3 (inlined)");
    press(terminal, "n", "no later NaN");
    press(terminal, "}", NULL);
    await_gone(terminal, "(inlined)");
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
