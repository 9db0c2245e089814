/* The rewriter and its linker, with no device: whatever the compiler and its options, what they make must
 * pass spirv-val. The generated files that they rely on must be up to date. */
#include "gpu/spirv/runtime/linker.h"
#include "tests/support/spirv.h"

#include <unistd.h>

SUITE(rewrite);

/* It has something for every pass. MODEL and HEADER add the Vulkan memory model and gputrace.glsl. */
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
    return (word_list){.items = words, .count = size / sizeof *words};
}

/* With every watch, which must add something. */
static word_list rewritten(word_list module)
{
    word_list result = rewrite_words(module.items, module.count);
    cr_assert(result.count > module.count);
    keep(result.items);
    return result;
}

/* Leaves the module in out.spv. */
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

/* Swaps the low half of a word between two numbers. Returns whether it held either. */
static bool swap_number(uint32_t *word, uint32_t a, uint32_t b)
{
    uint32_t number = *word & SpvOpCodeMask;
    if (number != a && number != b)
        return false;
    *word ^= a ^ b;
    return true;
}

/* Exchanges an opcode and a capability with a number that no release of SPIR-V has used, or back again.
 * Returns how many words it changed. */
static size_t toggle_disguise(word_list module)
{
    enum { UNKNOWN = 0xF123 };
    word_list instructions = {.items = module.items + SPIRV_HEADER_WORDS,
                              .count = module.count - SPIRV_HEADER_WORDS};
    size_t changed = 0;
    FOR_EACH_INSTRUCTION (at, &instructions) {
        bool swapped = opcode(at) == SpvOpCapability
                           ? swap_number(at + 1, SpvCapabilityCooperativeMatrixNV, UNKNOWN)
                           : swap_number(at, SpvOpCooperativeMatrixMulAddNV, UNKNOWN);
        if (swapped)
            changed++;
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
    cr_expect(rewrite_with_watches(module.items, module.count, WATCH_NAN | WATCH_UNDEFINED).count == 0);
}

/* The NaN watch has no operation to follow here, but its call at the store must still find its function. */
Test(rewrite, a_logging_kernel_that_only_stores_floats_validates_under_the_nan_watch)
{
    save_text("k.comp", "#version 450\n#include \"gputrace.glsl\"\nlayout(local_size_x = 1) in;\n"
                        "layout(binding = 0) buffer B { float v[]; };\n"
                        "void main() { v[0] = 1; dbg(0, 1); }");
    succeed("glslc -I\"$ROOT/gpu/include\" k.comp -o k.spv");
    word_list module = load_words("k.spv");
    word_list result = rewrite_with_watches(module.items, module.count, WATCH_NAN);
    keep(result.items);
    expect_valid(result, "vulkan1.0");
}

Test(rewrite, reflection_refuses_a_module_that_is_cut_anywhere)
{
    save_text("k.comp",
              "#version 450\nlayout(binding = 0) buffer B { float v[]; };\nvoid main() { v[0] /= v[1]; }");
    succeed("glslc k.comp -o k.spv");
    size_t size;
    const uint8_t *bytes = (const uint8_t *)load("k.spv", &size);
    for (size_t kept = 0; kept <= size; kept++) {
        struct task task = {0};
        struct kernel_interface kernel;
        bool accepted = spirv_reflect(&task, bytes, kept, NULL, &(specialisation_list){0}, &kernel);
        cr_expect_eq(accepted, kept == size, "with %zu of %zu bytes: %s", kept, size, task.error.message);
        kernel_interface_free(&kernel);
    }
}

/* ---- Linking ---- */

/* Its literals are of every kind that the runtime does not use today. */
static const char library_assembly[] = "OpCapability Shader\n"
                                       "OpCapability Int64\n"
                                       "%glsl = OpExtInstImport \"GLSL.std.450\"\n"
                                       "OpMemoryModel Logical GLSL450\n"
                                       "OpName %choose \"choose(u1;\"\n"
                                       "OpDecorate %Words BufferBlock\n"
                                       "OpMemberDecorate %Words 0 Offset 16\n"
                                       "OpDecorate %words DescriptorSet 0\n"
                                       "OpDecorate %words Binding 30\n"
                                       "%uint = OpTypeInt 32 0\n"
                                       "%ulong = OpTypeInt 64 0\n"
                                       "%bool = OpTypeBool\n"
                                       "%float = OpTypeFloat 32\n"
                                       "%vec2 = OpTypeVector %float 2\n"
                                       "%mat2 = OpTypeMatrix %vec2 2\n"
                                       "%signature = OpTypeFunction %uint %uint\n"
                                       "%Words = OpTypeStruct %uint\n"
                                       "%WordsPointer = OpTypePointer Uniform %Words\n"
                                       "%WordPointer = OpTypePointer Uniform %uint\n"
                                       "%words = OpVariable %WordsPointer Uniform\n"
                                       "%zero = OpConstant %uint 0\n"
                                       "%one = OpConstant %uint 1\n"
                                       "%zeros = OpConstantNull %mat2\n"
                                       "%element = OpSpecConstantOp %float CompositeExtract %zeros 1 1\n"
                                       "%choose = OpFunction %uint DontInline %signature\n"
                                       "%n = OpFunctionParameter %uint\n"
                                       "%start = OpLabel\n"
                                       "%word = OpAccessChain %WordPointer %words %zero\n"
                                       "%loaded = OpLoad %uint %word Volatile|Aligned 4\n"
                                       "%wide = OpUConvert %ulong %loaded\n"
                                       "OpSelectionMerge %switched None\n"
                                       "OpSwitch %n %switched 7 %seven 900 %switched\n"
                                       "%seven = OpLabel\n"
                                       "OpAtomicStore %word %one %zero %n\n"
                                       "OpBranch %switched\n"
                                       "%switched = OpLabel\n"
                                       "OpSelectionMerge %compared None\n"
                                       "OpSwitch %wide %compared 12884901893 %huge\n"
                                       "%huge = OpLabel\n"
                                       "OpStore %word %one Aligned 4\n"
                                       "OpBranch %compared\n"
                                       "%compared = OpLabel\n"
                                       "%same = OpIEqual %bool %n %loaded\n"
                                       "OpSelectionMerge %end None\n"
                                       "OpBranchConditional %same %early %end 3 11\n"
                                       "%early = OpLabel\n"
                                       "OpReturnValue %zero\n"
                                       "%end = OpLabel\n"
                                       "%least = OpExtInst %uint %glsl UMin %n %loaded\n"
                                       "OpReturnValue %least\n"
                                       "OpFunctionEnd\n";

/* Adds to the module a function that calls the library's choose(), and links that in. */
static word_list link_library(word_list host, word_list library)
{
    struct task task = {0};
    struct module module;
    struct linker linker;
    cr_assert(module_parse(&task, host.items, host.count, &module));
    cr_assert(linker_open(&linker, &module, library.items, library.count * sizeof *library.items));

    uint32_t uint = uint_type(&module, 1);
    uint32_t signature = intern_type(&module, SpvOpTypeFunction, WORDS(uint));
    add_value(&module, SpvOpFunction, uint, WORDS(SpvFunctionControlMaskNone, signature));
    uint32_t label = new_id(&module);
    add_instruction(&module, SECTION_CODE, SpvOpLabel, WORDS(label));
    uint32_t argument = uint_constant(&module, 7);
    uint32_t result = linker_call(&linker, linker_find_function(&linker, "choose"), WORDS(argument));
    add_instruction(&module, SECTION_CODE, SpvOpReturnValue, WORDS(result));
    add_instruction(&module, SECTION_CODE, SpvOpFunctionEnd, NULL, 0);
    linker_finish(&linker, 3, 5);

    word_list linked = {0};
    cr_assert(module_write(&module, &linked), "%s", task.error.message);
    keep(linked.items);
    linker_free(&linker);
    module_free(&module);
    return linked;
}

Test(rewrite, the_linker_tells_literals_from_ids_in_any_instruction)
{
    static const char *const patterns[] = {
        "OpSwitch %[0-9]+ %[0-9]+ 7 %[0-9]+ 900 %[0-9]+$",
        "OpSwitch %[0-9]+ %[0-9]+ 12884901893 %[0-9]+$",
        "OpBranchConditional %[0-9]+ %[0-9]+ %[0-9]+ 3 11$",
        "OpLoad .* Volatile.Aligned 4$",
        "OpStore .* Aligned 4$",
        "OpSpecConstantOp .* CompositeExtract %[0-9]+ 1 1$",
        "OpExtInst .* UMin ",
        "OpFunction .* DontInline ",
        "Offset 16$",
        "DescriptorSet 3$",
        "Binding 5$",
    };
    static const struct {
        const char *environment, *options;
    } hosts[] = {{"vulkan1.0", ""}, {"vulkan1.3", ""}, {"vulkan1.2", "-DMODEL"}};
    save_text("library.spvasm", library_assembly);
    succeed("spirv-as --target-env spv1.0 library.spvasm -o library.spv");
    save_text("k.comp", "#version 450\n"
                        "#ifdef MODEL\n#pragma use_vulkan_memory_model\n#endif\n"
                        "layout(binding = 0) buffer B { mat2 m; };\n"
                        "void main() { m *= m; }");

    for (size_t i = 0; i < COUNT_OF(hosts); i++) {
        succeed("glslc --target-env=%s %s k.comp -o k.spv", hosts[i].environment, hosts[i].options);
        expect_valid(link_library(load_words("k.spv"), load_words("library.spv")), hosts[i].environment);
        succeed("spirv-dis --raw-id out.spv -o out.spvasm");
        for (size_t j = 0; j < COUNT_OF(patterns); j++)
            succeed("grep -E '%s' out.spvasm", patterns[j]);
    }
}

/* ---- Generated files ---- */

Test(rewrite, the_runtime_was_built_from_its_sources)
{
    const char *sums = succeed("cd \"$ROOT\" && cksum $(cut -d ' ' -f 3 gpu/spirv/runtime/runtime.sum)");
    cr_expect_str_eq(sums, succeed("cat \"$ROOT/gpu/spirv/runtime/runtime.sum\""), "run `make runtime`");
}

/* The table's first line names the version of the grammar that it came from. */
Test(rewrite, the_grammar_table_was_generated_by_its_script)
{
    static const char table[] = "\"$ROOT/gpu/spirv/core/grammar.inc\"";
    const char *grammar = getenv("SPIRV_GRAMMAR");
    if (!grammar)
        grammar = "/usr/include/spirv/unified1/spirv.core.grammar.json";
    if (access(grammar, R_OK) != 0)
        cr_skip_test("SPIRV-Headers has installed no grammar");
    succeed("python3 -B \"$ROOT/scripts/spirv_grammar.py\" %s > grammar.inc", grammar);
    if (strcmp(succeed("head -n 1 grammar.inc"), succeed("head -n 1 %s", table)) != 0)
        cr_skip_test("the installed SPIRV-Headers is another version than the table's");
    cr_expect_eq(shell("cmp grammar.inc %s", table).status, 0, "run `make grammar`");
}
