/* The captured program, as a child process with a tree of others under it. There is one at a time. */
#pragma once

#include "trace/base/process_tree.h"

#include <termios.h>

struct child {
    pid_t pid;
    struct process_tree tree;
    bool has_terminal;
    struct termios terminal; /* its modes before the program started */

    /* child_wait() fills these in. */
    int status;          /* as a shell would give it */
    int signal;          /* the one that ended it, or 0 */
    int reported_signal; /* the one that its exit status stands for, as a shell's does; or 0 */
    bool timed_out;
    bool was_interrupted;    /* we got a signal that was meant to end it */
    struct process survivor; /* one that it left running; its `pid` is 0 if there is none */
};

/* Starts it. Until it has been waited for, the signals that would end us are passed on to it instead. */
bool child_start(struct task *task, char *const *command, struct child *child);

/* Waits for it to end, and calls `meanwhile` many times a second. With a `timeout` in seconds, it waits for
 * the whole tree, and ends that when the time is up. With 0, it leaves running whatever the child did. */
void child_wait(struct child *child, double timeout, void (*meanwhile)(void *context), void *context);
