/* Each region of a job is a space of its own. A watch sees device addresses as they were recorded, since a
 * guard translates them only afterwards. */
#include "gpu/run/job_footprint.h"

bool job_has_constant_inputs(const struct job *job)
{
    FOR_EACH_RESOURCE (resource, job)
        for (const struct resource *earlier = job->resources.items; earlier < resource; earlier++)
            if (resource->region != NO_REGION && earlier->region == resource->region)
                return false;
    return true;
}

static void aim_target(const struct job *job, const struct resource *resource, struct target *target)
{
    const struct region *region = &job->regions.items[resource->region];
    if (region->image.format) {
        aim_at_image(target, resource->region, &region->image, 0, 0, region->image.layers);
        return;
    }
    target->stretch = (struct stretch){resource->region, resource->offset, resource->range};
    target->texel_bytes = resource->format ? texel_of(resource->format).bytes : 0;
}

static void add_resource(struct task *task, const struct job *job, const struct resource *resource,
                         struct job_footprint *made)
{
    const struct access_plan *plan = made->footprint.plan;
    if (resource->type == RESOURCE_ADDRESSED) {
        const struct region *region = &job->regions.items[resource->region];
        (void)LIST_PUSH(task, &made->ranges.list,
                        (struct addressed_range){region->address, {resource->region, 0, region->size}});
        return;
    }
    for (size_t i = 0; i < plan->bindings.count; i++) {
        const struct planned_binding *binding = &plan->bindings.items[i];
        if (binding->set != resource->set || binding->number != resource->binding)
            continue;
        if (resource->element < binding->count)
            aim_target(job, resource, &made->footprint.targets[binding->first + resource->element]);
        else if (binding->count == MAX_PLANNED_ELEMENTS)
            made->footprint.has_unknown_descriptors = true;
    }
}

bool job_footprint_create(struct task *task, const struct job *job, const struct access_plan *plan,
                          struct job_footprint *made)
{
    *made = (struct job_footprint){0};
    if (plan->descriptors == 0)
        return true;
    if (!footprint_init(task, plan, &made->footprint))
        return false;
    FOR_EACH_RESOURCE (resource, job)
        if (resource->region != NO_REGION)
            add_resource(task, job, resource, made);
    settle_ranges(&made->ranges, MAX_ADDRESS_RANGES);
    choose_recorded_targets(&made->footprint, &made->ranges);

    made->table_words = ranges_at(plan) + range_table_words(made->ranges.list.count);
    made->table = allocate(task, made->table_words, sizeof *made->table);
    if (!task_running(task))
        return false;
    write_descriptor_table(&made->footprint, made->table);
    write_range_table(&made->ranges, made->table + ranges_at(plan));
    return true;
}

void job_footprint_free(struct job_footprint *footprint)
{
    free(footprint->footprint.targets);
    free(footprint->ranges.list.items);
    free(footprint->table);
}
