/* Lists the dispatches of a trace or of a recording in one form, and adds them up by kernel. */
#include "trace/dispatches/dispatch_list.h"

#include "trace/model/metadata.h"
#include "trace/recording/outputs.h"

const char *const dispatch_status_names[DISPATCH_STATUSES] = {
    [DISPATCH_TRACED] = "traced",         [DISPATCH_RECORDED] = "recorded",
    [DISPATCH_UNTOUCHED] = "untouched",   [DISPATCH_LEFT_OUT] = "left out",
    [DISPATCH_UNFINISHED] = "unfinished", [DISPATCH_SKIPPED] = "skipped",
};

/* Adds an item, and returns it. NULL if the filter does not take it, or on failure. */
static struct listed_dispatch *add_item(struct task *task, const struct dispatch_filter *filter,
                                        uint32_t number, const char *kernel, struct dispatch_list *list)
{
    if (filter && !filter->takes(filter->context, number, kernel ? kernel : ""))
        return NULL;
    if (!LIST_PUSH(task, &list->dispatches, (struct listed_dispatch){.number = number, .kernel = kernel}))
        return NULL;
    return LIST_LAST(&list->dispatches);
}

static void add_label(struct task *task, struct listed_dispatch *item, struct span text)
{
    char *label = copy_span(task, text);
    if (label && !LIST_PUSH(task, &item->labels, label))
        free(label);
}

/* ---- Totals ---- */

static void add_to_total(struct kernel_total *total, const struct listed_dispatch *item)
{
    total->dispatches++;
    total->by_status[item->status]++;
    if (item->findings > 0)
        total->with_findings++;
    if (item->is_timed) {
        total->timed++;
        total->ms += item->ms;
    }
}

static int compare_slowest_first(const void *a, const void *b)
{
    const struct kernel_total *x = a;
    const struct kernel_total *y = b;
    if (x->ms != y->ms)
        return x->ms > y->ms ? -1 : 1;
    if (!x->kernel || !y->kernel)
        return compare_u64(!x->kernel, !y->kernel);
    return strcmp(x->kernel, y->kernel);
}

static bool add_up_by_kernel(struct task *task, struct dispatch_list *list)
{
    struct map by_name = {0};
    for (size_t i = 0; i < list->dispatches.count && task_running(task); i++) {
        const struct listed_dispatch *item = &list->dispatches.items[i];
        uint64_t key = string_key(item->kernel ? item->kernel : "");
        uint32_t at = map_get(&by_name, key);
        if (at == MAP_ABSENT) {
            at = (uint32_t)list->kernels.count;
            if (!map_put(task, &by_name, key, at) ||
                !LIST_PUSH(task, &list->kernels, (struct kernel_total){.kernel = item->kernel}))
                break;
        }
        add_to_total(&list->kernels.items[at], item);
        add_to_total(&list->all, item);
    }
    map_free(&by_name);

    if (list->all.timed > 0)
        LIST_SORT(&list->kernels, compare_slowest_first);
    return task_running(task);
}

/* ---- A trace ---- */

static enum dispatch_status status_of(const struct dispatch *dispatch)
{
    if (dispatch->in_flight)
        return DISPATCH_UNFINISHED;
    if (dispatch->left_out)
        return DISPATCH_LEFT_OUT;
    return dispatch->untouched ? DISPATCH_UNTOUCHED : DISPATCH_TRACED;
}

static bool read_groups(const cJSON *array, uint32_t groups[3])
{
    if (!cJSON_IsArray(array) || cJSON_GetArraySize(array) != 3)
        return false;
    for (int axis = 0; axis < 3; axis++) {
        double count = cJSON_GetNumberValue(cJSON_GetArrayItem(array, axis));
        if (!(count >= 0 && count <= UINT32_MAX))
            return false;
        groups[axis] = (uint32_t)count;
    }
    return true;
}

/* Takes the grid as the program's command gave it. */
static void read_metadata(struct task *task, const char *text, struct listed_dispatch *item)
{
    cJSON *metadata = metadata_parse(task, text, strlen(text));
    item->is_indirect = cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(metadata, "indirect"));
    item->knows_groups = read_groups(cJSON_GetObjectItemCaseSensitive(metadata, "groups"), item->groups);
    cJSON_Delete(metadata);
}

static void describe_traced(struct task *task, const struct dispatch *dispatch, struct listed_dispatch *item)
{
    item->status = status_of(dispatch);
    item->reason = item->status == DISPATCH_UNTOUCHED ? dispatch->untouched : NULL;
    item->is_timed = dispatch->is_timed;
    item->ms = dispatch->ms;
    item->traced = dispatch;
    for (size_t i = 0; i < dispatch->unchecked.count; i++)
        item->unchecked += dispatch->unchecked.items[i].count;
    for (size_t i = 0; i < dispatch->labels.count; i++)
        add_label(task, item, span_of(dispatch->labels.items[i]));
    if (dispatch->metadata)
        read_metadata(task, dispatch->metadata, item);

    const struct geometry *geometry = &dispatch->geometry;
    if (item->knows_groups || geometry->known != KNOWS_ALL || geometry->group_count == 0)
        return;
    item->knows_groups = true;
    for (size_t axis = 0; axis < 3; axis++)
        item->groups[axis] = (uint32_t)geometry->groups[axis];
}

static int compare_number_with_item(const void *number, const void *item)
{
    return compare_u64(*(const uint32_t *)number, ((const struct listed_dispatch *)item)->number);
}

static void count_finding_in(struct dispatch_list *list, const struct dispatch *dispatch,
                             const struct finding *finding)
{
    while (holds_outputs(dispatch))
        dispatch--;
    struct listed_dispatch *item = bsearch(&dispatch->number, list->dispatches.items, list->dispatches.count,
                                           sizeof *item, compare_number_with_item);
    if (!item)
        return;
    item->findings++;
    if (!item->first_finding)
        item->first_finding = finding;
}

static bool lost_a_hit(const struct dispatch *dispatch)
{
    for (size_t i = 0; i < dispatch->losses.count; i++)
        if (kind_is_finding(dispatch->losses.items[i].kind))
            return true;
    return false;
}

/* A finding lists the dispatches whose hits were kept. A broken limit has no hits, and a dispatch may have
 * lost all of its own, so those are counted from the dispatch. */
static void count_findings(const finding_list *findings, struct dispatch_list *list)
{
    for (size_t i = 0; i < findings->count; i++) {
        const struct finding *finding = &findings->items[i];
        for (size_t k = 0; k < finding->affected.count; k++)
            count_finding_in(list, finding->affected.items[k].dispatch, finding);
        if (finding->affected.count == 0 && !finding->excess)
            count_finding_in(list, finding->first.dispatch, finding);
    }

    for (size_t i = 0; i < list->dispatches.count; i++) {
        struct listed_dispatch *item = &list->dispatches.items[i];
        const struct dispatch *dispatch = item->traced;
        if (item->findings == 0 && lost_a_hit(dispatch))
            item->findings++;
        if (dispatch->past_limit) {
            item->findings++;
            item->past_limit = dispatch->past_limit;
        }
    }
}

bool list_traced_dispatches(struct task *task, const struct trace *trace, const finding_list *findings,
                            const struct dispatch_filter *filter, struct dispatch_list *list)
{
    *list = (struct dispatch_list){0};
    for (size_t i = 0; i < trace->dispatches.count && task_running(task); i++) {
        const struct dispatch *dispatch = &trace->dispatches.items[i];
        if (holds_outputs(dispatch))
            continue;
        list->unfiltered++;
        struct listed_dispatch *item = add_item(task, filter, dispatch->number, dispatch->kernel, list);
        if (item)
            describe_traced(task, dispatch, item);
    }
    if (list->dispatches.count > 0)
        count_findings(findings, list);
    return add_up_by_kernel(task, list);
}

/* ---- A recording ---- */

static void describe_recorded(struct task *task, const struct job *job, struct listed_dispatch *item)
{
    item->job = job;
    item->status = job->skipped ? DISPATCH_SKIPPED : DISPATCH_RECORDED;
    item->reason = job->skipped;
    item->knows_groups = !job->skipped;
    memcpy(item->groups, job->groups, sizeof item->groups);

    const char *rest = job->labels ? job->labels : "";
    while (*rest)
        add_label(task, item, next_job_label(&rest));
}

bool list_recorded_dispatches(struct task *task, const struct recording *recording,
                              const struct dispatch_filter *filter, struct dispatch_list *list)
{
    *list = (struct dispatch_list){.unfiltered = program_dispatches(recording)};
    for (size_t i = 0; i < recording->jobs.count && task_running(task); i++) {
        const struct job *job = &recording->jobs.items[i];
        struct listed_dispatch *item = add_item(task, filter, job->number, job->kernel, list);
        if (item)
            describe_recorded(task, job, item);
    }
    return add_up_by_kernel(task, list);
}

void dispatch_list_free(struct dispatch_list *list)
{
    for (size_t i = 0; i < list->dispatches.count; i++) {
        struct listed_dispatch *item = &list->dispatches.items[i];
        for (size_t k = 0; k < item->labels.count; k++)
            free(item->labels.items[k]);
        free(item->labels.items);
        free(item->outputs.items);
    }
    free(list->dispatches.items);
    free(list->kernels.items);
    *list = (struct dispatch_list){0};
}
