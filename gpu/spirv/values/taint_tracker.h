/* Keeps the id of the taint of each value and variable while the code is rewritten, and adds the code that
 * carries taints through variables and calls. watch_undefined.c does the same for operations. */
#pragma once

#include "gpu/spirv/passes/taints.h"
#include "gpu/spirv/values/taint_flow.h"

struct taint_tracker {
    struct rewriter *rewriter;
    struct module *module;
    struct taint_flow flow;

    /* By id: the taint of a value, a pointer to the taints behind a pointer, or the variable through which a
     * function returns one. 0 if none has been needed yet. */
    uint32_t *taints;
    bool *is_within_leaf; /* by the id of a pointer: its taints are the one uint of a leaf that it points into
                           */

    uint32_t function;
    bool owes_parameters; /* those for the function's taints have not been added yet */
};

/* Free it even on failure. */
bool taint_tracker_open(struct taint_tracker *tracker, struct rewriter *rewriter);
void taint_tracker_free(struct taint_tracker *tracker);

static inline bool is_tracked(const struct taint_tracker *tracker, uint32_t id)
{
    return may_be_tainted(tracker->module, &tracker->flow, id);
}

/* The id of a value's taint. It is a constant for one that is not tracked, and may be defined later for a
 * phi. */
uint32_t taint_of(struct taint_tracker *tracker, uint32_t value);
void set_taint(struct taint_tracker *tracker, uint32_t value, uint32_t taint);

/* Gives the words TAINT_UNWRITTEN in a scalar's or a vector's taint the current position as their origin.
 * `access` names what is read, and may be NULL. */
uint32_t locate_unwritten(struct taint_tracker *tracker, uint32_t type, uint32_t taint,
                          const struct access *access);

/* If the instruction declares or uses a variable of the thread's own, or belongs to a function's start, a
 * call or a return, this adds it to the code with what its taints need, and returns true. */
bool track_storage(struct taint_tracker *tracker, uint32_t *instruction);

/* Call it after any other instruction. Whatever that may have written through a pointer is taken to be
 * defined. */
void forget_written_taints(struct taint_tracker *tracker, const uint32_t *instruction);
