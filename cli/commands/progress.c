/* Shows progress from a thread of its own, which reads the task's atomic counters ten times a second. */
#include "cli/commands/progress.h"

#include "trace/base/clock.h"

#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

enum { QUIET_SECONDS = 1, REFRESH_NANOSECONDS = 100 * 1000 * 1000, NANOSECONDS = 1000 * 1000 * 1000 };

#define CLEAR_LINE "\r\033[K"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards `running` */
static pthread_cond_t stop_wanted = PTHREAD_COND_INITIALIZER;
static pthread_t thread;
static bool running;

/* Waits until the next refresh, or until progress_stop(). The caller holds the lock. */
static void wait_for_refresh(void)
{
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += REFRESH_NANOSECONDS;
    until.tv_sec += until.tv_nsec / NANOSECONDS;
    until.tv_nsec %= NANOSECONDS;
    pthread_cond_timedwait(&stop_wanted, &lock, &until);
}

static void print_phase(const struct task *task, const char *phase, double seconds)
{
    if (task->total > 1)
        fprintf(stderr, CLEAR_LINE "%s %d%%", phase, task_percent(task));
    else
        fprintf(stderr, CLEAR_LINE "%s... %.0f s", phase, seconds);
}

static void *show_progress(void *argument)
{
    const struct task *task = argument;
    double start = seconds_now();
    bool shown = false;

    pthread_mutex_lock(&lock);
    while (running) {
        const char *phase = task->phase;
        if (phase && seconds_now() - start >= QUIET_SECONDS) {
            print_phase(task, phase, seconds_now() - start);
            shown = true;
        }
        wait_for_refresh();
    }
    pthread_mutex_unlock(&lock);

    if (shown)
        fputs(CLEAR_LINE, stderr);
    return NULL;
}

void progress_start(const struct task *task)
{
    if (!isatty(STDERR_FILENO))
        return;
    pthread_mutex_lock(&lock);
    assert(!running);
    running = pthread_create(&thread, NULL, show_progress, (void *)task) == 0;
    pthread_mutex_unlock(&lock);
}

void progress_stop(void)
{
    pthread_mutex_lock(&lock);
    bool was_running = running;
    running = false;
    pthread_cond_signal(&stop_wanted);
    pthread_mutex_unlock(&lock);

    if (was_running)
        pthread_join(thread, NULL);
}
