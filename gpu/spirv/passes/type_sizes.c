/* Measures types by recursion over their parts. A vector is aligned as its components are. */
#include "gpu/spirv/passes/type_sizes.h"

enum { MAX_SIZE = 1 << 28, MAX_STEPS = 500 };

struct measurer {
    const struct rewriter *rewriter;
    enum measure measure;
    int steps_left; /* ends a cycle in a damaged module */
};

struct extent {
    uint32_t size; /* 0 if unknown */
    uint32_t alignment;
};

static const struct extent unknown_extent = {.size = 0, .alignment = 1};

static struct extent extent_of(struct measurer *measurer, uint32_t type);

static struct extent make_extent(uint64_t size, uint32_t alignment)
{
    return size < MAX_SIZE ? (struct extent){(uint32_t)size, alignment} : unknown_extent;
}

static struct extent extent_of_scalar(const struct measurer *measurer, uint32_t bits)
{
    uint32_t size = 1;
    if (measurer->measure == IN_BYTES && bits > 8)
        size = MIN(bits, 64) / 8;
    return (struct extent){size, size};
}

static struct extent extent_of_elements(struct measurer *measurer, uint32_t element_type, uint32_t count)
{
    struct extent element = extent_of(measurer, element_type);
    return make_extent((uint64_t)element.size * count, element.alignment);
}

/* Lays out a structure up to the start of `member`, or to its padded end if it has no such member. */
static struct extent extent_before_member(struct measurer *measurer, const uint32_t *structure,
                                          uint32_t member)
{
    uint64_t size = 0;
    uint32_t alignment = 1;
    for (uint32_t i = 0; i + 1 < operand_count(structure); i++) {
        struct extent part = extent_of(measurer, operand_of(structure, i + 1));
        if (part.size == 0)
            return unknown_extent;
        size = round_up(size, part.alignment);
        if (i == member)
            return make_extent(size, alignment);
        size += part.size;
        alignment = MAX(alignment, part.alignment);
    }
    return make_extent(round_up(size, alignment), alignment);
}

static struct extent extent_of(struct measurer *measurer, uint32_t type)
{
    enum { BOOL_BITS = 32 };
    if (measurer->steps_left == 0)
        return unknown_extent;
    measurer->steps_left--;

    const uint32_t *at = definition_of(&measurer->rewriter->module, type);
    uint32_t length;
    switch (opcode(at)) {
    case SpvOpTypeBool: return extent_of_scalar(measurer, BOOL_BITS);
    case SpvOpTypeInt:
    case SpvOpTypeFloat: return extent_of_scalar(measurer, operand_of(at, 1));
    case SpvOpTypeVector:
    case SpvOpTypeMatrix: return extent_of_elements(measurer, operand_of(at, 1), operand_of(at, 2));
    case SpvOpTypeArray:
        if (!constant_value(measurer->rewriter, operand_of(at, 2), &length))
            return unknown_extent;
        return extent_of_elements(measurer, operand_of(at, 1), length);
    case SpvOpTypeStruct: return extent_before_member(measurer, at, NO_NUMBER);
    default: return unknown_extent;
    }
}

uint32_t size_of_type(const struct rewriter *rewriter, uint32_t type, enum measure measure)
{
    struct measurer measurer = {.rewriter = rewriter, .measure = measure, .steps_left = MAX_STEPS};
    return extent_of(&measurer, type).size;
}

uint32_t offset_of_member(const struct rewriter *rewriter, uint32_t structure, uint32_t member,
                          enum measure measure)
{
    struct measurer measurer = {.rewriter = rewriter, .measure = measure, .steps_left = MAX_STEPS};
    return extent_before_member(&measurer, definition_of(&rewriter->module, structure), member).size;
}
