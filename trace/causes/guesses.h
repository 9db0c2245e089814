/* Which cause to follow when nothing marks one out. */
#pragma once

#include "trace/causes/trail.h"

/* Extends the trail to the likeliest cause of its last step, and returns whether that has one. If the step
 * ends an accumulation, that is the term which counts most, however far back it came in. */
bool follow_guess(struct task *task, trail_list *trail);

/* Whether two operations add to one running total. */
bool same_accumulation(struct step a, struct step b);
