/* Diffs the two traces, draws the errors into a raster and pairs the entries of a thread, each as a
 * background job. */
#include "tui/jobs/diff_jobs.h"

enum { DIFFERENCES_LISTED = 1 << 20 };

static void run_diff(struct task *task, const struct worker *worker, const struct job_key *key, void *result)
{
    struct compared_traces *compared = result;
    struct scope scopes[2];
    for (enum side side = SIDE_A; side <= SIDE_B; side++) {
        scopes[side] = whole_trace(worker, side);
        if (!narrow_scope(task, key->filter, &scopes[side], &compared->matches[side]))
            return;
        compared->selected[side] = selection_count(scopes[side].trace, scopes[side].selection);
    }
    diff_traces(task, scopes, &worker->tolerance, DIFFERENCES_LISTED, &compared->diff);

    /* The diff may have made indexes of only some entries, and a thread's history needs them all. */
    for (enum side side = SIDE_A; side <= SIDE_B; side++)
        compared->diff.scopes[side].index = scopes[side].index;
}

static void release_diff(void *result)
{
    struct compared_traces *compared = result;
    diff_free(&compared->diff);
    matches_free(&compared->matches[SIDE_A]);
    matches_free(&compared->matches[SIDE_B]);
}

const struct job_type diff_job = {
    .result_size = sizeof(struct compared_traces),
    .run = run_diff,
    .release = release_diff,
};

static void run_error_raster(struct task *task, const struct worker *worker, const struct job_key *key,
                             void *raster)
{
    const struct window *window = key->settings;
    const struct compared_traces *compared = worker_result(worker, &diff_job);
    assert(compared);
    if (!raster_create(task, window, raster))
        return;
    const affected_list *affected = &compared->diff.affected;
    for (size_t i = 0; i < affected->count; i++)
        if (affected->items[i].dispatch == window->dispatch)
            raster_draw_errors(raster, &affected->items[i]);
}

const struct job_type error_raster_job = {
    .settings_size = sizeof(struct window),
    .result_size = sizeof(struct raster),
    .run = run_error_raster,
    .release = release_raster,
};

static void run_history(struct task *task, const struct worker *worker, const struct job_key *key,
                        void *history)
{
    const struct history_choice *choice = key->settings;
    const struct compared_traces *compared = worker_result(worker, &diff_job);
    assert(compared);
    list_thread_history(task, &compared->diff, (enum side)choice->side, choice->position, history);
}

static void release_history(void *result)
{
    thread_history *history = result;
    free(history->items);
}

const struct job_type history_job = {
    .settings_size = sizeof(struct history_choice),
    .result_size = sizeof(thread_history),
    .run = run_history,
    .release = release_history,
    .hides_progress = true,
};
