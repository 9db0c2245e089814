/* Dispatches that were submitted, and are written to the trace as they complete. */
#pragma once

#include "gpu/capture/layer/launch.h"

struct execution {
    struct execution *next;
    VkQueue queue;
    struct launch *launch;
    struct log *log; /* the launch's, unless it had to be moved */

    uint32_t number;
    bool wanted;          /* by a recording */
    char *queue_labels;   /* or NULL */
    double next_snapshot; /* when; 0 until it is first found running */
};

/* Sealed, with one dispatch, which may point into the log. */
struct trace *trace_of_execution(struct task *task, const struct layer_device *device,
                                 const struct execution *execution, bool in_flight);

/* Under the device's lock. */
void harvest_expect(struct layer_device *device, VkQueue queue, struct launch *launch,
                    const char *queue_labels);

/* With no lock held. This writes what has completed; and with `snapshot`, what the rest have logged so far.
 */
void harvest(struct layer_device *device, bool snapshot);
void harvest_and_stop(struct layer_device *device);

/* The same as harvest(), for a caller that holds the session's lock. */
void harvest_locked(struct spool *spool, struct layer_device *device, bool snapshot);
/* Forgets those that never completed. */
void harvest_discard(struct layer_device *device);
