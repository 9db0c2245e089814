/* Reduces each barrier to a few facts. Where Vulkan's rules are fine, such as on which stages chain with
 * which, these err towards order, so that a correct program raises no alarm. */
#include "gpu/capture/layer/commands/pipeline_barriers.h"

#include "gpu/capture/layer/base/session.h"

bool dependency_covers(const struct dependency *dependency, const struct footprint *footprint,
                       uint32_t descriptor)
{
    const struct target *target = &footprint->targets[descriptor];
    if (dependency->image)
        return dependency->image == target->image;
    return dependency->buffer.size == 0 || descriptor == ADDRESS_DESCRIPTOR ||
           stretches_overlap(&dependency->buffer, &target->stretch);
}

/* The flags of Vulkan 1.0 have the same bits as the later ones. */
static struct dependency dependency_of(uint64_t first_stages, uint64_t first_access, uint64_t second_stages,
                                       uint64_t second_access)
{
    const uint64_t kernels = VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT;
    const uint64_t before_kernels =
        VK_PIPELINE_STAGE_2_TOP_OF_PIPE_BIT | VK_PIPELINE_STAGE_2_DRAW_INDIRECT_BIT;
    const uint64_t writes =
        VK_ACCESS_2_SHADER_WRITE_BIT | VK_ACCESS_2_SHADER_STORAGE_WRITE_BIT | VK_ACCESS_2_MEMORY_WRITE_BIT;
    const uint64_t reads = VK_ACCESS_2_SHADER_READ_BIT | VK_ACCESS_2_SHADER_STORAGE_READ_BIT |
                           VK_ACCESS_2_SHADER_SAMPLED_READ_BIT | VK_ACCESS_2_UNIFORM_READ_BIT |
                           VK_ACCESS_2_MEMORY_READ_BIT;
    return (struct dependency){
        .waits_for_kernels = first_stages & (kernels | VK_PIPELINE_STAGE_2_BOTTOM_OF_PIPE_BIT),
        .waits_for_any = first_stages & ~(VK_PIPELINE_STAGE_2_TOP_OF_PIPE_BIT | VK_PIPELINE_STAGE_2_HOST_BIT),
        .holds_kernels = second_stages & (kernels | before_kernels),
        .holds_any = second_stages & ~(VK_PIPELINE_STAGE_2_BOTTOM_OF_PIPE_BIT | VK_PIPELINE_STAGE_2_HOST_BIT),
        .flushes_writes = (first_stages & kernels) && (first_access & writes),
        .shows_to_kernels = (second_stages & kernels) && (second_access & (reads | writes)),
    };
}

static struct shadow_commands *lock_commands(struct layer_device *device, VkCommandBuffer handle)
{
    if (!session_watches_dispatch_order())
        return NULL;
    lock_device(device);
    struct shadow_commands *commands = find_commands(device, handle);
    if (!commands)
        unlock_device(device);
    return commands;
}

static void add_dependency(struct shadow_commands *commands, struct dependency dependency)
{
    struct task task = {0};
    dependency.position = commands->dispatches.count;
    (void)LIST_PUSH(&task, &commands->dependencies, dependency);
    session_check(&task);
}

static void add_for_buffer(const struct layer_device *device, struct shadow_commands *commands,
                           struct dependency dependency, VkDescriptorBufferInfo range)
{
    dependency.buffer = stretch_of_buffer(device, range);
    add_dependency(commands, dependency);
}

static void add_for_image(struct shadow_commands *commands, struct dependency dependency, VkImage image)
{
    dependency.image = HANDLE(image);
    add_dependency(commands, dependency);
}

void note_full_dependency(struct layer_device *device, VkCommandBuffer handle)
{
    struct shadow_commands *commands = lock_commands(device, handle);
    if (!commands)
        return;
    add_dependency(commands, dependency_of(UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX));
    unlock_device(device);
}

#define DEPENDENCY_OF(barrier)                                                                               \
    dependency_of((barrier)->srcStageMask, (barrier)->srcAccessMask, (barrier)->dstStageMask,                \
                  (barrier)->dstAccessMask)

void note_dependencies(struct layer_device *device, VkCommandBuffer handle, const VkDependencyInfo *info)
{
    struct shadow_commands *commands = lock_commands(device, handle);
    if (!commands)
        return;
    for (uint32_t i = 0; i < info->memoryBarrierCount; i++)
        add_dependency(commands, DEPENDENCY_OF(&info->pMemoryBarriers[i]));
    for (uint32_t i = 0; i < info->bufferMemoryBarrierCount; i++) {
        const VkBufferMemoryBarrier2 *barrier = &info->pBufferMemoryBarriers[i];
        add_for_buffer(device, commands, DEPENDENCY_OF(barrier),
                       (VkDescriptorBufferInfo){barrier->buffer, barrier->offset, barrier->size});
    }
    for (uint32_t i = 0; i < info->imageMemoryBarrierCount; i++)
        add_for_image(commands, DEPENDENCY_OF(&info->pImageMemoryBarriers[i]),
                      info->pImageMemoryBarriers[i].image);
    unlock_device(device);
}

void note_plain_barrier(struct layer_device *device, VkCommandBuffer handle,
                        const struct plain_barrier *barrier)
{
    struct shadow_commands *commands = lock_commands(device, handle);
    if (!commands)
        return;
    VkPipelineStageFlags earlier = barrier->earlier, later = barrier->later;
    add_dependency(commands, dependency_of(earlier, 0, later, 0));
    for (uint32_t i = 0; i < barrier->memory_count; i++)
        add_dependency(commands, dependency_of(earlier, barrier->memory[i].srcAccessMask, later,
                                               barrier->memory[i].dstAccessMask));
    for (uint32_t i = 0; i < barrier->buffer_count; i++) {
        const VkBufferMemoryBarrier *buffer = &barrier->buffers[i];
        add_for_buffer(device, commands,
                       dependency_of(earlier, buffer->srcAccessMask, later, buffer->dstAccessMask),
                       (VkDescriptorBufferInfo){buffer->buffer, buffer->offset, buffer->size});
    }
    for (uint32_t i = 0; i < barrier->image_count; i++) {
        const VkImageMemoryBarrier *image = &barrier->images[i];
        add_for_image(commands, dependency_of(earlier, image->srcAccessMask, later, image->dstAccessMask),
                      image->image);
    }
    unlock_device(device);
}

void inherit_dependencies(struct shadow_commands *primary, const struct shadow_commands *secondary)
{
    struct task task = {0};
    for (size_t i = 0; i < secondary->dependencies.count; i++) {
        struct dependency dependency = secondary->dependencies.items[i];
        dependency.position += primary->dispatches.count;
        (void)LIST_PUSH(&task, &primary->dependencies, dependency);
    }
    session_check(&task);
}

/* ---- Hooks. Those of events and render passes are in buffer_writes.c. ---- */

static void hook_CmdPipelineBarrier(VkCommandBuffer handle, VkPipelineStageFlags earlier,
                                    VkPipelineStageFlags later, VkDependencyFlags flags,
                                    uint32_t memory_count, const VkMemoryBarrier *memory,
                                    uint32_t buffer_count, const VkBufferMemoryBarrier *buffers,
                                    uint32_t image_count, const VkImageMemoryBarrier *images)
{
    struct layer_device *device = device_of(handle);
    note_plain_barrier(device, handle,
                       &(struct plain_barrier){earlier, later, memory_count, buffer_count, image_count,
                                               memory, buffers, images});
    device->next.CmdPipelineBarrier(handle, earlier, later, flags, memory_count, memory, buffer_count,
                                    buffers, image_count, images);
}

/* A structure in its chain may hold further barriers, such as those for ranges of addresses. */
static void hook_CmdPipelineBarrier2(VkCommandBuffer handle, const VkDependencyInfo *info)
{
    struct layer_device *device = device_of(handle);
    note_dependencies(device, handle, info);
    if (info->pNext)
        note_full_dependency(device, handle);
    device->next.CmdPipelineBarrier2(handle, info);
}

const struct hook pipeline_barrier_hooks[] = {HOOK(CmdPipelineBarrier), HOOK(CmdPipelineBarrier2), {0}};
