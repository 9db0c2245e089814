#include "gpu/vulkan/link.h"

enum { STAGING_BYTES = 8 << 20 };

/* Staging memory is read by the CPU, so it should be cached, and not a window onto video memory. */
static int memory_score(VkMemoryPropertyFlags flags, bool for_staging)
{
    const VkMemoryPropertyFlags ordinary =
        VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT | VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
        VK_MEMORY_PROPERTY_HOST_COHERENT_BIT | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
    bool local = flags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
         visible = flags & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT;
    bool cached = flags & VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
    if (flags & ~ordinary || (for_staging && !visible))
        return 0;
    return for_staging ? 1 + 2 * cached + !local : 1 + 2 * local + !visible;
}

int choose_memory_type(const VkPhysicalDeviceMemoryProperties *memory, uint32_t allowed, bool for_staging)
{
    int best = -1, best_score = 0;
    for (uint32_t i = 0; i < memory->memoryTypeCount; i++) {
        int score = allowed >> i & 1 ? memory_score(memory->memoryTypes[i].propertyFlags, for_staging) : 0;
        if (score > best_score) {
            best = (int)i;
            best_score = score;
        }
    }
    return best;
}

static bool create_buffer(struct task *task, struct link *link, VkDeviceSize size, bool for_staging,
                          struct gpu_buffer *buffer)
{
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = size,
        .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                 (for_staging ? 0
                              : VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                                    VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT |
                                    VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT),
    };
    *buffer = (struct gpu_buffer){.size = size};
    if (!VK_TRY(task, &link->vk, CreateBuffer, link->device, &info, NULL, &buffer->buffer))
        return false;
    VkMemoryRequirements needs;
    link->vk.GetBufferMemoryRequirements(link->device, buffer->buffer, &needs);
    int type = choose_memory_type(&link->memory, needs.memoryTypeBits, for_staging);
    if (type < 0)
        return task_fail(task, GPUTRACE_E_DEVICE, "the device has no memory type for a %s buffer",
                         for_staging ? "staging" : "storage");
    VkMemoryAllocateInfo allocation = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size,
                                       (uint32_t)type};
    return VK_TRY(task, &link->vk, AllocateMemory, link->device, &allocation, NULL, &buffer->memory) &&
           VK_TRY(task, &link->vk, BindBufferMemory, link->device, buffer->buffer, buffer->memory, 0);
}

bool buffer_create(struct task *task, struct link *link, VkDeviceSize size, struct gpu_buffer *buffer)
{
    return create_buffer(task, link, size, false, buffer);
}

void buffer_destroy(struct link *link, struct gpu_buffer *buffer)
{
    if (buffer->buffer)
        link->vk.DestroyBuffer(link->device, buffer->buffer, NULL);
    if (buffer->memory)
        link->vk.FreeMemory(link->device, buffer->memory, NULL);
    *buffer = (struct gpu_buffer){0};
}

static void read_properties(struct link *link)
{
    VkPhysicalDeviceSubgroupProperties subgroup = {.sType =
                                                       VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
    VkPhysicalDeviceProperties2 properties = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                              .pNext = &subgroup};
    link->vk.GetPhysicalDeviceProperties2(link->physical, &properties);
    link->vk.GetPhysicalDeviceMemoryProperties(link->physical, &link->memory);
    link->properties = properties.properties;
    link->subgroup_size = subgroup.subgroupSize;
}

bool link_open(struct task *task, struct link *link)
{
    const struct vk_functions *vk = &link->vk;
    read_properties(link);
    VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL,
                                    VK_COMMAND_POOL_CREATE_TRANSIENT_BIT, link->queue_family};
    if (!VK_TRY(task, vk, CreateCommandPool, link->device, &pool, NULL, &link->pool))
        return false;
    VkCommandBufferAllocateInfo commands = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL, link->pool,
                                            VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    return VK_TRY(task, vk, AllocateCommandBuffers, link->device, &commands, &link->commands) &&
           VK_TRY(task, vk, CreateFence, link->device, &fence, NULL, &link->fence) &&
           create_buffer(task, link, STAGING_BYTES, true, &link->staging) &&
           VK_TRY(task, vk, MapMemory, link->device, link->staging.memory, 0, VK_WHOLE_SIZE, 0,
                  &link->staged);
}

void link_close(struct link *link)
{
    buffer_destroy(link, &link->staging);
    if (link->fence)
        link->vk.DestroyFence(link->device, link->fence, NULL);
    if (link->pool)
        link->vk.DestroyCommandPool(link->device, link->pool, NULL);
}

void link_barrier(const struct link *link)
{
    VkMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT | VK_ACCESS_HOST_READ_BIT,
    };
    link->vk.CmdPipelineBarrier(link->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                                &barrier, 0, NULL, 0, NULL);
}

bool link_begin(struct task *task, struct link *link)
{
    VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, NULL,
                                      VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT, NULL};
    if (!VK_TRY(task, &link->vk, ResetCommandPool, link->device, link->pool, 0) ||
        !VK_TRY(task, &link->vk, BeginCommandBuffer, link->commands, &begin))
        return false;
    link_barrier(link);
    return true;
}

bool link_submit(struct task *task, struct link *link)
{
    const struct vk_functions *vk = &link->vk;
    VkSubmitInfo submit = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &link->commands};
    link_barrier(link);
    return VK_TRY(task, vk, EndCommandBuffer, link->commands) &&
           VK_TRY(task, vk, ResetFences, link->device, 1, &link->fence) &&
           VK_TRY(task, vk, QueueSubmit, link->queue, 1, &submit, link->fence) &&
           VK_TRY(task, vk, WaitForFences, link->device, 1, &link->fence, VK_TRUE, UINT64_MAX);
}

bool buffer_fill(struct task *task, struct link *link, const struct gpu_buffer *buffer, uint32_t word)
{
    if (!link_begin(task, link))
        return false;
    link->vk.CmdFillBuffer(link->commands, buffer->buffer, 0, VK_WHOLE_SIZE, word);
    return link_submit(task, link);
}

static bool copy(struct task *task, struct link *link, VkBuffer from, VkBuffer to, VkBufferCopy region)
{
    if (!link_begin(task, link))
        return false;
    link->vk.CmdCopyBuffer(link->commands, from, to, 1, &region);
    return link_submit(task, link);
}

/* Flushing and invalidating are needed if the memory is not coherent, and harmless if it is. */
static VkMappedMemoryRange staging_range(const struct link *link)
{
    return (VkMappedMemoryRange){VK_STRUCTURE_TYPE_MAPPED_MEMORY_RANGE, NULL, link->staging.memory, 0,
                                 VK_WHOLE_SIZE};
}

bool buffer_upload(struct task *task, struct link *link, const struct gpu_buffer *buffer, VkDeviceSize offset,
                   const void *bytes, size_t size)
{
    VkMappedMemoryRange range = staging_range(link);
    for (size_t at = 0; at < size; at += STAGING_BYTES) {
        VkBufferCopy region = {.dstOffset = offset + at, .size = MIN(size - at, STAGING_BYTES)};
        memcpy(link->staged, (const char *)bytes + at, region.size);
        if (!VK_TRY(task, &link->vk, FlushMappedMemoryRanges, link->device, 1, &range) ||
            !copy(task, link, link->staging.buffer, buffer->buffer, region))
            return false;
    }
    return true;
}

bool buffer_download(struct task *task, struct link *link, const struct gpu_buffer *buffer, void *bytes,
                     size_t size)
{
    VkMappedMemoryRange range = staging_range(link);
    for (size_t at = 0; at < size; at += STAGING_BYTES) {
        VkBufferCopy region = {.srcOffset = at, .size = MIN(size - at, STAGING_BYTES)};
        if (!copy(task, link, buffer->buffer, link->staging.buffer, region) ||
            !VK_TRY(task, &link->vk, InvalidateMappedMemoryRanges, link->device, 1, &range))
            return false;
        memcpy((char *)bytes + at, link->staged, region.size);
    }
    return true;
}
