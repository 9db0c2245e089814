/* `gputrace tune`. No test here depends on which variant is faster: `make bench` measures the speed-up. */
#include "gpu/spirv/core/instruction.h"
#include "tests/support/jobs.h"

SUITE(tune);

/* Records one `gputrace run` into rec. */
static void record_run(const char *kernel, const char *options)
{
    require_device();
    succeed("gputrace record -o rec -- gputrace run %s %s -o t.bin", kernel, options);
}

/* Runs a single trial, and returns the first word of its outcome. */
static const char *status_of(const char *config)
{
    struct result result = shell("gputrace tune rec --timeout 20 --config '%s'", config);
    cr_assert(result.status < 2, "%s", result.err);
    return format("%.*s", (int)strcspn(result.out, " "), result.out);
}

static void record_polynomial(void)
{
    record_run("$ROOT/examples/polynomial.comp", "--groups 1000 --buffer 0=zeros:4000 --push u32:1000,u32:8");
}

Test(tune, every_setting_keeps_the_results_and_the_winner_is_valid)
{
    record_polynomial();
    cr_expect_str_eq(status_of("{\"group_size\": 48, \"fold_push\": true, \"opt\": \"-Os\"}"), "verified");
    cr_expect_str_eq(status_of("{\"group_size\": 1000000}"), "failed");
    save_text("space.json", "{\"group_size\": [4, 64, 128], \"fold_push\": [true], \"opt\": [\"generated\"], "
                            "\"constraints\": [\"group_size.x % 64 == 0 && !(groups < 10)\"]}");
    cJSON *result =
        report(0, "gputrace tune rec --dispatch 0 --space space.json --strategy exhaustive -o out --json");
    cr_expect_eq(length(result, "trials"), 2);
    expect_members(
        result,
        "trials.0.config.group_size=[1,1,1]; trials.1.config.group_size=64; trials.1.status=verified");
    cr_expect(number(result, "best.ms") <= number(result, "baseline_ms"));
    succeed("spirv-val out/best.spv");
    cJSON *best = report(0, "cat out/best.json");
    succeed("gputrace run out/best.spv --groups %s --buffer 0=zeros:4000 --push u32:1000,u32:8 --save "
            "0=y.npy -o t.bin && gputrace diff rec y.npy",
            member(best, "groups.0"));
}

Test(tune, a_variant_that_does_less_work_is_wrong_even_if_the_output_was_right_already)
{
    write_kernel("local_size_x = 8",
                 "layout(binding = 0) buffer B { uint v[]; }; layout(constant_id = 3) const uint N = 64;",
                 "if (t < N) v[t] = 0u;");
    record_run("k.comp", "--groups 8 --buffer 0=zeros:256");
    save_text("space.json", "{\"spec\": {\"3\": [1]}}");
    expect_members(report(0, "gputrace tune rec --space space.json --json"),
                   "trials.1.status=wrong; best.config={\"spec.3\":64}; speedup=1");
    cr_expect_str_eq(status_of("{\"groups\": 4}"), "wrong");
    cr_expect_str_eq(status_of("{\"spec.3\": 100}"), "verified");
}

Test(tune, a_grid_stride_kernel_takes_any_grid_and_a_slow_one_times_out)
{
    write_kernel("local_size_x_id = 0",
                 "layout(binding = 0) buffer B { uint v[]; }; layout(constant_id = 1) const uint N = 0;",
                 "for (uint i = t; i < 500; i += gl_NumWorkGroups.x * gl_WorkGroupSize.x) v[i] += i;\n"
                 "for (uint i = 0; i < N; i++) atomicAdd(v[0], 0u);");
    record_run("k.comp", "--groups 50 --spec 0=10 --buffer 0=zeros:2000");
    cr_expect_str_eq(status_of("{\"groups\": 3, \"group_size\": 32}"), "verified");
    expect_members(report(1, "gputrace tune rec --timeout 8 --json --config '{\"groups\": [65535, 65535], "
                             "\"spec.1\": 60000}'"),
                   "status=timeout; ms=null");
}

Test(tune, a_seeded_search_resumes_from_its_log)
{
    record_polynomial();
    const char *command = "gputrace tune rec --seed 5 --json --trials";
    cJSON *first = report(0, "%s 2", command);
    succeed("printf '{\"key\": \"cut' >> rec/tune-0/trials.jsonl");
    cJSON *second = report(0, "%s 3", command);
    expect_members(
        second, format("resumed=2; trials.1.ms=%s; trials.2.status=verified", member(first, "trials.1.ms")));
    cr_expect_str_eq(member(second, "trials.1.config"), member(first, "trials.1.config"));
    expect_members(report(0, "%s 1 --rtol 1e-3", command), "resumed=0");
}

Test(tune, constraints_have_the_operators_and_the_precedence_of_c)
{
    record_polynomial();
    save_text(
        "space.json",
        "{\"group_size\": [2, 4], \"constraints\": ["
        "\"1 + 2 * 3 == 7 && 8 - 4 - 2 == 2 && 8 / 4 / 2 == 1 && -2 < 1 && 2 > 1 && 2 >= 2 && 2 <= 2\", "
        "\"0 && 0 || groups.x != 500\"]}");
    cJSON *result = report(0, "gputrace tune rec --space space.json --strategy exhaustive --json");
    cr_expect_eq(length(result, "trials"), 2);
    expect_members(result, "trials.1.config.group_size=4");
}

Test(tune, a_bad_space_is_refused)
{
    static const struct {
        const char *space;
        const char *error;
    } cases[] = {
        {"{\"spec\": {\"9\": [1]}}", "no setting \"spec.9\""},
        {"{\"group_size\": 64}", "as a list of values"},
        {"{\"group_size\": [0]}", "a count, or a list"},
        {"{\"opt\": [\"-o /tmp/x\"]}", "passes of spirv-opt"},
        {"{\"constraints\": [\"group_size.x <= tile\"]}", "column 17: expected a number, or a setting"},
    };
    record_polynomial();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        save_text("space.json", cases[i].space);
        refuse(cases[i].error, "gputrace tune rec --space space.json");
    }
}

/* Returns the reason why a single trial is wrong. */
static const char *why_wrong(const char *config)
{
    cJSON *trial = report(1, "gputrace tune rec --json --config '%s'", config);
    expect_members(trial, "status=wrong");
    return member(trial, "reason");
}

Test(tune, a_variant_that_goes_out_of_bounds_is_wrong_though_its_outputs_match)
{
    write_kernel("local_size_x = 1", "layout(binding = 0) buffer B { uint n; uint v[]; };", "v[t] = t;");
    record_run("k.comp", "--groups 10 --buffer 0=zeros:44");
    cr_expect_str_eq(status_of("{\"group_size\": 5}"), "verified");
    expect_in(why_wrong("{\"group_size\": 16, \"opt\": \"-O\"}"), "6 accesses out of bounds");

    write_kernel("local_size_x_id = 0", "layout(binding = 0) buffer B { uint v[]; }; shared uint s[2][4];",
                 "s[1][gl_LocalInvocationIndex] = t; if (t < v.length()) v[t] = t;");
    record_run("k.comp", "--groups 2 --spec 0=4 --buffer 0=zeros:28");
    expect_in(why_wrong("{\"group_size\": 5}"), "2 accesses out of bounds, such as index 4 of an array of 4");
}

Test(tune, a_kernel_that_relies_on_robustness_may_keep_doing_so)
{
    write_kernel("local_size_x = 4", "layout(binding = 0) buffer B { uint v[]; };", "v[t] = 1u;");
    record_run("k.comp", "--groups 3 --buffer 0=zeros:40");
    save_text("space.json", "{\"group_size\": [6, 8]}");
    expect_members(report(0, "gputrace tune rec --space space.json --strategy exhaustive --json"),
                   "out_of_bounds=2; trials.1.status=verified; trials.2.status=wrong");
}

/* The recorded kernel loads twice out of bounds, and the variant stores twice. */
Test(tune, stray_loads_do_not_excuse_stray_stores)
{
    write_kernel(
        "local_size_x = 4",
        "layout(binding = 0) buffer B { uint v[]; }; layout(constant_id = 0) const bool LOADS = true;",
        "if (t < 2) v[t] = 1u; else if (LOADS) { if (v[t] == 77u) v[0] = 1u; } else v[t] = 1u;");
    record_run("k.comp", "--groups 1 --buffer 0=zeros:8");
    expect_in(why_wrong("{\"spec.0\": false}"), "2 accesses out of bounds");
}

Test(tune, it_warns_if_it_could_not_tell_a_variant_that_does_nothing)
{
    write_kernel("local_size_x = 4", "layout(binding = 0) buffer B { uint v[]; };", "v[t] *= 2u;");
    record_run("k.comp", "--groups 1 --buffer 0=zeros:16");
    expect_in(shell("gputrace tune rec --config '{}'").err, "even a variant that did nothing");
    record_polynomial();
    expect_not_in(shell("gputrace tune rec --config '{}'").err, "did nothing");
}

Test(tune, a_value_that_keeps_failing_is_given_up)
{
    write_kernel("local_size_x = 1", "layout(binding = 0) buffer B { uint v[]; };", "if (t < 8) v[t] = t;");
    record_run("k.comp", "--groups 8 --buffer 0=zeros:32");
    save_text("space.json", "{\"group_size\": [2, 3, 4, 5, 6, 7], \"opt\": [\"--no-such-pass\"]}");
    cJSON *result = report(0, "gputrace tune rec --space space.json --strategy exhaustive --json");
    cr_expect_eq(length(result, "trials"), 4, "the baseline, two that fail, and the value alone");
    expect_members(result, "given_up.0.setting=opt; given_up.0.value=--no-such-pass; "
                           "trials.3.config.group_size=[1,1,1]; trials.3.status=failed");
}

Test(tune, the_optimiser_takes_a_module_from_a_language_that_it_does_not_know)
{
    enum { LANGUAGE_TO_COME = 999 };
    static const uint32_t before = 0;
    static const uint32_t after = 7;
    require_device();
    compile_glsl("k", "",
                 "#version 450\nlayout(binding = 0) buffer B { uint v; };\nvoid main() { v = 7; }\n");
    struct job job = job_of_kernel("k.spv");
    word_list code = {.items = (uint32_t *)job.spirv.bytes + SPIRV_HEADER_WORDS,
                      .count = job.spirv_size / sizeof(uint32_t) - SPIRV_HEADER_WORDS};
    size_t changed = 0;
    FOR_EACH_INSTRUCTION (at, &code) {
        if (opcode(at) == SpvOpSource) {
            set_operand(at, 0, LANGUAGE_TO_COME);
            changed++;
        }
    }
    cr_assert_eq(changed, 1);
    bind_region(&job, RESOURCE_STORAGE, add_region(&job, &before, &after, sizeof before));
    save_recording("rec", &job);
    cr_expect_str_eq(status_of("{\"opt\": \"-O\"}"), "verified");
}
