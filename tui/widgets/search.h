/* Searching for plain text. As in less and vim, case counts only if what is wanted has a capital. */
#pragma once

#include "trace/base/common.h"

/* The first match, or NULL. Nothing matches "". */
const char *search_in(struct span text, const char *wanted);
