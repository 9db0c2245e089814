/* The last stage of a search, which tells a variant that is faster from one that was lucky. */
#pragma once

#include "gpu/tune/trial.h"

/* Times the baseline and the fastest trials again, and fills in the tuning's results. A trial that fails this
 * time has its status changed. */
void hold_final(struct task *task, const struct testbed *testbed, struct tuning *tuning);
