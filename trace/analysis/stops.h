/* Where the threads of a dispatch that never finished had got to, going by the last entry of each. */
#pragma once

#include "trace/explain/thread_set.h"

/* The threads whose last entry came from one call. */
struct stop {
    uint32_t tag, location;
    struct thread_set threads;
};

typedef LIST(struct stop) stop_list;

/* The stops with the fewest threads come first, since those are usually the threads that hang. Free the list
 * even on failure. */
bool find_stops(struct task *task, struct trace *trace, const struct dispatch *dispatch, stop_list *stops);
void stop_list_free(stop_list *stops);
