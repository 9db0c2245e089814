/* What the layer knows of each of the program's devices, and the way to find that from a handle. */
#pragma once

#include "gpu/capture/layer/base/next.h"
#include "gpu/vulkan/gpu_buffer.h"
#include "trace/base/memory.h"
#include "trace/base/text.h"

#include <pthread.h>

enum { MAX_QUEUE_FAMILIES = 64 };

/* What the program asked of a device as it made it. */
struct device_setup {
    struct brief why_left_alone;     /* "" unless the layer may only look on */
    unsigned robustness;             /* bits of enum robustness */
    bool has_separate_depth_layouts; /* the depth and the stencil of an image may be in different layouts */
    bool has_view_usage;             /* VkImageViewUsageCreateInfo may be used */
};

struct layer_device {
    /* These never change once the device is listed, so they need no lock. */
    VkDevice handle;
    uint32_t number; /* in order of creation, among all the processes of the capture */
    struct next_functions next;
    PFN_vkGetDeviceProcAddr get_next;
    VkResult(VKAPI_PTR *set_loader_data)(VkDevice, void *); /* for each dispatchable object that we make */
    struct gpu_allocator allocator;
    VkPhysicalDeviceProperties properties;
    uint64_t waits;             /* how often the program has waited for it, with success; under the lock */
    uint32_t subgroup_size;     /* 0 on Vulkan 1.0 */
    uint64_t graphics_families; /* a bit for each family of queues that can draw */
    struct device_setup setup;

    /* The lock guards what follows, and every shadow of the device's objects. A module with state of its own
     * keeps it behind a pointer here, which entry.c creates and destroys. */
    pthread_mutex_t lock;
    struct object_table *objects;            /* objects.c */
    struct log_pool *log_pool;               /* log_memory.c */
    struct chunk_pool *chunk_pool;           /* chunks.c */
    struct collector *collector;             /* collector.c */
    uint32_t buffers_made, allocations_made; /* buffers.c */
    LIST(struct shadow_buffer *) addressed;  /* buffers.c: the live buffers that have a device address */
    uint64_t address_changes;                /* buffers.c: how often that list has changed */

    bool is_named_in_trace;           /* under the session's lock */
    struct layer_device *next_listed; /* under the lock of the list */
};

void device_list_add(struct layer_device *device);
void device_list_remove(struct layer_device *device);
void for_each_device(void (*visit)(struct layer_device *device));

/* Whether two dispatchable handles come from the same device, or from the same instance. */
bool same_dispatch_table(const void *a, const void *b);

/* Finds the device of a VkDevice, a VkQueue or a VkCommandBuffer. */
struct layer_device *device_of(const void *dispatchable);

static inline void lock_device(struct layer_device *device)
{
    pthread_mutex_lock(&device->lock);
}

static inline void unlock_device(struct layer_device *device)
{
    pthread_mutex_unlock(&device->lock);
}

static inline struct layer_device *lock_device_of(const void *dispatchable)
{
    struct layer_device *device = device_of(dispatchable);
    lock_device(device);
    return device;
}

static inline bool device_is_left_alone(const struct layer_device *device)
{
    return *device->setup.why_left_alone.text;
}

static inline bool device_is_cpu(const struct layer_device *device)
{
    return device->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
}
