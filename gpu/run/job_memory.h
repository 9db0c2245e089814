/* A job's regions on a device, and the descriptors that refer to them. */
#pragma once

#include "gpu/run/pipeline.h"

/* An image's bytes pass through a buffer too. */
struct placed_region {
    struct gpu_buffer buffer;
    VkDeviceSize lead; /* bytes before the region, which align its bindings */
    VkImage image;
    VkDeviceMemory image_memory;
};

struct job_memory {
    struct placed_region *regions;
    size_t count;
    bound_list bounds;
};

/* Whether the device has the formats and the alignments. */
bool job_memory_check(struct task *task, const struct link *link, const struct job *job);
/* Destroy it even on failure. */
bool job_memory_create(struct task *task, struct link *link, const struct job *job,
                       struct job_memory *memory);
void job_memory_destroy(struct link *link, struct job_memory *memory);

bool region_restore(struct task *task, struct link *link, const struct region *region,
                    const struct placed_region *placed);
/* For the caller to free. */
uint8_t *region_download(struct task *task, struct link *link, const struct region *region,
                         const struct placed_region *placed);
