/* Shadows of shader modules: a copy of each one's SPIR-V, which is rewritten only once a pipeline says how it
 * is used. */
#pragma once

#include "gpu/capture/layer/objects.h"

/* All but its name is constant, so that much can be read without the device's lock. */
struct shadow_module {
    struct object object;
    uint64_t hash;
    size_t count;
    uint32_t words[];
};

/* Returns a reference to the code of a stage, whether that names a module or carries the code itself; or
 * NULL. Needs the device's lock. */
struct shadow_module *module_of_stage(struct layer_device *device,
                                      const VkPipelineShaderStageCreateInfo *stage);

extern const struct hook shader_module_hooks[];
