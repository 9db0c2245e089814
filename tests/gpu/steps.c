/* What --steps records, as `gputrace steps` tells it. Each kernel's own source starts on line 11. */
#include "tests/support/client.h"
#include "tests/support/jobs.h"
#include "tests/support/stepped.h"

SUITE(steps);

Test(steps, composites_and_writes_to_their_parts_have_their_values)
{
    run_stepped(4,
                "struct Body { vec2 at; int ids[2]; bool is_live; };\n"
                "void main() { float x = data[t];\n"
                "    vec3 v = vec3(x, 2 * x, 0.5); v.y = -1; v.zx = v.xy;\n"
                "    mat2 m = mat2(x, 1, 0, x); m[1][0] = 7; vec2 r = m * vec2(1, 2);\n"
                "    Body b = Body(r, int[2](-int(t), 9), t > 2); b.ids[t & 1] = 4; Body c = b;\n"
                "    data[t] = v.x + c.at.y; }",
                "");
    expect_in(assignments_to(3, "v"), "v=[3,6,0.5] v.y=-1 ");
    cr_expect_str_eq(assignments_to(3, "m"), "m=[[3,1],[0,3]] m[1].x=7");
    cr_expect_str_eq(assignments_to(3, "r"), "r=[17,7]");
    cr_expect_str_eq(assignments_to(3, "c"), "c=[[17,7],[-3,4],true]");
    cr_expect_str_eq(assignments_to(3, "data"), "data[3]=6");
    expect_in(succeed("gputrace steps t.bin --thread 3"), "b.ids[1] = 4\n");
}

Test(steps, every_width_of_number_is_exact)
{
    run_stepped(4,
                "void main() { int8_t a = int8_t(-int(t)); uint16_t b = uint16_t(65532 + t);\n"
                "    int64_t c = -(int64_t(t) << 40); double d = 1.0lf / double(t);\n"
                "    f16vec2 e = f16vec2(data[t] / 8, 65504); u8vec3 f = u8vec3(t, 255, 0);\n"
                "    data[t] = float(a) + float(b) + float(c) + float(d) + float(e.x) + float(f.y); }",
                "");
    const char *story = succeed("gputrace steps t.bin --thread 3");
    static const char *const lines[] = {"a = -3\n",
                                        "b = 65535\n",
                                        "c = -3298534883328\n",
                                        "d = 0.3333333333333333\n",
                                        "e = (0.375, 65504.0)\n",
                                        "f = (3, 255, 0)\n"};
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        expect_in(story, lines[i]);
}

Test(steps, calls_are_followed_with_their_parameters)
{
    run_stepped(4,
                "float twice(float y, inout float count) { count += 1; return 2 * y; }\n"
                "void main() { float n = 0;\n"
                "    float a = twice(twice(data[t], n), n); data[t] = a + n; }",
                "");
    cr_expect_str_eq(assignments_to(3, "count"), "count=1 count=2");
    cr_expect_str_eq(assignments_to(3, "a"), "a=12");
    const cJSON *step;
    const cJSON *story = report(0, "gputrace steps t.bin --thread 3 --json");
    int number_expected = 0;
    cJSON_ArrayForEach (step, cJSON_GetObjectItem(story, "steps")) {
        cr_expect_eq(number(step, "step"), number_expected++);
        cr_expect_str_eq(member(step, "function"), number(step, "line") == 11 ? "twice" : "main");
    }
    cr_expect_eq(number(story, "executed"), number_expected);
}

Test(steps, specialisation_constants_have_the_pipelines_values)
{
    run_stepped(4,
                "layout(constant_id = 0) const int N = 2; layout(constant_id = 1) const float SCALE = 1;\n"
                "void main() { float a[N + 1]; for (int i = 0; i <= N; i++) a[i] = i * SCALE;\n"
                "    float s = SCALE; int n = N + 1; data[t] = a[t] + s + n; }",
                "--spec 0=3 --spec 1=0.5");
    cr_expect_str_eq(assignments_to(0, "a"), "a[0]=0 a[1]=0.5 a[2]=1 a[3]=1.5");
    cr_expect_str_eq(assignments_to(0, "s"), "s=0.5");
    cr_expect_str_eq(assignments_to(0, "n"), "n=4");
}

Test(steps, a_product_that_may_be_fused_is_derived)
{
    run_stepped(4, "void main() { data[t] = data[t] * data[t + 8] + 1; }", "");
    expect_in(succeed("gputrace steps t.bin --thread 3 --instructions"), "3.0 * 11.0 gives 33.0 (derived)");
}

Test(steps, the_filter_chooses_whole_groups)
{
    write_plain_kernel(4, "void main() { float x = t; data[t] = x; }");
    expect_in(run_with("--groups 8 --buffer 0=zeros:128 --steps 'thread >= 7 && thread < 9'"),
              "followed 8 threads");
    cr_expect_str_eq(assignments_to(4, "x"), "x=4");
    cr_expect_str_eq(assignments_to(11, "x"), "x=11");
    refuse("thread 12 was not recorded. The trace has 2 groups, from thread 4 to 11",
           "gputrace steps t.bin --thread 12");
    expect_in(run_with("--groups 8 --buffer 0=zeros:128 --steps 'thread == 32'"),
              "selects none of its threads");
    refuse("has no steps: record them with --steps", "gputrace steps t.bin --thread 0");
    refuse("chooses threads, and not tags", "gputrace run k.comp --groups 1 --steps 'tag == x' -o t.bin");
}

#define LONG_SUM                                                                                             \
    "void main() { float first = data[t], sum = 0;\nfor (int i = 0; i < 1000; i++)\nsum += i;\ndata[t] = "   \
    "sum + first; }"

Test(steps, what_does_not_fit_is_cut_from_the_middle_and_marked)
{
    run_stepped(4, LONG_SUM, "");
    const cJSON *whole = report(0, "gputrace steps t.bin --thread 1 --json");
    expect_members(whole, "cuts=[]");

    expect_in(run_stepped(4, LONG_SUM, "--max-steps 4000"), "--max-steps allows more");
    const cJSON *cut = report(0, "gputrace steps t.bin --thread 1 --json"), *step;
    cr_assert_eq(length(cut, "cuts"), 1);
    cr_expect_leq(length(cut, "steps"), 1020);
    cr_expect_eq(length(cut, "steps") + number(cut, "cuts.0.last") - number(cut, "cuts.0.first") + 1,
                 length(whole, "steps"));
    cJSON_ArrayForEach (step, cJSON_GetObjectItem(cut, "steps"))
        if (strcmp(member(step, "name"), "null") != 0)
            cr_expect_str_eq(member(step, "value"),
                             member(whole, format("steps.%s.value", member(step, "step"))));
    cr_expect_str_eq(assignments_to(1, "data"), "data[1]=499501");
    expect_in(succeed("gputrace steps t.bin --thread 1"), "did not fit, and were left out");
    refuse("record again with --window", "gputrace why t.bin --thread 1 --step 5000");

    run_stepped(4, LONG_SUM, "--max-steps 4000 --window 4900");
    cr_expect_eq(length(report(0, "gputrace steps t.bin --thread 1 --json"), "cuts"), 2);
    expect_in(assignments_to(1, "i"), "i=360 ");
}

Test(steps, groups_that_do_not_fit_are_left_out_and_counted)
{
    write_plain_kernel(4, LONG_SUM);
    expect_in(run_with("--groups 8 --buffer 0=zeros:128 --steps 'group >= 2' --max-steps 120000"),
              "only the first 2 of the 6 groups");
    expect_members(report(0, "gputrace steps t.bin --thread 15 --json"), "cuts=[]");
}

Test(steps, a_loop_that_never_ends_can_be_stepped_under_the_loop_watch)
{
    run_stepped(2, "void main() { uint i = 0; while (i != 7) i += 2; data[t] = i; }", "--watch-loops 5");
    expect_in(assignments_to(1, "i"), "i=0 i=2 i=4 i=6 i=8 i=10");
    expect_not_in(assignments_to(1, "i"), "i=14");
}

Test(steps, outputs_that_differ_from_the_unrecorded_runs_are_told_of)
{
    expect_not_in(run_stepped(4, LONG_SUM, ""), "changed the outputs");
    save_text("k.comp", "#version 450\n#extension GL_ARB_shader_clock : require\nlayout(binding = 0) buffer "
                        "B { uvec2 now; };\n"
                        "void main() { now = clock2x32ARB(); }\n");
    expect_in(run_with("--groups 1 --buffer 0=zeros:8 --steps 'thread == 0'"),
              "recording its steps changed the outputs of k.comp");
    expect_members(report(0, "gputrace steps t.bin --thread 0 --json"), "changed_outputs=true");
}

Test(steps, logging_calls_are_kept_and_their_own_code_is_no_part_of_the_story)
{
    run_body("float x = t * 0.5;\ndbg(\"x\", x);", "--groups 1 --steps 'thread == 3'");
    expect_members(report(0, "gputrace summary t.bin --json"), "entries=64");
    const char *story = succeed("gputrace steps t.bin --thread 3");
    expect_in(story, "x = 1.5");
    expect_not_in(story, "gputrace_");
    succeed("gputrace convert t.bin -o c.bin.zst");
    cr_expect_str_eq(succeed("gputrace steps c.bin.zst --thread 3"), story);
}

/* ---- Debug information ---- */

#define HALVED                                                                                               \
    "float halve(float v) { float h = v / 2; return h; }\nvoid main() { float x = data[t];\nif (x > 1) { "   \
    "float y = halve(x);\ndata[t] = y; } }"

static void run_module(const char *compile)
{
    run_stepped(4, HALVED, "");
    succeed("%s; gputrace run k.spv --groups 1 --buffer 0=data.bin --steps 'thread == 0' -o t.bin", compile);
}

Test(steps, non_semantic_debug_information_gives_names_and_lines)
{
    run_module("glslangValidator -V -gVS k.comp -o k.spv");
    cr_expect_str_eq(assignments_to(3, "h"), "h=1.5");
    link_with(report(0, "gputrace why t.bin --thread 3 --json"), "name=h; line=11; op=OpFDiv; file=k.comp");
}

Test(steps, a_module_with_no_lines_is_stepped_in_glsl_or_else_in_its_instructions)
{
    run_module("glslc -O k.comp -o k.spv");
    const char *story = succeed("gputrace steps t.bin --thread 3");
    expect_in(story, "decompiled.glsl:");
    expect_in(story, "> 1.0)\n");
    expect_in(story, "[3] = 1.5\n");

    story = succeed("PATH=\"$BUILD/bin\" gputrace steps t.bin --thread 3");
    expect_in(story, "instructions:");
    expect_in(story, " = OpFOrdGreaterThan bool %");
    expect_in(story, "[3] = 1.5\n");
}

/* ---- Other programs ---- */

Test(steps, capture_and_replay_record_them_too)
{
    build("k", 0, "");
    const char *alone = run_alone("batch");
    struct result captured =
        shell("mkdir tmp; TMPDIR=$PWD/tmp gputrace capture --steps 'thread == 5' -o t.bin -- client batch");
    cr_assert_eq(captured.status, 0, "%s", captured.err);
    cr_expect_str_eq(captured.out, alone);
    cr_expect_str_empty(succeed("ls tmp"));
    expect_not_in(captured.err, "other outputs");
    expect_in(succeed("gputrace steps t.bin --thread 5 --dispatch 2"), "v[5] = 36");

    succeed("gputrace record -o rec -- client batch; gputrace replay rec --dispatch 1 --steps 'thread == 5' "
            "-o t.bin");
    expect_in(succeed("gputrace steps t.bin --thread 5 --dispatch 1"), "v[5] = 24");
    refuse("-o", "gputrace replay rec --steps 'thread == 5'");
}

/* tests/fixtures/v1-steps.comp, with element n of its buffer starting as n. */
Test(steps, version_1_of_the_section_opens_with_no_device)
{
    succeed("cp \"$ROOT/tests/fixtures/v1-steps.bin\" t.bin");
    setenv("VK_ICD_FILENAMES", "none.json", true);
    cr_expect_str_eq(assignments_to(1, "sum"), "sum=0 sum=0 sum=1.5 sum=4.5 sum=9");
    link_with(report(0, "gputrace why t.bin --thread 1 --json"),
              "thread=3; name=tile; via=shared; value=4.5");
}
