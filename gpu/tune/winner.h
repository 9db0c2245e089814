/* Handing the best variant of a search to the user. */
#pragma once

#include "gpu/tune/settings.h"
#include "gpu/tune/tuning.h"

/* Writes best.spv, and best.json, which says how to dispatch it. */
bool write_winner(struct task *task, const struct subject_kernel *subject, const struct tuning *tuning,
                  const char *folder);
