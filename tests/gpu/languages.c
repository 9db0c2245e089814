/* The kernel headers for HLSL, OpenCL and CUDA. tests/languages/ has the same conformance kernel in each
 * language, and every one must log what the GLSL one does. */
#include "tests/support/kernel.h"

SUITE(languages);

#define LIBRARY "-I$ROOT/trace/include -L$BUILD/lib -lgputrace -Wl,-rpath,$BUILD/lib"
#define RUN_CONFORMANCE                                                                                      \
    "gputrace run $ROOT/tests/languages/conformance.%s --groups 2,2 --buffer 0=zeros:256 -o %s"

static bool is_sanitized(void)
{
    const char *sanitizers = getenv("SANITIZE");
    return sanitizers && *sanitizers;
}

/* The compiler's flags for an example host. A library that was built with a sanitizer needs it in the program
 * too. This also turns leak checks off, since the drivers leak. */
static const char *host_flags(void)
{
    setenv("ASAN_OPTIONS", "detect_leaks=0", true);
    return is_sanitized() ? "-fsanitize=$SANITIZE " LIBRARY : LIBRARY;
}

/* Checks the trace of a conformance kernel against the GLSL one's, and against known figures. */
static void expect_conformance(const char *trace)
{
    require_device();
    succeed(RUN_CONFORMANCE, "comp", "glsl.bin");
    expect_members(report(0, "gputrace diff glsl.bin %s --where 'tag != time' --json", trace),
                   "equal=true; differing=0; only_a=0; only_b=0");
    /* Thread 37 overflows a pass before the others, but thread 0's range watch comes later in the code. */
    expect_members(report(1, "gputrace check %s --json", trace),
                   "complete=true; findings.0.tag=spreads; findings.0.thread=37; findings.0.count=65");
    expect_members(report(0, "gputrace stats %s stats --json", trace), "count=128; max=63");
    expect_members(report(0, "gputrace stats %s time --json", trace), "count=64");
    expect_members(report(0, "gputrace dump %s --format jsonl --where 'tag == store && thread == 19'", trace),
                   "kind=shared; address=48; bytes=16; x=3; y=1");
    expect_members(report(0, "gputrace hist %s histogram --json", trace), "above=15; below=0");
}

Test(languages, hlsl_conforms)
{
    require_device();
    succeed(RUN_CONFORMANCE, "hlsl", "hlsl.bin");
    expect_conformance("hlsl.bin");
}

/* Runs a kernel through the example host into t.bin. Skips the test if there is no OpenCL. */
static void run_opencl(const char *source)
{
    if (shell("cc $ROOT/examples/opencl_host.c %s -lOpenCL -o host", host_flags()).status != 0)
        cr_skip_test("OpenCL is not installed");
    succeed("gputrace preprocess %s -o k.cl", source);
    struct result host = shell("POCL_CACHE_DIR=$SCRATCH ./host k.cl k.tags.json t.bin");
    if (strstr(host.err, "no OpenCL device"))
        cr_skip_test("%s", host.err);
    cr_assert(host.status == 0, "%s", host.err);
}

Test(languages, opencl_conforms)
{
    run_opencl("$ROOT/tests/languages/conformance.cl");
    expect_conformance("t.bin");
}

Test(languages, the_opencl_example_finds_its_logarithm_of_zero)
{
    run_opencl("$ROOT/examples/example.cl");
    expect_members(report(1, "gputrace check t.bin --json"),
                   "entries=64; findings.0.count=8; findings.0.line=8; findings.0.where=local.x == 0");
}

/* Compiles a CUDA kernel as C++ behind a shim, and runs it into k.bin. */
static void run_cuda_on_cpu(const char *source)
{
    succeed("gputrace preprocess %s -o k.cu && c++ -std=c++11 -Wall -Wextra -Werror -I. "
            "$ROOT/tests/languages/cuda_on_cpu.cpp -o cpu && ./cpu > k.bin",
            source);
}

Test(languages, the_logic_of_the_cuda_header_conforms_on_a_cpu)
{
    run_cuda_on_cpu("$ROOT/tests/languages/conformance.cu");
    expect_conformance("k.bin");
}

Test(languages, cuda_logs_half_and_bfloat16)
{
    save_text("half.cu",
              "#include \"gputrace.cuh\"\n"
              "__global__ void example(float *) {\n"
              "dbg(1, __half{0x7BFF}); dbg(2, __nv_bfloat16{0xC020});\n"
              "__half2 pair = {{0x3C00}, {0x7C00}}; dbg_nan(3, pair); dbg_stat(4, __half{1}); }\n");
    run_cuda_on_cpu("half.cu");
    const char *entry = "gputrace dump k.bin --format jsonl --where 'thread == 0 && tag == %d'";
    expect_members(report(0, "%s", format(entry, 1)), "type=f16; bits=31743; value=65504");
    expect_members(report(0, "%s", format(entry, 2)), "type=bf16; value=-2.5");
    expect_members(report(0, "%s", format(entry, 3)), "type=f16x2; kind=nan; value=[1,\"inf\"]");
    cr_expect_float_eq(number(report(0, "gputrace stats k.bin 4 --json"), "max"), 0x1p-24, 1e-14);
}

/* Compiles the example host with a kernel into cuda_host.o. Skips the test if there is no nvcc. */
static void compile_cuda(const char *source)
{
    if (shell("command -v nvcc").status != 0)
        cr_skip_test("nvcc is not installed");
    succeed("gputrace preprocess %s -o k.cu && nvcc -Werror all-warnings -I. -I$ROOT/trace/include -c "
            "$ROOT/examples/cuda_host.cu",
            source);
}

Test(languages, cuda_compiles)
{
    compile_cuda("$ROOT/examples/example.cu");
    save_text("half.cu", "#include <cuda_fp16.h>\n#include <cuda_bf16.h>\n#include \"gputrace.cuh\"\n"
                         "__global__ void k(__half2 *a, __nv_bfloat16 *b, DBG_PARAM) {\n"
                         "dbg(1, *a); dbg(2, a->x); dbg_nan(3, *b); dbg_stat(4, *b); }\n");
    expect_in(succeed("nvcc -ptx -I$ROOT/gpu/include half.cu -o /dev/stdout"), "atom.");
    expect_not_in(succeed("nvcc -ptx -I$ROOT/gpu/include -DGPUTRACE_DISABLE half.cu -o /dev/stdout"),
                  "atom.");
}

Test(languages, cuda_conforms_on_a_gpu)
{
    compile_cuda("$ROOT/tests/languages/conformance.cu");
    if (is_sanitized() || shell("nvidia-smi -L | grep GPU").status != 0)
        cr_skip_test("compiled, not run: it needs a CUDA device, and a build with no sanitizer");
    succeed("nvcc cuda_host.o -L$BUILD/lib -lgputrace -o host && "
            "LD_LIBRARY_PATH=$BUILD/lib:$LD_LIBRARY_PATH ./host k.tags.json t.bin");
    expect_conformance("t.bin");
}

/* What `gputrace preprocess` makes of the source, without the header that comes before it. */
static const char *preprocessed(const char *name, const char *source)
{
    const char *header = ends_with(name, ".cu") ? ".cuh" : strchr(name, '.');
    save_text(name, format("#include \"gputrace%s\"\n// mine\n%s", header, source));
    return succeed("gputrace preprocess %s -o out.txt && sed '1,/^.. mine/d' out.txt", name);
}

Test(languages, kernels_get_the_parameter_or_the_beginning_that_they_lack)
{
    const char *cuda = preprocessed("a.cu", "__global__ void a() {}\n"
                                            "__global__ void b(void);\n"
                                            "template <int N> __global__ void __launch_bounds__(f(N), 2)\n"
                                            "c(int (*p)[N], /* ) */ char q = ')') {}\n"
                                            "__global__ void d(int x, DBG_PARAM) {}\n"
                                            "__device__ void e(int x) {} // __global__ void f()\n");
    expect_in(cuda, "a(DBG_PARAM)");
    expect_in(cuda, "b(DBG_PARAM);");
    expect_in(cuda, "char q = ')', DBG_PARAM)");
    cr_expect_eq(count_of(cuda, "DBG_PARAM"), 4);
    expect_in(preprocessed("a.cl", "kernel void a(global int *p) {}\n"), "*p, DBG_PARAM)");

    const char *hlsl = preprocessed("a.hlsl", "[numthreads(1,1,1)] void a(uint3 g : SV_GroupID) {}\n"
                                              "[numthreads(1,1,1)] void b() { DBG_BEGIN(x, y) }\n");
    expect_in(hlsl, "a(uint3 g : SV_GroupID, uint gputrace_group_index : SV_GroupIndex) "
                    "{ DBG_BEGIN(g, gputrace_group_index);}");
    expect_in(hlsl, "b() { DBG_BEGIN(x, y) }");
}
