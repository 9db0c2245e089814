/* The chains of `gputrace why`, and the diff of two traces with steps. A kernel's own source starts on
 * line 11. */
#include "tests/support/jobs.h"
#include "tests/support/stepped.h"

SUITE(why);

#define WHY(...) report(0, "gputrace why t.bin --json " __VA_ARGS__)

/* ---- The demos, with their logging compiled out ---- */

static void step_demo(const char *name, int thread)
{
    require_device();
    succeed("gputrace demo %s --no-logging --steps 'thread == %d' -o t.bin", name, thread);
}

Test(why, the_softmax_overflows_since_its_maximum_stops_a_key_short)
{
    step_demo("softmax", 3072);
    const cJSON *why = WHY("--thread 3072 --line 44 --name prob");
    expect_members(
        why, "chain.0.name=prob; chain.0.value=0; chain.1.name=sum; chain.1.value=inf; chain.1.via=variable;"
             "chain.2.element=tile[0][15]; chain.2.thread=3087; chain.2.via=shared; chain.3.line=34; "
             "chain.3.op=exp");
    link_with(why, "name=top; terms=15");
    link_with(why, "line=29; via=branch; operands=[15,15]");
    cr_expect_leq(length(why, "chain"), 10);
    expect_members(WHY(""), "chain.0.thread=3087; chain.0.op=exp");
}

Test(why, the_gemm_guards_its_columns_with_the_wrong_size)
{
    step_demo("gemm", 56);
    link_with(WHY("--thread 56"), "name=acc; terms=64");
    link_with(WHY("--thread 56"), "line=29; via=branch; operands=[56,56]");
    const cJSON *beside_good = WHY("--thread 56 --good 55");
    link_with(beside_good, "line=29; via=branch; operands=[56,56]; grounds=differs");
    cr_expect_leq(length(beside_good, "chain"), 8);
}

Test(why, the_rmsnorm_skips_its_last_lane)
{
    step_demo("rmsnorm", 0);
    link_with(WHY("--thread 5"), "thread=31; line=29; via=branch; operands=[63,63]");
}

Test(why, the_reduce_reads_while_the_next_sum_writes)
{
    step_demo("reduce", 0);
    for (int from_finding = 0; from_finding < 2; from_finding++) {
        const cJSON *race = last_link(WHY("%s", from_finding ? "" : "--thread 40"));
        expect_members(
            race, "line=22; origin=race; candidates.0.thread=0; candidates.0.line=15; candidates.1.line=19");
    }
}

/* ---- Each way that a value travels ---- */

Test(why, a_component_is_followed_through_vectors_structures_and_calls)
{
    run_stepped(4,
                "struct Pair { vec2 a; float b; };\n"
                "float second(Pair p) { return p.a.y; }\n"
                "void main() { float bad = log(data[t] - 3);\n"
                "    vec3 v = vec3(1, bad, data[9] / (t - 3)).zxy; mat2 m = mat2(1, 2, v.z, 4);\n"
                "    Pair p; p.b = v.x; p.a = transpose(m)[0];\n"
                "    data[t] = second(p); }",
                "");
    const cJSON *why = WHY("--thread 3");
    link_with(why, "element=m[1].x");
    link_with(why, "element=v.z");
    expect_members(link_with(why, "name=bad; op=log"), "undefined=its operand is not positive");
    expect_members(WHY("--thread 3 --line 14 --name v.x"), "chain.0.value=inf; chain.0.element=v.x");
}

Test(why, a_subgroup_operation_leads_to_the_lane_that_brought_the_value)
{
    run_stepped(4,
                "void main() { float own = 1 / (data[t] - 2);\n"
                "    float other = subgroupShuffleXor(own, 3);\n"
                "    data[t] = subgroupAdd(other); }",
                "");
    const cJSON *why = WHY("--thread 0");
    link_with(why, "thread=1; name=other; via=subgroup");
    link_with(why, "thread=2; name=own; via=subgroup; operands=[1,0]");
}

Test(why, a_buffer_and_atomics_lead_to_other_threads)
{
    run_stepped(4,
                "shared uint most;\n"
                "void main() { if (t == 0) most = 0; barrier();\n"
                "    atomicMax(most, t == 2 ? 900 + t : t); barrier();\n"
                "    if (t == 1) data[20] = most; memoryBarrierBuffer(); barrier();\n"
                "    data[t] = data[20]; }",
                "");
    const cJSON *why = WHY("--thread 3");
    link_with(why, "thread=1; element=data[20]; via=buffer");
    link_with(why, "thread=2; op=OpAtomicUMax; value=902");
    expect_not_in(succeed("gputrace why t.bin --thread 3"), "race");
}

Test(why, a_subgroup_barrier_orders_its_own_threads)
{
    const char *source = "shared float s[4];\nvoid main() { s[t] = data[t] + 1; %s\ndata[t] = s[t ^ 1]; }";
    run_stepped(4, format(source, "subgroupBarrier();"), "");
    link_with(WHY("--thread 2"), "thread=3; via=shared; value=4");
    run_stepped(4, format(source, ""), "");
    expect_members(last_link(WHY("--thread 2")), "origin=race; candidates.0.thread=3");
}

Test(why, it_names_a_branch_that_chose_a_constant_or_skipped_a_store)
{
    run_stepped(4,
                "void main() { float r = 0;\n"
                "    if (data[t] < 2)\n"
                "        r = 5;\n"
                "    data[t] = r; }",
                "");
    expect_in(member(link_with(WHY("--thread 3"), "line=12; via=branch; value=false"), "text"),
              "skipped the store on line 13");
    expect_in(member(link_with(WHY("--thread 1"), "line=12; via=branch; value=true"), "text"),
              "a branch chose that");
    expect_in(member(link_with(WHY("--thread 3 --good 1"), "line=12; via=branch"), "text"),
              "thread 1 went the other way");
}

Test(why, a_load_inside_a_branch_is_not_taken_to_have_skipped_the_store_after_it)
{
    run_stepped(8,
                "shared float s[8];\n"
                "void main() { s[t] = data[t] * 2; barrier();\n"
                "    if (t == 0) s[0] = s[0] / 3 + s[1]; barrier();\n"
                "    data[t] = s[0] + data[t]; }",
                "");
    expect_not_in(succeed("gputrace why t.bin --thread 4"), "skipped");
}

Test(why, an_uninitialised_read_and_an_index_out_of_range_end_the_chain)
{
    run_stepped(4,
                "shared float s[4];\n"
                "void main() { float a[2] = float[2](1, 2); if (t < 3) s[t] = 1; barrier();\n"
                "    data[t] = data[t] * 2 + s[t];\n"
                "    uint i = t + 1; data[t + 8] = a[i]; }",
                "--watch-races");
    expect_members(last_link(WHY("--thread 3 --line 13")), "origin=unwritten; element=s[3]");
    const cJSON *why = WHY("--thread 1 --line 14 --name data");
    link_with(why, "origin=bounds");
    link_with(why, "name=i; value=2");
}

Test(why, a_skipped_store_to_another_element_explains_nothing)
{
    run_stepped(16,
                "shared float s[17];\n"
                "void main() { float r[2] = float[2](0, 0); r[0] = 3; if (data[t] > 5) r[1] = 5;\n"
                "    s[t] = data[t] + 1; if (t != 5) s[16] = 0; barrier();\n"
                "    data[t] = s[5] + s[6] * 2;\n"
                "    data[t + 16] = r[0]; }",
                "");
    expect_not_in(succeed("gputrace why t.bin --thread 0 --line 14"), "skipped");
    expect_not_in(succeed("gputrace why t.bin --thread 0 --line 15"), "skipped");
}

Test(why, it_follows_the_index_of_an_input_and_knows_the_end_of_a_buffer)
{
    run_stepped(4, "void main() { uint i = t == 2 ? 200 : 100 * t;\nfloat x = data[i + 8];\ndata[t] = x; }",
                "");
    const cJSON *why = WHY("--thread 2");
    link_with(why, "value=208; grounds=guess");
    link_with(why, "name=i; value=200");
    link_with(WHY("--thread 2 --good 1"), "line=11; via=branch; grounds=differs");
    const cJSON *past = WHY("--thread 3");
    link_with(past, "name=x; origin=bounds");
    link_with(past, "name=i; value=300");
}

Test(why, what_modf_puts_through_its_pointer_is_a_store)
{
    run_stepped(4,
                "void main() { float whole; float part = modf(data[t] * 1.25, whole);\ndata[t] = whole; "
                "data[t + 8] = part; }",
                "");
    cr_expect_str_eq(assignments_to(3, "whole"), "whole=3");
    cr_expect_str_eq(assignments_to(3, "part"), "part=0.75");
    link_with(WHY("--thread 3 --line 12 --name 'data[3]'"), "op=OpFMul; value=3.75");
}

Test(why, a_total_of_atomics_leads_to_its_largest_term)
{
    run_stepped(16,
                "shared uint total;\n"
                "void main() { if (t == 0) total = 0; barrier();\n"
                "    atomicAdd(total, t == 5 ? 1000 : 1); barrier();\n"
                "    data[t] = total; }",
                "");
    const cJSON *why = WHY("--thread 0");
    link_with(why, "name=total; value=1015; terms=16");
    link_with(why, "thread=5; line=13; via=branch");
}

Test(why, a_long_accumulation_is_one_link)
{
    run_stepped(2,
                "void main() { float sum = 0, x = 1;\n"
                "    for (int i = 0; i < 5000; i++) {\n"
                "        sum += 1 / (data[t] + i - 40);\n"
                "        x = x * 1.0001 + 0.5; }\n"
                "    data[t] = sum; data[t + 8] = x; }",
                "");
    const cJSON *why = WHY("--thread 0 --line 13");
    expect_members(why, "chain.0.folded=4959; chain.1.op=OpFDiv; chain.1.operands=[1,0]");
    link_with(why, "name=i; value=40");
    cr_expect_leq(length(why, "chain"), 8);
    cr_expect_leq(length(WHY("--thread 0 --line 14"), "chain"), 6);
}

Test(why, it_does_not_guess_across_steps_that_were_left_out)
{
    run_stepped(2,
                "void main() { float x = 0;\n"
                "    for (int i = 0; i < 1000; i++) if (i == 3 || i == 500) x = 7;\n"
                "    data[t] = x; }",
                "--max-steps 3000");
    expect_members(last_link(WHY("--thread 0")), "origin=cut; line=13");

    /* The thread that asks is whole, and the one that wrote is not. */
    run_stepped(4,
                "shared float s;\nvoid main() { if (t == 0) s = 7; barrier();\n"
                "    for (int i = 0; t == 3 && i < 1000; i++) if (i == 500) s = 7;\n"
                "    barrier(); data[t] = s; }",
                "--max-steps 3000");
    expect_members(last_link(WHY("--thread 0")), "origin=cut; line=14");
}

Test(why, cooperative_matrices_are_followed_at_their_loads_and_stores)
{
    write_plain_kernel(
        8,
        "shared float16_t s[64]; shared float r[64];\n"
        "void main() { for (uint i = t; i < 64; i += 8) s[i] = float16_t(1 / (i - 21.0)); barrier();\n"
        "    coopmat<float16_t, gl_ScopeSubgroup, 8, 8, gl_MatrixUseA> a; coopMatLoad(a, s, 0, 8, 0);\n"
        "    coopmat<float16_t, gl_ScopeSubgroup, 8, 8, gl_MatrixUseB> b = coopmat<float16_t, "
        "gl_ScopeSubgroup, 8, 8, gl_MatrixUseB>(1);\n"
        "    coopmat<float, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator> c = coopmat<float, "
        "gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator>(0);\n"
        "    c = coopMatMulAdd(a, b, c); coopMatStore(c, r, 0, 8, 0); barrier(); data[t] = r[8 * t + 1]; }");
    if (shell("glslc --target-env=vulkan1.3 k.comp -o k.spv").status != 0)
        cr_skip_test("glslc is too old for cooperative matrices");
    run_with("--groups 1 --buffer 0=zeros:64 --target-env vulkan1.3 --steps 'thread == 0'");
    const cJSON *why = WHY("--thread 2");
    expect_members(why, "chain.0.value=inf");
    link_with(why, "op=OpCooperativeMatrixMulAddKHR");
    link_with(why, "thread=5; element=s[21]; via=shared");
}

Test(why, a_question_that_cannot_be_answered_says_why)
{
    run_stepped(2, "void main() { float x = t;\n\ndata[t] = x; }", "");
    refuse("there is no finding to start from", "gputrace why t.bin");
    refuse("thread 1 has no value on line 12", "gputrace why t.bin --thread 1 --line 12");
    refuse("has no value of y on line 11", "gputrace why t.bin --thread 1 --line 11 --name y");
    refuse("has no value on line other.comp:11", "gputrace why t.bin --thread 1 --line other.comp:11");
    refuse("thread 1 has only", "gputrace why t.bin --thread 1 --step 999");
    refuse("need --thread", "gputrace why t.bin --line 11");
    refuse("thread 9 was not recorded", "gputrace why t.bin --thread 1 --good 9");
    expect_members(WHY("--thread 1 --step 1"), "chain.0.step=1");
}

/* ---- A recording ---- */

Test(why, an_element_of_a_recording_leads_to_the_thread_that_wrote_it)
{
    enum { COUNT = 64 };
    write_plain_kernel(4, "void main() { if (t != 5) data[63 - t] = t == 9 ? 0 : t * 1.5; }");
    succeed("glslc -g k.comp -o k.spv");
    float before[COUNT] = {0}, after[COUNT];
    for (int i = 0; i < COUNT; i++)
        after[63 - i] = i == 5 || i == 9 ? 0 : 1.5f * (float)i;
    struct job job = job_of_kernel("k.spv");
    job.groups[0] = COUNT / 4;
    bind_region(&job, RESOURCE_STORAGE, add_region(&job, before, after, sizeof before));
    save_recording("rec", &job);

    expect_members(report(0, "gputrace why rec --binding 0 --element 20 -o t.bin --json"),
                   "chain.0.thread=43; chain.0.value=64.5");
    cr_expect_str_eq(assignments_to(40, "data"), "data[23]=60");
    link_with(report(0, "gputrace why rec --binding 0 --element 54 --json"), "thread=9; via=branch");
    refuse("no thread of dispatch 0 changes element 58", "gputrace why rec --binding 0 --element 58");
    refuse("has no element 64", "gputrace why rec --binding 0 --element 64");
}

Test(why, of_several_groups_that_write_an_element_it_takes_the_one_whose_value_lasts)
{
    static const uint32_t before[1], after[] = {1000};
    compile_glsl("k", "-g",
                 "#version 450\nlayout(local_size_x = 4) in; layout(binding = 0) buffer B { uint most; };\n"
                 "void main() { uint t = gl_GlobalInvocationID.x; atomicMax(most, t == 9 ? 1000 : t); }\n");
    struct job job = job_of_kernel("k.spv");
    job.groups[0] = 8;
    bind_region(&job, RESOURCE_STORAGE, add_region(&job, before, after, sizeof before));
    save_recording("rec", &job);
    expect_members(report(0, "gputrace why rec --binding 0 --element 0 --json"),
                   "chain.0.thread=9; chain.0.value=1000");
}

Test(why, a_texel_leads_to_its_store_and_on_to_the_texel_that_was_read)
{
    compile_glsl("k", "-g",
                 "#version 450\nlayout(local_size_x = 2, local_size_y = 2) in;\n"
                 "layout(binding = 0, r32f) uniform readonly image2D from; layout(binding = 1, r32f) uniform "
                 "writeonly image2D to;\n"
                 "void main() { ivec2 p = ivec2(gl_GlobalInvocationID.xy); imageStore(to, p.yx, 2 * "
                 "imageLoad(from, p)); }\n");
    static const float from[] = {1, 2, 3, 4}, zeros[4], to[] = {2, 6, 4, 8};
    struct job job = job_of_kernel("k.spv");
    uint32_t regions[] = {add_region(&job, from, NULL, sizeof from), add_region(&job, zeros, to, sizeof to)};
    for (size_t i = 0; i < COUNT_OF(regions); i++) {
        job.regions.items[regions[i]].image = (struct image_shape){VK_FORMAT_R32_SFLOAT, 2, {2, 2, 1}, 1, 1};
        struct resource *resource = bind_region(&job, RESOURCE_STORAGE_IMAGE, regions[i]);
        resource->format = VK_FORMAT_R32_SFLOAT;
        resource->view_type = VK_IMAGE_VIEW_TYPE_2D;
    }
    save_recording("rec", &job);
    const cJSON *why = report(0, "gputrace why rec --binding 1 --element 1 --json");
    expect_members(why, "chain.0.thread=2; chain.0.element=to[1,0].x; chain.0.value=6");
    link_with(why, "element=from[0,1].x; value=3; origin=input");
}

/* ---- Two kernels ---- */

Test(why, a_diff_pairs_the_variables_of_an_edited_kernel_and_blames_the_writer)
{
    const char *source = "%sshared float s[8];\nvoid main() { float x = data[t];\nfloat y = t == 6 ? x * %d "
                         ": x;\ns[t] = y; barrier(); float z = s[7 - t]; data[t] = z; }";
    run_stepped(8, format(source, "", 2), "");
    succeed("mv t.bin a.bin");
    run_stepped(8, format(source, "float unused(float q) { return q; }\n", 2), "");
    expect_members(report(0, "gputrace diff a.bin t.bin --json"),
                   "equal=true; steps.threads=8; steps.compared=40; steps.differing=0");

    run_stepped(8, format(source, "\n\n", 3), "");
    expect_members(report(1, "gputrace diff a.bin t.bin --json"),
                   "equal=false; steps.differing_threads=2; steps.a.thread=6; steps.a.name=y; "
                   "steps.a.value=12; steps.b.value=18; steps.a.line=13; steps.b.line=15");
    expect_in(shell("gputrace diff a.bin t.bin").out, "the first value to differ is in thread 6");
    succeed("gputrace diff a.bin t.bin --rtol 0.5");
}

Test(why, a_diff_names_the_extra_assignment_and_does_not_pass_what_it_could_not_compare)
{
    const char *source = "void main() { float v; for (int i = 0; i < %d; i++) {\nv = 0;\nif (i %s 0)\nv = 1; "
                         "}\ndata[t] = v; }";
    run_stepped(2, format(source, 3, ">="), "");
    succeed("mv t.bin a.bin");
    run_stepped(2, format(source, 3, ">"), "");
    expect_members(report(1, "gputrace diff a.bin t.bin --json"),
                   "steps.differing=0; steps.only_a=2; steps.unpaired.line=14; steps.unpaired_side=A");

    run_stepped(2, format(source, 1000, ">"), "--max-steps 500");
    expect_members(report(1, "gputrace diff t.bin t.bin --json"),
                   "equal=false; complete=false; steps.differing=0; steps.threads_left_out=2");
}
