#include "trace/recording/outputs.h"

#include "trace/format/binary/readers.h"

void poison_resource(const struct job *job, struct resource *resource)
{
    uint8_t *bytes = (uint8_t *)job->regions.items[resource->region].at[BEFORE].bytes + resource->offset;
    for (uint64_t i = 0; i < resource->range; i++)
        bytes[i] = (uint8_t)(POISON_WORD >> 8 * (i % 4));
    resource->poisoned = true;
}

static bool add_findings_of(struct task *task, struct trace *trace, const struct job *job,
                            const struct resource *resource, const uint8_t *result, const uint8_t *varied)
{
    struct array layout = resource_layout(job, resource);
    size_t size = element_size(layout.type);
    LIST(struct slot) slots = {0};
    for (uint64_t n = 0; n < MIN(layout.count, INT32_MAX) && task_running(task); n++) {
        bool unwritten =
            resource->poisoned && (!result || element_is_poison(result, resource->range, size, n));
        if (unwritten || (varied && !all_zero(varied + n * size, size)))
            (void)LIST_PUSH(
                task, &slots,
                (struct slot){(uint32_t)n,
                              .label = make_label(0, TYPE_NONE, unwritten ? KIND_UNWRITTEN : KIND_RACE)});
    }
    struct dispatch *dispatch =
        slots.count ? add_array_dispatch(task, trace, &layout, resource_text(resource).text) : NULL;
    if (!dispatch) {
        free(slots.items);
        return task_running(task);
    }
    dispatch->slots = dispatch->owned_slots = slots.items;
    dispatch->slot_count = (uint32_t)slots.count;
    return (dispatch->kernel = copy_string(task, brief("outputs of %.100s", job->kernel).text));
}

bool add_output_findings(struct task *task, struct trace *trace, const struct job *job,
                         uint8_t *const *results, uint8_t *const *varied)
{
    FOR_EACH_RESOURCE (resource, job) {
        if (resource->region == NO_REGION)
            continue;
        const uint8_t *result = results[resource->region],
                      *changes = resource->writes ? varied[resource->region] : NULL;
        if ((resource->poisoned || changes) &&
            !add_findings_of(task, trace, job, resource, result ? result + resource->offset : NULL,
                             changes ? changes + resource->offset : NULL))
            return false;
    }
    return true;
}
