/* Checks a pattern against a set that is a bitmap, 64 elements at a time. Such a set may have millions of
 * runs, which check.h would take one by one. */
#pragma once

#include "trace/explain/fit.h"

/* As check_pattern(). The space must be that of a tensor's elements, in which only x changes along a row. */
bool check_pattern_on_bitmap(struct task *task, const struct space *space, const struct pattern *pattern,
                             struct run_cursor members, bool exhaustive, struct fit *fit);
