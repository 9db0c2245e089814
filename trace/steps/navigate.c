/* A stride scans for the next step that ends a statement. It jumps a whole call in one search, so its time
 * does not depend on how long the call ran. */
#include "trace/steps/navigate.h"

#include "trace/steps/address.h"

static struct step neighbour(struct step step, bool forward)
{
    return forward ? step_after(step) : step_before(step);
}

static const struct step_scope *scope_of(struct step step)
{
    return &step_program(step)->scopes.items[step_site(step)->scope];
}

/* A loop's test ends one too, so that a loop on one line can be stepped through. A jump has no line of its
 * own. */
static bool ends_statement(struct step step)
{
    enum { MAX_JUMPS = 16 };
    const struct step_site *site = step_site(step);
    const struct step_block *block = site_block(step_program(step), site);
    bool tests_loop = site->kind == SITE_BRANCH && block->loop != NO_INDEX &&
                      (block->merge == NO_INDEX || &step_program(step)->blocks.items[block->loop] == block);
    if (site->kind == SITE_JUMP)
        return false;
    if (tests_loop || site->kind == SITE_CALL || site->kind == SITE_RETURN)
        return true;

    struct step next = step_after(step);
    for (int i = 0; i < MAX_JUMPS && next.thread && step_site(next)->kind == SITE_JUMP; i++)
        next = step_after(next);
    return !next.thread || gap_between(step, next) || !same_source_line(step_site(next)->line, site->line);
}

struct step statement_end(struct step step)
{
    while (!ends_statement(step) && step_after(step).thread)
        step = step_after(step);
    return step;
}

/* The step on the other side of a call that starts or ends here; or else the neighbour. */
static struct step neighbour_in_function(struct step step, bool forward)
{
    enum site_kind kind = step_site(step)->kind;
    struct step across = {0};
    if (forward && kind == SITE_CALL && step.site + 1 < step_program(step)->sites.count)
        across = next_at_site(step, step.site + 1);
    else if (!forward && kind == SITE_RETURNED && step.site > 0)
        across = latest_at_site(step, step.site - 1);
    return across.thread ? across : neighbour(step, forward);
}

/* Stops only where no more than so many inlined calls are open, or in a caller. */
static struct step next_statement(struct step from, bool forward, bool enters_calls, uint32_t most_inlined)
{
    const struct step_program *program = step_program(from);
    uint32_t function = site_block(program, step_site(from))->function;
    struct step step = from;
    do {
        step = enters_calls ? neighbour(step, forward) : neighbour_in_function(step, forward);
        if (step.thread && site_block(program, step_site(step))->function != function)
            most_inlined = UINT32_MAX;
    } while (step.thread && (!ends_statement(step) || scope_of(step)->depth > most_inlined ||
                             (!enters_calls && forward && step_site(step)->kind == SITE_CALL)));
    return step;
}

static struct step step_out(struct step from, bool forward)
{
    if (scope_of(from)->depth > 0)
        return next_statement(from, forward, false, scope_of(from)->depth - 1);
    struct step call = calling_step(from);
    if (!call.thread || !forward)
        return call;
    struct step returned = neighbour_in_function(call, true);
    return returned.thread && step_site(returned)->kind == SITE_RETURNED ? statement_end(returned)
                                                                         : (struct step){0};
}

struct step take_stride(struct step from, enum stride stride, bool forward)
{
    switch (stride) {
    case STRIDE_INSTRUCTION: return neighbour(from, forward);
    case STRIDE_INTO: return next_statement(from, forward, true, UINT32_MAX);
    case STRIDE_OVER: return next_statement(from, forward, false, scope_of(from)->depth);
    default: return step_out(from, forward);
    }
}

struct step run_to_line(struct step from, struct source_line line)
{
    const struct step_program *program = step_program(from);
    struct step end = statement_end(from), next = {0}, last = {0};
    for (uint32_t site = 0; site < program->sites.count; site++) {
        if (!same_source_line(program->sites.items[site].line, line) ||
            program->sites.items[site].kind == SITE_JUMP)
            continue;
        struct step later = next_at_site(end, site), earlier = latest_at_site(from, site);
        if (later.thread && (!next.thread || step_is_before(later, next)))
            next = later;
        if (earlier.thread && (!last.thread || step_is_before(last, earlier)))
            last = earlier;
    }
    struct step found = next.thread ? next : last;
    return found.thread ? statement_end(found) : found;
}

/* 0 if all its scalars are finite, 1 if one is infinite, and 2 if one is a NaN. */
static int gravity(struct step step)
{
    struct value_ref ref = {.step = step};
    if (!step.thread || !find_non_finite(step, &ref.component))
        return 0;
    return scalar_is_nan(ref_scalar(ref)) ? 2 : 1;
}

static bool brings_non_finite(struct step step)
{
    const struct step_program *program = step_program(step);
    const struct step_site *site = step_site(step);
    bool may_bring = site->kind == SITE_OPERATION || site->kind == SITE_SUBGROUP || site->kind == SITE_LOAD ||
                     site->kind == SITE_ATOMIC;
    int own = may_bring ? gravity(step) : 0;
    if (own > 0 && site_accesses(site)) {
        struct address address = access_address(step);
        return !is_threads_own(address_variable(program, &address));
    }
    for (uint32_t i = 0; own > 0 && i < site->operand_count; i++)
        if (gravity(defining_step(step, site_operand(program, site, i))) >= own)
            return false;
    return own > 0;
}

struct step next_non_finite(struct step from, bool forward)
{
    struct step step = neighbour(from, forward);
    while (step.thread && !brings_non_finite(step))
        step = neighbour(step, forward);
    return step;
}

/* ---- The call stack ---- */

const char *step_function_name(struct step step)
{
    const struct step_program *program = step_program(step);
    const char *inlined = scope_of(step)->function;
    return inlined && *inlined ? inlined : site_function(program, step_site(step))->name.text;
}

struct call_stack call_stack_at(struct step step)
{
    const struct step_program *program = step_program(step);
    struct call_stack stack = {0};
    while (step.thread && stack.count < MAX_FRAMES) {
        const struct step_scope *scope = scope_of(step);
        struct source_line line = step_site(step)->line;
        stack.frames[stack.count++] = (struct call_frame){step_function_name(step), line, scope->depth > 0};
        for (; scope->depth > 0 && stack.count < MAX_FRAMES; scope = &program->scopes.items[scope->caller]) {
            const struct step_scope *caller = &program->scopes.items[scope->caller];
            line.line = scope->call_line;
            stack.frames[stack.count++] =
                (struct call_frame){caller->function ? caller->function : "?", line, caller->depth > 0};
        }
        stack.is_cut = site_function(program, step_site(step))->caller_count > 0;
        step = calling_step(step);
    }
    return stack;
}
