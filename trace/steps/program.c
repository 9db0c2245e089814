/* Frees a program, and answers what can be told from it alone. */
#include "trace/steps/program.h"

void step_program_free(struct step_program *program)
{
    free(program->types.list.items);
    free(program->types.members.items);
    free(program->ids.items);
    free(program->sites.items);
    free(program->segments.items);
    free(program->blocks.items);
    free(program->functions.items);
    free(program->variables.items);
    free(program->scopes.items);
    free(program->pieces.items);
    free(program->constants.items);
    free(program->operands.items);
    free(program->callers.items);
    free(program->subgroup_barriers.items);
    free(program->lexical_parents.items);
    free(program->writers.items);
    free(program->indirect_writers.items);
    free(program->made.text);
    symbols_free(&program->symbols);
    *program = (struct step_program){0};
}

bool site_runs_once(const struct step_program *program, const struct step_site *site)
{
    const struct step_block *block = site_block(program, site);
    return block->loop == NO_INDEX && program->functions.items[block->function].runs_once;
}

uint32_t site_value_id(const struct step_program *program, const struct step_site *site)
{
    switch (site->kind) {
    case SITE_STORE: return site_operand(program, site, ACCESS_VALUE);
    case SITE_NAMING:
    case SITE_RETURN:
    case SITE_BRANCH: return site_operand(program, site, 0);
    default: return site->result;
    }
}

uint32_t outer_loop(const struct step_program *program, uint32_t loop)
{
    uint32_t header = program->blocks.items[loop].header;
    return header == NO_INDEX ? NO_INDEX : program->blocks.items[header].loop;
}
