/* Reads the log of an execution into a trace, with the reader of raw debug buffers, and adds its metadata. */
#include "gpu/capture/layer/execution.h"

#include "gpu/capture/layer/labels.h"
#include "trace/format/binary/raw.h"

/* Returns a JSON object for the caller to free. */
static char *metadata_of(struct task *task, const struct layer_device *device,
                         const struct execution *execution, enum execution_state state)
{
    const struct dispatch_command *command = execution->command;
    struct json json = {0};
    json_open(&json, NULL, '{');
    json_literal(&json, NULL, text_string(&command->metadata));

    json_open(&json, "labels", '[');
    labels_write_json(&json, execution->queue_labels);
    labels_write_json(&json, command->labels.bytes);
    json_close(&json, ']');

    json_unsigned(&json, "device", device->number);
    if (command->is_left_out)
        json_bool(&json, "left_out", true);
    else if (command->why_untouched)
        json_string(&json, "untouched", command->why_untouched);
    if (state == EXECUTION_IN_FLIGHT)
        json_bool(&json, "in_flight", true);
    json_close(&json, '}');

    if (json.text.failed || command->metadata.failed)
        task_out_of_memory(task);
    return json.text.bytes;
}

/* Adds the log to the trace as a dispatch. */
static bool read_log(struct task *task, struct trace *trace, const struct execution *execution,
                     enum execution_state state)
{
    const struct grid *grid = &execution->command->grid;
    const struct log *log = execution->log;
    uint32_t *words = log_words(log);
    if (words[GPUTRACE_AT_SIZE] != log->header[GPUTRACE_AT_SIZE] ||
        words[GPUTRACE_AT_SCALE] != log->header[GPUTRACE_AT_SCALE])
        return task_fail(task, GPUTRACE_E_CORRUPT, "a kernel wrote outside its buffers and over the log");

    const uint32_t *groups = &words[GPUTRACE_AT_GROUPS];
    if ((double)groups[0] * groups[1] * groups[2] > 0x1p32)
        words[GPUTRACE_AT_LEFT_OUT] = GPUTRACE_LEFT_OUT_HUGE;

    /* The log is read in place unless it is still changing, is slow to read, or must be edited. */
    bool needs_copy = state == EXECUTION_IN_FLIGHT || !log->memory->storage.is_cached || grid_has_base(grid);
    if (!raw_add_dispatch(task, trace, &execution->command->pipeline->symbols, (const uint8_t *)words,
                          log->header[GPUTRACE_AT_SIZE], needs_copy))
        return false;
    if (grid_has_base(grid))
        raw_shift_to_base(LIST_LAST(&trace->dispatches), grid->base, grid->groups);
    return true;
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

static bool fill_trace(struct task *task, struct trace *trace, const struct layer_device *device,
                       const struct execution *execution, enum execution_state state)
{
    /* The kernel sets the version as it starts. */
    bool has_logged = execution->log && log_words(execution->log)[GPUTRACE_AT_VERSION];
    if (has_logged) {
        if (!read_log(task, trace, execution, state))
            return false;
    } else if (!trace_add_dispatch(task, trace, NULL)) {
        return false;
    }

    struct dispatch *dispatch = &trace->dispatches.items[0];
    dispatch->silent = !has_logged;
    dispatch->metadata = metadata_of(task, device, execution, state);
    complete_geometry(device, execution->command, &dispatch->geometry);
    return task_running(task) && trace_seal(task, trace);
}

struct trace *trace_of_execution(struct task *task, const struct layer_device *device,
                                 const struct execution *execution, enum execution_state state)
{
    struct trace *trace = trace_create(task, "");
    if (trace && fill_trace(task, trace, device, execution, state))
        return trace;
    trace_free(trace);
    return NULL;
}
