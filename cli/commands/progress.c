#include "cli/commands/cli.h"
#include "trace/base/clock.h"

#include <pthread.h>
#include <unistd.h>

enum { REFRESH_NANOSECONDS = 100 * 1000 * 1000, NANOSECONDS = 1000 * 1000 * 1000 };

#define CLEAR_LINE "\r\033[K"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t stop_wanted = PTHREAD_COND_INITIALIZER;
static pthread_t thread;
static bool running;

static void wait_a_moment(void)
{
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += REFRESH_NANOSECONDS;
    until.tv_sec += until.tv_nsec / NANOSECONDS;
    until.tv_nsec %= NANOSECONDS;
    pthread_cond_timedwait(&stop_wanted, &lock, &until);
}

static void *show_progress(void *argument)
{
    const struct task *task = argument;
    double start = seconds_now();
    bool shown = false;
    pthread_mutex_lock(&lock);
    for (; running; wait_a_moment()) {
        const char *phase = task->phase;
        if (seconds_now() - start >= 1 && phase) {
            fprintf(stderr, task->total > 1 ? CLEAR_LINE "%s %d%%" : CLEAR_LINE "%s...", phase,
                    task_percent(task));
            shown = true;
        }
    }
    pthread_mutex_unlock(&lock);
    fputs(shown ? CLEAR_LINE : "", stderr);
    return NULL;
}

void progress_start(const struct task *task)
{
    pthread_mutex_lock(&lock);
    running = isatty(STDERR_FILENO) && pthread_create(&thread, NULL, show_progress, (void *)task) == 0;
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
