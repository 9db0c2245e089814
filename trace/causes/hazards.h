/* The search for something that is plainly wrong among all that a value depends on. */
#pragma once

#include "trace/causes/trail.h"

/* Whether a value's origin is a fault of the kernel. */
static inline bool is_faulty_origin(enum origin origin)
{
    return origin == ORIGIN_RACE || origin == ORIGIN_UNWRITTEN || origin == ORIGIN_OUT_OF_RANGE ||
           origin == ORIGIN_OVERWRITTEN || origin == ORIGIN_ABSENT_LANE;
}

/* Whether it is a NaN or an overflow. -inf is usually a mask, or the start of a maximum. */
static inline bool is_alarming(struct scalar value)
{
    return scalar_is_nan(value) || (scalar_is_inf(value) && !scalar_is_negative(value));
}

/* Extends the trail to the nearest, and returns whether there is one. The search is bounded, so it may miss
 * one that lies far back. */
bool follow_to_hazard(struct task *task, trail_list *trail);
