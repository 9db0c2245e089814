/* The NaN watch, on small kernels that run. Inputs come from a buffer, so that no compiler can fold the
 * operations away. */
#include "tests/support/kernel.h"

#include <math.h>

SUITE(watch_nan);

enum { THREADS = 64 };

static float inputs[THREADS];

/* Sets the inputs from `first_odd` to `last_odd` to `odd`, and the others to `usual`. */
static void fill(float usual, size_t first_odd, size_t last_odd, float odd)
{
    for (size_t i = 0; i < THREADS; i++)
        inputs[i] = i >= first_odd && i <= last_odd ? odd : usual;
}

/* Runs a kernel under the watch, checks that its outputs are those of a plain run, and returns the summary.
 * The body starts on line 5. It reads the inputs from v[], and writes o[], h[] or u[]. */
static cJSON *watch(const char *body)
{
    save_bytes("in.bin", inputs, sizeof inputs);
    save_text(
        "k.comp",
        format(
            "#version 450\n"
            "#extension GL_EXT_shader_explicit_arithmetic_types : require\n"
            "layout(local_size_x = 64) in; layout(binding = 0) buffer In { float v[]; }; shared float s[64];"
            "layout(binding = 1) buffer Out { float o[64]; uint u[64]; %s };\n"
            "void main() { uint t = gl_GlobalInvocationID.x;\n%s\n}\n",
            strstr(body, "h[") ? "float16_t h[64];" : "", body));
    run_with("--groups 1 --buffer 0=in.bin --buffer 1=zeros:1K --save 1=watched.bin --watch-nan");
    succeed("gputrace run k.comp --groups 1 --buffer 0=in.bin --buffer 1=zeros:1K --save 1=plain.bin "
            "--max-entries 0 -o /dev/null && cmp watched.bin plain.bin");
    return report(0, "gputrace summary t.bin --json");
}

/* The start of a softmax over rows of 8. SwiftShader's exp() turns a NaN into an infinity, so a division here
 * would make a second NaN. */
static const char softmax[] = "float top = v[t & 56];\n"
                              "for (uint i = 1; i < 8; i++) top = max(top, v[(t & 56) + i]);\n"
                              "float e = exp(v[t] - top);\n"
                              "o[t] = (e + 1) * 2;";

Test(watch_nan, a_fully_masked_softmax_row_gives_a_nan_at_the_subtraction)
{
    fill(1, 15, 23, -INFINITY); /* one masked element in row 1 is harmless */
    cJSON *summary = watch(softmax);
    cr_expect(length(summary, "findings") == 1);
    expect_members(summary,
                   "findings.0.kind=nan; findings.0.tag=sub; findings.0.file=k.comp; findings.0.line=7;"
                   "findings.0.count=8; findings.0.thread=16; findings.0.where=x / 8 == 2;"
                   "findings.0.message=-inf - -inf gives nan");
    expect_in(succeed("gputrace summary t.bin"), "float e = exp(v[t] - top);");
}

Test(watch_nan, a_gelu_that_overflows_inside_and_ends_finite_is_clean)
{
    fill(1, 32, 63, 100);
    cr_expect(length(watch("o[t] = 0.5 * v[t] * (2 - 2 / (exp(2 * v[t]) + 1));"), "findings") == 0);
    expect_members(watch("o[t] = exp(2 * v[t]) + 1;"),
                   "findings.0.tag=exp; findings.0.count=32; findings.0.message=exp(200.0) gives inf");
}

Test(watch_nan, a_sum_narrowed_to_a_half_overflows_at_the_conversion)
{
    fill(1, 37, 37, 32768); /* SwiftShader packs anything larger than twice this as a NaN */
    static const char *const stores[] = {"u[t] = packHalf2x16(vec2(0, sum));", "h[t] = float16_t(sum);"};
    for (size_t i = 0; i < COUNT_OF(stores); i++) {
        cJSON *summary = watch(format("float sum = v[t] + v[t];\n%s", stores[i]));
        cr_expect(length(summary, "findings") == 1);
        expect_members(summary, "findings.0.tag=convert; findings.0.line=6; findings.0.thread=37;"
                                "findings.0.count=1; findings.0.value=inf");
        expect_in(member(summary, "findings.0.message"), "65536.0");
    }
}

Test(watch_nan, a_loaded_nan_is_reported_at_the_load_alone)
{
    fill(1, 5, 5, NAN);
    cJSON *summary = watch("float x = v[t];\no[t] = sqrt(x * 2 + 1);");
    cr_expect(length(summary, "findings") == 1);
    expect_members(summary, "findings.0.tag=load; findings.0.line=5; findings.0.where=thread == 5");
    expect_in(member(summary, "findings.0.message"), "binding 0 (In)");
}

Test(watch_nan, an_infinity_that_was_only_loaded_is_no_finding)
{
    fill(1, 0, 9, -INFINITY);
    cr_expect(length(watch("o[t] = v[t] * 2 + 1;"), "findings") == 0);
}

Test(watch_nan, an_overflow_that_spreads_through_shared_memory_comes_first)
{
    fill(1, 37, 37, 1e30f);
    cJSON *summary = watch("s[t] = v[t] * v[t]; barrier();\n"
                           "float sum = 0; for (uint i = 0; i < 64; i++) sum += s[i];\n"
                           "o[t] = s[37] / sum;");
    expect_members(summary, "findings.0.tag=mul; findings.0.line=5; findings.0.where=thread == 37;"
                            "findings.1.tag=div; findings.1.line=7; findings.1.count=64");
}

Test(watch_nan, repeats_are_counted_and_not_stored)
{
    fill(1, 3, 4, -1);
    expect_members(watch("for (uint i = 1; i <= 1000; i++) o[t] = sqrt(v[t] * i);"),
                   "entries=2; findings.0.count=2000; findings.0.message=sqrt(-1.0) gives nan");
}

Test(watch_nan, an_overflow_counts_when_it_is_stored_as_the_bits_of_an_integer)
{
    fill(1, 37, 37, 100);
    expect_members(watch("u[t] = floatBitsToUint(exp(v[t]));"),
                   "findings.0.tag=exp; findings.0.thread=37; findings.0.count=1; findings.0.value=inf");
}

Test(watch_nan, vectors_matrices_and_doubles_are_watched)
{
    fill(1, 9, 9, 0);
    expect_members(watch("o[t] = normalize(vec3(v[t])).y;"), "findings.0.tag=normalize; findings.0.thread=9");
    expect_members(watch("o[t] = (vec3(1, v[t], 1) / vec3(2, v[t] * v[0], 3)).y;"),
                   "findings.0.message=0.0 / 0.0 gives nan");
    expect_members(watch("o[t] = (mat2(1 / v[t]) * vec2(v[t] * v[0], 1)).x;"),
                   "findings.0.tag=div; findings.1.tag=matmul; findings.1.thread=9");
    expect_members(watch("o[t] = float(sqrt(double(v[t]) - 1));"), "findings.0.message=sqrt(-1.0) gives nan");
}

Test(watch_nan, without_debug_information_the_instruction_is_named)
{
    fill(1, 16, 23, -INFINITY);
    watch(softmax);
    succeed("glslc -O k.comp -o k.spv && "
            "gputrace run k.spv --groups 1 --buffer 0=in.bin --buffer 1=zeros:1K --watch-nan -o t.bin");
    const char *id = succeed("spirv-dis --raw-id k.spv | awk '$3 == \"OpFSub\" { printf \"%%s\", $1 }'");
    expect_members(report(1, "gputrace check t.bin --json"),
                   format("findings.0.tag=sub %s; findings.0.line=null", id));
}

Test(watch_nan, the_arithmetic_of_the_header_is_not_watched)
{
    write_kernel("local_size_x = 64", "layout(binding = 0) buffer In { float v[]; };",
                 "dbg_histogram(1, v[t], v[0], v[1]); dbg_stats(2, v[t]);");
    run_with("--groups 1 --buffer 0=zeros:256 --watch-nan");
    expect_members(report(0, "gputrace check t.bin --json"), "entries=0");
}
