/* Lets another thread take the trace of a run whose kernel hangs, with all that has been logged so far.
 * Vulkan cannot cancel a dispatch, so the run never goes on, and the process must then exit. */
#pragma once

#include "trace/model/trace.h"

#include <pthread.h>

struct runner;

struct rescue {
    pthread_mutex_t lock;
    const struct runner *runner; /* NULL but during a dispatch */
    struct trace *trace;         /* NULL until the first */
};

#define RESCUE_INITIALISER                                                                                   \
    {                                                                                                        \
        .lock = PTHREAD_MUTEX_INITIALIZER                                                                    \
    }

/* The run calls these before and after each dispatch. They do nothing if `rescue` is NULL. */
void rescue_offer(struct rescue *rescue, const struct runner *runner, struct trace *trace);
void rescue_withdraw(struct rescue *rescue);

/* Returns the trace, sealed, with the running dispatch as its last; or NULL if none is running. */
struct trace *rescue_take(struct rescue *rescue);
