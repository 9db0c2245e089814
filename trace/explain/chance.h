/* With enough moduli and bounds to choose from, some pattern fits any small set of threads. A pattern is
 * believed only if it takes fewer bits to write down than what it explains. */
#pragma once

#include "trace/explain/check.h"

double pattern_bits(const struct space *space, const struct pattern *pattern);

/* For a pattern that selects exactly the set. */
bool exact_fit_is_chance(const struct space *space, const struct thread_set *set,
                         const struct pattern *pattern);

/* For one that fits it only so well. */
bool rough_fit_is_chance(const struct space *space, const struct thread_set *set,
                         const struct pattern *pattern, const struct fit *fit);
