/* A twin is a pipeline or a shader object like one of the program's, but with instrumented code and room for
 * our descriptor set. It is bound only for the length of a dispatch. So whatever else the program does with
 * its own, such as caching it or handing it to generated commands, works as it does without the layer.
 *
 * A kernel that includes gputrace.glsl is the exception. It is not valid on a layout that lacks its debug
 * buffer, so the program is given the twin itself.
 *
 * No other is compiled before a dispatch needs it. The two steps that do so take long, so they release
 * the device's lock meanwhile. The caller must hold that, and a reference to the pipeline. */
#pragma once

#include "gpu/capture/layer/shadows/pipelines.h"

/* Reflects and rewrites its kernel, unless that has been done. */
void pipeline_read(struct layer_device *device, struct shadow_pipeline *pipeline);

/* Makes the twin of a pipeline that logs, unless that has been tried. Returns why there is none, or NULL. */
const char *pipeline_make_twin(struct layer_device *device, struct shadow_pipeline *pipeline);

/* What a create info points to once it has been adapted for a twin. All zeros is an unused one. */
struct twin_parts {
    VkShaderModule module; /* for the caller to destroy */
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfo subgroups;
    VkPipelineRobustnessCreateInfoEXT robustness;
    VkDescriptorSetLayout sets[MAX_SETS];
};

/* If a pipeline that is about to be made must be its own twin, these change its create info and return true.
 * `pipeline` may be NULL. They take the device's lock themselves. */
bool make_own_twin(struct layer_device *device, struct shadow_pipeline *pipeline, struct twin_parts *parts,
                   VkComputePipelineCreateInfo *info);
bool make_own_twin_shader(struct layer_device *device, struct shadow_pipeline *pipeline,
                          struct twin_parts *parts, VkShaderCreateInfoEXT *info);

void bind_twin(const struct layer_device *device, VkCommandBuffer commands,
               const struct shadow_pipeline *pipeline);
void bind_original(const struct layer_device *device, VkCommandBuffer commands,
                   const struct shadow_pipeline *pipeline);
