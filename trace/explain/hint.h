/* Guesses the cause of a bug from the shape of its pattern. */
#pragma once

#include "trace/explain/pattern.h"

/* A question for the user, such as whether a bounds check is missing, or NULL. The string is static. */
const char *pattern_hint(const struct space *space, const struct pattern *pattern);
