#include "gpu/capture/layer/recorder.h"

#include "trace/recording/recording.h"
#include "trace/report/describe.h"

#include <regex.h>

/* How many other dispatches may be submitted ahead of a command buffer that is for one submission. */
enum { OVERTAKING = 256 };

/* ---- Choosing ---- */

static struct {
    pthread_mutex_t lock;
    struct map seen; /* submissions by kernel, within --dispatch */
    bool compiled;
    regex_t kernel;
} chooser = {.lock = PTHREAD_MUTEX_INITIALIZER};

static struct brief kernel_name(const struct launch *launch)
{
    return launch->pipeline ? pipeline_name(launch->pipeline) : brief("shader object");
}

static uint64_t times_seen(uint64_t key)
{
    uint32_t seen = map_get(&chooser.seen, key);
    return seen == MAP_ABSENT ? 0 : seen;
}

static uint64_t key_if_matching(const struct launch *launch)
{
    const char *wanted = session_state()->recording.kernel;
    struct brief name = kernel_name(launch);
    if (*wanted && !chooser.compiled)
        chooser.compiled = regcomp(&chooser.kernel, wanted, REG_EXTENDED | REG_NOSUB) == 0;
    if (*wanted && (!chooser.compiled || regexec(&chooser.kernel, name.text, 0, NULL, 0) != 0))
        return 0;
    return (string_key(name.text) + (launch->pipeline ? launch->pipeline->module->hash : 0)) | 1;
}

bool recorder_may_want(const struct shadow_commands *commands, struct launch *launch)
{
    const struct record_settings *settings = &session_state()->recording;
    pthread_mutex_lock(&chooser.lock);
    launch->kernel_key = key_if_matching(launch);
    uint64_t rank = times_seen(launch->kernel_key); /* these two are the least that they can turn out */
    uint64_t number = session_state()->dispatches + commands->launches.count - 1;
    pthread_mutex_unlock(&chooser.lock);
    uint64_t end =
        settings->max_per_kernel ? add_saturating(settings->skip, settings->max_per_kernel) : UINT64_MAX;
    if (!launch->kernel_key || number > settings->last || rank >= end || session_state()->finding_recorded)
        return false;
    uint64_t ahead = 0;
    for (size_t i = 0; i + 1 < commands->launches.count && (settings->skip || settings->max_per_kernel); i++)
        ahead += commands->launches.items[i]->kernel_key == launch->kernel_key;
    bool is_early = number + OVERTAKING < settings->first || rank + ahead + OVERTAKING < settings->skip;
    return (settings->first || rank + ahead < end) && !(commands->submitted_once && is_early);
}

bool recorder_wants(const struct launch *launch, uint32_t number)
{
    const struct record_settings *settings = &session_state()->recording;
    struct task task = {0};
    if (!launch->kernel_key || number < settings->first || number > settings->last)
        return false;
    pthread_mutex_lock(&chooser.lock);
    uint64_t rank = times_seen(launch->kernel_key);
    map_put(&task, &chooser.seen, launch->kernel_key, (uint32_t)rank + 1);
    pthread_mutex_unlock(&chooser.lock);
    return session_check(&task) && rank >= settings->skip &&
           (!settings->max_per_kernel || rank - settings->skip < settings->max_per_kernel);
}

/* ---- Storing ---- */

/* Appends nothing if there is none. */
static void describe_first_finding(struct task *task, const struct layer_device *device,
                                   const struct execution *execution, struct text *out)
{
    const uint32_t *words = execution->log ? execution->log->memory->words : NULL;
    if (!words || !(words[GPUTRACE_AT_NEXT_SLOT] | words[GPUTRACE_AT_NEXT_RESERVE]))
        return;
    struct trace *trace = trace_of_execution(task, device, execution, false);
    struct summary summary = {0};
    if (trace && summarise(task, &(struct scope){.trace = trace}, &summary) && summary.findings.count)
        describe_finding(summary.findings.items, out);
    summary_free(&summary);
    trace_free(trace);
}

/* Points a copy of the snapshot's job at the bytes of this execution. Free its regions. */
static void fill_job(struct task *task, const struct execution *execution, struct job *job)
{
    const struct launch *launch = execution->launch;
    const struct snapshot *snapshot = launch->snapshot;
    const uint8_t *bytes = (const uint8_t *)execution->log->memory->words + snapshot_start(execution->log);
    *job = snapshot->job;
    job->spirv.bytes = (const uint8_t *)launch->pipeline->module->words;
    if (launch->grid.indirect)
        memcpy(job->groups, bytes, sizeof job->groups);
    job->regions.items = allocate(task, job->regions.count, sizeof *job->regions.items);
    for (size_t i = 0; job->regions.items && i < job->regions.count; i++) {
        job->regions.items[i] = snapshot->job.regions.items[i];
        for (enum moment moment = BEFORE; moment <= AFTER; moment++)
            job->regions.items[i].at[moment].bytes =
                snapshot->places[i].at[moment] ? bytes + snapshot->places[i].at[moment] : NULL;
    }
}

static void store_execution(struct task *task, struct layer_device *device, const struct execution *execution,
                            char *finding, struct json *json)
{
    const struct launch *launch = execution->launch;
    struct job job = {.skipped = launch->snapshot ? launch->snapshot->job.skipped
                                                  : "hundreds of dispatches overtook its command buffer"};
    if (!job.skipped && !execution->log)
        job.skipped = "there was no memory for a copy of what it used";
    if (!job.skipped)
        fill_job(task, execution, &job);
    pthread_mutex_lock(&device->lock);
    struct brief name = kernel_name(launch);
    unlock_device(device);
    struct text labels = {0};
    for (const char *at = text_string(&launch->labels); *at; at++)
        text_append(&labels, *at != '\n' ? at : " / ", *at != '\n' ? 1 : at[1] ? 3 : 0);
    job.number = execution->number;
    job.kernel = name.text;
    job.device = device->properties.deviceName;
    job.labels = labels.bytes;
    job.finding = finding;
    if (task_running(task) && job_store(task, session_state()->recording.folder, &job))
        job_write_json(json, &job);
    free(job.regions.items);
    text_free(&labels);
}

void recorder_store(struct spool *spool, struct layer_device *device, struct execution *const *executions,
                    size_t count)
{
    struct spool_state *state = spool->state;
    struct task task = {0};
    struct json json = {0};
    spool_lock(spool);
    for (size_t i = 0; i < count && !*state->error && task_running(&task); i++) {
        struct text finding = {0};
        if (executions[i]->wanted && state->recording.on_finding && !state->finding_recorded)
            describe_first_finding(&task, device, executions[i], &finding);
        if (executions[i]->wanted && (finding.length || !state->recording.on_finding))
            store_execution(&task, device, executions[i], finding.bytes, &json);
        state->finding_recorded = state->finding_recorded || finding.length;
        text_free(&finding);
    }
    if (json.text.length && task_running(&task))
        recording_append(&task, state->recording.folder, &json);
    spool_unlock(spool);
    text_free(&json.text);
    session_check(&task);
}
