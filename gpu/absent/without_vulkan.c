/* Stands in for everything that needs Vulkan, in a build without its headers, so that what only reads traces
 * still builds. Each function fails as it would on a machine with no device. */
#include "gpu/capture/session/capture.h"
#include "gpu/run/replay.h"
#include "gpu/run/run.h"
#include "gpu/tune/tune.h"

static bool fail_absent(struct task *task)
{
    return task_fail(task, GPUTRACE_E_DEVICE,
                     "no Vulkan device: this gputrace was built without the Vulkan and SPIR-V headers");
}

struct trace *run_kernel(struct task *task, const struct kernel *kernel, struct run_options *options,
                         struct run_report *report)
{
    (void)kernel;
    *report = initial_run_report(&options->run_plan.logging);
    fail_absent(task);
    return NULL;
}

struct trace *replay_jobs(struct task *task, const struct recording *recording,
                          const struct replay_options *options, struct replay *replay,
                          struct run_report *report)
{
    (void)recording;
    (void)replay;
    *report = initial_run_report(&options->run_plan.logging);
    fail_absent(task);
    return NULL;
}

bool capture_program(struct task *task, const struct capture_options *options, struct capture_report *report)
{
    (void)options;
    (void)report;
    return fail_absent(task);
}

bool tune_job(struct task *task, struct job *job, const struct tune_options *options, struct tuning *tuning)
{
    (void)job;
    (void)options;
    (void)tuning;
    return fail_absent(task);
}
