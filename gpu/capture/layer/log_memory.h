/* The memory that logs live in. Each block is a mapped buffer with a descriptor set that binds it, and a
 * device keeps the blocks that are given back for reuse. Nothing else in the layer allocates on the device.
 * The functions need the device's lock. */
#pragma once

#include "gpu/capture/layer/device.h"
#include "gpu/capture/layer/hook.h"

struct log_memory {
    struct gpu_buffer storage;
    VkDescriptorPool descriptor_pool;
    VkDescriptorSet set;
};

/* Returns an empty pool, which free() releases once it is closed; or NULL. */
struct log_pool *log_pool_create(void);

/* Makes the layout of our descriptor set, and the stub. A failure is told to the session. */
void log_pool_open(struct layer_device *device);
void log_pool_close(struct layer_device *device);

/* The layout of the set that binds a log. It is null if the pool could not be opened. */
VkDescriptorSetLayout log_set_layout(const struct layer_device *device);

/* A set that binds a stub too small to log in. It is for a kernel that logs and could get no log. */
VkDescriptorSet log_stub_set(const struct layer_device *device);

/* The size of the largest log that the device can bind. */
uint64_t log_memory_limit(const struct layer_device *device);

/* The size of all the device's blocks, in use or spare. */
uint64_t log_memory_total(const struct layer_device *device);

/* Returns a block of at least `bytes`, or NULL. Under `capture` a new block is zero, and a reused one is as
 * it was given back. Under `record` either may hold anything. */
struct log_memory *log_memory_take(struct task *task, struct layer_device *device, uint64_t bytes);

/* Keeps a block for reuse. One that held a snapshot is freed instead, if the pool has grown large. */
void log_memory_give_back(struct layer_device *device, struct log_memory *memory, bool held_snapshot);

/* How many storage buffers our descriptor set has. */
uint32_t log_set_buffers(const struct layer_device *device);

extern const struct hook device_memory_hooks[];
