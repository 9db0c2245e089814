/* A snapshot is a copy of all the memory that a dispatch uses, taken before it and after, for a recording.
 * The copy commands go into the program's own command buffer, since that may hold many dispatches. They
 * write to chunks of the dispatch's readback, one for each region and moment. */
#pragma once

#include "gpu/capture/layer/commands/commands.h"
#include "gpu/capture/layer/commands/copy_cache.h"
#include "gpu/capture/layer/memory/readback.h"

/* A copy from one buffer or image into a region. */
struct region_copy {
    uint32_t region;

    /* From a buffer: */
    VkDescriptorBufferInfo source;
    uint64_t offset_in_region;

    /* Or, if `image` is not null, from that: */
    VkImage image;
    VkImageLayout layout;
    VkImageSubresourceRange subresources;
    VkImageAspectFlags changed_aspects; /* those that change their layout together */
};

/* The plan of a snapshot. The bytes are in the readback of each execution. */
struct snapshot {
    struct object object;
    struct job job; /* without its blobs. If it is skipped, there is no more to the snapshot */
    LIST(struct region_copy) copies;
    struct region_plan *region_plans; /* by region: see snapshot_attach() */
};

/* Returns a reference to an empty one, or NULL. */
struct snapshot *snapshot_create(void);

/* Gives it up, with a reason for the recording. The first reason is kept. */
void snapshot_skip(struct snapshot *snapshot, const char *format, ...) PRINTF_LIKE(2, 3);

/* Returns the number of the chunk that has a region's bytes. A region that cannot be written has none for
 * afterwards. */
static inline size_t chunk_of_region(size_t region, enum moment moment)
{
    return FIRST_CHUNK_OF_SNAPSHOT + region * MOMENTS + moment;
}

/* Gives a readback the chunks of a snapshot, and brings the cache up to date with what the dispatch writes.
 * Regions that the cache has are not copied again. If memory is short, it skips the snapshot and returns
 * false. Needs the device's lock. */
bool snapshot_attach(struct layer_device *device, struct snapshot *snapshot, struct copy_cache *cache,
                     struct readback *readback);

/* Records the copies of one moment, between full barriers. */
void record_snapshot(struct recorder to, const struct snapshot *snapshot, const struct grid *grid,
                     const struct readback *readback, enum moment moment);
