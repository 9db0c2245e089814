/* Lays out each type: as its decorations say, or else packed. A matrix is always taken as packed columns,
 * which tells its scalars apart, though they may really lie elsewhere within it. */
#include "gpu/spirv/steps/type_table.h"

#include "gpu/spirv/core/constants.h"
#include "gpu/spirv/core/grammar.h"
#include "gpu/spirv/core/recent.h"

enum { MAX_SCALARS = 1 << 24 };

/* In place of a member's number, in the keys of `layouts`. */
enum { KEY_STRIDE = 0xFFFFFF, KEY_BLOCK = 0xFFFFFE };

static uint64_t layout_key(uint32_t id, uint32_t member)
{
    return (uint64_t)id << 32 | member;
}

static void read_annotations(struct type_table *table)
{
    const struct module *module = table->module;
    struct task *task = module->task;
    for (const uint32_t *at = module->input; at < module->first_function; at += word_count(at)) {
        uint32_t id = operand_of(at, 0), second = operand_of(at, 1);
        if (opcode(at) == SpvOpMemberName)
            map_put(task, &table->member_names, layout_key(id, second), (uint32_t)(at - module->input));
        else if (opcode(at) == SpvOpMemberDecorate && operand_of(at, 2) == SpvDecorationOffset)
            map_put(task, &table->layouts, layout_key(id, second), operand_of(at, 3));
        else if (opcode(at) == SpvOpDecorate && second == SpvDecorationArrayStride)
            map_put(task, &table->layouts, layout_key(id, KEY_STRIDE), operand_of(at, 2));
        else if (opcode(at) == SpvOpDecorate &&
                 (second == SpvDecorationBlock || second == SpvDecorationBufferBlock))
            map_put(task, &table->layouts, layout_key(id, KEY_BLOCK), 1);
    }
}

uint32_t declared_stride(const struct type_table *table, uint32_t id)
{
    uint32_t stride = map_get(&table->layouts, layout_key(id, KEY_STRIDE));
    return stride == MAP_ABSENT ? 0 : stride;
}

bool is_block(const struct type_table *table, uint32_t id)
{
    return map_get(&table->layouts, layout_key(id, KEY_BLOCK)) != MAP_ABSENT;
}

/* 0 if it is unknown. */
static uint32_t length_from(const struct type_table *table, uint32_t constant)
{
    uint64_t length;
    bool is_known = evaluate_constant(table->module, table->constants, constant, &length);
    return is_known && length <= UINT32_MAX ? (uint32_t)length : 0;
}

static struct step_type scalar_of(enum type type, uint32_t bytes)
{
    if (type == TYPE_NONE)
        return (struct step_type){0};
    return (struct step_type){
        .form = FORM_SCALAR, .scalar = type, .bytes = bytes, .scalars = 1, .words = type_words(type)};
}

static struct step_type number_of(const uint32_t *at)
{
    uint32_t bytes = opcode(at) == SpvOpTypeBool ? sizeof(uint32_t) : operand_of(at, 1) / 8;
    bool is_fp8 = opcode(at) == SpvOpTypeFloat && bytes == 1;
    return scalar_of(is_fp8 ? TYPE_F16 : scalar_type(at), bytes);
}

static struct step_type pointer_of(const uint32_t *at)
{
    if (operand_of(at, 1) != SpvStorageClassPhysicalStorageBuffer)
        return (struct step_type){0};
    struct step_type address = scalar_of(TYPE_U64, sizeof(uint64_t));
    address.is_address = true;
    return address;
}

static struct step_type repeat(const struct type_table *table, const uint32_t *at, enum type_form form,
                               uint32_t length, uint8_t *depth)
{
    struct step_type type = {.form = form, .element = type_index(table, operand_of(at, 1)), .length = length};
    const struct step_type *element = step_type(table->types, type.element);
    type.stride = declared_stride(table, operand_of(at, 0));
    if (type.stride == 0)
        type.stride = element->bytes;
    type.bytes = length * type.stride;
    if ((uint64_t)length * element->scalars <= MAX_SCALARS) {
        type.scalars = length * element->scalars;
        type.words = length * element->words;
    }
    *depth = table->depths.items[type.element] + 1;
    return type;
}

static struct step_type cooperative_of(const struct type_table *table, const uint32_t *at, uint8_t *depth)
{
    struct step_type type = repeat(table, at, FORM_COOPERATIVE, length_from(table, operand_of(at, 3)), depth);
    type.columns = length_from(table, operand_of(at, 4));
    type.bytes *= MAX(type.columns, 1);
    type.scalars = 0;
    type.words = 0;
    return type;
}

static struct step_type struct_of(const struct type_table *table, const uint32_t *at, uint8_t *depth)
{
    const struct module *module = table->module;
    uint32_t id = operand_of(at, 0);
    struct step_type type = {
        .form = FORM_STRUCT, .name = name_of(module, id), .element = (uint32_t)table->types->members.count};
    bool has_all_values = true;
    for (uint32_t i = 0; i + 1 < operand_count(at); i++) {
        uint32_t name = map_get(&table->member_names, layout_key(id, i));
        uint32_t offset = map_get(&table->layouts, layout_key(id, i));
        const char *member_name = name == MAP_ABSENT ? "" : string_operand(module->input + name, 2);
        struct step_member member = {.type = type_index(table, operand_of(at, i + 1)),
                                     .name = member_name,
                                     .offset = offset == MAP_ABSENT ? type.bytes : offset,
                                     .first_scalar = type.scalars,
                                     .first_word = type.words};
        if (!LIST_PUSH(module->task, &table->types->members, member))
            break;
        const struct step_type *part = step_type(table->types, member.type);
        type.length++;
        type.bytes = MAX(type.bytes, member.offset + part->bytes);
        type.scalars += part->scalars;
        type.words += part->words;
        has_all_values = has_all_values && part->scalars > 0 && type.scalars <= MAX_SCALARS;
        *depth = MAX(*depth, table->depths.items[member.type] + 1);
    }
    if (!has_all_values) {
        type.scalars = 0;
        type.words = 0;
    }
    return type;
}

static struct step_type type_from(const struct type_table *table, const uint32_t *at, uint8_t *depth)
{
    switch ((uint32_t)opcode(at)) {
    case SpvOpTypeBool:
    case SpvOpTypeInt:
    case SpvOpTypeFloat: return number_of(at);
    case SpvOpTypePointer:
    case SpvOpTypeForwardPointer:
    case OP_TYPE_UNTYPED_POINTER: return pointer_of(at);
    case SpvOpTypeVector: return repeat(table, at, FORM_VECTOR, operand_of(at, 2), depth);
    case SpvOpTypeMatrix: return repeat(table, at, FORM_MATRIX, operand_of(at, 2), depth);
    case SpvOpTypeRuntimeArray: return repeat(table, at, FORM_ARRAY, 0, depth);
    case SpvOpTypeArray: return repeat(table, at, FORM_ARRAY, length_from(table, operand_of(at, 2)), depth);
    case SpvOpTypeStruct: return struct_of(table, at, depth);
    case SpvOpTypeCooperativeMatrixNV:
    case OP_TYPE_COOPERATIVE_MATRIX: return cooperative_of(table, at, depth);
    default: return (struct step_type){0};
    }
}

static bool add_type(struct type_table *table, struct step_type type, uint8_t depth)
{
    struct task *task = table->module->task;
    return LIST_PUSH(task, &table->types->list, type) && LIST_PUSH(task, &table->depths, depth);
}

/* A damaged module may define an id twice. To heed both could make a type a part of itself. */
static bool declares_type(const struct module *module, const uint32_t *at)
{
    uint32_t id = operand_of(at, 0);
    if (opcode_info(opcode(at)).class != CLASS_TYPE || id == 0 || id >= module->input_bound)
        return false;
    if (opcode(at) == SpvOpTypeForwardPointer)
        return is_defined_by(module, id, SpvOpTypePointer) ||
               is_defined_by(module, id, (SpvOp)OP_TYPE_UNTYPED_POINTER);
    return at == definition_of(module, id);
}

bool type_table_build(const struct module *module, const specialisation_list *constants,
                      struct step_types *types, struct type_table *table)
{
    *table = (struct type_table){.module = module, .constants = constants, .types = types};
    table->by_id = allocate(module->task, module->input_bound, sizeof *table->by_id);
    if (!table->by_id || !add_type(table, (struct step_type){0}, 0))
        return false;
    read_annotations(table);

    for (const uint32_t *at = module->input; at < module->first_function; at += word_count(at)) {
        if (!declares_type(module, at))
            continue;
        uint8_t depth = 0;
        struct step_type type = type_from(table, at, &depth);
        if (type.form != FORM_OPAQUE && depth < MAX_TYPE_DEPTH && add_type(table, type, depth))
            table->by_id[operand_of(at, 0)] = (uint32_t)types->list.count - 1;
    }
    return task_running(module->task);
}

void type_table_free(struct type_table *table)
{
    free(table->by_id);
    free(table->depths.items);
    map_free(&table->layouts);
    map_free(&table->member_names);
}
