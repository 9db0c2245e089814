/* The race watch, on small kernels that run: each bug must be found on its line, and each correct twin be
 * clean. */
#include "tests/support/client.h"

SUITE(races);

#define OUTPUT "layout(binding = 0) buffer B { float v[]; };"

/* Runs three groups of a kernel under the watch, and returns the summary. The body starts on line 5. In it,
 * `t` is the thread's x, `l` its local index, and v[] a buffer of 4,096 floats. */
static cJSON *watch(const char *layout, const char *declarations, const char *body)
{
    save_text("k.comp",
              format("#version 450\n"
                     "#extension GL_KHR_shader_subgroup_basic : require\n"
                     "layout(%s) in; " OUTPUT " %s\n"
                     "void main() { uint t = gl_GlobalInvocationID.x, l = gl_LocalInvocationIndex;\n%s\n}\n",
                     layout, declarations, body));
    run_with("--groups 3 --buffer 0=zeros:16K --watch-races");
    return report(0, "gputrace summary t.bin --json");
}

/* The same for groups of 64, which share s[64] and n. */
static cJSON *watch_64(const char *body)
{
    return watch("local_size_x = 64", "shared float s[64]; shared uint n;", body);
}

static void expect_clean(const cJSON *summary)
{
    expect_members(summary, "findings=[]; entries=0; complete=true");
}

Test(races, a_reused_array_races_until_the_barrier_is_there)
{
    require_device();
    expect_members(
        report(1, "gputrace demo reduce -o - | gputrace check - --json"),
        "findings.0.kind=race; findings.0.tag=partial; findings.0.line=15; findings.0.other_line=22;"
        "findings.0.thread=0; findings.0.where=local.x == 0");
    succeed("gputrace demo reduce --fixed -o - | gputrace check -");
}

Test(races, both_threads_are_named_whichever_comes_first_and_whatever_they_write)
{
    static const int pairs[][2] = {{3, 60}, {60, 3}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        cJSON *summary =
            watch_64(format("s[l] = 0; barrier();\nif (t == %d) s[9] = 0;\nif (t == %d) v[0] = s[9];",
                            pairs[i][0], pairs[i][1]));
        cr_expect(length(summary, "findings") == 1);
        expect_members(summary,
                       format("findings.0.kind=race; findings.0.tag=s; findings.0.count=1; findings.0.line=6;"
                              "findings.0.other_line=7; findings.0.thread=%d; findings.0.other_thread=%d",
                              pairs[i][0], pairs[i][1]));
    }
}

Test(races, repeats_are_counted_and_not_stored)
{
    cJSON *summary = watch_64(
        "s[l] = 0; barrier();\n"
        "for (uint i = 0; i < 500; i++) { if (l == 0) s[0] = i; if (l == 40) v[t] += s[0]; barrier(); }");
    expect_members(summary, "findings.0.kind=race; findings.0.count=1500");
    cr_expect(cJSON_GetArraySize(report(0, "gputrace dump t.bin --json")) <= 6);
}

Test(races, atomics_race_only_with_plain_accesses)
{
    expect_clean(
        watch_64("if (l == 0) n = 0; barrier(); atomicAdd(n, 1); atomicMax(n, l); barrier(); v[t] = n;"));
    expect_members(watch_64("if (l == 0) n = 0; barrier();\natomicAdd(n, 1);\nif (l == 5) v[t] = n;"),
                   "findings.0.kind=race; findings.0.tag=n; findings.0.line=6; findings.0.other_line=7");
}

Test(races, a_subgroup_barrier_orders_its_own_subgroup)
{
    expect_clean(watch_64("s[l] = l; subgroupBarrier(); v[t] = s[l ^ 1];"));
    expect_members(watch_64("s[l] = l; v[t] = s[l ^ 1]; subgroupBarrier();"), "findings.0.kind=race");
    expect_members(
        watch("local_size_x = 128", "shared float s[128];", "s[l] = l; subgroupBarrier(); v[t] = s[l ^ 64];"),
        "findings.0.kind=race");
}

Test(races, an_uninitialised_read_is_found)
{
    cJSON *summary = watch_64("if (l < 60) s[l] = l; barrier();\nv[t] = s[l];");
    cr_expect(length(summary, "findings") == 1);
    expect_members(summary,
                   "findings.0.kind=unwritten; findings.0.tag=s; findings.0.line=6; findings.0.count=12;"
                   "findings.0.where=local.x >= 60");
}

Test(races, a_barrier_that_only_some_reach)
{
    cJSON *summary = watch_64("if (l >= 32) return;\nbarrier(); v[t] = 1;");
    expect_members(
        summary,
        "findings.0.kind=race; findings.0.tag=barrier; findings.0.line=6; findings.0.where=local.x < 32");
    summary = watch_64("barrier();\nif (l % 16 == 3) barrier();\nbarrier(); v[t] = 1;");
    cr_expect(length(summary, "findings") == 1);
    expect_members(summary,
                   "findings.0.line=6; findings.0.other_line=7; findings.0.count=12; findings.0.thread=3");
    expect_members(watch_64("if (l < 16) barrier();\nelse barrier();"), "findings.0.tag=barrier");
    expect_clean(watch_64("if (gl_WorkGroupID.x == 1) return;\nbarrier(); v[t] = 1;"));
}

Test(races, a_return_before_a_loop_of_barriers)
{
    cJSON *summary =
        watch_64("if (l >= 32) return;\nfor (uint i = 0; i < 4; i++) { barrier(); v[t] += 1; barrier(); }");
    cr_expect(length(summary, "findings") == 1);
    expect_members(summary, "findings.0.tag=barrier; findings.0.line=6; findings.0.where=local.x < 32");
    expect_members(watch_64("if (l < 12) return;\nbarrier(); barrier(); barrier();"),
                   "findings.0.where=local.x >= 12");
}

Test(races, the_watch_changes_no_result_where_subgroups_loop_unequally)
{
    expect_clean(watch_64("s[l] = 0; for (uint i = 0; i < l; i++) s[l] += 1; barrier(); v[t] = s[63 - l];"));
    run_with("--groups 1 --buffer 0=zeros:256 --watch-races --save 0=v.npy");
    expect_members(report(0, "gputrace stats v.npy array --json"), "min=0; max=63; mean=31.5");
}

Test(races, a_swizzle_reads_only_its_components_and_indices_are_the_source_s)
{
    cJSON *summary = watch("local_size_x = 64", "shared vec4 s[64]; shared float tile[8][8];",
                           "s[l].xy = vec2(l); barrier(); s[l].w = 1; v[t] = length(s[63 - l].xy);\n"
                           "if (t == 0) tile[5][3] = 1; if (t == 9) v[t] = tile[5][3];");
    cr_expect(length(summary, "findings") == 1);
    expect_in(member(summary, "findings.0.message"), "thread 0 writes tile[5][3]");
}

Test(races, an_index_past_a_shared_array_or_a_buffer)
{
    cJSON *summary = watch_64("s[l] = 1; barrier();\nfloat x = s[l + 1];\nv[t + 3906] = x;");
    cr_expect(length(summary, "findings") == 2);
    expect_members(summary, "findings.0.kind=bounds; findings.0.tag=s; findings.0.line=6; findings.0.size=64;"
                            "findings.0.where=local.x == 63; findings.1.kind=bounds; findings.1.tag=v;"
                            "findings.1.size=4096; findings.1.count=2; findings.1.thread=190");
    expect_in(member(summary, "findings.1.message"), "writes index 4096 of v, whose size is 4096");
}

Test(races, a_wild_inner_index_is_reported_and_does_no_harm)
{
    cJSON *summary = watch("local_size_x = 64", "shared float s[2][64];",
                           "s[0][l] = 1; barrier();\nv[t] = s[0][t == 70 ? 1 << 29 : l];");
    expect_members(
        summary,
        "findings.0.kind=bounds; findings.0.thread=70; findings.0.value=536870912; findings.0.size=64");
}

/* ---- Removing each barrier in turn. An @ marks where a kernel needs one. ---- */

enum kernel_choice { REDUCTION, SCAN, TRANSPOSE, GEMM };

/* N is the size of a group. */
static const struct {
    const char *declarations, *body;
} kernels[] = {
    [REDUCTION] = {"shared float s[N];",
                   "s[l] = v[t]; @\n"
                   "for (uint d = N / 2; d > 0; d /= 2) { if (l < d) s[l] += s[l + d]; @ }\n"
                   "v[t] = s[0];"},
    [SCAN] = {"shared float s[N];",
              "s[l] = v[t]; @\n"
              "for (uint d = 1; d < N; d *= 2) { float x = l >= d ? s[l - d] : 0; @\n s[l] += x; @ }\n"
              "v[t] = s[l];"},
    [TRANSPOSE] = {"shared float s[8][N / 8 + 1];",
                   "for (uint i = 0; i < 2; i++) { s[l % 8][l / 8] = v[t + i * 1024]; @\n"
                   "v[t + 2048] += s[l / (N / 8)][l % (N / 8)]; @ }"},
    [GEMM] =
        {"shared vec2 a[N], b[N];",
         "float sum = 0; for (uint k = 0; k < 3; k++) { a[l] = vec2(v[t + k]); b[l] = vec2(v[t + 2 * k]); @\n"
         "for (uint i = 0; i < 8; i++) sum += dot(a[l / 8 * 8 + i], b[(i * 8 + l % 8) % N]); @ }\n"
         "v[t + 2048] = sum;"},
};

/* Puts a barrier at each @ but the one with the number `missing`. */
static const char *with_barriers(const char *body, size_t missing)
{
    const char *done = "";
    for (size_t number = 0; strchr(body, '@'); number++) {
        size_t before = strcspn(body, "@");
        done = format("%s%.*s%s", done, (int)before, body, number == missing ? "" : "barrier();");
        body += before + 1;
    }
    return format("%s%s", done, body);
}

/* Its last run has every barrier, and must be clean. */
static void remove_each_barrier(enum kernel_choice kernel)
{
    seed_random(10 + kernel);
    unsigned size = 16u << random_below(4);
    size_t count = count_of(kernels[kernel].body, "@");
    for (size_t missing = 0; missing <= count; missing++) {
        cJSON *summary = watch(format("local_size_x = %u", size),
                               format("const uint N = %u; %s", size, kernels[kernel].declarations),
                               with_barriers(kernels[kernel].body, missing));
        if (missing == count)
            expect_clean(summary);
        else
            cr_expect(strstr(member(summary, "findings"), "\"kind\":\"race\""), "barrier %zu, %u threads",
                      missing, size);
    }
}

Test(races, a_reduction_needs_each_barrier)
{
    remove_each_barrier(REDUCTION);
}

Test(races, a_scan_needs_each_barrier)
{
    remove_each_barrier(SCAN);
}

Test(races, a_transpose_needs_each_barrier)
{
    remove_each_barrier(TRANSPOSE);
}

Test(races, a_gemm_needs_each_barrier)
{
    remove_each_barrier(GEMM);
}

Test(races, every_fixed_demo_is_clean)
{
    require_device();
    command_seconds *= 3;
    char *names = succeed("gputrace demo | cut -d ' ' -f 1");
    char *rest;
    cr_assert(count_of(names, "\n") >= 6);
    for (const char *name = strtok_r(names, "\n", &rest); name; name = strtok_r(NULL, "\n", &rest))
        expect_members(
            report(0, "gputrace demo %s --fixed --watch-races -o - | gputrace check - --json", name),
            "findings=[]");
}

Test(races, capture_and_replay_watch_too)
{
    require_device();
    save_text("k.comp", "#version 450\nlayout(local_size_x = 8) in; layout(binding = 0) buffer B { uint v[]; "
                        "}; shared uint s;\n"
                        "void main() { s = gl_LocalInvocationIndex;\nv[gl_GlobalInvocationID.x] = 1; }\n");
    succeed("glslc -g k.comp -o k.spv && gputrace record -o rec -- client batch 2");
    cr_expect_str_eq(
        succeed(VALIDATED "gputrace capture --watch-races --watch-access -o t.bin -- client batch 2"),
        succeed("client batch 2"));
    cr_expect(shell("gputrace replay rec --watch-races --watch-access -o r.bin").status == 1);
    static const char *const traces[] = {"t.bin", "r.bin"};
    for (size_t i = 0; i < COUNT_OF(traces); i++) {
        const char *path = traces[i];
        expect_members(report(1, "gputrace check %s --json", path),
                       "findings.0.kind=race; findings.0.tag=s; findings.0.line=3; findings.0.dispatch=0");
        expect_members(report(0, "gputrace access %s --json --warp 32", path),
                       "sites.1.tag=store v #1; sites.1.requests=6; sites.1.sectors=6");
    }
}
