/* Names, lexical scopes and inlined calls, from the NonSemantic.Shader.DebugInfo.100 that glslang -gV, Slang
 * and DXC write. Each of its operands is an id, even a line's number. */
#include "gpu/spirv/steps/program_reader.h"

#include "gpu/spirv/core/embedded_source.h"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

#define DEBUG(name) NonSemanticShaderDebugInfo100Debug##name

/* Where the instructions have their arguments. */
enum {
    NAME = 0,            /* of a function or a variable */
    VARIABLE_PARENT = 5, /* of a DebugLocalVariable */
    GLOBAL_VARIABLE = 7,
    BLOCK_PARENT = 3,
    INLINED_LINE = 0,
    INLINED_SCOPE = 1,
    INLINED_IN = 2
};

enum { MAX_SCOPE_DEPTH = 64 };

static uint32_t argument(const uint32_t *at, uint32_t i)
{
    return operand_of(at, 4 + i);
}

static bool is_debug(const struct program_reader *reader, const uint32_t *at, uint32_t which)
{
    return is_from_set(at, reader->debug_info_set) && operand_of(at, 3) == which;
}

static const char *debug_name(const struct program_reader *reader, uint32_t debug_id)
{
    return string_with_id(&reader->module, argument(definition_of(&reader->module, debug_id), NAME));
}

static uint32_t lexical_index(const struct program_reader *reader, uint32_t debug_id)
{
    uint32_t index = map_get(&reader->lexical_by_id, debug_id);
    return index == MAP_ABSENT ? 0 : index;
}

static void add_lexical_scope(struct program_reader *reader, uint32_t id, uint32_t parent)
{
    index_list *parents = &reader->program->lexical_parents;
    if (LIST_PUSH(reader->task, parents, parent))
        map_put(reader->task, &reader->lexical_by_id, id, (uint32_t)parents->count - 1);
}

void read_debug_info(struct program_reader *reader)
{
    const struct module *module = &reader->module;
    struct task *task = reader->task;
    (void)LIST_PUSH(task, &reader->program->lexical_parents, 0);
    (void)LIST_PUSH(task, &reader->program->scopes, (struct step_scope){0});
    for (const uint32_t *at = module->input; at < module->input_end; at += word_count(at)) {
        if (is_debug(reader, at, DEBUG(Function)))
            add_lexical_scope(reader, operand_of(at, 1), 0);
        else if (is_debug(reader, at, DEBUG(LexicalBlock)))
            add_lexical_scope(reader, operand_of(at, 1), lexical_index(reader, argument(at, BLOCK_PARENT)));
        else if (is_debug(reader, at, DEBUG(Declare)) || is_debug(reader, at, DEBUG(FunctionDefinition)))
            map_put(task, &reader->debug_names, argument(at, 1), argument(at, 0));
        else if (is_debug(reader, at, DEBUG(GlobalVariable)))
            map_put(task, &reader->debug_names, argument(at, GLOBAL_VARIABLE), operand_of(at, 1));
    }
}

const char *source_name(const struct program_reader *reader, uint32_t id)
{
    uint32_t debug_id = map_get(&reader->debug_names, id);
    const char *name = debug_id == MAP_ABSENT ? "" : debug_name(reader, debug_id);
    return *name ? name : name_of(&reader->module, id);
}

uint32_t lexical_scope_of(const struct program_reader *reader, uint32_t variable)
{
    const uint32_t *declared = definition_of(&reader->module, map_get(&reader->debug_names, variable));
    bool is_local = is_debug(reader, declared, DEBUG(LocalVariable));
    return is_local ? lexical_index(reader, argument(declared, VARIABLE_PARENT)) : 0;
}

/* One with further operands assigns only a part of the variable. */
const char *name_of_debug_value(const struct program_reader *reader, const uint32_t *at)
{
    enum { ARGUMENTS_FOR_WHOLE = 3 };
    return argument(at, ARGUMENTS_FOR_WHOLE) ? "" : debug_name(reader, argument(at, 0));
}

static const char *function_around(const struct program_reader *reader, uint32_t debug_id)
{
    for (int depth = 0; depth < MAX_SCOPE_DEPTH; depth++) {
        const uint32_t *scope = definition_of(&reader->module, debug_id);
        if (!is_debug(reader, scope, DEBUG(LexicalBlock)))
            return is_debug(reader, scope, DEBUG(Function)) ? debug_name(reader, debug_id) : NULL;
        debug_id = argument(scope, BLOCK_PARENT);
    }
    return NULL;
}

static uint32_t find_scope(struct program_reader *reader, uint32_t lexical_id, uint32_t inlined_id, int depth)
{
    struct step_program *program = reader->program;
    uint64_t key = (uint64_t)lexical_id << 32 | inlined_id;
    if (map_get(&reader->scopes, key) != MAP_ABSENT)
        return map_get(&reader->scopes, key);

    struct step_scope scope = {.function = function_around(reader, lexical_id),
                               .lexical = lexical_index(reader, lexical_id)};
    const uint32_t *inlined = definition_of(&reader->module, inlined_id);
    if (is_debug(reader, inlined, DEBUG(InlinedAt)) && depth < MAX_SCOPE_DEPTH) {
        scope.caller =
            find_scope(reader, argument(inlined, INLINED_SCOPE), argument(inlined, INLINED_IN), depth + 1);
        scope.call_line = literal_of(&reader->module, argument(inlined, INLINED_LINE));
        scope.depth = program->scopes.items[scope.caller].depth + 1;
    }
    if (!LIST_PUSH(reader->task, &program->scopes, scope))
        return 0;
    map_put(reader->task, &reader->scopes, key, (uint32_t)program->scopes.count - 1);
    return (uint32_t)program->scopes.count - 1;
}

/* Compilers end a scope before a block's branch. That still belongs to it, so only a function's end counts.
 */
void follow_scope(struct program_reader *reader, const uint32_t *at, uint32_t *scope)
{
    if (opcode(at) == SpvOpFunction)
        *scope = 0;
    else if (is_debug(reader, at, DEBUG(Scope)) && task_running(reader->task))
        *scope = find_scope(reader, argument(at, 0), argument(at, 1), 0);
}
