/* Constants as lists of scalars, and variables with the sites that write them. */
#include "gpu/spirv/steps/program_reader.h"

#include "gpu/spirv/core/constants.h"
#include "gpu/spirv/core/instruction_key.h"
#include "gpu/spirv/core/recent.h"

/* ---- Constants ---- */

enum { MAX_CONSTANT_SCALARS = 1 << 12, MAX_SCALARS_OF_ALL_CONSTANTS = 1 << 20 };

static struct scalar scalar_constant(const struct program_reader *reader, const uint32_t *at,
                                     const struct step_type *type)
{
    uint32_t id = operand_of(at, 1);
    uint64_t bits = (uint64_t)operand_of(at, 3) << 32 | operand_of(at, 2);
    if (!type_is_float(type->scalar)) {
        bool is_known = evaluate_constant(&reader->module, &reader->constants, id, &bits);
        return is_known ? (struct scalar){bits, type->scalar} : (struct scalar){0};
    }
    if (opcode(at) == SpvOpSpecConstantOp || type->bytes == 1)
        return (struct scalar){0};

    bits = specialised_value(&reader->module, &reader->constants, id, bits);
    return (struct scalar){bits & type_mask(type->scalar), type->scalar};
}

/* Copies the scalars of a composite's parts. A single part is repeated. */
static void copy_parts(struct step_program *program, const uint32_t *at, struct scalar *scalars,
                       uint32_t count)
{
    uint32_t filled = 0;
    for (uint32_t i = 0; filled < count && (operand_count(at) == 3 || 2 + i < operand_count(at)); i++) {
        const struct step_id *part = program_id(program, operand_of(at, operand_count(at) == 3 ? 2 : 2 + i));
        uint32_t length = MIN(step_type(&program->types, part->type)->scalars, count - filled);
        if (length == 0)
            return;
        if (part->kind == ID_CONSTANT && part->index != NO_INDEX)
            memcpy(scalars + filled, program->constants.items + part->index, length * sizeof *scalars);
        filled += length;
    }
}

/* A scalar that cannot be worked out has no type. A constant that is too large has no scalars at all. */
static void read_constant(struct program_reader *reader, const uint32_t *at, struct step_id *id)
{
    struct step_program *program = reader->program;
    const struct step_type *type = step_type(&program->types, id->type);
    size_t first = program->constants.count;
    id->kind = ID_CONSTANT;
    id->index = NO_INDEX;
    if (type->scalars == 0 || type->scalars > MAX_CONSTANT_SCALARS || first > MAX_SCALARS_OF_ALL_CONSTANTS ||
        !LIST_RESERVE(reader->task, &program->constants, first + type->scalars))
        return;

    struct scalar *scalars = memset(program->constants.items + first, 0, type->scalars * sizeof *scalars);
    if (opcode(at) == SpvOpConstantNull) {
        for (uint32_t i = 0; i < type->scalars; i++)
            scalars[i].type = leaf_of(&program->types, id->type, i).type;
    } else if (type->form == FORM_SCALAR) {
        scalars[0] = scalar_constant(reader, at, type);
    } else if (opcode(at) != SpvOpSpecConstantOp) {
        copy_parts(program, at, scalars, type->scalars);
    }
    program->constants.count += type->scalars;
    id->index = (uint32_t)first;
}

/* ---- Variables ---- */

static enum variable_kind kind_of_storage(SpvStorageClass storage)
{
    switch (storage) {
    case SpvStorageClassFunction: return VARIABLE_LOCAL;
    case SpvStorageClassPrivate: return VARIABLE_PRIVATE;
    case SpvStorageClassWorkgroup: return VARIABLE_SHARED;
    case SpvStorageClassInput:
    case SpvStorageClassPushConstant: return VARIABLE_INPUT;
    default: return VARIABLE_BUFFER;
    }
}

static const char *built_in_name(uint32_t built_in)
{
    switch (built_in) {
    case SpvBuiltInNumWorkgroups: return "gl_NumWorkGroups";
    case SpvBuiltInWorkgroupId: return "gl_WorkGroupID";
    case SpvBuiltInLocalInvocationId: return "gl_LocalInvocationID";
    case SpvBuiltInGlobalInvocationId: return "gl_GlobalInvocationID";
    case SpvBuiltInLocalInvocationIndex: return "gl_LocalInvocationIndex";
    case SpvBuiltInSubgroupSize: return "gl_SubgroupSize";
    case SpvBuiltInNumSubgroups: return "gl_NumSubgroups";
    case SpvBuiltInSubgroupId: return "gl_SubgroupID";
    case SpvBuiltInSubgroupLocalInvocationId: return "gl_SubgroupInvocationID";
    case SpvBuiltInSubgroupEqMask:
    case SpvBuiltInSubgroupGeMask:
    case SpvBuiltInSubgroupGtMask:
    case SpvBuiltInSubgroupLeMask:
    case SpvBuiltInSubgroupLtMask: return "gl_SubgroupMask";
    default: return "";
    }
}

/* One with no name goes by its id, as in the GLSL of spirv-cross. glslang passes each argument in a
 * "param", and indexes a constant array in an "indexable".
 */
static void name_variable(const struct program_reader *reader, uint32_t id, struct step_variable *variable)
{
    const struct step_types *types = &reader->program->types;
    const struct step_type *type = step_type(types, variable->type);
    const struct id_facts *facts = facts_of(&reader->module, id);
    const char *built_in = facts->is_built_in ? built_in_name(facts->built_in) : "";
    const char *name = *source_name(reader, id) ? source_name(reader, id) : built_in;
    bool members_have_names = !is_threads_own(variable) && type->form == FORM_STRUCT && type->length > 0 &&
                              *types->members.items[type->element].name;
    if (*name || members_have_names)
        variable->name = brief("%s", name);
    else
        variable->name = brief("_%" PRIu32, id);

    bool module_has_names = *source_name(reader, reader->log->header->entry_point) != '\0';
    variable->is_temporary =
        is_threads_own(variable) &&
        (strcmp(name, "param") == 0 || strcmp(name, "indexable") == 0 || (!*name && module_has_names));
    variable->tells_subgroups = strstr(built_in, "Subgroup") != NULL;
}

/* Variables of one binding have the same bytes, and so do all the blocks of shared memory. */
static uint32_t find_memory(struct program_reader *reader, const struct step_variable *variable,
                            bool is_a_block)
{
    const uint64_t shared_blocks = UINT64_MAX;
    uint32_t own = (uint32_t)reader->program->variables.count;
    if (variable->kind != VARIABLE_BUFFER && !(variable->kind == VARIABLE_SHARED && is_a_block))
        return own;
    uint64_t key =
        variable->kind == VARIABLE_SHARED ? shared_blocks : (uint64_t)variable->set << 32 | variable->binding;
    if (map_get(&reader->memories, key) == MAP_ABSENT && !map_put(reader->task, &reader->memories, key, own))
        return own;
    return map_get(&reader->memories, key);
}

static void read_variable(struct program_reader *reader, const uint32_t *at, uint32_t function,
                          struct step_id *id)
{
    const struct module *module = &reader->module;
    uint32_t result = operand_of(at, 1);
    uint32_t pointee = pointee_of(module, result);
    struct step_variable variable = {.kind = kind_of_storage(storage_of(module, result)),
                                     .type = type_index(&reader->types, pointee),
                                     .function = function,
                                     .lexical = lexical_scope_of(reader, result),
                                     .initialiser = operand_of(at, opcode(at) == SpvOpVariable ? 3 : 4),
                                     .set = NO_INDEX,
                                     .binding = NO_INDEX};
    if (variable.kind == VARIABLE_LOCAL && function == NO_INDEX)
        return;
    if (variable.kind == VARIABLE_BUFFER) {
        variable.set = facts_of(module, result)->set;
        variable.binding = facts_of(module, result)->binding;
        variable.is_array_of_bindings = step_type(&reader->program->types, variable.type)->form == FORM_ARRAY;
    }
    name_variable(reader, result, &variable);
    variable.memory = find_memory(reader, &variable, is_block(&reader->types, pointee));
    if (LIST_PUSH(reader->task, &reader->program->variables, variable))
        *id = (struct step_id){ID_VARIABLE, 0, (uint32_t)reader->program->variables.count - 1};
}

void read_declaration(struct program_reader *reader, const uint32_t *at, uint32_t function)
{
    const struct module *module = &reader->module;
    uint32_t result = result_of(module, at);
    if (result == 0 || result >= module->input_bound || definition_of(module, result) != at)
        return;
    struct step_id id = {.type = type_index(&reader->types, type_of(module, result))};
    if (is_variable(module, result))
        read_variable(reader, at, function, &id);
    else if (is_constant(module, result))
        read_constant(reader, at, &id);
    else if (opcode(at) == SpvOpUndef)
        id.kind = ID_UNDEFINED;
    reader->program->ids.items[result] = id;
}

/* ---- Writers ---- */

/* The variable that a pointer or an image comes from, or NO_INDEX if that is known only as the kernel runs.
 */
static uint32_t root_variable(const struct step_program *program, uint32_t pointer)
{
    enum { MAX_LINKS = 64 };
    for (int link = 0; link < MAX_LINKS; link++) {
        const struct step_id *id = program_id(program, pointer);
        if (step_type(&program->types, id->type)->is_address)
            return ADDRESSED_MEMORY;
        if (id->kind != ID_RESULT)
            return id->kind == ID_VARIABLE ? id->index : NO_INDEX;
        const struct step_site *site = &program->sites.items[id->index];
        if (site->kind != SITE_POINTER && site->kind != SITE_TEXEL && site->kind != SITE_MOVE &&
            site->kind != SITE_LOAD)
            return NO_INDEX;
        pointer = site_operand(program, site, 0);
    }
    return NO_INDEX;
}

static struct step_variable *written_memory(struct step_program *program, const struct step_site *site)
{
    uint32_t root = root_variable(program, site_operand(program, site, ACCESS_POINTER));
    return root == NO_INDEX ? NULL : &program->variables.items[program->variables.items[root].memory];
}

/* A function may write what it is passed. So may an operation that we know nothing of, and its store is no
 * step. */
static void mark_passed(struct step_program *program, const struct step_site *site)
{
    for (uint32_t i = 0; i < site->operand_count; i++) {
        const struct step_id *argument = program_id(program, site_operand(program, site, i));
        uint32_t root =
            argument->type == 0 ? root_variable(program, site_operand(program, site, i)) : NO_INDEX;
        if (root != NO_INDEX && site->kind == SITE_CALL)
            program->variables.items[root].is_passed = true;
        else if (root != NO_INDEX && starts_with(site->op, "Op"))
            program->variables.items[program->variables.items[root].memory].has_unseen_writer = true;
    }
}

void find_writers(struct program_reader *reader)
{
    struct step_program *program = reader->program;
    for (uint32_t i = 0; i < program->sites.count; i++) {
        const struct step_site *site = &program->sites.items[i];
        struct step_variable *memory = site_writes(site) ? written_memory(program, site) : NULL;
        if (memory)
            memory->writer_count++;
        else if (site_writes(site))
            (void)LIST_PUSH(reader->task, &program->indirect_writers, i);
        else if (site->kind == SITE_CALL || site->kind == SITE_OPERATION)
            mark_passed(program, site);
    }

    size_t total = 0;
    for (size_t i = 0; i < program->variables.count; i++) {
        program->variables.items[i].first_writer = (uint32_t)total;
        total += program->variables.items[i].writer_count;
        program->variables.items[i].writer_count = 0;
    }
    if (!LIST_RESERVE(reader->task, &program->writers, total + 1))
        return;
    program->writers.count = total;
    for (uint32_t i = 0; i < program->sites.count; i++) {
        const struct step_site *site = &program->sites.items[i];
        struct step_variable *memory = site_writes(site) ? written_memory(program, site) : NULL;
        if (memory)
            program->writers.items[memory->first_writer + memory->writer_count++] = i;
    }
}
