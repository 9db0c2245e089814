/* Within one pass of a loop, or one call, a thread enters each inner loop and each call at most once. So a
 * moment is found from the outside in, and each level narrows a range of the thread's records. */
#include "trace/steps/moments.h"

/* Lists the loops around a step, and then its call and what is around that: the innermost first. */
static bool list_levels(struct step step, struct step_moment *moment)
{
    const struct step_program *program = step_program(step);
    while (moment->depth < MAX_MOMENT_LEVELS) {
        const struct step_block *block = site_block(program, step_site(step));
        for (uint32_t loop = block->loop; loop != NO_INDEX && moment->depth < MAX_MOMENT_LEVELS;
             loop = outer_loop(program, loop))
            moment->levels[moment->depth++] =
                (struct moment_level){program->blocks.items[loop].first_segment, 0, true};
        if (program->functions.items[block->function].caller_count == 0)
            return moment->depth < MAX_MOMENT_LEVELS;

        step = calling_step(step);
        if (!step.thread || moment->depth == MAX_MOMENT_LEVELS)
            return false;
        moment->levels[moment->depth++] = (struct moment_level){step_site(step)->segment, 0, false};
    }
    return false;
}

struct step_moment moment_of(struct step step)
{
    struct step_moment inside_out = {0};
    struct step_moment moment = {
        .is_known = list_levels(step, &inside_out), .site = step.site, .number = step_number(step)};
    uint32_t start = 0;
    for (uint32_t i = inside_out.depth; i-- > 0 && moment.is_known;) {
        struct moment_level level = inside_out.levels[i];
        struct record_list records = segment_records(step.thread, level.segment);
        uint32_t first = count_records_before(records, start);
        uint32_t end = count_records_before(records, step.record + 1);
        bool spans_gap = start < step.thread->gap && step.record >= step.thread->gap;
        if (end <= first ||
            (level.is_loop && spans_gap && records.items[first] <= step.thread->gap + MAX_MOMENT_LEVELS)) {
            moment.is_known = false;
            break;
        }
        level.pass = end - first - 1;
        start = records.items[end - 1];
        moment.levels[moment.depth++] = level;
    }
    return moment;
}

static struct step step_by_number(struct thread_steps *thread, const struct step_moment *moment)
{
    struct step step = step_numbered(thread, moment->number);
    return step.thread && step.site == moment->site ? step : (struct step){0};
}

struct step step_at_moment(struct thread_steps *thread, const struct step_moment *moment)
{
    if (!moment->is_known)
        return step_by_number(thread, moment);

    uint32_t start = 0, end = thread->record_count;
    for (uint32_t i = 0; i < moment->depth; i++) {
        const struct moment_level *level = &moment->levels[i];
        struct record_list records = segment_records(thread, level->segment);
        uint64_t at = (uint64_t)count_records_before(records, start) + level->pass;
        if (at >= records.count || records.items[at] >= end)
            return (struct step){0};
        if (level->is_loop && start < thread->gap && records.items[at] >= thread->gap && level->pass > 0)
            return step_by_number(thread, moment);
        start = records.items[at];

        /* A pass lasts until the next begins, and a call until the segment after it. */
        struct record_list enders = level->is_loop ? records : segment_records(thread, level->segment + 1);
        uint32_t next = count_records_before(enders, start + 1);
        if (next < enders.count)
            end = MIN(end, enders.items[next]);
    }
    struct record_list records = site_records(thread, moment->site);
    uint32_t at = count_records_before(records, start);
    if (at == records.count || records.items[at] >= end)
        return (struct step){0};
    struct step step = {thread, records.items[at], moment->site};
    bool may_be_of_a_later_pass = moment->depth > 0 && start < thread->gap && step.record >= thread->gap &&
                                  !site_runs_once(step_program(step), step_site(step));
    return may_be_of_a_later_pass ? step_by_number(thread, moment) : step;
}

/* ---- Where threads part ---- */

static uint32_t segment_after(struct step branch)
{
    struct step next = step_after(branch);
    return next.thread && !gap_between(branch, next) ? step_site(next)->segment : NO_INDEX;
}

bool branches_differ(struct step a, struct step b)
{
    return segment_after(a) != segment_after(b) && segment_after(a) != NO_INDEX &&
           segment_after(b) != NO_INDEX;
}

struct step parting_before(struct step step, struct thread_steps *other)
{
    enum { MAX_RECORDS_SEARCHED = 1 << 16 };
    for (uint32_t record = step.record; record-- > 0 && step.record - record < MAX_RECORDS_SEARCHED;) {
        struct step branch = last_step_of(step.thread, record);
        struct step twin =
            step_site(branch)->kind == SITE_BRANCH ? aligned_step(branch, other) : (struct step){0};
        if (twin.thread)
            return branches_differ(branch, twin) ? branch : (struct step){0};
    }
    return (struct step){0};
}

/* While the two run in step, the other's next record is the aligned one, and no search is needed. */
struct step next_parting(struct step step, struct thread_steps *other)
{
    struct step twin = {0};
    for (uint32_t record = step.record; record < step.thread->record_count; record++) {
        struct step last = last_step_of(step.thread, record);
        twin = twin.thread ? last_step_of(other, twin.record + 1) : twin;
        if (!twin.thread || twin.site != last.site || record == step.thread->gap || twin.record == other->gap)
            twin = aligned_step(last, other);
        if (twin.thread && step_site(last)->kind == SITE_BRANCH && branches_differ(last, twin)) {
            if (!same_step(last, step))
                return last;
            twin = (struct step){0};
        }
    }
    return (struct step){0};
}

bool have_same_program(const struct dispatch *a, const struct dispatch *b)
{
    uint32_t count = a->steps.header->site_count;
    return a->module == b->module && count == b->steps.header->site_count &&
           memcmp(a->steps.sites, b->steps.sites, count * sizeof *a->steps.sites) == 0;
}
