/* What the watches list as unchecked, and that they leave such modules valid. No kernel runs here. The counts
 * are those of the operations in each source. */
#include "tests/support/spirv.h"

SUITE(unchecked);

enum { ALL_WATCHES = WATCH_ALL | WATCH_SUSPECT | WATCH_LOOPS };

/* Compiles k.spv, or skips the test if the compiler is too old for one of the extensions. The body reads and
 * writes v[] at `t`. */
static void compile(const char *extensions, const char *declarations, const char *body)
{
    char *source = format("#version 460\n");
    char *rest = NULL;
    for (char *name = strtok_r(format("%s", extensions), " ", &rest); name; name = strtok_r(NULL, " ", &rest))
        source = format("%s#extension GL_%s : require\n", source, name);
    save_text("k.comp", format("%slayout(local_size_x = 8) in; layout(binding = 0) buffer V { float v[]; };\n"
                               "%s\nvoid main() { uint t = gl_GlobalInvocationID.x;\n%s\n}\n",
                               source, declarations, body));
    struct result compiler = shell("glslc -g --target-env=vulkan1.3 k.comp -o k.spv");
    if (strstr(compiler.err, "extension not supported"))
        cr_skip_test("glslc lacks one of %s", extensions);
    cr_assert(compiler.status == 0, "%s", compiler.err);
}

/* Assembles k.spv from the parts of a module whose entry point %main has %buffer as binding 0. */
static void assemble(const char *capabilities, const char *globals, const char *code)
{
    save_text(
        "k.spvasm",
        format("OpCapability Shader\n%s\nOpMemoryModel Logical GLSL450\n"
               "OpEntryPoint GLCompute %%main \"main\" %%buffer\nOpExecutionMode %%main LocalSize 1 1 1\n"
               "OpDecorate %%array ArrayStride 4\nOpDecorate %%block Block\n"
               "OpMemberDecorate %%block 0 Offset 0\n"
               "OpDecorate %%buffer DescriptorSet 0\nOpDecorate %%buffer Binding 0\n"
               "%%void = OpTypeVoid\n%%procedure = OpTypeFunction %%void\n"
               "%%float = OpTypeFloat 32\n%%uint = OpTypeInt 32 0\n%%zero = OpConstant %%uint 0\n"
               "%%array = OpTypeRuntimeArray %%float\n%%block = OpTypeStruct %%array\n%s\n"
               "%%main = OpFunction %%void None %%procedure\n%%start = OpLabel\n%s\nOpFunctionEnd\n",
               capabilities, globals, code));
    struct result assembler = shell("spirv-as --target-env vulkan1.3 k.spvasm -o k.spv");
    if (strstr(assembler.err, "Invalid capability"))
        cr_skip_test("%s", assembler.err);
    cr_assert(assembler.status == 0, "%s", assembler.err);
    succeed("spirv-val --target-env vulkan1.3 k.spv");
}

/* Rewrites k.spv, and has the result validated. */
static struct unchecked_counts unchecked_by(unsigned watches)
{
    size_t size;
    const uint32_t *words = (const void *)load("k.spv", &size);
    struct rewritten result = rewrite_in_full(words, size / sizeof *words, watches);
    if (result.words.count > 0) {
        save_bytes("watched.spv", result.words.items, result.words.count * sizeof *words);
        succeed("spirv-val --target-env vulkan1.3 watched.spv");
    }
    struct unchecked_counts counts = result.unchecked;
    rewritten_free(&result);
    return counts;
}

static void expect_counts(unsigned watches, struct unchecked_counts expected)
{
    struct unchecked_counts found = unchecked_by(watches);
    for (size_t kind = 0; kind < UNCHECKED_KINDS; kind++)
        cr_expect(found.of_kind[kind] == expected.of_kind[kind], "%u of kind %zu, not %u, under watches %u",
                  found.of_kind[kind], kind, expected.of_kind[kind], watches);
}

/* Takes initialisers such as [UNCHECKED_IMAGES] = 2, or 0. Every other count must be 0. */
#define expect_unchecked(watches, ...) expect_counts(watches, (struct unchecked_counts){{__VA_ARGS__}})

Test(unchecked, an_ordinary_kernel_is_seen_whole)
{
    compile("KHR_shader_subgroup_shuffle KHR_shader_subgroup_arithmetic",
            "shared vec4 s[8]; layout(push_constant) uniform P { mat2 m; }; shared uint n;\n"
            "float twice(float x) { return 2 * abs(x); }",
            "s[t] = vec4(twice(v[t]), m * vec2(t), -v[0]); atomicAdd(n, 1); barrier();\n"
            "v[t] = subgroupMax(subgroupShuffleXor(max(s[7 - t].y, exp(s[0].x)), 1)) + subgroupAdd(n);");
    expect_unchecked(ALL_WATCHES, 0);
}

Test(unchecked, subgroup_sums_and_float_atomics_are_seen)
{
    compile("KHR_shader_subgroup_arithmetic EXT_shader_atomic_float", "",
            "atomicAdd(v[0], subgroupAdd(v[t]) + subgroupInclusiveMul(v[t]));");
    expect_unchecked(WATCH_ALL, 0);
    expect_unchecked(WATCH_SUSPECT, [UNCHECKED_OTHER_SUMS] = 1);
    expect_unchecked(0, 0);
}

Test(unchecked, only_the_access_watch_misses_device_addresses)
{
    compile("EXT_buffer_reference",
            "layout(buffer_reference) buffer R { float x[]; }; layout(push_constant) uniform P { R r; };",
            "r.x[t] = r.x[0] * 2; v[t] = r.x[1];");
    expect_unchecked(WATCH_ACCESS, [UNCHECKED_DEVICE_ADDRESSES] = 3);
    expect_unchecked(ALL_WATCHES, 0);
}

Test(unchecked, only_the_access_watch_misses_images)
{
    compile("",
            "layout(binding = 1, r32f) uniform image2D picture; layout(binding = 2) uniform sampler2D map;",
            "float own[4]; own[1] = texture(map, vec2(0)).x; own[t] = imageLoad(picture, ivec2(t)).x;\n"
            "imageStore(picture, ivec2(t), vec4(own[1]));");
    expect_unchecked(WATCH_ACCESS, [UNCHECKED_IMAGES] = 2);
    expect_unchecked(ALL_WATCHES, 0);
}

Test(unchecked, large_values_are_seen_only_in_part)
{
    compile("", "struct Tile { float x[100]; }; layout(binding = 1) buffer T { Tile tile; }; shared Tile s;",
            "s = tile; barrier(); v[t] = s.x[t];");
    expect_unchecked(WATCH_NAN, [UNCHECKED_LARGE_VALUES] = 2);
    expect_unchecked(WATCH_RACES, 0);
}

Test(unchecked, aliased_shared_blocks_are_seen)
{
    compile("EXT_shared_memory_block", "shared A { float f[8]; }; shared B { uint u[8]; };",
            "f[t] = 1; v[t] = u[7 - t];");
    expect_unchecked(ALL_WATCHES, 0);
}

Test(unchecked, cooperative_matrices_hide_only_their_sums)
{
    compile(
        "NV_cooperative_matrix KHR_memory_scope_semantics", "shared float s[64];",
        "fcoopmatNV<32, gl_ScopeSubgroup, 8, 8> m; coopMatLoadNV(m, v, 0, 8, false);\n"
        "m = coopMatMulAddNV(m, m, m) * 2.0 - m; coopMatStoreNV(m, s, 0, 8, false); barrier(); v[t] = s[t];");
    expect_unchecked(WATCH_ALL, 0);
    expect_unchecked(WATCH_SUSPECT, [UNCHECKED_OTHER_SUMS] = 1);
    expect_unchecked(WATCH_ACCESS, [UNCHECKED_COOPERATIVE_ACCESSES] = 2);
}

Test(unchecked, those_of_khronos_are_seen_too)
{
    compile("KHR_cooperative_matrix KHR_memory_scope_semantics", "",
            "coopmat<float, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator> m;\n"
            "coopMatLoad(m, v, 0, 8, 0); coopMatStore(m * 2.0 - m, v, 0, 8, 0);");
    expect_unchecked(WATCH_ALL, 0);
}

Test(unchecked, bf16_is_seen)
{
    compile("EXT_bfloat16 EXT_shader_16bit_storage", "layout(binding = 1) buffer H { bfloat16_t h[]; };",
            "h[t] = bfloat16_t(float(h[t]) * 2);");
    expect_unchecked(ALL_WATCHES, 0);
}

Test(unchecked, fp8_is_seen)
{
    compile("EXT_float_e4m3 EXT_shader_8bit_storage", "layout(binding = 1) buffer Q { floate4m3_t q[]; };",
            "q[t] = floate4m3_t(float(q[t]) * 2);");
    expect_unchecked(ALL_WATCHES, 0);
}

Test(unchecked, untyped_pointers_are_followed)
{
    assemble("OpCapability UntypedPointersKHR\nOpExtension \"SPV_KHR_untyped_pointers\"",
             "%pointer = OpTypeUntypedPointerKHR StorageBuffer\n"
             "%buffer = OpUntypedVariableKHR %pointer StorageBuffer %block",
             "%at = OpUntypedAccessChainKHR %pointer %block %buffer %zero %zero\n"
             "%x = OpLoad %float %at\n%y = OpFAdd %float %x %x\nOpStore %at %y\nOpReturn");
    expect_unchecked(ALL_WATCHES, 0);
}

Test(unchecked, pointer_parameters_count_only_where_the_entry_point_reaches)
{
    assemble("OpCapability VariablePointersStorageBuffer",
             "%pointer = OpTypePointer StorageBuffer %float\n%takes = OpTypeFunction %void %pointer\n"
             "%whole = OpTypePointer StorageBuffer %block\n%buffer = OpVariable %whole StorageBuffer",
             "%at = OpAccessChain %pointer %buffer %zero %zero\n%call = OpFunctionCall %void %used %at\n"
             "OpCopyMemory %at %at\nOpReturn\nOpFunctionEnd\n"
             "%unused = OpFunction %void None %takes\n%q = OpFunctionParameter %pointer\n%l1 = OpLabel\n"
             "%y = OpLoad %float %q\nOpReturn\nOpFunctionEnd\n"
             "%used = OpFunction %void None %takes\n%p = OpFunctionParameter %pointer\n%l2 = OpLabel\n"
             "%x = OpLoad %float %p\nOpStore %p %x\nOpReturn");
    expect_unchecked(WATCH_RACES, 0);
    expect_unchecked(WATCH_ACCESS, [UNCHECKED_PASSED_POINTERS] = 2, [UNCHECKED_OTHER_ACCESSES] = 1);
    expect_unchecked(WATCH_NAN, [UNCHECKED_LARGE_VALUES] = 1);
}
