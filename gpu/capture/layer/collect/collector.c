/* Collects in rounds. A round takes the completed executions off the pending list under the device's lock,
 * and writes them with that lock released, so that the program can go on recording commands. The session's
 * lock is held throughout, so only one round runs at a time. */
#include "gpu/capture/layer/collect/collector.h"

#include "gpu/capture/layer/base/session.h"
#include "gpu/capture/layer/collect/execution.h"
#include "gpu/capture/layer/collect/recording_writer.h"
#include "gpu/capture/layer/collect/trace_writer.h"
#include "gpu/capture/layer/commands/dispatch_choice.h"
#include "gpu/capture/layer/memory/log_reading.h"
#include "trace/base/clock.h"

#include <signal.h>

enum {
    NANOSECONDS_PER_SECOND = 1000 * 1000 * 1000,
    LOG_POLL_NANOSECONDS = 2 * 1000 * 1000,   /* while a pending execution has a readback */
    LAZY_POLL_NANOSECONDS = 50 * 1000 * 1000, /* while none has */
    PEEK_REST_FACTOR = 10,                    /* so that peeks take about a tenth of a core at most */
};
#define SECONDS_TO_FIRST_PEEK 0.1
#define SECONDS_BETWEEN_PEEKS 0.25

/* A queue's executions that have not been written, in order of submission. */
struct pending {
    VkQueue queue;
    struct execution *first, *last;
};

/* It is all under the device's lock. */
struct collector {
    LIST(struct pending) queues;
    size_t pending_count;
    size_t unread; /* the executions with a readback that have not been released */

    pthread_t thread;
    pthread_cond_t wake;
    bool has_thread;
    bool is_asleep; /* the thread waits with no timeout, since nothing was pending */
    bool is_stopping;
};

struct collector *collector_create(void)
{
    struct collector *collector = layer_allocate(1, sizeof *collector);
    if (collector)
        pthread_cond_init(&collector->wake, NULL);
    return collector;
}

bool collector_has_unread(const struct layer_device *device)
{
    return device->collector->unread > 0;
}

/* Needs the device's lock, as does the next. */
static void release_readback(struct layer_device *device, struct execution *execution)
{
    struct readback *readback = execution->readback;
    if (!readback)
        return;
    assert(readback->reader == execution && device->collector->unread > 0);
    readback->reader = NULL;
    if (readback != execution->command->readback)
        execution->command->readback->moving_out--;
    device->collector->unread--;
    session_state()->unfinished--;
    object_release(device, readback);
    execution->readback = NULL;
}

static void release_execution(struct layer_device *device, struct execution *execution)
{
    release_readback(device, execution);
    overlaps_free(device, &execution->overlaps);
    object_release(device, execution->run);
    object_release(device, execution->command);
    free(execution->queue_labels);
    free(execution);
}

/* ---- Rounds ---- */

typedef LIST(struct execution *) execution_list;

/* Each queue's executions are taken in order, up to the first that has not completed. */
struct round {
    execution_list done;
    execution_list running; /* that first one, for each queue that has one */
};

/* One with no readback has nothing to wait for. Until a move has run, the progress may still be that of the
 * earlier execution. */
static bool is_done(const struct execution *execution)
{
    const struct readback *readback = execution->readback;
    return !readback || (readback->moving_out == 0 && readback_progress(readback) == PROGRESS_DONE);
}

static int compare_numbers(const void *a, const void *b)
{
    return compare_u64((*(struct execution *const *)a)->number, (*(struct execution *const *)b)->number);
}

/* What there is no memory to list waits for the next round. Needs the device's lock. */
static void take_completed(struct collector *collector, struct round *round)
{
    for (size_t i = 0; i < collector->queues.count; i++) {
        struct pending *pending = &collector->queues.items[i];
        while (pending->first && is_done(pending->first) &&
               LIST_PUSH(&(struct task){0}, &round->done, pending->first)) {
            pending->first = pending->first->next;
            collector->pending_count--;
        }
        if (pending->first)
            (void)LIST_PUSH(&(struct task){0}, &round->running, pending->first);
    }
    if (collector->queues.count > 1)
        LIST_SORT(&round->done, compare_numbers);
}

/* Readies the readback of an execution that has been written for another run of its dispatch. */
static void clear_readback(const struct execution *execution)
{
    if (!execution->readback)
        return;
    if (execution->command->log)
        log_clear(execution->command->log, execution->readback);
    receipt_of(execution->readback)->progress = PROGRESS_WAITING;
}

static void write_completed(struct spool *spool, struct layer_device *device, const struct round *round)
{
    if (session_records())
        write_to_recording(spool, device, round->done.items, round->done.count);
    else
        write_to_trace(spool, device, round->done.items, round->done.count, EXECUTION_DONE);

    for (size_t i = 0; i < round->done.count; i++)
        clear_readback(round->done.items[i]);
}

/* Writes what the running executions have logged so far, if any of them is due. */
static void peek_at_running(struct spool *spool, struct layer_device *device, const struct round *round,
                            enum peek peek)
{
    double start = seconds_now();
    bool is_due = peek == PEEK_NOW;
    for (size_t i = 0; i < round->running.count; i++) {
        struct execution *running = round->running.items[i];
        if (running->next_peek == 0)
            running->next_peek = start + SECONDS_TO_FIRST_PEEK;
        if (running->next_peek <= start)
            is_due = true;
    }
    if (!is_due)
        return;

    write_to_trace(spool, device, round->running.items, round->running.count, EXECUTION_IN_FLIGHT);
    double seconds_taken = seconds_now() - start;
    for (size_t i = 0; i < round->running.count; i++)
        round->running.items[i]->next_peek =
            start + MAX(SECONDS_BETWEEN_PEEKS, PEEK_REST_FACTOR * seconds_taken);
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
    bool might_find_more = round.done.count > 0 && collector_has_unread(device);
    unlock_device(device);

    free(round.done.items);
    free(round.running.items);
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
        collector->is_asleep = collector->pending_count == 0;
        if (collector->is_asleep) {
            pthread_cond_wait(&collector->wake, &device->lock);
            continue;
        }

        struct timespec until = time_after(collector->unread ? LOG_POLL_NANOSECONDS : LAZY_POLL_NANOSECONDS);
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

/* Returns NULL if memory is short. */
static struct pending *pending_of(struct collector *collector, VkQueue queue)
{
    for (size_t i = 0; i < collector->queues.count; i++)
        if (collector->queues.items[i].queue == queue)
            return &collector->queues.items[i];

    struct task task = {0};
    if (LIST_PUSH(&task, &collector->queues, (struct pending){.queue = queue}))
        return LIST_LAST(&collector->queues);
    session_check(&task);
    return NULL;
}

static void give_up(struct execution *execution)
{
    const struct dispatch_command *command = execution->command;
    execution->was_given_up = execution->is_chosen && (command->log || command->was_given_up);
    if (execution->was_given_up)
        session_state()->logs_given_up++;
}

static void await_readback(struct layer_device *device, struct execution *execution)
{
    const struct dispatch_command *command = execution->command;
    assert(!command->readback->reader);
    execution->readback = object_retain(command->readback);
    execution->readback->reader = execution;
    device->collector->unread++;
    session_state()->unfinished++;

    /* What the user left out then takes no room from what they chose. */
    if (command->log && !command->may_run_twice_at_once)
        log_set_silenced(command->log, command->readback, !execution->is_chosen);
}

void collector_expect(struct layer_device *device, VkQueue queue, struct dispatch_command *command,
                      const char *queue_labels, struct open_runs *open)
{
    struct pending *pending = pending_of(device->collector, queue);
    struct execution *execution = pending ? layer_allocate(1, sizeof *execution) : NULL;
    if (!execution)
        return;

    execution->command = object_retain(command);
    if (queue_labels && *queue_labels)
        execution->queue_labels = strdup(queue_labels);
    execution->number = session_state()->dispatches++;
    execution->is_chosen = execution_is_chosen(command, execution->number);
    bool is_spoilt = command->readback && command->readback->is_spoilt;
    if (is_spoilt || command->was_given_up)
        give_up(execution);
    if (command->readback && !is_spoilt)
        await_readback(device, execution);
    if (command->footprint && execution_logs(execution))
        execution->run = watched_run_create(device, command->footprint);
    if (execution->run && session_watches_dispatch_order())
        open_run(device, open, execution->run, &execution->overlaps);

    if (pending->first)
        pending->last->next = execution;
    else
        pending->first = execution;
    pending->last = execution;
    device->collector->pending_count++;
    wake_thread(device);
}

void collector_redirect(struct layer_device *device, struct readback *from, struct readback *to)
{
    struct execution *execution = from->reader;
    assert(execution && execution->readback == from);
    if (!to) {
        from->is_spoilt = true;
        give_up(execution);
        release_readback(device, execution);
        return;
    }
    execution->readback = to;
    to->reader = execution;
    from->reader = NULL;
    from->moving_out++;
    object_release(device, from); /* its command still holds it */
}

void collector_close(struct layer_device *device)
{
    struct collector *collector = device->collector;
    collector_stop(device);

    /* Releasing them counts them as finished, but the capture must know that they were not. */
    session_state()->unfinished += (int64_t)collector->unread;
    for (size_t i = 0; i < collector->queues.count; i++) {
        struct execution *execution = collector->queues.items[i].first;
        while (execution) {
            struct execution *next = execution->next;
            release_execution(device, execution);
            execution = next;
        }
    }
    free(collector->queues.items);
}
