/* Nothing is replayed: each value is looked up from its last assignment, so any step is as quick as any
 * other. */
#include "trace/steps/locals.h"

#include "trace/steps/assignments.h"

/* Searches stop before a step, so to include an assignment they start from the next. */
static struct step just_after(struct step step)
{
    bool assigns = site_writes(step_site(step)) || step_site(step)->name;
    return assigns && step_after(step).thread ? step_after(step) : step;
}

static bool is_result_of(const struct local *local, const struct step_site *site)
{
    return site->name && !site_writes(site) && strcmp(site->name, local->name) == 0;
}

static struct step nearest_result(const struct local *local, struct step step, bool forward)
{
    const struct step_program *program = step_program(step);
    const struct step_function *function = &program->functions.items[local->function];
    struct step found = {0};
    for (uint32_t site = function->first_site; site < function->end_site; site++) {
        if (!is_result_of(local, &program->sites.items[site]))
            continue;
        struct step result = forward ? next_at_site(step, site) : latest_at_site(step, site);
        if (result.thread && (!found.thread || step_is_before(result, found) == forward))
            found = result;
    }
    return found;
}

struct step assignment_before(const struct local *local, struct step step)
{
    return local->variable == NO_INDEX ? nearest_result(local, step, false)
                                       : previous_store(step, local->variable);
}

struct step last_assignment(const struct local *local, struct step step)
{
    return assignment_before(local, just_after(step));
}

static struct step next_assignment(const struct local *local, struct step step)
{
    return local->variable == NO_INDEX ? nearest_result(local, step, true)
                                       : next_store(step, local->variable);
}

uint32_t assigned_component(const struct local *local, struct step assignment)
{
    uint32_t component = 0;
    if (local->variable != NO_INDEX)
        component_at(&step_program(assignment)->types, local->type, access_address(assignment).offset,
                     &component);
    return component;
}

/* As it was before the step. */
static struct writer writer_before(const struct local *local, struct step step, uint32_t component)
{
    if (local->variable == NO_INDEX) {
        struct step result = nearest_result(local, step, false);
        bool may_be_stale = result.thread && gap_between(result, step) &&
                            !site_runs_once(step_program(step), step_site(result));
        if (!result.thread || may_be_stale)
            return (struct writer){.origin = may_be_stale ? ORIGIN_CUT : ORIGIN_UNWRITTEN};
        return (struct writer){.store = {.step = result, .component = component}};
    }
    struct address address = {.is_known = true,
                              .variable = local->variable,
                              .offset = leaf_of(&step_program(step)->types, local->type, component).offset};
    struct writer writer = find_writer(step, &address, (struct scalar){0});
    writer.store.is_outcome = true;
    return writer;
}

struct writer local_writer(const struct local *local, struct step step, uint32_t component)
{
    return writer_before(local, just_after(step), component);
}

static bool changes_value(const struct local *local, struct step assignment)
{
    enum { MAX_COMPARED = 16 };
    uint32_t first = assigned_component(local, assignment);
    for (uint32_t i = 0; i < MIN(step_scalars(assignment), MAX_COMPARED); i++) {
        struct writer before = writer_before(local, assignment, first + i);
        struct scalar now = stored_scalar((struct value_ref){.step = assignment, .component = i});
        if (!before.store.step.thread || now.type == TYPE_NONE || !same_scalar(ref_scalar(before.store), now))
            return true;
    }
    return step_scalars(assignment) == 0 || step_scalars(assignment) > MAX_COMPARED;
}

struct step next_change(const struct local *local, struct step step, bool forward)
{
    do
        step = forward ? next_assignment(local, step) : assignment_before(local, step);
    while (step.thread && !changes_value(local, step));
    return step;
}

/* ---- Which there are ---- */

static bool is_in_scope(struct step step, const struct step_variable *variable)
{
    const struct step_program *program = step_program(step);
    uint32_t lexical = program->scopes.items[step_site(step)->scope].lexical;
    if (variable->kind != VARIABLE_LOCAL)
        return variable->kind == VARIABLE_PRIVATE;
    if (variable->function != site_block(program, step_site(step))->function)
        return false;
    if (lexical == 0 || variable->lexical == 0)
        return true;
    while (lexical > variable->lexical)
        lexical = program->lexical_parents.items[lexical];
    return lexical == variable->lexical;
}

/* Of two with one name, such as the counters of two loops, it keeps the one that was assigned last. */
static void add_local(struct task *task, struct step step, struct local local, local_list *locals)
{
    struct step assigned = last_assignment(&local, step);
    if (!assigned.thread || starts_with(local.name, "gputrace_"))
        return;
    for (size_t i = 0; i < locals->count; i++) {
        if (strcmp(locals->items[i].name, local.name) != 0)
            continue;
        if (step_is_before(last_assignment(&locals->items[i], step), assigned))
            locals->items[i] = local;
        return;
    }
    (void)LIST_PUSH(task, locals, local);
}

static bool is_listed_result(const local_list *locals, const char *name)
{
    for (size_t i = 0; i < locals->count; i++)
        if (locals->items[i].variable == NO_INDEX && strcmp(locals->items[i].name, name) == 0)
            return true;
    return false;
}

/* A parameter that is passed by its address stands for the caller's variable. */
static void add_named_sites(struct task *task, struct step step, local_list *locals)
{
    const struct step_program *program = step_program(step);
    uint32_t function = site_block(program, step_site(step))->function;
    for (uint32_t i = program->functions.items[function].first_site;
         i < program->functions.items[function].end_site; i++) {
        const struct step_site *site = &program->sites.items[i];
        struct address address =
            site->pointer_name ? pointer_address(step, site->result) : (struct address){0};
        if (address.is_known && address.depth == 0 && is_threads_own(address_variable(program, &address)))
            add_local(task, step,
                      (struct local){site->pointer_name, address.variable, function,
                                     address_variable(program, &address)->type, false},
                      locals);
        else if (site->name && !site_writes(site) && !is_listed_result(locals, site->name))
            add_local(task, step, (struct local){site->name, NO_INDEX, function, site->type, false}, locals);
    }
}

bool list_locals(struct task *task, struct step step, local_list *locals)
{
    const struct step_program *program = step_program(step);
    locals->count = 0;
    add_named_sites(task, step, locals);
    for (uint32_t i = 0; i < program->variables.count; i++) {
        const struct step_variable *variable = &program->variables.items[i];
        if (!variable->is_temporary && is_in_scope(step, variable))
            add_local(task, step,
                      (struct local){.name = variable->name.text, .variable = i, .type = variable->type},
                      locals);
    }
    for (uint32_t i = 0; i < program->variables.count; i++) {
        const struct step_variable *variable = &program->variables.items[i];
        if (variable->kind == VARIABLE_SHARED)
            (void)LIST_PUSH(task, locals,
                            (struct local){.name = *variable->name.text ? variable->name.text : "shared",
                                           .variable = i,
                                           .type = variable->type,
                                           .is_shared = true});
    }
    return task_running(task);
}
