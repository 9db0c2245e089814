/* Turns a kernel and the options of `run` into a job, with a region for each buffer that the kernel uses, and
 * runs it. */
#include "gpu/run/run.h"

#include "gpu/run/limits.h"
#include "gpu/run/traced_run.h"

/* ---- Making the job ---- */

static struct run_buffer *buffer_for(const struct run_options *options, uint32_t set, uint32_t binding)
{
    for (size_t i = 0; i < options->buffer_count; i++)
        if (options->buffers[i].set == set && options->buffers[i].binding == binding)
            return &options->buffers[i];
    return NULL;
}

/* Returns the buffer that the user gave for a binding, or fails if it will not do. */
static struct run_buffer *require_buffer(struct task *task, const struct run_options *options,
                                         const struct binding *binding, const struct resource *resource)
{
    struct run_buffer *given = buffer_for(options, binding->set, binding->number);
    struct brief id = resource_id(resource);
    struct brief name = resource_text(resource);
    uint64_t least_size = MAX(binding->least_size, 1);

    if (binding->kind == BINDING_OTHER)
        task_fail(task, GPUTRACE_E_INVALID,
                  "%s is an image, a sampler or an array of buffers; `run` binds only single buffers, so use "
                  "`gputrace record` or the host API",
                  name.text);
    else if (!given)
        task_fail(task, GPUTRACE_E_INVALID,
                  "the kernel uses %s, which is missing: add --buffer %s=FILE or --buffer %s=zeros:BYTES",
                  name.text, id.text, id.text);
    else if (given->size < least_size)
        task_fail(task, GPUTRACE_E_INVALID,
                  "%s needs at least %" PRIu64 " bytes, but its buffer has %" PRIu64, name.text, least_size,
                  given->size);
    else
        return given;
    return NULL;
}

static bool add_binding(struct task *task, const struct run_options *options, const struct binding *binding,
                        struct job *job)
{
    struct resource resource = {
        .set = binding->set,
        .binding = binding->number,
        .count = 1,
        .type = binding->kind == BINDING_UNIFORM ? RESOURCE_UNIFORM : RESOURCE_STORAGE,
        .scalar = binding->element,
        .fp8 = binding->fp8,
        .reads = binding->reads,
        .region = (uint32_t)job->regions.count,
    };
    snprintf(resource.name, sizeof resource.name, "%s", binding->name);
    struct run_buffer *given = require_buffer(task, options, binding, &resource);
    if (!given)
        return false;

    given->element = binding->element;
    resource.writes = binding->writes || given->read_back;
    resource.range = given->size;
    resource.layout = given->layout;
    resource.poisoned = !given->bytes && given->fill == POISON_WORD;
    struct region region = {.size = given->size, .at[BEFORE].bytes = given->bytes, .fill = given->fill};
    return LIST_PUSH(task, &job->resources, resource) && LIST_PUSH(task, &job->regions, region);
}

/* Reads the kernel's interface, which also gives the options' specialisation constants their values,
 * and the job its name. */
static bool add_bindings(struct task *task, const struct kernel *kernel, struct run_options *options,
                         struct job *job)
{
    struct kernel_interface interface;
    spirv_reflect(task, kernel->spirv.bytes, kernel->spirv.size, NULL, &options->specialisations, &interface);
    for (size_t i = 0; i < interface.bindings.count && task_running(task); i++)
        if (interface.bindings.items[i].kind != BINDING_DEBUG)
            add_binding(task, options, &interface.bindings.items[i], job);
    if (options->push_size < interface.push_size)
        task_fail(task, GPUTRACE_E_INVALID,
                  "the kernel has %" PRIu64
                  " bytes of push constants, but --push gives %zu: list them, as in --push u32:5,f32:0.5",
                  interface.push_size, options->push_size);
    if (task_running(task))
        job->kernel =
            copy_string(task, names_its_kernel(interface.entry_point) ? interface.entry_point : kernel->name);
    kernel_interface_free(&interface);
    return task_running(task);
}

static bool make_job(struct task *task, const struct kernel *kernel, struct run_options *options,
                     struct job *job)
{
    if (!add_bindings(task, kernel, options, job))
        return false;
    for (size_t at = 0; at < options->push_size; at += sizeof(uint32_t))
        (void)LIST_PUSH(task, &job->push, load_u32((const char *)options->push + at));
    for (size_t i = 0; i < options->specialisations.count; i++) {
        const struct specialisation *given = &options->specialisations.items[i];
        struct specialisation constant = {.id = given->id, .value = given->value};
        (void)LIST_PUSH(task, &job->constants, constant);
    }
    memcpy(job->groups, options->groups, sizeof job->groups);
    job->robustness = DEFAULT_ROBUSTNESS;
    job->pads_buffers = true; /* a file may have any length, and the kernel must reach its last word */
    return task_running(task);
}

/* ---- Running it ---- */

/* Does all that needs no device. Free the job and close the runner even on failure. */
static bool prepare(struct task *task, const struct kernel *kernel, struct run_options *options,
                    struct trace *trace, struct job *job, struct runner *runner)
{
    struct symbols *symbols = trace_add_symbols(task, trace);
    if (!symbols || !symbols_merge(task, symbols, &kernel->symbols, true))
        return false;
    if (!make_job(task, kernel, options, job))
        return false;
    return runner_prepare(task, job, kernel->spirv, &options->run_plan.logging, symbols, runner);
}

/* Moves the results that were asked for to their buffers. */
static void hand_over_results(const struct run_options *options, const struct job *job, uint8_t **results)
{
    FOR_EACH_RESOURCE (resource, job) {
        struct run_buffer *given = buffer_for(options, resource->set, resource->binding);
        if (given && given->read_back) {
            given->result = results[resource->region];
            results[resource->region] = NULL;
        }
    }
}

static void run_on_device(struct runner *runner, struct device *device, const struct run_options *options,
                          struct trace *trace, struct run_report *report)
{
    struct task *task = runner->task;
    if (!check_limits(task, device, &runner->interface, runner->job))
        return;
    trace->device = copy_string(task, device->gpu.properties.deviceName);
    if (runner->logging.only)
        trace->only = copy_string(task, runner->logging.only->text);

    task_begin_phase(task, "running", options->run_plan.repeat);
    uint8_t **results = run_traced(runner, device, &options->run_plan, trace, report);
    if (runner->faults.stray_accesses)
        task_fail(task, GPUTRACE_E_INVALID,
                  "the kernel uses device addresses, such as 0x%" PRIx64
                  ", and `run` has no memory behind them: "
                  "use `gputrace record` on its program, and then `gputrace replay --shader`",
                  runner->faults.first_stray_address);
    else if (results)
        hand_over_results(options, runner->job, results);
    free_results(runner->job, results);
}

struct trace *run_kernel(struct task *task, const struct kernel *kernel, struct run_options *options,
                         struct run_report *report)
{
    struct job job = {0};
    struct runner runner = {0};
    struct device device = {0};
    *report = initial_run_report(&options->run_plan.logging);

    struct trace *trace = trace_create(task, kernel->name);
    if (!trace || !prepare(task, kernel, options, trace, &job, &runner))
        task_blame(task, kernel->name);
    else if (device_open(task, options->device, options->validate, &device))
        run_on_device(&runner, &device, options, trace, report);
    runner_close(&runner);
    device_close(&device);
    job_free(&job);

    if (task_running(task) && trace_seal(task, trace))
        return trace;
    trace_free(trace);
    return NULL;
}
