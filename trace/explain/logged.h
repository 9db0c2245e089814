/* The search for a logged number whose values set the affected threads apart. */
#pragma once

#include "trace/explain/explainer.h"

/* Appends a filter such as `@len == 0` or `@alpha < 1` that selects exactly the affected threads. Returns
 * false if it finds none. */
bool search_logged_values(const struct explainer *explainer, const struct affected *affected,
                          struct text *out);
