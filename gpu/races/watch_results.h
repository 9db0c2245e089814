/* The last step of the watches, which is the host's. It turns a dispatch's access log into findings, and
 * reads what the kernel said in its header of gaps and of NaNs that came to nothing. The runner and the layer
 * both use it. */
#pragma once

#include "gpu/races/between_dispatches.h"
#include "gpu/spirv/passes/unchecked.h"

/* A dispatch that no barrier has parted from this one. */
struct neighbour {
    struct earlier_dispatch dispatch;
    const uint8_t *flushes; /* see find_races_between() */
};

struct watched_dispatch {
    struct dispatch
        *dispatch; /* as it was read from its buffer. It must own its slots if its plan has any sites */
    const uint32_t *header; /* of that buffer */
    const struct access_plan *plan;
    const char *kernel; /* its name, for the notes */

    struct access_log
        *log; /* with no records yet; NULL if the plan has no descriptors. It gets them, to be freed */
    const struct neighbour *neighbours;
    size_t neighbour_count;
    bool is_in_flight; /* then its records are only taken out */
};

/* Adds to `unchecked`, and to `notes` a line for each. */
bool finish_watches(struct task *task, const struct watched_dispatch *watched,
                    struct unchecked_counts *unchecked, struct text *notes);

/* How many slots of the log to set aside for the records of so many threads, which is 0 if it is unknown. */
uint64_t slots_for_records(const struct access_plan *plan, uint64_t threads);
