/* Chooses the placement of logs from the device's types of memory, and makes our descriptor sets. */
#include "gpu/capture/layer/memory/log_memory.h"

#include "gpu/capture/layer/base/session.h"
#include "gpu/capture/layer/memory/chunks.h"
#include "trace/model/buffer.h"

struct log_pool {
    struct log_placement placement;
    VkDescriptorSetLayout set_layout;
    struct gpu_buffer stub;
    struct log_set stub_set;
};

struct log_pool *log_pool_create(void)
{
    return layer_allocate(1, sizeof(struct log_pool));
}

/* ---- Placement ---- */

/* Vulkan promises a type that the host can see, and a local one, so there is always a best. */
static VkMemoryType best_type(const VkPhysicalDeviceMemoryProperties *memory, enum memory_use use)
{
    int type = choose_memory_type(memory, UINT32_MAX, use);
    return memory->memoryTypes[MAX(type, 0)];
}

static struct log_placement choose_placement(const VkPhysicalDeviceMemoryProperties *memory)
{
    VkMemoryType visible = best_type(memory, MEMORY_LOG);
    bool is_local = visible.propertyFlags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    bool is_cached = visible.propertyFlags & VK_MEMORY_PROPERTY_HOST_CACHED_BIT;

    /* A kernel that hangs never gets its entries copied. So if the user expects one, being able to read them
     * where they lie matters more than speed. */
    bool stays_visible = is_local || session_state()->has_timeout;
    VkMemoryType chosen = stays_visible ? visible : best_type(memory, MEMORY_DEVICE);
    return (struct log_placement){
        .use = stays_visible ? MEMORY_LOG : MEMORY_DEVICE,
        .has_mirror = !stays_visible || !is_cached,
        .heap_bytes = memory->memoryHeaps[chosen.heapIndex].size,
    };
}

/* ---- Descriptor sets ---- */

static bool create_set_layout(struct task *task, const struct layer_device *device)
{
    VkDescriptorSetLayoutBinding log = {
        .binding = 0,
        .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
        .descriptorCount = 1,
        .stageFlags = VK_SHADER_STAGE_COMPUTE_BIT,
    };
    VkDescriptorSetLayoutBinding bindings[] = {log, log};
    bindings[1].binding = 1;

    VkDescriptorSetLayoutCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = log_set_buffers(device),
        .pBindings = bindings,
    };
    return VK_TRY(task, &device->next, CreateDescriptorSetLayout, device->handle, &info, NULL,
                  &device->log_pool->set_layout);
}

bool log_set_create(const struct layer_device *device, VkDescriptorBufferInfo log,
                    VkDescriptorBufferInfo mirror, struct log_set *set)
{
    const struct next_functions *vk = &device->next;
    VkDescriptorPoolSize buffers = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, log_set_buffers(device)};
    VkDescriptorPoolCreateInfo pool = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
        .maxSets = 1,
        .poolSizeCount = 1,
        .pPoolSizes = &buffers,
    };
    if (vk->CreateDescriptorPool(device->handle, &pool, NULL, &set->pool) != VK_SUCCESS) {
        set->pool = VK_NULL_HANDLE;
        return false;
    }

    VkDescriptorSetAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
        .descriptorPool = set->pool,
        .descriptorSetCount = 1,
        .pSetLayouts = &device->log_pool->set_layout,
    };
    if (vk->AllocateDescriptorSets(device->handle, &info, &set->handle) != VK_SUCCESS)
        return false;

    const VkDescriptorBufferInfo ranges[] = {log, mirror};
    for (uint32_t binding = 0; binding < log_set_buffers(device); binding++) {
        VkWriteDescriptorSet write = {
            .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
            .dstSet = set->handle,
            .dstBinding = binding,
            .descriptorCount = 1,
            .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
            .pBufferInfo = &ranges[binding],
        };
        vk->UpdateDescriptorSets(device->handle, 1, &write, 0, NULL);
    }
    return true;
}

void log_set_destroy(const struct layer_device *device, struct log_set *set)
{
    device->next.DestroyDescriptorPool(device->handle, set->pool, NULL);
    *set = (struct log_set){0};
}

/* ---- The pool ---- */

static bool create_stub(struct task *task, const struct layer_device *device)
{
    struct log_pool *pool = device->log_pool;
    if (!gpu_buffer_create(task, &device->allocator, HEADER_BYTES, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT,
                           MEMORY_READBACK, &pool->stub))
        return false;
    memset(pool->stub.mapped, 0, HEADER_BYTES);

    VkDescriptorBufferInfo all = {.buffer = pool->stub.buffer, .range = HEADER_BYTES};
    return log_set_create(device, all, all, &pool->stub_set) || task_out_of_memory(task);
}

void log_pool_open(struct layer_device *device)
{
    struct log_pool *pool = device->log_pool;
    pool->placement = choose_placement(&device->allocator.memory);
    if (pool->placement.use == MEMORY_DEVICE)
        session_state()->logs_are_hidden = true;
    device->chunk_pool = chunk_pool_create();

    struct task task = {0};
    if (create_set_layout(&task, device) && !create_stub(&task, device))
        device->next.DestroyDescriptorSetLayout(device->handle, pool->set_layout, NULL);
    if (!session_check(&task))
        pool->set_layout = VK_NULL_HANDLE;
}

void log_pool_close(struct layer_device *device)
{
    struct log_pool *pool = device->log_pool;
    chunk_pool_destroy(device);
    log_set_destroy(device, &pool->stub_set);
    gpu_buffer_destroy(&device->allocator, &pool->stub);
    device->next.DestroyDescriptorSetLayout(device->handle, pool->set_layout, NULL);
}

VkDescriptorSet log_stub_set(const struct layer_device *device)
{
    assert(device->log_pool->stub_set.handle); /* without it there is no layout, so no kernel logs */
    return device->log_pool->stub_set.handle;
}

struct log_placement log_placement(const struct layer_device *device)
{
    return device->log_pool->placement;
}

VkDescriptorSetLayout log_set_layout(const struct layer_device *device)
{
    return device->log_pool->set_layout;
}

uint32_t log_set_buffers(const struct layer_device *device)
{
    return device->log_pool->placement.has_mirror ? 2 : 1;
}
