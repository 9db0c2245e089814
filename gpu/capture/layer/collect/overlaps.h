/* Finds, as command buffers are submitted, the dispatches that could race with each other: their footprints
 * overlap, one writes, and no barrier between them sees to that memory. Both are then made to record those
 * accesses, and gpu/races judges by the bytes that they really touch. The functions need the device's lock.
 */
#pragma once

#include "gpu/capture/layer/commands/pipeline_barriers.h"
#include "gpu/races/between_dispatches.h"

/* One run of a dispatch that has a footprint. It lasts while a later one may need its records. */
struct watched_run {
    struct object object;
    struct dispatch_footprint *footprint;
    struct known_addresses *addresses; /* may be NULL */

    /* These are under the session's lock. */
    struct access_log log;
    uint32_t number_in_trace;
};

/* An earlier run that one could race with. */
struct overlap {
    struct watched_run *run;
    uint8_t *flushes; /* see find_races_between() */
};

struct overlaps {
    LIST(struct overlap) list;
    bool has_others; /* that cannot be compared with it */
};

void overlaps_free(struct layer_device *device, struct overlaps *overlaps);

/* Returns a reference to a run of a dispatch that is being submitted, or NULL. */
struct watched_run *watched_run_create(struct layer_device *device, struct dispatch_footprint *footprint);

struct open_run {
    struct watched_run *run;
    bool is_in_chain, is_ordered;
    bool is_submitted; /* so it is too late to have more of its accesses recorded */
    uint8_t *writes;   /* for each descriptor: FLUSH_NONE, FLUSH_AVAILABLE or FLUSH_VISIBLE */
};

/* The runs on a queue that barriers have not yet wholly parted from what follows. All zeros is none. */
struct open_runs {
    LIST(struct open_run) list;
    bool has_forgotten; /* some, since they were too many */
};

void pass_dependency(struct layer_device *device, struct open_runs *open,
                     const struct dependency *dependency);

/* Adds a run to the open ones, and lists those that it could race with. */
void open_run(struct layer_device *device, struct open_runs *open, struct watched_run *run,
              struct overlaps *overlaps);

void mark_as_submitted(struct open_runs *open);

/* For any wait, by a semaphore or by the program. */
void close_runs(struct layer_device *device, struct open_runs *open);
