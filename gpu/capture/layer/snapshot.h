/* Copying what a dispatch uses, before it and after. The copies are in the program's own command buffer,
 * since one may hold many dispatches, and they go to the end of the dispatch's log. */
#pragma once

#include "gpu/capture/layer/commands.h"
#include "gpu/capture/layer/logs.h"

struct grid {
    uint32_t base[3], groups[3]; /* no groups if it is indirect */
    VkBuffer indirect;
    VkDeviceSize indirect_offset;
};

/* One copy command, into part of a region. */
struct piece {
    uint32_t region;
    uint64_t at;
    VkDescriptorBufferInfo source;

    VkImage image; /* in place of that */
    VkImageLayout layout;
    VkImageSubresourceRange subresources;
    bool is_disjoint;
};

struct placement_in_log {
    VkDeviceSize at[2]; /* by moment; 0 for afterwards if the kernel cannot write it */
};

struct snapshot {
    struct object object;
    struct job job; /* without hashes. It may say why it was skipped */
    LIST(struct piece) pieces;
    struct placement_in_log *places; /* by region */
    VkDeviceSize size;
};

/* snapshot_plan.c. NULL if memory is short. */
struct snapshot *plan_snapshot(struct layer_device *device, const struct shadow_commands *commands,
                               const struct grid *grid);
void skip_snapshot(struct snapshot *snapshot, const char *format, ...) PRINTF_LIKE(2, 3);

/* snapshot.c. A snapshot begins with the grid of an indirect dispatch. */
enum { SNAPSHOT_ALIGNMENT = 96 }; /* a multiple of every texel's size */

static inline VkDeviceSize snapshot_start(const struct log *log)
{
    return round_up(log_size(log), SNAPSHOT_ALIGNMENT);
}

void record_snapshot(const struct layer_device *device, VkCommandBuffer commands,
                     const struct snapshot *snapshot, const struct grid *grid, const struct log *log,
                     enum moment moment);
