/* Builds the types of taints, and the code that puts taints together and takes them apart. */
#include "gpu/spirv/passes/taints.h"

enum { MAX_LEAVES = 1024, MAX_DEPTH = 16, MAX_COPIED_PARTS = 16 };

static uint32_t declared_parts(const struct rewriter *rewriter, uint32_t type)
{
    const uint32_t *definition = definition_of(&rewriter->module, type);
    uint32_t length;
    switch (opcode(definition)) {
    case SpvOpTypeVector:
    case SpvOpTypeMatrix: return operand_of(definition, 2) <= MAX_VECTOR_SIZE ? operand_of(definition, 2) : 0;
    case SpvOpTypeArray: return constant_value(rewriter, operand_of(definition, 2), &length) ? length : 0;
    case SpvOpTypeStruct: return operand_count(definition) - 1;
    default: return 0;
    }
}

uint32_t type_of_part(const struct module *module, uint32_t type, uint32_t i)
{
    const uint32_t *definition = definition_of(module, type);
    return operand_of(definition, opcode(definition) == SpvOpTypeStruct ? 1 + i : 1);
}

/* It stops counting once there are more than `most`. The depth ends a cycle in a damaged module. */
static uint64_t count_leaves(const struct rewriter *rewriter, uint32_t type, int depth, uint64_t most)
{
    uint32_t parts = declared_parts(rewriter, type);
    if (parts == 0)
        return 1;
    if (depth == MAX_DEPTH)
        return most + 1;
    if (!is_defined_by(&rewriter->module, type, SpvOpTypeStruct))
        return MIN(parts * count_leaves(rewriter, type_of_part(&rewriter->module, type, 0), depth + 1, most),
                   most + 1);

    uint64_t leaves = 0;
    for (uint32_t i = 0; i < parts && leaves <= most; i++)
        leaves += count_leaves(rewriter, type_of_part(&rewriter->module, type, i), depth + 1, most - leaves);
    return leaves;
}

bool is_too_large_to_taint(const struct rewriter *rewriter, uint32_t type)
{
    return count_leaves(rewriter, type, 0, MAX_LEAVES) > MAX_LEAVES;
}

uint32_t taint_parts(const struct rewriter *rewriter, uint32_t type)
{
    return is_too_large_to_taint(rewriter, type) ? 0 : declared_parts(rewriter, type);
}

uint32_t taint_type(struct rewriter *rewriter, uint32_t type)
{
    struct module *module = &rewriter->module;
    uint32_t parts = taint_parts(rewriter, type);
    if (parts == 0 || is_defined_by(module, type, SpvOpTypeVector))
        return uint_type(module, MAX(parts, 1));
    if (!is_defined_by(module, type, SpvOpTypeStruct)) {
        uint32_t element = taint_type(rewriter, type_of_part(module, type, 0));
        return intern_type(module, SpvOpTypeArray, WORDS(element, uint_constant(module, parts)));
    }

    word_list members = {0};
    for (uint32_t i = 0; i < parts; i++)
        add_words(module->task, &members, WORDS(taint_type(rewriter, type_of_part(module, type, i))));
    uint32_t structure = intern_type(module, SpvOpTypeStruct, members.items, members.count);
    free(members.items);
    return structure;
}

/* Builds a taint with one word throughout. `op` is that of a constant composite, or of one that is put
 * together. */
static uint32_t repeat_word(struct rewriter *rewriter, SpvOp op, uint32_t type, uint32_t word)
{
    struct module *module = &rewriter->module;
    uint32_t count = taint_parts(rewriter, type);
    if (count == 0)
        return word;

    word_list parts = {0};
    uint32_t part = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (i == 0 || is_defined_by(module, type, SpvOpTypeStruct))
            part = repeat_word(rewriter, op, type_of_part(module, type, i), word);
        add_words(module->task, &parts, WORDS(part));
    }
    uint32_t whole_type = taint_type(rewriter, type);
    uint32_t whole = op == SpvOpConstantComposite
                         ? intern_constant(module, op, whole_type, parts.items, parts.count)
                         : add_value(module, op, whole_type, parts.items, parts.count);
    free(parts.items);
    return whole;
}

uint32_t taint_constant(struct rewriter *rewriter, uint32_t type, uint32_t word)
{
    if (word == 0)
        return null_constant(&rewriter->module, taint_type(rewriter, type));
    return repeat_word(rewriter, SpvOpConstantComposite, type, uint_constant(&rewriter->module, word));
}

uint32_t spread_taint(struct rewriter *rewriter, uint32_t type, uint32_t word)
{
    return repeat_word(rewriter, SpvOpCompositeConstruct, type, word);
}

static uint32_t add_is_clean(struct module *module, uint32_t word)
{
    return add_comparison(module, SpvOpIEqual, word, uint_constant(module, 0));
}

uint32_t join_taints(struct module *module, uint32_t first, uint32_t second)
{
    if (first && second)
        return add_uint_choice(module, add_is_clean(module, first), second, first);
    return first ? first : second;
}

static uint32_t extract_taint(struct rewriter *rewriter, uint32_t type, uint32_t taint, uint32_t i)
{
    uint32_t part_type = taint_type(rewriter, type_of_part(&rewriter->module, type, i));
    return add_value(&rewriter->module, SpvOpCompositeExtract, part_type, WORDS(taint, i));
}

uint32_t any_taint(struct rewriter *rewriter, uint32_t type, uint32_t taint)
{
    uint32_t parts = taint_parts(rewriter, type);
    uint32_t found = parts == 0 ? taint : 0;
    for (uint32_t i = 0; i < parts; i++) {
        uint32_t part = any_taint(rewriter, type_of_part(&rewriter->module, type, i),
                                  extract_taint(rewriter, type, taint, i));
        found = join_taints(&rewriter->module, found, part);
    }
    return found;
}

/* Of a long array it looks at parts that are evenly spaced. */
uint32_t taint_of_copy(struct rewriter *rewriter, uint32_t type, uint32_t taint)
{
    struct module *module = &rewriter->module;
    uint32_t parts = taint_parts(rewriter, type);
    if (parts == 0 || is_defined_by(module, type, SpvOpTypeVector) ||
        is_defined_by(module, type, SpvOpTypeMatrix))
        return any_taint(rewriter, type, taint);

    uint32_t spacing =
        is_defined_by(module, type, SpvOpTypeArray) ? (uint32_t)divide_up(parts, MAX_COPIED_PARTS) : 1;
    uint32_t found = 0;
    for (uint32_t i = 0; i < parts; i += spacing) {
        uint32_t part =
            taint_of_copy(rewriter, type_of_part(module, type, i), extract_taint(rewriter, type, taint, i));
        found = found ? add_uint_choice(module, add_is_clean(module, part), part, found) : part;
    }
    return found;
}

uint32_t note_undefined(struct rewriter *rewriter, uint32_t is_undefined, uint32_t site,
                        const uint32_t operands[3])
{
    uint32_t vector = add_uint_vector(&rewriter->module, operands, 3);
    uint32_t taint = call_helper(rewriter, HELPER_NOTE_UNDEFINED, WORDS(is_undefined, site, vector));
    call_helper(rewriter, HELPER_SETTLE_UNDEFINED, NULL, 0);
    rewriter->keeps |= KEEPS_UNDEFINED;
    return taint;
}

/* The last operand is what hazard_layout.h packs of a read. */
uint32_t note_unwritten(struct rewriter *rewriter, uint32_t is_unwritten, uint32_t site,
                        const uint32_t indices[MAX_SUBSCRIPTS])
{
    struct module *module = &rewriter->module;
    const uint32_t operands[] = {indices[0], indices[1],
                                 uint_constant(module, ACCESS_READ << GPUTRACE_OWN_ACCESS_SHIFT)};
    return note_undefined(rewriter, is_unwritten, uint_constant(module, site | SITE_IS_UNWRITTEN), operands);
}
