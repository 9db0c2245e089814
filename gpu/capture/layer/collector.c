/* Collects in rounds. A round takes the completed executions off the pending list under the device's lock,
 * and writes them with that lock released, so that the program can go on recording commands. The session's
 * lock is held throughout, so only one round runs at a time. */
#include "gpu/capture/layer/collector.h"

#include "gpu/capture/layer/execution.h"
#include "gpu/capture/layer/record_choice.h"
#include "gpu/capture/layer/recording_writer.h"
#include "gpu/capture/layer/session.h"
#include "gpu/capture/layer/trace_writer.h"
#include "trace/base/clock.h"

#include <signal.h>

enum {
    MAX_QUEUES = 64,
    NANOSECONDS_PER_SECOND = 1000 * 1000 * 1000,
    LOG_POLL_NANOSECONDS = 2 * 1000 * 1000,   /* while a pending execution has a log */
    LAZY_POLL_NANOSECONDS = 50 * 1000 * 1000, /* while none has */
    PEEK_REST_FACTOR = 10,                    /* so that peeks take about a tenth of a core at most */
};
#define SECONDS_TO_FIRST_PEEK 0.1
#define SECONDS_BETWEEN_PEEKS 0.25

/* It is all under the device's lock. */
struct collector {
    struct execution *first_pending; /* in order of submission */
    struct execution **end_of_pending;
    size_t unread_logs; /* the executions with a log that have not been released */

    pthread_t thread;
    pthread_cond_t wake;
    bool has_thread;
    bool is_asleep; /* the thread waits with no timeout, since nothing was pending */
    bool is_stopping;
};

struct collector *collector_create(void)
{
    struct collector *collector = layer_allocate(1, sizeof *collector);
    if (collector) {
        collector->end_of_pending = &collector->first_pending;
        pthread_cond_init(&collector->wake, NULL);
    }
    return collector;
}

bool collector_has_unread_logs(const struct layer_device *device)
{
    return device->collector->unread_logs > 0;
}

/* Needs the device's lock. */
static void release_execution(struct layer_device *device, struct execution *execution)
{
    struct log *log = execution->log;
    if (log) {
        assert(log->unread > 0 && device->collector->unread_logs > 0);
        log->unread--;
        if (log != execution->command->log)
            execution->command->log->moving_out--;
        device->collector->unread_logs--;
        session_state()->unfinished--;
    }
    object_release(device, log);
    object_release(device, execution->command);
    free(execution->queue_labels);
    free(execution);
}

/* ---- Rounds ---- */

/* Each queue's executions are taken in order, up to the first that has not completed. */
struct round {
    LIST(struct execution *) done;
    struct execution *running[MAX_QUEUES]; /* that first one, for each queue that has one */
    size_t running_count;
};

static bool queue_is_busy(const struct round *round, VkQueue queue)
{
    for (size_t i = 0; i < round->running_count; i++)
        if (round->running[i]->queue == queue)
            return true;
    return false;
}

/* Adds an execution to the round as done or as running, unless it comes after one that is running. Returns
 * whether it is done. One with no log has nothing to wait for. */
static bool add_to_round(struct round *round, struct execution *execution)
{
    if (queue_is_busy(round, execution->queue))
        return false;
    bool is_done = !execution->log || log_is_done(execution->log);
    if (is_done && LIST_PUSH(&(struct task){0}, &round->done, execution))
        return true;
    if (round->running_count < MAX_QUEUES)
        round->running[round->running_count++] = execution;
    return false;
}

/* Needs the device's lock. */
static void take_completed(struct collector *collector, struct round *round)
{
    struct execution **at = &collector->first_pending;
    while (*at) {
        struct execution *execution = *at;
        if (add_to_round(round, execution))
            *at = execution->next;
        else
            at = &execution->next;
    }
    collector->end_of_pending = at;
}

static void write_completed(struct spool *spool, struct layer_device *device, const struct round *round)
{
    if (session_records())
        write_to_recording(spool, device, round->done.items, round->done.count);
    else
        write_to_trace(spool, device, round->done.items, round->done.count, EXECUTION_DONE);

    for (size_t i = 0; i < round->done.count; i++)
        if (round->done.items[i]->log)
            log_clear(round->done.items[i]->log);
}

/* Writes what the running executions have logged so far, if any of them is due. */
static void peek_at_running(struct spool *spool, struct layer_device *device, const struct round *round,
                            enum peek peek)
{
    double start = seconds_now();
    bool is_due = peek == PEEK_NOW;
    for (size_t i = 0; i < round->running_count; i++) {
        struct execution *running = round->running[i];
        if (running->next_peek == 0)
            running->next_peek = start + SECONDS_TO_FIRST_PEEK;
        if (running->next_peek <= start)
            is_due = true;
    }
    if (!is_due)
        return;

    write_to_trace(spool, device, round->running, round->running_count, EXECUTION_IN_FLIGHT);
    double seconds_taken = seconds_now() - start;
    for (size_t i = 0; i < round->running_count; i++)
        round->running[i]->next_peek = start + MAX(SECONDS_BETWEEN_PEEKS, PEEK_REST_FACTOR * seconds_taken);
}

/* Returns whether another round might find more. */
static bool run_round(struct spool *spool, struct layer_device *device, enum peek peek)
{
    struct round round = {0};
    lock_device(device);
    take_completed(device->collector, &round);
    unlock_device(device);

    if (round.done.count > 0)
        write_completed(spool, device, &round);
    else if (!session_records())
        peek_at_running(spool, device, &round, peek);

    lock_device(device);
    for (size_t i = 0; i < round.done.count; i++)
        release_execution(device, round.done.items[i]);
    bool might_find_more = round.done.count > 0 && collector_has_unread_logs(device);
    unlock_device(device);

    free(round.done.items);
    return might_find_more;
}

void collect_locked(struct spool *spool, struct layer_device *device, enum peek peek)
{
    locale_t program_locale = uselocale(neutral_locale());
    bool might_find_more = true;
    while (might_find_more)
        might_find_more = run_round(spool, device, peek);
    uselocale(program_locale);
}

void collect(struct layer_device *device, enum peek peek)
{
    struct spool *spool = session_lock();
    collect_locked(spool, device, peek);
    session_unlock();
}

/* ---- The thread ---- */

static struct timespec time_after(long nanoseconds)
{
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    time.tv_nsec += nanoseconds;
    time.tv_sec += time.tv_nsec / NANOSECONDS_PER_SECOND;
    time.tv_nsec %= NANOSECONDS_PER_SECOND;
    return time;
}

static void *poll_executions(void *argument)
{
    struct layer_device *device = argument;
    struct collector *collector = device->collector;

    lock_device(device);
    while (!collector->is_stopping) {
        collector->is_asleep = !collector->first_pending;
        if (collector->is_asleep) {
            pthread_cond_wait(&collector->wake, &device->lock);
            continue;
        }

        struct timespec until =
            time_after(collector->unread_logs ? LOG_POLL_NANOSECONDS : LAZY_POLL_NANOSECONDS);
        bool timed_out = pthread_cond_timedwait(&collector->wake, &device->lock, &until) != 0;
        if (timed_out) {
            unlock_device(device);
            collect(device, PEEK_WHEN_DUE);
            lock_device(device);
        }
    }
    unlock_device(device);
    return NULL;
}

/* The thread starts with every signal blocked, since the program's signals are not for it. */
static void start_thread(struct layer_device *device)
{
    struct collector *collector = device->collector;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    collector->has_thread = pthread_create(&collector->thread, NULL, poll_executions, device) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void wake_thread(struct layer_device *device)
{
    struct collector *collector = device->collector;
    if (!collector->has_thread && !collector->is_stopping)
        start_thread(device);
    if (collector->is_asleep)
        pthread_cond_signal(&collector->wake);
    collector->is_asleep = false;
}

void collector_stop(struct layer_device *device)
{
    struct collector *collector = device->collector;
    lock_device(device);
    bool had_thread = collector->has_thread;
    collector->has_thread = false;
    collector->is_stopping = true;
    pthread_cond_signal(&collector->wake);
    unlock_device(device);

    if (had_thread)
        pthread_join(collector->thread, NULL);
    collect(device, PEEK_NOW);
}

/* ---- The pending list ---- */

void collector_expect(struct layer_device *device, VkQueue queue, struct dispatch_command *command,
                      const char *queue_labels)
{
    struct collector *collector = device->collector;
    struct execution *execution = layer_allocate(1, sizeof *execution);
    if (!execution)
        return;

    execution->command = object_retain(command);
    execution->log = object_retain(command->log);
    execution->queue = queue;
    if (queue_labels && *queue_labels)
        execution->queue_labels = strdup(queue_labels);
    execution->number = session_state()->dispatches++;
    execution->is_wanted = session_records() && recording_wants(command, execution->number);
    if (execution->log) {
        execution->log->unread++;
        collector->unread_logs++;
        session_state()->unfinished++;
    }

    *collector->end_of_pending = execution;
    collector->end_of_pending = &execution->next;
    wake_thread(device);
}

struct log *collector_reassign_log(struct layer_device *device, struct log *from)
{
    struct execution *execution = device->collector->first_pending;
    while (execution && execution->log != from)
        execution = execution->next;
    if (!execution)
        return NULL;
    struct log *to = log_create_like(device, from);
    if (!to)
        return NULL;

    execution->log = to;
    to->unread++;
    from->unread--;
    from->moving_out++;
    object_release(device, from); /* its command still holds it */
    return to;
}

void collector_close(struct layer_device *device)
{
    struct collector *collector = device->collector;
    collector_stop(device);

    /* Releasing them counts them as finished, but the capture must know that they were not. */
    session_state()->unfinished += (int64_t)collector->unread_logs;
    while (collector->first_pending) {
        struct execution *execution = collector->first_pending;
        collector->first_pending = execution->next;
        release_execution(device, execution);
    }
}
