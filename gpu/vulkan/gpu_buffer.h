/* A Vulkan buffer with memory of its own. The runner, the host API and the layer all make their buffers here,
 * and say only what each is for: that decides its type of memory, and whether it is mapped. */
#pragma once

#include "gpu/vulkan/functions.h"

enum memory_use {
    MEMORY_DEVICE,   /* only the device touches it */
    MEMORY_STAGING,  /* the host copies through it. It may not be coherent, so flush and invalidate it */
    MEMORY_LOG,      /* coherent memory that kernels update with atomics, and the host reads at any time */
    MEMORY_READBACK, /* coherent memory that the host reads in bulk */
};

/* clang-format off */
#define ALLOCATOR_FUNCTIONS(X)                                                                               \
    X(CreateBuffer) X(DestroyBuffer) X(GetBufferMemoryRequirements) X(BindBufferMemory)                      \
    X(AllocateMemory) X(FreeMemory) X(MapMemory)
/* clang-format on */

/* What it takes to make buffers on one device. It owns nothing. */
struct gpu_allocator {
    VkDevice device;
    VkPhysicalDeviceMemoryProperties memory;
    uint32_t avoided_types; /* a bit for each type of memory that buffers may not have */
    ALLOCATOR_FUNCTIONS(VK_FUNCTION_MEMBER)
};

/* All zeros is no buffer. */
struct gpu_buffer {
    VkBuffer buffer;
    VkDeviceMemory memory;
    VkDeviceSize size;
    void *mapped;   /* NULL for MEMORY_DEVICE */
    bool is_cached; /* the host's reads go through its caches, so reading in place is quick */
};

/* A layer passes the next layer's `get`, so that it does not see its own buffers. */
void gpu_allocator_init(struct gpu_allocator *allocator, VkDevice device, PFN_vkGetDeviceProcAddr get,
                        const VkPhysicalDeviceMemoryProperties *memory);

/* Returns the type that suits the use best, among those whose bits are set in `allowed`; or -1 if none will
 * do. */
int choose_memory_type(const VkPhysicalDeviceMemoryProperties *memory, uint32_t allowed, enum memory_use use);

/* Rules out the heap that suits a use best, for when that is full. */
void gpu_allocator_avoid_best_heap(struct gpu_allocator *allocator, enum memory_use use);

/* The buffer can be copied to and from, whatever `usage` says. Destroy it even on failure. */
bool gpu_buffer_create(struct task *task, const struct gpu_allocator *allocator, VkDeviceSize size,
                       VkBufferUsageFlags usage, enum memory_use use, struct gpu_buffer *buffer);
void gpu_buffer_destroy(const struct gpu_allocator *allocator, struct gpu_buffer *buffer);

/* Allocates MEMORY_DEVICE for an image. The caller binds it and frees it. */
bool gpu_allocate_image_memory(struct task *task, const struct gpu_allocator *allocator,
                               const VkMemoryRequirements *needs, VkDeviceMemory *memory);
