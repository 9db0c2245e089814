/* A context is a device and one of its queues, with what it takes to submit commands and to move data to and
 * from the device. The device may be ours (device.h) or an application's (host_api.c).
 *
 * Buffers are device-local and every transfer is staged, on every device. So the only path is the one that a
 * discrete GPU needs, and tests on a CPU device cover it. Each submission has a full barrier on both sides
 * and is waited for: in a debugger, simplicity is worth more than overlap. */
#pragma once

#include "gpu/vulkan/gpu_buffer.h"

struct gpu_context {
    /* These are borrowed. Fill them in and zero the rest before context_open(). */
    struct vk_functions vk;
    VkPhysicalDevice physical;
    VkDevice device;
    VkQueue queue;
    uint32_t queue_family;

    VkPhysicalDeviceProperties properties;
    uint32_t subgroup_size; /* the device's default */
    VkSubgroupFeatureFlags subgroup_operations;
    VkDeviceSize largest_allocation;
    struct gpu_allocator allocator;
    VkCommandPool pool;
    VkCommandBuffer commands;
    VkFence fence;
    struct gpu_buffer staging;
};

static inline bool context_is_cpu(const struct gpu_context *gpu)
{
    return gpu->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
}

/* Close it even on failure. Closing leaves the device alone. */
bool context_open(struct task *task, struct gpu_context *gpu);
void context_close(struct gpu_context *gpu);

/* Record into gpu->commands between these two. The second returns once the commands have completed. */
bool context_begin(struct task *task, struct gpu_context *gpu);
bool context_submit(struct task *task, struct gpu_context *gpu);

/* Makes a buffer in device memory, which any kind of buffer descriptor can refer to. Destroy it even on
 * failure. */
bool buffer_create(struct task *task, struct gpu_context *gpu, VkDeviceSize size, struct gpu_buffer *buffer);
/* The same, for a buffer that pointers can lead to as well. The device must have device addresses. */
bool buffer_create_addressed(struct task *task, struct gpu_context *gpu, VkDeviceSize size,
                             struct gpu_buffer *buffer, VkDeviceAddress *address);
void buffer_destroy(struct gpu_context *gpu, struct gpu_buffer *buffer);

/* Sets every word of the buffer. */
bool buffer_fill(struct task *task, struct gpu_context *gpu, const struct gpu_buffer *buffer, uint32_t word);
bool buffer_upload(struct task *task, struct gpu_context *gpu, const struct gpu_buffer *buffer,
                   VkDeviceSize offset, const void *bytes, size_t size);
/* Reads the first `size` bytes of the buffer. */
bool buffer_download(struct task *task, struct gpu_context *gpu, const struct gpu_buffer *buffer, void *bytes,
                     size_t size);
