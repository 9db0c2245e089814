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
