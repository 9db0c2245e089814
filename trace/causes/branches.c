/* These go by the loops and selections that lie around each block, and then look up when their branches ran.
 */
#include "trace/causes/branches.h"

#include "trace/steps/address.h"
#include "trace/steps/moments.h"

/* The site of a selection's branch. NO_INDEX for a loop, and for the switch with one case that an optimiser
 * puts around a function that returns early. */
static uint32_t selection_branch(const struct step_program *program, uint32_t header)
{
    const struct step_block *block = &program->blocks.items[header];
    uint32_t site = segment_last_site(program, block->last_segment);
    const struct step_site *branch = &program->sites.items[site];
    bool decides = branch->kind == SITE_BRANCH &&
                   program_id(program, site_operand(program, branch, 0))->kind == ID_RESULT;
    return block->loop != header && decides ? site : NO_INDEX;
}

struct step controlling_branch(struct step step)
{
    const struct step_program *program = step_program(step);
    uint32_t header = site_block(program, step_site(step))->header;
    uint32_t site = header == NO_INDEX ? NO_INDEX : selection_branch(program, header);
    struct step branch = site == NO_INDEX ? (struct step){0} : latest_at_site(step, site);
    return branch.thread && !gap_between(branch, step) ? branch : (struct step){0};
}

/* ---- Skipped stores ---- */

/* The store's thread could still have overwritten it up to this step. */
static struct step last_chance(struct step store, struct step load)
{
    if (store.thread == load.thread)
        return load;
    uint32_t barriers_between = step_barriers(load) - step_barriers(store);
    struct record_list barriers = barrier_records(store.thread);
    uint64_t end = (uint64_t)count_records_before(barriers, store.record) + barriers_between;
    if (group_start(store.thread) != group_start(load.thread) || barriers_between == 0 ||
        end > barriers.count)
        return store;
    return last_step_of(store.thread, barriers.items[end - 1]);
}

/* The first step after the loop or selection that a block opens, from a step within it on. */
static struct step step_past_construct(struct step step, uint32_t header)
{
    const struct step_program *program = step_program(step);
    uint32_t merge = program->blocks.items[header].merge;
    if (merge == NO_INDEX)
        return (struct step){0};
    return next_at_site(step, program->segments.items[program->blocks.items[merge].first_segment].first_site);
}

/* The latest branch around a site whose whole construct ran between two steps, if the site did not run. */
static struct step branch_that_skipped(struct step from, struct step to, uint32_t site)
{
    const struct step_program *program = step_program(from);
    uint32_t header = site_block(program, &program->sites.items[site])->header;
    for (; header != NO_INDEX; header = program->blocks.items[header].header) {
        uint32_t branch_site = selection_branch(program, header);
        struct step branch = branch_site == NO_INDEX ? (struct step){0} : latest_at_site(to, branch_site);
        if (!branch.thread || !step_is_before(from, branch))
            continue;
        struct step past = step_past_construct(branch, header), store = next_at_site(branch, site);
        bool was_skipped =
            past.thread && !step_is_before(to, past) && !(store.thread && step_is_before(store, to));
        return was_skipped ? branch : (struct step){0};
    }
    return (struct step){0};
}

enum overlap { OVERLAP_NONE, OVERLAP_UNKNOWN, OVERLAP_SURE };

/* Compares the constant indices of a store's pointer with those of an address. */
static enum overlap overlap_of(const struct step_program *program, const struct step_site *store,
                               const struct address *address)
{
    const struct step_id *pointer = program_id(program, site_operand(program, store, ACCESS_POINTER));
    if (pointer->kind != ID_RESULT)
        return address->is_texel ? OVERLAP_UNKNOWN : OVERLAP_SURE;
    const struct step_site *chain = &program->sites.items[pointer->index];
    if (chain->kind != SITE_POINTER || chain->stride ||
        program_id(program, site_operand(program, chain, 0))->kind != ID_VARIABLE)
        return OVERLAP_UNKNOWN;

    enum overlap overlap = OVERLAP_SURE;
    for (uint32_t i = 1; i < chain->operand_count && i <= address->depth; i++) {
        const struct step_id *index = program_id(program, site_operand(program, chain, i));
        if (index->kind != ID_CONSTANT || index->index == NO_INDEX)
            overlap = OVERLAP_UNKNOWN;
        else if (program->constants.items[index->index].bits != (uint64_t)address->path[i - 1])
            return OVERLAP_NONE;
    }
    return overlap;
}

struct skipped_store find_skipped_store(struct step store, struct step load)
{
    enum { MAX_SITES_TRIED = 64 };
    const struct step_program *program = step_program(store);
    struct address address = access_address(store);
    struct step end = last_chance(store, load);
    struct skipped_store skipped = {0};
    if (!address.is_known || end.record == store.record || gap_between(store, end))
        return skipped;

    const struct step_variable *variable =
        &program->variables.items[address_variable(program, &address)->memory];
    for (uint32_t i = 0; i < MIN(variable->writer_count, MAX_SITES_TRIED); i++) {
        uint32_t site = program->writers.items[variable->first_writer + i];
        enum overlap overlap = overlap_of(program, &program->sites.items[site], &address);
        struct step branch =
            overlap == OVERLAP_NONE ? (struct step){0} : branch_that_skipped(store, end, site);
        if (branch.thread && (!skipped.branch.thread || step_is_before(skipped.branch, branch)))
            skipped = (struct skipped_store){branch, site, overlap == OVERLAP_SURE};
    }
    return skipped;
}

bool others_overwrite(struct step store, struct skipped_store skipped)
{
    struct steps *steps = store.thread->steps;
    for (uint32_t i = 0; i < steps->group_threads; i++) {
        struct thread_steps *thread = steps_thread(steps, group_start(store.thread) + i);
        struct step branch = aligned_step(skipped.branch, thread), first = aligned_step(store, thread);
        struct step second = branch.thread && branches_differ(branch, skipped.branch)
                                 ? next_at_site(branch, skipped.site)
                                 : (struct step){0};
        if (first.thread && second.thread)
            return access_address(first).offset == access_address(second).offset;
    }
    return false;
}

struct branch_counts count_at_branch(struct step branch)
{
    struct steps *steps = branch.thread->steps;
    struct step_moment moment = moment_of(branch);
    struct branch_counts counts = {0};
    for (uint32_t i = 0; i < steps->group_threads; i++) {
        struct step peer = step_at_moment(steps_thread(steps, group_start(branch.thread) + i), &moment);
        counts.reached += peer.thread != NULL;
        counts.went_otherwise += peer.thread && branches_differ(branch, peer);
    }
    return counts;
}

/* ---- Loops ---- */

static bool is_in_loop(const struct step_program *program, struct step step, uint32_t wanted)
{
    uint32_t loop = site_block(program, step_site(step))->loop;
    while (loop != NO_INDEX && loop != wanted)
        loop = outer_loop(program, loop);
    return loop == wanted;
}

struct step loop_exit_between(struct step step, struct step later)
{
    const struct step_program *program = step_program(step);
    uint32_t left = NO_INDEX;
    for (uint32_t loop = site_block(program, step_site(step))->loop; loop != NO_INDEX;
         loop = outer_loop(program, loop))
        if (!is_in_loop(program, later, loop))
            left = loop;
    struct step after = left == NO_INDEX ? (struct step){0} : step_past_construct(step, left);
    for (uint32_t record = after.thread ? after.record : 0; record-- > step.record;) {
        struct step last = last_step_of(step.thread, record);
        if (step_site(last)->kind == SITE_BRANCH)
            return gap_between(last, after) ? (struct step){0} : last;
    }
    return (struct step){0};
}
