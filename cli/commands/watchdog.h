/* A thread that acts if a command is not done in time. There is one at a time. */
#pragma once

#include "trace/base/task.h"

/* After `seconds`, it ends any process that we have started since this call, calls `on_timeout`, and exits
 * with the status that that returns. */
bool watchdog_start(struct task *task, double seconds, int (*on_timeout)(void *context), void *context);

/* If the time is up, it never returns. It may be called without watchdog_start(). */
void watchdog_stop(void);
