/* The diff of two recordings: the types that it compares, the dispatches that it pairs, and whom it blames.
 */
#include "tests/support/client.h"
#include "tests/support/jobs.h"

SUITE(recording_diff);

/* Makes NAME.spv, for 8 threads. As in a framework, its floats are kept in the uint buffer `v`: `x` is the
 * thread's own, and is stored again after `body`. */
static void float_kernel(const char *name, const char *body)
{
    compile_glsl(name, "-g",
                 format("#version 450\nlayout(local_size_x = 8) in;\n"
                        "layout(binding = 0) buffer Data { uint v[]; };\n"
                        "layout(push_constant) uniform P { uint pushed; };\n"
                        "void main() { uint t = gl_GlobalInvocationID.x; float x = uintBitsToFloat(v[t]);\n"
                        "%s\nv[t] = floatBitsToUint(x); }\n",
                        body));
}

static void record_chain(const char *folder, const char *kernels)
{
    succeed("CHAIN='%s' gputrace record -o %s -- client chain", kernels, folder);
}

/* Returns a member of every pair, with spaces between. */
static const char *of_each_pair(const cJSON *diff, const char *key)
{
    const char *all = "";
    for (size_t i = 0; i < length(diff, "dispatch_list"); i++)
        all = format("%s%s%s", all, i ? " " : "", member(diff, format("dispatch_list.%zu.%s", i, key)));
    return all;
}

/* As integers, the bits of 1.0 and 1.1 differ by less than a thousandth. */
Test(recording_diff, floats_in_a_uint_buffer_are_compared_as_floats)
{
    float_kernel("set", "x = 1.0;");
    record_chain("a", "set");
    float_kernel("set", "x = 1.1;");
    record_chain("b", "set");
    cJSON *diff = report(1, "gputrace diff a b --rtol 1e-3 --json");
    expect_members(diff, "first.cause=code; first.differing=8; first.a=1; first.b=1.1");
    expect_members(report(0, "gputrace diff a b --rtol 0.11 --json"), "equal=true");
}

Test(recording_diff, words_of_no_known_type_are_compared_exactly_and_it_says_so)
{
    static const char source[] = "#version 450\nlayout(local_size_x = 8) in;\n"
                                 "layout(binding = 0) buffer Data { uint v[]; };\n"
                                 "layout(push_constant) uniform P { uint pushed; };\n"
                                 "void main() { v[gl_GlobalInvocationID.x] = %s; }\n";
    compile_glsl("fill", "", format(source, "0x3F800000u"));
    record_chain("a", "fill");
    compile_glsl("fill", "", format(source, "0x3F800001u"));
    record_chain("b", "fill");
    expect_members(report(1, "gputrace diff a b --rtol 1e-3 --json"), "first.compared_exactly=true");
    expect_in(shell("gputrace diff a b --rtol 1e-3").out, "compared exactly");
    succeed("gputrace diff a b --rtol 1e-3 --as f32 --binding 0 --replay");
}

Test(recording_diff, an_extra_dispatch_leaves_the_rest_paired)
{
    float_kernel("seed", "x = float(t);");
    float_kernel("grow", "x = x * 2.0 + 1.0;");
    float_kernel("idle", "");
    record_chain("a", "seed grow grow grow");
    record_chain("b", "seed grow idle grow grow");
    cJSON *diff = report(1, "gputrace diff a b --json");
    expect_members(diff, "compared=4; differing=0; unmatched=1; first=null");
    cr_expect_str_eq(of_each_pair(diff, "dispatch_a"), "0 1 null 2 3");
    expect_in(shell("gputrace diff a b").out, "first: dispatch 2 (idle.comp) is only in B");
}

/* One kernel runs throughout, so only the contents show which of its dispatches is the extra one. */
Test(recording_diff, dispatches_of_one_kernel_are_paired_by_their_contents)
{
    float_kernel("add", "x += float(pushed);");
    record_chain("a", "add:1 add:2 add:3");
    record_chain("b", "add:0 add:1 add:2 add:3");
    cJSON *diff = report(1, "gputrace diff a b --json");
    expect_members(diff, "differing=0; unmatched=1");
    cr_expect_str_eq(of_each_pair(diff, "dispatch_a"), "null 0 1 2");
}

Test(recording_diff, fusion_on_against_off_pairs_the_rest_and_finds_the_later_bug)
{
    float_kernel("seed", "x = float(t);");
    float_kernel("scale", "x *= 2.0;");
    float_kernel("shift", "x += 1.0;");
    float_kernel("fused", "x = x * 2.0 + 1.0;");
    float_kernel("last", "x = -x;");
    record_chain("a", "seed scale shift last");
    float_kernel("last", "x = t == 5 ? x : -x;");
    record_chain("b", "seed fused last");
    cJSON *diff = report(1, "gputrace diff a b --json");
    expect_members(diff, "first.kernel=last.comp; first.dispatch_a=3; first.dispatch_b=2; first.element=5; "
                         "first.cause=code; differing=1; unmatched=3");
}

Test(recording_diff, each_difference_has_the_first_cause_that_applies)
{
    float_kernel("add", "x += float(pushed);");
    float_kernel("other", "x += 1.0;");
    record_chain("a", "add:1 add:1 add:1 other");
    float_kernel("other", "x += 2.0;");
    record_chain("b", "add:1 add:2 add:1 other");
    cr_expect_str_eq(of_each_pair(report(1, "gputrace diff a b --json"), "cause"),
                     "null constants inputs code");
}

/* Saves one dispatch, which finds zeros and leaves `after`, in memory that is bound so many times. */
static void record_by_hand(const char *folder, const float after[4], int bindings)
{
    static const float zeros[4];
    compile_glsl("k", "",
                 "#version 450\nlayout(local_size_x = 4) in;\n"
                 "layout(binding = 0) buffer A { float a[]; }; layout(binding = 1) buffer B { float b[]; };\n"
                 "void main() { uint t = gl_GlobalInvocationID.x; a[t] += 1; b[t] += 1; }\n");
    struct job job = job_of_kernel("k.spv");
    uint32_t region = add_region(&job, zeros, after, sizeof zeros);
    for (int i = 0; i < bindings; i++)
        bind_region(&job, RESOURCE_STORAGE, region)->scalar = TYPE_F32;
    save_recording(folder, &job);
}

Test(recording_diff, a_buffer_that_is_bound_twice_is_counted_once)
{
    record_by_hand("a", (float[]){2, 2, 2, 2}, 2);
    record_by_hand("b", (float[]){2, 1, 2, 2}, 2);
    expect_members(report(1, "gputrace diff a b --json"),
                   "first.cause=kernel; first.differing=1; first.element=1");
    expect_in(shell("gputrace diff a b").out, "1 of 4 differ");
}

/* `nudge` is off by 2^-20, which passes. `amplify` is the same in both runs, and makes that 2^-20 * 1e6. */
static void record_amplified_error(void)
{
    float_kernel("amplify", "x = (x - 1.0) * 1e6;");
    float_kernel("nudge", "x = 1.0;");
    record_chain("a", "nudge amplify");
    float_kernel("nudge", "x = 1.0 + 1.0 / 1048576.0;");
    record_chain("b", "nudge amplify");
}

Test(recording_diff, inputs_that_agree_only_within_the_tolerance_are_not_the_same)
{
    record_amplified_error();
    expect_members(report(1, "gputrace diff a b --atol 1e-4 --json"),
                   "first.kernel=amplify.comp; first.cause=inputs");

    /* With no driver to be found, it still answers. */
    const char *text = shell("VK_ICD_FILENAMES=none VK_DRIVER_FILES=none gputrace diff a b --atol 1e-4").out;
    expect_not_in(text, "the same inputs");
    expect_in(text, "from inputs that agree only within the tolerance");
    expect_in(text, "gputrace diff a b --replay --atol 0.0001");
}

Test(recording_diff, a_replay_blames_the_dispatch_that_adds_the_error_and_not_the_one_that_inherits_it)
{
    record_amplified_error();
    cJSON *diff = report(1, "gputrace diff a b --atol 1e-4 --replay --json");
    expect_members(diff, "first.kernel=nudge.comp; ranking=[0]; dispatch_list.1.added.differing=0");
    expect_in(shell("gputrace diff a b --atol 1e-4 --replay").out, "1 dispatch only inherits its error");
}

Test(recording_diff, a_replay_ranks_dispatches_by_the_error_that_each_adds)
{
    static const char *const names[] = {"small", "exact", "large", "medium"};
    static const char *const errors[] = {"0.001", "0.0", "0.5", "0.05"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        float_kernel(names[i], format("x += %zu.0;", i + 1));
    record_chain("a", "small exact large medium");
    for (size_t i = 0; i < COUNT_OF(names); i++)
        float_kernel(names[i], format("x += %zu.0 + %s;", i + 1, errors[i]));
    record_chain("b", "small exact large medium");
    expect_members(report(1, "gputrace diff a b --replay --json"), "ranking=[2,3,0]");
}

/* As in Taichi, no kernel has a name, and an extra one renames the variables of those after it. */
Test(recording_diff, nameless_kernels_are_paired_by_their_instructions)
{
    static const char source[] = "#version 450\nlayout(local_size_x = 8) in;\n"
                                 "layout(binding = 0) buffer Data { float v[]; };\n"
                                 "layout(push_constant) uniform P { uint pushed; };\n"
                                 "void main() { uint %s = gl_GlobalInvocationID.x; v[%s] %s; }\n";
    compile_glsl("shift", "", format(source, "tmp1", "tmp1", "+= 2.0"));
    compile_glsl("scale", "", format(source, "tmp2", "tmp2", "*= 3.0"));
    record_chain("a", "shift scale");
    compile_glsl("shift", "", format(source, "tmp1", "tmp1", "+= 2.5"));
    compile_glsl("extra", "", format(source, "tmp2", "tmp2 + 8", "= 0.0"));
    compile_glsl("scale", "", format(source, "tmp3", "tmp3", "*= 3.0"));
    record_chain("b", "shift extra scale");
    cJSON *diff = report(1, "gputrace diff a b --json");
    cr_expect_str_eq(of_each_pair(diff, "dispatch_a"), "0 null 1");
    cr_expect_str_eq(of_each_pair(diff, "cause"), "code null inputs");
    expect_in(shell("gputrace diff a b --replay").out, "1 dispatch has no partner, and may add any error");
}

Test(recording_diff, a_replay_clears_a_dispatch_that_adds_nothing_even_if_there_is_no_other_to_blame)
{
    float_kernel("one", "x = 1.0;");
    float_kernel("nudge", "x += 1.0 / 1048576.0;");
    float_kernel("amplify", "x = (x - 1.0) * 1e6;");
    record_chain("a", "one amplify");
    record_chain("b", "one nudge amplify");
    expect_members(report(1, "gputrace diff a b --atol 1e-4 --replay --json"), "first=null; ranking=[]");
    expect_in(shell("gputrace diff a b --atol 1e-4 --replay").out,
              "first: dispatch 1 (nudge.comp) is only in B");
}
