#include "gpu/capture/layer/recorder.h"
#include "trace/base/clock.h"
#include "trace/format/binary/readers.h"
#include "trace/format/binary/saved.h"
#include "trace/model/buffer.h"

#include <signal.h>
#include <unistd.h>

enum { MAX_QUEUES = 64, POLL_MICROSECONDS = 2000, LAZY_MICROSECONDS = 50000 };
#define FIRST_SNAPSHOT  0.1 /* seconds into a dispatch */
#define LATER_SNAPSHOTS 0.25

/* ---- Writing one dispatch ---- */

static void add_labels(struct json *json, const char *labels)
{
    for (size_t length; labels && *labels; labels += length + 1) {
        struct text label = {0};
        text_append(&label, labels, length = strcspn(labels, "\n"));
        json_string(json, NULL, text_string(&label));
        text_free(&label);
    }
}

static char *metadata_for(struct task *task, const struct layer_device *device,
                          const struct execution *execution, bool in_flight)
{
    const struct launch *launch = execution->launch;
    struct json json = {0};
    json_open(&json, NULL, '{');
    json_literal(&json, NULL, text_string(&launch->facts));
    json_open(&json, "labels", '[');
    add_labels(&json, execution->queue_labels);
    add_labels(&json, launch->labels.bytes);
    json_close(&json, ']');
    json_unsigned(&json, "device", device->number);
    if (launch->pipeline && launch->pipeline->why_untouched)
        json_string(&json, "untouched", launch->pipeline->why_untouched);
    if (in_flight)
        json_bool(&json, "in_flight", true);
    json_close(&json, '}');
    if (json.text.failed || launch->facts.failed)
        task_out_of_memory(task);
    return json.text.bytes;
}

static bool read_log(struct task *task, struct trace *trace, const struct execution *execution,
                     bool in_flight)
{
    const struct launch *launch = execution->launch;
    const struct log *log = execution->log;
    const uint8_t *bytes = (const uint8_t *)log->memory->words;
    if (memcmp(log->memory->words, log->header, sizeof(uint32_t)) != 0 ||
        log->memory->words[GPUTRACE_AT_SCALE] != log->header[GPUTRACE_AT_SCALE])
        return task_fail(task, GPUTRACE_E_CORRUPT, "a kernel wrote outside its buffers and over the log");
    const uint32_t *groups = &log->memory->words[GPUTRACE_AT_GROUPS];
    if ((double)groups[0] * groups[1] * groups[2] > 0x1p32)
        log->memory->words[GPUTRACE_AT_LEFT_OUT] = GPUTRACE_LEFT_OUT_HUGE;
    bool shifted = launch->grid.base[0] | launch->grid.base[1] | launch->grid.base[2];
    bool copy = in_flight || !log->memory->cached || shifted;
    if (!raw_add_dispatch(task, trace, &launch->pipeline->symbols, bytes, log->header[GPUTRACE_AT_SIZE],
                          copy))
        return false;
    if (shifted)
        raw_shift_to_base(LIST_LAST(&trace->dispatches), launch->grid.base, launch->grid.groups);
    return true;
}

/* A kernel that logged has told its grid itself. */
static void complete_geometry(const struct layer_device *device, const struct launch *launch,
                              struct geometry *geometry)
{
    for (size_t axis = 0; !geometry->threads && launch->pipeline && axis < 3; axis++) {
        geometry->group_size[axis] = launch->pipeline->interface.group_size[axis];
        geometry->size[axis] = (uint64_t)launch->grid.groups[axis] * geometry->group_size[axis];
    }
    if (!geometry_complete(geometry))
        *geometry = (struct geometry){0};
    geometry->subgroup_size = device->subgroup_size;
}

struct trace *trace_of_execution(struct task *task, const struct layer_device *device,
                                 const struct execution *execution, bool in_flight)
{
    bool has_log = execution->log && execution->log->memory->words[GPUTRACE_AT_VERSION];
    struct trace *trace = trace_create(task, "");
    if (trace && (has_log ? read_log(task, trace, execution, in_flight)
                          : trace_add_dispatch(task, trace, NULL) != NULL)) {
        struct dispatch *dispatch = trace->dispatches.items;
        dispatch->silent = !has_log;
        dispatch->metadata = metadata_for(task, device, execution, in_flight);
        complete_geometry(device, execution->launch, &dispatch->geometry);
        if (task_running(task) && trace_seal(task, trace))
            return trace;
    }
    trace_free(trace);
    return NULL;
}

static void write_dispatch(struct output *output, const struct layer_device *device,
                           const struct execution *execution, bool in_flight)
{
    const struct shadow_pipeline *pipeline = execution->launch->pipeline;
    struct trace *trace = trace_of_execution(output->task, device, execution, in_flight);
    if (trace)
        saved_write_dispatch(output, trace, trace->dispatches.items,
                             pipeline && pipeline->logs ? pipeline->symbols_in_trace : 0, NULL);
    trace_free(trace);
}

/* What must be in the trace for good before a dispatch that refers to it. */
static void write_prerequisites(struct task *task, struct spool *spool, struct layer_device *device,
                                struct shadow_pipeline *pipeline)
{
    struct output output;
    if (!device->named_in_trace)
        device->named_in_trace = spool_add_info(task, spool, "device", device->properties.deviceName);
    if (!pipeline || !pipeline->logs || pipeline->symbols_in_trace != NOT_WRITTEN)
        return;
    if (spool_begin(task, spool, &output) && saved_write_symbols(&output, &pipeline->symbols))
        pipeline->symbols_in_trace = spool->state->symbol_tables++;
    spool_end(spool, &output, false);
}

static void write_all(struct spool *spool, struct layer_device *device, struct execution *const *executions,
                      size_t count, bool in_flight)
{
    struct task task = {0};
    struct output output;
    if (count && session_records() && !in_flight)
        recorder_store(spool, device, executions, count);
    if (count == 0 || *spool->state->error || session_records())
        return;
    for (size_t i = 0; i < count; i++)
        write_prerequisites(&task, spool, device, executions[i]->launch->pipeline);
    spool_begin(&task, spool, &output);
    for (size_t i = 0; i < count && task_running(&task); i++)
        write_dispatch(&output, device, executions[i], in_flight);
    spool_end(spool, &output, in_flight);
    session_check(&task);
}

/* ---- The list of those that are pending ---- */

static void release(struct layer_device *device, struct execution *execution)
{
    if (execution->log) {
        execution->log->pending--;
        execution->launch->log->leaving -= execution->log != execution->launch->log;
        device->pending_logs--;
        session_state()->unfinished--;
    }
    object_release(device, execution->log);
    object_release(device, execution->launch);

    free(execution->queue_labels);
    free(execution);
}

void harvest_discard(struct layer_device *device)
{
    session_state()->unfinished += (int64_t)device->pending_logs; /* they stay so */
    for (struct execution *execution; (execution = device->first_pending);) {
        device->first_pending = execution->next;
        release(device, execution);
    }
}

/* Each queue's executions are taken in order, up to the first that has not completed. */
struct round {
    LIST(struct execution *) done;
    struct execution *running[MAX_QUEUES];
    size_t queues;
};

static void take_completed(struct layer_device *device, struct round *round)
{
    struct execution **link = &device->first_pending;
    for (struct execution *execution; (execution = *link);) {
        size_t queue = 0;
        while (queue < round->queues && round->running[queue]->queue != execution->queue)
            queue++;
        if (queue == round->queues && (!execution->log || log_is_done(execution->log)) &&
            LIST_PUSH(&(struct task){0}, &round->done, execution)) {
            *link = execution->next;
            continue;
        }
        if (queue == round->queues && queue < MAX_QUEUES)
            round->running[round->queues++] = execution;
        link = &execution->next;
    }
    device->end_of_pending = link;
}

/* Taking snapshots may use a tenth of a core. */
static void take_snapshot(struct spool *spool, struct layer_device *device, struct round *round, bool now)
{
    double start = seconds_now();
    for (size_t i = 0; i < round->queues; i++) {
        struct execution *running = round->running[i];
        running->next_snapshot = running->next_snapshot > 0 ? running->next_snapshot : start + FIRST_SNAPSHOT;
        now |= running->next_snapshot <= start;
    }
    if (!now)
        return;
    write_all(spool, device, round->running, round->queues, true);
    for (size_t i = 0; i < round->queues; i++)
        round->running[i]->next_snapshot = start + MAX(LATER_SNAPSHOTS, 10 * (seconds_now() - start));
}

/* Returns whether another round might find more. */
static bool harvest_once(struct spool *spool, struct layer_device *device, bool snapshot)
{
    struct round round = {0};
    pthread_mutex_lock(&device->lock);
    take_completed(device, &round);
    unlock_device(device);
    write_all(spool, device, round.done.items, round.done.count, false);
    for (size_t i = 0; i < round.done.count; i++)
        if (round.done.items[i]->log)
            log_clear(round.done.items[i]->log);
    if (round.done.count == 0)
        take_snapshot(spool, device, &round, snapshot);
    pthread_mutex_lock(&device->lock);
    for (size_t i = 0; i < round.done.count; i++)
        release(device, round.done.items[i]);
    bool more = round.done.count > 0 && device->pending_logs > 0;
    unlock_device(device);
    free(round.done.items);
    return more;
}

void harvest_locked(struct spool *spool, struct layer_device *device, bool snapshot)
{
    locale_t programs = uselocale(neutral_locale());
    while (harvest_once(spool, device, snapshot)) {
    }
    uselocale(programs);
}

void harvest(struct layer_device *device, bool snapshot)
{
    harvest_locked(session_lock(), device, snapshot);
    session_unlock();
}

/* ---- The thread that watches them ---- */

static void *watch(void *argument)
{
    struct layer_device *device = argument;
    pthread_mutex_lock(&device->lock);
    while (!device->closing) {
        struct timespec until;
        clock_gettime(CLOCK_REALTIME, &until);
        until.tv_nsec += 1000L * (device->pending_logs ? POLL_MICROSECONDS : LAZY_MICROSECONDS);
        until.tv_sec += until.tv_nsec / 1000000000;
        until.tv_nsec %= 1000000000;
        if ((device->harvester_idle = !device->first_pending)) {
            pthread_cond_wait(&device->work_arrived, &device->lock);
        } else if (pthread_cond_timedwait(&device->work_arrived, &device->lock, &until) != 0) {
            unlock_device(device);
            harvest(device, false);
            pthread_mutex_lock(&device->lock);
        }
    }
    unlock_device(device);
    return NULL;
}

/* The program's signals are not for our thread. */
static void start_harvester(struct layer_device *device)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    device->harvester_started = pthread_create(&device->harvester, NULL, watch, device) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void harvest_expect(struct layer_device *device, VkQueue queue, struct launch *launch,
                    const char *queue_labels)
{
    struct execution *execution = layer_allocate(1, sizeof *execution);
    if (!execution)
        return;
    *execution =
        (struct execution){.queue = queue,
                           .launch = object_retain(launch),
                           .log = object_retain(launch->log),
                           .queue_labels = queue_labels && *queue_labels ? strdup(queue_labels) : NULL};
    *device->end_of_pending = execution;
    device->end_of_pending = &execution->next;
    execution->number = session_state()->dispatches++;
    execution->wanted = session_records() && recorder_wants(launch, execution->number);
    if (launch->log) {
        launch->log->pending++;
        device->pending_logs++;
        session_state()->unfinished++;
    }
    if (!device->harvester_started && !device->closing)
        start_harvester(device);
    if (device->harvester_idle)
        pthread_cond_signal(&device->work_arrived);
    device->harvester_idle = false;
}

void harvest_and_stop(struct layer_device *device)
{
    pthread_mutex_lock(&device->lock);
    bool started = device->harvester_started;
    device->harvester_started = false;
    device->closing = true;
    pthread_cond_signal(&device->work_arrived);
    unlock_device(device);
    if (started)
        pthread_join(device->harvester, NULL);
    harvest(device, true);
}
