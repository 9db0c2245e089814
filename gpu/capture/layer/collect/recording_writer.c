/* Turns the snapshot in an execution's readback into a job, stores the job's blobs, and adds it to the
 * manifest.
 */
#include "gpu/capture/layer/collect/recording_writer.h"

#include "gpu/capture/layer/base/labels.h"
#include "gpu/capture/layer/base/session.h"
#include "gpu/capture/layer/commands/dispatch_choice.h"
#include "gpu/capture/layer/memory/log_reading.h"
#include "trace/recording/blobs.h"
#include "trace/recording/manifest_write.h"
#include "trace/report/describe.h"

/* Appends nothing if the execution has no finding. */
static void describe_first_finding(struct task *task, const struct layer_device *device,
                                   const struct execution *execution, struct text *out)
{
    if (!execution_logs(execution) ||
        (!execution->run && !log_has_entries(execution->command->log, execution->readback)))
        return;
    struct watch_remarks remarks = {0};
    struct trace *trace = trace_of_execution(task, device, execution, EXECUTION_DONE, &remarks);
    text_free(&remarks.notes);
    if (has_unchecked(&remarks.unchecked))
        session_state()->watched_in_part = true;
    if (!trace)
        return;

    struct scope scope = {.trace = trace};
    struct summary summary = {0};
    if (summarise(task, &scope, &summary) && summary.findings.count > 0)
        describe_finding(&summary.findings.items[0], out);
    summary_free(&summary);
    trace_free(trace);
}

/* Returns why a wanted execution cannot be recorded, or NULL if it can. */
static char *why_skipped(const struct execution *execution)
{
    const struct snapshot *snapshot = execution->command->snapshot;
    if (!snapshot)
        return OVERTAKEN_REASON;
    if (snapshot->job.skipped)
        return snapshot->job.skipped;
    if (!execution->readback)
        return "there was no memory for a copy of what it used";
    return NULL;
}

/* Returns a copy of the snapshot's job that points at the bytes of this execution. It owns only its list of
 * regions. */
static struct job job_of_execution(struct task *task, const struct execution *execution)
{
    const struct dispatch_command *command = execution->command;
    const struct snapshot *snapshot = command->snapshot;
    const struct readback *readback = execution->readback;

    struct job job;
    if (!job_copy_regions(task, &snapshot->job, &job))
        return job;
    job.spirv.bytes = (const uint8_t *)command->pipeline->module->words;
    if (command->grid.indirect)
        memcpy(job.groups, receipt_of(readback)->groups, sizeof job.groups);

    for (size_t i = 0; i < job.regions.count; i++) {
        for (enum moment moment = BEFORE; moment < MOMENTS; moment++) {
            const struct chunk *chunk = readback->chunks[chunk_of_region(i, moment)];
            job.regions.items[i].at[moment].bytes = chunk ? chunk->bytes : NULL;
        }
    }
    return job;
}

/* Stores the blobs, and adds the job to `jobs`. `finding` and `skipped` may be NULL. */
static void store_execution(struct task *task, struct layer_device *device, const struct execution *execution,
                            char *finding, char *skipped, struct json *jobs)
{
    struct job job = skipped ? (struct job){0} : job_of_execution(task, execution);

    lock_device(device);
    struct brief name = dispatch_kernel_name(execution->command);
    unlock_device(device);
    struct text labels = {0};
    labels_join(&labels, text_string(&execution->command->labels));

    job.number = execution->number;
    job.kernel = name.text;
    job.device = device->properties.deviceName;
    job.labels = labels.bytes;
    job.finding = finding;
    job.skipped = skipped;
    if (task_running(task) && job_store(task, session_state()->recording.folder, &job))
        job_write_json(jobs, &job);

    free(job.regions.items);
    text_free(&labels);
}

/* Under --on-finding, only the first execution with a finding is stored. Any before it that could not be
 * watched are listed as skipped, since the finding may have been theirs. */
static void store_if_first_finding(struct task *task, struct layer_device *device,
                                   const struct execution *execution, struct json *jobs)
{
    if (session_state()->finding_recorded)
        return;
    session_state()->has_chosen_any = true;
    if (why_not_instrumented(execution)) {
        struct brief reason = brief("it could not be watched: %s", why_not_instrumented(execution));
        store_execution(task, device, execution, NULL, reason.text, jobs);
        return;
    }

    if (execution->command->pipeline && has_unchecked(&execution->command->pipeline->unchecked))
        session_state()->watched_in_part = true;

    struct text finding = {0};
    describe_first_finding(task, device, execution, &finding);
    if (finding.length > 0) {
        store_execution(task, device, execution, finding.bytes, why_skipped(execution), jobs);
        session_state()->finding_recorded = true;
    }
    text_free(&finding);
}

void write_to_recording(struct spool *spool, struct layer_device *device, struct execution *const *executions,
                        size_t count)
{
    const struct spool_state *state = spool->state;
    struct task task = {0};
    struct json jobs = {0};
    if (count == 0)
        return;

    spool_lock(spool);
    spool_replace_old_output(&task, spool);
    for (size_t i = 0; i < count && !*state->error && task_running(&task); i++) {
        if (!executions[i]->is_chosen)
            continue;
        if (state->recording.on_finding)
            store_if_first_finding(&task, device, executions[i], &jobs);
        else
            store_execution(&task, device, executions[i], NULL, why_skipped(executions[i]), &jobs);
    }
    if (jobs.text.length > 0 && task_running(&task))
        recording_append(&task, state->recording.folder, &jobs);
    spool_unlock(spool);

    text_free(&jobs.text);
    session_check(&task);
}
