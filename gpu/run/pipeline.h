/* A compute pipeline with its buffers bound. */
#pragma once

#include "gpu/run/run.h"
#include "gpu/vulkan/link.h"

enum { MAX_SETS = 32 };

struct pipeline {
    VkShaderModule module;
    VkDescriptorSetLayout set_layouts[MAX_SETS];
    VkDescriptorSet sets[MAX_SETS];
    uint32_t set_count;
    VkDescriptorPool pool;
    VkPipelineLayout layout;
    VkPipeline pipeline;
};

/* Says which of the device's limits a launch would break, before the driver can misbehave. */
bool check_limits(struct task *task, const struct link *link, const struct kernel_interface *kernel,
                  const struct run_options *options);

/* `buffers` has one for each of the kernel's bindings. Destroy the pipeline even on failure. */
bool pipeline_create(struct task *task, struct link *link, const struct input *spirv,
                     const struct kernel_interface *kernel, const struct run_options *options,
                     const struct gpu_buffer *buffers, struct pipeline *pipeline);
bool pipeline_dispatch(struct task *task, struct link *link, const struct pipeline *pipeline,
                       const struct run_options *options);
void pipeline_destroy(struct link *link, struct pipeline *pipeline);

/* The buffer that the user gave for a binding, or NULL. */
struct run_buffer *buffer_for(const struct run_options *options, const struct binding *binding);
