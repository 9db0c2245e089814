/* The kernel is rewritten once, and the buffer of step_buffer.h joins a copy of its job as one more binding.
 * Which groups record, and how much, is in that buffer, so every dispatch here uses the same pipeline. */
#include "gpu/run/step_recorder.h"

#include "gpu/run/limits.h"
#include "gpu/run/step_regions.h"
#include "gpu/spirv/steps/instrument.h"

struct recorder {
    struct task *task;
    const struct runner *traced;
    struct job job; /* a copy, whose last region is the buffer */
    word_list rewritten;
    site_plan plan;
    struct step_regions regions;
    struct kernel_cache own_cache;
    struct runner runner;
    struct symbols symbols; /* which only the loop watch fills */
};

/* ---- Running ---- */

static uint32_t free_binding(const struct runner *traced)
{
    uint32_t binding = 0;
    for (size_t i = 0; i < traced->interface.bindings.count; i++)
        if (traced->interface.bindings.items[i].set == 0)
            binding = MAX(binding, traced->interface.bindings.items[i].number + 1);
    FOR_EACH_RESOURCE (resource, traced->job)
        if (resource->set == 0)
            binding = MAX(binding, resource->binding + 1);
    return binding;
}

static bool copy_job(struct recorder *recorder, uint32_t binding)
{
    struct task *task = recorder->task;
    const struct job *original = recorder->traced->job;
    struct job *job = &recorder->job;
    bool is_copied = job_copy_regions(task, original, job);
    memset(&job->resources, 0, sizeof job->resources);
    FOR_EACH_RESOURCE (resource, original)
        (void)LIST_PUSH(task, &job->resources, *resource);
    struct resource buffer = {.binding = binding,
                              .count = 1,
                              .type = RESOURCE_STORAGE,
                              .name = "steps",
                              .reads = true,
                              .writes = true,
                              .region = (uint32_t)job->regions.count};
    return is_copied && LIST_PUSH(task, &job->resources, buffer) &&
           LIST_PUSH(task, &job->regions, (struct region){0});
}

static bool rewrite_kernel(struct recorder *recorder, bool keeps_loops_rolled)
{
    const struct runner *traced = recorder->traced;
    struct step_rewrite_options options = {
        .binding = free_binding(traced),
        .constants = &traced->job->constants,
        .keeps_loops_rolled = keeps_loops_rolled,
        .clamps_indices = traced->logging.watches & (WATCH_RACES | WATCH_UNDEFINED),
        .may_be_stopped = traced->logging.watches & WATCH_LOOPS,
    };
    return copy_job(recorder, options.binding) &&
           spirv_record_steps(recorder->task, (const void *)traced->own_spirv.bytes,
                              traced->own_spirv.size / sizeof(uint32_t), &traced->interface, &options,
                              &recorder->rewritten, &recorder->plan);
}

/* Puts the job on the device afresh, with the buffer that the regions now have. Of the watches, only that of
 * loops stays on, since the kernel might not end without it. */
static bool open_runner(struct recorder *recorder)
{
    const struct runner *traced = recorder->traced;
    struct runner *runner = &recorder->runner;
    struct job *job = &recorder->job;
    uint64_t size = recorder->regions.slots * STEP_SLOT_WORDS * sizeof(uint32_t);
    *LIST_LAST(&job->regions) =
        (struct region){.size = size, .at[BEFORE].bytes = (const void *)recorder->regions.buffer};
    LIST_LAST(&job->resources)->range = size;

    struct logging logging = {.watches = traced->logging.watches & WATCH_LOOPS,
                              .loop_limit = traced->logging.loop_limit};
    logging.off = !logging.watches;
    runner_close(runner);
    symbols_free(&recorder->symbols);
    recorder->symbols = (struct symbols){0};
    if (!runner_prepare(recorder->task, job, words_as_input(&recorder->rewritten), &logging,
                        &recorder->symbols, runner) ||
        !check_limits(recorder->task, traced->device, &runner->interface, job))
        return false;
    memcpy(runner->written, traced->written, traced->job->regions.count * sizeof *runner->written);
    runner->cache = traced->cache ? traced->cache : &recorder->own_cache;
    return runner_open(runner, traced->device, &(struct run_report){0});
}

static uint8_t **dispatch_job(struct recorder *recorder)
{
    double seconds;
    return runner_dispatch(&recorder->runner, &recorder->job, &seconds) ? runner_results(&recorder->runner)
                                                                        : NULL;
}

static const uint32_t *buffer_in(const struct recorder *recorder, uint8_t *const *results)
{
    return (const void *)results[recorder->job.regions.count - 1];
}

/* ---- The group that writes an element ---- */

/* The element's bytes after so many groups have run, from the first on. */
static uint64_t element_after(struct recorder *recorder, struct region_span element, uint32_t groups)
{
    uint64_t bits = 0;
    limit_running_groups(&recorder->regions, groups);
    uint8_t **results = dispatch_job(recorder);
    if (results && results[element.region])
        memcpy(&bits, results[element.region] + element.offset, element.size);
    free_results(&recorder->job, results);
    return bits;
}

/* A binary search for the fewest groups that give the element its final value or, if that varies from run to
 * run, that change it. It works for any kind of store, and no group ever waits for an earlier one that does
 * not run. */
static bool search_groups(struct recorder *recorder, struct region_span element)
{
    uint32_t too_few = 0, enough = (uint32_t)recorder->regions.geometry.group_count;
    uint64_t before = 0, final = element_after(recorder, element, enough);
    memcpy(&before, recorder->job.regions.items[element.region].at[BEFORE].bytes + element.offset,
           element.size);
    if (final == before || !task_running(recorder->task))
        return false;

    bool is_steady = enough == 1 || element_after(recorder, element, enough) == final;
    while (enough - too_few > 1 && task_running(recorder->task)) {
        uint32_t middle = too_few + (enough - too_few) / 2;
        uint64_t after = element_after(recorder, element, middle);
        if (is_steady ? after == final : after != before)
            enough = middle;
        else
            too_few = middle;
    }
    recorder->regions.groups_chosen = 1;
    recorder->regions.first_chosen = geometry_thread(&recorder->regions.geometry, too_few, 0);
    return LIST_PUSH(recorder->task, &recorder->regions.groups, too_few);
}

/* A store of the value that was there already changes nothing, so then the search starts from another value.
 */
static bool find_writing_group(struct recorder *recorder, struct region_span element)
{
    if (!prepare_to_count(recorder->task, &recorder->regions) || !open_runner(recorder))
        return false;
    if (search_groups(recorder, element) || !task_running(recorder->task))
        return task_running(recorder->task);

    struct region *region = &recorder->job.regions.items[element.region];
    const uint8_t *given = region->at[BEFORE].bytes;
    uint8_t *changed = allocate(recorder->task, region->size, 1);
    if (!changed)
        return false;
    memcpy(changed, given, region->size);
    changed[element.offset] ^= 1;
    region->at[BEFORE].bytes = changed;
    search_groups(recorder, element);
    region->at[BEFORE].bytes = given;
    free(changed);
    return task_running(recorder->task);
}

/* ---- Recording ---- */

static bool choose(struct recorder *recorder, const struct step_request *request)
{
    const struct job *job = recorder->traced->job;
    struct geometry *geometry = &recorder->regions.geometry;
    geometry->subgroup_size = recorder->traced->pipeline.compiled.subgroup_size;
    for (size_t axis = 0; axis < 3; axis++) {
        geometry->group_size[axis] = recorder->traced->interface.group_size[axis];
        geometry->size[axis] = ((uint64_t)job->base[axis] + job->groups[axis]) * geometry->group_size[axis];
    }
    if (job->groups[0] == 0 || job->groups[1] == 0 || job->groups[2] == 0)
        return true;
    if (!geometry_complete(geometry) || geometry->group_count >= UINT32_MAX)
        return task_fail(recorder->task, GPUTRACE_E_LIMIT,
                         "steps cannot be recorded in a grid of 2^32 groups or more");
    if (request->threads)
        return choose_groups(recorder->task, job, request->threads, &recorder->regions);
    return find_writing_group(recorder, request->element);
}

static uint8_t **count_and_record(struct recorder *recorder, const struct step_request *request,
                                  struct step_log *log)
{
    struct task *task = recorder->task;
    const struct runner *traced = recorder->traced;
    if (!prepare_to_count(task, &recorder->regions) || !open_runner(recorder))
        return NULL;
    uint8_t **results = dispatch_job(recorder);
    if (results)
        prepare_to_record(task, buffer_in(recorder, results), request,
                          debug_buffer_limit(&traced->device->gpu), &recorder->plan, &recorder->regions);
    free_results(&recorder->job, results);
    results = task_running(task) && open_runner(recorder) ? dispatch_job(recorder) : NULL;
    if (!results)
        return NULL;

    struct step_log_header header = {.entry_point = traced->interface.entry_id,
                                     .subgroup_size = recorder->runner.pipeline.compiled.subgroup_size};
    make_step_log(task, &recorder->regions, buffer_in(recorder, results), &recorder->plan, traced->job,
                  header, log);
    free(results[recorder->job.regions.count - 1]);
    return results;
}

uint8_t **record_steps(const struct runner *traced, const struct step_request *request,
                       bool keeps_loops_rolled, struct step_log *log)
{
    struct recorder recorder = {.task = traced->task, .traced = traced};
    uint8_t **results = NULL;
    if (rewrite_kernel(&recorder, keeps_loops_rolled) && choose(&recorder, request) &&
        recorder.regions.groups.count > 0)
        results = count_and_record(&recorder, request, log);

    runner_close(&recorder.runner);
    kernel_cache_clear(&traced->device->gpu, &recorder.own_cache);
    step_regions_free(&recorder.regions);
    symbols_free(&recorder.symbols);
    free(recorder.job.regions.items);
    free(recorder.job.resources.items);
    free(recorder.rewritten.items);
    free(recorder.plan.items);
    return results;
}
