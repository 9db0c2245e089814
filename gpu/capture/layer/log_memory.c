/* Allocates a block for each log. Sizes are rounded up, so that a block that was given back is likely to be
 * of just the size that a later log asks for. */
#include "gpu/capture/layer/log_memory.h"

#include "gpu/capture/layer/session.h"
#include "trace/base/bits.h"
#include "trace/model/buffer.h"

enum {
    STUB_BYTES = 512,
    MALLOC_HEAP_BYTES = 32 << 20, /* glibc maps fresh pages for anything larger */
    SIZES_PER_POWER = 8,          /* of two, for blocks that may hold snapshots */
    KEPT_SNAPSHOT_BYTES = 1 << 30,
};

struct log_pool {
    VkDescriptorSetLayout set_layout;
    struct log_memory *stub;
    LIST(struct log_memory *) spares;
    uint64_t total_bytes, block_count; /* in use or spare */
};

/* ---- One block ---- */

static bool create_descriptor_set(struct task *task, const struct layer_device *device,
                                  struct log_memory *memory)
{
    const struct next_functions *vk = &device->next;
    VkDescriptorPoolSize one_buffer = {.type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, .descriptorCount = 1};
    VkDescriptorPoolCreateInfo pool = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
        .maxSets = 1,
        .poolSizeCount = 1,
        .pPoolSizes = &one_buffer,
    };
    if (!VK_TRY(task, vk, CreateDescriptorPool, device->handle, &pool, NULL, &memory->descriptor_pool))
        return false;

    VkDescriptorSetAllocateInfo set = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
        .descriptorPool = memory->descriptor_pool,
        .descriptorSetCount = 1,
        .pSetLayouts = &device->log_pool->set_layout,
    };
    if (!VK_TRY(task, vk, AllocateDescriptorSets, device->handle, &set, &memory->set))
        return false;

    /* A snapshot may make the block larger than the device can bind, but the log is at its start. */
    VkDescriptorBufferInfo range = {
        .buffer = memory->storage.buffer,
        .range = MIN(memory->storage.size, device->properties.limits.maxStorageBufferRange),
    };
    VkWriteDescriptorSet write = {
        .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
        .dstSet = memory->set,
        .descriptorCount = 1,
        .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
        .pBufferInfo = &range,
    };
    vk->UpdateDescriptorSets(device->handle, 1, &write, 0, NULL);
    return true;
}

static void destroy_block(struct layer_device *device, struct log_memory *memory)
{
    struct log_pool *pool = device->log_pool;
    assert(pool->block_count > 0 && pool->total_bytes >= memory->storage.size);
    pool->total_bytes -= memory->storage.size;
    pool->block_count--;

    device->next.DestroyDescriptorPool(device->handle, memory->descriptor_pool, NULL);
    gpu_buffer_destroy(&device->allocator, &memory->storage);
    free(memory);
}

/* On a CPU device a page costs nothing until it is written, so only what is not zero already is cleared
 * there. A block too large for malloc's heap is all zero. */
static void zero_new_block(const struct layer_device *device, const struct gpu_buffer *storage)
{
    static const uint8_t zeros[STUB_BYTES];
    uint8_t *bytes = storage->mapped;

    if (!device_is_cpu(device)) {
        memset(bytes, 0, storage->size);
    } else if (storage->size <= MALLOC_HEAP_BYTES) {
        for (size_t at = 0; at < storage->size; at += sizeof zeros)
            if (memcmp(bytes + at, zeros, sizeof zeros) != 0)
                memset(bytes + at, 0, sizeof zeros);
    }
}

static struct log_memory *create_block(struct task *task, struct layer_device *device, VkDeviceSize size)
{
    /* Half of the allocations that the device allows are left to the program. */
    struct log_pool *pool = device->log_pool;
    if (pool->block_count >= device->properties.limits.maxMemoryAllocationCount / 2) {
        task_fail(task, GPUTRACE_E_LIMIT, "too many logging dispatches are recorded at once");
        return NULL;
    }
    struct log_memory *memory = allocate(task, 1, sizeof *memory);
    if (!memory)
        return NULL;
    pool->total_bytes += size;
    pool->block_count++;

    enum memory_use use = session_records() ? MEMORY_READBACK : MEMORY_LOG;
    if (!gpu_buffer_create(task, &device->allocator, size, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, use,
                           &memory->storage) ||
        !create_descriptor_set(task, device, memory)) {
        destroy_block(device, memory);
        return NULL;
    }
    if (!session_records())
        zero_new_block(device, &memory->storage);
    return memory;
}

/* ---- The pool ---- */

struct log_pool *log_pool_create(void)
{
    return layer_allocate(1, sizeof(struct log_pool));
}

void log_pool_open(struct layer_device *device)
{
    struct log_pool *pool = device->log_pool;
    struct task task = {0};
    VkDescriptorSetLayoutBinding binding = {
        .binding = 0,
        .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
        .descriptorCount = 1,
        .stageFlags = VK_SHADER_STAGE_COMPUTE_BIT,
    };
    VkDescriptorSetLayoutCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = 1,
        .pBindings = &binding,
    };
    if (VK_TRY(&task, &device->next, CreateDescriptorSetLayout, device->handle, &info, NULL,
               &pool->set_layout))
        pool->stub = create_block(&task, device, STUB_BYTES);
    session_check(&task);

    if (pool->stub) {
        memset(pool->stub->storage.mapped, 0, STUB_BYTES);
    } else {
        device->next.DestroyDescriptorSetLayout(device->handle, pool->set_layout, NULL);
        pool->set_layout = VK_NULL_HANDLE;
    }
}

void log_pool_close(struct layer_device *device)
{
    struct log_pool *pool = device->log_pool;
    for (size_t i = 0; i < pool->spares.count; i++)
        destroy_block(device, pool->spares.items[i]);
    free(pool->spares.items);
    if (pool->stub)
        destroy_block(device, pool->stub);
    device->next.DestroyDescriptorSetLayout(device->handle, pool->set_layout, NULL);
}

VkDescriptorSetLayout log_set_layout(const struct layer_device *device)
{
    return device->log_pool->set_layout;
}

VkDescriptorSet log_stub_set(const struct layer_device *device)
{
    assert(device->log_pool->stub); /* without it there is no layout, so no kernel logs */
    return device->log_pool->stub->set;
}

uint64_t log_memory_limit(const struct layer_device *device)
{
    uint64_t bytes = MIN(device->properties.limits.maxStorageBufferRange, MAX_BUFFER_BYTES);
    return bytes - bytes % SLOT_BYTES;
}

uint64_t log_memory_total(const struct layer_device *device)
{
    return device->log_pool->total_bytes;
}

/* A log alone gets a power of two. A snapshot may be huge and is all written, so it wastes less. */
static VkDeviceSize block_size_for(const struct layer_device *device, uint64_t bytes)
{
    VkDeviceSize power = UINT64_C(1) << bit_length(bytes - 1);
    if (session_records())
        return round_up(bytes, MAX(power / SIZES_PER_POWER, 1));
    return MIN(power, log_memory_limit(device));
}

struct log_memory *log_memory_take(struct task *task, struct layer_device *device, uint64_t bytes)
{
    struct log_pool *pool = device->log_pool;
    VkDeviceSize size = block_size_for(device, bytes);

    for (size_t i = pool->spares.count; i-- > 0;) {
        struct log_memory *spare = pool->spares.items[i];
        if (spare->storage.size == size) {
            pool->spares.items[i] = *LIST_LAST(&pool->spares);
            pool->spares.count--;
            return spare;
        }
    }
    return create_block(task, device, size);
}

void log_memory_give_back(struct layer_device *device, struct log_memory *memory, bool held_snapshot)
{
    struct log_pool *pool = device->log_pool;
    struct task task = {0};
    bool is_surplus = held_snapshot && pool->total_bytes > KEPT_SNAPSHOT_BYTES;
    if (is_surplus || !LIST_PUSH(&task, &pool->spares, memory))
        destroy_block(device, memory);
}

uint32_t log_set_buffers(const struct layer_device *device)
{
    (void)device;
    return 1;
}

const struct hook device_memory_hooks[] = {{0}};
