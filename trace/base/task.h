/* A task carries one operation's error, progress and cancellation, and can spread its work over every core.
 *
 * Any function that takes a task returns false (or NULL) when the task has failed or been cancelled, and
 * leaves its output safe to free. Only the first error is kept. */
#pragma once

#include "gputrace.h"
#include "trace/base/common.h"

#include <stdatomic.h>

enum { MAX_WORKERS = 16 };

/* All zeros is a task that is running. Any thread may fail it, cancel it or read its progress. */
struct task {
    atomic_bool stopped; /* it was cancelled or has failed, so workers give up */
    atomic_bool failed;
    gputrace_error error; /* read it only once the workers have finished */
    bool reader_has_gone; /* the error is only that the output is a pipe, which was closed */

    /* The progress of the current phase, for another thread to show. */
    const char *_Atomic phase;
    _Atomic uint64_t done, total;
};

/* ---- Errors and cancellation ---- */

/* Stops the task, and records the error if it is the first. Both always return false. */
bool task_fail(struct task *task, gputrace_status status, const char *format, ...) PRINTF_LIKE(3, 4);
bool task_out_of_memory(struct task *task);

/* Puts "context: " before the task's error, if it has one. Always returns false. */
bool task_blame(struct task *task, const char *context);

/* Returns the status for a caller of the public API, and copies any error to `error`, which may be NULL. */
gputrace_status task_finish(const struct task *task, gputrace_error *error);

static inline bool task_running(const struct task *task)
{
    return !atomic_load_explicit(&task->stopped, memory_order_relaxed);
}

/* Stops the task without an error. */
static inline void task_cancel(struct task *task)
{
    task->stopped = true;
}

/* ---- Progress ---- */

/* `phase` is a word such as "sorting", and must outlive the task. `total` is in any unit, or 0 if unknown. */
void task_begin_phase(struct task *task, const char *phase, uint64_t total);

static inline void task_advance(struct task *task, uint64_t amount)
{
    atomic_fetch_add_explicit(&task->done, amount, memory_order_relaxed);
}

int task_percent(const struct task *task);

/* ---- Parallel work ---- */

/* The number of cores, or GPUTRACE_THREADS; at most MAX_WORKERS. */
unsigned worker_count(void);

/* `worker` is below worker_count(), and no two calls that run at once share it, so it can index state that
 * needs no lock. */
typedef void work_function(void *context, size_t item, unsigned worker);

/* Calls `work` for items 0 to count - 1, on every core, until the task stops. The caller's thread is one of
 * the workers, and the others have ended when this returns. Each worker gets its items in rising order. */
bool parallel_for(struct task *task, size_t count, work_function *work, void *context);
