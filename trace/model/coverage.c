/* Works out a trace's coverage from its dispatches' metadata. */
#include "trace/model/coverage.h"

/* A capture by release 0.1.0 does not name its watches. Its reason for being empty, which it has either way,
 * tells where there were none. If that leaves a doubt, there were some. */
static bool old_capture_had_watches(const struct trace *trace)
{
    return trace->if_empty && !starts_with(trace->if_empty, "no kernel has logging calls:");
}

static void find_watches(const struct trace *trace, struct coverage *coverage)
{
    bool is_capture = trace->dispatches.count > 0 && trace->dispatches.items[0].captured;
    coverage->is_known = trace->watches || is_capture;
    if (trace->watches)
        coverage->has_watches = *trace->watches;
    else if (is_capture)
        coverage->has_watches = old_capture_had_watches(trace);
}

const char *why_untouched(const struct dispatch *dispatch)
{
    if (dispatch->left_out)
        return NULL;
    /* Release 0.1.0 gives no reason for a shader object, but no name either. */
    if (!dispatch->untouched && dispatch->captured && !dispatch->kernel)
        return "the layer did not have its kernel";
    return dispatch->untouched;
}

static void count_dispatch(const struct dispatch *dispatch, struct coverage *coverage)
{
    coverage->dispatches++;
    if (dispatch->left_out) {
        coverage->left_out++;
    } else if (why_untouched(dispatch)) {
        coverage->untouched++;
        if (!coverage->first_untouched)
            coverage->first_untouched = dispatch;
    } else if (coverage->has_watches) {
        coverage->watched++;
        if (dispatch->unchecked.count > 0)
            coverage->in_part++;
    }
}

struct coverage trace_coverage(const struct trace *trace)
{
    struct coverage coverage = {
        .dispatches = trace->skipped_dispatches,
        .untouched = trace->skipped_dispatches,
        .not_replayed = trace->unreplayed_dispatches,
        .is_filtered = trace->only != NULL,
        .has_unseen_work = trace->unwatched != NULL,
    };
    find_watches(trace, &coverage);
    for (size_t i = 0; i < trace->dispatches.count; i++)
        if (!trace->dispatches.items[i].is_array)
            count_dispatch(&trace->dispatches.items[i], &coverage);
    return coverage;
}

struct brief coverage_text(const struct coverage *coverage)
{
    struct brief text = brief("%s of %s watched", brief_count(coverage->watched).text,
                              brief_plural(coverage->dispatches, "dispatch", "dispatches").text);
    if (coverage->in_part)
        append_to(text.text, sizeof text.text, ", %s only in part", brief_count(coverage->in_part).text);
    if (coverage->left_out)
        append_to(text.text, sizeof text.text, ", %s left out as asked",
                  brief_count(coverage->left_out).text);
    if (coverage->not_replayed)
        append_to(text.text, sizeof text.text, ", %s more not replayed",
                  brief_count(coverage->not_replayed).text);
    if (coverage->is_filtered && coverage->watched)
        append_to(text.text, sizeof text.text, ", within --only");
    if (coverage->has_unseen_work)
        append_to(text.text, sizeof text.text, ", and other work was not seen");
    return text;
}

/* ---- Unchecked operations ---- */

/* `seen` maps a kernel's name and a kind of operation to an index in the list. */
static void add_unchecked(struct task *task, struct unchecked_in_kernel item, struct map *seen,
                          unchecked_list *list)
{
    const uint64_t parts[] = {string_key(item.kernel ? item.kernel : ""), string_key(item.what)};
    uint64_t key = bytes_key(parts, sizeof parts);
    uint32_t index = map_get(seen, key);
    if (index != MAP_ABSENT)
        list->items[index].count = MAX(list->items[index].count, item.count);
    else if (LIST_PUSH(task, list, item))
        map_put(task, seen, key, (uint32_t)list->count - 1);
}

bool list_unchecked(struct task *task, const struct trace *trace, unchecked_list *list)
{
    struct map seen = {0};
    for (size_t i = 0; i < trace->dispatches.count && task_running(task); i++) {
        const struct dispatch *dispatch = &trace->dispatches.items[i];
        if (dispatch->left_out || why_untouched(dispatch))
            continue;
        for (size_t n = 0; n < dispatch->unchecked.count; n++) {
            const struct unchecked *unchecked = &dispatch->unchecked.items[n];
            struct unchecked_in_kernel item = {dispatch->kernel, unchecked->what, unchecked->count};
            add_unchecked(task, item, &seen, list);
        }
    }
    map_free(&seen);
    return task_running(task);
}

void describe_unchecked(const struct unchecked_in_kernel *unchecked, struct text *out)
{
    text_format(out, "%s: %s in %s", unchecked->what,
                brief_plural(unchecked->count, "instruction", "instructions").text,
                unchecked->kernel ? unchecked->kernel : "a kernel");
}
