/* A snapshot is a copy of all the memory that a dispatch uses, taken before it and after, for a recording.
 * The copy commands go into the program's own command buffer, since that may hold many dispatches, and they
 * write to the end of the dispatch's log:
 *
 *     | the log | the grid of an indirect dispatch | region 0 before | region 0 after | region 1 before | ...
 */
#pragma once

#include "gpu/capture/layer/commands.h"

enum {
    SNAPSHOT_ALIGNMENT = 96, /* a multiple of every texel's size */
    NOT_COPIED = 0,          /* as the offset of a region, since the grid is there */
};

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

struct region_offsets {
    VkDeviceSize at[MOMENTS]; /* in the snapshot. A region that cannot be written is NOT_COPIED afterwards */
};

/* The plan of a snapshot. The bytes are in the log of each execution. */
struct snapshot {
    struct object object;
    struct job job; /* without its blobs. If it is skipped, there is no more to the snapshot */
    LIST(struct region_copy) copies;
    struct region_offsets *offsets; /* by region */
    VkDeviceSize size;
};

/* Returns a reference to an empty one, or NULL. */
struct snapshot *snapshot_create(void);

/* Gives it up, with a reason for the recording. The first reason is kept. */
void snapshot_skip(struct snapshot *snapshot, const char *format, ...) PRINTF_LIKE(2, 3);

/* Returns where the snapshot starts in a log's memory. */
static inline VkDeviceSize snapshot_start(const struct log *log)
{
    return round_up(log_size(log), SNAPSHOT_ALIGNMENT);
}

/* Records the copies of one moment, between full barriers. */
void record_snapshot(const struct layer_device *device, VkCommandBuffer commands,
                     const struct snapshot *snapshot, const struct grid *grid, const struct log *log,
                     enum moment moment);
