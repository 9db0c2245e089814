/* Reads the log of an execution into a trace, with the reader of raw debug buffers, and adds its metadata. */
#include "gpu/capture/layer/collect/execution.h"

#include "gpu/capture/layer/base/labels.h"
#include "gpu/capture/layer/base/session.h"
#include "gpu/capture/layer/commands/dispatch_choice.h"
#include "gpu/capture/layer/memory/log_reading.h"
#include "gpu/races/watch_results.h"
#include "trace/format/binary/raw.h"

const char *why_not_instrumented(const struct execution *execution)
{
    const struct dispatch_command *command = execution->command;
    if (command->is_left_out || (session_records() && !command->snapshot))
        return OVERTAKEN_REASON;
    if (execution->was_given_up)
        return "there was no memory for its log";
    return command->why_untouched;
}

static void write_time(struct json *json, const struct layer_device *device,
                       const struct execution *execution)
{
    if (!execution->is_chosen || !execution->readback || !execution->command->timer.pool)
        return;
    double milliseconds = timer_milliseconds(device, execution->readback);
    if (milliseconds >= 0)
        json_literal(json, "ms", brief("%.6f", milliseconds).text);
}

/* Returns a JSON object for the caller to free. */
static char *metadata_of(struct task *task, const struct layer_device *device,
                         const struct execution *execution, enum execution_state state,
                         const struct unchecked_counts *unchecked)
{
    const struct dispatch_command *command = execution->command;
    struct json json = {0};
    json_open(&json, NULL, '{');
    json_literal(&json, NULL, text_string(&command->metadata));

    if (!command->is_left_out && !command->why_untouched)
        unchecked_write_json(&json, unchecked);

    json_open(&json, "labels", '[');
    labels_write_json(&json, execution->queue_labels);
    labels_write_json(&json, command->labels.bytes);
    json_close(&json, ']');

    json_unsigned(&json, "device", device->number);
    if (!execution->is_chosen)
        json_bool(&json, "left_out", true);
    else if (why_not_instrumented(execution))
        json_string(&json, "untouched", why_not_instrumented(execution));
    if (state == EXECUTION_DONE)
        write_time(&json, device, execution);
    if (state == EXECUTION_IN_FLIGHT)
        json_bool(&json, "in_flight", true);
    json_close(&json, '}');

    if (json.text.failed || command->metadata.failed)
        task_out_of_memory(task);
    return json.text.bytes;
}

/* Adds the log to the trace as a dispatch, if there is one and its kernel has started. */
static bool read_log(struct task *task, struct trace *trace, const struct execution *execution,
                     enum execution_state state)
{
    const struct dispatch_command *command = execution->command;
    if (!execution_logs(execution))
        return true;

    const struct symbols *symbols = &command->pipeline->symbols;
    bool has_base = grid_has_base(&command->grid);
    bool has_records = command->pipeline->plan.sites.count > 0;
    if (state == EXECUTION_DONE)
        log_read(task, command->log, execution->readback, symbols, has_base || has_records, trace);
    else
        log_peek(task, command->log, execution->readback, symbols, trace);

    if (task_running(task) && trace->dispatches.count > 0 && has_base)
        raw_shift_to_base(LIST_LAST(&trace->dispatches), command->grid.base, command->grid.groups);
    return task_running(task);
}

/* A kernel that logged has told its grid itself. For any other it comes from the command. */
static void complete_geometry(const struct layer_device *device, const struct dispatch_command *command,
                              struct geometry *geometry)
{
    if (!geometry->threads && command->pipeline) {
        for (size_t axis = 0; axis < 3; axis++) {
            geometry->group_size[axis] = command->pipeline->interface.group_size[axis];
            geometry->size[axis] = (uint64_t)command->grid.groups[axis] * geometry->group_size[axis];
        }
    }
    if (!geometry_complete(geometry))
        *geometry = (struct geometry){0};
    bool has_own_size = command->pipeline && command->pipeline->subgroup_size;
    geometry->subgroup_size = has_own_size ? command->pipeline->subgroup_size : device->subgroup_size;
}

static struct neighbour *list_neighbours(struct task *task, const struct execution *execution)
{
    struct neighbour *neighbours = allocate(task, execution->overlaps.list.count, sizeof *neighbours);
    for (size_t i = 0; neighbours && execution->run && i < execution->overlaps.list.count; i++) {
        const struct overlap *overlap = &execution->overlaps.list.items[i];
        uint32_t distance = execution->run->number_in_trace - overlap->run->number_in_trace;
        neighbours[i] = (struct neighbour){
            {&overlap->run->log, distance, overlap->run->footprint->pipeline->module->hash},
            overlap->flushes};
    }
    return neighbours;
}

/* The records of a dispatch that is still running are thrown away, since it will be read again. */
static void finish_own_watches(struct task *task, const struct execution *execution,
                               enum execution_state state, struct dispatch *dispatch,
                               struct watch_remarks *remarks)
{
    const struct shadow_pipeline *pipeline = execution->command->pipeline;
    uint32_t header[GPUTRACE_HEADER_WORDS] = {0};
    if (state == EXECUTION_DONE)
        log_copy_header(execution->readback, header);
    struct access_log *log = execution->run ? &execution->run->log : NULL;
    struct neighbour *neighbours = list_neighbours(task, execution);
    struct watched_dispatch watched = {.dispatch = dispatch,
                                       .header = header,
                                       .plan = &pipeline->plan,
                                       .kernel = text_string(&execution->command->kernel_name),
                                       .log = log,
                                       .neighbours = neighbours,
                                       .neighbour_count = execution->overlaps.list.count,
                                       .is_in_flight = state == EXECUTION_IN_FLIGHT};
    if (neighbours)
        finish_watches(task, &watched, &remarks->unchecked, &remarks->notes);
    if (log && state == EXECUTION_IN_FLIGHT)
        log->records.count = 0;
    if (execution->overlaps.has_others)
        remarks->unchecked.of_kind[UNCHECKED_OTHER_DISPATCHES] = 1;
    free(neighbours);
}

static bool fill_trace(struct task *task, struct trace *trace, const struct layer_device *device,
                       const struct execution *execution, enum execution_state state,
                       struct watch_remarks *remarks)
{
    if (!read_log(task, trace, execution, state))
        return false;
    bool has_logged = trace->dispatches.count > 0;
    if (!has_logged && !trace_add_dispatch(task, trace, NULL))
        return false;

    struct dispatch *dispatch = &trace->dispatches.items[0];
    dispatch->silent = !has_logged;
    complete_geometry(device, execution->command, &dispatch->geometry);
    const struct shadow_pipeline *pipeline = execution->command->pipeline;
    remarks->unchecked = pipeline ? pipeline->unchecked : (struct unchecked_counts){0};
    if (has_logged && pipeline)
        finish_own_watches(task, execution, state, dispatch, remarks);
    dispatch->metadata = metadata_of(task, device, execution, state, &remarks->unchecked);
    return task_running(task) && trace_seal(task, trace);
}

struct trace *trace_of_execution(struct task *task, const struct layer_device *device,
                                 const struct execution *execution, enum execution_state state,
                                 struct watch_remarks *remarks)
{
    struct trace *trace = trace_create(task, "");
    if (trace && fill_trace(task, trace, device, execution, state, remarks))
        return trace;
    trace_free(trace);
    return NULL;
}
