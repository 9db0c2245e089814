#include "trace/base/task.h"

#include "trace/base/wording.h"

#include <pthread.h>
#include <stdarg.h>
#include <unistd.h>

bool task_fail(struct task *task, gputrace_status status, const char *format, ...)
{
    if (!atomic_exchange(&task->failed, true)) {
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
    task->failed = false;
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
    uint64_t done = task->done, total = task->total;
    return total ? (int)(100 * MIN(done, total) / total) : 0;
}

unsigned worker_count(void)
{
    static atomic_uint cached;
    if (!cached) {
        const char *setting = getenv("GPUTRACE_THREADS");
        long cores = setting ? strtol(setting, NULL, 10) : sysconf(_SC_NPROCESSORS_ONLN);
        cached = (unsigned)MIN(MAX(cores, 1), MAX_WORKERS);
    }
    return cached;
}

struct crew {
    struct task *task;
    work_function *work;
    void *context;
    size_t count;
    atomic_size_t next_item;
    atomic_uint next_worker;
};

static void *take_items(void *argument)
{
    struct crew *crew = argument;
    unsigned worker = crew->next_worker++;
    for (size_t item; task_running(crew->task) && (item = crew->next_item++) < crew->count;)
        crew->work(crew->context, item, worker);
    return NULL;
}

bool parallel_for(struct task *task, size_t count, work_function *work, void *context)
{
    struct crew crew = {.task = task, .work = work, .context = context, .count = count};
    pthread_t helpers[MAX_WORKERS];
    size_t started = 0;

    /* A helper that cannot start costs only time: the others take its items. */
    while (started + 1 < MIN(count, worker_count()) &&
           pthread_create(&helpers[started], NULL, take_items, &crew) == 0)
        started++;
    take_items(&crew);
    while (started > 0)
        pthread_join(helpers[--started], NULL);
    return task_running(task);
}
