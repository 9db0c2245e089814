/* The jobs that most views build on, in the order in which they depend on each other. A small job that only
 * one view needs can be in that view's file. */
#pragma once

#include "trace/access/slow_accesses.h"
#include "trace/analysis/summary.h"
#include "trace/query/rows.h"
#include "trace/raster/raster.h"
#include "tui/jobs/worker.h"

/* No view shows more lines than this. */
enum { MAX_PAGE = 512 };

/* The first job on a trace. There is one type for each side, so that both results are kept. */
extern const struct job_type index_jobs[2];
struct indexed_trace {
    struct index index;
    struct summary summary;
};

/* What that job does. */
bool index_trace(struct task *task, struct trace *trace, struct indexed_trace *indexed);

/* Prices all the memory accesses of a side. Its settings are the warp's width, or 0, as a uint32_t. */
extern const struct job_type access_jobs[2];
struct priced_accesses {
    struct accesses accesses;
    slow_access_list slow;
};

/* A filter, and the entries that match it. Both are NULL where there is no filter. */
struct matches {
    struct filter *filter;
    uint64_t *selection;
};

/* Applies the key's filter. It needs the index. */
extern const struct job_type selection_job;
struct selected_entries {
    struct matches matches;
    uint64_t count;
    struct rows rows_near_focus; /* at least a page of them, to show until rows_job has all */
};

/* All the selected rows, in an order, as a struct rows. It needs the selection. */
extern const struct job_type rows_job;
struct row_order {
    uint32_t key;        /* an enum sort_key */
    uint32_t descending; /* not a bool, which would leave padding */
};

/* The figures for each tag of the selected entries, as a tag_list. It needs the selection. */
extern const struct job_type tags_job;

/* ---- For the functions of other jobs ---- */

const struct indexed_trace *indexed_side(const struct worker *worker, enum side side);

/* All of a trace, with its index. */
struct scope whole_trace(const struct worker *worker, enum side side);

/* What selection_job selected. */
struct scope selected_scope(const struct worker *worker, enum side side);

/* Narrows a scope by a filter, unless that is NULL. The scope then points into `matches`, which the caller
 * frees even on failure. */
bool narrow_scope(struct task *task, const char *filter, struct scope *scope, struct matches *matches);

/* Makes the scope of the key's tag, within the key's filter, in the same way. */
bool scope_of_tag(struct task *task, const struct worker *worker, const struct job_key *key,
                  struct scope *scope, struct matches *matches);

void matches_free(struct matches *matches);

/* The `release` of any job whose result is a struct raster. */
void release_raster(void *raster);
