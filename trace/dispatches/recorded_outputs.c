/* Loads the blobs that hold a recording's outputs, and takes the moments of their elements on every core.
 * Dispatches often leave the same bytes, so what has been measured is remembered by the blob's hash. */
#include "trace/dispatches/recorded_outputs.h"

#include "trace/analysis/moments.h"
#include "trace/format/binary/array.h"
#include "trace/recording/blobs.h"

enum { ELEMENTS_PER_ITEM = 1 << 16 };

/* Part of a region, as an array. */
struct view {
    const struct region *region;
    uint64_t offset, range;
    enum type type;
    enum fp8 fp8;
};

struct measurer {
    struct task *task;
    const char *folder;
    const struct output_choice *choice;
    LIST(struct contents) known;
    struct map known_by_key; /* see view_key() */
};

/* ---- One array ---- */

/* Loads a view's elements. Returns the blob's bytes, for the caller to free, or NULL on failure. */
static void *load_view(struct measurer *measurer, const struct view *view, enum moment moment,
                       struct array *array)
{
    struct blob blob = view->region->at[moment];
    blob.bytes = NULL;
    if (!blob_load(measurer->task, measurer->folder, view->region->size, &blob) || !blob.bytes)
        return NULL;
    *array =
        (struct array){.type = view->type, .fp8 = view->fp8, .rank = 1, .data = blob.bytes + view->offset};
    array->count = view->range / array_item_size(array);
    array->shape[0] = array->count;
    return (void *)blob.bytes;
}

struct array_scan {
    struct array array;
    struct moments parts[MAX_WORKERS];
};

static void scan_item(void *context, size_t item, unsigned worker)
{
    struct array_scan *scan = context;
    uint64_t first = (uint64_t)item * ELEMENTS_PER_ITEM;
    uint64_t end = MIN(first + ELEMENTS_PER_ITEM, scan->array.count);
    struct moments moments = {0};
    for (uint64_t n = first; n < end; n++) {
        struct value value = value_of_scalar(array_element(&scan->array, n));
        moments_add(&moments, &value);
    }
    moments_merge(&scan->parts[worker], &moments);
}

static struct contents scan_view(struct measurer *measurer, const struct view *view, enum moment moment)
{
    struct array_scan scan = {0};
    void *bytes = load_view(measurer, view, moment, &scan.array);
    parallel_for(measurer->task, divide_up(scan.array.count, ELEMENTS_PER_ITEM), scan_item, &scan);
    free(bytes);

    struct moments *all = &scan.parts[0];
    for (size_t i = 1; i < MAX_WORKERS; i++)
        if (scan.parts[i].count > 0)
            moments_merge(all, &scan.parts[i]);
    return (struct contents){.type = view->type,
                             .fp8 = view->fp8,
                             .count = all->count,
                             .nan = all->nan,
                             .inf = all->inf,
                             .min = all->min,
                             .max = all->max,
                             .mean = moments_mean(all)};
}

static uint64_t view_key(const struct view *view, enum moment moment)
{
    const uint64_t parts[] = {string_key(view->region->at[moment].hash), view->offset, view->range,
                              view->type, view->fp8};
    return bytes_key(parts, sizeof parts);
}

static struct contents contents_of(struct measurer *measurer, const struct view *view, enum moment moment)
{
    uint64_t key = view_key(view, moment);
    uint32_t at = map_get(&measurer->known_by_key, key);
    if (at != MAP_ABSENT)
        return measurer->known.items[at];

    struct contents contents = scan_view(measurer, view, moment);
    if (LIST_PUSH(measurer->task, &measurer->known, contents))
        map_put(measurer->task, &measurer->known_by_key, key, (uint32_t)measurer->known.count - 1);
    return contents;
}

/* ---- One dispatch ---- */

static struct view view_of(const struct measurer *measurer, const struct job *job,
                           const struct resource *resource)
{
    const struct output_choice *choice = measurer->choice;
    struct array own = resource_layout(job, resource);
    if (choice->type != TYPE_NONE)
        own = (struct array){.type = choice->type, .fp8 = choice->fp8};
    return (struct view){.region = &job->regions.items[resource->region],
                         .offset = resource->offset,
                         .range = resource->range,
                         .type = own.type,
                         .fp8 = own.fp8};
}

/* Memory that a kernel may write often holds old NaNs in parts that it leaves alone. */
static void count_new_nans(struct measurer *measurer, const struct view *view, struct dispatch_output *output)
{
    struct array before, after;
    void *bytes_before = load_view(measurer, view, BEFORE, &before);
    void *bytes_after = load_view(measurer, view, AFTER, &after);
    for (uint64_t n = 0; bytes_before && bytes_after && n < after.count; n++) {
        if (!scalar_is_nan(array_element(&after, n)) || scalar_is_nan(array_element(&before, n)))
            continue;
        if (output->new_nan == 0)
            output->first_new_nan = n;
        output->new_nan++;
    }
    free(bytes_before);
    free(bytes_after);
}

/* A recording holds every buffer that an address may lead to, whether or not the kernel went there. One that
 * did not change may be of any type, and is no output of this dispatch. */
static bool is_bystander(const struct resource *resource, const struct region *region)
{
    return resource->type == RESOURCE_ADDRESSED && !region_changed(region);
}

static void measure_dispatch(struct measurer *measurer, struct listed_dispatch *item)
{
    const char *wanted = measurer->choice->binding;
    FOR_EACH_RESOURCE (resource, item->job) {
        if (!resource->writes || resource->region == NO_REGION)
            continue;
        struct view view = view_of(measurer, item->job, resource);
        bool is_listed =
            wanted ? resource_answers_to(resource, wanted) : !is_bystander(resource, view.region);
        if (!*view.region->at[AFTER].hash || !is_listed)
            continue;

        bool has_type =
            measurer->choice->type != TYPE_NONE || resource->scalar != TYPE_NONE || resource->format;
        struct dispatch_output output = {
            .resource = resource, .has_type = has_type, .contents = contents_of(measurer, &view, AFTER)};
        if (output.contents.nan > 0)
            count_new_nans(measurer, &view, &output);
        (void)LIST_PUSH(measurer->task, &item->outputs, output);
    }
}

/* ---- The first NaN ---- */

static struct first_nan find_first_nan(const struct dispatch_list *list)
{
    struct first_nan first_held = {0};
    size_t measured = 0;
    for (size_t i = 0; i < list->dispatches.count; i++) {
        const struct listed_dispatch *item = &list->dispatches.items[i];
        for (size_t k = 0; k < item->outputs.count; k++) {
            struct first_nan here = {.dispatch = item,
                                     .output = &item->outputs.items[k],
                                     .earlier_unmeasured = item->number - MIN(measured, item->number)};
            if (here.output->new_nan > 0)
                return here;
            if (here.output->contents.nan > 0 && !first_held.dispatch)
                first_held = here;
        }
        if (item->status == DISPATCH_RECORDED)
            measured++;
    }
    return first_held;
}

static const struct resource *find_input_with_nan(struct measurer *measurer, const struct job *job)
{
    FOR_EACH_RESOURCE (resource, job) {
        if (!resource->reads || resource->region == NO_REGION)
            continue;
        struct view view = view_of(measurer, job, resource);
        if (type_is_float(view.type) && contents_of(measurer, &view, BEFORE).nan > 0)
            return resource;
    }
    return NULL;
}

bool measure_outputs(struct task *task, const struct recording *recording, const struct output_choice *choice,
                     struct dispatch_list *list, struct first_nan *first_nan)
{
    struct measurer measurer = {.task = task, .folder = recording->folder, .choice = choice};
    task_begin_phase(task, "reading outputs", list->dispatches.count);
    for (size_t i = 0; i < list->dispatches.count && task_running(task); i++) {
        measure_dispatch(&measurer, &list->dispatches.items[i]);
        task_advance(task, 1);
    }

    *first_nan = find_first_nan(list);
    if (first_nan->dispatch)
        first_nan->input = find_input_with_nan(&measurer, first_nan->dispatch->job);
    free(measurer.known.items);
    map_free(&measurer.known_by_key);
    return task_running(task);
}
