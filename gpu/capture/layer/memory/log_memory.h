/* Where a device's logs live, and the descriptor set that binds one. It is settled as the device is made. */
#pragma once

#include "gpu/capture/layer/base/device.h"

/* A GPU's atomics are quick only in its own memory, and the host's reads only in cached memory. Where no
 * memory is both, a log has a mirror: cached memory to which its entries are copied after each dispatch. */
struct log_placement {
    enum memory_use use; /* MEMORY_LOG, or MEMORY_DEVICE if the host cannot see enough of the GPU's memory */
    bool has_mirror;
    uint64_t heap_bytes;
};

/* Returns an empty pool, which free() releases once it is closed; or NULL. */
struct log_pool *log_pool_create(void);

/* Chooses the placement, and makes the layout of our set and the stub. A failure is told to the session. */
void log_pool_open(struct layer_device *device);
void log_pool_close(struct layer_device *device);

struct log_placement log_placement(const struct layer_device *device);

/* The layout of our set. It is null if the pool could not be opened. */
VkDescriptorSetLayout log_set_layout(const struct layer_device *device);

/* How many storage buffers our set has: the log, and the mirror if there is one. */
uint32_t log_set_buffers(const struct layer_device *device);

/* One of our sets. All zeros is none. */
struct log_set {
    VkDescriptorPool pool;
    VkDescriptorSet handle;
};

/* `mirror` is ignored if logs have none. Destroy the set even on failure. */
bool log_set_create(const struct layer_device *device, VkDescriptorBufferInfo log,
                    VkDescriptorBufferInfo mirror, struct log_set *set);
void log_set_destroy(const struct layer_device *device, struct log_set *set);

/* A set that binds a stub too small to log in. It is for a kernel that cannot run without our set, and has no
 * log. */
VkDescriptorSet log_stub_set(const struct layer_device *device);
