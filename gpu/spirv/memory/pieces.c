/* Finds which components of each vector are used, and joins those that lie side by side into pieces. */
#include "gpu/spirv/memory/pieces.h"

#include "gpu/spirv/core/grammar.h"

enum { COMPONENT_BITS = 8, ALL_COMPONENTS = (1 << COMPONENT_BITS) - 1 };

static void mark_components(const struct module *module, uint8_t *used, uint32_t id, unsigned components)
{
    if (id < module->input_bound)
        used[id] |= (uint8_t)components;
}

static void mark_shuffle(const struct module *module, uint8_t *used, const uint32_t *at)
{
    enum { FIRST_VECTOR = 2, SECOND_VECTOR, FIRST_PICK };
    uint32_t first_size = shape_of_type(module, type_of(module, operand_of(at, FIRST_VECTOR))).components;
    for (uint32_t i = FIRST_PICK; i < operand_count(at); i++) {
        uint32_t pick = operand_of(at, i);
        if (pick == UINT32_MAX) /* the result's component is undefined */
            continue;
        if (pick < first_size)
            mark_components(module, used, operand_of(at, FIRST_VECTOR), 1u << pick);
        else
            mark_components(module, used, operand_of(at, SECOND_VECTOR),
                            1u << (pick - first_size) % COMPONENT_BITS);
    }
}

/* Any use but an extraction or a shuffle is taken to need every component. */
uint8_t *find_used_components(const struct module *module)
{
    uint8_t *used = allocate(module->task, module->input_bound, 1);
    if (!used)
        return NULL;

    word_list ids = {0};
    FOR_EACH_GIVEN_INSTRUCTION(at, module)
    {
        if (opcode(at) == SpvOpCompositeExtract) {
            mark_components(module, used, operand_of(at, 2), 1u << operand_of(at, 3) % COMPONENT_BITS);
        } else if (opcode(at) == SpvOpVectorShuffle) {
            mark_shuffle(module, used, at);
        } else {
            uint32_t first_input = opcode_info(opcode(at)).first_input;
            list_id_operands(module, at, &ids);
            for (size_t i = 0; i < ids.count; i++)
                if (ids.items[i] >= first_input)
                    mark_components(module, used, operand_of(at, ids.items[i]), ALL_COMPONENTS);
        }
    }
    free(ids.items);
    return used;
}

struct pieces pieces_of(const struct rewriter *rewriter, const uint8_t *used_components,
                        const uint32_t *instruction, const struct access *access)
{
    const struct module *module = &rewriter->module;
    uint32_t components = shape_of_type(module, access->type).components;
    if (components == 1 || opcode(instruction) == SpvOpCopyMemorySized)
        return (struct pieces){.of = {{0, access->bytes}}, .count = 1};

    unsigned wanted = (1u << components) - 1;
    uint32_t result = operand_of(instruction, 1);
    if (opcode(instruction) == SpvOpLoad && result < module->input_bound &&
        (used_components[result] & wanted))
        wanted &= used_components[result];

    uint32_t bytes = stride_of_elements(rewriter, access->type);
    uint32_t stride = access->component_stride ? access->component_stride : bytes;
    struct pieces pieces = {0};
    for (uint32_t i = 0; i < components; i++) {
        if (!(wanted >> i & 1))
            continue;
        struct piece *last = pieces.count ? &pieces.of[pieces.count - 1] : NULL;
        if (last && last->offset + last->bytes == i * stride)
            last->bytes += bytes;
        else
            pieces.of[pieces.count++] = (struct piece){i * stride, bytes};
    }
    return pieces;
}

uint32_t add_line_distance(struct module *module, const struct access *access)
{
    return add_product(module, index_as_uint(module, access->stride), access->stride_unit);
}

uint32_t add_extent(struct module *module, const struct access *access, const struct pieces *pieces)
{
    const struct piece *last = &pieces->of[pieces->count - 1];
    if (!access->matrix_type)
        return uint_constant(module, last->offset + last->bytes);
    return add_sum(module, add_product(module, add_line_distance(module, access), access->lines - 1),
                   access->line_bytes);
}
