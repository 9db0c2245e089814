/* Running something in a process of its own, so that a driver's crash or hang ends only that process. The
 * doctor's own process never starts Vulkan. */
#pragma once

#include "trace/base/text.h"

struct process_end {
    bool exited; /* by itself, with `status` */
    int status;
    bool timed_out;
    struct brief why; /* if it did not exit, as in "crashed with signal 11 (Segmentation fault)" */
};

/* Forks, and exits there with what `body` returns. Both of its outputs go to the file `log`. */
struct process_end run_in_process(int (*body)(void *context), void *context, const char *log, double seconds);

/* Between these two calls, a signal that would end the doctor ends only the process that is running, and
 * makes interrupted() true. The second call raises it again, so make it once the files are removed. */
void defer_interrupts(void);
bool interrupted(void);
void resume_interrupts(void);
