/* Lays the trail from a value back to its origin. */
#pragma once

#include "trace/causes/trail.h"

/* `good` is a thread of the same program in which the value is right, or NULL. Returns whether the trail
 * reaches an end, and does not only stop because it has grown long. Free its items even on failure. */
bool lay_trail(struct task *task, struct value_ref start, struct thread_steps *good, trail_list *trail);
