/* Records a task's first error and its progress, and runs parallel_for() on threads that last for one call.
 */
#include "trace/base/task.h"

#include "trace/base/wording.h"

#include <pthread.h>
#include <stdarg.h>
#include <unistd.h>

bool task_fail(struct task *task, gputrace_status status, const char *format, ...)
{
    bool had_failed = atomic_exchange(&task->failed, true);
    if (!had_failed) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(task->error.message, sizeof task->error.message, format, arguments);
        va_end(arguments);
        task->error.status = status;
    }
    task->stopped = true;
    return false;
}

bool task_out_of_memory(struct task *task)
{
    return task_fail(task, GPUTRACE_E_NOMEM, "out of memory: free some, or %s", phrase(PHRASE_RECORD_LESS));
}

bool task_blame(struct task *task, const char *context)
{
    if (!task->failed)
        return false;

    gputrace_error cause = task->error;
    task->failed = false; /* so that task_fail() takes the new message as the first */
    return task_fail(task, cause.status, "%s: %s", context, cause.message);
}

gputrace_status task_finish(const struct task *task, gputrace_error *error)
{
    if (task->failed && error)
        *error = task->error;
    return task->error.status;
}

void task_begin_phase(struct task *task, const char *phase, uint64_t total)
{
    task->done = 0;
    task->total = total;
    task->phase = phase;
}

int task_percent(const struct task *task)
{
    uint64_t done = task->done;
    uint64_t total = task->total;
    if (total == 0)
        return 0;
    return (int)(100 * MIN(done, total) / total);
}

unsigned worker_count(void)
{
    static atomic_uint cached;
    if (!cached) {
        const char *setting = getenv("GPUTRACE_THREADS");
        long cores = setting ? strtol(setting, NULL, 10) : sysconf(_SC_NPROCESSORS_ONLN);
        cores = MAX(cores, 1);
        cached = (unsigned)MIN(cores, MAX_WORKERS);
    }
    return cached;
}

/* What the workers of one parallel_for() share. */
struct work_queue {
    struct task *task;
    work_function *work;
    void *context;
    size_t count;
    atomic_size_t next_item;
    atomic_uint next_worker;
};

/* Takes items from the queue until there are none, or the task stops. */
static void *run_worker(void *argument)
{
    struct work_queue *queue = argument;
    unsigned worker = queue->next_worker++;
    assert(worker < worker_count());

    while (task_running(queue->task)) {
        size_t item = queue->next_item++;
        if (item >= queue->count)
            break;
        queue->work(queue->context, item, worker);
    }
    return NULL;
}

bool parallel_for(struct task *task, size_t count, work_function *work, void *context)
{
    struct work_queue queue = {.task = task, .work = work, .context = context, .count = count};
    size_t workers = MIN(count, worker_count());

    /* A thread that cannot start costs only time, since the others take its items. */
    pthread_t threads[MAX_WORKERS];
    size_t started = 0;
    while (started + 1 < workers && pthread_create(&threads[started], NULL, run_worker, &queue) == 0)
        started++;

    run_worker(&queue);
    for (size_t i = 0; i < started; i++)
        pthread_join(threads[i], NULL);
    return task_running(task);
}
