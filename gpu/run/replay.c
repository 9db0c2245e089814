#include "gpu/run/replay.h"

#include "gpu/run/runner.h"
#include "trace/recording/outputs.h"

struct replayer {
    struct task *task;
    const struct recording *recording;
    const struct replay_options *options;
    struct run_report *report;
    struct device device;
    struct trace *trace;
    struct array layout; /* from --as, for the current job */
};

static void apply_options(struct replayer *replayer, struct job *job)
{
    const struct replay_options *options = replayer->options;
    struct resource *resource =
        options->binding ? find_resource(replayer->task, job, options->binding) : NULL;
    for (size_t i = 0; i < options->poison.count && task_running(replayer->task); i++) {
        struct resource *poisoned = find_resource(replayer->task, job, options->poison.items[i]);
        if (poisoned && !poisoned->writes)
            task_fail(replayer->task, GPUTRACE_E_INVALID,
                      "--poison is for outputs, and dispatch %" PRIu32 " only reads %s", job->number,
                      resource_text(poisoned).text);
        else if (poisoned && !job->regions.items[poisoned->region].at[AFTER].bytes)
            task_fail(replayer->task, GPUTRACE_E_CORRUPT, "the manifest has no result for %s",
                      resource_text(poisoned).text);
        else if (poisoned)
            poison_resource(job, poisoned);
        resource = resource ? resource : poisoned;
    }
    if (resource && options->layout &&
        parse_layout(replayer->task, resource, options->layout, &replayer->layout))
        resource->layout = &replayer->layout;
}

static void record_again(struct replayer *replayer, const struct job *job, struct input spirv,
                         uint8_t *const *results)
{
    struct job copy = *job;
    struct json json = {0};
    copy.device = replayer->device.link.properties.deviceName;
    copy.spirv.bytes = spirv.bytes;
    copy.spirv_size = spirv.size;
    copy.regions.items = allocate(replayer->task, job->regions.count, sizeof *copy.regions.items);
    for (size_t i = 0; copy.regions.items && i < job->regions.count; i++) {
        copy.regions.items[i] = job->regions.items[i];
        copy.regions.items[i].at[AFTER] = (struct blob){.bytes = results[i]};
    }
    if (copy.regions.items && job_store(replayer->task, replayer->options->new_recording, &copy)) {
        job_write_json(&json, &copy);
        recording_append(replayer->task, replayer->options->new_recording, &json);
    }
    free(copy.regions.items);
    text_free(&json.text);
}

static void replay_job(struct replayer *replayer, struct job *job, struct replayed *result)
{
    const struct replay_options *options = replayer->options;
    struct task *task = replayer->task, fit = {0};
    struct input spirv = options->shader ? options->shader->spirv
                                         : (struct input){.bytes = job->spirv.bytes, .size = job->spirv_size};
    struct exercise exercise = options->exercise;
    struct symbols *symbols = trace_add_symbols(task, replayer->trace);
    struct runner runner = {0};
    exercise.unlogged = options->compare_unlogged && !exercise.unlogged ? &spirv : exercise.unlogged;
    if (options->shader) {
        free(job->entry_point);
        job->entry_point = NULL;
    }
    if (!symbols || !symbols_merge(task, symbols, options->symbols, true) ||
        !runner_prepare(task, job, spirv, &exercise.logging, symbols, &runner)) {
        task_blame(task,
                   options->shader ? options->shader->name : brief("dispatch %" PRIu32, job->number).text);
    } else if (!check_limits(&fit, &replayer->device, &runner.interface, job)) {
        result->why_skipped = copy_string(task, fit.error.message);
    } else {
        uint8_t **results =
            exercise_job(&runner, &replayer->device, &exercise, replayer->trace, replayer->report);
        if (results)
            verify_results(job, results, &options->tolerance, &result->mismatch);
        if (results && options->new_recording)
            record_again(replayer, job, spirv, results);
        result->status = result->mismatch.differing ? REPLAY_FAILED : REPLAY_VERIFIED;
        result->seconds = replayer->report->best_seconds;
        free_results(job, results);
    }
    runner_close(&runner);
}

static void replay_all(struct replayer *replayer, struct replay *replay)
{
    struct task *task = replayer->task;
    task_begin_phase(task, "replaying", replay->dispatches.count * replayer->options->exercise.repeat);
    for (size_t i = 0; i < replay->dispatches.count && task_running(task); i++) {
        struct replayed *result = &replay->dispatches.items[i];
        struct job *job = (struct job *)result->job;
        result->status = REPLAY_SKIPPED;
        if (job->skipped)
            result->why_skipped = copy_string(task, job->skipped);
        else if (job_load(task, replayer->recording->folder, job))
            apply_options(replayer, job);
        if (!job->skipped && task_running(task))
            replay_job(replayer, job, result);
        job_unload(job);
        replay->counts[result->status]++;
    }
}

struct trace *replay_jobs(struct task *task, const struct recording *recording,
                          const struct replay_options *options, struct replay *replay,
                          struct run_report *report)
{
    struct replayer replayer = {task, recording, options, report,
                                .trace = trace_create(task, recording->folder)};
    const struct filter *only = options->exercise.logging.only;
    *report = (struct run_report){.max_entries = options->exercise.logging.max_entries,
                                  .only_error_offset = SIZE_MAX};
    if (replayer.trace && device_open(task, options->device, options->validate, &replayer.device) &&
        (!options->new_recording || recording_create(task, options->new_recording))) {
        snprintf(replay->device, sizeof replay->device, "%s", replayer.device.link.properties.deviceName);
        replayer.trace->device = copy_string(task, replay->device);
        replayer.trace->only = only ? copy_string(task, only->text) : NULL;
        replay_all(&replayer, replay);
    }
    device_close(&replayer.device);
    if (task_running(task) && options->new_recording)
        recording_finish(task, options->new_recording, recording->dispatches_seen, recording->incomplete);
    if (task_running(task) && trace_seal(task, replayer.trace))
        return replayer.trace;
    trace_free(replayer.trace);
    return NULL;
}
