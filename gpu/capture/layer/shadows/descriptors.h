/* Shadows of descriptor sets and their layouts. They show what each dispatch has bound, and let the layer
 * push again a set that its own has displaced. The functions need the device's lock, and take NULL for a
 * shadow that is missing. */
#pragma once

#include "gpu/capture/layer/shadows/resources.h"

/* The most descriptors of one binding that are shadowed. A bindless array may have millions. */
enum { MAX_ARRAY_SHADOWED = 32 };

struct layout_binding {
    uint32_t number;
    uint32_t count; /* of descriptors */
    VkDescriptorType type;
    uint32_t first;         /* the index of its first descriptor in a set's shadow */
    uint32_t first_dynamic; /* the index of its first dynamic offset */
};

struct shadow_set_layout {
    struct object object;
    uint32_t shadowed_descriptors, dynamic_descriptors, storage_buffers;
    bool in_descriptor_buffer, updated_after_binding;
    struct shadow_sampler **samplers; /* the immutable ones, by descriptor; NULL unless recording */
    VkDescriptorSetLayout copy; /* for twins, which are made after the program may have destroyed its own */
    uint32_t binding_count;
    struct layout_binding bindings[]; /* sorted by number, without empty ones */
};

struct descriptor {
    union { /* by the type of its binding */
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

/* Returns how many of a binding's descriptors are shadowed. It is none for the types that extensions add. */
static inline uint32_t shadowed_count(const struct layout_binding *binding)
{
    bool is_of_vulkan_1_0 = binding->type <= VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT;
    return is_of_vulkan_1_0 ? MIN(binding->count, MAX_ARRAY_SHADOWED) : 0;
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

struct shadow_set_layout *find_set_layout(const struct layer_device *device, VkDescriptorSetLayout handle);
struct shadow_set *find_set(const struct layer_device *device, VkDescriptorSet handle);
const struct layout_binding *find_binding(const struct shadow_set_layout *layout, uint32_t number);

/* Returns a reference to a new set with nothing written, or NULL. */
struct shadow_set *set_create(struct shadow_set_layout *layout);
void set_write(struct shadow_set *set, const VkWriteDescriptorSet *write);
void set_write_by_template(const struct layer_device *device, struct shadow_set *set,
                           VkDescriptorUpdateTemplate handle, const void *data);

/* It has a meaning only for a template that pushes descriptors. */
bool template_is_for_compute(const struct layer_device *device, VkDescriptorUpdateTemplate handle);

extern const struct hook descriptor_hooks[];
