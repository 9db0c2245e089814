/* What kernels log, and what happens when the buffer fills. */
#include "tests/support/kernel.h"

SUITE(logging);

Test(logging, a_full_buffer_counts_every_tag_and_keeps_the_assert)
{
    run_body("dbg(\"A\", t);\ndbg(\"B\", t);\ndbg_assert(\"sane\", t != 900);",
             "--groups 16 --max-entries 100");
    const cJSON *summary = report(1, "gputrace check t.bin --json");
    expect_members(summary,
                   "complete=false; entries=101; dropped=1948; findings.0.tag=sane; findings.0.thread=900;"
                   "findings.0.line=7; findings.0.count=1");
    for (const char *tag = "AB"; *tag; tag++) {
        const cJSON *stats = report(0, "gputrace stats t.bin %c --json", *tag);
        cr_expect_eq(number(stats, "count") + number(stats, "dropped"), 1024);
    }

    succeed("mv t.bin short.bin");
    run_with("--groups 16 --max-entries %s", member(summary, "suggested_max_entries"));
    expect_members(report(0, "gputrace summary t.bin --json"), "complete=true; dropped=0; entries=2049");
    expect_members(report(1, "gputrace diff t.bin short.bin --json"), "equal=false; complete=false");
    expect_members(report(1, "gputrace diff short.bin short.bin --json"), "equal=false; differing=0");
}

Test(logging, the_suggested_size_allows_for_wide_records)
{
    run_body("dbg(0, t);\ndbg(1, uvec4(t));\ndbg_assert_value(2, t % 2 == 0, vec2(t));",
             "--groups 4 --max-entries 51");
    const char *suggested = member(report(0, "gputrace summary t.bin --json"), "suggested_max_entries");
    cr_expect_str_eq(suggested, format("%d", 256 + 256 * 2 + 128 * 3));
    run_with("--groups 4 --max-entries %s", suggested);
    expect_members(report(0, "gputrace summary t.bin --json"), "complete=true; entries=640");
}

Test(logging, drops_are_counted_for_256_tags_of_any_number)
{
    run_body("dbg((t % 256u) * 0x01010101u, t);", "--groups 16 --max-entries 0");
    const cJSON *summary = report(0, "gputrace summary t.bin --json");
    cr_assert_eq(length(summary, "tags"), 256);
    for (uint32_t i = 0; i < 256; i++)
        expect_members(summary, format("tags.%u.tag=%u; tags.%u.dropped=4", i, i * 0x01010101u, i));
}

Test(logging, drops_are_counted_apart_for_100_string_tags_among_numbers)
{
    struct text body = {0};
    for (int i = 0; i < 100; i++)
        text_format(&body, "const uint tag%d = DBG_TAG(\"name %d\");", i, i);
    text_add(&body, "uint tags[] = {");
    for (int i = 0; i < 100; i++)
        text_format(&body, "tag%d, ", i);
    run_body(format("%s};\ndbg(t < 100 ? tags[t] : t - 100, t);", (char *)keep(body.bytes)),
             "--groups 5 --max-entries 0");
    cr_expect_eq(count_of(succeed("gputrace stats t.bin --json"), "\"dropped\":1,"), 320);
}

Test(logging, every_kind_of_finding_survives_a_flood)
{
    run_body("dbg_watch_nan(\"flood\", uintBitsToFloat(0x7FC00000u));\n"
             "dbg_assert(\"late\", t != 4000);\n"
             "dbg_break(\"stop\", t == 4001);\n"
             "dbg_watch_range(\"index\", t, 0u, 4094u);",
             "--groups 64 --max-entries 10");
    const cJSON *summary = report(1, "gputrace check t.bin --json");
    cr_expect_eq(length(summary, "findings"), 4);
    expect_members(summary, "findings.0.kind=nan; findings.0.count=4096; findings.0.where=null;"
                            "findings.1.kind=assert; findings.1.thread=4000; findings.1.where=thread == 4000;"
                            "findings.2.kind=break; findings.2.thread=4001;"
                            "findings.3.kind=range; findings.3.value=4095");
    expect_in(shell("gputrace check t.bin").out, "first among those kept");
}

Test(logging, an_empty_trace_says_why)
{
    run_body("dbg_if(t > 1000, 0, t);", "--groups 1");
    expect_in(succeed("gputrace summary t.bin"),
              "nothing was recorded: debug calls ran, but no condition was true");
    run_with("--groups 1 -D GPUTRACE_DISABLE");
    expect_in(succeed("gputrace summary t.bin"), "logging was compiled out");

    uint32_t never_bound[4096] = {sizeof never_bound};
    save_bytes("raw.bin", never_bound, sizeof never_bound);
    expect_in(succeed("gputrace summary raw.bin"), "the buffer was not bound");
}

Test(logging, twenty_runs_dump_the_same_bytes)
{
    run_body("for (uint i = 0; i < 3; i++) dbg(\"v\", t * 3 + i);", "--groups 4 --repeat 20");
    struct text expected = {0};
    for (unsigned i = 0; i < 3 * 256; i++)
        text_format(&expected, "%u,%u,%u\n", i / 3, i, i % 3);
    for (int run = 0; run < 20; run++)
        cr_expect_str_eq(
            succeed(
                "gputrace dump t.bin --where 'dispatch == %d' --format csv | cut -d, -f2,9,12 | tail -n +2",
                run),
            expected.bytes);
    text_free(&expected);

    const char *first = succeed("gputrace dump t.bin");
    run_with("--groups 4 --repeat 20");
    cr_expect_str_eq(succeed("gputrace dump t.bin"), first);
}

Test(logging, vectors_stay_whole)
{
    run_body("dbg(0, uvec4(t, t + 1, t + 2, t + 3));", "--groups 64");
    const cJSON *entries = report(0, "gputrace dump t.bin --json");
    unsigned t = 0;
    for (const cJSON *entry = entries->child; entry; entry = entry->next, t++)
        expect_members(entry,
                       format("thread=%u; type=u32x4; value=[%u,%u,%u,%u]", t, t, t + 1, t + 2, t + 3));
    cr_expect_eq(t, 4096);
}

#define WIDE_TYPES "--groups 1 -D GPUTRACE_INT64 -D GPUTRACE_FLOAT64 -D GPUTRACE_FLOAT16"

Test(logging, wide_values_are_exact_in_dump_filter_export_and_diff)
{
    write_kernel(
        "local_size_x = 1", "",
        "dbg(0, int64_t(-42)); dbg(0, 7); dbg(1, 0xFFFFFFFFFFFFFFFFul); dbg(2, 9007199254740992l + ODD);"
        "dbg(3, 1.23456789012lf); dbg(4, dvec4(0.1lf, 0.2lf, 0.1lf + 0.2lf, -1e300lf));");
    run_with(WIDE_TYPES " -D ODD=0");
    succeed("mv t.bin even.bin");
    run_with(WIDE_TYPES " -D ODD=1");

    static const char *const values[] = {"-42", "7", "18446744073709551615", "9007199254740993",
                                         "1.23456789012"};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        const char *dump = format("gputrace dump t.bin --where 'value == %s'", values[i]);
        expect_in(succeed("%s", dump), format(" %s ", values[i]));
        expect_in(succeed("%s --format csv", dump), format(",%s,", values[i]));
        expect_in(succeed("%s --format jsonl", dump), format("\"value\":%s,", values[i]));
        cr_expect_eq(count_of(succeed("%s --format jsonl", dump), "\n"), 1);
    }
    expect_in(succeed("gputrace dump t.bin"), "(0.1, 0.2, 0.30000000000000004, -1e+300)");
    cr_expect_str_empty(succeed("gputrace dump t.bin --where 'value == 9007199254740992' --format jsonl"));
    expect_in(shell("gputrace diff even.bin t.bin --json").out,
              "\"a\":9007199254740992,\"kind_a\":\"value\",\"b\":9007199254740993");
}

Test(logging, each_value_keeps_its_type)
{
    write_kernel(
        "local_size_x = 1", "",
        "dbg(0, -1); dbg(0, true); dbg(0, float16_t(65504)); dbg(0, 1e-10); dbg(0, uintBitsToFloat(1u << "
        "31));"
        "dbg(0, 4000000000u); dbg(0, bvec2(true, false)); dbg(0, ivec3(-1, 0, 1)); dbg(0, f16vec2(0.1, -2));"
        "dbg(0, u64vec3(1, 2, 1ul << 63)); dbg(0xFFFFFFFFu, vec3(1, 2, 3));");
    run_with(WIDE_TYPES);
    cr_expect_str_eq(
        succeed("gputrace dump t.bin --format csv | cut -d, -f6,8- | sed 's/,k.comp.*//' | tail -n +2"),
        "0,i32,-1\n0,bool,true\n0,f16,65504.0\n0,f32,1e-10\n0,f32,-0.0\n0,u32,4000000000\n"
        "0,boolx2,\"[true,false]\"\n0,i32x3,\"[-1,0,1]\"\n0,f16x2,\"[0.1,-2.0]\"\n"
        "0,u64x3,\"[1,2,9223372036854775808]\"\n4294967295,f32x3,\"[1.0,2.0,3.0]\"\n");
}

Test(logging, fold_gives_the_odd_thread_its_own_row)
{
    write_kernel("local_size_x = 128", "", "dbg(0, t == 700 ? 999u : gl_WorkGroupID.x);");
    run_with("--groups 97");
    const cJSON *rows = report(0, "gputrace dump t.bin --fold --json");
    cr_expect_eq(length(rows, ""), 99);
    expect_members(
        rows, "5.thread=640; 5.last_thread=699; 6.thread=700; 6.count=1; 6.value=999; 7.last_thread=767");
    expect_in(succeed("gputrace dump t.bin --fold"), "701-767");
}

Test(logging, cells_that_logged_nothing_are_not_zero)
{
    write_kernel("local_size_x = 16, local_size_y = 16", "",
                 "uint y = gl_GlobalInvocationID.y;\nif (t < 30 && y < 30) dbg(\"v\", t * y);");
    run_with("--groups 2,2");
    expect_members(report(0, "gputrace grid t.bin v --json"),
                   "values.0.29=0; values.0.30=null; values.29.28=812; values.30.0=null; values.31.31=null");
    expect_members(report(0, "gputrace grid t.bin v --group 3 --json"), "values.1.2=306; values.13.14=null");
    expect_in(succeed("gputrace grid t.bin v"), "   0   .   .\n");
}

Test(logging, three_dimensional_coordinates_are_the_devices_own)
{
    write_kernel("local_size_x = 3, local_size_y = 2, local_size_z = 5", "",
                 "dbg(0, gl_GlobalInvocationID);");
    run_with("--groups 2,3,4");
    expect_members(
        report(0, "gputrace summary t.bin --json --where 'value.x == x && value.y == y && value.z == z'"),
        "entries=720");
}

Test(logging, a_failing_assert_is_one_finding)
{
    run_body("dbg_assert_value(\"index\", t < 1000, t);", "--groups 80");
    expect_members(
        report(1, "gputrace check t.bin --json"),
        "findings.0.count=4120; findings.0.file=k.comp; findings.0.line=5; findings.0.where=x >= 1000;"
        "findings.0.thread_ranges=[[1000,5119]]; findings.0.samples=[1000,1001,1002,1003];"
        "findings.1=(missing)");
    expect_in(shell("gputrace check t.bin").out, "5 | dbg_assert_value(\"index\", t < 1000, t);");
}

Test(logging, the_first_nan_is_in_the_earliest_dispatch)
{
    write_kernel("local_size_x = 64", "const uint pass = 0;",
                 "dbg(\"in\", t + 0.5);\n"
                 "bool bad = pass == 2 || (pass == 1 && t == 37);\n"
                 "dbg(\"v\", vec4(1, 2, bad ? uintBitsToFloat(0x7FC00000u) : 3, 4));");
    struct rig rig;
    for (int pass = 0; pass < 3; pass++) {
        succeed("sed -i 's/pass = .;/pass = %d;/' k.comp", pass);
        uint32_t words[8192] = {sizeof words};
        rig_open(&rig);
        rig_run(&rig, words, sizeof words, 1);
        rig_close(&rig);
        save_bytes(format("%d.raw", pass), words, sizeof words);
    }
    succeed("cat 0.raw 1.raw 2.raw > t.bin && gputrace preprocess k.comp -o t.comp");
    expect_members(report(1, "gputrace check t.bin --json"),
                   "dispatches=3; findings.0.dispatch=1; findings.0.thread=37; findings.0.component=z; "
                   "findings.0.count=65;"
                   "findings.0.history=[{\"tag\":\"in\",\"value\":37.5}]");
}

Test(logging, the_first_watch_hit_is_the_earliest_step_not_the_lowest_thread)
{
    write_kernel("local_size_x = 64", "shared float all[64];",
                 "float e = exp(t == 37 ? 200.0 + t : 1.0);\n"
                 "dbg_watch_nan(\"z_origin\", e);\n"
                 "all[t] = e; barrier(); float sum = 0; for (int i = 0; i < 64; i++) sum += all[i];\n"
                 "dbg_watch_nan(\"a_sum\", sum);");
    run_with("--groups 1");
    expect_members(report(1, "gputrace check t.bin --json"),
                   "findings.0.tag=z_origin; findings.0.thread=37; findings.0.line=6; findings.1.count=64");
}

Test(logging, watches_read_the_bits)
{
    const uint32_t inputs[8] = {0x7FC00000, 0xFFC00000, 0x7F800001, 0x7F800000, 0xFF800000, 0x7F7FFFFF, 1, 0};
    save_bytes("in.bin", inputs, sizeof inputs);
    write_kernel("local_size_x = 8", "layout(binding = 0) buffer In { float v[]; };",
                 "dbg_watch_nan(0, v[t]);\ndbg_watch_range(1, v[t], 0.0, 1.0);");
    require_device();
    succeed("gputrace preprocess k.comp -o p.comp && glslc -O --target-env=vulkan1.1 p.comp -o p.spv && "
            "gputrace run p.spv --groups 1 --buffer 0=in.bin -o t.bin");
    expect_members(report(0, "gputrace stats t.bin 0 --json"), "count=5; nan=3; inf=2");
    expect_members(report(0, "gputrace stats t.bin 1 --json"), "count=6");
}

Test(logging, range_watches_include_their_bounds)
{
    run_body("dbg_watch_range(\"i\", int(t) - 2, 0, 59u);\ndbg_watch_range(\"v\", vec2(1, t), 0.0, 62.0);",
             "--groups 1");
    expect_members(
        report(1, "gputrace check t.bin --json"),
        "findings.0.thread_ranges=[[0,1],[62,63]]; findings.1.where=thread == 63; findings.1.value=[1,63]");
}

Test(logging, short_forms_record_what_the_long_ones_do)
{
    run_body("dbg_printf(0, t); dbg_printf_if(t < 3, 1, t); dbg_watch_nan(2, 1.0 / t); dbg_assert(3, t != 5);"
             "dbg_break(4, t == 6); dbg_stats(5, t); dbg_histogram(6, t, 0, 64);",
             "--groups 1");
    succeed("mv t.bin long.bin");
    run_body("dbg(0, t); dbg_if(t < 3, 1, t); dbg_nan(2, 1.0 / t); dbg_check(3, t != 5);"
             "dbg_brk(4, t == 6); dbg_stat(5, t); dbg_hist(6, t, 0, 64);",
             "--groups 1");
    expect_members(report(0, "gputrace diff long.bin t.bin --json"), "equal=true; compared=70");
}

Test(logging, logging_changes_no_output)
{
    write_kernel(
        "local_size_x = 8", "layout(binding = 0) buffer Out { uint o[]; };",
        "uint i = 0, sum = 0;\n"
        "dbg(0, i++); dbg_if(i++ > 0, 0, t); dbg_watch_range(1, i++, 0u, 9u); dbg_stats(2, i++);\n"
        "dbg_histogram(3, i++, 0, 9); dbg_assert_value(4, i++ < 99, i++); dbg_watch_nan(5, float(i++));\n"
        "if (t % 3 == 0) dbg(6, t); else sum = 1;\n"
        "for (uint pass = 0; pass < 40000; pass++) { dbg(7, pass); sum += 2; }\n"
        "o[2 * t] = i; o[2 * t + 1] = sum;");
    run_with("--groups 1 --max-entries 1000 --buffer 0=zeros:64 --save 0=out.bin");
    const uint32_t *out = (void *)load("out.bin", NULL);
    for (size_t t = 0; t < 8; t++)
        cr_expect(out[2 * t] == 8 && out[2 * t + 1] == 80000 + (t % 3 != 0), "thread %zu", t);
    const cJSON *loop = report(0, "gputrace stats t.bin 7 --json");
    cr_expect_eq(number(loop, "count") + number(loop, "dropped"), 8 * 40000);
}
