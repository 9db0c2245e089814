/* Chooses the placement of logs from the device's types of memory. */
#include "gpu/capture/layer/log_memory.h"

#include "gpu/capture/layer/chunks.h"
#include "gpu/capture/layer/session.h"

struct log_pool {
    struct log_placement placement;
    VkDescriptorSetLayout set_layout;
};

struct log_pool *log_pool_create(void)
{
    return layer_allocate(1, sizeof(struct log_pool));
}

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

void log_pool_open(struct layer_device *device)
{
    struct log_pool *pool = device->log_pool;
    pool->placement = choose_placement(&device->allocator.memory);
    if (pool->placement.use == MEMORY_DEVICE)
        session_state()->logs_are_hidden = true;
    device->chunk_pool = chunk_pool_create();

    VkDescriptorSetLayoutBinding bindings[2];
    for (uint32_t i = 0; i < COUNT_OF(bindings); i++)
        bindings[i] = (VkDescriptorSetLayoutBinding){
            .binding = i,
            .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
            .descriptorCount = 1,
            .stageFlags = VK_SHADER_STAGE_COMPUTE_BIT,
        };
    VkDescriptorSetLayoutCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = log_set_buffers(device),
        .pBindings = bindings,
    };
    struct task task = {0};
    if (!VK_TRY(&task, &device->next, CreateDescriptorSetLayout, device->handle, &info, NULL,
                &pool->set_layout))
        pool->set_layout = VK_NULL_HANDLE;
    session_check(&task);
}

void log_pool_close(struct layer_device *device)
{
    chunk_pool_destroy(device);
    device->next.DestroyDescriptorSetLayout(device->handle, device->log_pool->set_layout, NULL);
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
