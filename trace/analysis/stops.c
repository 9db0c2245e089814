#include "trace/analysis/stops.h"

#include "trace/query/select.h"

static bool add_thread(struct task *task, stop_list *stops, struct map *by_site, const struct entry *last)
{
    uint64_t site = (uint64_t)last->tag << 32 | last->location;
    if (map_get(by_site, site) == MAP_ABSENT &&
        !(LIST_PUSH(task, stops, (struct stop){.tag = last->tag, .location = last->location}) &&
          map_put(task, by_site, site, (uint32_t)stops->count - 1)))
        return false;
    return thread_set_add(task, &stops->items[map_get(by_site, site)].threads,
                          (struct run){last->thread, last->thread + 1});
}

static int compare_stops(const void *a, const void *b)
{
    const struct stop *x = a, *y = b;
    int order = compare_u64(x->threads.count, y->threads.count);
    return order ? order : compare_u64(x->threads.last.first, y->threads.last.first);
}

bool find_stops(struct task *task, struct trace *trace, const struct dispatch *dispatch, stop_list *stops)
{
    struct index index = {0};
    struct map by_site = {0};
    uint64_t *selection =
        select_where(task, trace, brief("dispatch == %" PRIu32, dispatch->number).text, NULL);
    *stops = (stop_list){0};
    if (selection && index_build(task, trace, selection, &index)) {
        for (uint32_t row = 0; row < index.count && task_running(task);) {
            row = index_thread_rows(&index, row).end;
            struct entry last = entry_in_row(&index, row - 1);
            add_thread(task, stops, &by_site, &last);
        }
    }
    LIST_SORT(stops, compare_stops);
    map_free(&by_site);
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
