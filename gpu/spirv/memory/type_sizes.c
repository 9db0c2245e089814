/* Measures types by recursion over their parts. A vector is aligned as its components are. */
#include "gpu/spirv/memory/type_sizes.h"

#include "gpu/spirv/core/recent.h"

enum { MAX_SIZE = 1 << 28, MAX_TYPE_STEPS = 500 };

struct measurer {
    const struct rewriter *rewriter;
    int steps_left; /* ends a cycle in a damaged module */
};

struct measure {
    uint32_t size; /* 0 if unknown */
    uint32_t extent, alignment;
};

struct matrix_layout {
    uint32_t stride; /* 0 if none is declared */
    bool is_row_major;
};

static const struct measure unknown_measure = {.alignment = 1};

static struct measure measure_type(struct measurer *measurer, uint32_t type, struct matrix_layout layout);

uint32_t matrix_stride_of(const struct module *module, uint32_t structure, uint32_t member)
{
    uint32_t stride = member_decoration_of(module, structure, member, SpvDecorationMatrixStride);
    return stride == NO_NUMBER ? 0 : stride;
}

bool is_row_major(const struct module *module, uint32_t structure, uint32_t member)
{
    return member_decoration_of(module, structure, member, SpvDecorationRowMajor) != NO_NUMBER;
}

static struct measure measure_scalar(uint32_t bits)
{
    uint32_t size = MAX(MIN(bits, 64) / 8, 1);
    return (struct measure){size, size, size};
}

/* `stride` is 0 or NO_NUMBER if the elements are packed. */
static struct measure repeat(struct measure element, uint32_t count, uint32_t stride)
{
    uint64_t step = stride == 0 || stride == NO_NUMBER ? element.size : stride;
    if (element.size == 0 || count == 0 || step * count >= MAX_SIZE)
        return unknown_measure;
    return (struct measure){(uint32_t)step * count, (uint32_t)step * (count - 1) + element.extent,
                            element.alignment};
}

static struct measure measure_matrix(struct measurer *measurer, const uint32_t *matrix,
                                     struct matrix_layout layout)
{
    struct shape column = shape_of_type(&measurer->rewriter->module, operand_of(matrix, 1));
    struct measure scalar = measure_scalar(operand_of(column.scalar, 1));
    uint32_t columns = operand_of(matrix, 2);
    if (layout.is_row_major)
        return repeat(repeat(scalar, columns, 0), column.components, layout.stride);
    return repeat(repeat(scalar, column.components, 0), columns, layout.stride);
}

/* Lays out a structure. If it has the member `last`, it stops there and puts that one's start in `offset`. */
static struct measure measure_structure(struct measurer *measurer, uint32_t type, uint32_t last,
                                        uint32_t *offset)
{
    const struct module *module = &measurer->rewriter->module;
    const uint32_t *structure = definition_of(module, type);
    struct measure whole = unknown_measure;
    for (uint32_t i = 0; i + 1 < operand_count(structure); i++) {
        uint32_t declared = member_decoration_of(module, type, i, SpvDecorationOffset);
        struct matrix_layout layout = {0};
        if (declared != NO_NUMBER)
            layout = (struct matrix_layout){matrix_stride_of(module, type, i), is_row_major(module, type, i)};
        struct measure part = measure_type(measurer, operand_of(structure, i + 1), layout);
        uint64_t start = declared != NO_NUMBER ? declared : round_up(whole.size, part.alignment);
        if (part.size == 0 || start + part.size >= MAX_SIZE)
            return unknown_measure;
        if (i == last) {
            *offset = (uint32_t)start;
            break;
        }
        whole.size = MAX(whole.size, (uint32_t)start + part.size);
        whole.extent = MAX(whole.extent, (uint32_t)start + part.extent);
        whole.alignment = MAX(whole.alignment, part.alignment);
    }
    whole.size = (uint32_t)round_up(whole.size, whole.alignment);
    return whole;
}

static struct measure measure_type(struct measurer *measurer, uint32_t type, struct matrix_layout layout)
{
    enum { BOOL_BITS = 32, ADDRESS_BITS = 64 };
    if (measurer->steps_left == 0)
        return unknown_measure;
    measurer->steps_left--;

    const struct module *module = &measurer->rewriter->module;
    const uint32_t *at = definition_of(module, type);
    uint32_t length, unused;
    switch ((uint32_t)opcode(at)) {
    case SpvOpTypeBool: return measure_scalar(BOOL_BITS);
    case SpvOpTypeInt:
    case SpvOpTypeFloat: return measure_scalar(operand_of(at, 1));
    case SpvOpTypePointer:
    case OP_TYPE_UNTYPED_POINTER: return measure_scalar(ADDRESS_BITS);
    case SpvOpTypeVector:
        return repeat(measure_type(measurer, operand_of(at, 1), layout), operand_of(at, 2), 0);
    case SpvOpTypeMatrix: return measure_matrix(measurer, at, layout);
    case OP_TYPE_LONG_VECTOR:
    case SpvOpTypeArray:
        if (!constant_value(measurer->rewriter, operand_of(at, 2), &length))
            return unknown_measure;
        return repeat(measure_type(measurer, operand_of(at, 1), layout), length,
                      decoration_of(module, type, SpvDecorationArrayStride));
    case SpvOpTypeStruct: return measure_structure(measurer, type, NO_NUMBER, &unused);
    default: return unknown_measure;
    }
}

uint32_t size_of_type(const struct rewriter *rewriter, uint32_t type)
{
    return measure_type(&(struct measurer){rewriter, MAX_TYPE_STEPS}, type, (struct matrix_layout){0}).size;
}

uint32_t extent_of_type(const struct rewriter *rewriter, uint32_t type, uint32_t matrix_stride,
                        bool is_row_major)
{
    struct matrix_layout layout = {matrix_stride, is_row_major};
    return measure_type(&(struct measurer){rewriter, MAX_TYPE_STEPS}, type, layout).extent;
}

uint32_t offset_of_member(const struct rewriter *rewriter, uint32_t structure, uint32_t member)
{
    uint32_t offset = member_decoration_of(&rewriter->module, structure, member, SpvDecorationOffset);
    if (offset != NO_NUMBER)
        return offset;
    offset = 0;
    measure_structure(&(struct measurer){rewriter, MAX_TYPE_STEPS}, structure, member, &offset);
    return offset;
}

uint32_t stride_of_elements(const struct rewriter *rewriter, uint32_t container)
{
    uint32_t declared = decoration_of(&rewriter->module, container, SpvDecorationArrayStride);
    if (declared != NO_NUMBER)
        return declared;
    return size_of_type(rewriter, operand_of(definition_of(&rewriter->module, container), 1));
}
