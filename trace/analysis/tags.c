/* Makes the list of tags: it totals the entries, adds what each dispatch gathered on the device or dropped,
 * and sorts the tags by where the source logs them. */
#include "trace/analysis/tags.h"

#include "trace/analysis/tag_scan.h"

/* ---- What a dispatch has beside its entries ---- */

static void add_device_stats(struct task *task, struct tag_summary *tag, const struct device_stats *stats)
{
    if (!tag->device)
        tag->device = allocate(task, 1, sizeof *tag->device);
    if (tag->device)
        moments_add_device(tag->device, stats);
}

static void add_device_histogram(struct task *task, struct tag_summary *tag,
                                 const struct device_histogram *part)
{
    if (!tag->histogram) {
        tag->histogram = allocate(task, 1, sizeof *part);
        if (tag->histogram)
            *tag->histogram = *part;
        return;
    }

    struct device_histogram *sum = tag->histogram;
    sum->flags |= part->flags;
    if (sum->lo != part->lo || sum->hi != part->hi)
        sum->flags |= HISTOGRAM_MIXED_RANGES;
    for (size_t i = 0; i < HISTOGRAM_BINS; i++)
        sum->bins[i] += part->bins[i];
    sum->below += part->below;
    sum->above += part->above;
    sum->nan += part->nan;
}

/* The device's figures cannot be split by thread or value, so they count only if the filter takes them whole.
 */
static void add_device_figures(struct task *task, struct tag_totals *totals, const struct filter *filter,
                               const struct dispatch *dispatch)
{
    for (size_t i = 0; i < dispatch->stats.count; i++) {
        const struct device_stats *stats = &dispatch->stats.items[i];
        if (!filter_covers_tag(filter, dispatch, stats->tag))
            continue;
        struct tag_summary *tag = totals_of_tag(task, totals, dispatch, stats->tag);
        if (tag)
            add_device_stats(task, tag, stats);
    }

    for (size_t i = 0; i < dispatch->histograms.count; i++) {
        const struct device_histogram *histogram = &dispatch->histograms.items[i];
        if (!filter_covers_tag(filter, dispatch, histogram->tag))
            continue;
        struct tag_summary *tag = totals_of_tag(task, totals, dispatch, histogram->tag);
        if (tag)
            add_device_histogram(task, tag, histogram);
    }
}

/* Only the tag and dispatch of a dropped entry are known. Under a filter that tests more than those, the
 * entry counts if some entry of its tag is selected. */
static void add_dropped(struct task *task, struct tag_totals *totals, const struct filter *filter,
                        const struct dispatch *dispatch)
{
    bool filter_can_decide = !filter || !(filter_uses(filter) & ~(unsigned)(USES_DISPATCH | USES_TAG));
    for (size_t i = 0; i < dispatch->losses.count; i++) {
        const struct loss *loss = &dispatch->losses.items[i];
        if (loss->flags & LOSS_UNSURE)
            continue;
        if (filter_can_decide && !filter_covers_tag(filter, dispatch, loss->tag))
            continue;

        struct tag_summary *tag = totals_of_tag(task, totals, dispatch, loss->tag);
        if (tag && (filter_can_decide || tag->entries.count > 0)) {
            tag->dropped = add_saturating(tag->dropped, loss->count);
            tag->kinds |= (uint16_t)(1u << loss->kind);
        }
    }
}

/* ---- The list ---- */

/* By earliest call site, and then by name. Tags without entries have no site, and come last. */
static int compare_tags(const void *a, const void *b)
{
    const struct tag_summary *x = a;
    const struct tag_summary *y = b;
    if (x->dispatch && !y->dispatch)
        return -1;
    if (y->dispatch && !x->dispatch)
        return 1;
    if (x->dispatch && x->dispatch->symbols->number != y->dispatch->symbols->number)
        return compare_u64(x->dispatch->symbols->number, y->dispatch->symbols->number);
    if (x->location != y->location)
        return compare_u64(x->location, y->location);
    return compare_tag_names(x->name, y->name);
}

/* Takes the summaries out of the totals, with their names, and leaves out those that are empty. */
static tag_list take_list(struct tag_totals *totals, bool some_drops_untagged)
{
    tag_list tags = totals->by_id;
    totals->by_id = (tag_list){0};

    size_t kept = 0;
    for (size_t id = 0; id < tags.count; id++) {
        struct tag_summary tag = tags.items[id];
        if (!tag.entries.count && !tag.dropped && !tag.device && !tag.histogram)
            continue;
        tag.name = totals->table.tags.items[id].name;
        totals->table.tags.items[id].name = NULL;
        tag.dropped_unknown = some_drops_untagged && !tag.dropped && tag.entries.count > 0;
        tags.items[kept++] = tag;
    }
    tags.count = kept;
    return tags;
}

bool summarise_tags(struct task *task, const struct scope *scope, tag_list *tags, uint64_t *hits)
{
    struct tag_totals totals;
    scan_tags(task, scope, hits, &totals);

    bool some_drops_untagged = false;
    for (size_t i = 0; i < scope->trace->dispatches.count && task_running(task); i++) {
        const struct dispatch *dispatch = &scope->trace->dispatches.items[i];
        add_device_figures(task, &totals, scope->filter, dispatch);
        add_dropped(task, &totals, scope->filter, dispatch);
        if (dispatch->dropped_untagged > 0)
            some_drops_untagged = true;
    }

    *tags = take_list(&totals, some_drops_untagged);
    LIST_SORT(tags, compare_tags);
    tag_totals_free(&totals);
    return task_running(task);
}

/* ---- Choosing a tag ---- */

static void fail_no_entries(struct task *task, const struct scope *scope)
{
    if (scope->filter)
        task_fail(task, GPUTRACE_E_INVALID, "%.200s has no entries where %.200s", scope->trace->name,
                  scope->filter->text);
    else
        task_fail(task, GPUTRACE_E_INVALID, "%.200s has no entries", scope->trace->name);
}

const struct tag_summary *choose_default_tag(struct task *task, const struct scope *scope,
                                             const tag_list *tags, const char *request)
{
    const struct tag_summary *last_tag = NULL;
    const struct tag_summary *last_tensor = NULL;
    size_t tags_with_entries = 0;
    size_t tensors = 0;
    char names[300] = "";
    for (size_t i = 0; i < tags->count; i++) {
        const struct tag_summary *tag = &tags->items[i];
        if (!tag->entries.count)
            continue;
        append_to(names, sizeof names, "%s%.30s", last_tag ? ", " : "", tag->name);
        last_tag = tag;
        tags_with_entries++;
        if (tag_is_tensor(tag)) {
            last_tensor = tag;
            tensors++;
        }
    }

    if (tags_with_entries == 1)
        return last_tag;
    if (tensors == 1)
        return last_tensor;
    if (tags_with_entries == 0)
        fail_no_entries(task, scope);
    else
        task_fail(task, GPUTRACE_E_INVALID, "%s: %s", request, names);
    return NULL;
}

bool trace_has_tag(struct task *task, struct trace *trace, const char *name)
{
    tag_list tags;
    bool found = false;
    if (summarise_tags(task, &(struct scope){.trace = trace}, &tags, NULL))
        found = find_tag(&tags, name) != NULL;
    tag_list_free(&tags);
    return found;
}
