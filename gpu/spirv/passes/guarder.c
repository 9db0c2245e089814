/* Declares the guard buffer as one runtime array of words, and builds the function that counts faults in it.
 */
#include "gpu/spirv/passes/guarder.h"

#include "gpu/spirv/core/pointers.h"
#include "gpu/spirv/passes/guard_layout.h"

struct chains chains_to(const struct module *module, uint32_t pointer)
{
    struct chains chains = {.root = pointer};
    while (chains.count < COUNT_OF(chains.links)) {
        const uint32_t *link = definition_of(module, chains.root);
        if (!base_operand(link) || base_operand(link) >= operand_count(link))
            break;
        chains.links[chains.count++] = link;
        chains.root = operand_of(link, base_operand(link));
    }
    return chains;
}

/* ---- Declarations ---- */

static void add_to_entry_points(struct module *module, uint32_t variable)
{
    word_list old = take_section(module, SECTION_ENTRY_POINTS);
    word_list operands = {0};
    FOR_EACH_INSTRUCTION (at, &old) {
        operands.count = 0;
        add_words(module->task, &operands, at + 1, operand_count(at));
        if (opcode(at) == SpvOpEntryPoint)
            add_words(module->task, &operands, WORDS(variable));
        add_instruction(module, SECTION_ENTRY_POINTS, opcode(at), operands.items, operands.count);
    }
    free(operands.items);
    free(old.items);
}

void declare_guard_buffer(struct guarder *guarder, uint32_t set, uint32_t binding)
{
    struct module *module = &guarder->module;
    uint32_t word = uint_type(module, 1);
    guarder->buffer = declare_storage_buffer(module, word, sizeof(uint32_t), set, binding);
    guarder->word_pointer = pointer_type(module, SpvStorageClassStorageBuffer, word);
    guarder->report_function = new_id(module);
    guarder->translate_function = new_id(module);
    if (module->version >= SPIRV_1_4) /* the interface lists every variable, not only the inputs */
        add_to_entry_points(module, guarder->buffer);
}

/* ---- Code ---- */

static uint32_t point_at_word(struct guarder *guarder, uint32_t index)
{
    struct module *module = &guarder->module;
    return add_value(module, SpvOpAccessChain, guarder->word_pointer,
                     WORDS(guarder->buffer, uint_constant(module, 0), index));
}

uint32_t load_guard_word(struct guarder *guarder, uint32_t index)
{
    return add_value(&guarder->module, SpvOpLoad, uint_type(&guarder->module, 1),
                     WORDS(point_at_word(guarder, index)));
}

void store_guard_word(struct guarder *guarder, uint32_t index, uint32_t value)
{
    uint32_t word = point_at_word(guarder, index);
    add_instruction(&guarder->module, SECTION_CODE, SpvOpStore, WORDS(word, value));
}

/* ---- Faults ---- */

void report_fault(struct guarder *guarder, uint32_t record, uint32_t is_fault, uint32_t first_word,
                  uint32_t second_word)
{
    struct module *module = &guarder->module;
    uint32_t start = uint_constant(module, record);
    add_value(module, SpvOpFunctionCall, intern_type(module, SpvOpTypeVoid, NULL, 0),
              WORDS(guarder->report_function, is_fault, start, first_word, second_word));
}

/* Under the Vulkan memory model, the scope of the device needs a capability of its own. */
static SpvScope widest_scope(const struct module *module)
{
    FOR_EACH_INSTRUCTION (at, &module->sections[SECTION_MEMORY_MODEL])
        if (operand_of(at, 1) == SpvMemoryModelVulkan)
            return SpvScopeQueueFamily;
    return SpvScopeDevice;
}

static void count_and_describe(struct guarder *guarder, uint32_t record, const uint32_t words[2])
{
    static_assert(FAULT_AT_COUNT == 0, "a record starts with its count");
    struct module *module = &guarder->module;
    uint32_t count = point_at_word(guarder, record);
    uint32_t scope = uint_constant(module, widest_scope(module));
    uint32_t relaxed = uint_constant(module, SpvMemorySemanticsMaskNone);
    uint32_t one = uint_constant(module, 1);
    uint32_t earlier =
        add_value(module, SpvOpAtomicIAdd, uint_type(module, 1), WORDS(count, scope, relaxed, one));

    uint32_t is_first = add_comparison(module, SpvOpIEqual, earlier, uint_constant(module, 0));
    for (uint32_t i = 0; i < 2; i++) {
        uint32_t if_first = uint_constant(module, FAULT_AT_FIRST + i);
        uint32_t offset =
            add_uint_choice(module, is_first, if_first, uint_constant(module, FAULT_AT_LATER + i));
        store_guard_word(guarder, add_uint_operation(module, SpvOpIAdd, record, offset), words[i]);
    }
}

void add_report_function(struct guarder *guarder)
{
    enum { IS_FAULT, RECORD, FIRST_WORD };
    struct module *module = &guarder->module;
    uint32_t word = uint_type(module, 1);
    uint32_t parameters[] = {bool_type(module), word, word, word};
    begin_function(module, guarder->report_function, intern_type(module, SpvOpTypeVoid, NULL, 0), parameters,
                   COUNT_OF(parameters));

    uint32_t after = begin_if(module, parameters[IS_FAULT]);
    count_and_describe(guarder, parameters[RECORD], &parameters[FIRST_WORD]);
    end_if(module, after);
    end_function(module, 0);
}
