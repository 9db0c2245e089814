/* Small programs for compute frameworks, each with a planted NaN. docs/recipes.md follows these. */
#include "tests/real/real.h"

#include <unistd.h>

SUITE(frameworks);

#define SWIFTSHADER "/usr/lib/chromium/vk_swiftshader_icd.json"

static const char *python_program(const char *framework)
{
    return format(PYTHON "\"$ROOT/tests/real/%s_program.py\"", framework);
}

/* Each such program prints the roots of 0, 1, 4 and so on, but its element 37 is -1. Returns the summary of
 * its trace, and leaves its recording in rec. */
static cJSON *expect_root_of_minus_one(const char *framework, size_t dispatches)
{
    const char *output;
    cJSON *summary = expect_same_under_capture("--watch-all", python_program(framework), &output);
    for (size_t i = 1; i < length(summary, "findings"); i++)
        expect_in(member(summary, format("findings.%zu.message", i)), "arrives from");
    expect_in(output, " 35.0 36.0 nan 38.0 ");
    cr_expect_eq(count_of(output, "nan"), 1);
    expect_members(summary,
                   "coverage.unchecked=[]; findings.0.count=1; findings.0.message=sqrt(-1.0) gives nan");

    expect_exact_replay(python_program(framework), output, dispatches);
    expect_members(report(0, "gputrace dispatches rec --as f32 --json"),
                   format("first_nan.dispatch=%s", member(summary, "findings.0.dispatch")));
    return summary;
}

/* For a framework that gives no lines. */
static void expect_instruction_in_place_of_line(const cJSON *summary)
{
    expect_members(summary, "findings.0.line=null");
    expect_in(member(summary, "findings.0.instruction"), " Sqrt %");
}

/* From the NaN in the recording's output to the root, in the kernel's own source. */
static void expect_steps_in_source(int dispatch, const char *file, int line, const char *text)
{
    const cJSON *why =
        report(0, "gputrace why rec --dispatch %d --binding 0 --element 37 -o s.bin --json", dispatch);
    expect_members(
        why,
        format("chain.0.thread=37; chain.0.file=%s; chain.0.line=%d; chain.0.op=sqrt; chain.0.operands=[-1]",
               file, line));
    expect_in(succeed("gputrace steps s.bin --thread 37"), text);
}

Test(frameworks, wgpu_has_entry_points_and_lines_and_a_depth_texture)
{
    use_current_mesa();
    cJSON *summary = expect_root_of_minus_one("wgpu", 2);
    expect_members(summary,
                   "dispatch_list.0.kernel=read_depth; findings.0.kernel=take_root; findings.0.thread=37;"
                   "findings.0.file=roots.wgsl; findings.0.line=12; findings.1=(missing)");
    expect_in(succeed("gputrace kernel t.bin --dispatch 1"), "data[id.x] = sqrt(data[id.x]);");
    expect_steps_in_source(1, "roots.wgsl", 12, "data[id.x] = sqrt(data[id.x]);");
}

Test(frameworks, slang_has_lines_and_can_be_tuned)
{
    use_current_mesa();
    cJSON *summary = expect_root_of_minus_one("slang", 1);
    expect_members(summary, "findings.0.thread=37; findings.0.file=roots.slang; findings.0.line=9");
    expect_in(member(summary, "findings.0.kernel"), "take_root");
    cr_expect_str_eq(succeed("gputrace kernel rec"), succeed("cat \"$ROOT/tests/real/roots.slang\""));
    expect_steps_in_source(0, "roots.slang", 9, "if (id.x < 128)");

    /* Debian 12's spirv-opt does not know Slang as a source language. */
    expect_members(report(0, "gputrace tune rec --config '{\"opt\": \"-O\"}' --json"), "status=verified");
}

Test(frameworks, taichi_keeps_floats_in_words_and_replays_on_a_lesser_device)
{
    use_current_mesa();
    setenv("TI_SKIP_VERSION_CHECK", "ON", true);
    cJSON *summary = expect_root_of_minus_one("taichi", 3);
    expect_members(summary, "findings.0.thread=37");
    expect_instruction_in_place_of_line(summary);
    expect_in(succeed("gputrace dispatches rec"), "add --as f32");

    /* Its modules declare halves, doubles and float atomics, which they never use and SwiftShader lacks. */
    if (access(SWIFTSHADER, R_OK) != 0)
        cr_skip_test("SwiftShader comes with Chromium");
    expect_members(report(0, "VK_DRIVER_FILES=" SWIFTSHADER " gputrace replay rec --ulp 4 --json"),
                   "verified=3; failed=0; skipped=0");
}

Test(frameworks, iree_names_its_kernels_by_their_entry_points)
{
    succeed(
        "\"$REAL/venv/bin/iree-compile\" --iree-hal-target-device=vulkan \"$ROOT/tests/real/softmax.mlir\" "
        "-o softmax.vmfb");
    succeed(PYTHON "-c 'import numpy as np; x = np.zeros((16, 64), np.float32); x[3, 5] = 3e38;"
                   "np.save(\"x.npy\", x); np.save(\"w.npy\", 2 * np.eye(64, dtype=np.float32))'");
    const char *program = "\"$REAL/venv/bin/iree-run-module\" --device=vulkan --module=softmax.vmfb "
                          "--function=main --input=@x.npy --input=@w.npy";

    const char *output;
    cJSON *summary = expect_same_under_capture("--watch-all", program, &output);
    expect_in(output, "[0.015625 0.015625 "); /* the softmax of 64 equal numbers */
    expect_in(member(summary, "findings.0.kernel"), "main_dispatch_0_matmul_16x64x64");
    expect_in(member(summary, "findings.0.message"), "gives inf");
    expect_in(member(summary, "findings.1.kernel"), "main_dispatch_1_softmax_16x64xf32");
    expect_members(summary, "findings.1.message=inf - inf gives nan; findings.1.thread=3");
    expect_exact_replay(program, output, 2);
}

Test(frameworks, ncnn_is_seen_unless_it_loads_the_driver_itself)
{
    use_current_mesa();
    expect_instruction_in_place_of_line(expect_root_of_minus_one("ncnn", 1));

    static const char *const variables[] = {"VK_ICD_FILENAMES", "VK_DRIVER_FILES"};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        struct result bypass = shell("%s=$(echo \"$MESA\"/share/vulkan/icd.d/lvp_icd.*.json) "
                                     "gputrace capture --watch-nan -o t.bin -- %s",
                                     variables[i], python_program("ncnn"));
        expect_in(bypass.err, "VK_ADD_DRIVER_FILES");
        expect_not_in(bypass.err, "did not use Vulkan");
        cr_expect_eq(shell("gputrace check t.bin").status, 1);
    }
}

Test(frameworks, opengl_is_traced_through_zink)
{
    setenv("GALLIUM_DRIVER", "zink", true);
    setenv("LIBGL_ALWAYS_SOFTWARE", "1", true);
    cJSON *summary = expect_root_of_minus_one("opengl", 1);
    expect_members(summary, "findings.0.thread=37");
    expect_instruction_in_place_of_line(summary);
}
