/* Sorts one dispatch by thread, and groups the threads by the call site of their last entry. */
#include "trace/analysis/stops.h"

#include "trace/query/select.h"

/* `by_site` maps a tag and location to the number of their stop. Threads must be added in rising order. */
static bool add_thread(struct task *task, stop_list *stops, struct map *by_site, const struct entry *last)
{
    uint64_t site = (uint64_t)last->tag << 32 | last->location;
    uint32_t number = map_get(by_site, site);
    if (number == MAP_ABSENT) {
        number = (uint32_t)stops->count;
        struct stop stop = {.tag = last->tag, .location = last->location};
        if (!LIST_PUSH(task, stops, stop) || !map_put(task, by_site, site, number))
            return false;
    }
    return thread_set_add(task, &stops->items[number].threads, (struct run){last->thread, last->thread + 1});
}

static int compare_stops(const void *a, const void *b)
{
    const struct thread_set *x = &((const struct stop *)a)->threads;
    const struct thread_set *y = &((const struct stop *)b)->threads;
    if (x->count != y->count)
        return compare_u64(x->count, y->count);
    return compare_u64(x->last.first, y->last.first);
}

static void add_threads(struct task *task, const struct index *index, stop_list *stops)
{
    struct map by_site = {0};
    uint32_t row = 0;
    while (row < index->count && task_running(task)) {
        uint32_t end = index_thread_rows(index, row).end;
        struct entry last = entry_in_row(index, end - 1);
        add_thread(task, stops, &by_site, &last);
        row = end;
    }
    map_free(&by_site);
}

bool find_stops(struct task *task, struct trace *trace, const struct dispatch *dispatch, stop_list *stops)
{
    *stops = (stop_list){0};
    struct brief filter = brief("dispatch == %" PRIu32, dispatch->number);
    uint64_t *selection = select_where(task, trace, filter.text, NULL);
    if (!selection)
        return false;

    struct index index = {0};
    if (index_build(task, trace, selection, &index))
        add_threads(task, &index, stops);
    LIST_SORT(stops, compare_stops);
    index_free(&index);
    free(selection);
    return task_running(task);
}

void stop_list_free(stop_list *stops)
{
    for (size_t i = 0; i < stops->count; i++)
        free(stops->items[i].threads.bytes.items);
    free(stops->items);
}
