/* A thread's own variables are searched from the latest store back, site by site. shared_stores.c does the
 * same for memory that several threads write. */
#include "trace/steps/writers.h"

/* In place of an offset. */
#define ANYWHERE UINT64_MAX

/* A search gives up after so many stores to other elements. */
enum { MAX_STORES_SEARCHED = 1 << 15 };

struct search {
    struct step from;
    uint32_t variable;
    uint64_t offset;
    uint32_t first_record; /* of the variable's life */
    struct value_ref found;
    uint32_t stores_left;
    bool is_unsure; /* some store that matters has an unknown address, or was not looked at */
};

/* The sites that may write a variable are those that name it and, if it is ever passed, all the indirect
 * ones. */
static uint32_t writer_site(const struct step_program *program, const struct step_variable *variable,
                            uint32_t i)
{
    if (i < variable->writer_count)
        return program->writers.items[variable->first_writer + i];
    i -= variable->writer_count;
    return variable->is_passed && i < program->indirect_writers.count ? program->indirect_writers.items[i]
                                                                      : NO_INDEX;
}

static bool hits(struct search *search, struct step store, uint32_t *component)
{
    struct address address = access_address(store);
    search->is_unsure = search->is_unsure || !address.is_known;
    if (!address.is_known || address.variable != search->variable)
        return false;
    return search->offset == ANYWHERE || store_covers(store, &address, search->offset, component);
}

static void search_back_at(struct search *search, uint32_t site)
{
    struct record_list records = site_records(search->from.thread, site);
    for (uint32_t i = count_steps_before(records, site, search->from); i-- > 0;) {
        struct value_ref store = {.step = {search->from.thread, records.items[i], site}};
        if (store.step.record < search->first_record ||
            (search->found.step.thread && step_is_before(store.step, search->found.step)))
            return;
        if (search->stores_left == 0) {
            search->is_unsure = true;
            return;
        }
        search->stores_left--;
        if (hits(search, store.step, &store.component))
            search->found = store;
    }
}

/* A local variable starts afresh at each call of its function. */
static struct search search_back(struct step from, uint32_t index, uint64_t offset)
{
    const struct step_program *program = step_program(from);
    const struct step_variable *variable = &program->variables.items[index];
    struct search search = {
        .from = from, .variable = index, .offset = offset, .stores_left = MAX_STORES_SEARCHED};
    if (variable->kind == VARIABLE_LOCAL) {
        struct record_list calls =
            segment_records(from.thread, program->functions.items[variable->function].first_segment);
        uint32_t count = count_records_before(calls, from.record + 1);
        search.first_record = count ? calls.items[count - 1] : 0;
    }
    for (uint32_t i = 0; writer_site(program, variable, i) != NO_INDEX; i++)
        search_back_at(&search, writer_site(program, variable, i));
    return search;
}

struct step previous_store(struct step step, uint32_t variable)
{
    return search_back(step, variable, ANYWHERE).found.step;
}

struct step next_store(struct step step, uint32_t variable)
{
    const struct step_program *program = step_program(step);
    struct search search = {.variable = variable, .offset = ANYWHERE};
    struct step found = {0};
    uint32_t site, unused;
    for (uint32_t i = 0; (site = writer_site(program, &program->variables.items[variable], i)) != NO_INDEX;
         i++) {
        struct step store = next_at_site(step, site);
        for (; store.thread && (!found.thread || step_is_before(store, found));
             store = next_at_site(store, site))
            if (hits(&search, store, &unused))
                found = store;
    }
    return found;
}

/* Whether the steps that were left out could have written the variable. */
static bool gap_may_write(const struct step_program *program, const struct step_variable *variable)
{
    for (uint32_t i = 0; writer_site(program, variable, i) != NO_INDEX; i++)
        if (!site_runs_once(program, &program->sites.items[writer_site(program, variable, i)]))
            return true;
    return false;
}

/* The latest store out of range to any of the thread's own variables. A driver may put it anywhere among
 * them. */
static struct step stray_store_between(struct step first, struct step step)
{
    for (uint32_t i = 0; i < MAX_STORES_SEARCHED && step.thread && step_is_before(first, step); i++) {
        if (site_writes(step_site(step)) && !step_site(step)->may_write_shared &&
            access_address(step).is_out_of_range)
            return step;
        step = step_before(step);
    }
    return (struct step){0};
}

static struct writer find_own_writer(struct step reader, const struct address *address, struct scalar seen)
{
    const struct step_variable *variable = address_variable(step_program(reader), address);
    struct search search = search_back(reader, address->variable, address->offset);
    struct step store = search.found.step;
    bool is_after_gap = reader.record >= reader.thread->gap;
    if (!store.thread) {
        if (search.is_unsure || (is_after_gap && search.first_record < reader.thread->gap))
            return (struct writer){.origin = ORIGIN_CUT};
        if (variable->has_unseen_writer)
            return (struct writer){.origin = ORIGIN_UNSEEN};
        return (struct writer){.origin = variable->initialiser ? ORIGIN_STEP : ORIGIN_UNWRITTEN};
    }

    bool crosses_gap = gap_between(store, reader);
    bool matches = store_matches(search.found, seen);
    if ((crosses_gap && gap_may_write(step_program(reader), variable)) ||
        (!matches && (crosses_gap || search.is_unsure)))
        return (struct writer){.origin = ORIGIN_CUT};
    struct step stray = matches ? (struct step){0} : stray_store_between(store, reader);
    if (stray.thread)
        return (struct writer){.origin = ORIGIN_OVERWRITTEN, .store.step = stray};
    return (struct writer){.origin = matches ? ORIGIN_STEP : ORIGIN_UNSEEN, .store = search.found};
}

struct writer find_writer(struct step reader, const struct address *address, struct scalar seen)
{
    const struct step_variable *variable = address_variable(step_program(reader), address);
    if (!address->is_known)
        return (struct writer){.origin = thread_is_cut(reader.thread) ? ORIGIN_CUT : ORIGIN_UNSEEN};
    if (address->is_out_of_range)
        return (struct writer){.origin = ORIGIN_OUT_OF_RANGE};
    if (variable->kind == VARIABLE_INPUT)
        return (struct writer){.origin = ORIGIN_INPUT};
    if (is_threads_own(variable))
        return find_own_writer(reader, address, seen);
    if (address->is_texel) /* its format may have rounded what was stored */
        seen = (struct scalar){0};
    return find_shared_writer(reader, address, seen);
}
