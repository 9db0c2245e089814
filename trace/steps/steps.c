/* Indexes a thread's records in two passes: one counts them, in all and by segment, and one lists them. A
 * record that makes no sense ends the thread, as if the rest had been left out. */
#include "trace/steps/steps.h"

struct steps *steps_create(struct task *task, const struct dispatch *dispatch)
{
    const struct step_log_header *header = dispatch->steps.header;
    struct geometry geometry = {.subgroup_size = header->subgroup_size};
    for (size_t axis = 0; axis < 3; axis++) {
        geometry.group_size[axis] = header->group_size[axis];
        geometry.size[axis] = (uint64_t)header->groups[axis] * header->group_size[axis];
    }
    if (!geometry_complete(&geometry)) {
        task_fail(task, GPUTRACE_E_CORRUPT, "the grid of its steps is impossible");
        return NULL;
    }

    struct steps *steps = allocate(task, 1, sizeof *steps);
    if (!steps)
        return NULL;
    steps->dispatch = dispatch;
    steps->log = &dispatch->steps;
    steps->geometry = geometry;
    steps->thread_count = header->thread_count;
    steps->group_threads = step_log_group_threads(header);
    steps->threads = allocate(task, header->thread_count, sizeof *steps->threads);
    steps->segment_counts = allocate(task, header->site_count, sizeof *steps->segment_counts);
    if (task_running(task))
        return steps;
    steps_free(steps);
    return NULL;
}

void steps_free(struct steps *steps)
{
    if (!steps)
        return;
    for (uint32_t i = 0; steps->threads && i < steps->thread_count; i++) {
        free(steps->threads[i].slots);
        free(steps->threads[i].ranges);
        free(steps->threads[i].barriers.items);
    }
    for (size_t i = 0; i < steps->store_indices.count; i++)
        free(steps->store_indices.items[i]);
    free(steps->store_indices.items);
    free(steps->threads);
    free(steps->segment_counts);
    step_program_free(&steps->program);
    free(steps);
}

bool steps_ok(struct task *task, const struct steps *steps)
{
    if (steps->task.failed)
        return task_fail(task, steps->task.error.status, "%s", steps->task.error.message);
    return task_running(task);
}

/* ---- Indexing a thread ---- */

/* The segment of the record at a slot, or NO_INDEX if no whole one starts there. */
static uint32_t segment_at_slot(const struct thread_steps *thread, uint32_t slot)
{
    const struct step_program *program = &thread->steps->program;
    if (slot >= thread->logged->slot_count)
        return NO_INDEX;
    uint32_t segment = thread->words[(size_t)slot * STEP_SLOT_WORDS] - 1;
    bool is_whole = segment < program->segments.count &&
                    program->segments.items[segment].slots <= thread->logged->slot_count - slot;
    return is_whole ? segment : NO_INDEX;
}

/* Returns how many records there are, and lists the segments that have any. */
static uint32_t count_records(const struct thread_steps *thread, index_list *segments)
{
    struct steps *steps = thread->steps;
    uint32_t records = 0;
    uint64_t step_count =
        thread->logged->resumed_step; /* an upper bound, which keeps their numbers in 32 bits */
    for (uint32_t slot = 0, segment; (segment = segment_at_slot(thread, slot)) != NO_INDEX; records++) {
        step_count += steps->program.segments.items[segment].site_count;
        if (step_count >= UINT32_MAX)
            break;
        if (steps->segment_counts[segment] == 0 && !LIST_PUSH(&steps->task, segments, segment))
            break;
        steps->segment_counts[segment]++;
        slot += steps->program.segments.items[segment].slots;
    }
    return records;
}

static int compare_segments(const void *a, const void *b)
{
    return compare_u64(*(const uint32_t *)a, *(const uint32_t *)b);
}

/* Turns each segment's count into the place where its records start. */
static void lay_out_ranges(struct thread_steps *thread, index_list *segments)
{
    uint32_t *counts = thread->steps->segment_counts;
    uint32_t first = 0;
    LIST_SORT(segments, compare_segments);
    for (size_t i = 0; i < segments->count; i++) {
        uint32_t segment = segments->items[i];
        thread->ranges[i] = (struct segment_range){segment, first};
        first += counts[segment];
        counts[segment] = thread->ranges[i].first;
    }
    thread->range_count = (uint32_t)segments->count;
    thread->ranges[segments->count] = (struct segment_range){NO_INDEX, first};
}

static void list_records(struct thread_steps *thread)
{
    struct steps *steps = thread->steps;
    const struct step_program *program = &steps->program;
    const struct logged_thread *logged = thread->logged;
    uint32_t slot = 0;
    for (uint32_t record = 0; record < thread->record_count; record++) {
        if (slot == logged->resumed_slot && logged->resumed_step > thread->end) {
            thread->gap = record;
            thread->gap_start = thread->end;
            thread->end = logged->resumed_step;
        }
        thread->slots[record] = slot;
        thread->first_steps[record] = thread->end;
        uint32_t segment = record_segment(thread, record);
        thread->by_segment[steps->segment_counts[segment]++] = record;
        if (program->sites.items[segment_last_site(program, segment)].kind == SITE_BARRIER)
            (void)LIST_PUSH(&steps->task, &thread->barriers, record);
        slot += program->segments.items[segment].slots;
        thread->end += program->segments.items[segment].site_count;
    }
}

static void index_thread(struct thread_steps *thread)
{
    struct steps *steps = thread->steps;
    index_list segments = {0};
    uint32_t records = count_records(thread, &segments);
    thread->slots = allocate(&steps->task, records, 3 * sizeof *thread->slots);
    thread->ranges = allocate(&steps->task, segments.count + 1, sizeof *thread->ranges);
    if (thread->slots && thread->ranges) {
        thread->record_count = records;
        thread->first_steps = thread->slots + records;
        thread->by_segment = thread->first_steps + records;
        lay_out_ranges(thread, &segments);
        list_records(thread);
    }
    for (size_t i = 0; i < segments.count; i++)
        steps->segment_counts[segments.items[i]] = 0;
    free(segments.items);
}

struct thread_steps *steps_thread(struct steps *steps, uint32_t index)
{
    assert(index < steps->thread_count);
    struct thread_steps *thread = &steps->threads[index];
    if (!thread->steps) {
        const struct logged_thread *logged = &steps->log->threads[index];
        *thread =
            (struct thread_steps){.steps = steps,
                                  .logged = logged,
                                  .words = steps->log->words + (size_t)logged->first_slot * STEP_SLOT_WORDS,
                                  .gap = NO_INDEX};
        index_thread(thread);
    }
    return thread;
}

struct thread_steps *find_thread_steps(struct steps *steps, uint64_t number)
{
    const struct logged_thread *logged = step_log_find_thread(steps->log, number);
    return logged ? steps_thread(steps, (uint32_t)(logged - steps->log->threads)) : NULL;
}

/* ---- Steps ---- */

uint32_t count_records_before(struct record_list list, uint32_t record)
{
    uint32_t low = 0, high = list.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (list.items[middle] < record)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint32_t step_number(struct step step)
{
    const struct step_segment *segment = &step_program(step)->segments.items[step_site(step)->segment];
    return step.thread->first_steps[step.record] + step.site - segment->first_site;
}

struct step first_step_of(struct thread_steps *thread, uint32_t record)
{
    if (record >= thread->record_count)
        return (struct step){0};
    return (struct step){thread, record,
                         thread->steps->program.segments.items[record_segment(thread, record)].first_site};
}

struct step last_step_of(struct thread_steps *thread, uint32_t record)
{
    if (record >= thread->record_count)
        return (struct step){0};
    return (struct step){thread, record,
                         segment_last_site(&thread->steps->program, record_segment(thread, record))};
}

struct step step_numbered(struct thread_steps *thread, uint64_t number)
{
    if (number >= thread->end)
        return (struct step){0};
    struct record_list starts = {thread->first_steps, thread->record_count};
    struct step step = last_step_of(thread, count_records_before(starts, (uint32_t)number + 1) - 1);
    if (!step.thread || step_number(step) < number)
        return (struct step){0};
    step.site -= step_number(step) - (uint32_t)number;
    return step;
}

struct step step_after(struct step step)
{
    if (step.site == segment_last_site(step_program(step), step_site(step)->segment))
        return first_step_of(step.thread, step.record + 1);
    step.site++;
    return step;
}

struct step step_before(struct step step)
{
    if (step.site == step_program(step)->segments.items[step_site(step)->segment].first_site)
        return last_step_of(step.thread, step.record - 1);
    step.site--;
    return step;
}

uint32_t step_barriers(struct step step)
{
    const struct thread_steps *thread = step.thread;
    struct record_list barriers = barrier_records(thread);
    uint32_t count = count_records_before(barriers, step.record);
    if (step.record < thread->gap)
        return count;
    return count - count_records_before(barriers, thread->gap) + thread->logged->resumed_barriers;
}

/* ---- Finding the steps at a site ---- */

struct record_list segment_records(const struct thread_steps *thread, uint32_t segment)
{
    uint32_t low = 0, high = thread->range_count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        const struct segment_range *range = &thread->ranges[middle];
        if (range->segment == segment)
            return (struct record_list){thread->by_segment + range->first, range[1].first - range->first};
        if (range->segment < segment)
            low = middle + 1;
        else
            high = middle;
    }
    return (struct record_list){0};
}

struct step latest_at_site(struct step step, uint32_t site)
{
    if (site < step.site && step_program(step)->sites.items[site].segment == step_site(step)->segment)
        return (struct step){step.thread, step.record, site};
    struct record_list records = site_records(step.thread, site);
    uint32_t before = count_records_before(records, step.record);
    assert(before <= records.count);
    return before > 0 ? (struct step){step.thread, records.items[before - 1], site} : (struct step){0};
}

struct step next_at_site(struct step step, uint32_t site)
{
    struct record_list records = site_records(step.thread, site);
    uint32_t up_to = count_records_before(records, step.record + (site <= step.site));
    return up_to < records.count ? (struct step){step.thread, records.items[up_to], site} : (struct step){0};
}

struct step calling_step(struct step step)
{
    const struct step_program *program = step_program(step);
    const struct step_function *function = site_function(program, step_site(step));
    struct step start = step.site == function->first_site ? step : latest_at_site(step, function->first_site);
    if (!start.thread || start.record == step.thread->gap ||
        (gap_between(start, step) && !function->runs_once))
        return (struct step){0};
    struct step call = step_before(start);
    return call.thread && step_site(call)->kind == SITE_CALL ? call : (struct step){0};
}
