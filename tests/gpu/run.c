/* `gputrace run`, with its inputs, its filter and its errors; and `gputrace demo`. */
#include "tests/support/kernel.h"

SUITE(run);

#define RUN "gputrace run k.comp -o t.bin "

Test(run, buffers_and_constants_reach_the_kernel)
{
    save_bytes("in.bin", (float[]){1, 2, 3, 4}, 16);
    write_kernel(
        "local_size_x_id = 7",
        "layout(constant_id = 1) const float BIAS = 0; layout(set = 1, binding = 2) uniform U { vec4 u; };"
        "layout(binding = 0) buffer O { float o[]; };"
        "layout(push_constant) uniform P { int n; float scale; };",
        "o[t] = o[t] + u[t] * scale + n + BIAS + MORE;\ndbg(0, o[t]);");
    run_with("--groups 2 --spec 7=2 --spec 1=0.25 --buffer 1:2=in.bin --buffer 0=zeros:16 --buffer 9=zeros:4 "
             "--push i32:-3,f32:10 -DMORE=100 --repeat 2 --save 0=out.bin");
    cr_expect_arr_eq(load("out.bin", NULL), ((float[]){107.25f, 117.25f, 127.25f, 137.25f}), 16);
    expect_members(
        report(0, "gputrace dump t.bin --json --where 'dispatch == 1 && group == 1 && local == 1'"),
        "0.value=137.25");
}

Test(run, both_compilers_and_spirv_give_one_trace)
{
    run_body("dbg(\"twice\", 2 * t);", "--groups 2 --compiler glslc");
    succeed("GPUTRACE_COMPILER=glslangValidator gputrace run k.comp --groups 2 -o b.bin");
    succeed("gputrace diff t.bin b.bin");
    succeed("mkdir out && gputrace preprocess k.comp -o out/k.comp && glslc -O out/k.comp -o out/k.spv");
    succeed("rm k.comp && gputrace run out/k.spv --groups 2 -o c.bin");
    cr_expect_str_eq(succeed("gputrace dump c.bin"), succeed("gputrace dump t.bin"));
    expect_members(report(0, "gputrace dump c.bin --json"),
                   "127.tag=twice; 127.value=254; 127.file=k.comp; 127.line=5");
}

Test(run, only_keeps_what_where_would_select)
{
    static const char *const filters[] = {
        "thread in 100..299",
        "thread in 1 << 6..3 * 64 - 1 and not tag == a",
        "x >> 2 == 3 and 2 * (y - 5) < 7",
        "not (x < 3 or local.y / 2 > 2 or tag == b)",
        "group != 0 && x * 0x2000000000000000 > 1",
        "group == 4",
        "group.y == 1 && local.x >= 6",
        "x < 3 && y > 9 && tag == b",
        "tag != a",
        "local in 5..9 && (tag == a || tag == 7)",
        "x > 1000",
    };
    write_kernel("local_size_x = 8, local_size_y = 8", "", "dbg(\"a\", t); dbg(\"b\", t); dbg(7, t);");
    run_with("--groups 3,2");
    succeed("mv t.bin all.bin && gputrace preprocess k.comp -o k.pre.comp && glslc k.pre.comp -o k.pre.spv");
    for (size_t i = 0; i < COUNT_OF(filters); i++) {
        succeed("gputrace run k.pre.spv --groups 3,2 --max-entries 2000 --only '%s' -o t.bin", filters[i]);
        cr_expect_str_eq(succeed("gputrace dump t.bin --format csv"),
                         succeed("gputrace dump all.bin --format csv --where '%s'", filters[i]), "%s",
                         filters[i]);
    }
    expect_in(succeed("gputrace summary t.bin"), "--only excluded them");
    refuse("column 10: the device can apply only", RUN "--groups 1 --only 'x < 3 && value > 1'");
    static const char *const refused[] = {"x & 1 == 0", "x + y < 3", "not x in 2..3", "a > 3", "label == a"};
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        refuse("the device can apply only", RUN "--groups 1 --only '%s'", refused[i]);
    refuse("no tag called c", RUN "--groups 1 --only 'tag == c'");
}

Test(run, mistakes_get_one_clear_error_and_no_trace)
{
    require_device();
    write_kernel(
        "local_size_x = SIZE",
        "layout(binding = 3) buffer Weights { float w[]; }; layout(push_constant) uniform P { uint n; };",
        "dbg(0, w[t] + n);");
    static const struct {
        const char *error;
        const char *options;
    } cases[] = {
        {"binding 3 (Weights), which is missing: add --buffer 3=FILE", "--groups 1 --push u32:1"},
        {"4 bytes of push constants", "--groups 1 --buffer 3=zeros:256"},
        {"absent.bin: No such file", "--groups 1 --buffer 3=absent.bin"},
        {"--push \"u32:-1\": expected TYPE:VALUE", "--groups 1 --push u32:-1"},
        {"no constant with id 4", "--groups 1 --spec 4=1"},
        {"--groups \"0\"", "--groups 0"},
        {"cannot run the GLSL compiler nowhere", "--groups 1 --compiler nowhere"},
        {"groups along y is 4,000,000,000, over the limit of",
         "--groups 1,4000000000 --buffer 3=zeros:256 --push u32:1"},
        {"buffer 3 is 8,589,934,592, over the limit", "--groups 1 --buffer 3=zeros:8G --push u32:1"},
        {"no device matches \"abacus\". The devices are 0: ",
         "--groups 1 --buffer 3=zeros:4 --push u32:1 --device abacus"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        refuse(cases[i].error, RUN "-DSIZE=64 %s", cases[i].options);
    refuse("k.comp:3: error", RUN "--groups 1");
    refuse("no Vulkan device",
           "VK_ICD_FILENAMES=/dev/null " RUN "-DSIZE=64 --groups 1 --buffer 3=zeros:4 --push u32:1");
    refuse("not a whole SPIR-V module", "echo hello > k.spv; gputrace run k.spv --groups 1 -o t.bin");
    succeed("! ls t.bin*");
}

Test(run, too_many_entries_are_lowered_with_a_warning)
{
    write_kernel("local_size_x = 64", "", "dbg(0, t);");
    expect_in(run_with("--groups 1 --max-entries 100G"), "--max-entries was lowered to");
    expect_members(report(0, "gputrace check t.bin --json"), "entries=64");
}

/* The demo must have the findings that are `expected`, and its fixed variant none. It leaves bad.bin. */
static void check_demo(const char *name, const char *expected)
{
    require_device();
    struct result made =
        shell("gputrace demo %s -o bad.bin && gputrace demo %s --fixed -o good.bin", name, name);
    cr_assert(made.status == 0 && !*made.err, "%s", made.err);
    expect_members(report(1, "gputrace check bad.bin --json"), expected);
    expect_members(report(0, "gputrace check good.bin --json"), "findings=[]; complete=true");
    expect_members(report(1, "gputrace diff good.bin bad.bin --json"), "equal=false");
    succeed("gputrace demo %s -o again.bin && gputrace diff bad.bin again.bin", name);

    /* The bundled recording is of the kernel as it is now. Another device may round otherwise. */
    made = shell("VK_ICD_FILENAMES=/dev/null gputrace demo %s -o recorded.bin", name);
    expect_in(made.err, "using a bundled recording");
    succeed(
        "gputrace diff recorded.bin bad.bin --rtol 1e-3 --atol 1e-4 --where 'kind == value && value < 1e30'");
    expect_members(report(1, "gputrace check recorded.bin --json"), expected);
    cr_expect_str_eq(shell("gputrace check recorded.bin | grep source").out,
                     shell("gputrace check bad.bin | grep source").out);
}

Test(run, the_softmax_demo_overflows_in_the_last_key)
{
    check_demo("softmax", "findings.0.kind=nan; findings.0.tag=e; findings.0.count=64; "
                          "findings.0.where=local.x == 15 && y >= 48");
    const char *summary = succeed("gputrace summary bad.bin");
    expect_in(summary, "breakpoint hits");
    expect_in(summary, "failed asserts");
    expect_in(succeed("gputrace hist bad.bin prob"), "gathered on the device");
}

Test(run, the_gemm_demo_is_wrong_at_its_edge)
{
    check_demo("gemm", "findings.0.kind=assert; findings.0.count=240; findings.0.where=x >= 56");
}

Test(run, the_rmsnorm_demo_loses_a_lane)
{
    check_demo("rmsnorm", "findings.0.kind=assert; findings.0.count=32; findings.0.where=local.x == 31");
}
