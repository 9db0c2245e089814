/* Puts a prepared kernel and its job on a device, and runs it with a debug buffer and any guards. */
#include "gpu/run/runner.h"

#include "gpu/races/watch_results.h"
#include "gpu/spirv/passes/guards.h"
#include "gpu/vulkan/quirks.h"
#include "gputrace_vulkan.h"
#include "trace/format/binary/raw.h"
#include "trace/model/dispatch_metadata.h"
#include "trace/query/only.h"
#include "trace/report/printer.h"

/* ---- Opening ---- */

/* Writes the grid and the filter into the header that each dispatch will find. */
static bool fill_in_header(struct runner *runner, struct run_report *report)
{
    uint32_t *header = runner->debug.header;
    const uint32_t *group_size = runner->interface.group_size;
    gputrace_buffer_set_grid(header, runner->job->groups, group_size);
    if (runner->logging.off)
        only_nothing(header);
    else if (runner->logging.only)
        return only_compile(runner->task, runner->logging.only, runner->symbols, group_size, header,
                            &report->only_error_offset);
    return true;
}

/* The access log shares the slots of the entries, and stops where only those that were asked for are left. A
 * kernel that logs only its findings needs few, so there the access log may take most of those too. With no
 * access log, it gets no more than its threads could fill, since clearing them takes time. */
static uint64_t choose_capacity(struct runner *runner, uint64_t limit, uint64_t entries,
                                uint32_t *records_limit)
{
    enum { SHARE_FOR_FINDINGS = 8 };
    double threads = runner_threads(runner);
    uint64_t records = slots_for_records(&runner->rewritten.plan, threads < 0x1p53 ? (uint64_t)threads : 0);
    bool logs_inline = runner->rewritten.logs_inline;
    double most = threads * runner->rewritten.slots_per_thread;
    if (!logs_inline && records == 0 && most > 0 && most < (double)entries)
        entries = (uint64_t)most;

    uint64_t capacity = MIN(entries + records, limit);
    uint64_t for_entries = logs_inline ? entries : MIN(entries, capacity / SHARE_FOR_FINDINGS);

    /* Entries advance the log's counter too. Records that are known to fit need no stop before the end. */
    bool all_fit = (double)records == threads * runner->rewritten.plan.records_per_thread &&
                   capacity == entries + records;
    if (all_fit)
        for_entries = 0;
    *records_limit = records ? (uint32_t)(capacity - for_entries) : 0;
    return capacity;
}

/* A kernel that does not log gets a buffer too, with no room, so that it is collected like any other. */
static bool create_debug_buffer(struct runner *runner, struct run_report *report)
{
    struct task *task = runner->task;
    struct gpu_context *gpu = &runner->device->gpu;
    const struct access_plan *plan = &runner->rewritten.plan;
    const uint32_t *groups = runner->job->groups;
    uint64_t group_count = (uint64_t)groups[0] * groups[1] * groups[2];
    uint32_t shadow_words = shadow_words_for(plan->group_shadow_words, group_count, context_is_cpu(gpu));
    if (!job_footprint_create(task, runner->job, plan, &runner->footprint))
        return false;
    uint32_t table_words = runner->footprint.table_words;

    uint64_t capacity = 0;
    uint32_t records_limit = 0;
    if (!runner->logging.off) {
        uint64_t limit =
            debug_buffer_limit(gpu) - (shadow_words + table_words) * sizeof(uint32_t) / SLOT_BYTES;
        report->max_entries = MIN(runner->logging.max_entries, limit);
        if (find_debug_binding(&runner->interface))
            capacity = choose_capacity(runner, limit, report->max_entries, &records_limit);
    }

    struct debug_buffer *debug = &runner->debug;
    enum memory_use use = runner->logging.rescue ? MEMORY_LOG : MEMORY_DEVICE;
    if (!debug_buffer_create(task, gpu, capacity, shadow_words + table_words, use, debug))
        return false;
    debug->header[GPUTRACE_AT_SHADOW_WORDS] = shadow_words;
    debug->header[WATCH_AT_TABLE_WORDS] = table_words;
    debug->header[WATCH_AT_RECORDS_LIMIT] = records_limit;
    if (!fill_in_header(runner, report) || !debug_buffer_clear(task, gpu, debug))
        return false;
    VkDeviceSize table_at = debug->header[GPUTRACE_AT_SIZE] + shadow_words * sizeof(uint32_t);
    return table_words == 0 || buffer_upload(task, gpu, &debug->storage, table_at, runner->footprint.table,
                                             table_words * sizeof(uint32_t));
}

static bool bind_buffer(struct runner *runner, uint32_t set, uint32_t binding,
                        const struct gpu_buffer *buffer)
{
    struct bound_descriptor descriptor = {
        .set = set,
        .binding = binding,
        .count = 1,
        .type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
        .buffer = {.buffer = buffer->buffer, .range = VK_WHOLE_SIZE},
    };
    return LIST_PUSH(runner->task, &runner->memory.descriptors, descriptor);
}

/* Guards the kernel if it needs that, with its buffer after all the others of set 0. */
static bool add_guards(struct runner *runner)
{
    struct task *task = runner->task;
    struct guard_options options = {
        .range_count = uses_addresses(runner->interface.addresses) ? count_address_ranges(runner->job) : 0,
        .checks_indices = runner->checks_indices,
    };
    if (options.range_count == 0 && !options.checks_indices)
        return true;
    if (options.range_count > 0 && !guard_sink_prepare(task, runner->device))
        return false;
    options.sink = runner->device->sink_address;
    for (size_t i = 0; i < runner->memory.descriptors.count; i++)
        if (runner->memory.descriptors.items[i].set == options.set)
            options.binding = MAX(options.binding, runner->memory.descriptors.items[i].binding + 1);

    if (!spirv_guard(task, (const void *)runner->spirv.bytes, runner->spirv.size / sizeof(uint32_t), &options,
                     &runner->guarded))
        return false;
    runner->spirv = words_as_input(&runner->guarded);
    if (!guard_buffer_create(task, &runner->device->gpu, runner->job, &runner->memory, options.range_count,
                             &runner->guard_buffer))
        return false;
    return bind_buffer(runner, options.set, options.binding, &runner->guard_buffer);
}

bool runner_open(struct runner *runner, struct device *device, struct run_report *report)
{
    assert(!runner->device);
    struct task *task = runner->task;
    runner->device = device;
    if (context_is_cpu(&runner->device->gpu))
        drop_runtime_fences(&runner->rewritten);
    if (prefers_rolled_loops(&device->gpu.properties))
        keep_loops_rolled(&runner->rewritten);

    if (!job_memory_create(task, &device->gpu, runner->job, uses_addresses(runner->interface.addresses),
                           &runner->memory))
        return false;
    const struct binding *debug = find_debug_binding(&runner->interface);
    if ((debug || !runner->logging.off) && !create_debug_buffer(runner, report))
        return false;
    if (debug && !bind_buffer(runner, debug->set, debug->number, &runner->debug.storage))
        return false;
    if (!add_guards(runner))
        return false;

    const char *phase = task->phase; /* its progress stays as it is */
    task->phase = "the driver is compiling the kernel";
    runner->pipeline.cache = runner->cache;
    pipeline_create(task, device, &runner->spirv, runner->interface.entry_point, runner->job,
                    &runner->memory.descriptors, &runner->pipeline);
    task->phase = phase;
    return task_running(task);
}

void runner_close(struct runner *runner)
{
    if (runner->device) {
        struct gpu_context *gpu = &runner->device->gpu;
        pipeline_destroy(gpu, &runner->pipeline);
        job_memory_destroy(gpu, &runner->memory);
        debug_buffer_destroy(gpu, &runner->debug);
        buffer_destroy(gpu, &runner->guard_buffer);
    }
    kernel_interface_free(&runner->interface);
    rewritten_free(&runner->rewritten);
    job_footprint_free(&runner->footprint);
    free(runner->isolated.items);
    free(runner->guarded.items);
    free(runner->written);
    *runner = (struct runner){0};
}

/* ---- Running ---- */

bool runner_dispatch(struct runner *runner, const struct job *inputs, double *seconds)
{
    struct task *task = runner->task;
    struct gpu_context *gpu = &runner->device->gpu;
    assert(inputs->regions.count == runner->memory.region_count);
    for (size_t i = 0; i < inputs->regions.count && task_running(task); i++)
        if (!runner->has_inputs || runner->written[i])
            region_restore(task, gpu, &inputs->regions.items[i], &runner->memory.regions[i]);
    if (!task_running(task))
        return false;

    /* A driver for the CPU leaves most of its compiling until the first dispatch. */
    const char *phase = task->phase;
    if (context_is_cpu(&runner->device->gpu) && runner->pipeline.is_new && !runner->has_inputs)
        task->phase = "the driver is compiling and running the kernel";
    runner->has_inputs = true;
    pipeline_dispatch(task, runner->device, &runner->pipeline, runner->job, seconds);
    task->phase = phase;

    if (runner->guard_buffer.buffer && task_running(task))
        guard_buffer_collect(task, gpu, &runner->guard_buffer, &runner->faults);
    return task_running(task);
}

/* Stands for the time of a dispatch that has not ended. */
#define IN_FLIGHT (-1.0)

static void write_labels(struct json *json, const char *labels)
{
    json_open(json, "labels", '[');
    while (*labels) {
        struct span label = next_job_label(&labels);
        struct text text = {0};
        text_append(&text, label.start, label.length);
        json_built(json, NULL, &text);
    }
    json_close(json, ']');
}

static void add_metadata(const struct runner *runner, double seconds,
                         const struct unchecked_counts *unchecked, struct dispatch *dispatch)
{
    const struct input *spirv = &runner->own_spirv;
    struct json json = {0};
    json_open(&json, NULL, '{');
    json_string(&json, "kernel", runner->job->kernel);
    json_string(&json, "module", module_hash_text(module_hash(spirv->bytes, spirv->size)).text);
    if (runner->is_replay)
        json_unsigned(&json, "recorded_as", runner->job->number);
    if (runner->job->labels)
        write_labels(&json, runner->job->labels);
    if (seconds == IN_FLIGHT)
        json_bool(&json, "in_flight", true);
    else
        json_double(&json, "ms", 1e3 * seconds);
    unchecked_write_json(&json, unchecked);
    json_close(&json, '}');

    if (json.text.failed)
        task_out_of_memory(runner->task);
    else
        dispatch_set_metadata(runner->task, dispatch, json.text.bytes, json.text.length);
    text_free(&json.text);
}

static void add_notes(struct task *task, const struct text *lines, struct trace *trace)
{
    for (const char *line = text_string(lines); *line && task_running(task);
         line += strcspn(line, "\n") + 1) {
        char *note = copy_span(task, (struct span){line, strcspn(line, "\n")});
        if (note)
            trace_add_note(task, trace, note);
        free(note);
    }
}

static struct unchecked_counts finish_own_watches(const struct runner *runner, const uint32_t *header,
                                                  bool is_in_flight, struct trace *trace)
{
    const struct access_plan *plan = &runner->rewritten.plan;
    struct access_log log = {.footprint = &runner->footprint.footprint,
                             .ranges = plan_uses_addresses(plan) ? &runner->footprint.ranges : NULL};
    struct watched_dispatch watched = {.dispatch = LIST_LAST(&trace->dispatches),
                                       .header = header,
                                       .plan = plan,
                                       .kernel = runner->job->kernel,
                                       .log = plan->descriptors ? &log : NULL,
                                       .is_in_flight = is_in_flight};
    struct unchecked_counts unchecked = runner->rewritten.unchecked;
    struct text notes = {0};
    finish_watches(runner->task, &watched, &unchecked, &notes);
    add_notes(runner->task, &runner->rewritten.notes, trace);
    add_notes(runner->task, &notes, trace);
    text_free(&notes);
    free(log.records.items);
    return unchecked;
}

/* Adds what the kernel cannot know of its own dispatch, which is the trace's last. */
static void complete_dispatch(const struct runner *runner, const uint8_t *log, double seconds,
                              struct trace *trace)
{
    struct dispatch *dispatch = LIST_LAST(&trace->dispatches);
    const struct job *job = runner->job;
    if (job_has_base(job) && dispatch->slot_count > 0) {
        raw_shift_to_base(dispatch, job->base, job->groups);
        geometry_complete(&dispatch->geometry);
    }
    dispatch->geometry.subgroup_size = runner->pipeline.compiled.subgroup_size;

    uint32_t header[GPUTRACE_HEADER_WORDS];
    memcpy(header, log, sizeof header);
    struct unchecked_counts unchecked = finish_own_watches(runner, header, seconds == IN_FLIGHT, trace);
    add_metadata(runner, seconds, &unchecked, dispatch);
}

static bool add_dispatch(const struct runner *runner, const uint8_t *log, size_t size, double seconds,
                         struct trace *trace)
{
    if (!raw_add_dispatch(runner->task, trace, runner->symbols, log, size, true))
        return false;
    complete_dispatch(runner, log, seconds, trace);
    return modules_keep(runner->task, &trace->modules, runner->own_spirv.bytes, runner->own_spirv.size);
}

bool runner_collect(struct runner *runner, struct trace *trace, double seconds)
{
    struct debug_contents contents;
    if (debug_buffer_collect(runner->task, &runner->device->gpu, &runner->debug, &contents))
        add_dispatch(runner, contents.bytes, contents.size, seconds, trace);
    free(contents.bytes);
    return task_running(runner->task);
}

bool runner_collect_in_flight(const struct runner *runner, struct trace *trace)
{
    const struct debug_buffer *debug = &runner->debug;
    assert(debug->storage.mapped);
    return add_dispatch(runner, debug->storage.mapped, debug->header[GPUTRACE_AT_SIZE], IN_FLIGHT, trace);
}

bool runner_discard_log(struct runner *runner)
{
    struct debug_contents contents = {0};
    if (!runner->logging.off)
        debug_buffer_collect(runner->task, &runner->device->gpu, &runner->debug, &contents);
    free(contents.bytes);
    return task_running(runner->task);
}

uint8_t **runner_results(struct runner *runner)
{
    const struct job *job = runner->job;
    uint8_t **results = allocate(runner->task, job->regions.count, sizeof *results);
    if (!results)
        return NULL;
    for (size_t i = 0; i < job->regions.count && task_running(runner->task); i++)
        if (runner->written[i])
            results[i] = region_download(runner->task, &runner->device->gpu, &job->regions.items[i],
                                         &runner->memory.regions[i]);

    if (task_running(runner->task))
        return results;
    free_results(job, results);
    return NULL;
}

void free_results(const struct job *job, uint8_t **results)
{
    if (!results)
        return;
    for (size_t i = 0; i < job->regions.count; i++)
        free(results[i]);
    free(results);
}
