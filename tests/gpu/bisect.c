/* `gputrace bisect` between the system's lavapipe and SwiftShader. A kernel's own source starts on line 11.
 */
#include "tests/support/jobs.h"
#include "tests/support/stepped.h"

#include <glob.h>
#include <unistd.h>

SUITE(bisect);

#define SWIFTSHADER "/usr/lib/chromium/vk_swiftshader_icd.json"
#define BISECT      "gputrace bisect rec --device llvmpipe --against swiftshader "

enum { COUNT = 64 };

/* Element n of `data` starts as n. The recorded results are never looked at. */
static void record_kernel(const char *source)
{
    glob_t lavapipe;
    if (access(SWIFTSHADER, R_OK) != 0 ||
        glob("/usr/share/vulkan/icd.d/lvp_icd*.json", 0, NULL, &lavapipe) != 0)
        cr_skip_test("it needs lavapipe, and the SwiftShader that comes with Chromium");
    setenv("VK_ICD_FILENAMES", format("%s:" SWIFTSHADER, lavapipe.gl_pathv[0]), true);
    globfree(&lavapipe);

    static float data[COUNT], after[COUNT];
    for (int i = 0; i < COUNT; i++)
        data[i] = (float)i;
    write_plain_kernel(16, source);
    succeed("glslc -g --target-env=vulkan1.1 k.comp -o k.spv");
    struct job job = job_of_kernel("k.spv");
    job.groups[0] = COUNT / 16;
    bind_region(&job, RESOURCE_STORAGE, add_region(&job, data, after, sizeof data))->scalar = TYPE_F32;
    save_recording("rec", &job);
}

Test(bisect, devices_that_agree_are_equal)
{
    record_kernel("void main() { data[t] = data[t] * 2 + 1; }");
    expect_members(report(0, BISECT "--json"), "equal=true; compared=1; dispatch=null; verdict=null");
    refuse("--against", "gputrace bisect rec");
    refuse("no such dispatch", BISECT "--dispatch 7");
}

/* The thread that reads the result is only a victim, and the exp() before it differs harmlessly. */
Test(bisect, a_pow_of_a_negative_is_undefined)
{
    record_kernel("shared float s[16];\n"
                  "void main() { float e = exp(data[t] / 50);\n"
                  "    float p = pow(t == 37 ? -2.0 : 2.0, 2.0 + data[t] / 64);\n"
                  "    s[t % 16] = e + p; barrier();\n"
                  "    data[t] = s[15 - t % 16]; }");
    const cJSON *found = report(1, BISECT "--rtol 1e-3 -o bug --json");
    expect_members(found, "equal=false; dispatch=0; binding=0; element=42; writer=42; thread=37; line=13; "
                          "op=pow; verdict=undefined; operands.0=-2");
    cr_expect_str_neq(member(found, "a"), member(found, "b"));
    expect_members(report(1, BISECT "--json"), "thread=37; op=pow; verdict=undefined");
    succeed("gputrace replay bug --device llvmpipe");
    expect_members(report(1, "gputrace replay bug --device swiftshader --rtol 1e-3 --json"), "failed=1");
    expect_in(shell(BISECT "--rtol 1e-3").out, "undefined behaviour: its base is negative");
}

Test(bisect, a_last_bit_is_rounding_even_where_a_branch_makes_much_of_it)
{
    record_kernel("void main() { float e = exp(data[t] / 8);\n"
                  "    if ((floatBitsToUint(e) & 1u) != 0u) data[t] = 1;\n"
                  "    else data[t] = 100; }");
    expect_members(report(1, BISECT "--rtol 1e-3 --json"), "line=11; op=exp; verdict=rounding");
    record_kernel("void main() { data[t] = exp(data[t] / 8); }");
    expect_members(report(1, BISECT "--json"), "line=11; op=exp; verdict=rounding");
    expect_members(report(0, BISECT "--rtol 1e-4 --json"), "equal=true");
}

Test(bisect, a_missing_barrier_is_a_race)
{
    record_kernel("shared float s[16];\n"
                  "void main() { s[t % 16] = 0; barrier();\n"
                  "    s[t % 16] = data[t] + 1;\n"
                  "    data[t] = s[(t + 4) % 16]; }");
    expect_members(report(1, BISECT "--json"), "line=14; op=OpLoad; verdict=race");
}

Test(bisect, relying_on_the_size_of_a_subgroup_is_undefined)
{
    record_kernel("void main() { data[t] = subgroupAdd(data[t]); }");
    const cJSON *found = report(1, BISECT "--json");
    expect_members(found, "op=OpGroupNonUniformFAdd; verdict=undefined");
    expect_in(member(found, "reason"), "the size of a subgroup");
}

Test(bisect, a_subgroup_operation_is_not_blamed_for_what_passes_through_it)
{
    const char *sum =
        "shared float parts[16];\nvoid main() { float p = %s;\n"
        "    p = subgroupAdd(subgroupShuffleXor(p, 1)); parts[gl_SubgroupID] = p; barrier();\n"
        "    float s = 0; for (uint i = 0; i < gl_NumSubgroups; i++) s += parts[i]; data[t] = s; }";
    record_kernel(format(sum, "pow(t == 37 ? -2.0 : 2.0, 2.0 + data[t] / 64)"));
    expect_members(report(1, BISECT "--rtol 1e-3 --json"), "thread=37; op=pow; verdict=undefined");
    record_kernel(format(sum, "data[t] * 0.1"));
    expect_members(report(1, BISECT "--json"), "verdict=rounding");
    record_kernel("void main() { data[t] = subgroupShuffleXor(exp(data[t] / 8), 1); }");
    expect_members(report(1, BISECT "--json"), "op=exp; verdict=rounding");
}

/* SwiftShader makes a NaN of a float that is too large for a half, where lavapipe gives infinity. */
Test(bisect, results_that_no_rounding_explains_are_a_real_disagreement)
{
    record_kernel("void main() { data[t] = float(packHalf2x16(vec2(data[t] * 10000, 0))); }");
    expect_members(report(1, BISECT "--json"), "op=packhalf2x16; verdict=differs");
}

Test(bisect, a_dispatch_that_a_device_cannot_run_is_not_called_equal)
{
    record_kernel("void main() { data[t] = float(double(data[t]) / 3); }");
    const cJSON *found = report(1, BISECT "--json");
    expect_members(found, "equal=false; compared=0; skipped=1; verdict=null");
    expect_in(member(found, "why_skipped"), "on B");
}
