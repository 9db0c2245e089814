/* Appends executions to the spool's trace, after the name of their device and their kernels' code and
 * symbols.
 */
#include "gpu/capture/layer/collect/trace_writer.h"

#include "gpu/capture/layer/base/session.h"
#include "trace/format/binary/saved.h"

/* The hashes of the modules that this process has put in the trace. It is under the session's lock. */
static struct map written_modules;

static bool write_device(struct task *task, struct spool *spool, const struct layer_device *device)
{
    if (spool->state->takes_times && !device_has_timers(device))
        spool_add_info(task, spool, "note", "no dispatch was timed: the device gives no timestamps");
    return spool_add_info(task, spool, "device", device->properties.deviceName);
}

static void write_module_once(struct task *task, struct spool *spool, const struct shadow_pipeline *pipeline)
{
    const struct shadow_module *module = pipeline ? pipeline->module : NULL;
    if (!module || map_get(&written_modules, module->hash) != MAP_ABSENT)
        return;
    if (spool_add_module(task, spool, module->words, module->count * sizeof *module->words))
        map_put(task, &written_modules, module->hash, 0);
}

/* Writes a kernel's symbols, unless the trace has them. They are final even if its dispatch is in flight. */
static void write_symbols_once(struct task *task, struct spool *spool, struct shadow_pipeline *pipeline)
{
    if (pipeline->symbols_in_trace != SYMBOLS_NOT_WRITTEN)
        return;
    session_add_notes(spool, &pipeline->notes);
    struct output output;
    if (spool_begin(task, spool, &output) && saved_write_symbols(&output, &pipeline->symbols))
        pipeline->symbols_in_trace = spool->state->symbol_tables++;
    spool_end(spool, &output, SPOOL_FINAL);
}

static void write_execution(struct output *output, const struct layer_device *device,
                            const struct execution *execution, enum execution_state state,
                            struct watch_remarks *remarks)
{
    struct spool_state *spool = session_state();
    if (execution->run)
        execution->run->number_in_trace = spool->final_dispatches;
    spool->final_dispatches += state == EXECUTION_DONE;
    struct trace *trace = trace_of_execution(output->task, device, execution, state, remarks);
    if (!trace)
        return;

    /* Table 0 is empty. */
    uint32_t symbol_table = execution_logs(execution) ? execution->command->pipeline->symbols_in_trace : 0;
    saved_write_dispatch(output, trace, &trace->dispatches.items[0], symbol_table, NULL);
    trace_free(trace);
}

void write_to_trace(struct spool *spool, struct layer_device *device, struct execution *const *executions,
                    size_t count, enum execution_state state)
{
    if (count == 0 || *spool->state->error)
        return;

    struct task task = {0};
    if (!device->is_named_in_trace)
        device->is_named_in_trace = write_device(&task, spool, device);
    for (size_t i = 0; i < count; i++) {
        write_module_once(&task, spool, executions[i]->command->pipeline);
        if (execution_logs(executions[i]))
            write_symbols_once(&task, spool, executions[i]->command->pipeline);
    }

    struct output output;
    struct watch_remarks remarks = {0};
    spool_begin(&task, spool, &output);
    for (size_t i = 0; i < count && task_running(&task); i++)
        write_execution(&output, device, executions[i], state, &remarks);
    spool_end(spool, &output, state == EXECUTION_IN_FLIGHT ? SPOOL_PROVISIONAL : SPOOL_FINAL);
    session_add_notes(spool, &remarks.notes);
    text_free(&remarks.notes);
    session_check(&task);
}
