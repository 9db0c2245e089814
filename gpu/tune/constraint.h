/* Constraints on a configuration, in C's notation:  group_size.x * spec.0 <= 1024 && spec.1 % 4 == 0 */
#pragma once

#include "gpu/tune/settings.h"

/* Evaluates one. A NULL `config` stands for the recorded values. Text that does not parse fails the task. */
bool constraint_holds(struct task *task, const struct subject_kernel *subject, const cJSON *config,
                      const char *text);
