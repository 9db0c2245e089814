/* A variant may hang or crash the driver, so only child processes ever touch the device. */
#include "gpu/run/runner.h"
#include "gpu/tune/parts.h"
#include "trace/base/clock.h"
#include "trace/recording/outputs.h"
#include "trace/report/recording_report.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LEAST_SAMPLES = 3, USUAL_SAMPLES = 7, MOST_SAMPLES = 101 };
#define USUAL_SECONDS 0.05
#define LONG_SECONDS  1.0

/* In memory that the child shares. */
struct verdict {
    struct trial trial;
    gputrace_error error;
    struct device_facts device;
    bool poison_works, finished;
};

static void *share(struct task *task, size_t size)
{
    void *block = mmap(NULL, MAX(size, 1), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (block == MAP_FAILED)
        task_out_of_memory(task);
    return block == MAP_FAILED ? NULL : block;
}

/* ---- In the child ---- */

/* Runs once from the inputs. `keep` asks for the results to be copied over those that were expected. */
static bool verifies(struct runner *runner, const struct job *inputs, const struct job *expected,
                     const struct tolerance *tolerance, struct trial *trial, bool keep)
{
    struct mismatch mismatch = {0};
    struct text text = {0};
    uint8_t **results = runner_dispatch(runner, inputs, &(double){0}) ? runner_results(runner) : NULL;
    if (results)
        verify_results(expected, results, tolerance, &mismatch);
    for (size_t i = 0; keep && results && inputs->regions.items && i < inputs->regions.count; i++)
        if (results[i] && inputs->regions.items[i].at[AFTER].bytes)
            memcpy((void *)inputs->regions.items[i].at[AFTER].bytes, results[i],
                   inputs->regions.items[i].size);
    if (mismatch.differing) {
        describe_mismatch(&mismatch, "here", "recorded", &text);
        snprintf(trial->note, sizeof trial->note, "%s", text_string(&text));
        trial->status = TRIAL_WRONG;
    }
    text_free(&text);
    free_results(inputs, results);
    return results && !mismatch.differing;
}

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double median_of(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_doubles);
    return count ? (values[count / 2] + values[(count - 1) / 2]) / 2 : 0;
}

/* The first run was the warm-up. */
static double measure(struct runner *runner)
{
    double samples[MOST_SAMPLES], start = seconds_now();
    size_t count = 0;
    for (; count < MOST_SAMPLES; count++) {
        double allowed = count < LEAST_SAMPLES ? 1e9 : count < USUAL_SAMPLES ? LONG_SECONDS : USUAL_SECONDS;
        if (seconds_now() - start > allowed || !runner_dispatch(runner, runner->job, &samples[count]))
            break;
    }
    return 1e3 * median_of(samples, count);
}

static void try_variant(struct runner *runner, const struct proving_ground *ground, struct trial *trial)
{
    const struct tolerance *tolerance = &ground->options->tolerance;
    bool right = verifies(runner, runner->job, runner->job, tolerance, trial, false);
    trial->ms = task_running(runner->task) ? measure(runner) : 0;
    const struct job *last = ground->has_poisoned ? &ground->poisoned : runner->job;
    if (right)
        verifies(runner, last, last, tolerance, trial, false);
}

static void try_recorded(struct runner *runner, const struct proving_ground *ground, struct verdict *verdict)
{
    const struct link *link = &runner->device->link;
    const struct tolerance *tolerance = &ground->options->tolerance;
    verdict->device =
        (struct device_facts){.max_group_threads = link->properties.limits.maxComputeWorkGroupInvocations,
                              .subgroup_sizes = runner->device->subgroup_sizes};
    memcpy(verdict->device.name, link->properties.deviceName, sizeof verdict->device.name);
    memcpy(verdict->device.max_group_size, link->properties.limits.maxComputeWorkGroupSize,
           sizeof verdict->device.max_group_size);
    if (!verifies(runner, runner->job, runner->job, tolerance, &verdict->trial, false))
        return;
    FOR_EACH_RESOURCE (resource, runner->job)
        if (resource->writes && !resource->reads && resource->region < ground->poisoned.regions.count &&
            ground->poisoned.regions.items &&
            ground->poisoned.regions.items[resource->region].at[AFTER].bytes)
            poison_resource(&ground->poisoned, resource);
    verdict->poison_works =
        verifies(runner, &ground->poisoned, runner->job, tolerance, &(struct trial){0}, true);
}

/* Nothing is freed, since the process ends. `config` is NULL for the first look at the recorded kernel. */
static void be_the_child(const struct proving_ground *ground, const char *config, struct verdict *verdict)
{
    const struct tune_options *options = ground->options;
    struct itimerval limit = {
        .it_value = {(time_t)MIN(options->timeout, 1e8),
                     (suseconds_t)(1e6 * (options->timeout - (double)(uint64_t)MIN(options->timeout, 1e8)))}};
    struct task task = {0};
    struct variant variant;
    struct runner runner;
    struct device device;
    signal(SIGALRM, SIG_DFL);
    setitimer(ITIMER_REAL, &limit, NULL);
    dup2(STDERR_FILENO, STDOUT_FILENO); /* for drivers that print */
    if (variant_build(&task, ground->subject, config ? cJSON_Parse(config) : NULL, &variant) &&
        runner_prepare(&task, &variant.job,
                       (struct input){.bytes = variant.job.spirv.bytes, .size = variant.job.spirv_size},
                       &(struct logging){.off = true}, NULL, &runner) &&
        device_open(&task, options->device, options->validate, &device) &&
        check_limits(&task, &device, &runner.interface, &variant.job) &&
        runner_open(&runner, &device, &(struct run_report){0}))
        config ? try_variant(&runner, ground, &verdict->trial) : try_recorded(&runner, ground, verdict);
    verdict->error = task.error;
    verdict->finished = true;
    _exit(0);
}

/* ---- In the parent ---- */

static bool run_child(struct task *task, const struct proving_ground *ground, const char *config,
                      struct verdict *result)
{
    struct verdict *verdict = share(task, sizeof *verdict);
    int status = 0;
    fflush(NULL);
    pid_t child = verdict ? fork() : -1;
    if (child == 0)
        be_the_child(ground, config, verdict);
    if (child < 0)
        task_fail(task, GPUTRACE_E_IO, "cannot start a trial: %s", strerror(errno));
    while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    if (!verdict)
        return false;
    *result = *verdict;
    munmap(verdict, sizeof *verdict);
    struct trial *trial = &result->trial;
    bool timed_out = WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM;
    if (!result->finished || result->error.status != GPUTRACE_OK) {
        *trial = (struct trial){.status = timed_out ? TRIAL_TIMEOUT : TRIAL_FAILED};
        snprintf(trial->note, sizeof trial->note, "%.250s",
                 result->finished ? result->error.message
                 : timed_out      ? brief("it took over %g s: see --timeout", ground->options->timeout).text
                                  : brief("the driver crashed (%s)",
                                     WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it exited")
                                   .text);
    }
    return task_running(task);
}

bool run_trial(struct task *task, const struct proving_ground *ground, struct trial *trial)
{
    struct verdict verdict;
    if (!run_child(task, ground, trial->config, &verdict))
        return false;
    verdict.trial.config = trial->config;
    *trial = verdict.trial;
    return true;
}

bool ground_open(struct task *task, struct proving_ground *ground)
{
    const struct job *job = ground->subject->job;
    struct job *poisoned = &ground->poisoned;
    struct verdict verdict;
    *poisoned = *job;
    poisoned->regions.items = allocate(task, job->regions.count, sizeof *job->regions.items);
    for (size_t i = 0; poisoned->regions.items && i < job->regions.count; i++) {
        struct region *region = memcpy(&poisoned->regions.items[i], &job->regions.items[i], sizeof *region);
        uint8_t *both = region->at[AFTER].bytes ? share(task, 2 * region->size) : NULL;
        region->at[BEFORE].bytes =
            both ? memcpy(both, region->at[BEFORE].bytes, region->size) : region->at[BEFORE].bytes;
        region->at[AFTER].bytes = both ? both + region->size : NULL;
    }
    if (!task_running(task) || !run_child(task, ground, NULL, &verdict))
        return false;
    ground->device = verdict.device;
    ground->has_poisoned = verdict.poison_works;
    if (verdict.trial.status == TRIAL_WRONG)
        return task_fail(
            task, GPUTRACE_E_INVALID,
            "the recorded kernel itself gives other results here (%s): allow for that with --atol or --rtol",
            verdict.trial.note);
    return verdict.trial.status == TRIAL_VERIFIED ||
           task_fail(task, GPUTRACE_E_DEVICE, "the recorded kernel does not run: %s", verdict.trial.note);
}

void ground_close(struct proving_ground *ground)
{
    for (size_t i = 0; ground->poisoned.regions.items && i < ground->poisoned.regions.count; i++)
        if (ground->poisoned.regions.items[i].at[AFTER].bytes)
            munmap((void *)ground->poisoned.regions.items[i].at[BEFORE].bytes,
                   2 * ground->poisoned.regions.items[i].size);
    free(ground->poisoned.regions.items);
}
