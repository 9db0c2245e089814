/* Lists the dispatches of a trace or a recording, and searches and sorts them, each as a background job. */
#include "tui/jobs/dispatch_jobs.h"

#include "tui/widgets/search.h"

static void release_list(void *result)
{
    struct listed_program *program = result;
    dispatch_list_free(&program->list);
}

static void run_traced_list(struct task *task, const struct worker *worker, const struct job_key *key,
                            void *result)
{
    struct listed_program *program = result;
    task_begin_phase(task, "listing", 0);
    list_traced_dispatches(task, worker->traces[key->side],
                           &indexed_side(worker, key->side)->summary.findings, NULL, &program->list);
}

const struct job_type traced_list_job = {
    .result_size = sizeof(struct listed_program),
    .run = run_traced_list,
    .release = release_list,
};

static void run_recorded_list(struct task *task, const struct worker *worker, const struct job_key *key,
                              void *result)
{
    (void)worker;
    struct listed_program *program = result;
    const struct recording_choice *choice = key->settings;
    list_recorded_dispatches(task, choice->recording, NULL, &program->list);
}

const struct job_type recorded_list_job = {
    .settings_size = sizeof(struct recording_choice),
    .result_size = sizeof(struct listed_program),
    .run = run_recorded_list,
    .release = release_list,
    .ignores_traces = true,
};

static void run_recorded_outputs(struct task *task, const struct worker *worker, const struct job_key *key,
                                 void *result)
{
    struct listed_program *program = result;
    const struct recording_choice *choice = key->settings;
    run_recorded_list(task, worker, key, result);
    if (task_running(task))
        measure_outputs(task, choice->recording, &(struct output_choice){0}, &program->list,
                        &program->first_nan);
}

const struct job_type recorded_outputs_job = {
    .settings_size = sizeof(struct recording_choice),
    .result_size = sizeof(struct listed_program),
    .run = run_recorded_outputs,
    .release = release_list,
    .ignores_traces = true,
};

/* ---- Searching and sorting ---- */

size_t count_problems(const struct listed_dispatch *item)
{
    size_t count = item->findings;
    for (size_t i = 0; i < item->outputs.count; i++)
        count += item->outputs.items[i].contents.nan > 0 || item->outputs.items[i].contents.inf > 0;
    return count;
}

static bool is_found(const struct listed_dispatch *item, const char *wanted)
{
    if (!wanted || (item->kernel && search_in(span_of(item->kernel), wanted)))
        return true;
    for (size_t i = 0; i < item->labels.count; i++)
        if (search_in(span_of(item->labels.items[i]), wanted))
            return true;
    return false;
}

/* One of the two is its key. */
struct sortable {
    const struct listed_dispatch *item;
    const char *name;
    double figure;
    int direction; /* 1 or -1 */
};

static struct sortable sortable_of(const struct listed_dispatch *item,
                                   const struct dispatch_ordering *ordering)
{
    struct sortable sortable = {.item = item, .name = "", .direction = ordering->descending ? -1 : 1};
    switch (ordering->order) {
    case BY_KERNEL: sortable.name = item->kernel ? item->kernel : ""; break;
    case BY_LABEL: sortable.name = item->labels.count ? *LIST_LAST(&item->labels) : ""; break;
    case BY_GRID: sortable.figure = (double)item->groups[0] * item->groups[1] * item->groups[2]; break;
    case BY_TIME: sortable.figure = item->is_timed ? item->ms : -1; break;
    case BY_FINDINGS: sortable.figure = (double)count_problems(item); break;
    default: sortable.figure = item->number;
    }
    return sortable;
}

/* Ties stay in the program's order, whichever the direction. */
static int compare_sortables(const void *a, const void *b)
{
    const struct sortable *x = a;
    const struct sortable *y = b;
    int order = strcmp(x->name, y->name);
    if (order == 0)
        order = (x->figure > y->figure) - (x->figure < y->figure);
    return order ? order * x->direction : compare_u64(x->item->number, y->item->number);
}

static void run_order(struct task *task, const struct worker *worker, const struct job_key *key, void *result)
{
    (void)worker;
    ordered_dispatches *ordered = result;
    const struct dispatch_ordering *ordering = key->settings;
    LIST(struct sortable) found = {0};
    for (size_t i = 0; i < ordering->list->dispatches.count && task_running(task); i++) {
        const struct listed_dispatch *item = &ordering->list->dispatches.items[i];
        if (is_found(item, key->tag))
            (void)LIST_PUSH(task, &found, sortable_of(item, ordering));
    }
    LIST_SORT(&found, compare_sortables);
    for (size_t i = 0; i < found.count && task_running(task); i++)
        (void)LIST_PUSH(task, ordered, found.items[i].item);
    free(found.items);
}

static void release_order(void *result)
{
    ordered_dispatches *ordered = result;
    free((void *)ordered->items);
}

const struct job_type dispatch_order_job = {
    .settings_size = sizeof(struct dispatch_ordering),
    .result_size = sizeof(ordered_dispatches),
    .run = run_order,
    .release = release_order,
};
