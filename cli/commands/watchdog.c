/* Polls the clock from a thread of its own, since the main one may be stuck in a driver. */
#include "cli/commands/watchdog.h"

#include "trace/base/clock.h"
#include "trace/base/process_tree.h"

#include <pthread.h>
#include <unistd.h>

enum { POLL_MICROSECONDS = 10000 };

static struct {
    pthread_t thread;
    atomic_bool is_on;
    double deadline;
    struct process_tree tree;
    int (*on_timeout)(void *context);
    void *context;
} watchdog;

static void *keep_watch(void *unused)
{
    (void)unused;
    while (watchdog.is_on && seconds_now() < watchdog.deadline)
        usleep(POLL_MICROSECONDS);
    if (!watchdog.is_on)
        return NULL;

    process_tree_end(&watchdog.tree);
    _exit(watchdog.on_timeout(watchdog.context)); /* a driver's exit handler would wait for the kernel */
}

bool watchdog_start(struct task *task, double seconds, int (*on_timeout)(void *context), void *context)
{
    assert(!watchdog.is_on);
    watchdog.deadline = seconds_now() + seconds;
    watchdog.on_timeout = on_timeout;
    watchdog.context = context;
    process_tree_begin(&watchdog.tree);

    watchdog.is_on = true;
    int error = pthread_create(&watchdog.thread, NULL, keep_watch, NULL);
    if (!error)
        return true;
    watchdog.is_on = false;
    return task_fail(task, GPUTRACE_E_LIMIT, "cannot start a thread for --timeout: %s", strerror(error));
}

void watchdog_stop(void)
{
    if (atomic_exchange(&watchdog.is_on, false))
        pthread_join(watchdog.thread, NULL);
    process_tree_free(&watchdog.tree);
}
