/* Loads one job of a recording at a time, runs it from its recorded inputs, and compares what it leaves with
 * what was recorded. A job that the device cannot run is skipped, and the rest go on. */
#include "gpu/run/replay.h"

#include "gpu/run/limits.h"
#include "gpu/run/rerun.h"
#include "gpu/run/traced_run.h"
#include "gpu/spirv/show/held_types.h"
#include "trace/recording/compare.h"
#include "trace/recording/outputs.h"

struct replayer {
    struct task *task;
    const struct recording *recording;
    const struct replay_options *options;
    struct run_report *report;
    struct device device;
    struct kernel_cache kernels;
    struct trace *trace;
    struct array layout; /* from the options, for the current job */
};

/* ---- Changing a job as the options say ---- */

/* Returns the resource that it poisoned, or NULL. */
static struct resource *poison_binding(struct task *task, struct job *job, const char *binding)
{
    struct resource *resource = find_resource(task, job, binding);
    if (!resource)
        return NULL;
    if (!resource->writes) {
        task_fail(task, GPUTRACE_E_INVALID, "--poison is for outputs, and dispatch %" PRIu32 " only reads %s",
                  job->number, resource_text(resource).text);
        return NULL;
    }
    if (!job->regions.items[resource->region].at[AFTER].bytes) {
        task_fail(task, GPUTRACE_E_CORRUPT, "the manifest has no result for %s",
                  resource_text(resource).text);
        return NULL;
    }
    poison_resource(job, resource);
    return resource;
}

static bool has_entry_point(const struct kernel *shader, struct job *job)
{
    struct task attempt = {0};
    struct kernel_interface interface;
    bool has_it = spirv_reflect(&attempt, shader->spirv.bytes, shader->spirv.size, job->entry_point,
                                &job->constants, &interface);
    kernel_interface_free(&interface);
    return has_it;
}

/* Release 0.1.0 made up a name even for a kernel whose entry point had one. */
static void name_by_entry_point(struct task *task, struct job *job)
{
    if (!starts_with(job->kernel, "kernel-") || !job->entry_point || !names_its_kernel(job->entry_point))
        return;
    char *name = copy_string(task, job->entry_point);
    if (name) {
        free(job->kernel);
        job->kernel = name;
    }
}

static bool apply_options(struct replayer *replayer, struct job *job)
{
    struct task *task = replayer->task;
    const struct replay_options *options = replayer->options;
    if (options->change_job)
        return options->change_job(task, job, options->context);
    infer_held_types(task, job);
    name_by_entry_point(task, job);
    if (options->shader && !has_entry_point(options->shader, job)) { /* then its first is run */
        free(job->entry_point);
        job->entry_point = NULL;
    }

    struct resource *laid_out = options->binding ? find_resource(task, job, options->binding) : NULL;
    for (size_t i = 0; i < options->poison.count && task_running(task); i++) {
        struct resource *poisoned = poison_binding(task, job, options->poison.items[i]);
        if (!laid_out)
            laid_out = poisoned;
    }
    if (laid_out && options->layout && parse_layout(task, laid_out, options->layout, &replayer->layout))
        laid_out->layout = &replayer->layout;
    return task_running(task);
}

/* ---- One job ---- */

static struct input spirv_to_run(const struct replay_options *options, const struct job *job)
{
    if (options->shader)
        return options->shader->spirv;
    return (struct input){.bytes = job->spirv.bytes, .size = job->spirv_size};
}

static void add_to_new_recording(struct replayer *replayer, struct job *job)
{
    const char *folder = replayer->options->new_recording;
    job->device = replayer->device.gpu.properties.deviceName;
    if (!job_store(replayer->task, folder, job))
        return;
    struct json json = {0};
    job_write_json(&json, job);
    recording_append(replayer->task, folder, &json);
    text_free(&json.text);
}

/* Adds the job to the new recording, with the kernel that ran and the results that it gave. */
static void record_again(struct replayer *replayer, const struct job *job, uint8_t *const *results)
{
    struct input spirv = spirv_to_run(replayer->options, job);
    struct job copy;
    if (!job_copy_regions(replayer->task, job, &copy))
        return;
    copy.spirv = (struct blob){.bytes = spirv.bytes};
    copy.spirv_size = spirv.size;
    for (size_t i = 0; i < copy.regions.count; i++)
        copy.regions.items[i].at[AFTER] = (struct blob){.bytes = results[i]};

    add_to_new_recording(replayer, &copy);
    free(copy.regions.items);
}

static void record_as_skipped(struct replayer *replayer, const struct replayed *outcome)
{
    const struct job *job = outcome->job;
    struct job skipped = {
        .number = job->number, .kernel = job->kernel, .labels = job->labels, .skipped = outcome->why_skipped};
    add_to_new_recording(replayer, &skipped);
}

/* A job that does not suit its own kernel is skipped: release 0.1.0 could record too few push constants. */
static bool prepare_runner(struct replayer *replayer, struct job *job, struct runner *runner,
                           struct replayed *outcome)
{
    struct task *task = replayer->task;
    const struct replay_options *options = replayer->options;
    const struct logging *logging = &options->run_plan.logging;
    struct symbols *symbols = logging->off ? NULL : trace_add_symbols(task, replayer->trace);
    if (symbols)
        symbols_merge(task, symbols, options->symbols, true);
    if (!task_running(task))
        return false;

    struct task attempt = {0};
    bool is_prepared = runner_prepare(&attempt, job, spirv_to_run(options, job), logging, symbols, runner);
    runner->task = task;
    runner->cache = &replayer->kernels;
    runner->is_replay = true;
    if (is_prepared)
        return true;

    const gputrace_error *error = &attempt.error;
    if (options->shader)
        return task_fail(task, error->status, "%s: %s", options->shader->name, error->message);
    if (error->status != GPUTRACE_E_INVALID)
        return task_fail(task, error->status, "dispatch %" PRIu32 ": %s", job->number, error->message);
    outcome->why_skipped = copy_string(task, error->message);
    return false;
}

/* Its results may match by chance, but they do not come from the recorded memory alone. Nor does what it
 * logged, so the trace says so too. */
static void fail_for_faults(struct replayer *replayer, const struct faults *faults, struct replayed *outcome)
{
    struct text text = {0};
    text_add(&text, "it made ");
    describe_faults(faults, &text);
    if (text.failed)
        task_out_of_memory(replayer->task);
    outcome->status = REPLAY_FAILED;
    outcome->why_failed = text.bytes;
    trace_set_once(replayer->task, &replayer->trace->incomplete,
                   "dispatch %" PRIu32 " of the recording failed: %s", outcome->job->number,
                   text_string(&text));
}

static void run_and_verify(struct replayer *replayer, struct runner *runner, struct replayed *outcome)
{
    const struct replay_options *options = replayer->options;
    const struct job *job = runner->job;
    struct input spirv = spirv_to_run(options, job);
    struct run_plan plan = options->run_plan;
    plan.warms_up = !options->change_job;
    if (options->compare_unlogged && !plan.unlogged)
        plan.unlogged = &spirv;

    uint8_t **results = run_traced(runner, &replayer->device, &plan, replayer->trace, replayer->report);
    if (!results)
        return;
    verify_results(job, results, &options->tolerance, &outcome->mismatch);
    outcome->status = outcome->mismatch.differing ? REPLAY_FAILED : REPLAY_VERIFIED;
    if (runner->faults.stray_accesses)
        fail_for_faults(replayer, &runner->faults, outcome);
    outcome->seconds = replayer->report->best_seconds;
    if (options->new_recording)
        record_again(replayer, job, results);
    free_results(job, results);
}

static bool set_robustness(struct replayer *replayer, const struct job *job)
{
    struct device *device = &replayer->device;
    if (!match_robustness(replayer->task, device, &replayer->kernels, job))
        return false;

    /* Only the second kinds say what such a read gives. */
    unsigned lacking = job->robustness & ~device->features.robustness & (ROBUST_BUFFERS_2 | ROBUST_IMAGES_2);
    if (!lacking)
        return true;
    return trace_add_note(replayer->task, replayer->trace,
                          "the program used VK_EXT_robustness2 and this device lacks it, so a read that is "
                          "out of bounds may give another value");
}

static void replay_loaded_job(struct replayer *replayer, struct job *job, struct replayed *outcome)
{
    struct runner runner = {0};
    if (set_robustness(replayer, job) && prepare_runner(replayer, job, &runner, outcome)) {
        struct task check = {0};
        if (check_limits(&check, &replayer->device, &runner.interface, job))
            run_and_verify(replayer, &runner, outcome);
        else
            outcome->why_skipped = copy_string(replayer->task, check.error.message);
    }
    runner_close(&runner);
}

static void replay_job(struct replayer *replayer, struct replayed *outcome)
{
    struct job *job = (struct job *)outcome->job; /* loading it changes it */
    outcome->status = REPLAY_SKIPPED;
    if (job->skipped) {
        outcome->why_skipped = copy_string(replayer->task, job->skipped);
        return;
    }
    if (job_load(replayer->task, replayer->recording->folder, job) && apply_options(replayer, job))
        replay_loaded_job(replayer, job, outcome);
    job_unload(job);
}

/* ---- All of them ---- */

static void replay_all(struct replayer *replayer, struct replay *replay)
{
    struct task *task = replayer->task;
    const struct replay_options *options = replayer->options;
    if (options->new_recording && !recording_create(task, options->new_recording))
        return;

    const struct filter *only = options->run_plan.logging.only;
    snprintf(replay->device, sizeof replay->device, "%s", replayer->device.gpu.properties.deviceName);
    replayer->trace->device = copy_string(task, replay->device);
    if (only)
        replayer->trace->only = copy_string(task, only->text);

    task_begin_phase(task, "replaying", replay->dispatches.count * options->run_plan.repeat);
    for (size_t i = 0; i < replay->dispatches.count && task_running(task); i++) {
        struct replayed *outcome = &replay->dispatches.items[i];
        replay_job(replayer, outcome);
        replay->counts[outcome->status]++;
        if (outcome->why_skipped && options->new_recording)
            record_as_skipped(replayer, outcome);
    }
}

/* Puts in the trace how much of the program it lacks. */
static void note_what_is_missing(struct replayer *replayer, const struct replay *replay)
{
    const struct recording *recording = replayer->recording;
    struct trace *trace = replayer->trace;
    trace->skipped_dispatches = (uint32_t)replay->counts[REPLAY_SKIPPED];
    trace->unreplayed_dispatches = (uint32_t)(program_dispatches(recording) - replay->dispatches.count);
    if (!recording->incomplete)
        return;

    char note[1024];
    snprintf(note, sizeof note, "%s: incomplete: %s", recording->folder, recording->incomplete);
    trace_add_note(replayer->task, trace, note);
}

struct trace *replay_jobs(struct task *task, const struct recording *recording,
                          const struct replay_options *options, struct replay *replay,
                          struct run_report *report)
{
    struct replayer replayer = {.task = task, .recording = recording, .options = options, .report = report};
    *report = initial_run_report(&options->run_plan.logging);

    replayer.trace = trace_create(task, recording->folder);
    if (replayer.trace && device_open(task, options->device, options->validate, &replayer.device)) {
        replay_all(&replayer, replay);
        note_what_is_missing(&replayer, replay);
    }
    kernel_cache_clear(&replayer.device.gpu, &replayer.kernels);
    device_close(&replayer.device);

    if (task_running(task) && options->new_recording)
        recording_finish(task, options->new_recording, recording->dispatches_seen, recording->incomplete);
    if (task_running(task) && trace_seal(task, replayer.trace))
        return replayer.trace;
    trace_free(replayer.trace);
    return NULL;
}
