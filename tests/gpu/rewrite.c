/* Whatever the compiler and its options, rewritten SPIR-V must pass spirv-val. */
#include "tests/support/spirv.h"

SUITE(rewrite);

static const char varied_glsl[] =
    "#version 450\n"
    "#extension GL_EXT_debug_printf : require\n"
    "#extension GL_EXT_shader_explicit_arithmetic_types : require\n"
    "#ifdef MODEL\n#pragma use_vulkan_memory_model\n#extension GL_KHR_memory_scope_semantics : "
    "require\n#endif\n"
    "#ifdef HEADER\n#include \"gputrace.glsl\"\n#else\n#define dbg(tag, v)\n#endif\n"
    "layout(local_size_x_id = 0, local_size_y = 2) in;\n"
    "struct Item { mat3 m; vec2 pair[2]; int n; double d; };\n"
    "layout(binding = 0) buffer Data { Item items[]; };\n"
    "layout(binding = 1, rgba32f) uniform image2D picture;\n"
    "layout(binding = 2) uniform sampler2D pattern;\n"
    "layout(push_constant) uniform Push { float scale; uint bits; };\n"
    "shared float16_t tile[64];\n"
    "float shade(vec3 v, inout float sum) { sum += length(v); if (sum > 3) return 0; return pow(v.x, sum); "
    "}\n"
    "void main() {\n"
    "    uint t = gl_GlobalInvocationID.x; Item item = items[t]; float sum = 0;\n"
    "    for (int i = 0; i < item.n && shade(item.m[i] * inverse(item.m), sum) < 9; i++)\n"
    "        debugPrintfEXT(\"i=%d sum=%f\", i, sum);\n"
    "    tile[t] = float16_t(sum * scale) + float16_t(item.n); barrier();\n"
    "    switch (bits) { case 1: return; case 2: sum = ldexp(sum, 2); default: item.d = sqrt(item.d) * sum; "
    "}\n"
    "    vec4 texel = imageLoad(picture, ivec2(t)) / textureLod(pattern, unpackHalf2x16(bits), 0);\n"
    "    imageStore(picture, ivec2(t), mix(texel, normalize(texel), uintBitsToFloat(bits)));\n"
    "    item.n = int(packHalf2x16(item.pair[0] * float(item.d))); item.m *= item.m; items[t] = item;\n"
    "    debugPrintfEXT(\"%v2lu %v3d %u %f %v4f %d\", u64vec2(t), i8vec3(t), uint16_t(t), tile[1], "
    "dvec4(sum), t > 1);\n"
    "    dbg(1, texel);\n"
    "}\n";

static const char matrix_glsl[] = "#version 450\n"
                                  "#pragma use_vulkan_memory_model\n"
                                  "#extension GL_EXT_debug_printf : require\n"
                                  "#extension GL_KHR_memory_scope_semantics : require\n"
                                  "#extension GL_NV_cooperative_matrix : require\n"
                                  "layout(local_size_x = 32) in;\n"
                                  "layout(binding = 0) buffer Data { float v[]; };\n"
                                  "void main() {\n"
                                  "    fcoopmatNV<32, gl_ScopeSubgroup, 16, 16> a, c;\n"
                                  "    coopMatLoadNV(a, v, 0, 16, false);\n"
                                  "    c = coopMatMulAddNV(a, a * v[1], a + a);\n"
                                  "    debugPrintfEXT(\"first=%f\", c[0] / v[2]);\n"
                                  "    coopMatStoreNV(c, v, 0, 16, false);\n"
                                  "}\n";

static word_list load_words(const char *path)
{
    size_t size;
    uint32_t *words = (uint32_t *)load(path, &size);
    return (word_list){words, size / sizeof *words, 0};
}

static word_list rewritten(word_list module)
{
    word_list result = rewrite_words(module.items, module.count);
    cr_assert(result.count > module.count);
    keep(result.items);
    return result;
}

static void expect_valid(word_list module, const char *environment)
{
    save_bytes("out.spv", module.items, module.count * sizeof *module.items);
    succeed("spirv-val --target-env %s out.spv", environment);
    expect_not_in(succeed("spirv-dis out.spv"), "DebugPrintf");
}

Test(rewrite, every_version_and_option_validates)
{
    static const char *const compilers[] = {
        "glslc --target-env=%s",
        "glslc --target-env=%s -g -O -DHEADER",
        "glslc --target-env=%s -O -DMODEL",
        "glslangValidator --target-env %s -gVS",
        "glslc --target-env=%s -g -DHEADER -DMODEL",
    };
    save_text("k.comp", varied_glsl);
    for (int minor = 0; minor <= 3; minor++) {
        const char *environment = format("vulkan1.%d", minor);
        for (size_t i = 0; i < COUNT_OF(compilers); i++) {
            if (minor == 0 && strstr(compilers[i], "MODEL"))
                continue;
            succeed("%s -I\"$ROOT/gpu/include\" k.comp -o k.spv && spirv-val --target-env %s k.spv",
                    format(compilers[i], environment), environment);
            expect_valid(rewritten(load_words("k.spv")), environment);
        }
    }
}

/* Exchanges an opcode and a capability with numbers that no release of SPIR-V has used. Returns how many. */
static size_t toggle_disguise(word_list module)
{
    enum { UNKNOWN = 0xF123 };
    size_t changed = 0;
    for (uint32_t *at = module.items + 5; at < module.items + module.count; at += word_count(at)) {
        bool is_capability = opcode(at) == SpvOpCapability;
        uint32_t known = is_capability ? SpvCapabilityCooperativeMatrixNV : SpvOpCooperativeMatrixMulAddNV,
                 number = at[is_capability] & SpvOpCodeMask;
        if (number == known || number == UNKNOWN) {
            at[is_capability] ^= known ^ UNKNOWN;
            changed++;
        }
    }
    return changed;
}

Test(rewrite, cooperative_matrices_and_unknown_opcodes_pass_through)
{
    save_text("k.comp", matrix_glsl);
    succeed("glslc --target-env=vulkan1.2 -g k.comp -o k.spv");
    word_list module = load_words("k.spv");
    expect_valid(rewritten(module), "vulkan1.2");

    cr_assert(toggle_disguise(module) == 2);
    word_list result = rewritten(module);
    cr_assert(toggle_disguise(result) == 2);
    expect_valid(result, "vulkan1.2");
}

Test(rewrite, other_entry_points_do_not_get_in_the_way)
{
    save_text("a.comp", "#version 450\nlayout(binding = 0) buffer B { float v[]; };\n"
                        "void main() { v[gl_WorkGroupID.x] /= v[1]; }");
    succeed(
        "for e in one two; do glslangValidator -V -e $e --source-entrypoint main a.comp -o $e.spv; done && "
        "spirv-link one.spv two.spv --target-env vulkan1.0 -o k.spv");
    expect_valid(rewritten(load_words("k.spv")), "vulkan1.0");
}

Test(rewrite, a_kernel_with_nothing_to_watch_is_left_as_it_is)
{
    save_text("k.comp",
              "#version 450\nlayout(binding = 0) uniform B { uint u; };\nvoid main() { uint i = u + 1; }");
    succeed("glslc k.comp -o k.spv");
    word_list module = load_words("k.spv");
    cr_expect(rewrite_words(module.items, module.count).count == 0);
}

Test(rewrite, the_runtime_was_built_from_its_sources)
{
    cr_expect_str_eq(succeed("cd \"$ROOT/gpu\" && cat include/gputrace.glsl spirv/runtime.comp "
                             "spirv/runtime_races.glsl | cksum"),
                     succeed("cat \"$ROOT/gpu/spirv/runtime/runtime.sum\""), "run `make runtime`");
}
