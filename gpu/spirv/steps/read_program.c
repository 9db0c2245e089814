/* Goes through a module once, beside the plan that its steps were recorded by, and lists its functions,
 * blocks, segments and sites. The other read_ files add the details. */
#include "gpu/spirv/steps/read_program.h"

#include "gpu/spirv/core/embedded_source.h"
#include "gpu/spirv/passes/sources.h"
#include "gpu/spirv/steps/program_reader.h"

/* Where the walk over the code has got to. */
struct walk {
    struct source_map sources;
    struct source_position position;
    uint32_t function_id, label;
    const uint32_t *block_start; /* the instruction after that label */
    uint32_t scope;
    uint32_t parameters;
    uint32_t record_words;            /* of the last segment so far */
    bool has_function, has_block;     /* the current ones have been listed */
    LIST(const uint32_t *) variables; /* of the current function, until it is */
};

static bool fail_to_match(struct task *task)
{
    return task_fail(task, GPUTRACE_E_CORRUPT, "the steps do not match the kernel that was saved with them");
}

/* ---- Functions, blocks and segments ---- */

/* glslang adds the types of the parameters to a name, as in "f(f1;". */
static void begin_function_of(struct program_reader *reader, struct walk *walk)
{
    struct step_program *program = reader->program;
    const char *name = source_name(reader, walk->function_id);
    struct step_function function = {.first_segment = (uint32_t)program->segments.count,
                                     .first_site = (uint32_t)program->sites.count};
    if (*name)
        function.name = brief("%.*s", (int)MIN(strcspn(name, "("), 100), name);
    else if (walk->function_id == reader->log->header->entry_point)
        function.name = brief("main");
    else
        function.name = brief("_%" PRIu32, walk->function_id);
    map_put(reader->task, &reader->functions, walk->function_id, (uint32_t)program->functions.count);
    walk->has_function = LIST_PUSH(reader->task, &program->functions, function);
}

static void begin_block(struct program_reader *reader, struct walk *walk)
{
    struct step_program *program = reader->program;
    struct step_block block = {.function = (uint32_t)program->functions.count - 1,
                               .first_segment = (uint32_t)program->segments.count,
                               .header = NO_INDEX,
                               .loop = NO_INDEX,
                               .merge = NO_INDEX};
    walk->has_block = LIST_PUSH(reader->task, &program->blocks, block);
}

/* Lists whichever of a function, a block and a segment the next site begins. */
static bool make_room_for_site(struct program_reader *reader, struct walk *walk, uint32_t flags)
{
    struct step_program *program = reader->program;
    if (!walk->has_block && !(flags & SITE_STARTS_SEGMENT))
        return fail_to_match(reader->task);
    if (!walk->has_function)
        begin_function_of(reader, walk);
    if (!walk->has_block && task_running(reader->task))
        begin_block(reader, walk);
    if (!task_running(reader->task))
        return false;

    if (walk->label != 0 && walk->label < program->ids.count)
        program->ids.items[walk->label] = (struct step_id){ID_BLOCK, 0, (uint32_t)program->blocks.count - 1};
    if (!(flags & SITE_STARTS_SEGMENT))
        return true;
    walk->record_words = 1;
    LIST_LAST(&program->blocks)->last_segment = (uint32_t)program->segments.count;
    struct step_segment segment = {.first_site = (uint32_t)program->sites.count,
                                   .block = (uint32_t)program->blocks.count - 1};
    return LIST_PUSH(reader->task, &program->segments, segment);
}

/* ---- Sites ---- */

static void read_site(struct program_reader *reader, struct walk *walk, const uint32_t *at)
{
    struct step_program *program = reader->program;
    const struct logged_site *logged = &reader->log->sites[program->sites.count];
    if (logged->words > UINT16_MAX || walk->record_words > INT32_MAX)
        fail_to_match(reader->task);
    if (!make_room_for_site(reader, walk, logged->flags))
        return;

    struct step_site site = {.segment = (uint32_t)program->segments.count - 1,
                             .location = walk->position.location,
                             .scope = walk->scope};
    bool only_jumps = at == walk->block_start && (opcode(at) == SpvOpBranch || opcode(at) == SpvOpReturn);
    if (walk->position.line_location && !only_jumps)
        site.line = symbols_locate(&program->symbols, walk->position.line_location);
    describe_site(reader, at, logged->flags, &site);
    if (site.kind == SITE_PARAMETER)
        site.number = walk->parameters++;
    if (logged->words && site.result && logged->words == step_type(&program->types, site.type)->words)
        site.word = walk->record_words;
    if (site.result)
        program->ids.items[site.result] =
            (struct step_id){ID_RESULT, site.type, (uint32_t)program->sites.count};
    program->has_source =
        program->has_source || source_text((struct source_line){.file = site.line.file, .line = 1}).start;

    walk->record_words += logged->words;
    struct step_segment *segment = LIST_LAST(&program->segments);
    segment->slots = (uint32_t)divide_up(walk->record_words, STEP_SLOT_WORDS);
    segment->site_count++;
    if (LIST_PUSH(reader->task, &program->sites, site))
        LIST_LAST(&program->functions)->end_site = (uint32_t)program->sites.count;
}

static bool next_site_is(const struct program_reader *reader, const uint32_t *at)
{
    size_t next = reader->program->sites.count;
    return next < reader->log->header->site_count &&
           reader->log->sites[next].at == (size_t)(at - reader->module.input) + SPIRV_HEADER_WORDS;
}

/* A function's parameters come before its first label, and belong to that block. */
static void follow_structure(struct program_reader *reader, struct walk *walk, const uint32_t *at)
{
    if (opcode(at) == SpvOpFunction) {
        walk->function_id = operand_of(at, 1);
        walk->label = 0;
        walk->parameters = 0;
        walk->has_function = false;
        walk->has_block = false;
        walk->variables.count = 0;
    } else if (opcode(at) == SpvOpLabel) {
        walk->has_block = walk->has_block && walk->label == 0;
        walk->label = operand_of(at, 0);
        walk->block_start = at + word_count(at);
    } else if (opcode(at) == SpvOpUndef) {
        read_declaration(reader, at, NO_INDEX);
    } else if (is_variable(&reader->module, result_of(&reader->module, at))) {
        (void)LIST_PUSH(reader->task, &walk->variables, at);
    } else if (opcode(at) == SpvOpFunctionEnd && walk->has_function) {
        for (size_t i = 0; i < walk->variables.count; i++)
            read_declaration(reader, walk->variables.items[i],
                             (uint32_t)reader->program->functions.count - 1);
        walk->variables.count = 0;
    }
}

static void read_code(struct program_reader *reader)
{
    const struct module *module = &reader->module;
    struct walk walk = {0};
    source_map_build(&walk.sources, module, &reader->program->symbols);
    for (const uint32_t *at = module->first_function; at < module->input_end; at += word_count(at)) {
        follow_source(&walk.sources, at, &walk.position);
        follow_scope(reader, at, &walk.scope);
        follow_structure(reader, &walk, at);
        while (task_running(reader->task) && next_site_is(reader, at))
            read_site(reader, &walk, at);
    }
    if (reader->program->sites.count < reader->log->header->site_count || reader->program->sites.count == 0)
        fail_to_match(reader->task);
    source_map_free(&walk.sources);
    free(walk.variables.items);
}

/* ---- Instructions that the compiler gave no line ---- */

/* A block that only jumps takes the line of the branch of `header`, which every thread that gets there has
 * run. The line before it in the module may be one that the thread skipped. */
static void borrow_line(struct step_program *program, uint32_t block, uint32_t header)
{
    if (block == NO_INDEX || header == NO_INDEX)
        return;
    struct step_site *sites = program->sites.items;
    struct step_site *jump = &sites[segment_last_site(program, program->blocks.items[block].last_segment)];
    if (!jump->line.line)
        jump->line = sites[segment_last_site(program, program->blocks.items[header].last_segment)].line;
}

/* Any other, such as a function's parameter, takes the line of the next in its function, or else of the one
 * before. */
static void fill_in_lines(struct step_program *program)
{
    for (uint32_t i = 0; i < program->blocks.count; i++) {
        borrow_line(program, i, program->blocks.items[i].header);
        borrow_line(program, program->blocks.items[i].merge, i);
    }
    for (size_t i = 0; i < program->functions.count; i++) {
        const struct step_function *function = &program->functions.items[i];
        struct step_site *sites = program->sites.items;
        for (uint32_t site = function->end_site - 1; site > function->first_site; site--)
            if (!sites[site - 1].line.line)
                sites[site - 1].line = sites[site].line;
        for (uint32_t site = function->first_site + 1; site < function->end_site; site++)
            if (!sites[site].line.line)
                sites[site].line = sites[site - 1].line;
    }
}

/* ---- The whole ---- */

static bool start_program(struct program_reader *reader, const struct dispatch *dispatch)
{
    struct task *task = reader->task;
    struct step_program *program = reader->program;
    for (uint32_t i = 0; i < reader->log->header->constant_count; i++) {
        const struct logged_constant *constant = &reader->log->constants[i];
        (void)LIST_PUSH(task, &reader->constants,
                        (struct specialisation){.id = constant->id, .value.bits = constant->bits});
    }
    reader->glsl_set = find_import(&reader->module, "GLSL.std.450");
    reader->debug_info_set = find_debug_info_set(&reader->module);

    size_t ids =
        (size_t)reader->module.input_bound + reader->log->header->site_count; /* see describe_output() */
    program->ids.items = allocate(task, ids, sizeof *program->ids.items);
    program->ids.count = program->ids.items ? ids : 0;
    struct step_variable addressed = {.kind = VARIABLE_BUFFER, .set = NO_INDEX, .binding = NO_INDEX};
    return task_running(task) && LIST_PUSH(task, &program->variables, addressed) &&
           symbols_merge(task, &program->symbols, dispatch->symbols, true) &&
           type_table_build(&reader->module, &reader->constants, &program->types, &reader->types);
}

static void read_program(struct program_reader *reader, const struct dispatch *dispatch, bool may_decompile)
{
    const struct module *module = &reader->module;
    if (!start_program(reader, dispatch))
        return;
    read_debug_info(reader);
    for (const uint32_t *at = module->input; at < module->first_function; at += word_count(at))
        read_declaration(reader, at, NO_INDEX);
    read_code(reader);
    if (!task_running(reader->task))
        return;

    read_control_flow(reader);
    find_writers(reader);
    bool has_lines = false;
    for (size_t i = 0; i < reader->program->sites.count; i++)
        has_lines = has_lines || reader->program->sites.items[i].line.line;
    if (!has_lines)
        make_source(reader, may_decompile);
    fill_in_lines(reader->program);
}

static struct steps *open_with(struct task *task, const struct trace *trace, const struct dispatch *dispatch,
                               bool may_decompile)
{
    assert(dispatch->steps.header);
    const struct kept_module *kept = modules_find(&trace->modules, dispatch->module);
    if (!kept) {
        task_fail(task, GPUTRACE_E_CORRUPT, "the trace has steps, but not the kernel that they are of");
        return NULL;
    }
    struct steps *steps = steps_create(task, dispatch);
    if (!steps)
        return NULL;

    struct program_reader reader = {.task = task, .log = &dispatch->steps, .program = &steps->program};
    if (module_parse(task, (const void *)kept->bytes, kept->size / sizeof(uint32_t), &reader.module))
        read_program(&reader, dispatch, may_decompile);
    type_table_free(&reader.types);
    module_free(&reader.module);
    map_free(&reader.functions);
    map_free(&reader.memories);
    map_free(&reader.debug_names);
    map_free(&reader.lexical_by_id);
    map_free(&reader.scopes);
    free(reader.constants.items);
    free(reader.scratch.items);
    if (task_running(task))
        return steps;
    steps_free(steps);
    return NULL;
}

struct steps *open_steps(struct task *task, const struct trace *trace, const struct dispatch *dispatch)
{
    return open_with(task, trace, dispatch, true);
}

struct steps *open_steps_as_instructions(struct task *task, const struct trace *trace,
                                         const struct dispatch *dispatch)
{
    return open_with(task, trace, dispatch, false);
}
