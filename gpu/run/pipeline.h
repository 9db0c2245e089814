/* A compute pipeline with its descriptors written, ready to be dispatched and timed. */
#pragma once

#include "gpu/run/compiled_kernel.h"

struct pipeline {
    struct kernel_cache *cache; /* owns `compiled`, unless it is NULL */
    struct compiled_kernel compiled;
    bool is_new; /* the driver has only just compiled it */
    VkDescriptorSet sets[MAX_SETS];
    VkDescriptorPool pool;
    VkQueryPool timestamps; /* null if the device has no clock */
};

/* The job gives the constants and the grid. `pipeline` must be zero, but for its cache. Destroy it even on
 * failure. */
bool pipeline_create(struct task *task, struct device *device, const struct input *spirv,
                     const char *entry_point, const struct job *job, const descriptor_list *descriptors,
                     struct pipeline *pipeline);
void pipeline_destroy(struct gpu_context *gpu, struct pipeline *pipeline);

/* Dispatches the job's grid and waits for it. The time is by the device's clock, if it has one. */
bool pipeline_dispatch(struct task *task, struct device *device, const struct pipeline *pipeline,
                       const struct job *job, double *seconds);
