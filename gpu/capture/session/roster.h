/* The roster of the processes that use Vulkan under a capture. Each signs in as the layer starts, and signs
 * out as it exits, so one that is still listed at the end was killed or is still running. That shows even
 * where a shell has swallowed its status. */
#pragma once

#include "trace/base/text.h"

#include <stdatomic.h>
#include <sys/types.h>

enum { ROSTER_SIZE = 1024 /* processes at once; any more are not listed */ };

/* It lies in the spool, which all the processes share. All zeros is an empty one. */
struct roster {
    struct roster_line {
        _Atomic pid_t pid; /* 0 if the line is free */
        char name[16];
    } lines[ROSTER_SIZE];
};

/* Lists this process until it exits. */
void roster_sign_in(struct roster *roster);

/* ---- For the process that started the capture ---- */

/* A process that leaves by _exit() does not sign out. A recent Linux can tell that from being killed, given
 * a handle on the process that was taken while it ran. All zeros is a monitor that has taken none. */
struct roster_monitor {
    struct process_handle {
        pid_t pid; /* 0 if none was taken */
        int fd;    /* or -1 */
    } handles[ROSTER_SIZE];
};

/* Takes a handle on each process that has signed in since the last call. */
void roster_poll(const struct roster *roster, struct roster_monitor *monitor);

/* Says what became of the first process that did not end normally, or returns "" if all did. It passes over
 * `child`, whose status the caller has. */
struct brief roster_first_loss(const struct roster *roster, const struct roster_monitor *monitor,
                               pid_t child);

void roster_monitor_close(struct roster_monitor *monitor);
