/* The captured program. */
#pragma once

#include "trace/base/task.h"

#include <sys/types.h>

struct child {
    pid_t pid;
    int status; /* as a shell would give it */
    int signal; /* that ended it, or 0 */
    bool timed_out;
};

/* From here on, the signals that would end us are passed to it instead. */
bool child_start(struct task *task, char *const *command, struct child *child);
void child_wait(struct child *child, double timeout);
