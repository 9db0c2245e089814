/* Takes a runner through all its steps for one dispatch. */
#include "gpu/run/rerun.h"

#include "gpu/run/limits.h"

/* A device that is the CPU is always made robust, since a stray access there would crash this process. */
bool match_robustness(struct task *task, struct device *device, struct kernel_cache *cache,
                      const struct job *job)
{
    unsigned wanted = job->robustness;
    if (context_is_cpu(&device->gpu))
        wanted |= DEFAULT_ROBUSTNESS;
    if (wanted != device->wanted_robustness)
        kernel_cache_clear(&device->gpu, cache);
    return device_set_robustness(task, device, wanted);
}

uint8_t **rerun_job(struct task *task, struct device *device, struct kernel_cache *cache, struct job *job,
                    gputrace_error *refusal)
{
    const struct logging off = {.off = true};
    struct input spirv = {.bytes = job->spirv.bytes, .size = job->spirv_size};
    struct task check = {0};
    struct runner runner = {0};
    uint8_t **results = NULL;
    double seconds;
    if (match_robustness(task, device, cache, job) &&
        runner_prepare(&check, job, spirv, &off, NULL, &runner) &&
        check_limits(&check, device, &runner.interface, job)) {
        runner.task = task;
        runner.cache = cache;
        if (runner_open(&runner, device, &(struct run_report){0}) && runner_dispatch(&runner, job, &seconds))
            results = runner_results(&runner);
    }
    *refusal = check.error;
    runner_close(&runner);
    return results;
}
