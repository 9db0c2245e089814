/* Records the command buffers ("movers") that move unread readbacks to new ones before the program's command
 * buffer runs again. Each has its own pool and lives as long as the device, since it may still be running
 * when its readbacks are seen to be done. */
#include "gpu/capture/layer/collect/resubmission.h"

#include "gpu/capture/layer/base/session.h"
#include "gpu/capture/layer/collect/collector.h"

struct mover {
    struct object object;
    VkCommandPool pool;
};

static void destroy_mover(struct layer_device *device, struct object *object)
{
    struct mover *mover = (struct mover *)object;
    device->next.DestroyCommandPool(device->handle, mover->pool, NULL);
}

/* Returns a pool that will be destroyed with the device's shadows, or null. */
static VkCommandPool create_pool(struct task *task, struct layer_device *device, uint32_t queue_family)
{
    struct mover *mover = object_create(sizeof *mover, destroy_mover);
    if (!mover)
        return VK_NULL_HANDLE;
    VkCommandPoolCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
        .queueFamilyIndex = queue_family,
    };
    if (!VK_TRY(task, &device->next, CreateCommandPool, device->handle, &info, NULL, &mover->pool)) {
        free(mover);
        return VK_NULL_HANDLE;
    }

    VkCommandPool pool = mover->pool;
    object_register(device, mover, VK_OBJECT_TYPE_UNKNOWN, POINTER_HANDLE(mover), NULL);
    return pool;
}

/* Returns a command buffer that has been begun, or null. */
static VkCommandBuffer begin_mover(struct task *task, struct layer_device *device, uint32_t queue_family)
{
    VkCommandPool pool = create_pool(task, device, queue_family);
    if (!pool)
        return VK_NULL_HANDLE;

    VkCommandBufferAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = pool,
        .level = VK_COMMAND_BUFFER_LEVEL_PRIMARY,
        .commandBufferCount = 1,
    };
    VkCommandBuffer mover;
    if (!VK_TRY(task, &device->next, AllocateCommandBuffers, device->handle, &info, &mover))
        return VK_NULL_HANDLE;
    if (!vk_check(task, "vkSetDeviceLoaderData", device->set_loader_data(device->handle, mover)))
        return VK_NULL_HANDLE;

    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    if (!VK_TRY(task, &device->next, BeginCommandBuffer, mover, &begin))
        return VK_NULL_HANDLE;
    return mover;
}

VkCommandBuffer create_mover(struct layer_device *device, const struct shadow_commands *commands)
{
    struct task task = {0};
    struct move move = {0};
    VkCommandBuffer mover = VK_NULL_HANDLE;

    for (size_t i = 0; i < commands->dispatches.count; i++) {
        struct readback *from = commands->dispatches.items[i]->readback;
        if (!from || !from->reader)
            continue;
        if (!mover && task_running(&task))
            mover = begin_mover(&task, device, commands->queue_family);
        collector_redirect(device, from, mover ? move_add(device, &move, from) : NULL);
    }
    if (!mover)
        return VK_NULL_HANDLE;

    record_move(device, mover, &move);
    VK_TRY(&task, &device->next, EndCommandBuffer, mover);
    return session_check(&task) ? mover : VK_NULL_HANDLE;
}
