/* Finds the races among the accesses of one dispatch, and the atomic stores that are in no order with an
 * update. */
#pragma once

#include "gpu/races/race_list.h"

/* Searches the list's own log. Returns false if it had to leave some accesses out, since they were too many.
 */
bool find_races_within(struct task *task, struct race_list *list);
