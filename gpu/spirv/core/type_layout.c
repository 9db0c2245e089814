/* Lays out types in the order of their declarations, each from the types before it and its own decorations.
 */
#include "gpu/spirv/core/type_layout.h"

#include "gpu/spirv/core/recent.h"

enum { BOOL_BYTES = 4, ADDRESS_BYTES = 8 };

/* What a structure's decorations say about one member. */
struct member_layout {
    bool has_offset;
    uint32_t offset;
    uint32_t matrix_stride; /* 0 unless it holds matrices */
    bool is_row_major;
};

struct layout_builder {
    const struct module *module;
    const uint64_t *values;
    struct type_layouts *layouts;
    LIST(struct member_layout) members;
    struct map member_numbers;  /* indices in `members`, by member_key() */
    struct type_layout ignored; /* takes whatever is said of numbers that are no id */
};

struct element merge_elements(struct element a, struct element b)
{
    if (!a.is_known)
        return b;
    if (!b.is_known || (a.type == b.type && a.fp8 == b.fp8))
        return a;
    return (struct element){.is_known = true};
}

static struct type_layout *layout_to_fill(struct layout_builder *builder, uint32_t type)
{
    return type > 0 && type < builder->layouts->count ? &builder->layouts->by_id[type] : &builder->ignored;
}

/* ---- Decorations ---- */

static uint64_t member_key(uint32_t structure, uint32_t member)
{
    return (uint64_t)structure << 32 | member;
}

static struct member_layout member_layout(const struct layout_builder *builder, uint32_t structure,
                                          uint32_t member)
{
    uint32_t number = map_get(&builder->member_numbers, member_key(structure, member));
    return number < builder->members.count ? builder->members.items[number] : (struct member_layout){0};
}

static void read_member_decoration(struct layout_builder *builder, const uint32_t *at)
{
    struct member_layout member = member_layout(builder, operand_of(at, 0), operand_of(at, 1));
    switch (operand_of(at, 2)) {
    case SpvDecorationOffset:
        member.has_offset = true;
        member.offset = operand_of(at, 3);
        break;
    case SpvDecorationMatrixStride: member.matrix_stride = operand_of(at, 3); break;
    case SpvDecorationRowMajor: member.is_row_major = true; break;
    default: return;
    }

    struct task *task = builder->module->task;
    uint32_t number = (uint32_t)builder->members.count;
    if (LIST_PUSH(task, &builder->members, member))
        map_put(task, &builder->member_numbers, member_key(operand_of(at, 0), operand_of(at, 1)), number);
}

static void read_decoration(struct layout_builder *builder, const uint32_t *at)
{
    struct type_layout *type = layout_to_fill(builder, operand_of(at, 0));
    switch (operand_of(at, 1)) {
    case SpvDecorationArrayStride: type->stride = operand_of(at, 2); break;
    case SpvDecorationBlock: type->is_block = true; break;
    case SpvDecorationBufferBlock: type->is_buffer_block = true; break;
    default: break;
    }
}

/* ---- Types ---- */

static uint64_t constant_count(const struct layout_builder *builder, uint32_t constant)
{
    if (builder->values)
        return constant < builder->layouts->count ? builder->values[constant] : 0;
    return is_defined_by(builder->module, constant, SpvOpConstant) ? literal_of(builder->module, constant)
                                                                   : 0;
}

static struct element element_of_number(const uint32_t *at)
{
    struct element element = {.is_known = true, .type = scalar_type(at)};
    if (opcode(at) == SpvOpTypeFloat && operand_of(at, 2) == ENCODING_E4M3)
        element.fp8 = FP8_E4M3;
    if (opcode(at) == SpvOpTypeFloat && operand_of(at, 2) == ENCODING_E5M2)
        element.fp8 = FP8_E5M2;
    return element;
}

/* A matrix's size depends on the member that holds it. In an array, the array's stride accounts for that. */
static uint64_t size_of_member(const struct layout_builder *builder, uint32_t type,
                               struct member_layout member)
{
    const uint32_t *matrix = definition_of(builder->module, type);
    if (opcode(matrix) != SpvOpTypeMatrix || member.matrix_stride == 0)
        return layout_of(builder->layouts, type)->size;
    uint32_t columns = operand_of(matrix, 2);
    uint32_t rows = shape_of_type(builder->module, operand_of(matrix, 1)).components;
    return (uint64_t)member.matrix_stride * (member.is_row_major ? rows : columns);
}

static uint64_t extent_of_member(const struct layout_builder *builder, uint32_t type,
                                 struct member_layout member)
{
    const uint32_t *matrix = definition_of(builder->module, type);
    const struct type_layout *packed = layout_of(builder->layouts, type);
    if (opcode(matrix) != SpvOpTypeMatrix || member.matrix_stride == 0)
        return packed->extent;
    uint64_t lines = MAX(size_of_member(builder, type, member) / member.matrix_stride, 1);
    return (lines - 1) * member.matrix_stride + packed->size / lines;
}

/* Members with no offset are taken to have no padding. */
static void lay_out_structure(const struct layout_builder *builder, const uint32_t *at,
                              struct type_layout *structure)
{
    for (uint32_t i = 1; i < operand_count(at); i++) {
        struct member_layout member = member_layout(builder, operand_of(at, 0), i - 1);
        uint64_t start = member.has_offset ? member.offset : structure->size;
        uint64_t end = start + size_of_member(builder, operand_of(at, i), member);
        structure->size = MAX(structure->size, end);
        structure->extent =
            MAX(structure->extent, start + extent_of_member(builder, operand_of(at, i), member));
        structure->element =
            merge_elements(structure->element, layout_of(builder->layouts, operand_of(at, i))->element);
    }
}

static void lay_out_array(const struct type_layout *part, uint64_t length, struct type_layout *array)
{
    uint64_t stride = array->stride ? array->stride : part->size;
    array->element = part->element;
    array->size = stride * length;
    array->extent = length ? stride * (length - 1) + part->extent : 0;
}

static void lay_out_type(struct layout_builder *builder, const uint32_t *at)
{
    struct type_layout *type = layout_to_fill(builder, operand_of(at, 0));
    const struct type_layout *part =
        layout_of(builder->layouts, operand_of(at, 1)); /* if it is made of another */
    switch ((uint32_t)opcode(at)) {
    case SpvOpTypeBool:
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
        type->element = element_of_number(at);
        type->size = opcode(at) == SpvOpTypeBool ? BOOL_BYTES : operand_of(at, 1) / 8;
        break;
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
        type->element = part->element;
        type->size = part->size * operand_of(at, 2);
        break;
    case SpvOpTypeArray: lay_out_array(part, constant_count(builder, operand_of(at, 2)), type); return;
    case SpvOpTypeRuntimeArray:
    case SpvOpTypeImage:
    case SpvOpTypeSampledImage:
    case OP_TYPE_COOPERATIVE_MATRIX: type->element = part->element; break;
    case SpvOpTypeForwardPointer:
    case SpvOpTypePointer:
    case OP_TYPE_UNTYPED_POINTER:
        type->element = (struct element){.is_known = true, .type = TYPE_U64};
        type->size = ADDRESS_BYTES;
        type->is_pointer = true;
        break;
    case SpvOpTypeStruct: lay_out_structure(builder, at, type); return;
    default: return;
    }
    type->extent = type->size;
}

bool lay_out_types(const struct module *module, const uint64_t *values, struct type_layouts *layouts)
{
    layouts->count = module->input_bound;
    layouts->by_id = allocate(module->task, layouts->count, sizeof *layouts->by_id);
    if (!layouts->by_id)
        return false;

    struct layout_builder builder = {.module = module, .values = values, .layouts = layouts};
    FOR_EACH_INSTRUCTION (at, &module->sections[SECTION_ANNOTATIONS]) {
        if (opcode(at) == SpvOpDecorate)
            read_decoration(&builder, at);
        else if (opcode(at) == SpvOpMemberDecorate)
            read_member_decoration(&builder, at);
    }
    FOR_EACH_INSTRUCTION (at, &module->sections[SECTION_GLOBALS])
        lay_out_type(&builder, at);

    free(builder.members.items);
    map_free(&builder.member_numbers);
    return task_running(module->task);
}
