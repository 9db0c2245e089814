/* A way to move data to and from a device through one of its queues.
 *
 * Buffers are device-local and every transfer is staged, on every device. The one path is then the path that
 * a discrete GPU needs, and tests on a CPU device exercise it. Each submission is fenced on both sides by a
 * full barrier and waited for: this is a debugger, so simplicity is worth more than overlap. */
#pragma once

#include "gpu/vulkan/functions.h"

struct gpu_buffer {
    VkBuffer buffer;
    VkDeviceMemory memory;
    VkDeviceSize size;
};

struct link {
    /* Borrowed. Fill these in and zero the rest. */
    struct vk_functions vk;
    VkPhysicalDevice physical;
    VkDevice device;
    VkQueue queue;
    uint32_t queue_family;

    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceMemoryProperties memory;
    uint32_t subgroup_size;
    VkCommandPool pool;
    VkCommandBuffer commands;
    VkFence fence;
    struct gpu_buffer staging;
    void *staged;
};

bool link_open(struct task *task, struct link *link);
void link_close(struct link *link);

/* Record into link->commands between these two. */
bool link_begin(struct task *task, struct link *link);
bool link_submit(struct task *task, struct link *link);
void link_barrier(const struct link *link);

bool buffer_create(struct task *task, struct link *link, VkDeviceSize size, struct gpu_buffer *buffer);
void buffer_destroy(struct link *link, struct gpu_buffer *buffer);
bool buffer_fill(struct task *task, struct link *link, const struct gpu_buffer *buffer, uint32_t word);
bool buffer_upload(struct task *task, struct link *link, const struct gpu_buffer *buffer, VkDeviceSize offset,
                   const void *bytes, size_t size);
bool buffer_download(struct task *task, struct link *link, const struct gpu_buffer *buffer, void *bytes,
                     size_t size);

/* The best of the `allowed` types, or -1. */
int choose_memory_type(const VkPhysicalDeviceMemoryProperties *memory, uint32_t allowed, bool for_staging);
