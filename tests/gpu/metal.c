/* gputrace.metal. Its kernels run as C++, behind the shim in tests/languages/metal/, and are given to Apple's
 * compiler only where there is one. */
#include "tests/support/conformance.h"

SUITE(metal_header);

#define CONFORMANCE "$ROOT/tests/languages/conformance.metal"
#define PORTED      "$ROOT/tests/languages/metal/ported.metal"

enum { BUFFER_WORDS = 1 << 19 };

/* Compiles the kernel into ./cpu, which takes a buffer on standard input. */
static void compile_for_cpu(const char *source, const char *flags)
{
    succeed(
        "gputrace preprocess %s -o k.metal\n"
        "sed -E -i 's/^const (uint3?) (\\w+) \\[\\[(\\w+)\\]\\];/const \\1 \\&\\2 = builtin::\\3;/' k.metal\n"
        "c++ -std=c++14 -pedantic -Wall -Werror -Wno-attributes %s -I. -I$ROOT/tests/languages/metal "
        "$ROOT/tests/languages/metal/on_cpu.cpp -o cpu",
        source, flags);
}

/* Saves a buffer that has these first two words, and then zeros. */
static void save_buffer(const char *path, size_t words, uint32_t first, uint32_t second)
{
    uint32_t *buffer = keep(calloc(words, sizeof *buffer));
    buffer[0] = first;
    buffer[1] = second;
    save_bytes(path, buffer, words * sizeof *buffer);
}

/* Runs the kernel into k.bin, with the buffer that docs/metal.md has a host make. */
static void run_on_cpu(const char *source, const char *flags)
{
    compile_for_cpu(source, flags);
    save_buffer("fresh.bin", BUFFER_WORDS, 4 * BUFFER_WORDS, 0);
    succeed("./cpu < fresh.bin > k.bin");
}

static void run_body_on_cpu(const char *body, const char *flags)
{
    save_text("body.metal", format("#include \"gputrace.metal\"\n"
                                   "kernel void example(device float *, uint2 at) {\n%s }\n",
                                   body));
    run_on_cpu("body.metal", flags);
}

Test(metal_header, conforms_on_a_cpu)
{
    run_on_cpu(CONFORMANCE, "");
    expect_conformance("k.bin");
    const char *located = "value == y * 16 + x && group.x == x / 8 && local.y == y % 2 && lane == local % 4";
    expect_members(report(0, "gputrace stats k.bin uint --json --where '%s'", located), "count=64");
}

Test(metal_header, compiles_with_apples_compiler)
{
    if (shell("xcrun metal --version").status != 0)
        cr_skip_test("there is no `xcrun metal`");
    succeed("gputrace preprocess " CONFORMANCE " -o a.metal; xcrun metal -std=metal3.1 -c a.metal\n"
            "gputrace preprocess " PORTED " -o b.metal; xcrun metal -std=metal3.0 -c b.metal\n"
            "xcrun metal -std=metal3.1 -c b.metal; xcrun metallib a.air b.air -o both.metallib");
}

/* Checks what ported.metal logged under the tags from `base` on. */
static void expect_ported_calls(int base)
{
    const char *stats = "gputrace stats k.bin %d --json --size 16x4 --where '%s'";
    expect_members(report(0, "%s", format(stats, base, "value * 2 == thread")), "count=64");
    expect_members(report(0, "%s", format(stats, base + 1, "thread % 8 == 1")), "count=8; min=-1; max=57");
    expect_members(report(0, "gputrace stats k.bin %d --json", base + 6), "count=64; max=31.5; mean=15.75");
    expect_members(report(0, "gputrace hist k.bin %d --json", base + 7), "above=15; below=0");

    const char *check = "gputrace check k.bin --json --size 16x4 --where 'tag == %d'";
    expect_members(report(1, "%s", format(check, base + 2)), "findings.0.count=4; findings.0.where=x == 3");
    expect_members(report(1, "%s", format(check, base + 4)), "findings.0.kind=assert; findings.0.thread=62");
    expect_members(report(1, "%s", format(check, base + 5)), "findings.0.kind=break; findings.0.thread=9");
}

Test(metal_header, takes_every_call_of_metal_debug_even_before_metal_3_1)
{
    run_on_cpu(PORTED, "-D__METAL_VERSION__=240");
    expect_ported_calls(0);
    expect_ported_calls(100);
    expect_members(report(1, "gputrace check k.bin --json --where 'tag == range'"),
                   "complete=true; findings.0.count=5; findings.0.file=ported.metal; findings.0.line=22");
}

Test(metal_header, metal_debugs_switch_removes_every_call)
{
    run_on_cpu(PORTED, "-DMETAL_DEBUG_DISABLE -Wno-unused");
    succeed("cmp fresh.bin k.bin");
}

Test(metal_header, a_buffer_that_is_not_ours_is_left_as_it_is)
{
    const uint32_t float_one = 0x3F800000;
    save_buffer("metal-debug.bin", 4 * 100 + 1541, 0, 100);
    save_buffer("metal-debug-used.bin", 4 * 100000 + 1541, 90000, 100000);
    save_buffer("floats.bin", 1024, float_one, float_one);
    save_buffer("zeros.bin", 1024, 0, 0);
    save_text("unbound.bin", "");
    static const char *const kernels[] = {CONFORMANCE, PORTED};
    for (size_t i = 0; i < COUNT_OF(kernels); i++) {
        compile_for_cpu(kernels[i], "");
        succeed("for buffer in *.bin; do ./cpu < $buffer > after; cmp $buffer after; done");
    }
    expect_in(shell("gputrace check metal-debug.bin").out, "the buffer was not bound");
}

/* dispatchThreads cuts the last threadgroups short. Both kinds of call give a thread the same number. */
Test(metal_header, a_grid_need_not_be_of_whole_groups)
{
    run_body_on_cpu("uint tid = at.y * 13 + at.x; dbg(tid, 1, tid); dbg(1, tid); dbg_check(2, at.x < 12);",
                    "-DWIDTH=13");
    expect_members(report(0, "gputrace stats k.bin 1 --json --where 'value == thread'"), "count=104");
    expect_members(report(0, "gputrace dump k.bin --json --where 'tag == 2 && group == 3 && local == 12'"),
                   "0.x=12; 0.y=3; 0.thread=51");
}

Test(metal_header, logs_each_type_with_its_own_bits)
{
    run_body_on_cpu(
        "if (at.x + at.y > 0) return;\n"
        "dbg(1, half{0x7BFF}); dbg(2, bfloat{0xC020}); dbg(3, char2(-128, 1)); dbg(4, ushort(65535));\n"
        "dbg(5, long3(-1, 1L << 40, 2)); dbg(6, bool2(true, false));\n"
        "dbg_nan(7, half3(half{0}, half{0}, half{0x7C00})); dbg_nan(8, half{0x7BFF});\n"
        "dbg_watch_range(8, half{0x3C00}, 1, 1.5f); dbg_watch_range(8, 3u, -1, 3);\n"
        "dbg_watch_range(9, int2(1, 5), int2(0, 0), int2(9, 4));",
        "");
    const cJSON *entries = report(0, "gputrace dump k.bin --json");
    expect_members(entries,
                   "0.type=f16; 0.value=65504; 1.type=bf16; 1.value=-2.5; 2.type=i8x2; 2.value=[-128,1];"
                   "3.type=u16; 3.value=65535; 4.value=[-1,1099511627776,2]; 5.type=boolx2;"
                   "6.tag=7; 6.type=f16x3; 7.tag=9; 7.kind=range");
    cr_expect_eq(cJSON_GetArraySize(entries), 8);
}

Test(metal_header, a_short_form_without_its_parameter_names_what_is_missing)
{
    save_text("k.metal", "#include \"gputrace.metal\"\nvoid helper(uint tid) { dbg(tid, 1, 2); }\n");
    struct result result = shell("c++ -fsyntax-only -D__METAL_VERSION__=300 -I$ROOT/gpu/include "
                                 "-I$ROOT/tests/languages/metal -x c++ k.metal");
    cr_expect_neq(result.status, 0);
    expect_in(result.err, "gputrace_DBG_PARAM_is_missing");
}

Test(metal_header, preprocess_adds_the_buffer_to_each_kernel_that_logs_and_lacks_it)
{
    const char *code = preprocessed(
        "a.metal", "kernel void a(uint i [[thread_position_in_grid]]) { dbg(i, 1, 2); }\n"
                   "[[kernel, max_total_threads_per_threadgroup(64)]] void b() { f(DBG_ARG); }\n"
                   "template <class T> [[kernel]] void c(device T *p) { dbg_nan(1, *p); }\n"
                   "template [[host_name(\"c2\")]] kernel void c<vec<float, 2>>(device float2 *);\n"
                   "template [[host_name(\"c3\")]] [[kernel]] decltype(c<half>) c<half>;\n"
                   "#define MAKE(T) kernel void add_##T(device T *q) { dbg(1, *q); }\n"
                   "kernel void own(device uint *log [[ buffer(30) ]]) { dbg(1, 2); }\n"
                   "kernel void named(device uint *log [[buffer(LOG)]]) { dbg_printf(log, 0, 1, 2); }\n"
                   "template <class T> kernel void silent(device T *p) { p[0] = 1; }\n"
                   "template kernel void silent<int>(device int *);\n"
                   "fragment float4 e(float4 p [[position]]) { return p; }\n");
    expect_in(code, "grid]], DBG_PARAM)");
    expect_in(code, "(64)]] void b(DBG_PARAM)");
    expect_in(code, "T *p, DBG_PARAM)");
    expect_in(code, "float2 *, DBG_PARAM);");
    expect_in(code, "T *q, DBG_PARAM)");
    cr_expect_eq(count_of(code, "DBG_PARAM"), 5);
    refuse("a.metal is Metal", "gputrace run a.metal --groups 1 -o t.bin");
}

Test(metal_header, preprocess_numbers_the_tags_of_every_form_and_no_other_string)
{
    const char *code = preprocessed(
        "a.metal", "#define LOG(t, name, v) dbg(t, name, v)\n"
                   "#define DEFINE(name, T) [[host_name(name)]] void f(T v) { dbg(\"one\", T(v)); }\n"
                   "DEFINE(\"kept\", float)\n"
                   "void g() { dbg(tid, \"two\", v); dbg_printf_if(buf, a < b, tid, \"three\", v); LOG(tid, "
                   "\"four\", v); }\n");
    expect_in(code, "\"kept\"");
    cr_expect_eq(count_of(code, "\""), 2);
    expect_in(load("out.tags.json", NULL), ":\"four\"");
}

/* As a condition, a tag's number would always be true. The compiler refuses the string instead. */
Test(metal_header, a_string_in_place_of_a_condition_is_not_numbered)
{
    const char *code = preprocessed(
        "a.metal", "void f() { dbg_assert(i < 3, \"a\"); dbg_if(\"b\", c, v); dbg_stats(v, \"c\"); }\n");
    cr_expect_eq(count_of(code, "\""), 6);
}
