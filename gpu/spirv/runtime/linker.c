/* Copies a library's instructions into a module under new ids. The grammar says which words are ids, so the
 * library may use any instruction that it describes. The module's own ids never change. */
#include "gpu/spirv/runtime/linker.h"

#include "gpu/spirv/core/grammar.h"

bool linker_open(struct linker *linker, struct module *module, const void *library, size_t size)
{
    struct task *task = module->task;
    *linker = (struct linker){.module = module, .library_words = allocate(task, size, 1)};
    if (!linker->library_words)
        return false;
    memcpy(linker->library_words, library, size);
    if (!module_parse(task, linker->library_words, size / sizeof(uint32_t), &linker->library))
        return false;

    linker->new_ids = allocate(task, linker->library.bound, sizeof *linker->new_ids);
    linker->is_needed = allocate(task, linker->library.bound, sizeof *linker->is_needed);
    linker->is_replaced = allocate(task, linker->library.bound, sizeof *linker->is_replaced);
    return linker->new_ids && linker->is_needed && linker->is_replaced;
}

void linker_free(struct linker *linker)
{
    module_free(&linker->library);
    free(linker->library_words);
    free(linker->new_ids);
    free(linker->is_needed);
    free(linker->is_replaced);
    free(linker->new_globals.items);
    free(linker->words.items);
    free(linker->id_operands.items);
}

/* ---- Copying one instruction ---- */

/* The module's id for one of the library's. */
static uint32_t renumber(struct linker *linker, uint32_t id)
{
    assert(id != 0 && id < linker->library.bound);
    if (linker->new_ids[id])
        return linker->new_ids[id];

    const uint32_t *definition = definition_of(&linker->library, id);
    if (!declares_unique_type(opcode(definition))) {
        linker->new_ids[id] = new_id(linker->module);
        return linker->new_ids[id];
    }

    /* The module may have this type already. The scratch lists are in use, so this needs lists of its own. */
    word_list operands = {0};
    word_list ids = {0};
    add_words(linker->module->task, &operands, definition + 1, operand_count(definition));
    list_id_operands(&linker->library, definition, &ids);
    if (task_running(linker->module->task)) {
        for (size_t i = 1; i < ids.count; i++) /* the first is the result */
            operands.items[ids.items[i]] = renumber(linker, operands.items[ids.items[i]]);
        linker->new_ids[id] =
            intern_type(linker->module, opcode(definition), operands.items + 1, operands.count - 1);
    }
    free(operands.items);
    free(ids.items);
    return linker->new_ids[id];
}

/* A renumbered copy of the instruction, which lasts until the next call. NULL if the task has failed. */
static uint32_t *renumbered_copy(struct linker *linker, const uint32_t *instruction)
{
    struct task *task = linker->module->task;
    linker->words.count = 0;
    add_words(task, &linker->words, instruction, word_count(instruction));
    if (!list_id_operands(&linker->library, instruction, &linker->id_operands))
        task_fail(task, GPUTRACE_E_INVALID, "cannot link SPIR-V opcode %u, which the built-in grammar lacks",
                  (unsigned)opcode(instruction));
    if (!task_running(task))
        return NULL;

    uint32_t *copy = linker->words.items;
    for (size_t i = 0; i < linker->id_operands.count; i++) {
        uint32_t operand = linker->id_operands.items[i];
        set_operand(copy, operand, renumber(linker, operand_of(copy, operand)));
    }
    return copy;
}

/* SPIR-V 1.0 declares a storage buffer as a Uniform that is a BufferBlock, which was withdrawn after 1.3. */
static void modernise_buffer(const struct module *module, uint32_t *instruction)
{
    SpvOp op = opcode(instruction);
    if (module->version < SPIRV_1_3)
        return;
    if (op == SpvOpTypePointer && operand_of(instruction, 1) == SpvStorageClassUniform)
        set_operand(instruction, 1, SpvStorageClassStorageBuffer);
    else if (op == SpvOpVariable && operand_of(instruction, 2) == SpvStorageClassUniform)
        set_operand(instruction, 2, SpvStorageClassStorageBuffer);
    else if (op == SpvOpDecorate && operand_of(instruction, 1) == SpvDecorationBufferBlock)
        set_operand(instruction, 1, SpvDecorationBlock);
}

/* Under the Vulkan memory model, device scope is an optional feature. Queue family scope is not. */
static void avoid_device_scope(struct module *module, uint32_t *instruction)
{
    struct opcode_info info = opcode_info(opcode(instruction));
    if (info.class == CLASS_ATOMIC) /* the scope follows the pointer */
        set_operand(instruction, info.first_input + 1, uint_constant(module, SpvScopeQueueFamily));
    else if (opcode(instruction) == SpvOpMemoryBarrier)
        set_operand(instruction, 0, uint_constant(module, SpvScopeQueueFamily));
}

/* ---- Calls ---- */

uint32_t linker_find_function(const struct linker *linker, const char *name)
{
    uint32_t function = 0;
    FOR_EACH_INSTRUCTION (at, &linker->library.sections[SECTION_DEBUG]) {
        /* glslang writes the types of the parameters after a bracket. */
        const char *mangled = opcode(at) == SpvOpName ? string_operand(at, 1) : "";
        if (starts_with(mangled, name) && mangled[strlen(name)] == '(')
            function = operand_of(at, 0);
    }
    assert(is_defined_by(&linker->library, function, SpvOpFunction));
    return function;
}

/* Marks a function of the library and all that it calls. */
static void mark_needed(struct linker *linker, uint32_t function)
{
    if (linker->is_needed[function])
        return;
    linker->is_needed[function] = true;
    const uint32_t *at = definition_of(&linker->library, function);
    for (; opcode(at) != SpvOpFunctionEnd; at += word_count(at))
        if (opcode(at) == SpvOpFunctionCall)
            mark_needed(linker, operand_of(at, 2));
}

uint32_t linker_call(struct linker *linker, uint32_t function, const uint32_t *arguments, size_t count)
{
    enum { MAX_ARGUMENTS = 15 };
    const uint32_t *definition = definition_of(&linker->library, function);
    const uint32_t *signature = definition_of(&linker->library, operand_of(definition, 3));
    uint32_t result_type = operand_of(definition, 0);
    assert(count <= MAX_ARGUMENTS && count == operand_count(signature) - 2);

    mark_needed(linker, function);
    uint32_t operands[1 + MAX_ARGUMENTS] = {renumber(linker, function)};
    for (size_t i = 0; i < count; i++)
        operands[1 + i] = arguments[i];
    return add_value(linker->module, SpvOpFunctionCall, renumber(linker, result_type), operands, 1 + count);
}

void linker_replace(struct linker *linker, uint32_t function, uint32_t replacement)
{
    assert(!linker->new_ids[function]); /* so no call has been copied yet */
    linker->new_ids[function] = replacement;
    linker->is_replaced[function] = true;
}

/* ---- Copying the sections ---- */

static void link_imports(struct linker *linker)
{
    FOR_EACH_INSTRUCTION (at, &linker->library.sections[SECTION_IMPORTS]) {
        assert(opcode(at) == SpvOpExtInstImport);
        uint32_t existing = find_import(linker->module, string_operand(at, 1));
        if (existing) {
            linker->new_ids[operand_of(at, 0)] = existing;
            continue;
        }
        const uint32_t *copy = renumbered_copy(linker, at);
        if (copy)
            copy_instruction(linker->module, SECTION_IMPORTS, copy);
    }
}

static void link_globals(struct linker *linker)
{
    FOR_EACH_INSTRUCTION (at, &linker->library.sections[SECTION_GLOBALS]) {
        if (declares_unique_type(opcode(at))) {
            renumber(linker, operand_of(at, 0));
            continue;
        }
        uint32_t *copy = renumbered_copy(linker, at);
        if (!copy)
            return;
        modernise_buffer(linker->module, copy);
        copy_instruction(linker->module, SECTION_GLOBALS, copy);
        if (opcode(copy) == SpvOpVariable)
            add_words(linker->module->task, &linker->new_globals, WORDS(operand_of(copy, 1)));
    }
}

static void link_code(struct linker *linker)
{
    bool has_vulkan_model = has_capability(linker->module, SpvCapabilityVulkanMemoryModel);
    bool in_needed_function = false;
    FOR_EACH_INSTRUCTION (at, &linker->library.sections[SECTION_CODE]) {
        if (opcode(at) == SpvOpFunction)
            in_needed_function =
                linker->is_needed[operand_of(at, 1)] && !linker->is_replaced[operand_of(at, 1)];
        if (!in_needed_function)
            continue;
        uint32_t *copy = renumbered_copy(linker, at);
        if (!copy)
            return;
        if (has_vulkan_model)
            avoid_device_scope(linker->module, copy);
        copy_instruction(linker->module, SECTION_CODE, copy);
    }
}

/* Copies the decorations of what was linked. The library's built-in, its group size, must not replace the
 * module's. */
static void link_annotations(struct linker *linker, uint32_t set, uint32_t binding)
{
    FOR_EACH_INSTRUCTION (at, &linker->library.sections[SECTION_ANNOTATIONS]) {
        uint32_t target = operand_of(at, 0);
        if (!linker->new_ids[target] || facts_of(&linker->library, target)->is_built_in)
            continue;
        uint32_t *copy = renumbered_copy(linker, at);
        if (!copy)
            return;
        modernise_buffer(linker->module, copy);
        if (opcode(copy) == SpvOpDecorate && operand_of(copy, 1) == SpvDecorationDescriptorSet)
            set_operand(copy, 2, set);
        if (opcode(copy) == SpvOpDecorate && operand_of(copy, 1) == SpvDecorationBinding)
            set_operand(copy, 2, binding);
        copy_instruction(linker->module, SECTION_ANNOTATIONS, copy);
    }
}

void linker_finish(struct linker *linker, uint32_t set, uint32_t binding)
{
    FOR_EACH_INSTRUCTION (at, &linker->library.sections[SECTION_CAPABILITIES])
        add_capability(linker->module, (SpvCapability)operand_of(at, 0));
    link_imports(linker);
    link_globals(linker);
    link_code(linker);
    link_annotations(linker, set, binding);
}
