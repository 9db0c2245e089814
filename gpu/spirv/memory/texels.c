/* An image comes from a load of its variable, and an atomic on a texel from a pointer that names both. */
#include "gpu/spirv/memory/texels.h"

#include "gpu/spirv/core/grammar.h"
#include "gpu/spirv/memory/access_names.h"

/* The operands of OpTypeImage. */
enum { IMAGE_DIMENSIONS = 2, IMAGE_IS_ARRAYED = 4, IMAGE_IS_MULTISAMPLED };

/* The pointer that an image was loaded through, or 0. */
static uint32_t pointer_to_image(const struct module *module, uint32_t image)
{
    for (int i = 0; i < MAX_CHAINS; i++) {
        const uint32_t *at = definition_of(module, image);
        if (opcode(at) != SpvOpImage && opcode(at) != SpvOpSampledImage && opcode(at) != SpvOpCopyObject)
            return opcode(at) == SpvOpLoad ? input_of(at, 0) : 0;
        image = input_of(at, 0);
    }
    return 0;
}

/* Fills in the kind, the pointer and the coordinates, and returns the image's type; or NULL if no texel is
 * touched. */
static const uint32_t *find_texel(const struct module *module, const uint32_t *at,
                                  struct texel_access *access)
{
    SpvOp op = opcode(at);
    uint32_t first = opcode_info(op).first_input;
    const uint32_t *pointer = definition_of(module, operand_of(at, first));
    if (opcode(pointer) == SpvOpImageTexelPointer && kind_of_access(op, &access->kind)) {
        access->image_pointer = input_of(pointer, 0);
        access->coordinates = input_of(pointer, 1);
        return definition_of(module, pointee_of(module, access->image_pointer));
    }

    bool fetches = op == SpvOpImageFetch || op == SpvOpImageSparseFetch;
    if (!fetches && op != SpvOpImageRead && op != SpvOpImageSparseRead && op != SpvOpImageWrite)
        return NULL;
    const uint32_t *type = definition_of(module, type_of(module, operand_of(at, first)));
    access->kind = op == SpvOpImageWrite ? ACCESS_WRITE : ACCESS_READ;
    access->image_pointer = pointer_to_image(module, operand_of(at, first));
    access->coordinates = operand_of(at, first + 1);
    return fetches && operand_of(type, IMAGE_DIMENSIONS) != SpvDimBuffer ? NULL : type;
}

bool touches_texel(const struct rewriter *rewriter, const uint32_t *instruction)
{
    struct texel_access unused;
    return find_texel(&rewriter->module, instruction, &unused) != NULL;
}

bool find_texel_access(const struct rewriter *rewriter, const uint32_t *instruction,
                       struct texel_access *access)
{
    const struct module *module = &rewriter->module;
    const uint32_t *type = find_texel(module, instruction, access);
    if (!type || operand_of(type, IMAGE_IS_MULTISAMPLED))
        return false;
    access->is_in_buffer = operand_of(type, IMAGE_DIMENSIONS) == SpvDimBuffer;
    access->is_row_of_layers =
        operand_of(type, IMAGE_DIMENSIONS) == SpvDim1D && operand_of(type, IMAGE_IS_ARRAYED);
    return access->image_pointer &&
           storage_of(module, access->image_pointer) == SpvStorageClassUniformConstant;
}

static uint32_t shifted(struct module *module, SpvOp op, uint32_t value, uint32_t bits)
{
    return add_uint_operation(module, op, value, uint_constant(module, bits));
}

struct packed_texel add_packed_texel(struct module *module, const struct texel_access *access)
{
    enum { X, Y, Z, AXES, Z_BITS = 32 - RECORD_ELEMENT_SHIFT - TEXEL_Z_SHIFT };
    struct shape shape = shape_of_type(module, type_of(module, access->coordinates));
    uint32_t type = operand_of(shape.scalar, 0);
    uint32_t zero = uint_constant(module, 0);
    uint32_t at[AXES] = {zero, zero, zero};
    for (uint32_t i = 0; i < MIN(shape.components, AXES); i++) {
        uint32_t axis = access->is_row_of_layers && i == Y ? Z : i;
        at[axis] = add_as_uint(module, type,
                               extract_component(module, type, access->coordinates, shape.components, i));
    }
    if (access->is_in_buffer)
        return (struct packed_texel){at[X], zero, bool_constant(module, true)};

    uint32_t beyond = shifted(module, SpvOpShiftRightLogical,
                              add_uint_operation(module, SpvOpBitwiseOr, at[X], at[Y]), TEXEL_Y_SHIFT);
    beyond = add_uint_operation(module, SpvOpBitwiseOr, beyond,
                                shifted(module, SpvOpShiftRightLogical, at[Z], Z_BITS));
    uint32_t offset = add_uint_operation(module, SpvOpBitwiseOr, at[X],
                                         shifted(module, SpvOpShiftLeftLogical, at[Y], TEXEL_Y_SHIFT));
    uint32_t z = shifted(module, SpvOpShiftLeftLogical, at[Z], TEXEL_Z_SHIFT);
    return (struct packed_texel){offset, z, add_comparison(module, SpvOpIEqual, beyond, zero)};
}

uint32_t texel_site_word(struct rewriter *rewriter, const struct texel_access *access)
{
    static const char *const places[] = {"(%u)", "(%u, %u)", "(%u, %u, ...)"};
    const struct module *module = &rewriter->module;
    struct access variable = {.root = root_of(module, access->image_pointer), .storage = STORAGE_BUFFER};
    struct brief name = variable_name_of(module, &variable);
    uint32_t axes =
        MIN(shape_of_type(module, type_of(module, access->coordinates)).components, COUNT_OF(places));
    const char *place = access->is_row_of_layers ? "(%u, ...)" : places[axes - 1];
    return site_word(rewriter, name.text, brief("%.100s%s", escaped_for_format(name.text).text, place).text,
                     TYPE_F32);
}
