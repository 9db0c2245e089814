/* The pass that turns debugPrintfEXT and HLSL's printf into entries, on kernels that run. Messages are
 * checked against the C library's. */
#include "tests/support/kernel.h"

SUITE(printf);

/* Runs a kernel with groups of 8 into t.bin. The body starts on line 5, and `t` in it is the thread's x. */
static void run_prints(const char *body, const char *options)
{
    save_text("k.comp",
              format("#version 450\n"
                     "#extension GL_EXT_debug_printf : require\n"
                     "#extension GL_EXT_shader_explicit_arithmetic_types : require\n"
                     "layout(local_size_x = 8) in; void main() { uint t = gl_GlobalInvocationID.x;\n"
                     "%s\n}\n",
                     body));
    run_with("%s", options);
}

Test(printf, each_argument_is_an_entry_with_thread_line_and_message)
{
    run_prints("debugPrintfEXT(\"loss=%f step=%d\\n\", t * 0.25, -int(t));\n"
               "if (t == 9) debugPrintfEXT(\"got here\");",
               "--groups 2");
    cJSON *entries = report(0, "gputrace dump t.bin --json --where 'thread == 9'");
    cr_expect(length(entries, "") == 3);
    expect_members(entries, "0.tag=loss; 0.type=f32; 0.value=2.25; 0.file=k.comp; 0.line=5;"
                            "0.message=loss=2.250000 step=-9; 1.tag=step; 1.type=i32; 1.value=-9;"
                            "1.message=loss=2.250000 step=-9; 2.tag=got here; 2.line=6; 2.message=got here");
    expect_members(report(0, "gputrace stats t.bin step --json"), "count=16; min=-15; max=0");
    expect_members(report(0, "gputrace grid t.bin loss --json"), "values.0.6=1.5");
    /* `step` comes later in the same printf. */
    expect_members(report(0, "gputrace summary t.bin --json --where 'tag == loss && @step == -4'"),
                   "entries=1; tags.0.min=1");
}

Test(printf, types_come_from_the_module_and_are_exact)
{
    run_prints("debugPrintfEXT(\"a=%lu b=%ld c=%d d=%u e=%d f=%f g=%.11f h=%v3f i=%v4lu j=%d\", "
               "0xFFFFFFFFFFFFFFFFul, -9007199254740993l, int8_t(-3), uint8_t(200), int16_t(-300), "
               "float16_t(65504), 1.23456789012lf, vec3(1, 2, 3), u64vec4(1, 2, 3, 1ul << 40), true);",
               "--groups 1");
    const char *text = succeed("gputrace dump t.bin --format jsonl --where 'thread == 0'");
    static const char *const expected[] = {"\"u64\",\"value\":18446744073709551615",
                                           "\"i64\",\"value\":-9007199254740993",
                                           "\"i8\",\"value\":-3",
                                           "\"u8\",\"value\":200",
                                           "\"i16\",\"value\":-300",
                                           "\"f16\",\"value\":65504.0",
                                           "\"f64\",\"value\":1.23456789012",
                                           "\"f32x3\",\"value\":[1.0,2.0,3.0]",
                                           "\"u64x4\",\"value\":[1,2,3,1099511627776]",
                                           "\"bool\",\"value\":true"};
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        expect_in(text, expected[i]);
    expect_in(text, "a=18446744073709551615 b=-9007199254740993 c=-3 d=200 e=-300 f=65504.000000 "
                    "g=1.23456789012 h=1.000000, 2.000000, 3.000000 i=1, 2, 3, 1099511627776 j=1");
}

#define FLAGS "[%5d] [%-6u] [%08x] [%X] [%#o] [%+.2f] [%10.3e] [%g] [%a] 100%%"

Test(printf, flags_widths_and_precisions_are_those_of_c)
{
    run_prints("debugPrintfEXT(\"" FLAGS "\", -4, 5u, 255u, 0xBEEFu, 8u, 0.5, 1536.0, 0.125, 3.0);",
               "--groups 1");
    cr_expect_str_eq(member(report(0, "gputrace dump t.bin --json"), "0.message"),
                     format(FLAGS, -4, 5u, 255u, 0xBEEFu, 8u, 0.5, 1536.0, 0.125, 3.0));
}

Test(printf, a_format_that_does_not_fit_its_arguments_loses_nothing)
{
    run_prints("debugPrintfEXT(\"p = (%d, %d) %s %n %999999999d\", 1.5, 2);"
               "debugPrintfEXT(\"\\033[2J\", 7u, 8u);",
               "--groups 1");
    expect_members(
        report(0, "gputrace dump t.bin --json --where 'thread == 0'"),
        "0.tag=p; 0.value=1.5; 1.tag=p_1; 1.value=2; 2.tag=arg; 2.value=7; 3.tag=arg_1; 3.value=8");
    const char *text = succeed("gputrace dump t.bin");
    expect_in(text, "p = (1.5, 2)");
    expect_not_in(text, "\033");
}

Test(printf, a_message_is_kept_or_dropped_whole)
{
    run_prints("debugPrintfEXT(\"a=%u b=%u c=%u\", t, t, t);", "--groups 8 --max-entries 100");
    expect_members(
        report(0, "gputrace summary t.bin --json"),
        "entries=99; dropped=93; complete=false; tags.0.count=33; tags.0.dropped=31; tags.2.count=33;"
        "tags.2.dropped=31");
}

Test(printf, only_can_keep_one_argument_of_a_message)
{
    run_prints("debugPrintfEXT(\"a=%u b=%u\", t, t + 1); debugPrintfEXT(\"c=%u\", t);",
               "--groups 2 --only 'tag == b && thread < 3'");
    expect_members(report(0, "gputrace stats t.bin b --json"), "count=3; max=3");
    refuse("no tag", "gputrace stats t.bin c");
}

Test(printf, two_runs_diff_by_argument)
{
    run_prints("debugPrintfEXT(\"loss=%f step=%u\", t * 0.5, t);", "--groups 4");
    succeed("mv t.bin a.bin");
    run_prints("debugPrintfEXT(\"step %u, loss: %g\", t, t * 0.5 + (t % 8 == 7 ? 1 : 0));", "--groups 4");
    expect_members(report(1, "gputrace diff a.bin t.bin --json"),
                   "compared=64; differing=4; first.tag=loss; first.thread=7; where=local.x == 7");
}

Test(printf, hlsl_has_it_too)
{
    require_device();
    save_text("k.hlsl", "[numthreads(4, 1, 1)]\n"
                        "void main(uint3 id : SV_DispatchThreadID) {\n"
                        "    printf(\"half=%f\", id.x / 2.0);\n"
                        "}\n");
    succeed("glslangValidator -D -V -g -S comp -e main k.hlsl -o k.spv && gputrace run k.spv --groups 2 -o "
            "t.bin");
    expect_members(report(0, "gputrace dump t.bin --json"),
                   "7.thread=7; 7.tag=half; 7.value=3.5; 7.file=k.hlsl; 7.line=3; 7.message=half=3.500000");
}

Test(printf, it_keeps_its_order_among_header_calls)
{
    save_text("k.comp", "#version 450\n#extension GL_EXT_debug_printf : require\n#include \"gputrace.glsl\"\n"
                        "layout(local_size_x = 2) in;\nvoid main() {\n"
                        "dbg(\"one\", 1);\ndebugPrintfEXT(\"two=%d\", 2);\ndbg(\"three\", 3);\n}\n");
    run_with("--groups 1");
    expect_members(report(0, "gputrace dump t.bin --json --where 'thread == 1'"),
                   "0.tag=one; 0.line=6; 1.tag=two; 1.line=7; 1.file=k.comp; 2.tag=three; 2.line=8");
}

/* The validation layer documents %ul and %lx as hexadecimal, and %lu as decimal. */
Test(printf, longs_in_hexadecimal_and_pointers)
{
    save_text("k.comp",
              "#version 450\n#extension GL_EXT_debug_printf : require\n"
              "#extension GL_EXT_buffer_reference : require\n#extension GL_ARB_gpu_shader_int64 : require\n"
              "layout(buffer_reference) buffer R { uint x; };\n"
              "void main() { uint64_t a = 0xAB00000010ul;\n"
              "debugPrintfEXT(\"a=%ul b=%lu c=%p d=%p\", a, a, a, R(a)); }\n");
    run_with("--groups 1 --target-env vulkan1.2");
    expect_members(
        report(0, "gputrace dump t.bin --json"),
        "0.message=a=ab00000010 b=734439407632 c=0xab00000010 d=0xab00000010; 3.value=734439407632");
    expect_members(report(0, "gputrace summary t.bin --json"), "notes=[]");
}

Test(printf, a_format_that_does_not_fit_gets_a_note)
{
    run_prints("debugPrintfEXT(\"a=%d\", 0.5);\ndebugPrintfEXT(\"b=%f c=%f\", 1.0);\n"
               "debugPrintfEXT(\"d=%u e=%v2f\", t, vec3(1));\ndebugPrintfEXT(\"f=%u 100%%\", t);",
               "--groups 1");
    const char *notes = member(report(0, "gputrace summary t.bin --json"), "notes");
    expect_in(notes, "k.comp:5 does not fit argument 1: it asks for an integer");
    expect_in(notes, "k.comp:6 has 2 conversions for 1 argument");
    expect_in(notes, "k.comp:7 does not fit argument 2: it asks for a vector of another size");
    expect_not_in(notes, "k.comp:8");
}

Test(printf, messages_are_printed_once_each_as_their_author_wrote_them)
{
    run_prints("for (int i = 0; i < 2; i++) debugPrintfEXT(\"t=%u i=%d x=%.2f\\n\", t, -i, t / 8.0);\n"
               "if (t == 1) debugPrintfEXT(\"two\\n\\tlines, 100%%\");",
               "--groups 1");
    const char *expected = "";
    for (int t = 0; t < 8; t++) {
        for (int i = 0; i < 2; i++)
            expected = format("%st=%d i=%d x=%.2f\n", expected, t, -i, t / 8.0);
        expected = format("%s%s", expected, t == 1 ? "two\n\tlines, 100%\n" : "");
    }
    cr_expect_str_eq(succeed("gputrace dump t.bin --format messages"), expected);

    /* Any one of its arguments selects a message. */
    cr_expect_str_eq(succeed("gputrace dump t.bin --format messages --where 'thread == 2 && tag == i'"),
                     "t=2 i=0 x=0.25\nt=2 i=-1 x=0.25\n");
    cr_expect_str_eq(succeed("gputrace dump t.bin --format messages --where "
                             "'thread == 2 && (tag == t && iter == 0 || tag == i && iter == 1)'"),
                     "t=2 i=0 x=0.25\nt=2 i=-1 x=0.25\n");
    refuse("neither --fold", "gputrace dump t.bin --format messages --fold");
}

Test(printf, a_trace_with_no_messages_says_so)
{
    run_body("dbg(\"x\", t); dbg_assert(\"three\", t != 3u);", "--groups 1");
    struct result result = shell("gputrace dump t.bin --format messages");
    cr_expect_str_eq(result.out, "");
    expect_in(result.err, "has no printf messages");
}
