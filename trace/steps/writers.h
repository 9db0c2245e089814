/* Which store a load got its value from. */
#pragma once

#include "trace/steps/shared_stores.h"

/* What a step sees in the scalar at an address. If `seen` has a type, it is what the step read there. */
struct writer find_writer(struct step reader, const struct address *address, struct scalar seen);

/* The latest store before a step to any part of a variable of its thread's own, or the first after it. */
struct step previous_store(struct step step, uint32_t variable);
struct step next_store(struct step step, uint32_t variable);
