#include "gpu/run/run.h"

#include "gpu/run/runner.h"

static struct run_buffer *buffer_for(const struct run_options *options, uint32_t set, uint32_t binding)
{
    for (size_t i = 0; i < options->buffer_count; i++)
        if (options->buffers[i].set == set && options->buffers[i].binding == binding)
            return &options->buffers[i];
    return NULL;
}

static bool add_binding(struct task *task, const struct run_options *options, const struct binding *binding,
                        struct job *job)
{
    struct run_buffer *given = buffer_for(options, binding->set, binding->number);
    struct resource resource = {binding->set,
                                binding->number,
                                0,
                                1,
                                binding->kind == BINDING_UNIFORM ? RESOURCE_UNIFORM : RESOURCE_STORAGE,
                                .scalar = binding->element,
                                .reads = binding->reads,
                                .writes = binding->writes,
                                .region = (uint32_t)job->regions.count};
    snprintf(resource.name, sizeof resource.name, "%s", binding->name);
    struct brief id = resource_id(&resource), name = resource_text(&resource);
    if (binding->kind == BINDING_OTHER)
        return task_fail(task, GPUTRACE_E_INVALID,
                         "%s is an image, a sampler or an array of buffers; `run` binds only single "
                         "buffers, so use `gputrace record` or the host API",
                         name.text);
    if (!given)
        return task_fail(
            task, GPUTRACE_E_INVALID,
            "the kernel uses %s, which is missing: add --buffer %s=FILE or --buffer %s=zeros:BYTES",
            name.text, id.text, id.text);
    if (given->size < MAX(binding->least_size, 1))
        return task_fail(task, GPUTRACE_E_INVALID,
                         "%s needs at least %" PRIu64 " bytes, but its buffer has %" PRIu64, name.text,
                         MAX(binding->least_size, 1), given->size);
    given->element = binding->element;
    resource.range = given->size;
    resource.layout = given->layout;
    resource.poisoned = !given->bytes && given->fill == POISON_WORD;
    resource.writes |= given->read_back;
    return LIST_PUSH(task, &job->resources, resource) &&
           LIST_PUSH(task, &job->regions,
                     (struct region){given->size, .at[BEFORE].bytes = given->bytes, .fill = given->fill});
}

static bool describe_job(struct task *task, const struct kernel *kernel, struct run_options *options,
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
    kernel_interface_free(&interface);
    for (size_t at = 0; at < options->push_size; at += sizeof(uint32_t))
        (void)LIST_PUSH(task, &job->push, load_u32((const char *)options->push + at));
    for (size_t i = 0; i < options->specialisations.count; i++)
        (void)LIST_PUSH(task, &job->constants,
                        (struct specialisation){options->specialisations.items[i].id,
                                                .value = options->specialisations.items[i].value});
    memcpy(job->groups, options->groups, sizeof job->groups);
    return task_running(task) && (job->kernel = copy_string(task, kernel->name));
}

static void hand_over_results(const struct run_options *options, const struct job *job, uint8_t **results)
{
    FOR_EACH_RESOURCE (resource, job) {
        struct run_buffer *given = buffer_for(options, resource->set, resource->binding);
        if (results && given && given->read_back) {
            given->result = results[resource->region];
            results[resource->region] = NULL;
        }
    }
    free_results(job, results);
}

struct trace *run_kernel(struct task *task, const struct kernel *kernel, struct run_options *options,
                         struct run_report *report)
{
    const struct logging *logging = &options->exercise.logging;
    struct job job = {0};
    struct runner runner = {0};
    struct device device = {0};
    struct trace *trace = trace_create(task, kernel->name);
    struct symbols *symbols = trace ? trace_add_symbols(task, trace) : NULL;
    *report = (struct run_report){.max_entries = logging->max_entries, .only_error_offset = SIZE_MAX};
    if (!symbols || !symbols_merge(task, symbols, &kernel->symbols, true) ||
        !describe_job(task, kernel, options, &job) ||
        !runner_prepare(task, &job, kernel->spirv, logging, symbols, &runner)) {
        task_blame(task, kernel->name);
    } else if (device_open(task, options->device, options->validate, &device) &&
               check_limits(task, &device, &runner.interface, &job)) {
        trace->device = copy_string(task, device.link.properties.deviceName);
        trace->only = logging->only ? copy_string(task, logging->only->text) : NULL;
        task_begin_phase(task, "running", options->exercise.repeat);
        hand_over_results(options, &job, exercise_job(&runner, &device, &options->exercise, trace, report));
    }
    runner_close(&runner);
    device_close(&device);
    job_free(&job);
    if (task_running(task) && trace_seal(task, trace))
        return trace;
    trace_free(trace);
    return NULL;
}
