/* Poisons outputs before a run, and afterwards makes an entry for each element that is still poison or that
 * varied. */
#include "trace/recording/outputs.h"

#include "trace/format/binary/array_trace.h"
#include "trace/recording/compare.h"

void poison_resource(const struct job *job, struct resource *resource)
{
    struct region *region = &job->regions.items[resource->region];
    assert(region->at[BEFORE].bytes);
    *region->at[BEFORE].hash = '\0';

    uint8_t *bytes = (uint8_t *)region->at[BEFORE].bytes + resource->offset;
    for (uint64_t i = 0; i < resource->range; i++)
        bytes[i] = (uint8_t)(POISON_WORD >> 8 * (i % sizeof(uint32_t)));
    resource->poisoned = true;
}

typedef LIST(struct slot) slot_list;

/* `result` is NULL if the kernel cannot write the resource, and `varied` if none of it varied. */
static slot_list find_bad_elements(struct task *task, const struct resource *resource,
                                   const struct array *layout, const uint8_t *result, const uint8_t *varied)
{
    size_t size = array_item_size(layout);
    slot_list slots = {0};

    for (uint64_t n = 0; n < MIN(layout->count, INT32_MAX) && task_running(task); n++) {
        bool is_unwritten =
            resource->poisoned && (!result || element_is_poison(result, resource->range, size, n));
        bool varies = varied && !all_zero(varied + n * size, size);
        if (!is_unwritten && !varies)
            continue;
        struct slot slot = {
            .group = (uint32_t)n,
            .label = make_label(0, TYPE_NONE, is_unwritten ? KIND_UNWRITTEN : KIND_RACE),
        };
        (void)LIST_PUSH(task, &slots, slot);
    }
    return slots;
}

static bool add_findings_of(struct task *task, struct trace *trace, const struct job *job,
                            const struct resource *resource, const uint8_t *result, const uint8_t *varied)
{
    struct array layout = resource_layout(job, resource);
    slot_list slots = find_bad_elements(task, resource, &layout, result, varied);
    struct dispatch *dispatch = NULL;
    if (slots.count > 0)
        dispatch = add_array_dispatch(task, trace, &layout, resource_text(resource).text);
    if (!dispatch) {
        free(slots.items);
        return task_running(task);
    }

    dispatch->owned_slots = slots.items;
    dispatch->slots = slots.items;
    dispatch->slot_count = (uint32_t)slots.count;
    dispatch->kernel = copy_string(task, brief(OUTPUTS_PREFIX "%.100s", job->kernel).text);
    return dispatch->kernel != NULL;
}

/* Returns the resource's part of the bytes that are kept for its region, or NULL if none are. */
static const uint8_t *part_of(uint8_t *const *by_region, const struct resource *resource)
{
    const uint8_t *bytes = by_region[resource->region];
    return bytes ? bytes + resource->offset : NULL;
}

bool add_output_findings(struct task *task, struct trace *trace, const struct job *job,
                         uint8_t *const *results, uint8_t *const *varied)
{
    FOR_EACH_RESOURCE (resource, job) {
        if (resource->region == NO_REGION)
            continue;
        const uint8_t *variation = resource->writes ? part_of(varied, resource) : NULL;
        if (resource->poisoned)
            trace->has_other_checks = true;
        if (!resource->poisoned && !variation)
            continue;
        if (!add_findings_of(task, trace, job, resource, part_of(results, resource), variation))
            return false;
    }
    return true;
}
