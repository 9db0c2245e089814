#include "gpu/run/runner.h"

#include "trace/format/binary/readers.h"
#include "trace/query/only.h"

enum { DEFAULT_BINDING = 30 };

/* ---- Preparing ---- */

static bool suits(const struct binding *binding, const struct resource *resource)
{
    return binding->kind == BINDING_OTHER ||
           resource->type == (binding->kind == BINDING_UNIFORM ? RESOURCE_UNIFORM : RESOURCE_STORAGE);
}

static bool match_binding(struct runner *runner, const struct binding *binding)
{
    bool found = false;
    FOR_EACH_RESOURCE (resource, runner->job) {
        if (resource->set != binding->set || resource->binding != binding->number)
            continue;
        if (binding->kind == BINDING_DEBUG || !suits(binding, resource))
            return task_fail(runner->task, GPUTRACE_E_INVALID,
                             "%s was recorded as a %s, but the kernel takes it for %s",
                             resource_text(resource).text, resource_type_names[resource->type],
                             binding->kind == BINDING_DEBUG ? "its log: define GPUTRACE_BINDING as a free one"
                                                            : "something else");
        if (resource->region != NO_REGION)
            runner->written[resource->region] |= binding->writes || resource->writes;
        found = true;
    }
    return found || binding->kind == BINDING_DEBUG ||
           task_fail(runner->task, GPUTRACE_E_INVALID,
                     "the kernel uses binding %" PRIu32 " of set %" PRIu32
                     ", which the recorded kernel did not, so it was not recorded",
                     binding->number, binding->set);
}

/* Where the kernel has the debug buffer already, or else the first free binding from the usual one on. */
static struct binding place_for_debug_buffer(const struct runner *runner)
{
    struct binding place = {.number = DEFAULT_BINDING, .kind = BINDING_DEBUG, .name = ""};
    FOR_EACH_RESOURCE (resource, runner->job)
        place.number = resource->set == 0 ? MAX(place.number, resource->binding + 1) : place.number;
    return find_debug_binding(&runner->interface) ? *find_debug_binding(&runner->interface) : place;
}

static bool instrument(struct runner *runner)
{
    struct binding place = place_for_debug_buffer(runner);
    struct rewrite_options options = {.set = place.set,
                                      .binding = place.number,
                                      .watches = runner->logging.watches,
                                      .constants = &runner->job->constants,
                                      .unfiltered = !runner->logging.only};
    const word_list *words = &runner->rewritten.words;
    if (!spirv_rewrite(runner->task, (const void *)runner->spirv.bytes, runner->spirv.size / sizeof(uint32_t),
                       &runner->interface, &options, runner->symbols, &runner->rewritten))
        return false;
    if (words->count)
        runner->spirv =
            (struct input){.bytes = (const void *)words->items, .size = words->count * sizeof *words->items};
    return !words->count || runner->rewritten.uses_header ||
           LIST_PUSH(runner->task, &runner->interface.bindings, place);
}

bool runner_prepare(struct task *task, struct job *job, struct input spirv, const struct logging *logging,
                    struct symbols *symbols, struct runner *runner)
{
    *runner = (struct runner){task,           job,
                              *logging,       symbols,
                              .spirv = spirv, .written = allocate(task, job->regions.count, sizeof(bool))};
    if (!runner->written ||
        !spirv_reflect(task, spirv.bytes, spirv.size, job->entry_point, &job->constants, &runner->interface))
        return false;
    for (size_t i = 0; i < runner->interface.bindings.count; i++)
        if (!match_binding(runner, &runner->interface.bindings.items[i]))
            return false;
    if (runner->interface.push_size > job->push.count * sizeof(uint32_t))
        return task_fail(task, GPUTRACE_E_INVALID,
                         "the kernel has %" PRIu64 " bytes of push constants, but %zu were recorded",
                         runner->interface.push_size, job->push.count * sizeof(uint32_t));
    return logging->off || instrument(runner);
}

/* ---- On the device ---- */

static bool create_debug_buffer(struct runner *runner, struct run_report *report)
{
    struct link *link = &runner->device->link;
    const struct binding *place = find_debug_binding(&runner->interface);
    const struct logging *logging = &runner->logging;
    uint32_t *header = runner->debug.header;
    const uint32_t *groups = runner->job->groups;
    uint32_t shadow_words =
        shadow_words_for(runner->rewritten.slab_words, (uint64_t)groups[0] * groups[1] * groups[2],
                         link->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU);
    uint64_t entries = MIN(logging->max_entries, debug_buffer_limit(link) - shadow_words / 4);
    report->max_entries = logging->off ? report->max_entries : entries;
    if (!debug_buffer_create(runner->task, link, place && !logging->off ? entries : 0, shadow_words,
                             &runner->debug))
        return false;
    gputrace_buffer_set_grid(header, runner->job->groups, runner->interface.group_size);
    if (logging->off)
        only_nothing(header);
    else if (logging->only && !only_compile(runner->task, logging->only, runner->symbols,
                                            runner->interface.group_size, header, &report->only_error_offset))
        return false;
    return debug_buffer_clear(runner->task, link, &runner->debug) &&
           (!place ||
            LIST_PUSH(runner->task, &runner->memory.bounds,
                      (struct bound){place->set, place->number, 0, 1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                     .buffer = {runner->debug.gpu.buffer, 0, VK_WHOLE_SIZE}}));
}

bool runner_open(struct runner *runner, struct device *device, struct run_report *report)
{
    runner->device = device;
    if (device->link.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU)
        drop_runtime_fences(&runner->rewritten);
    return job_memory_create(runner->task, &device->link, runner->job, &runner->memory) &&
           create_debug_buffer(runner, report) &&
           pipeline_create(runner->task, device, &runner->spirv, runner->interface.entry_point, runner->job,
                           &runner->memory.bounds, &runner->pipeline);
}

void runner_close(struct runner *runner)
{
    if (runner->device) {
        pipeline_destroy(&runner->device->link, &runner->pipeline);
        job_memory_destroy(&runner->device->link, &runner->memory);
        buffer_destroy(&runner->device->link, &runner->debug.gpu);
    }
    kernel_interface_free(&runner->interface);
    free(runner->rewritten.words.items);
    free(runner->written);
    *runner = (struct runner){0};
}

bool runner_dispatch(struct runner *runner, const struct job *inputs, double *seconds)
{
    for (size_t i = 0; i < inputs->regions.count && task_running(runner->task); i++)
        if (!runner->restored || runner->written[i])
            region_restore(runner->task, &runner->device->link, &inputs->regions.items[i],
                           &runner->memory.regions[i]);
    runner->restored = true;
    return task_running(runner->task) &&
           pipeline_dispatch(runner->task, runner->device, &runner->pipeline, runner->job, seconds);
}

bool runner_collect(struct runner *runner, struct trace *trace)
{
    const struct job *job = runner->job;
    struct harvest harvest;
    if (debug_buffer_harvest(runner->task, &runner->device->link, &runner->debug, &harvest) &&
        raw_add_dispatch(runner->task, trace, runner->symbols, harvest.bytes, harvest.size, true)) {
        struct dispatch *dispatch = LIST_LAST(&trace->dispatches);
        if (job->base[0] | job->base[1] | job->base[2] && dispatch->slot_count) {
            raw_shift_to_base(dispatch, job->base, job->groups);
            geometry_complete(&dispatch->geometry);
        }
        dispatch->geometry.subgroup_size =
            job->subgroup_size ? job->subgroup_size : runner->device->link.subgroup_size;
        dispatch->kernel = copy_string(runner->task, job->kernel);
    }
    free(harvest.bytes);
    return task_running(runner->task);
}

uint8_t **runner_results(struct runner *runner)
{
    const struct job *job = runner->job;
    uint8_t **results = allocate(runner->task, job->regions.count, sizeof *results);
    for (size_t i = 0; results && i < job->regions.count && task_running(runner->task); i++)
        if (runner->written[i])
            results[i] = region_download(runner->task, &runner->device->link, &job->regions.items[i],
                                         &runner->memory.regions[i]);
    if (task_running(runner->task))
        return results;
    free_results(job, results);
    return NULL;
}

void free_results(const struct job *job, uint8_t **results)
{
    for (size_t i = 0; results && i < job->regions.count; i++)
        free(results[i]);
    free(results);
}
