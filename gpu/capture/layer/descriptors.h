/* Shadows of descriptor sets and their layouts. */
#pragma once

#include "gpu/capture/layer/resources.h"

enum { MAX_ARRAY_SHADOWED = 32 }; /* descriptors of one binding; bindless arrays have millions */

struct layout_binding {
    uint32_t number, count;
    VkDescriptorType type;
    uint32_t first;         /* among a set's `descriptors` */
    uint32_t first_dynamic; /* among its dynamic offsets */
};

struct shadow_set_layout {
    struct object object;
    uint32_t shadowed, dynamic, storage_buffers; /* counts of descriptors */
    bool in_descriptor_buffer, updated_after_binding;
    struct shadow_sampler **samplers; /* the immutable ones, by descriptor; may be NULL */
    uint32_t binding_count;
    struct layout_binding bindings[]; /* by number */
};

struct descriptor {
    union {
        VkDescriptorBufferInfo buffer;
        VkDescriptorImageInfo image;
        VkBufferView texels;
    };
    bool written;
};

struct shadow_set {
    struct object object;
    struct shadow_set_layout *layout;
    struct descriptor descriptors[];
};

/* Extensions have added other types, which are not shadowed. */
static inline uint32_t shadowed_count(const struct layout_binding *binding)
{
    return binding->type <= VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT ? MIN(binding->count, MAX_ARRAY_SHADOWED) : 0;
}

static inline bool is_dynamic(VkDescriptorType type)
{
    return type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC ||
           type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
}

static inline bool is_buffer(VkDescriptorType type)
{
    return type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER || type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER ||
           is_dynamic(type);
}

/* These take NULL for a shadow that is missing. */
const struct layout_binding *find_binding(const struct shadow_set_layout *layout, uint32_t number);
struct shadow_set *set_create(struct shadow_set_layout *layout);
void set_write(struct shadow_set *set, const VkWriteDescriptorSet *write);
void set_write_by_template(const struct layer_device *device, struct shadow_set *set,
                           VkDescriptorUpdateTemplate handle, const void *data);
bool template_is_for_compute(const struct layer_device *device, VkDescriptorUpdateTemplate handle);
