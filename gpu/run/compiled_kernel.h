/* A kernel as the driver has compiled it, with its layouts. It refers to no memory, so the jobs of a
 * recording that have the same kernel can share one. */
#pragma once

#include "gpu/vulkan/device.h"
#include "trace/base/input.h"
#include "trace/base/map.h"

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

/* Whether a descriptor is the first of its binding in the list. */
static inline bool starts_binding(const descriptor_list *descriptors, size_t i)
{
    if (i == 0)
        return true;
    const struct bound_descriptor *descriptor = &descriptors->items[i];
    const struct bound_descriptor *previous = &descriptors->items[i - 1];
    return previous->set != descriptor->set || previous->binding != descriptor->binding;
}

struct compiled_kernel {
    VkShaderModule module;
    VkDescriptorSetLayout set_layouts[MAX_SETS];
    uint32_t set_count;
    VkPipelineLayout layout;
    VkPipeline pipeline;
    uint32_t subgroup_size; /* its own, which need not be the device's default */
};

/* All that compiling depends on. */
struct kernel_source {
    const struct input *spirv;
    const char *entry_point;
    const struct job *job; /* for its constants, its subgroups and whether it has a base group */
    const descriptor_list *descriptors;
};

static inline uint32_t push_size(const struct job *job)
{
    return (uint32_t)(job->push.count * sizeof *job->push.items);
}

/* `compiled` must be zero. Destroy it even on failure. */
bool compile_on_device(struct task *task, struct device *device, const struct kernel_source *source,
                       struct compiled_kernel *compiled);
void compiled_kernel_destroy(struct gpu_context *gpu, struct compiled_kernel *compiled);

/* The kernels that were last compiled on one device. All zeros is an empty one. */
struct kernel_cache {
    LIST(struct compiled_kernel) kernels;
    struct map by_source; /* to an index in the list */
};

/* Gives `compiled` a kernel that the cache owns, and keeps until it is next used. `*is_new` tells whether it
 * had to be compiled. */
bool kernel_cache_get(struct task *task, struct device *device, struct kernel_cache *cache,
                      const struct kernel_source *source, struct compiled_kernel *compiled, bool *is_new);
void kernel_cache_clear(struct gpu_context *gpu, struct kernel_cache *cache);
