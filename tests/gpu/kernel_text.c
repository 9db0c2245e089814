/* `gputrace kernel`, and the instructions that stand in for a finding's source line. */
#include "tests/support/client.h"

SUITE(kernel_text);

#define NO_TOOLS "PATH=\"$BUILD/bin\" "

/* Writes k.comp, and compiles it to k.spv with no names or lines. */
static void compile_stripped(const char *declarations, const char *body)
{
    require_device();
    save_text("k.comp", format("#version 450\nlayout(local_size_x = 8) in;\n"
                               "layout(binding = 0) buffer Data { float v[]; }; %s\n"
                               "void main() { uint t = gl_GlobalInvocationID.x;\n%s\n}\n",
                               declarations, body));
    succeed("glslc -O k.comp -o k.spv");
}

Test(kernel_text, the_source_and_the_module_come_back_as_they_were)
{
    build("k", 0, "");
    succeed("gputrace capture -o t.bin -- client batch && gputrace record -o rec -- client batch");
    succeed("gputrace replay rec -o replay.bin && gputrace convert t.bin -o small.bin.zst");
    static const char *const inputs[] = {"t.bin", "rec", "replay.bin", "small.bin.zst", "rec --dispatch 1"};
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        cr_expect_str_eq(succeed("gputrace kernel %s", inputs[i]), load("k.comp", NULL), "%s", inputs[i]);
        succeed("gputrace kernel %s -o saved.spv && cmp saved.spv k.spv", inputs[i]);
    }
    cr_expect_str_eq(succeed("gputrace kernel t.bin --disassemble"), succeed("spirv-dis k.spv"));
    refuse("has no such dispatch", "gputrace kernel t.bin --dispatch 3");
    refuse("has no such dispatch", "gputrace kernel rec --kernel absent");
}

Test(kernel_text, a_kernel_that_was_preprocessed_is_shown_as_it_was_written)
{
    run_body("dbg(\"x\", t); /* \033[2J */", "--groups 1");
    expect_in(succeed("gputrace kernel t.bin"), "dbg(\"x\", t); /* \\x1b[2J */");
}

Test(kernel_text, a_source_that_fills_several_instructions_is_whole)
{
    build("k", 0, "");
    succeed("seq -f '// %%070g' 5000 >> k.comp && glslc -g k.comp -o k.spv");
    succeed("gputrace capture -o t.bin -- client batch && gputrace kernel t.bin | cmp - k.comp");
}

Test(kernel_text, included_files_are_shown_even_if_they_renumber_their_lines)
{
    save_text("part.glsl", "uint one() { return 1u; }\n#line 500\n");
    write_source("k", 0, "#include \"part.glsl\"", "v[t] += one();");
    succeed("glslc -g k.comp -o k.spv && gputrace capture --watch-races -o t.bin -- client batch 1 1");
    const char *text = succeed("gputrace kernel t.bin");
    expect_in(text, format("// ---- k.comp ----\n%s", load("k.comp", NULL)));
    expect_in(text, "part.glsl ----\nuint one() { return 1u; }\n#line 500\n");
}

Test(kernel_text, of_several_kernels_one_must_be_chosen)
{
    build("k", 0, "");
    succeed("mkdir other && sed 's/1024/512/' k.comp > other/j.comp && glslc -g other/j.comp -o other/k.spv");
    succeed("gputrace capture -o t.bin -- sh -c 'client batch 1 2 && cd other && client batch 1 2'");
    refuse("say which with --dispatch: 0 (k.comp), 2 (j.comp)", "gputrace kernel t.bin");
    expect_in(succeed("gputrace kernel t.bin --dispatch 3"), "t < 512");
    expect_in(succeed("gputrace kernel t.bin --kernel '^k'"), "t < 1024");
}

Test(kernel_text, with_no_source_there_are_instructions_even_without_spirv_dis)
{
    compile_stripped("", "v[t] = sqrt(v[t] - 2.5);");
    succeed("gputrace run k.spv --groups 1 --buffer 0=zeros:32 -o t.bin");
    const char *theirs = succeed("gputrace kernel t.bin");
    cr_expect_str_eq(theirs, succeed("spirv-dis k.spv"));

    struct result ours = shell(NO_TOOLS "gputrace kernel t.bin");
    expect_in(ours.err, "install spirv-tools");
    expect_in(ours.out, " 2.5\n");
    expect_in(ours.out, " = OpExtInst f32 Sqrt %");
    expect_in(ours.out, " = OpAccessChain f32* %binding_0 0 %");
    save_text("ours", ours.out);
    cr_expect_str_eq(succeed("grep -o '\\(%%[0-9]* = \\)\\?Op[A-Za-z]*' ours"),
                     succeed("spirv-dis --raw-id k.spv | sed -n '/OpFunction /,$p' | "
                             "grep -o '\\(%%[0-9]* = \\)\\?Op[A-Za-z]*'"));
}

Test(kernel_text, a_finding_with_no_line_shows_the_instructions_around_it)
{
    compile_stripped("", "v[t] = sqrt(v[t] - 2.5);");
    succeed("gputrace capture --watch-nan -o t.bin -- client batch 1 1");
    const char *id = succeed("spirv-dis --raw-id k.spv | awk '/Sqrt/ { printf \"%%s\", $1 }'");
    const char *text = shell(NO_TOOLS "gputrace check t.bin").out;
    expect_in(text, format(" 2.5\n            > %s = OpExtInst f32 Sqrt %%", id));
    expect_in(text, "\n              OpStore %");

    cJSON *summary = report(0, "gputrace summary t.bin --json");
    expect_members(summary, format("findings.0.tag=sqrt %s; findings.0.file=null; findings.0.line=null", id));
    expect_in(member(summary, "findings.0.instruction"), format("%s = OpExtInst", id));
    cr_expect_str_eq(succeed("gputrace dump t.bin --format jsonl --where 'line > 0'"), "");
}

/* A store has no id of its own. This one follows another, which is harmless. */
Test(kernel_text, a_race_with_no_lines_shows_both_of_its_accesses)
{
    compile_stripped("shared float own[8], all;", "own[t] = 1.5; all = float(t) + 7.5; v[t] = own[t] + all;");
    succeed("gputrace run k.spv --groups 1 --buffer 0=zeros:32 --watch-races --watch-nan -o t.bin");
    const char *marked = succeed("gputrace summary t.bin | grep ' > '");
    const char *variable = succeed("spirv-dis --raw-id k.spv | awk '/OpVariable .* Workgroup/ { id = $1 } "
                                   "END { printf substr(id, 2) }'");
    expect_in(marked, format("> OpStore %%shared_%s %%", variable));
    cr_expect_eq(count_of(marked, format("%%shared_%s", variable)), count_of(marked, "\n"), "%s", marked);
}

Test(kernel_text, a_trace_of_the_first_release_has_its_source_but_no_module)
{
    expect_in(succeed("gputrace kernel \"$ROOT/tests/fixtures/v1.bin\" --dispatch 0"), "void main()");
    refuse("does not hold the SPIR-V",
           "gputrace kernel \"$ROOT/tests/fixtures/v1.bin\" --dispatch 0 -o k.spv");
    expect_in(succeed("gputrace kernel \"$ROOT/tests/fixtures/v1-recording\" --dispatch 0"), "OpFunctionEnd");
}

Test(kernel_text, findings_with_no_line_are_told_apart_by_their_kernels)
{
    compile_stripped("", "v[t] = sqrt(v[t] - 1.0);");
    succeed("mv k.spv first.spv");
    compile_stripped("", "v[t] = sqrt(v[t] - 2.0);");
    succeed("gputrace capture --watch-nan -o t.bin -- sh -c 'for k in first k; do "
            "gputrace run $k.spv --groups 1 --buffer 0=zeros:32 --max-entries 0 -o inner.bin; done'");
    expect_members(report(1, "gputrace check t.bin --json"),
                   "findings.0.count=8; findings.1.count=8; findings.1.dispatch=1");
}

/* Writes k.comp, in which only the second of two files called util.glsl makes a NaN, on its line 3. */
static void write_namesakes(void)
{
    require_device();
    succeed("mkdir a b");
    save_text("a/util.glsl", "float twice(float x) { return 2.0 * x; }\n");
    save_text("b/util.glsl", "float root(float x)\n{\n    return sqrt(x - 1.0);\n}\n");
    save_text("k.comp", "#version 450\n#extension GL_GOOGLE_include_directive : require\n"
                        "#include \"a/util.glsl\"\n#include \"b/util.glsl\"\n"
                        "layout(local_size_x = 8) in;\nlayout(binding = 0) buffer Data { float v[]; };\n"
                        "void main() { uint t = gl_GlobalInvocationID.x; v[t] = root(twice(v[t])); }\n");
}

static void expect_nan_in_second_namesake(void)
{
    expect_members(report(0, "gputrace summary t.bin --json"),
                   "findings.0.file=b/util.glsl; findings.0.line=3");
    expect_in(succeed("gputrace summary t.bin"), "return sqrt(x - 1.0);");
}

Test(kernel_text, included_files_with_one_name_are_told_apart)
{
    write_namesakes();
    succeed("glslc -g k.comp -o k.spv");
    succeed("gputrace run k.spv --groups 1 --buffer 0=zeros:32 --watch-nan -o t.bin");
    expect_nan_in_second_namesake();
}

Test(kernel_text, a_recording_of_run_has_the_files_as_they_were_written)
{
    write_namesakes();
    succeed("gputrace record -o rec -- gputrace run k.comp --groups 1 --buffer 0=zeros:32 -o /dev/null");
    expect_members(report(0, "gputrace summary rec --json"), "dispatch_list.0.kernel=k.comp");
    const char *text = succeed("gputrace kernel rec");
    expect_in(text, load("k.comp", NULL));
    expect_in(text, load("b/util.glsl", NULL));
    succeed("gputrace kernel rec -o saved.spv && spirv-val saved.spv");

    cr_expect_eq(shell("gputrace replay rec --watch-nan -o t.bin").status, 1);
    expect_nan_in_second_namesake();
}

/* Each line of the comment is 101 bytes, so an instruction would end inside a character. */
Test(kernel_text, a_recording_of_run_has_all_of_a_long_source)
{
    require_device();
    save_text("k.comp",
              "#version 450\nlayout(binding = 0) buffer Data { float v; };\nvoid main() { v = 1; }\n");
    succeed("yes \"//$(printf 'é%%.0s' $(seq 49))\" | head -6000 >> k.comp");
    succeed("gputrace record -o rec -- gputrace run k.comp --groups 1 --buffer 0=zeros:4 -o /dev/null");
    succeed("gputrace kernel rec | cmp - k.comp");
    succeed("gputrace kernel rec -o saved.spv && spirv-dis saved.spv | iconv -f utf-8 -t utf-8");
}
