/* Runs the searches of this folder in turn. A gap is counted for each site that it may have hidden something
 * at. */
#include "gpu/races/watch_results.h"

#include "gpu/races/within_dispatch.h"

enum { MAX_RECORDS = 1 << 23 };

uint64_t slots_for_records(const struct access_plan *plan, uint64_t threads)
{
    if (plan->sites.count == 0)
        return 0;
    if (plan->records_per_thread == 0 || threads == 0 || threads > MAX_RECORDS)
        return MAX_RECORDS;
    return MIN(threads * plan->records_per_thread, MAX_RECORDS);
}

/* "at softmax.comp:41", or "in" and the kernel if the line is unknown. */
static struct brief whereabouts(const struct watched_dispatch *watched, uint32_t location)
{
    struct brief line = source_line_text(symbols_locate(watched->dispatch->symbols, location));
    return *line.text ? brief("at %s", line.text) : brief("in %s", watched->kernel);
}

static void note_thrown_away(const struct watched_dispatch *watched, struct text *notes)
{
    for (size_t cell = 0; cell < THROWN_AWAY_CELLS; cell++) {
        uint32_t word = watched->header[WATCH_AT_THROWN_AWAY + cell];
        uint32_t tag = watched->plan->first_site_tag + (word >> SITE_TAG_SHIFT) % SITE_TAGS;
        struct brief spare;
        if (word != 0)
            text_format(notes, "a NaN from \"%s\" %s was thrown away, so it is no finding\n",
                        tag_name(watched->dispatch->symbols, tag, &spare),
                        whereabouts(watched, word & GPUTRACE_LOCATION_MASK).text);
    }
}

/* Fills `lines` with the locations in this dispatch's kernel at which a race was found. */
static void list_racing_lines(struct task *task, const struct race_list *list, struct map *lines)
{
    for (size_t i = 0; i < list->races.count; i++) {
        const struct race *race = &list->races.items[i];
        map_put(task, lines, site_of(list->log, &race->own)->location, 0);
        if (race->earlier.log == list->log)
            map_put(task, lines, site_of(list->log, &race->other)->location, 0);
    }
}

/* A line that has a finding gets no such note: in `count += 1`, the equal values are the very fault. */
static void note_same_values(struct task *task, const struct watched_dispatch *watched,
                             const struct race_list *list, struct text *notes)
{
    if (list->same_value_sites.count == 0)
        return;
    struct map racing_lines = {0};
    list_racing_lines(task, list, &racing_lines);
    for (size_t i = 0; i < watched->plan->sites.count; i++) {
        const struct planned_site *site = &watched->plan->sites.items[i];
        struct brief spare;
        if (map_get(&list->same_value_sites, i) != MAP_ABSENT &&
            map_get(&racing_lines, site->location) == MAP_ABSENT)
            text_format(notes,
                        "threads race to write \"%s\" %s, but write the same value, so it is no finding\n",
                        tag_name(watched->dispatch->symbols, site->tag, &spare),
                        whereabouts(watched, site->location).text);
    }
    map_free(&racing_lines);
}

static uint32_t count_accesses(const struct access_plan *plan)
{
    uint32_t count = 0;
    for (size_t i = 0; i < plan->sites.count; i++)
        count += plan->sites.items[i].role == SITE_ACCESS;
    return MAX(count, 1);
}

static void search_log(struct task *task, const struct watched_dispatch *watched,
                       struct unchecked_counts *unchecked, struct text *notes)
{
    struct race_list list = {.log = watched->log};
    if (!watched->is_in_flight && !find_races_within(task, &list))
        unchecked->of_kind[UNCHECKED_LONG_SEARCHES] = count_accesses(watched->plan);
    for (size_t i = 0; i < watched->neighbour_count && !watched->is_in_flight; i++)
        find_races_between(task, &list, watched->neighbours[i].dispatch, watched->neighbours[i].flushes);
    if (task_running(task))
        add_race_entries(task, &list, watched->dispatch);
    note_same_values(task, watched, &list, notes);
    race_list_free(&list);
}

bool finish_watches(struct task *task, const struct watched_dispatch *watched,
                    struct unchecked_counts *unchecked, struct text *notes)
{
    const struct access_log *log = watched->log;
    uint32_t gaps = watched->header[WATCH_AT_GAPS];
    uint32_t accesses = count_accesses(watched->plan);
    note_thrown_away(watched, notes);
    if (gaps & GAP_SUBGROUP_BARRIERS)
        unchecked->of_kind[UNCHECKED_SUBGROUP_BARRIERS] = 1;
    if (!log)
        return true;

    if (gaps & GAP_ACCESS_LOG)
        unchecked->of_kind[UNCHECKED_FULL_ACCESS_LOG] = accesses;
    if (log->footprint->has_unknown_descriptors)
        unchecked->of_kind[UNCHECKED_UNKNOWN_DESCRIPTORS] = accesses;
    if (log->ranges && !log->ranges->is_complete)
        unchecked->of_kind[UNCHECKED_UNKNOWN_ADDRESSES] = accesses;

    /* A kernel in flight may have claimed slots that it has not filled. */
    bool is_cut = (gaps & GAP_ACCESS_LOG) || watched->is_in_flight;
    if (watched->plan->sites.count > 0 && take_records(task, watched->dispatch, is_cut, watched->log))
        search_log(task, watched, unchecked, notes);
    return task_running(task);
}
