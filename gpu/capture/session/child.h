/* The captured program, as a child process. There is one at a time. */
#pragma once

#include "trace/base/task.h"

#include <sys/types.h>

struct child {
    pid_t pid;

    /* child_wait() fills these in. */
    int status; /* as a shell would give it */
    int signal; /* the one that ended it, or 0 */
    bool timed_out;
};

/* Starts it. Until it has been waited for, the signals that would end us are passed on to it instead. */
bool child_start(struct task *task, char *const *command, struct child *child);

/* Waits for it to end. After `timeout` seconds, unless that is 0, it is asked to end, and then killed. */
void child_wait(struct child *child, double timeout);
