/* SPIR-V's control flow is structured: the header of each loop and selection names the block that follows it.
 * So one walk from a function's start tells which construct each block lies in, in whatever order they are
 * listed. */
#include "gpu/spirv/steps/program_reader.h"

#include "gpu/spirv/core/blocks.h"

/* Deeper constructs are taken as part of the one around them. */
enum { MAX_NESTING = 64 };

struct flow {
    struct program_reader *reader;
    struct step_program *program;
    const uint32_t **merges; /* by block: its OpLoopMerge or OpSelectionMerge, or NULL */
    uint8_t *depths;         /* by block: 0 until it is reached */
    index_list pending;
};

static uint32_t block_with_label(const struct step_program *program, uint32_t label)
{
    return program_id(program, label)->kind == ID_BLOCK ? program_id(program, label)->index : NO_INDEX;
}

static void find_merges(struct flow *flow)
{
    const struct module *module = &flow->reader->module;
    uint32_t block = NO_INDEX;
    for (const uint32_t *at = module->first_function; at < module->input_end; at += word_count(at)) {
        if (opcode(at) == SpvOpLabel)
            block = block_with_label(flow->program, operand_of(at, 0));
        else if (block != NO_INDEX && (opcode(at) == SpvOpLoopMerge || opcode(at) == SpvOpSelectionMerge))
            flow->merges[block] = at;
    }
}

static bool is_loop_header(const struct flow *flow, uint32_t block)
{
    return flow->merges[block] && opcode(flow->merges[block]) == SpvOpLoopMerge;
}

/* The first way that is found to a block settles where it lies. */
static void reach(struct flow *flow, uint32_t index, uint32_t header)
{
    if (index == NO_INDEX || flow->depths[index])
        return;
    if (header != NO_INDEX && flow->depths[header] == MAX_NESTING)
        header = flow->program->blocks.items[header].header;
    struct step_block *block = &flow->program->blocks.items[index];
    block->header = header;
    block->loop = header == NO_INDEX ? NO_INDEX : flow->program->blocks.items[header].loop;
    if (is_loop_header(flow, index))
        block->loop = index;
    flow->depths[index] = header == NO_INDEX ? 1 : flow->depths[header] + 1;
    (void)LIST_PUSH(flow->reader->task, &flow->pending, index);
}

static void visit_block(struct flow *flow, uint32_t index)
{
    struct step_program *program = flow->program;
    struct step_block *block = &program->blocks.items[index];
    const uint32_t *merge = flow->merges[index];
    uint32_t inside = merge ? index : block->header;
    if (merge) {
        block->merge = block_with_label(program, operand_of(merge, 0));
        reach(flow, block->merge, block->header);
    }
    if (merge && is_loop_header(flow, index))
        reach(flow, block_with_label(program, operand_of(merge, 1)), index);

    const uint32_t *branch = site_instruction(flow->reader, segment_last_site(program, block->last_segment));
    word_list *ids = &flow->reader->scratch;
    list_id_operands(&flow->reader->module, branch, ids);
    for (size_t i = 0; i < ids->count; i++) {
        uint32_t next = block_with_label(program, operand_of(branch, ids->items[i]));
        if (next != NO_INDEX && program->blocks.items[next].function == block->function)
            reach(flow, next, inside);
    }
}

static void nest_blocks(struct program_reader *reader)
{
    struct step_program *program = reader->program;
    struct flow flow = {.reader = reader, .program = program};
    flow.merges = allocate(reader->task, program->blocks.count, sizeof *flow.merges);
    flow.depths = allocate(reader->task, program->blocks.count, sizeof *flow.depths);
    if (flow.merges && flow.depths) {
        find_merges(&flow);
        for (size_t i = 0; i < program->functions.count; i++)
            reach(&flow, program->segments.items[program->functions.items[i].first_segment].block, NO_INDEX);
        while (flow.pending.count > 0)
            visit_block(&flow, flow.pending.items[--flow.pending.count]);
    }
    free(flow.merges);
    free(flow.depths);
    free(flow.pending.items);
}

/* ---- Calls ---- */

static void list_callers(struct program_reader *reader)
{
    struct step_program *program = reader->program;
    size_t total = 0;
    for (uint32_t i = 0; i < program->sites.count; i++) {
        struct step_site *site = &program->sites.items[i];
        if (site->kind != SITE_CALL)
            continue;
        site->number = map_get(&reader->functions, operand_of(site_instruction(reader, i), 2));
        if (site->number == MAP_ABSENT)
            site->kind = SITE_OPERATION;
        else
            program->functions.items[site->number].caller_count++;
    }
    for (size_t i = 0; i < program->functions.count; i++) {
        program->functions.items[i].first_caller = (uint32_t)total;
        total += program->functions.items[i].caller_count;
        program->functions.items[i].caller_count = 0;
    }
    if (!LIST_RESERVE(reader->task, &program->callers, total + 1))
        return;

    program->callers.count = total;
    for (uint32_t i = 0; i < program->sites.count; i++) {
        if (program->sites.items[i].kind != SITE_CALL)
            continue;
        struct step_function *callee = &program->functions.items[program->sites.items[i].number];
        program->callers.items[callee->first_caller + callee->caller_count++] = i;
    }
}

static bool runs_once(const struct step_program *program, const struct step_function *function)
{
    for (int depth = 0; depth < MAX_NESTING && function->caller_count == 1; depth++) {
        const struct step_site *call = &program->sites.items[program->callers.items[function->first_caller]];
        if (site_block(program, call)->loop != NO_INDEX)
            return false;
        function = &program->functions.items[site_block(program, call)->function];
    }
    return function->caller_count == 0;
}

void read_control_flow(struct program_reader *reader)
{
    struct step_program *program = reader->program;
    nest_blocks(reader);
    list_callers(reader);
    for (size_t i = 0; i < program->functions.count && task_running(reader->task); i++)
        program->functions.items[i].runs_once = runs_once(program, &program->functions.items[i]);
}
