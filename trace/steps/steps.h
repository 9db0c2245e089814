/* The recorded steps of one dispatch, ready to be read in any order.
 *
 * The records stay where they lie in the trace. Each thread is indexed when it is first asked for: where each
 * of its records starts, and which records each segment has. So the latest or the nth step at any site is a
 * binary search away. Since reading fills in such indices, only one thread of ours may use the steps at a
 * time. */
#pragma once

#include "trace/model/trace.h"
#include "trace/steps/program.h"

struct steps;

/* The records of one segment, as a range of `by_segment`. */
struct segment_range {
    uint32_t segment, first;
};

struct thread_steps {
    struct steps *steps; /* NULL until it is indexed */
    const struct logged_thread *logged;
    const uint32_t *words;

    uint32_t record_count;
    uint32_t *slots, *first_steps; /* of each record */
    uint32_t *by_segment;          /* the records, sorted by their segments */
    struct segment_range *ranges;  /* in order, and then one that ends the last */
    uint32_t range_count;
    index_list barriers; /* the records that end at a barrier of the whole group */

    uint32_t gap;       /* the first record after steps that were left out; NO_INDEX if none were */
    uint32_t gap_start; /* the first of those steps */
    uint32_t end;       /* the step after the last that was recorded. Any from there on were left out */
};

struct store_index;

struct steps {
    struct task task; /* fails if there is no memory for an index, which then stays empty */
    const struct dispatch *dispatch;
    const struct step_log *log;
    struct step_program program;
    struct geometry geometry;
    uint32_t thread_count, group_threads;

    struct thread_steps *threads;             /* as in the log */
    uint32_t *segment_counts;                 /* scratch, which is all zeros between uses */
    LIST(struct store_index *) store_indices; /* each is one allocation: see shared_stores.h */
};

/* One execution of a site. All zeros is none. */
struct step {
    struct thread_steps *thread;
    uint32_t record, site;
};

/* Its program is still to be filled in: see open_steps(). */
struct steps *steps_create(struct task *task, const struct dispatch *dispatch);
void steps_free(struct steps *steps);

/* Passes on to `task` any failure to build an index. */
bool steps_ok(struct task *task, const struct steps *steps);

/* Whether the run that recorded them gave other outputs than one that did not. */
static inline bool steps_changed_outputs(const struct steps *steps)
{
    return steps->log->header->flags & STEP_LOG_CHANGED_OUTPUTS;
}

/* ---- Threads ---- */

/* By its place in the log. */
struct thread_steps *steps_thread(struct steps *steps, uint32_t index);

/* By its number in the grid. NULL if it was not recorded. */
struct thread_steps *find_thread_steps(struct steps *steps, uint64_t number);

static inline uint32_t thread_index(const struct thread_steps *thread)
{
    return (uint32_t)(thread - thread->steps->threads);
}

static inline uint32_t thread_local_index(const struct thread_steps *thread)
{
    return thread_index(thread) % thread->steps->group_threads;
}

/* The place in the log of its group's first thread. */
static inline uint32_t group_start(const struct thread_steps *thread)
{
    return thread_index(thread) - thread_local_index(thread);
}

/* As elsewhere, a subgroup is taken to be a run of local indices. */
static inline uint32_t subgroup_of(const struct thread_steps *thread)
{
    return thread_local_index(thread) / lanes_per_subgroup(&thread->steps->geometry);
}

static inline bool thread_lacks_end(const struct thread_steps *thread)
{
    return thread->end < thread->logged->steps;
}

static inline bool thread_is_cut(const struct thread_steps *thread)
{
    return thread->gap != NO_INDEX || thread_lacks_end(thread);
}

/* ---- Steps ---- */

static inline const struct step_program *step_program(struct step step)
{
    return &step.thread->steps->program;
}

static inline const struct step_site *step_site(struct step step)
{
    return &step_program(step)->sites.items[step.site];
}

static inline const uint32_t *record_words(const struct thread_steps *thread, uint32_t record)
{
    return thread->words + (size_t)thread->slots[record] * STEP_SLOT_WORDS;
}

static inline uint32_t record_segment(const struct thread_steps *thread, uint32_t record)
{
    return record_words(thread, record)[0] - 1;
}

static inline bool same_step(struct step a, struct step b)
{
    return a.thread == b.thread && a.record == b.record && a.site == b.site;
}

/* Of two steps of one thread. */
static inline bool step_is_before(struct step a, struct step b)
{
    return a.record < b.record || (a.record == b.record && a.site < b.site);
}

/* Whether steps were left out between two of one thread. */
static inline bool gap_between(struct step earlier, struct step later)
{
    return earlier.record < later.thread->gap && later.record >= later.thread->gap;
}

/* How many steps its thread had executed before it. */
uint32_t step_number(struct step step);

/* None if the thread has no such step, or it was left out. */
struct step step_numbered(struct thread_steps *thread, uint64_t number);

/* These give none past either end of what was recorded, and go straight across a gap. */
struct step first_step_of(struct thread_steps *thread, uint32_t record);
struct step last_step_of(struct thread_steps *thread, uint32_t record);
struct step step_after(struct step step);
struct step step_before(struct step step);

static inline struct step final_step(struct thread_steps *thread)
{
    return last_step_of(thread, thread->record_count - 1);
}

/* How many barriers of the whole group its thread had passed. */
uint32_t step_barriers(struct step step);

/* ---- Finding the steps at a site ---- */

/* Some records of a thread, in order. */
struct record_list {
    const uint32_t *items;
    uint32_t count;
};

struct record_list segment_records(const struct thread_steps *thread, uint32_t segment);

static inline struct record_list site_records(const struct thread_steps *thread, uint32_t site)
{
    return segment_records(thread, thread->steps->program.sites.items[site].segment);
}

static inline struct record_list barrier_records(const struct thread_steps *thread)
{
    return (struct record_list){thread->barriers.items, (uint32_t)thread->barriers.count};
}

/* How many of them come before a record. */
uint32_t count_records_before(struct record_list list, uint32_t record);

/* How many of a site's steps come before a step of the same thread. */
static inline uint32_t count_steps_before(struct record_list list, uint32_t site, struct step step)
{
    return count_records_before(list, step.record + (site < step.site));
}

/* The latest step at a site before a step, and the first after it. */
struct step latest_at_site(struct step step, uint32_t site);
struct step next_at_site(struct step step, uint32_t site);

/* The call that a step's function is running for. None in the entry point, or if the call was left out. */
struct step calling_step(struct step step);
