/* Stands in for everything that needs Vulkan, in a build without its headers, so that what only reads traces
 * still builds. Each function fails as it would on a machine with no device. */
#include "gpu/bisect/bisect.h"
#include "gpu/capture/session/capture.h"
#include "gpu/run/kernel_sources.h"
#include "gpu/run/replay.h"
#include "gpu/run/rescue.h"
#include "gpu/run/run.h"
#include "gpu/spirv/show/held_types.h"
#include "gpu/spirv/show/kernel_text.h"
#include "gpu/spirv/steps/read_program.h"
#include "gpu/tune/tune.h"
#include "gpu/vulkan/inventory.h"

static bool fail_absent(struct task *task)
{
    return task_fail(task, GPUTRACE_E_DEVICE,
                     "no Vulkan device: this gputrace was built without the Vulkan and SPIR-V headers");
}

static bool fail_to_parse(struct task *task)
{
    return task_fail(
        task, GPUTRACE_E_INVALID,
        "this gputrace was built without the SPIR-V headers, so it cannot read a kernel: save it "
        "with -o FILE.spv, and give that to spirv-dis");
}

bool read_kernel_sources(struct task *task, const void *bytes, size_t size, struct symbols *files)
{
    (void)bytes;
    (void)size;
    (void)files;
    return fail_to_parse(task);
}

bool disassemble_kernel(struct task *task, const void *bytes, size_t size, struct text *out,
                        struct brief *fallback)
{
    (void)bytes;
    (void)size;
    (void)out;
    (void)fallback;
    return fail_to_parse(task);
}

/* Findings are shown with no instructions around them. */
bool add_kernel_listings(struct task *task, struct trace *trace)
{
    (void)trace;
    return task_running(task);
}

/* The kernel cannot be run, so it cannot be recorded either. */
bool embed_kernel_sources(struct task *task, struct kernel *kernel)
{
    (void)kernel;
    return task_running(task);
}

/* Buffers of integers are then compared exactly. */
bool infer_held_types(struct task *task, struct job *job)
{
    (void)job;
    return task_running(task);
}

struct steps *open_steps(struct task *task, const struct trace *trace, const struct dispatch *dispatch)
{
    (void)trace;
    (void)dispatch;
    task_fail(task, GPUTRACE_E_INVALID,
              "this gputrace was built without the SPIR-V headers, so it cannot read steps");
    return NULL;
}

bool bisect_recording(struct task *task, const struct recording *recording,
                      const struct bisect_options *options, struct bisection *bisection,
                      struct stepped_job stepped[2])
{
    (void)recording;
    (void)options;
    (void)bisection;
    (void)stepped;
    return fail_absent(task);
}

struct trace *run_kernel(struct task *task, const struct kernel *kernel, struct run_options *options,
                         struct run_report *report)
{
    (void)kernel;
    *report = initial_run_report(&options->run_plan.logging);
    fail_absent(task);
    return NULL;
}

struct trace *rescue_take(struct rescue *rescue)
{
    (void)rescue;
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

bool capture_find_layer(struct task *task, struct path *layer)
{
    (void)layer;
    return task_fail(task, GPUTRACE_E_DEVICE,
                     "this gputrace was built without the Vulkan headers, so it has no layer");
}

bool take_inventory(struct task *task, const char *wanted, struct inventory *inventory)
{
    (void)wanted;
    (void)inventory;
    return fail_absent(task);
}

bool tune_job(struct task *task, struct job *job, const struct tune_options *options, struct tuning *tuning)
{
    (void)job;
    (void)options;
    (void)tuning;
    return fail_absent(task);
}
