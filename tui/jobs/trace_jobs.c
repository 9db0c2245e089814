/* Indexes a trace, filters it, sorts its rows and sums up its tags, each as a background job. */
#include "tui/jobs/trace_jobs.h"

#include "trace/access/sites.h"
#include "trace/query/iterations.h"
#include "trace/query/zone_bounds.h"

/* ---- For other jobs ---- */

const struct indexed_trace *indexed_side(const struct worker *worker, enum side side)
{
    return worker_result(worker, &index_jobs[side]);
}

struct scope whole_trace(const struct worker *worker, enum side side)
{
    const struct indexed_trace *indexed = indexed_side(worker, side);
    assert(indexed);
    return (struct scope){.trace = worker->traces[side], .index = &indexed->index};
}

struct scope selected_scope(const struct worker *worker, enum side side)
{
    const struct background_job *job = worker_latest(worker, &selection_job);
    assert(job && job->key.side == side);
    const struct selected_entries *selected = job->result;
    struct scope scope = whole_trace(worker, side);
    scope.filter = selected->matches.filter;
    scope.selection = selected->matches.selection;
    return scope;
}

bool narrow_scope(struct task *task, const char *filter, struct scope *scope, struct matches *matches)
{
    if (!filter)
        return true;
    matches->filter = filter_parse(task, filter, NULL);
    if (!matches->filter)
        return false;
    matches->selection = select_matching(task, scope->trace, matches->filter, scope->index);
    scope->filter = matches->filter;
    scope->selection = matches->selection;
    return matches->selection != NULL;
}

bool scope_of_tag(struct task *task, const struct worker *worker, const struct job_key *key,
                  struct scope *scope, struct matches *matches)
{
    struct text filter = {0};
    text_add(&filter, "tag == ");
    filter_quote(&filter, key->tag);
    if (key->filter)
        text_format(&filter, " && (%s)", key->filter);

    *scope = whole_trace(worker, key->side);
    if (filter.failed)
        task_out_of_memory(task);
    else
        narrow_scope(task, filter.bytes, scope, matches);
    text_free(&filter);
    return task_running(task);
}

void matches_free(struct matches *matches)
{
    free(matches->selection);
    filter_free(matches->filter);
}

void release_raster(void *raster)
{
    raster_free(raster);
}

/* ---- The index ---- */

bool index_trace(struct task *task, struct trace *trace, struct indexed_trace *indexed)
{
    struct scope scope = {.trace = trace, .index = &indexed->index};
    if (!index_build(task, trace, NULL, &indexed->index) || !index_count_long_threads(task, &indexed->index))
        return false;
    return trace_bound_zones(task, trace) && summarise(task, &scope, &indexed->summary);
}

static void run_index(struct task *task, const struct worker *worker, const struct job_key *key, void *result)
{
    index_trace(task, worker->traces[key->side], result);
}

static void release_index(void *result)
{
    struct indexed_trace *indexed = result;
    summary_free(&indexed->summary);
    index_free(&indexed->index);
}

const struct job_type index_jobs[2] = {
    [SIDE_A] = {.result_size = sizeof(struct indexed_trace), .run = run_index, .release = release_index},
    [SIDE_B] = {.result_size = sizeof(struct indexed_trace), .run = run_index, .release = release_index},
};

/* ---- Memory accesses ---- */

static void run_accesses(struct task *task, const struct worker *worker, const struct job_key *key,
                         void *result)
{
    struct priced_accesses *priced = result;
    const uint32_t *warp_width = key->settings;
    struct scope scope = whole_trace(worker, key->side);
    if (analyse_accesses(task, &scope, *warp_width, &priced->accesses))
        list_slow_accesses(task, &priced->accesses, &priced->slow);
}

static void release_accesses(void *result)
{
    struct priced_accesses *priced = result;
    accesses_free(&priced->accesses);
    free(priced->slow.items);
}

#define ACCESS_JOB                                                                                           \
    {                                                                                                        \
        .settings_size = sizeof(uint32_t), .result_size = sizeof(struct priced_accesses),                    \
        .run = run_accesses, .release = release_accesses                                                     \
    }
const struct job_type access_jobs[2] = {ACCESS_JOB, ACCESS_JOB};

/* ---- The selection ---- */

static void run_selection(struct task *task, const struct worker *worker, const struct job_key *key,
                          void *result)
{
    struct selected_entries *selected = result;
    struct scope scope = whole_trace(worker, key->side);
    if (!narrow_scope(task, key->filter, &scope, &selected->matches))
        return;
    selected->count = selection_count(scope.trace, scope.selection);

    struct rows *rows = &selected->rows_near_focus;
    uint32_t focus_row = key->focus == NO_POSITION ? 0 : index_row_of(scope.index, key->focus);
    rows_select_near(task, scope.index, scope.selection, focus_row, rows);
    bool fills_a_page = rows->count >= MIN(selected->count, MAX_PAGE);
    if (!fills_a_page) {
        rows_free(rows);
        rows_select(task, scope.index, scope.selection, rows);
    }
}

static void release_selection(void *result)
{
    struct selected_entries *selected = result;
    rows_free(&selected->rows_near_focus);
    matches_free(&selected->matches);
}

const struct job_type selection_job = {
    .result_size = sizeof(struct selected_entries),
    .run = run_selection,
    .release = release_selection,
};

/* ---- Rows ---- */

static void run_rows(struct task *task, const struct worker *worker, const struct job_key *key, void *rows)
{
    const struct row_order *order = key->settings;
    struct scope scope = selected_scope(worker, key->side);
    if (rows_select(task, scope.index, scope.selection, rows))
        rows_sort(task, rows, (enum sort_key)order->key, order->descending);
}

static void release_rows(void *rows)
{
    rows_free(rows);
}

const struct job_type rows_job = {
    .settings_size = sizeof(struct row_order),
    .result_size = sizeof(struct rows),
    .run = run_rows,
    .release = release_rows,
};

/* ---- Tags ---- */

static void run_tags(struct task *task, const struct worker *worker, const struct job_key *key, void *tags)
{
    struct scope scope = selected_scope(worker, key->side);
    summarise_tags(task, &scope, tags, NULL);
}

static void release_tags(void *tags)
{
    tag_list_free(tags);
}

const struct job_type tags_job = {
    .result_size = sizeof(tag_list),
    .run = run_tags,
    .release = release_tags,
};
