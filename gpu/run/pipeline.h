/* A compute pipeline with its descriptors bound. */
#pragma once

#include "gpu/vulkan/device.h"
#include "trace/base/input.h"

struct bound {
    uint32_t set, binding, element, count;
    VkDescriptorType type;
    VkDescriptorBufferInfo buffer;
    VkDescriptorImageInfo image;
    VkBufferView texels;
};

/* The elements of an array lie side by side. */
typedef LIST(struct bound) bound_list;

struct pipeline {
    VkShaderModule module;
    VkDescriptorSetLayout set_layouts[MAX_SETS];
    VkDescriptorSet sets[MAX_SETS];
    uint32_t set_count;
    VkDescriptorPool pool;
    VkPipelineLayout layout;
    VkPipeline pipeline;
    VkQueryPool clock; /* null if the device has none */
};

/* limits.c: says which of the device's limits a launch would break, before the driver can misbehave. */
bool check_limits(struct task *task, const struct device *device, const struct kernel_interface *kernel,
                  const struct job *job);

/* The job gives the constants and the grid. Destroy the pipeline even on failure. */
bool pipeline_create(struct task *task, struct device *device, const struct input *spirv,
                     const char *entry_point, const struct job *job, const bound_list *bounds,
                     struct pipeline *pipeline);
/* The time is by the device's clock, if it has one. */
bool pipeline_dispatch(struct task *task, struct device *device, const struct pipeline *pipeline,
                       const struct job *job, double *seconds);
void pipeline_destroy(struct link *link, struct pipeline *pipeline);
