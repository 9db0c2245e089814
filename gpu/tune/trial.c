/* A variant may hang or crash the driver, so only child processes ever touch the device. Each trial forks
 * one, which reports through shared memory and is ended by an alarm if it takes too long. */
#include "gpu/tune/trial.h"

#include "gpu/run/limits.h"
#include "gpu/run/runner.h"
#include "gpu/tune/variant.h"
#include "trace/base/clock.h"
#include "trace/recording/compare.h"
#include "trace/recording/outputs.h"
#include "trace/report/mismatch_report.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

/* A variant always gets the least samples. It gets the usual number unless that takes long, and then more for
 * as long as that is quick. */
enum { LEAST_SAMPLES = 3, USUAL_SAMPLES = 7, MOST_SAMPLES = 101 };
#define LONG_SECONDS  1.0
#define QUICK_SECONDS 0.05

#define LONGEST_TIMEOUT 1e8 /* seconds, which any time_t holds */

struct child_report {
    struct trial trial;
    gputrace_error error;
    bool finished; /* it did not crash or time out */

    /* These come only from the first run of the recorded kernel. */
    struct device_summary device;
    bool poison_works;
    uint32_t bad_loads, bad_stores;
};

/* What a child is to do. */
struct errand {
    const char *config; /* NULL for the first run of the recorded kernel */
    bool checks_bounds;
};

/* Returns zeroed memory that children share, or NULL. */
static void *allocate_shared(struct task *task, size_t size)
{
    void *block = mmap(NULL, MAX(size, 1), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (block != MAP_FAILED)
        return block;
    task_out_of_memory(task);
    return NULL;
}

static int compare_doubles(const void *a, const void *b)
{
    double first = *(const double *)a;
    double second = *(const double *)b;
    if (first < second)
        return -1;
    return first > second ? 1 : 0;
}

double median_of(double *values, size_t count)
{
    if (count == 0)
        return 0;
    qsort(values, count, sizeof *values, compare_doubles);
    return (values[count / 2] + values[(count - 1) / 2]) / 2;
}

/* ---- In the child ---- */

static uint8_t **run_from(struct runner *runner, const struct job *inputs)
{
    double seconds;
    return runner_dispatch(runner, inputs, &seconds) ? runner_results(runner) : NULL;
}

/* Runs once from a job's inputs, and returns whether that gives its outputs. If not, the trial says why. */
static bool reproduces(struct runner *runner, const struct job *job, const struct tolerance *tolerance,
                       struct trial *trial)
{
    uint8_t **results = run_from(runner, job);
    if (!results)
        return false;
    struct mismatch mismatch;
    verify_results(job, results, tolerance, &mismatch);
    free_results(job, results);
    if (mismatch.differing == 0)
        return true;

    struct text text = {0};
    describe_mismatch(&mismatch, "here", "recorded", &text);
    snprintf(trial->note, sizeof trial->note, "%s", text_string(&text));
    trial->status = TRIAL_WRONG;
    text_free(&text);
    return false;
}

static bool wants_another_sample(size_t count, double seconds_so_far)
{
    if (count < LEAST_SAMPLES)
        return true;
    if (count < USUAL_SAMPLES)
        return seconds_so_far <= LONG_SECONDS;
    return count < MOST_SAMPLES && seconds_so_far <= QUICK_SECONDS;
}

/* Returns the median time in milliseconds. The runner must have been warmed up by an earlier dispatch. */
static double measure(struct runner *runner)
{
    double samples[MOST_SAMPLES];
    size_t count = 0;
    double start = seconds_now();
    while (wants_another_sample(count, seconds_now() - start) &&
           runner_dispatch(runner, runner->job, &samples[count]))
        count++;
    return 1e3 * median_of(samples, count);
}

/* It is verified both before it is timed and after, the second time from poisoned outputs if it can be. */
static void try_variant(struct runner *runner, const struct testbed *testbed, struct trial *trial)
{
    const struct tolerance *tolerance = &testbed->options->tolerance;
    bool is_right = reproduces(runner, runner->job, tolerance, trial);
    if (task_running(runner->task))
        trial->ms = measure(runner);
    if (is_right)
        reproduces(runner, testbed->poison_works ? &testbed->poisoned : runner->job, tolerance, trial);
}

static struct device_summary summarise_device(const struct device *device)
{
    const VkPhysicalDeviceProperties *properties = &device->gpu.properties;
    struct device_summary summary = {
        .max_group_threads = properties->limits.maxComputeWorkGroupInvocations,
        .subgroup_sizes = device->features.subgroup_sizes,
    };
    memcpy(summary.name, properties->deviceName, sizeof summary.name);
    memcpy(summary.max_group_size, properties->limits.maxComputeWorkGroupSize, sizeof summary.max_group_size);
    return summary;
}

static bool overlap(const struct resource *a, const struct resource *b)
{
    return a->region == b->region && a->offset < b->offset + b->range && b->offset < a->offset + a->range;
}

/* Whether the kernel writes it, and reads it neither as itself nor by another name. */
static bool is_pure_output(const struct job *job, const struct resource *resource)
{
    if (!resource->writes || resource->region == NO_REGION)
        return false;
    FOR_EACH_RESOURCE (other, job)
        if (other->reads && overlap(resource, other))
            return false;
    return true;
}

/* Poisons the pure outputs of the shared job, runs the recorded kernel from there, and stores its results in
 * that job. Returns whether there were any, and the results match the recording but for what stayed poison.
 */
static bool fill_in_poisoned_job(struct runner *runner, const struct testbed *testbed)
{
    const struct job *poisoned = &testbed->poisoned;
    bool has_poison = false;
    FOR_EACH_RESOURCE (resource, runner->job) {
        if (is_pure_output(runner->job, resource) &&
            poisoned->regions.items[resource->region].at[AFTER].bytes) {
            poison_resource(poisoned, resource);
            has_poison = true;
        }
    }

    uint8_t **results = has_poison ? run_from(runner, poisoned) : NULL;
    if (!results)
        return false;
    for (size_t i = 0; i < poisoned->regions.count; i++) {
        const struct region *region = &poisoned->regions.items[i];
        if (results[i] && region->at[AFTER].bytes)
            memcpy((void *)region->at[AFTER].bytes, results[i], region->size);
    }

    struct mismatch mismatch;
    verify_results(runner->job, results, &testbed->options->tolerance, &mismatch);
    free_results(poisoned, results);
    return mismatch.differing == 0;
}

static void try_recorded(struct runner *runner, const struct testbed *testbed, struct child_report *report)
{
    report->device = summarise_device(runner->device);
    if (reproduces(runner, runner->job, &testbed->options->tolerance, &report->trial))
        report->poison_works = fill_in_poisoned_job(runner, testbed);
}

static void set_alarm(double timeout)
{
    double seconds = MIN(timeout, LONGEST_TIMEOUT);
    struct itimerval timer = {.it_value.tv_sec = (time_t)seconds};
    timer.it_value.tv_usec = (suseconds_t)(1e6 * (seconds - (double)timer.it_value.tv_sec));
    signal(SIGALRM, SIG_DFL);
    setitimer(ITIMER_REAL, &timer, NULL);
}

static bool open_runner(struct task *task, struct job *job, bool checks_indices, struct device *device,
                        struct runner *runner)
{
    const struct logging off = {.off = true};
    struct input spirv = {.bytes = job->spirv.bytes, .size = job->spirv_size};
    struct run_report unused = {0};
    if (!runner_prepare(task, job, spirv, &off, NULL, runner))
        return false;

    /* A variant is timed as its program would run it. While it may be out of bounds, the device is robust
     * too. */
    runner->checks_indices = checks_indices;
    if (!device_set_robustness(task, device,
                               checks_indices ? job->robustness | DEFAULT_ROBUSTNESS : job->robustness))
        return false;
    if (!check_limits(task, device, &runner->interface, job))
        return false;
    return runner_open(runner, device, &unused);
}

/* Runs a job once with its indices checked. Its outputs cannot tell: a robust device drops a store that is
 * out of bounds, and any other lets it land on something else. The job also learns which of its addressed
 * buffers it does not read. */
static struct faults find_faults(struct task *task, struct job *job, struct device *device)
{
    struct runner runner;
    double seconds;
    bool has_run = open_runner(task, job, true, device, &runner) && runner_dispatch(&runner, job, &seconds);
    if (has_run && uses_addresses(runner.interface.addresses))
        guard_buffer_find_unread(task, &device->gpu, &runner.guard_buffer, job);
    struct faults faults = runner.faults;
    runner_close(&runner);
    return faults;
}

/* If it does not, the report's trial says how. The recorded kernel sets the standard for indices. */
static bool stays_in_bounds(struct task *task, const struct testbed *testbed, struct errand errand,
                            struct job *job, struct device *device, struct child_report *report)
{
    struct faults faults = find_faults(task, job, device);
    report->bad_loads = faults.loads.count;
    report->bad_stores = faults.stores.count;
    if (!errand.config || faults.loads.count <= testbed->bad_loads)
        faults.loads.count = 0;
    if (!errand.config || faults.stores.count <= testbed->bad_stores)
        faults.stores.count = 0;
    if (faults.loads.count == 0 && faults.stores.count == 0 && faults.stray_accesses == 0)
        return task_running(task);

    struct text text = {0};
    describe_faults(&faults, &text);
    if (errand.config)
        snprintf(report->trial.note, sizeof report->trial.note, "it makes %s", text_string(&text));
    else
        task_fail(task, GPUTRACE_E_INVALID, "it makes %s", text_string(&text));
    report->trial.status = TRIAL_WRONG;
    text_free(&text);
    return false;
}

static void try_job(struct task *task, const struct testbed *testbed, struct errand errand, struct job *job,
                    struct child_report *report)
{
    struct device device;
    if (!device_open(task, testbed->options->device, testbed->options->validate, &device))
        return;
    if (errand.checks_bounds && !stays_in_bounds(task, testbed, errand, job, &device, report))
        return;

    struct runner runner;
    set_alarm(testbed->options->timeout); /* the check does not count against it */
    if (!open_runner(task, job, false, &device, &runner))
        return;
    if (errand.config)
        try_variant(&runner, testbed, &report->trial);
    else
        try_recorded(&runner, testbed, report);
}

/* Nothing is freed, since the process ends. */
static _Noreturn void run_as_child(const struct testbed *testbed, struct errand errand,
                                   struct child_report *report)
{
    struct task task = {0};
    struct variant variant;
    set_alarm(testbed->options->timeout);
    dup2(STDERR_FILENO, STDOUT_FILENO); /* a driver that prints must not spoil our output */

    if (variant_build(&task, testbed->subject, errand.config ? cJSON_Parse(errand.config) : NULL, &variant))
        try_job(&task, testbed, errand, &variant.job, report);
    report->error = task.error;
    report->finished = true;
    _exit(0);
}

/* ---- In the parent ---- */

/* Makes the report's trial say why, if the child failed, crashed or timed out. `status` is from waitpid(). */
static void explain_failure(struct child_report *report, int status, double timeout)
{
    if (report->finished && report->error.status == GPUTRACE_OK)
        return;

    struct trial *trial = &report->trial;
    bool timed_out = WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM;
    *trial = (struct trial){.status = timed_out ? TRIAL_TIMEOUT : TRIAL_FAILED};
    if (report->finished)
        snprintf(trial->note, sizeof trial->note, "%.250s", report->error.message);
    else if (timed_out)
        snprintf(trial->note, sizeof trial->note, "it took over %g s: see --timeout", timeout);
    else
        snprintf(trial->note, sizeof trial->note, "the driver crashed (%s)",
                 WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it exited");
}

static bool run_child(struct task *task, const struct testbed *testbed, struct errand errand,
                      struct child_report *report)
{
    struct child_report *shared = allocate_shared(task, sizeof *shared);
    if (!shared)
        return false;

    fflush(NULL);
    pid_t child = fork();
    if (child == 0)
        run_as_child(testbed, errand, shared);
    if (child < 0)
        task_fail(task, GPUTRACE_E_IO, "cannot start a trial: %s", strerror(errno));
    int status = 0;
    while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;

    *report = *shared;
    munmap(shared, sizeof *shared);
    explain_failure(report, status, testbed->options->timeout);
    return task_running(task);
}

static bool run_config(struct task *task, const struct testbed *testbed, bool checks_bounds,
                       struct trial *trial)
{
    assert(trial->config);
    struct child_report report;
    if (!run_child(task, testbed, (struct errand){trial->config, checks_bounds}, &report))
        return false;
    report.trial.config = trial->config;
    *trial = report.trial;
    return true;
}

bool run_trial(struct task *task, const struct testbed *testbed, struct trial *trial)
{
    return run_config(task, testbed, true, trial);
}

bool repeat_trial(struct task *task, const struct testbed *testbed, struct trial *trial)
{
    return run_config(task, testbed, false, trial);
}

/* Moves a region that the kernel can write into shared memory, where the first child can poison it and store
 * its results. On failure the region has no bytes for afterwards, so nothing is unmapped for it. */
static void share_region(struct task *task, struct region *region)
{
    uint8_t *before_and_after = allocate_shared(task, MOMENTS * region->size);
    if (!before_and_after) {
        region->at[AFTER].bytes = NULL;
        return;
    }
    memcpy(before_and_after, region->at[BEFORE].bytes, region->size);
    region->at[BEFORE].bytes = before_and_after;
    region->at[AFTER].bytes = before_and_after + region->size;
}

bool testbed_open(struct task *task, const struct subject_kernel *subject, const struct tune_options *options,
                  struct testbed *testbed)
{
    *testbed = (struct testbed){.subject = subject, .options = options};
    struct job *poisoned = &testbed->poisoned;
    if (!job_copy_regions(task, subject->job, poisoned))
        return false;
    for (size_t i = 0; i < poisoned->regions.count; i++)
        if (poisoned->regions.items[i].at[AFTER].bytes)
            share_region(task, &poisoned->regions.items[i]);

    struct child_report report;
    if (!task_running(task) || !run_child(task, testbed, (struct errand){.checks_bounds = true}, &report))
        return false;
    testbed->device = report.device;
    testbed->poison_works = report.poison_works;
    testbed->bad_loads = report.bad_loads;
    testbed->bad_stores = report.bad_stores;

    if (report.trial.status == TRIAL_WRONG)
        return task_fail(
            task, GPUTRACE_E_INVALID,
            "the recorded kernel itself gives other results here (%s): allow for that with --atol or --rtol",
            report.trial.note);
    if (report.trial.status != TRIAL_VERIFIED)
        return task_fail(task, GPUTRACE_E_DEVICE, "the recorded kernel does not run: %s", report.trial.note);
    return true;
}

bool testbed_sees_work(const struct testbed *testbed)
{
    const struct job *job = testbed->subject->job;
    for (size_t i = 0; i < job->regions.count; i++)
        if (region_changed(&job->regions.items[i]))
            return true;
    return testbed->poison_works;
}

void testbed_close(struct testbed *testbed)
{
    for (size_t i = 0; i < testbed->poisoned.regions.count; i++) {
        const struct region *region = &testbed->poisoned.regions.items[i];
        if (region->at[AFTER].bytes)
            munmap((void *)region->at[BEFORE].bytes, MOMENTS * region->size);
    }
    free(testbed->poisoned.regions.items);
}
