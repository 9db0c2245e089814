/* For each kind of later access, the earlier ones that it would race with are sorted by where they start.
 * Each later access then looks for one that overlaps it, by a binary search. */
#include "gpu/races/between_dispatches.h"

struct exposed_access {
    struct stretch touched;
    const struct record *record;
    size_t furthest; /* the item, up to this one and in its space, that ends last */
};

typedef LIST(struct exposed_access) exposed_list;

static int compare_starts(const void *a, const void *b)
{
    const struct stretch *x = &((const struct exposed_access *)a)->touched;
    const struct stretch *y = &((const struct exposed_access *)b)->touched;
    return x->space != y->space ? compare_u64(x->space, y->space) : compare_u64(x->start, y->start);
}

static uint64_t end_of(const struct exposed_access *access)
{
    return access->touched.start + access->touched.size;
}

/* Memory that the host does not know, and shared memory, cannot be told to be the same in two dispatches. */
static bool locate_in_known_memory(const struct access_log *log, const struct record *record,
                                   struct stretch *touched)
{
    uint32_t descriptor = descriptor_of(log, record);
    bool is_known = descriptor == ADDRESS_DESCRIPTOR || log->footprint->targets[descriptor].stretch.size > 0;
    return site_of(log, record)->role == SITE_ACCESS && is_known && locate_record(log, record, touched);
}

/* Two atomics do not race. */
static void list_exposed(struct task *task, const struct access_log *log, const uint8_t *flushes,
                         enum access_kind later, exposed_list *list)
{
    list->count = 0;
    for (const struct record *record = log->records.items; record < log->records.items + log->records.count;
         record++) {
        enum access_kind kind = site_of(log, record)->kind;
        struct exposed_access access = {.record = record};
        bool are_atomic = access_is_atomic(kind) && access_is_atomic(later);
        if (!are_atomic &&
            is_exposed(flushes[descriptor_of(log, record)], access_writes(kind), access_writes(later)) &&
            locate_in_known_memory(log, record, &access.touched) && !LIST_PUSH(task, list, access))
            return;
    }

    LIST_SORT(list, compare_starts);
    for (size_t i = 0; i < list->count; i++) {
        const struct exposed_access *best = i > 0 ? &list->items[list->items[i - 1].furthest] : NULL;
        bool stays = best && best->touched.space == list->items[i].touched.space &&
                     end_of(best) > end_of(&list->items[i]);
        list->items[i].furthest = stays ? list->items[i - 1].furthest : i;
    }
}

/* Of those that start before the stretch ends, the one that ends last overlaps it if any does. */
static const struct record *find_overlap(const exposed_list *list, struct stretch touched)
{
    const struct exposed_access end = {.touched = {touched.space, touched.start + touched.size, 0}};
    size_t low = 0, high = list->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare_starts(&list->items[middle], &end) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    const struct exposed_access *candidate = low > 0 ? &list->items[list->items[low - 1].furthest] : NULL;
    return candidate && stretches_overlap(&candidate->touched, &touched) ? candidate->record : NULL;
}

static bool has_site_of_kind(const struct access_plan *plan, enum access_kind kind)
{
    for (size_t i = 0; i < plan->sites.count; i++)
        if (plan->sites.items[i].role == SITE_ACCESS && plan->sites.items[i].kind == kind)
            return true;
    return false;
}

void find_races_between(struct task *task, struct race_list *list, struct earlier_dispatch earlier,
                        const uint8_t *flushes)
{
    const struct access_log *log = list->log;
    exposed_list exposed = {0};
    for (enum access_kind kind = 0; kind < ACCESS_KINDS && task_running(task); kind++) {
        if (!has_site_of_kind(log->footprint->plan, kind))
            continue;
        list_exposed(task, earlier.log, flushes, kind, &exposed);
        for (size_t i = 0; i < log->records.count && exposed.count > 0 && task_running(task); i++) {
            const struct record *record = &log->records.items[i];
            struct stretch touched;
            if (site_of(log, record)->kind != kind || !locate_in_known_memory(log, record, &touched))
                continue;
            const struct record *other = find_overlap(&exposed, touched);
            if (other)
                add_race(task, list,
                         (struct race){KIND_RACE, GPUTRACE_CAUSE_OTHER_DISPATCH, *record, *other, earlier, 0},
                         false);
        }
    }
    free(exposed.items);
}
