/* Findings about a kernel's outputs: elements that were never written, that vary between runs, or that
 * logging changes. */
#include "tests/support/client.h"

SUITE(outputs);

#define OUTPUT "layout(binding = 0) buffer B { float v[]; };"

Test(outputs, columns_that_a_tiled_kernel_never_stores)
{
    write_kernel("local_size_x = 16", OUTPUT, "if (t % 16 < 14) v[t] = 0;");
    run_with("--groups 8 --buffer 0=poison:512");
    cJSON *summary = report(1, "gputrace check t.bin --json");
    cr_expect(length(summary, "findings") == 1);
    expect_members(summary, "findings.0.kind=unwritten; findings.0.count=16; findings.0.thread=14");
    expect_in(member(summary, "findings.0.where"), "% 16 >= 14");
    write_kernel("local_size_x = 16", OUTPUT, "v[t] = 0;");
    run_with("--groups 8 --buffer 0=poison:512");
    succeed("gputrace check t.bin");
}

Test(outputs, replay_poisons_a_binding)
{
    require_device();
    save_text("k.comp",
              "#version 450\nlayout(local_size_x = 8) in; layout(binding = 0) buffer B { uint v[]; };\n"
              "void main() { if (gl_GlobalInvocationID.x != 5) v[gl_GlobalInvocationID.x] = 1; }\n");
    succeed("glslc k.comp -o k.spv && gputrace record -o rec -- client batch 2");
    cr_expect(shell("gputrace replay rec --dispatch 0 --poison 0 --as 'u32[16]' -o t.bin").status == 1);
    expect_members(report(1, "gputrace check t.bin --json"),
                   "findings.0.kind=unwritten; findings.0.count=1; findings.0.thread=5");
    refuse("binding", "gputrace replay rec --poison 9");
}

/* The clock stands in for a race, which a CPU device would settle the same way each time. */
Test(outputs, repeats_restore_the_inputs_and_name_what_varies)
{
    write_kernel("local_size_x = 16", OUTPUT, "v[t] += 1;");
    run_with("--groups 2 --buffer 0=zeros:128 --repeat 3 --save 0=v.npy");
    succeed("gputrace check t.bin");
    expect_members(report(0, "gputrace stats v.npy array --json"), "min=1; max=1");
    save_text("k.comp",
              "#version 450\n#extension GL_ARB_shader_clock : require\n"
              "layout(local_size_x = 16) in; layout(binding = 0) buffer B { uint v[]; };\n"
              "void main() { uint t = gl_GlobalInvocationID.x; v[t] = t >= 24 ? clock2x32ARB().x : t; }\n");
    struct result run = shell("gputrace run k.comp --groups 2 --buffer 0=zeros:128 --repeat 3 -o t.bin");
    if (strstr(run.err, "shader clock"))
        cr_skip_test("%s", run.err);
    cJSON *summary = report(1, "gputrace check t.bin --json");
    expect_members(summary, "findings.0.kind=race; findings.0.count=8");
    expect_in(member(summary, "findings.0.where"), ">= 24");
}

/* The tolerance lets both kernels verify, so only the repeats can tell them apart. */
Test(outputs, a_replay_says_whether_its_repeats_agreed)
{
    require_device();
    save_text("k.comp", "#version 450\n#extension GL_ARB_shader_clock : require\n"
                        "layout(binding = 0) buffer B { float v; };\nvoid main() { v = float(VALUE); }\n");
    const char *record = "gputrace record -o %s -- gputrace run k.comp -D 'VALUE=%s' --groups 1 "
                         "--buffer 0=zeros:4 -o /dev/null";
    succeed(record, "steady", "1");
    expect_in(succeed("gputrace replay steady --repeat 3 --atol 1e10 2>&1"), "the same in all 3 runs");

    struct result recorded = shell(record, "varying", "clock2x32ARB().x");
    if (strstr(recorded.err, "shader clock"))
        cr_skip_test("%s", recorded.err);
    struct result varying = shell("gputrace replay varying --repeat 3 --atol 1e10 2>&1");
    cr_expect_eq(varying.status, 1);
    expect_in(varying.out, "1 verified");
    expect_not_in(varying.out, "the same in all");
}

Test(outputs, a_print_that_changes_the_output_is_reported)
{
    write_kernel("local_size_x = 16", OUTPUT, "uint i = t; dbg(\"i\", i++); v[t] = i;");
    expect_in(run_with("--groups 2 --buffer 0=zeros:128 --compare-unlogged"), "logging changed the outputs");
    write_kernel("local_size_x = 16", OUTPUT, "uint i = t; dbg(\"i\", i); v[t] = i;");
    expect_not_in(run_with("--groups 2 --buffer 0=zeros:128 --compare-unlogged"), "logging changed");
}
