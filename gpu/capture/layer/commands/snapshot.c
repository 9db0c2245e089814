/* The life of a snapshot, and the commands that take it. snapshot_plan.c works out what it must hold. */
#include "gpu/capture/layer/commands/snapshot.h"

#include "gpu/capture/layer/base/session.h"
#include "gpu/vulkan/image_copy.h"

struct region_plan {
    struct allocation_range range;
    bool is_copied[MOMENTS]; /* by this dispatch's commands */
};

static void destroy_snapshot(struct layer_device *device, struct object *object)
{
    (void)device;
    struct snapshot *snapshot = (struct snapshot *)object;
    job_free(&snapshot->job);
    free(snapshot->copies.items);
    free(snapshot->region_plans);
}

struct snapshot *snapshot_create(void)
{
    return object_create(sizeof(struct snapshot), destroy_snapshot);
}

void snapshot_skip(struct snapshot *snapshot, const char *format, ...)
{
    if (snapshot->job.skipped)
        return;

    char reason[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);

    struct task task = {0};
    snapshot->job.skipped = copy_string(&task, reason);
    session_check(&task);
}

/* ---- Memory ---- */

static void plan_regions(const struct layer_device *device, struct snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->copies.count; i++) {
        const struct region_copy *copy = &snapshot->copies.items[i];
        uint64_t size = snapshot->job.regions.items[copy->region].size;
        if (!copy->image && copy->offset_in_region == 0)
            snapshot->region_plans[copy->region].range =
                range_of_buffer(device, copy->source.buffer, copy->source.offset, size);
    }
    FOR_EACH_RESOURCE (resource, &snapshot->job)
        if (resource->region != NO_REGION && resource->writes)
            snapshot->region_plans[resource->region].is_copied[AFTER] = true;
}

static bool attach_region(struct layer_device *device, struct snapshot *snapshot, size_t region,
                          const struct copy_cache *cache, struct readback *readback)
{
    struct region_plan *plan = &snapshot->region_plans[region];
    struct chunk *earlier_copy = copy_cache_find(cache, plan->range);
    readback->chunks[chunk_of_region(region, BEFORE)] = object_retain(earlier_copy);
    plan->is_copied[BEFORE] = !earlier_copy;

    uint64_t size = snapshot->job.regions.items[region].size;
    for (enum moment moment = BEFORE; moment < MOMENTS; moment++) {
        if (!plan->is_copied[moment])
            continue;
        struct chunk *chunk = chunk_create_for_host(device, size);
        readback->chunks[chunk_of_region(region, moment)] = chunk;
        if (!chunk) {
            snapshot_skip(snapshot, "there was no memory for a copy of %s bytes that it uses",
                          brief_count(size).text);
            return false;
        }
    }
    return true;
}

static void cache_copies(struct layer_device *device, const struct snapshot *snapshot,
                         struct copy_cache *cache, const struct readback *readback, enum moment moment)
{
    for (size_t i = 0; i < snapshot->job.regions.count; i++) {
        const struct region_plan *plan = &snapshot->region_plans[i];
        if (plan->is_copied[moment])
            copy_cache_add(device, cache, plan->range, readback->chunks[chunk_of_region(i, moment)]);
    }
}

bool snapshot_attach(struct layer_device *device, struct snapshot *snapshot, struct copy_cache *cache,
                     struct readback *readback)
{
    size_t regions = snapshot->job.regions.count;
    assert(readback->chunk_count == chunk_of_region(regions, BEFORE));
    snapshot->region_plans = layer_allocate(regions, sizeof *snapshot->region_plans);
    if (!snapshot->region_plans) {
        snapshot_skip(snapshot, "memory ran out");
        return false;
    }
    plan_regions(device, snapshot);
    for (size_t i = 0; i < regions; i++)
        if (!attach_region(device, snapshot, i, cache, readback))
            return false;

    cache_copies(device, snapshot, cache, readback, BEFORE);
    for (size_t i = 0; i < regions; i++)
        if (snapshot->region_plans[i].is_copied[AFTER])
            copy_cache_forget(device, cache, snapshot->region_plans[i].range);
    cache_copies(device, snapshot, cache, readback, AFTER);
    return true;
}

/* ---- Commands ---- */

/* An image that is not in the general layout is changed to one that can be copied, and then changed back. */
static void record_image_copy(struct recorder to, const struct region_copy *copy,
                              const struct image_shape *shape, struct buffer_position target)
{
    PFN_vkCmdPipelineBarrier barrier = to.device->next.CmdPipelineBarrier;
    bool changes_layout = copy->layout != VK_IMAGE_LAYOUT_GENERAL;
    VkImageLayout layout = changes_layout ? VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL : copy->layout;

    VkImageSubresourceRange changed = copy->subresources;
    changed.aspectMask = copy->changed_aspects;

    if (changes_layout)
        change_layout(barrier, to.commands, copy->image, changed, copy->layout, layout);
    for (uint32_t level = 0; level < shape->levels; level++) {
        VkBufferImageCopy one_level = level_copy(shape, copy->subresources, level, target.offset);
        to.device->next.CmdCopyImageToBuffer(to.commands, copy->image, layout, target.buffer, 1, &one_level);
    }
    if (changes_layout)
        change_layout(barrier, to.commands, copy->image, changed, layout, copy->layout);
}

void record_snapshot(struct recorder to, const struct snapshot *snapshot, const struct grid *grid,
                     const struct readback *readback, enum moment moment)
{
    record_barrier(to, STAGE_ALL, STAGE_TRANSFER);
    if (grid->indirect && moment == BEFORE) {
        struct buffer_position groups = {grid->indirect, grid->indirect_offset};
        record_copy(to, groups, in_receipt(readback, offsetof(struct receipt, groups)), sizeof grid->groups);
    }

    for (size_t i = 0; i < snapshot->copies.count; i++) {
        const struct region_copy *copy = &snapshot->copies.items[i];
        if (!snapshot->region_plans[copy->region].is_copied[moment])
            continue;
        const struct chunk *chunk = readback->chunks[chunk_of_region(copy->region, moment)];
        if (copy->image) {
            record_image_copy(to, copy, &snapshot->job.regions.items[copy->region].image, in_chunk(chunk, 0));
        } else {
            struct buffer_position source = {copy->source.buffer, copy->source.offset};
            record_copy(to, source, in_chunk(chunk, copy->offset_in_region), copy->source.range);
        }
    }
    record_barrier(to, STAGE_TRANSFER, STAGE_ALL);
}
