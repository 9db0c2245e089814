/* The stores to memory that several threads can see: shared memory, buffers and images. Barriers put them in
 * order, and the value that was read confirms which one it was. */
#pragma once

#include "trace/steps/address.h"

/* Where a value came from. */
enum origin {
    ORIGIN_STEP,  /* from other steps, or from constants */
    ORIGIN_INPUT, /* from a built-in, a constant of the dispatch, or a buffer that no recorded thread wrote */
    ORIGIN_UNWRITTEN,    /* from a variable that nothing had written, or from an undefined value */
    ORIGIN_OUT_OF_RANGE, /* from past the end of an array */
    ORIGIN_OVERWRITTEN,  /* not from its last store, and one since then went past the end of an array */
    ORIGIN_ABSENT_LANE,  /* from a thread of the subgroup that did not take part */
    ORIGIN_RACE,         /* from one of several stores, in no order */
    ORIGIN_UNSEEN,       /* not from the last store that was recorded, which wrote another value */
    ORIGIN_CUT           /* from a step that was left out */
};

enum { MAX_CANDIDATES = 8 };

struct writer {
    enum origin origin;
    struct value_ref store; /* none if there is none. In a race, one that wrote the value that was read */

    /* Of a race: the stores that it could have read, and the first few of them. */
    uint32_t candidate_count;
    struct value_ref candidates[MAX_CANDIDATES];
};

/* Whether a store could have left that value. It could if either is unknown. */
bool store_matches(struct value_ref store, struct scalar seen);

/* As find_writer(), for such memory. The first call for a variable indexes all the stores to it. */
struct writer find_shared_writer(struct step reader, const struct address *address, struct scalar seen);

/* What is left at an address of a buffer once the dispatch has ended, as far as the recorded threads go. */
struct writer find_final_writer(struct steps *steps, const struct address *address, struct scalar seen);

/* Whether a barrier, or the order of one thread, puts one step before another. */
bool happens_before(struct step a, struct step b);
