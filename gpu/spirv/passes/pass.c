/* The services that all passes share: a walk over the code, calls into the runtime, and new tags. */
#include "gpu/spirv/passes/pass.h"

#include "gpu/compile/embedded.h"
#include "gpu/spirv/core/constants.h"
#include "gpu/spirv/core/grammar.h"
#include "gpu/spirv/core/instruction_key.h"

#define HELPER_NAME(constant, name, parameters) [constant] = #name,
static const char *const helper_names[HELPER_COUNT] = {RUNTIME_HELPERS(HELPER_NAME)};

/* ---- Code ---- */

/* All that a pass adds has a new result, or else stores to a variable that has one. */
static bool is_given(const struct module *module, const uint32_t *instruction)
{
    uint32_t id =
        opcode(instruction) == SpvOpStore ? operand_of(instruction, 0) : result_of(module, instruction);
    return id < module->input_bound;
}

void rewrite_code(struct rewriter *rewriter, void (*visit)(void *context, uint32_t *instruction),
                  void *context)
{
    word_list code = take_section(&rewriter->module, SECTION_CODE);
    rewriter->position = (struct source_position){0};
    FOR_EACH_INSTRUCTION (at, &code) {
        if (!is_given(&rewriter->module, at)) {
            copy_instruction(&rewriter->module, SECTION_CODE, at);
            continue;
        }
        follow_source(&rewriter->sources, at, &rewriter->position);
        visit(context, at);
    }
    rewriter->position = (struct source_position){0};
    free(code.items);
}

static bool open_runtime(struct rewriter *rewriter)
{
    if (!runtime_is_called(rewriter)) {
        const struct embedded_file *runtime = find_embedded("runtime.spv");
        assert(runtime);
        linker_open(&rewriter->linker, &rewriter->module, runtime->bytes, runtime->size);
    }
    return task_running(rewriter->task);
}

uint32_t call_helper(struct rewriter *rewriter, enum helper helper, const uint32_t *arguments, size_t count)
{
    if (!open_runtime(rewriter))
        return 0;
    if (!helper_is_called(rewriter, helper))
        rewriter->helpers[helper] = linker_find_function(&rewriter->linker, helper_names[helper]);
    return linker_call(&rewriter->linker, rewriter->helpers[helper], arguments, count);
}

void replace_helper(struct rewriter *rewriter, enum helper helper, uint32_t function)
{
    if (open_runtime(rewriter))
        linker_replace(&rewriter->linker, linker_find_function(&rewriter->linker, helper_names[helper]),
                       function);
}

word_list suspend_code(struct rewriter *rewriter)
{
    return take_section(&rewriter->module, SECTION_CODE);
}

void finish_new_function(struct rewriter *rewriter, word_list suspended)
{
    add_instruction(&rewriter->module, SECTION_CODE, SpvOpFunctionEnd, NULL, 0);
    word_list function = take_section(&rewriter->module, SECTION_CODE);
    add_words(rewriter->task, &rewriter->new_functions, function.items, function.count);
    free(function.items);
    rewriter->module.sections[SECTION_CODE] = suspended;
}

uint32_t add_private_variable(struct rewriter *rewriter, uint32_t type, uint32_t initialiser)
{
    uint32_t variable = declare_private_variable(&rewriter->module, type, initialiser);
    add_words(rewriter->task, &rewriter->new_privates, WORDS(variable));
    return variable;
}

/* Subgroups came with SPIR-V 1.3. */
uint32_t add_subgroup_value(struct rewriter *rewriter, SpvCapability capability, SpvOp op, uint32_t type,
                            const uint32_t *operands, size_t count)
{
    enum { MAX_OPERANDS = 3 };
    assert(count <= MAX_OPERANDS);
    struct module *module = &rewriter->module;
    add_capability(module, capability);
    module->version = MAX(module->version, SPIRV_1_3);

    uint32_t all[1 + MAX_OPERANDS] = {uint_constant(module, SpvScopeSubgroup)};
    for (size_t i = 0; i < count; i++)
        all[1 + i] = operands[i];
    return add_value(module, op, type, all, 1 + count);
}

bool is_cooperative(SpvOp op)
{
    const char *name = opcode_info(op).name;
    return name && strstr(name, "Cooperative");
}

bool constant_value(const struct rewriter *rewriter, uint32_t id, uint32_t *value)
{
    uint64_t bits;
    if (!evaluate_constant(&rewriter->module, rewriter->options->constants, id, &bits) || bits > UINT32_MAX)
        return false;
    *value = (uint32_t)bits;
    return true;
}

/* ---- Tags ---- */

static bool has_tag_in(const struct symbols *symbols, uint32_t first, uint32_t count)
{
    for (size_t i = 0; i < symbols->tags.count; i++) {
        uint32_t number = symbols->tags.items[i].number;
        if (number >= first && number < first + count)
            return true;
    }
    return false;
}

/* New tags lie among the string tags, since each of those has a cell of its own in the table of drops. */
uint32_t first_free_tag(const struct symbols *symbols)
{
    enum { FIRST_CHOICE = 0xF00000, FREE_RUN = 0x1000, ROOM_AT_END = 0x20000 };
    uint32_t first = FIRST_CHOICE;
    while (first < GPUTRACE_TAG_MASK - ROOM_AT_END && has_tag_in(symbols, first, FREE_RUN))
        first += FREE_RUN;
    return first;
}

uint32_t add_tag(struct rewriter *rewriter, const char *name, const struct message *message)
{
    uint32_t tag = rewriter->next_tag++;
    if (tag >= GPUTRACE_TAG_MASK) {
        task_fail(rewriter->task, GPUTRACE_E_LIMIT, "the kernel has too many instructions to instrument");
        return tag;
    }
    if (symbols_name_tag(rewriter->task, rewriter->symbols, tag, name) && message)
        symbols_add_message(rewriter->task, rewriter->symbols, tag, message);
    return tag;
}

uint32_t site_word(struct rewriter *rewriter, const char *name, const char *format, enum type operands)
{
    const uint64_t parts[] = {string_key(name), format ? string_key(format) : 0, operands};
    uint64_t key = bytes_key(parts, sizeof parts);
    uint32_t distance = map_get(&rewriter->site_tags, key);
    if (distance == MAP_ABSENT) {
        distance = (uint32_t)rewriter->site_tags.count + 1;
        uint32_t tag = rewriter->plan->first_site_tag + distance;
        if (distance >= SITE_TAGS)
            task_fail(rewriter->task, GPUTRACE_E_LIMIT, "the kernel has too many variables to watch");
        else if (symbols_name_tag(rewriter->task, rewriter->symbols, tag, name) && format)
            symbols_add_message(rewriter->task, rewriter->symbols, tag,
                                &(struct message){.format = (char *)format, .operands = operands});
        map_put(rewriter->task, &rewriter->site_tags, key, distance);
    }
    return (distance % SITE_TAGS) << SITE_TAG_SHIFT | rewriter->position.location;
}

/* The location tells the instruction too, so ids are left out of the names once half of the tags are taken.
 */
uint32_t operation_site(struct rewriter *rewriter, const uint32_t *instruction, const char *name,
                        const char *format, enum type operands)
{
    bool needs_id = !location_has_line(rewriter->symbols, rewriter->position.location) &&
                    rewriter->site_tags.count < SITE_TAGS / 2;
    struct brief full_name =
        needs_id ? brief("%s %%%" PRIu32, name, operand_of(instruction, 1)) : brief("%s", name);
    return uint_constant(&rewriter->module, site_word(rewriter, full_name.text, format, operands));
}
