/* Submits one command buffer at a time and waits for it. Uploads and downloads pass through one staging
 * buffer, in pieces of its size. */
#include "gpu/vulkan/context.h"

enum { STAGING_BYTES = 8 << 20 };

static void read_properties(struct gpu_context *gpu)
{
    VkPhysicalDeviceMaintenance3Properties memory = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES,
    };
    VkPhysicalDeviceSubgroupProperties subgroup = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES,
        .pNext = &memory,
    };
    VkPhysicalDeviceProperties2 properties = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
        .pNext = &subgroup,
    };
    gpu->vk.GetPhysicalDeviceProperties2(gpu->physical, &properties);
    gpu->properties = properties.properties;
    gpu->subgroup_size = subgroup.subgroupSize;
    gpu->subgroup_operations = subgroup.supportedOperations;
    gpu->largest_allocation = memory.maxMemoryAllocationSize;
}

static bool create_command_buffer(struct task *task, struct gpu_context *gpu)
{
    VkCommandPoolCreateInfo pool = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
        .flags = VK_COMMAND_POOL_CREATE_TRANSIENT_BIT,
        .queueFamilyIndex = gpu->queue_family,
    };
    if (!VK_TRY(task, &gpu->vk, CreateCommandPool, gpu->device, &pool, NULL, &gpu->pool))
        return false;

    VkCommandBufferAllocateInfo commands = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = gpu->pool,
        .level = VK_COMMAND_BUFFER_LEVEL_PRIMARY,
        .commandBufferCount = 1,
    };
    return VK_TRY(task, &gpu->vk, AllocateCommandBuffers, gpu->device, &commands, &gpu->commands);
}

bool context_open(struct task *task, struct gpu_context *gpu)
{
    read_properties(gpu);

    VkPhysicalDeviceMemoryProperties memory;
    gpu->vk.GetPhysicalDeviceMemoryProperties(gpu->physical, &memory);
    gpu_allocator_init(&gpu->allocator, gpu->device, gpu->vk.GetDeviceProcAddr, &memory);

    if (!create_command_buffer(task, gpu))
        return false;
    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    if (!VK_TRY(task, &gpu->vk, CreateFence, gpu->device, &fence, NULL, &gpu->fence))
        return false;
    return gpu_buffer_create(task, &gpu->allocator, STAGING_BYTES, 0, MEMORY_STAGING, &gpu->staging);
}

void context_close(struct gpu_context *gpu)
{
    gpu_buffer_destroy(&gpu->allocator, &gpu->staging);
    if (gpu->fence)
        gpu->vk.DestroyFence(gpu->device, gpu->fence, NULL);
    if (gpu->pool)
        gpu->vk.DestroyCommandPool(gpu->device, gpu->pool, NULL);
}

/* ---- Submitting ---- */

/* Orders every earlier write before every later access, the host's included. */
static void record_full_barrier(const struct gpu_context *gpu)
{
    VkMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT | VK_ACCESS_HOST_READ_BIT,
    };
    gpu->vk.CmdPipelineBarrier(gpu->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                               VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                               &barrier, 0, NULL, 0, NULL);
}

bool context_begin(struct task *task, struct gpu_context *gpu)
{
    VkCommandBufferBeginInfo begin = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
        .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT,
    };
    if (!VK_TRY(task, &gpu->vk, ResetCommandPool, gpu->device, gpu->pool, 0))
        return false;
    if (!VK_TRY(task, &gpu->vk, BeginCommandBuffer, gpu->commands, &begin))
        return false;
    record_full_barrier(gpu);
    return true;
}

bool context_submit(struct task *task, struct gpu_context *gpu)
{
    const struct vk_functions *vk = &gpu->vk;
    VkSubmitInfo submit = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .commandBufferCount = 1,
        .pCommandBuffers = &gpu->commands,
    };
    record_full_barrier(gpu);
    if (!VK_TRY(task, vk, EndCommandBuffer, gpu->commands))
        return false;
    if (!VK_TRY(task, vk, ResetFences, gpu->device, 1, &gpu->fence))
        return false;
    if (!VK_TRY(task, vk, QueueSubmit, gpu->queue, 1, &submit, gpu->fence))
        return false;
    return VK_TRY(task, vk, WaitForFences, gpu->device, 1, &gpu->fence, VK_TRUE, UINT64_MAX);
}

/* ---- Buffers in device memory ---- */

static const VkBufferUsageFlags any_descriptor =
    VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
    VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT;

bool buffer_create(struct task *task, struct gpu_context *gpu, VkDeviceSize size, struct gpu_buffer *buffer)
{
    return gpu_buffer_create(task, &gpu->allocator, size, any_descriptor, MEMORY_DEVICE, buffer);
}

bool buffer_create_addressed(struct task *task, struct gpu_context *gpu, VkDeviceSize size,
                             struct gpu_buffer *buffer, VkDeviceAddress *address)
{
    /* It is not in the table of functions, since a device of Vulkan 1.1 lacks it. */
    PFN_vkGetBufferDeviceAddress get_address =
        (PFN_vkGetBufferDeviceAddress)gpu->vk.GetDeviceProcAddr(gpu->device, "vkGetBufferDeviceAddress");
    if (!get_address)
        return task_fail(task, GPUTRACE_E_DEVICE, "%s lacks buffer device addresses",
                         gpu->properties.deviceName);
    VkBufferUsageFlags usage = any_descriptor | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    if (!gpu_buffer_create(task, &gpu->allocator, size, usage, MEMORY_DEVICE, buffer))
        return false;

    VkBufferDeviceAddressInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                      .buffer = buffer->buffer};
    *address = get_address(gpu->device, &info);
    return task_running(task);
}

void buffer_destroy(struct gpu_context *gpu, struct gpu_buffer *buffer)
{
    gpu_buffer_destroy(&gpu->allocator, buffer);
}

bool buffer_fill(struct task *task, struct gpu_context *gpu, const struct gpu_buffer *buffer, uint32_t word)
{
    if (!context_begin(task, gpu))
        return false;
    gpu->vk.CmdFillBuffer(gpu->commands, buffer->buffer, 0, VK_WHOLE_SIZE, word);
    return context_submit(task, gpu);
}

static bool copy_on_device(struct task *task, struct gpu_context *gpu, VkBuffer from, VkBuffer to,
                           VkBufferCopy region)
{
    if (!context_begin(task, gpu))
        return false;
    gpu->vk.CmdCopyBuffer(gpu->commands, from, to, 1, &region);
    return context_submit(task, gpu);
}

/* Flushing and invalidating this range are needed if the memory is not coherent, and harmless if it is. */
static VkMappedMemoryRange staging_range(const struct gpu_context *gpu)
{
    return (VkMappedMemoryRange){
        .sType = VK_STRUCTURE_TYPE_MAPPED_MEMORY_RANGE,
        .memory = gpu->staging.memory,
        .size = VK_WHOLE_SIZE,
    };
}

bool buffer_upload(struct task *task, struct gpu_context *gpu, const struct gpu_buffer *buffer,
                   VkDeviceSize offset, const void *bytes, size_t size)
{
    assert(offset + size <= buffer->size);
    VkMappedMemoryRange range = staging_range(gpu);

    for (size_t at = 0; at < size; at += STAGING_BYTES) {
        VkBufferCopy region = {.dstOffset = offset + at, .size = MIN(size - at, STAGING_BYTES)};
        memcpy(gpu->staging.mapped, (const char *)bytes + at, region.size);
        if (!VK_TRY(task, &gpu->vk, FlushMappedMemoryRanges, gpu->device, 1, &range))
            return false;
        if (!copy_on_device(task, gpu, gpu->staging.buffer, buffer->buffer, region))
            return false;
    }
    return true;
}

bool buffer_download(struct task *task, struct gpu_context *gpu, const struct gpu_buffer *buffer, void *bytes,
                     size_t size)
{
    VkMappedMemoryRange range = staging_range(gpu);

    for (size_t at = 0; at < size; at += STAGING_BYTES) {
        VkBufferCopy region = {.srcOffset = at, .size = MIN(size - at, STAGING_BYTES)};
        if (!copy_on_device(task, gpu, buffer->buffer, gpu->staging.buffer, region))
            return false;
        if (!VK_TRY(task, &gpu->vk, InvalidateMappedMemoryRanges, gpu->device, 1, &range))
            return false;
        memcpy((char *)bytes + at, gpu->staging.mapped, region.size);
    }
    return true;
}
