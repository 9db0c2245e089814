/* A job's regions on a device, and the descriptors that refer to them. */
#pragma once

#include "gpu/run/pipeline.h"

/* A region on the device. An image has a buffer too, through which its bytes pass. */
struct device_region {
    struct gpu_buffer buffer;
    VkDeviceSize padding;    /* before the region in its buffer, so that its bindings are aligned */
    VkDeviceAddress address; /* of the region itself, or 0 if no pointer leads to it */
    VkImage image;           /* null unless the region is one */
    VkDeviceMemory image_memory;
};

struct job_memory {
    struct device_region *regions;
    size_t region_count;
    descriptor_list descriptors; /* one for each resource of the job that is bound, in order */
};

/* Fails if the device lacks a format that the job uses, or cannot bind its overlapping ranges. */
bool job_memory_check(struct task *task, const struct gpu_context *gpu, const struct job *job);

/* Makes the buffers, images, views and samplers, with no contents. `has_addresses` says whether
 * the kernel uses device addresses. `memory` must be zero. Destroy it even on failure. */
bool job_memory_create(struct task *task, struct gpu_context *gpu, const struct job *job, bool has_addresses,
                       struct job_memory *memory);
void job_memory_destroy(struct gpu_context *gpu, struct job_memory *memory);

/* Gives a region on the device what it held before the dispatch. */
bool region_restore(struct task *task, struct gpu_context *gpu, const struct region *region,
                    const struct device_region *on_device);

/* Returns what a region holds now, for the caller to free. */
uint8_t *region_download(struct task *task, struct gpu_context *gpu, const struct region *region,
                         const struct device_region *on_device);
