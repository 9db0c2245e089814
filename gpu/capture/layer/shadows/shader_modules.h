/* Shadows of shader modules: a copy of each one's SPIR-V, which is rewritten only once a pipeline says how it
 * is used. */
#pragma once

#include "gpu/capture/layer/base/objects.h"

/* All but its name is constant, so that much can be read without the device's lock. */
struct shadow_module {
    struct object object;
    uint64_t hash;
    size_t count;
    uint32_t words[];
};

/* The first half of its hash, which names a module that has no name. */
static inline uint32_t short_hash(const struct shadow_module *module)
{
    return (uint32_t)(module->hash >> 32);
}

/* Returns a reference to a copy of `size` bytes of SPIR-V, or NULL. */
struct shadow_module *module_create(const void *code, size_t size);

/* Returns a reference to the code of a stage, whether that names a module or carries the code itself; or
 * NULL. Needs the device's lock. */
struct shadow_module *module_of_stage(struct layer_device *device,
                                      const VkPipelineShaderStageCreateInfo *stage);

extern const struct hook shader_module_hooks[];
