/* The line of progress that a long task gets, if standard error is a terminal. */
#pragma once

#include "trace/base/task.h"

/* Starts a thread that shows the task's phase, once that has run for a second. */
void progress_start(const struct task *task);

/* Clears the line and ends the thread, for good. It may be called again, or without progress_start(). */
void progress_stop(void);
