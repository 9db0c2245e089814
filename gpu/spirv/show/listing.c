/* Writes instructions as text. The grammar tells ids from literals; literals are written as numbers. */
#include "gpu/spirv/show/listing.h"

#include "gpu/spirv/core/blocks.h"
#include "gpu/spirv/core/embedded_source.h"
#include "gpu/spirv/core/grammar.h"
#include "gpu/spirv/core/instruction_key.h"

struct lister {
    const struct module *module;
    struct text *out;
    uint32_t glsl_set;     /* an id, or 0 */
    word_list id_operands; /* of the current instruction */
};

/* ---- Ids ---- */

static const char *built_in_name(uint32_t built_in)
{
    switch (built_in) {
    case SpvBuiltInNumWorkgroups: return "NumWorkgroups";
    case SpvBuiltInWorkgroupSize: return "WorkgroupSize";
    case SpvBuiltInWorkgroupId: return "WorkgroupId";
    case SpvBuiltInLocalInvocationId: return "LocalInvocationId";
    case SpvBuiltInGlobalInvocationId: return "GlobalInvocationId";
    case SpvBuiltInLocalInvocationIndex: return "LocalInvocationIndex";
    case SpvBuiltInSubgroupSize: return "SubgroupSize";
    case SpvBuiltInNumSubgroups: return "NumSubgroups";
    case SpvBuiltInSubgroupId: return "SubgroupId";
    case SpvBuiltInSubgroupLocalInvocationId: return "SubgroupLocalInvocationId";
    default: return "built_in";
    }
}

/* A variable with no name goes by what it is. */
static struct brief variable_text(const struct module *module, uint32_t id)
{
    const struct id_facts *facts = facts_of(module, id);
    if (*variable_name(module, id))
        return brief("%%%.100s", variable_name(module, id));
    if (facts->is_built_in)
        return brief("%%%s", built_in_name(facts->built_in));

    switch (storage_of(module, id)) {
    case SpvStorageClassPushConstant: return brief("%%push_constants");
    case SpvStorageClassWorkgroup: return brief("%%shared_%" PRIu32, id);
    case SpvStorageClassUniformConstant:
    case SpvStorageClassUniform:
    case SpvStorageClassStorageBuffer:
        if (facts->set != 0)
            return brief("%%set_%" PRIu32 "_binding_%" PRIu32, facts->set, facts->binding);
        return brief("%%binding_%" PRIu32, facts->binding);
    default: return brief("%%%" PRIu32, id);
    }
}

/* "f32" or "f32x4", with a star for each pointer that leads there. Any other type is its id. */
static struct brief type_text(const struct module *module, uint32_t type)
{
    bool is_pointer = is_defined_by(module, type, SpvOpTypePointer);
    uint32_t target = is_pointer ? operand_of(definition_of(module, type), 2) : type;
    const char *star = is_pointer ? "*" : "";
    struct shape shape = shape_of_type(module, target);
    enum type scalar = scalar_type(shape.scalar);

    if (is_defined_by(module, type, SpvOpTypeVoid))
        return brief("void");
    if (scalar == TYPE_NONE)
        return brief("%%%" PRIu32, type);
    if (shape.components == 1)
        return brief("%s%s", type_infos[scalar].name, star);
    return brief("%sx%" PRIu32 "%s", type_infos[scalar].name, shape.components, star);
}

static struct brief id_text(const struct module *module, uint32_t id)
{
    const uint32_t *definition = definition_of(module, id);
    enum type type = scalar_type(definition_of(module, type_of(module, id)));
    SpvOp op = opcode(definition);
    if (op == SpvOpConstant && type != TYPE_NONE) {
        uint64_t bits = (uint64_t)operand_of(definition, 3) << 32 | operand_of(definition, 2);
        return scalar_text((struct scalar){bits & type_mask(type), type});
    }
    if (op == SpvOpConstantTrue || op == SpvOpConstantFalse)
        return brief("%s", op == SpvOpConstantTrue ? "true" : "false");
    if (op == SpvOpString)
        return brief("\"%.100s\"", string_with_id(module, id));
    if (op == SpvOpVariable)
        return variable_text(module, id);
    if (opcode_info(op).class == CLASS_TYPE)
        return type_text(module, id);
    if (facts_of(module, id)->has_spec_id)
        return brief("%%spec_%" PRIu32, facts_of(module, id)->spec_id);
    if (op == SpvOpFunction && *name_of(module, id))
        return brief("%%%.100s", name_of(module, id));
    return brief("%%%" PRIu32, id);
}

/* ---- Instructions ---- */

/* A name may hold a line break, which would put the numbers of all later lines out. */
static void add_word(struct lister *lister, const char *word)
{
    while (*word)
        text_add(lister->out, glyph_next(&word).bytes);
}

static void add_operands(struct lister *lister, const uint32_t *at, uint32_t result)
{
    const word_list *ids = &lister->id_operands;
    const char *function =
        is_from_set(at, lister->glsl_set) ? glsl_instruction_name(operand_of(at, 3)) : NULL;
    bool knows_ids = list_id_operands(lister->module, at, &lister->id_operands);
    uint32_t result_operand = operand_of(at, 0) == result ? 0 : 1;

    size_t next_id = 0;
    for (uint32_t i = 0; i < operand_count(at); i++) {
        bool is_id = next_id < ids->count && ids->items[next_id] == i;
        if (is_id)
            next_id++;
        if ((result && i == result_operand) || (function && i == 2))
            continue;

        text_add(lister->out, " ");
        if (function && i == 3)
            text_add(lister->out, function);
        else if (is_id && knows_ids)
            add_word(lister, id_text(lister->module, operand_of(at, i)).text);
        else
            text_add(lister->out, brief_unsigned(operand_of(at, i)).text);
    }
}

static void add_instruction_line(struct lister *lister, const uint32_t *at)
{
    uint32_t result = result_of(lister->module, at);
    const char *name = opcode_info(opcode(at)).name;
    if (result) {
        add_word(lister, id_text(lister->module, result).text);
        text_add(lister->out, " = ");
    }
    text_add(lister->out, name ? name : brief("Op%u", (unsigned)opcode(at)).text);
    add_operands(lister, at, result);
    text_add(lister->out, "\n");
}

bool is_listed(const struct module *module, const uint32_t *instruction)
{
    return opcode_info(opcode(instruction)).class != CLASS_DEBUG && !is_non_semantic(module, instruction);
}

bool list_code(const struct module *module, struct text *out, struct map *line_by_key)
{
    struct lister lister = {.module = module, .out = out, .glsl_set = find_import(module, "GLSL.std.450")};
    struct key_cursor cursor = {0};
    uint32_t lines = 0;
    FOR_EACH_INSTRUCTION (at, &module->sections[SECTION_CODE]) {
        uint32_t key = next_instruction_key(module, at, &cursor);
        if (!is_listed(module, at))
            continue;
        add_instruction_line(&lister, at);
        lines++;
        if (key && line_by_key)
            map_put(module->task, line_by_key, key, lines);
    }
    free(lister.id_operands.items);
    return task_running(module->task);
}
