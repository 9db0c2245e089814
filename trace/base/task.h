/* A task carries one operation's error, progress and cancellation. Any function that takes one returns false
 * (or NULL) when it has failed or been cancelled, and leaves its output safe to free. */
#pragma once

#include "gputrace.h"
#include "trace/base/common.h"

#include <stdatomic.h>

enum { MAX_WORKERS = 16 };

struct task {
    atomic_bool stopped; /* cancelled or failed: workers give up */
    atomic_bool failed;
    gputrace_error error;

    /* Progress of the current phase, for another thread to show. */
    const char *_Atomic phase;
    _Atomic uint64_t done, total;
};

/* Records the task's first error and stops it. Always returns false. */
bool task_fail(struct task *task, gputrace_status status, const char *format, ...) PRINTF_LIKE(3, 4);
bool task_out_of_memory(struct task *task);

/* Puts "context: " before the error. Always returns false. */
bool task_blame(struct task *task, const char *context);

/* Hands the outcome to a caller of the public API. */
gputrace_status task_finish(const struct task *task, gputrace_error *error);

void task_begin_phase(struct task *task, const char *phase, uint64_t total);
int task_percent(const struct task *task);

static inline void task_advance(struct task *task, uint64_t amount)
{
    atomic_fetch_add_explicit(&task->done, amount, memory_order_relaxed);
}

static inline bool task_running(const struct task *task)
{
    return !atomic_load_explicit(&task->stopped, memory_order_relaxed);
}

static inline void task_cancel(struct task *task)
{
    task->stopped = true;
}

/* The number of cores, or GPUTRACE_THREADS; at most MAX_WORKERS. */
unsigned worker_count(void);

/* Calls `work` for items 0 to count - 1, on every core, until the task stops. One worker's items ascend. */
typedef void work_function(void *context, size_t item, unsigned worker);
bool parallel_for(struct task *task, size_t count, work_function *work, void *context);
