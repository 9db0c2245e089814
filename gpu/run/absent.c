/* Stands in for run.c and capture.c where the Vulkan headers are missing, so that everything that reads
 * traces still builds. */
#include "gpu/capture/capture.h"
#include "gpu/run/run.h"

struct trace *run_kernel(struct task *task, const struct kernel *kernel, struct run_options *options,
                         struct run_report *report)
{
    (void)kernel;
    *report = (struct run_report){.max_entries = options->max_entries, .only_error_offset = SIZE_MAX};
    task_fail(task, GPUTRACE_E_DEVICE,
              "no Vulkan device: this gputrace was built without the Vulkan and SPIR-V headers");
    return NULL;
}

bool capture_program(struct task *task, const struct capture_options *options, struct capture_report *report)
{
    (void)options;
    (void)report;
    return task_fail(task, GPUTRACE_E_DEVICE,
                     "this gputrace was built without the Vulkan and SPIR-V headers");
}
