/* What a check works with. A check runs gputrace itself on built-in kernels, as a user would, in a temporary
 * folder, and compares the files that result with what it has worked out on the host. */
#pragma once

#include "trace/analysis/summary.h"
#include "trace/base/path.h"

/* One run of one check. It fails by failing its task, whose error is then its detail. */
struct exam {
    struct task task;
    const char *folder; /* an empty one */
    uint32_t device;    /* its number */
    double seconds;     /* that each command may take */

    struct brief detail; /* what the check saw, if it passed */
    bool timed_out;

    /* From open_result(). They last until the next call, or until exam_free(). */
    struct trace *trace;
    struct summary summary;
};

void exam_free(struct exam *exam);

/* Fails the check. It always returns false. */
#define fail_check(exam, ...) task_fail(&(exam)->task, GPUTRACE_E_DEVICE, __VA_ARGS__)

/* Writes a file of the folder. */
bool put_file(struct exam *exam, const char *name, const void *bytes, size_t size);

/* Writes the built-in doctor_NAME.spv as the file k.spv. */
bool put_kernel(struct exam *exam, const char *name);

/* Runs a command, whose words are separated by spaces, and fails unless it exits with 0. The word gputrace
 * stands for this program, and a $ for the folder. What it prints goes to the file log. */
bool run_gputrace(struct exam *exam, const char *format, ...) PRINTF_LIKE(2, 3);

/* Fails with what the last command printed, on one line and without the temporary folder's name. */
bool fail_with_log(struct exam *exam, const char *command, const char *what_happened);

/* Opens a trace of the folder, or a recording's only output, and summarises it. */
bool open_result(struct exam *exam, const char *name);

/* Fails, and says what is missing, unless the open trace is complete. */
bool require_complete(struct exam *exam);

/* Moves `position`, which starts as 0, past the open trace's next entry. Returns false after the last. */
bool next_entry(const struct exam *exam, uint32_t *position, struct entry *entry);
