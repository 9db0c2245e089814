/* The kernel headers for HLSL, OpenCL, CUDA and HIP. */
#include "tests/support/conformance.h"

SUITE(languages);

#define LIBRARY "-I$ROOT/trace/include -L$BUILD/lib -lgputrace -Wl,-rpath,$BUILD/lib"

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

Test(languages, hlsl_conforms)
{
    run_conformance("hlsl", "hlsl.bin");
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

/* PoCL has no groups of unequal size, so the kernel redefines get_local_size() as it would be if the last
 * group along x had 5 threads. */
Test(languages, opencl_numbers_threads_by_the_enqueued_group_size)
{
    save_text("uneven.cl",
              "#define get_local_size(axis) (axis == 0 && get_group_id(0) == 1 ? 5 : get_local_size(axis))\n"
              "#include \"gputrace.cl\"\n"
              "kernel void example(global float *data) {\n"
              "    dbg(1, __OPENCL_C_VERSION__);\n"
              "    if (get_global_id(0) < 13) dbg(2, (int)(get_global_id(1) * 16 + get_global_id(0))); }\n");
    run_opencl("uneven.cl");
    if (number(report(0, "gputrace stats t.bin 1 --json"), "max") < 200)
        cr_skip_test("the device compiles OpenCL C 1");
    expect_members(report(0, "gputrace stats t.bin 2 --json --where 'value == thread'"), "count=52");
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

/* The shim's warps have 4 lanes. A reader that was not told would take them to have 32. */
Test(languages, cuda_records_the_size_of_a_warp)
{
    run_cuda_on_cpu("$ROOT/examples/example.cu");

    expect_members(report(0, "gputrace stats k.bin log --json --where 'lane == local %% 4'"), "count=64");
}

/* The kernel logs what becomes of an address after 300 calls, as the header would have it on each target. */
Test(languages, calls_are_counted_in_a_pointer_only_where_its_top_bits_are_spare)
{
    static const struct {
        const char *macros, *address, *calls;
    } targets[] = {
        {"#define __CUDA_ARCH__ 900", "0x00007f1234567800", "300"},
        {"#define __AMDGCN__", "0xffff800012345600", "300"},
        {"#define __x86_64__\n#define __SPIRV__", "0xff00000012345600", "0"},
        {"#define __SPIR__", "0xff00000012345600", "0"},
        {"#define __aarch64__", "0xb400007012345600", "0"},
    };
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        save_text("top.cu", format("#undef __x86_64__\n%s\n#include \"gputrace.cuh\"\n"
                                   "__global__ void example(float *) {\n"
                                   "void *address = (void *)%s, *p = address;\n"
                                   "for (int i = 0; i < 300; i++) gputrace_step(p);\n"
                                   "gputrace_site site = gputrace_site_at(p, 0, 0);\n"
                                   "dbg_check(1, site.words == address); dbg(2, site.calls); }\n",
                                   targets[i].macros, targets[i].address));
        run_cuda_on_cpu("top.cu");
        succeed("gputrace check k.bin");
        cr_expect_str_eq(member(report(0, "gputrace stats k.bin 2 --json"), "max"), targets[i].calls);
    }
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

Test(languages, one_call_costs_cuda_at_most_32_registers)
{
    compile_cuda("$ROOT/examples/example.cu");
    const char *used =
        succeed("for gpu in sm_75 sm_90; do nvcc -arch=$gpu -Xptxas -v -cubin k.cu 2>&1; done | "
                "sed -n 's/.*Used \\([0-9]*\\) registers.*/\\1/p' | sort -n | tail -1");
    cr_assert_str_not_empty(used);
    cr_expect_leq(strtol(used, NULL, 10), 32);
}

#define HIPCC "hipcc --offload-arch=gfx90a -Wall -Werror -Wno-unused-command-line-argument "

static void require_hipcc(void)
{
    if (shell("command -v hipcc").status != 0)
        cr_skip_test("hipcc is not installed");
}

/* The machine code of a kernel for gfx90a. */
static const char *hip_assembly(const char *source)
{
    require_hipcc();
    return succeed("gputrace preprocess %s -o k.hip && " HIPCC "--cuda-device-only -S k.hip -o -", source);
}

Test(languages, hip_compiles_every_call_and_the_example_host)
{
    require_hipcc();
    succeed("gputrace preprocess $ROOT/tests/languages/conformance.cu -o k.cu\n"
            "sed s/cuda/hip/g $ROOT/examples/cuda_host.cu > host.hip\n" HIPCC
            "-I$ROOT/trace/include -c host.hip");
    expect_in(succeed("strings host.o"), "amdgcn-amd-amdhsa--gfx90a");
}

Test(languages, one_call_costs_hip_at_most_32_vector_registers)
{
    const char *assembly = hip_assembly("$ROOT/examples/example.cu");
    expect_in(assembly, "_atomic_add");
    expect_in(assembly, ".wavefront_size: 64");
    expect_in(assembly, "; ScratchSize: 0\n");
    const char *count = strstr(assembly, ".vgpr_count:");
    cr_assert_not_null(count);
    cr_expect_leq(strtol(count + strlen(".vgpr_count:"), NULL, 10), 32);
}

/* Nothing can run it, so the compiler checks the type and the length that each value would be logged with. */
Test(languages, hip_knows_its_half_types_and_shared_pointers)
{
    save_text("half.hip",
              "#include \"gputrace.cuh\"\n#include <hip/hip_fp16.h>\n#include <hip/hip_bfloat16.h>\n"
              "#define IS(T, TYPE, n) static_assert(gputrace_vector<T>::traits::type == GPUTRACE_TYPE_##TYPE "
              "&& gputrace_vector<T>::count == n, #T);\n"
              "IS(__half, F16, 1) IS(__half2, F16, 2) IS(_Float16, F16, 1) IS(hip_bfloat16, BF16, 1)\n"
              "IS(float3, F32, 3) IS(double2, F64, 2) IS(uchar4, U8, 4) IS(bool, BOOL, 1)\n"
              "__global__ void k(__half2 *a, __half *b, hip_bfloat16 *c, _Float16 *d) {\n"
              "__shared__ float tile[64]; dbg_shared(1, &tile[threadIdx.x], 4); dbg_global(2, a, 4);\n"
              "dbg(7, threadIdx.x); dbg_watch_range(8, 1, 0, blockDim.x); dbg_tensor(9, blockIdx.y, 1);\n"
              "dbg_nan(3, *a); dbg_watch_range(4, *b, 0, 1.5); dbg_stat(5, *c); dbg(6, *d); }\n");
    expect_in(hip_assembly("half.hip"), "_atomic_add");
}

Test(languages, kernels_get_the_parameter_or_the_beginning_that_they_lack)
{
    const char *cuda = preprocessed("a.cu", "__global__ void a() {}\n"
                                            "__global__ void b(void);\n"
                                            "template <int N> __global__ void __launch_bounds__(f(N), 2)\n"
                                            "c(int (*p)[N], /* ) */ char q = ')') {}\n"
                                            "template __global__ void c<(2 > 1)>(int (*)[1], char);\n"
                                            "template __global__ void c<2>(int (*)[2], char, void *);\n"
                                            "__global__ void d(int x, DBG_PARAM) {}\n"
                                            "__device__ void e(int x) {} // __global__ void f()\n");
    expect_in(cuda, "a(DBG_PARAM)");
    expect_in(cuda, "b(DBG_PARAM);");
    expect_in(cuda, "char q = ')', DBG_PARAM)");
    expect_in(cuda, "[1], char, DBG_PARAM);");
    expect_in(cuda, "[2], char, void *);");
    cr_expect_eq(count_of(cuda, "DBG_PARAM"), 5);
    expect_in(preprocessed("a.cl", "kernel void a(global int *p) {}\n"), "*p, DBG_PARAM)");

    const char *hlsl = preprocessed("a.hlsl", "[numthreads(1,1,1)] void a(uint3 g : SV_GroupID) {}\n"
                                              "[numthreads(1,1,1)] void b() { DBG_BEGIN(x, y) }\n");
    expect_in(hlsl, "a(uint3 g : SV_GroupID, uint gputrace_group_index : SV_GroupIndex) "
                    "{ DBG_BEGIN(g, gputrace_group_index);}");
    expect_in(hlsl, "b() { DBG_BEGIN(x, y) }");
}
