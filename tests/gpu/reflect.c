/* Reflection, with no device. The sizes that are expected follow from the rules of std430 and std140. */
#include "gpu/spirv/core/module.h"
#include "gpu/spirv/core/recent.h"
#include "tests/support/jobs.h"

SUITE(reflect);

/* Its lists last until the test ends. */
static struct kernel_interface reflect_bytes(const void *bytes, size_t size, const char *entry_point)
{
    struct task task = {0};
    struct kernel_interface kernel;
    cr_assert(spirv_reflect(&task, bytes, size, entry_point, &(specialisation_list){0}, &kernel), "%s",
              task.error.message);
    if (kernel.bindings.items)
        keep(kernel.bindings.items);
    keep(kernel.capabilities.items);
    if (kernel.extensions.items)
        keep(kernel.extensions.items);
    keep(kernel.functions.items);
    return kernel;
}

static struct kernel_interface reflect_file(const char *path, const char *entry_point)
{
    size_t size;
    const char *bytes = load(path, &size);
    return reflect_bytes(bytes, size, entry_point);
}

static struct kernel_interface reflect_glsl(const char *declarations, const char *body)
{
    compile_glsl("k", "--target-env=vulkan1.2",
                 format("#version 450\n#extension GL_EXT_buffer_reference : require\n"
                        "#extension GL_EXT_shared_memory_block : require\n"
                        "layout(binding = 0) buffer Out { float y; };\n%s\nvoid main() { %s }\n",
                        declarations, body));
    return reflect_file("k.spv", NULL);
}

Test(reflect, push_constants_end_where_their_last_byte_is)
{
    static const struct {
        const char *members, *use;
        uint64_t size;
    } cases[] = {
        {"mat3 m;", "m[0].x", 48},
        {"float a; layout(row_major) mat2x3 m;", "m[0].x", 32},
        {"layout(row_major) mat3x2 m;", "m[0].x", 32},
        {"mat3 m[2];", "m[1][0].x", 96},
        {"Pair p;", "p.a", 16 + 48},
        {"float a; Floats f;", "f.v[0]", 16},
        {"Floats f[3];", "f[2].v[0]", 24},
        {"layout(offset = 20) float a;", "a", 24},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *declarations = format("struct Pair { float a; mat3 m; };\n"
                                          "layout(buffer_reference) buffer Floats { float v[]; };\n"
                                          "layout(push_constant) uniform P { %s };",
                                          cases[i].members);
        cr_expect_eq(reflect_glsl(declarations, format("y = %s;", cases[i].use)).push_size, cases[i].size,
                     "%s", cases[i].members);
    }
}

Test(reflect, blocks_of_shared_memory_overlap_and_plain_variables_do_not)
{
    const char *body = "f[0] = 1; y = u[1];";
    cr_expect_eq(reflect_glsl("shared F { float f[50]; }; shared U { uint u[70]; };", body).shared_size, 280);
    cr_expect_eq(reflect_glsl("shared float f[50]; shared uint u[70];", body).shared_size, 480);
}

/* The lengths are worked out by C's own arithmetic. */
Test(reflect, the_length_of_an_array_may_be_an_expression_of_constants)
{
    enum { N = -7 };
    static const struct {
        const char *expression;
        int length;
    } cases[] = {
        {"N * N + 1", N * N + 1},
        {"10 + N / 2", 10 + N / 2},
        {"N < 0 ? 3 : 5", 3},
        {"uint(N) < 9u ? 3 : 5", 5},
        {"9 + (N >> 1)", 9 - 4},
        {"-N ^ 2", -N ^ 2},
        {"uint(N) >> 28", (int)((unsigned)N >> 28)},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *declarations =
            format("layout(constant_id = 0) const int N = %d; shared float s[%s];", N, cases[i].expression);
        cr_expect_eq(reflect_glsl(declarations, "y = s[0];").shared_size,
                     sizeof(float) * (size_t)cases[i].length, "%s", cases[i].expression);
    }
}

Test(reflect, it_tells_what_is_done_through_device_addresses)
{
    const char *declarations =
        "layout(buffer_reference) buffer R; layout(buffer_reference) buffer R { R next; float f; uint u; };\n"
        "layout(push_constant) uniform P { R r; }; float get(R of) { return of.f; }";
    struct address_use use = reflect_glsl(declarations, "y = get(r.next);").addresses;
    cr_expect(use.reads && !use.writes && use.element == TYPE_F32);
    cr_expect_eq(reflect_glsl(declarations, "r.f = y; r.next = r;").addresses.element, TYPE_NONE);
    use = reflect_glsl(declarations, "r.f = y;").addresses;
    cr_expect(!use.reads && use.writes && use.element == TYPE_F32);
    use = reflect_glsl(declarations, "r.f = atomicAdd(r.u, 1);").addresses;
    cr_expect(use.reads && use.writes && use.element == TYPE_NONE);
    cr_expect(!uses_addresses(reflect_glsl(declarations, "y = 1;").addresses), "get() is never called");
}

Test(reflect, only_what_the_entry_point_reaches_counts)
{
    save_text("k.comp",
              "#version 450\nlayout(binding = N) buffer B { float v; }; shared float s[N * 100];\n"
              "layout(push_constant) uniform P { float p[N]; };\n"
              "void inner() { s[0] = p[0]; v = s[1]; } void outer() { inner(); } void main() { outer(); }\n");
    succeed("for n in 1 2; do glslangValidator -V -DN=$n -e entry$n --source-entrypoint main k.comp -o "
            "$n.spv; done; "
            "spirv-link 1.spv 2.spv --target-env vulkan1.0 -o k.spv");
    for (size_t n = 1; n <= 2; n++) {
        struct kernel_interface kernel = reflect_file("k.spv", format("entry%zu", n));
        cr_assert_eq(kernel.bindings.count, 1);
        cr_expect_eq(kernel.bindings.items[0].number, n);
        cr_expect_eq(kernel.shared_size, n * 400);
        cr_expect_eq(kernel.push_size, n * 4);
        cr_expect_eq(kernel.functions.count, 3);
        cr_expect(kernel_reaches(&kernel, kernel.entry_id));
    }
}

Test(reflect, any_bits_but_zeros_make_a_boolean_constant_true)
{
    reflect_glsl("layout(constant_id = 5) const bool B = false;", "y = B ? 1 : 2;");
    size_t size;
    const void *bytes = load("k.spv", &size);
    struct task task = {0};
    struct kernel_interface kernel;
    struct specialisation given = {.id = 5, .value.bits = 2};
    cr_assert(spirv_reflect(&task, bytes, size, NULL, &(specialisation_list){&given, 1, 1}, &kernel));
    cr_expect(given.value.type == TYPE_BOOL && given.value.bits == 1);
    kernel_interface_free(&kernel);
}

/* ---- Modules that an old compiler cannot make ---- */

enum {
    MAIN = 1,
    VOID,
    PROCEDURE,
    UINT,
    ZERO,
    FLOAT,
    ARRAY,
    BLOCK,
    POINTER,
    BUFFER,
    LABEL,
    ELEMENT,
    VALUE,
    SIZE_TYPE,
    FOUR,
    SIZE,
    BOUND
};

static void add(word_list *words, uint32_t op, const uint32_t *operands, size_t count)
{
    struct task task = {0};
    add_words(&task, words, WORDS((uint32_t)(count + 1) << SpvWordCountShift | op));
    add_words(&task, words, operands, count);
}

/* The kernel loads a float from an untyped buffer. The arguments are the operands of that float's type. Its
 * group size is a replicated 4. */
static struct kernel_interface reflect_untyped(const uint32_t *float_type, size_t count)
{
    struct task task = {0};
    word_list words = {0};
    add_words(&task, &words, WORDS(SpvMagicNumber, SPIRV_1_4, 0, BOUND, 0));
    add(&words, SpvOpCapability, WORDS(CAPABILITY_UNTYPED_POINTERS));
    add(&words, SpvOpEntryPoint, WORDS(SpvExecutionModelGLCompute, MAIN, 'k', BUFFER));
    add(&words, SpvOpDecorate, WORDS(BUFFER, SpvDecorationBinding, 3));
    add(&words, SpvOpDecorate, WORDS(SIZE, SpvDecorationBuiltIn, SpvBuiltInWorkgroupSize));
    add(&words, SpvOpTypeVoid, WORDS(VOID));
    add(&words, SpvOpTypeFunction, WORDS(PROCEDURE, VOID));
    add(&words, SpvOpTypeInt, WORDS(UINT, 32, 0));
    add(&words, SpvOpConstant, WORDS(UINT, ZERO, 0));
    add(&words, SpvOpConstant, WORDS(UINT, FOUR, 4));
    add(&words, SpvOpTypeVector, WORDS(SIZE_TYPE, UINT, 3));
    add(&words, OP_CONSTANT_REPLICATE, WORDS(SIZE_TYPE, SIZE, FOUR));
    add(&words, SpvOpTypeFloat, float_type, count);
    add(&words, SpvOpTypeRuntimeArray, WORDS(ARRAY, FLOAT));
    add(&words, SpvOpTypeStruct, WORDS(BLOCK, ARRAY));
    add(&words, OP_TYPE_UNTYPED_POINTER, WORDS(POINTER, SpvStorageClassStorageBuffer));
    add(&words, OP_UNTYPED_VARIABLE, WORDS(POINTER, BUFFER, SpvStorageClassStorageBuffer, BLOCK));
    add(&words, SpvOpFunction, WORDS(VOID, MAIN, 0, PROCEDURE));
    add(&words, SpvOpLabel, WORDS(LABEL));
    add(&words, OP_UNTYPED_ACCESS_CHAIN, WORDS(POINTER, ELEMENT, BLOCK, BUFFER, ZERO, ZERO));
    add(&words, SpvOpLoad, WORDS(FLOAT, VALUE, ELEMENT));
    add(&words, SpvOpReturn, NULL, 0);
    add(&words, SpvOpFunctionEnd, NULL, 0);

    struct kernel_interface kernel =
        reflect_bytes(keep(words.items), words.count * sizeof *words.items, NULL);
    cr_assert_eq(kernel.bindings.count, 1);
    return kernel;
}

Test(reflect, untyped_buffers_and_replicated_sizes)
{
    struct kernel_interface kernel = reflect_untyped(WORDS(FLOAT, 32));
    const struct binding *binding = kernel.bindings.items;
    cr_expect(binding->number == 3 && binding->kind == BINDING_STORAGE && binding->element == TYPE_F32);
    cr_expect(binding->reads && !binding->writes);
    cr_expect_arr_eq(kernel.group_size, ((uint32_t[]){4, 4, 4}), sizeof kernel.group_size);
}

Test(reflect, a_floats_encoding_is_part_of_its_type)
{
    cr_expect_eq(reflect_untyped(WORDS(FLOAT, 16)).bindings.items->element, TYPE_F16);
    cr_expect_eq(reflect_untyped(WORDS(FLOAT, 16, ENCODING_BFLOAT16)).bindings.items->element, TYPE_BF16);
    cr_expect_eq(reflect_untyped(WORDS(FLOAT, 8, ENCODING_E4M3)).bindings.items->fp8, FP8_E4M3);
    cr_expect_eq(reflect_untyped(WORDS(FLOAT, 8, ENCODING_E5M2)).bindings.items->fp8, FP8_E5M2);
}
