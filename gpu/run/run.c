#include "gpu/run/pipeline.h"
#include "gpu/spirv/rewrite.h"
#include "gpu/vulkan/debug_buffer.h"
#include "gpu/vulkan/device.h"
#include "trace/base/clock.h"
#include "trace/format/readers.h"
#include "trace/query/only.h"

enum { DEFAULT_BINDING = 30 };

struct runner {
    struct task *task;
    const struct kernel *kernel;
    struct run_options *options;
    struct run_report *report;
    struct kernel_interface interface;
    struct rewritten rewritten;
    struct input spirv; /* the kernel's, or the rewritten words */
    struct device device;
    struct debug_buffer debug;
    struct gpu_buffer *buffers; /* one for each binding */
    struct pipeline pipeline;
    struct trace *trace;
};

struct run_buffer *buffer_for(const struct run_options *options, const struct binding *binding)
{
    for (size_t i = 0; binding->kind != BINDING_DEBUG && i < options->buffer_count; i++)
        if (options->buffers[i].set == binding->set && options->buffers[i].binding == binding->number)
            return &options->buffers[i];
    return NULL;
}

static bool check_binding(const struct runner *runner, const struct binding *binding)
{
    struct run_buffer *given = buffer_for(runner->options, binding);
    struct brief id = binding->set ? brief("%" PRIu32 ":%" PRIu32, binding->set, binding->number)
                                   : brief_unsigned(binding->number);
    struct brief name = *binding->name ? brief("%s (%.60s)", id.text, binding->name) : id;
    if (binding->kind == BINDING_OTHER)
        return task_fail(runner->task, GPUTRACE_E_INVALID,
                         "binding %s is an image, a sampler or an array of buffers; `run` binds only single "
                         "buffers, so use the host API",
                         name.text);
    if (binding->kind == BINDING_DEBUG)
        return true;
    if (!given)
        return task_fail(
            runner->task, GPUTRACE_E_INVALID,
            "the kernel uses binding %s, which is missing: add --buffer %s=FILE or --buffer %s=zeros:BYTES",
            name.text, id.text, id.text);
    given->element = binding->element;
    return given->size >= MAX(binding->least_size, 1) ||
           task_fail(runner->task, GPUTRACE_E_INVALID,
                     "binding %s needs at least %" PRIu64 " bytes, but its buffer has %" PRIu64, name.text,
                     MAX(binding->least_size, 1), given->size);
}

static bool check_inputs(const struct runner *runner)
{
    const struct kernel_interface *interface = &runner->interface;
    for (size_t i = 0; i < interface->bindings.count; i++)
        if (!check_binding(runner, &interface->bindings.items[i]))
            return false;
    return runner->options->push_size >= interface->push_size ||
           task_fail(runner->task, GPUTRACE_E_INVALID,
                     "the kernel has %" PRIu64
                     " bytes of push constants, but --push gives %zu: list them, as in --push u32:5,f32:0.5",
                     interface->push_size, runner->options->push_size);
}

/* Where the kernel has the debug buffer already, or else the first free binding from the usual one on. */
static struct binding place_for_debug_buffer(const struct kernel_interface *kernel)
{
    struct binding place = {.number = DEFAULT_BINDING, .kind = BINDING_DEBUG, .name = ""};
    for (size_t i = 0; i < kernel->bindings.count; i++) {
        const struct binding *binding = &kernel->bindings.items[i];

        place.number = binding->set == 0 ? MAX(place.number, binding->number + 1) : place.number;
    }
    return find_debug_binding(kernel) ? *find_debug_binding(kernel) : place;
}

static bool instrument(struct runner *runner)
{
    struct binding place = place_for_debug_buffer(&runner->interface);
    struct rewrite_options options = {.set = place.set,
                                      .binding = place.number,
                                      .watch_nan = runner->options->watch_nan,
                                      .unfiltered = !runner->options->only};
    const word_list *words = &runner->rewritten.words;
    if (!spirv_rewrite(runner->task, (const void *)runner->spirv.bytes, runner->spirv.size / sizeof(uint32_t),
                       &runner->interface, &options, runner->trace->symbols.items[0], &runner->rewritten))
        return false;
    if (words->count)
        runner->spirv =
            (struct input){.bytes = (const void *)words->items, .size = words->count * sizeof *words->items};
    return !words->count || runner->rewritten.uses_header ||
           LIST_PUSH(runner->task, &runner->interface.bindings, place);
}

static bool create_debug_buffer(struct runner *runner)
{
    struct link *link = &runner->device.link;
    const struct filter *only = runner->options->only;
    runner->report->max_entries = MIN(runner->options->max_entries, debug_buffer_limit(link));
    if (!debug_buffer_create(runner->task, link, runner->report->max_entries, &runner->debug))
        return false;
    gputrace_buffer_set_grid(runner->debug.header, runner->options->groups, runner->interface.group_size);
    return (!only ||
            only_compile(runner->task, only, runner->trace->symbols.items[0], runner->interface.group_size,
                         runner->debug.header, &runner->report->only_error_offset)) &&
           debug_buffer_clear(runner->task, link, &runner->debug);
}

static bool create_buffers(struct runner *runner)
{
    runner->buffers = allocate(runner->task, runner->interface.bindings.count, sizeof *runner->buffers);
    for (size_t i = 0; i < runner->interface.bindings.count && task_running(runner->task); i++) {
        const struct run_buffer *given = buffer_for(runner->options, &runner->interface.bindings.items[i]);
        if (given)
            buffer_create(runner->task, &runner->device.link, round_up(given->size, 4), &runner->buffers[i]);
        else
            runner->buffers[i] = runner->debug.gpu;
    }
    return task_running(runner->task);
}

static bool load_inputs(struct runner *runner)
{
    struct link *link = &runner->device.link;
    for (size_t i = 0; i < runner->interface.bindings.count && task_running(runner->task); i++) {
        const struct run_buffer *given = buffer_for(runner->options, &runner->interface.bindings.items[i]);
        if (given && buffer_fill(runner->task, link, &runner->buffers[i], given->fill) && given->bytes)
            buffer_upload(runner->task, link, &runner->buffers[i], given->bytes, given->size);
    }
    return task_running(runner->task);
}

static bool read_outputs(struct runner *runner)
{
    for (size_t i = 0; i < runner->interface.bindings.count && task_running(runner->task); i++) {
        struct run_buffer *given = buffer_for(runner->options, &runner->interface.bindings.items[i]);
        if (given && given->read_back && (given->result = allocate(runner->task, given->size, 1)))
            buffer_download(runner->task, &runner->device.link, &runner->buffers[i], given->result,
                            given->size);
    }
    return task_running(runner->task);
}

static bool begin_trace(struct runner *runner)
{
    struct task *task = runner->task;
    const struct filter *only = runner->options->only;
    struct trace *trace = runner->trace = trace_create(task, runner->kernel->name);
    struct symbols *symbols = trace ? trace_add_symbols(task, trace) : NULL;
    return symbols && symbols_merge(task, symbols, &runner->kernel->symbols, true) &&

           (!only || (trace->only = copy_string(task, only->text)));
}

static bool collect(struct runner *runner)
{
    struct trace *trace = runner->trace;
    struct harvest harvest;
    if (debug_buffer_harvest(runner->task, &runner->device.link, &runner->debug, &harvest) &&
        raw_add_dispatch(runner->task, trace, trace->symbols.items[0], harvest.bytes, harvest.size, true)) {
        LIST_LAST(&trace->dispatches)->geometry.subgroup_size = runner->device.link.subgroup_size;
        LIST_LAST(&trace->dispatches)->kernel = copy_string(runner->task, runner->kernel->name);
    }
    free(harvest.bytes);
    return task_running(runner->task);
}

static bool dispatch_all(struct runner *runner)
{
    struct link *link = &runner->device.link;
    struct run_report *report = runner->report;
    double start = seconds_now();
    task_begin_phase(runner->task, "running", runner->options->repeat);
    if (!pipeline_create(runner->task, link, &runner->spirv, &runner->interface, runner->options,
                         runner->buffers, &runner->pipeline))
        return false;
    for (uint32_t i = 0; i < runner->options->repeat && load_inputs(runner); i++) {
        double before = seconds_now();
        if (!pipeline_dispatch(runner->task, link, &runner->pipeline, runner->options))
            return false;
        double after = seconds_now();
        report->first_seconds = i == 0 ? after - start : report->first_seconds;
        report->best_seconds = i == 0 ? after - before : MIN(report->best_seconds, after - before);
        collect(runner);
        task_advance(runner->task, 1);
    }
    return task_running(runner->task);
}

static void release(struct runner *runner)
{
    struct link *link = &runner->device.link;
    pipeline_destroy(link, &runner->pipeline);
    for (size_t i = 0; runner->buffers && i < runner->interface.bindings.count; i++)
        if (runner->interface.bindings.items[i].kind != BINDING_DEBUG)
            buffer_destroy(link, &runner->buffers[i]);
    buffer_destroy(link, &runner->debug.gpu);
    device_close(&runner->device);
    kernel_interface_free(&runner->interface);
    free(runner->buffers);
    free(runner->rewritten.words.items);
}

struct trace *run_kernel(struct task *task, const struct kernel *kernel, struct run_options *options,
                         struct run_report *report)
{
    struct runner runner = {
        .task = task, .kernel = kernel, .options = options, .report = report, .spirv = kernel->spirv};
    *report = (struct run_report){.max_entries = options->max_entries, .only_error_offset = SIZE_MAX};
    if (!spirv_reflect(task, kernel->spirv.bytes, kernel->spirv.size, NULL, &options->specialisations,
                       &runner.interface) ||
        !check_inputs(&runner) || !begin_trace(&runner) || !instrument(&runner))
        task_blame(task, kernel->name);
    else if (device_open(task, options->device, options->validate, &runner.interface, &runner.device) &&
             check_limits(task, &runner.device.link, &runner.interface, options) &&
             create_debug_buffer(&runner) && create_buffers(&runner) &&
             (runner.trace->device = copy_string(task, runner.device.link.properties.deviceName)) &&
             dispatch_all(&runner) && read_outputs(&runner))
        trace_seal(task, runner.trace);
    release(&runner);
    if (task_running(task))
        return runner.trace;
    trace_free(runner.trace);
    return NULL;
}
