/* What a host asks of spirv_rewrite(). */
#pragma once

#include "gpu/spirv/passes/watches.h"
#include "trace/recording/job.h"

struct rewrite_options {
    uint32_t set, binding;                /* where the host will bind the debug buffer */
    unsigned watches;                     /* bits of enum watch */
    uint32_t loop_limit;                  /* the passes that WATCH_LOOPS allows */
    const specialisation_list *constants; /* the pipeline's; may be NULL */

    /* Promises that make the start of each thread cheaper. */
    bool host_describes; /* the host fills in the buffer's header, but for the number of groups and the
                            version */
    bool unfiltered;     /* the host sets no --only filter */

    /* A promise that spares the code for a full log: it has so many slots for each thread. 0 promises
     * nothing. */
    uint32_t slots_for_each_thread;

    /* A promise that spares the race watch some code: nothing writes what a binding that is only read refers
     * to. */
    bool inputs_are_constant;
};
