/* A compute pipeline with its descriptors written, ready to be dispatched and timed. */
#pragma once

#include "gpu/vulkan/device.h"
#include "trace/base/input.h"

/* One descriptor, and what is bound to it. */
struct bound_descriptor {
    uint32_t set, binding;
    uint32_t element, count; /* 0 and 1 unless it is in an array */
    VkDescriptorType type;

    /* The type says which of these counts. */
    VkDescriptorBufferInfo buffer;
    VkDescriptorImageInfo image;
    VkBufferView texels;
};

/* The elements of an array lie side by side. */
typedef LIST(struct bound_descriptor) descriptor_list;

struct pipeline {
    VkShaderModule module;
    VkDescriptorSetLayout set_layouts[MAX_SETS];
    VkDescriptorSet sets[MAX_SETS];
    uint32_t set_count;
    VkDescriptorPool pool;
    VkPipelineLayout layout;
    VkPipeline pipeline;
    VkQueryPool timestamps; /* null if the device has no clock */
};

/* The job gives the constants and the grid. `pipeline` must be zero. Destroy it even on failure. */
bool pipeline_create(struct task *task, struct device *device, const struct input *spirv,
                     const char *entry_point, const struct job *job, const descriptor_list *descriptors,
                     struct pipeline *pipeline);
void pipeline_destroy(struct gpu_context *gpu, struct pipeline *pipeline);

/* Dispatches the job's grid and waits for it. The time is by the device's clock, if it has one. */
bool pipeline_dispatch(struct task *task, struct device *device, const struct pipeline *pipeline,
                       const struct job *job, double *seconds);
