/* Gathers the races that the host finds in access logs, and adds them to a dispatch as the entries that a
 * kernel would have logged: see trace/model/hazard_layout.h. */
#pragma once

#include "gpu/races/access_log.h"

/* The dispatch of a race's other access, if that is an earlier one. */
struct earlier_dispatch {
    const struct access_log *log;
    uint32_t distance; /* in the trace */
    uint64_t module;
};

struct race {
    enum kind kind; /* KIND_RACE or KIND_SUSPECT */
    uint32_t cause;
    struct record own, other;
    struct earlier_dispatch earlier; /* its log is the list's own, and the rest 0, within one dispatch */
    uint32_t count;
};

/* All zeros but for `log` is an empty one. */
struct race_list {
    const struct access_log *log;
    LIST(struct race) races;
    struct map by_thread; /* by the thread and the two sites */
    struct map by_sites;  /* the first race of each pair, which counts those that there is no room for */
    struct map same_value_sites; /* whose unordered writes stored equal values, which is no finding */
};

/* Adds a race, or counts it as a repeat. One that `is_same_again` is only more bytes of accesses that were
 * offered. */
void add_race(struct task *task, struct race_list *list, struct race race, bool is_same_again);

/* The dispatch must own its slots. */
bool add_race_entries(struct task *task, const struct race_list *list, struct dispatch *dispatch);
void race_list_free(struct race_list *list);
