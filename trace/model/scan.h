/* A scan reads a trace in arrival order, a block at a time, on every core.
 *
 * The first scan to reach a block surveys it: verifies its checksum and finds its whole records. No analysis
 * therefore has to doubt a slot, and the file is not read twice.
 *
 * A selection is a bitmap over positions, with a bit at each chosen entry. NULL selects every entry. */
#pragma once

#include "trace/model/block.h"

/* ---- Scanning ---- */

struct scan {
    struct trace *trace;
    const struct dispatch *dispatch; /* NULL for all */
    const uint64_t *selection;
    const char *phase; /* see task_begin_phase() */
    void *context;

    /* Is called for each block that has a selected entry, from several workers at once. */
    void (*visit)(void *context, const struct block *block, unsigned worker);

    /* May be NULL. If it returns false, a block that has been surveyed is passed over unread. */
    bool (*wants)(void *context, const struct block_survey *survey);
};

bool scan_blocks(struct task *task, const struct scan *scan);

/* Loads one block, by its number in the trace, and surveys it if need be. Returns false if it has no selected
 * entry. Two workers must not load the same block at once unless it has been surveyed. */
bool block_load(struct trace *trace, uint32_t number, const uint64_t *selection, struct block *block);

/* Sets the thread of every selected slot. The rest of `threads` is left in any state. */
void block_threads(const struct block *block, uint64_t threads[BLOCK_SLOTS]);

/* Makes sure that every block of the dispatch, or of the trace if that is NULL, has been surveyed. */
bool trace_survey(struct task *task, struct trace *trace, const struct dispatch *dispatch);

/* Gets bounds on the threads that logged in a surveyed dispatch. Returns false if none did. */
bool dispatch_thread_bounds(const struct trace *trace, const struct dispatch *dispatch, uint64_t *first,
                            uint64_t *last);

/* The threads of a surveyed dispatch: its grid, or up to the last that logged if the grid is unknown. */
uint64_t dispatch_thread_count(const struct trace *trace, const struct dispatch *dispatch);

/* ---- Selections ---- */

/* An empty selection, which the caller frees. */
static inline uint64_t *selection_allocate(struct task *task, const struct trace *trace)
{
    return allocate_dense(task, trace->position_count / 64 + 1, sizeof(uint64_t));
}

/* How many entries are selected. For a selection of NULL, the trace must have been surveyed. */
static inline uint64_t selection_count(const struct trace *trace, const uint64_t *selection)
{
    return count_set_bits(selection ? selection : trace->entries, trace->position_count / 64);
}
