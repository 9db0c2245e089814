/* Shadows of pipeline layouts. Each has an extended layout with one more descriptor set, after the program's
 * last, which binds a log. The twins of pipelines are made on that. */
#pragma once

#include "gpu/capture/layer/shadows/descriptors.h"

/* It is constant once made, so it can be read without the device's lock. */
struct shadow_pipeline_layout {
    struct object object;
    VkPipelineLayout extended;    /* null if there cannot be one */
    const char *why_not_extended; /* or NULL */
    uint32_t set_count;           /* the program's, so also the number of our set */
    struct shadow_set_layout *sets[MAX_SETS];
    uint64_t
        keys[MAX_SETS];    /* two layouts can be compatible for a set only if they have the same key there */
    VkPipeline log_copier; /* made on `extended` when first needed, under the device's lock */
};

static inline struct shadow_pipeline_layout *find_pipeline_layout(const struct layer_device *device,
                                                                  VkPipelineLayout handle)
{
    return object_find(device, VK_OBJECT_TYPE_PIPELINE_LAYOUT, HANDLE(handle));
}

/* Returns a reference to a shadow that has no handle, as for the layout of a shader object; or NULL. Needs
 * the device's lock. */
struct shadow_pipeline_layout *pipeline_layout_create(struct layer_device *device,
                                                      const VkPipelineLayoutCreateInfo *info);

/* Fills in the layouts of the sets of an extended layout. */
void list_extended_sets(const struct layer_device *device, const struct shadow_pipeline_layout *layout,
                        VkDescriptorSetLayout sets[MAX_SETS]);

extern const struct hook pipeline_layout_hooks[];
