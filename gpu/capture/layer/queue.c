/* Submissions, and the waits that show that they have completed. Nothing here waits for the device. */
#include "gpu/capture/layer/harvest.h"

struct shadow_queue {
    struct object object;
    struct text labels;
};

static void destroy_queue(struct layer_device *device, struct object *queue)
{
    (void)device;
    text_free(&((struct shadow_queue *)queue)->labels);
}

static struct layer_device *change_labels(VkQueue handle, const VkDebugUtilsLabelEXT *opened)
{
    struct layer_device *device = lock_device(handle);
    if (!object_find(device, VK_OBJECT_TYPE_QUEUE, HANDLE((uintptr_t)handle)))
        object_register(device, object_create(sizeof(struct shadow_queue), destroy_queue),
                        VK_OBJECT_TYPE_QUEUE, HANDLE((uintptr_t)handle), NULL);
    struct shadow_queue *queue = object_find(device, VK_OBJECT_TYPE_QUEUE, HANDLE((uintptr_t)handle));
    if (queue)
        opened ? labels_open(&queue->labels, opened->pLabelName) : labels_close(&queue->labels);
    unlock_device(device);
    return device;
}

void hook_QueueBeginDebugUtilsLabelEXT(VkQueue handle, const VkDebugUtilsLabelEXT *label)
{
    PFN_vkQueueBeginDebugUtilsLabelEXT next = change_labels(handle, label)->next.QueueBeginDebugUtilsLabelEXT;
    if (next)
        next(handle, label);
}

void hook_QueueEndDebugUtilsLabelEXT(VkQueue handle)
{
    PFN_vkQueueEndDebugUtilsLabelEXT next = change_labels(handle, NULL)->next.QueueEndDebugUtilsLabelEXT;
    if (next)
        next(handle);
}

/* ---- A command buffer that is submitted while it is still running ---- */

/* A command buffer of ours, which goes before it and moves the logs of the earlier run out of the way. */
struct mover {
    struct object object;
    VkCommandPool pool;
    VkCommandBuffer commands;
};

/* Its last command marks a log as done, but it may still be running then, so it lives as long as the device.
 */
static void destroy_mover(struct layer_device *device, struct object *mover)
{
    device->next.DestroyCommandPool(device->handle, ((struct mover *)mover)->pool, NULL);
}

static VkCommandBuffer begin_mover(struct task *task, struct layer_device *device, uint32_t family)
{
    const struct next_functions *vk = &device->next;
    struct mover *mover = object_create(sizeof *mover, destroy_mover);
    VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL, 0, family};
    if (!mover || !VK_TRY(task, vk, CreateCommandPool, device->handle, &pool, NULL, &mover->pool)) {
        free(mover);
        return VK_NULL_HANDLE;
    }
    VkCommandBufferAllocateInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL, mover->pool,
                                        VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    bool ok = VK_TRY(task, vk, AllocateCommandBuffers, device->handle, &info, &mover->commands) &&
              vk_check(task, "vkSetDeviceLoaderData", device->adopt(device->handle, mover->commands)) &&
              VK_TRY(task, vk, BeginCommandBuffer, mover->commands,
                     &(VkCommandBufferBeginInfo){.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO});
    VkCommandBuffer commands = ok ? mover->commands : VK_NULL_HANDLE;
    object_register(device, mover, VK_OBJECT_TYPE_UNKNOWN, HANDLE((uintptr_t)mover), NULL);
    return commands;
}

static void move_execution(struct layer_device *device, VkCommandBuffer mover, struct log *from)
{
    struct execution *earlier = device->first_pending;
    while (earlier && earlier->log != from)
        earlier = earlier->next;
    struct log *to = earlier ? log_like(device, from) : NULL;
    if (!to)
        return;
    record_move(device, mover, from, to);
    earlier->log = to;
    to->pending++;
    from->pending--;
    from->leaving++;
    object_release(device, from);
}

static VkCommandBuffer make_way(struct layer_device *device, const struct shadow_commands *commands)
{
    struct task task = {0};
    VkCommandBuffer mover = VK_NULL_HANDLE;
    for (size_t i = 0; i < commands->launches.count && task_running(&task); i++) {
        struct log *log = commands->launches.items[i]->log;
        if (log && log->pending && (mover || (mover = begin_mover(&task, device, commands->family))))
            move_execution(device, mover, log);
    }
    if (mover)
        VK_TRY(&task, &device->next, EndCommandBuffer, mover);
    return session_check(&task) ? mover : VK_NULL_HANDLE;
}

/* ---- Submitting ---- */

struct submission {
    struct layer_device *device;
    VkQueue queue;
    bool reads_logs; /* it holds the session's lock, so that no log is being read meanwhile */
    bool past_limit;
    LIST(void *) copies;
};

/* Its logs must have been read before it runs again, which they can be unless it is still running. */
static void prepare(struct submission *submission, VkCommandBuffer handle)
{
    struct layer_device *device = lock_device(handle);
    const struct shadow_commands *commands = find_commands(device, handle);
    bool logs = false;
    for (size_t i = 0; commands && i < commands->launches.count; i++)
        logs |= commands->launches.items[i]->log &&
                (commands->launches.items[i]->log->pending || commands->simultaneous);
    unlock_device(device);
    if (logs && !submission->reads_logs) {
        submission->reads_logs = true;
        harvest_locked(session_lock(), device, false);
    }
}

/* Returns a command buffer that must go just before it, or null. */
static VkCommandBuffer expect(struct submission *submission, VkCommandBuffer handle)
{
    struct layer_device *device = lock_device(handle);
    const struct shadow_commands *commands = find_commands(device, handle);
    const struct shadow_queue *queue =
        object_find(device, VK_OBJECT_TYPE_QUEUE, HANDLE((uintptr_t)submission->queue));
    VkCommandBuffer mover = commands ? make_way(device, commands) : VK_NULL_HANDLE;
    for (size_t i = 0; commands && i < commands->launches.count; i++) {
        submission->past_limit |= commands->launches.items[i]->past_limit;
        harvest_expect(device, submission->queue, commands->launches.items[i],
                       queue ? queue->labels.bytes : NULL);
    }
    unlock_device(device);
    return mover;
}

/* Zeroed memory that lasts to the end of the submission. */
static void *scratch(struct submission *submission, size_t count, size_t size)
{
    void *block = layer_allocate(count, size);
    if (block && !LIST_PUSH(&(struct task){0}, &submission->copies, block)) {
        free(block);
        return NULL;
    }
    return block;
}

/* A dispatch past a limit may well crash the driver, so it is written first. */
static void before_submit(struct submission *submission)
{
    if (submission->reads_logs)
        session_unlock();
    if (submission->past_limit) {
        session_state()->has_remarks = true;
        harvest(submission->device, true);
    }
}

static VkResult after_wait(struct layer_device *device, VkResult result)
{
    bool lost = result == VK_ERROR_DEVICE_LOST;
    if (lost)
        session_state()->device_lost = true;
    pthread_mutex_lock(&device->lock);
    bool logs = device->pending_logs > 0;
    unlock_device(device);
    if (lost || (logs && result == VK_SUCCESS))
        harvest(device, lost);
    return result;
}

static VkResult after_submit(struct submission *submission, VkResult result)
{
    while (submission->copies.count)
        free(submission->copies.items[--submission->copies.count]);
    free(submission->copies.items);
    if (result == VK_ERROR_DEVICE_LOST)
        return after_wait(submission->device, result);
    struct task task = {0};
    vk_check(&task, "vkQueueSubmit", result);
    session_check(&task);
    return result;
}

VkResult hook_QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *given, VkFence fence)
{
    struct submission submission = {.device = device_of(queue), .queue = queue};
    VkSubmitInfo *batches = count ? scratch(&submission, count, sizeof *batches) : NULL;
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t n = 0; n < given[i].commandBufferCount; n++)
            prepare(&submission, given[i].pCommandBuffers[n]);
    for (uint32_t i = 0; batches && i < count; i++) {
        VkCommandBuffer *list = scratch(&submission, 2 * (size_t)given[i].commandBufferCount,
                                        sizeof(VkCommandBuffer)),
                        *end = list;
        batches[i] = given[i];
        for (uint32_t n = 0; list && n < given[i].commandBufferCount; n++) {
            *end = expect(&submission, given[i].pCommandBuffers[n]);
            end += *end != VK_NULL_HANDLE;
            *end++ = given[i].pCommandBuffers[n];
            batches[i].pCommandBuffers = list;
            batches[i].commandBufferCount = (uint32_t)(end - list);
        }
    }
    before_submit(&submission);
    return after_submit(&submission,
                        submission.device->next.QueueSubmit(queue, count, batches ? batches : given, fence));
}

VkResult hook_QueueSubmit2(VkQueue queue, uint32_t count, const VkSubmitInfo2 *given, VkFence fence)
{
    struct submission submission = {.device = device_of(queue), .queue = queue};
    VkSubmitInfo2 *batches = count ? scratch(&submission, count, sizeof *batches) : NULL;
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t n = 0; n < given[i].commandBufferInfoCount; n++)
            prepare(&submission, given[i].pCommandBufferInfos[n].commandBuffer);
    for (uint32_t i = 0; batches && i < count; i++) {
        VkCommandBufferSubmitInfo *list = scratch(&submission, 2 * (size_t)given[i].commandBufferInfoCount,
                                                  sizeof *list),
                                  *end = list;
        batches[i] = given[i];
        for (uint32_t n = 0; list && n < given[i].commandBufferInfoCount; n++) {
            *end = (VkCommandBufferSubmitInfo){
                .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO,
                .commandBuffer = expect(&submission, given[i].pCommandBufferInfos[n].commandBuffer)};
            end += end->commandBuffer != VK_NULL_HANDLE;
            *end++ = given[i].pCommandBufferInfos[n];
            batches[i].pCommandBufferInfos = list;
            batches[i].commandBufferInfoCount = (uint32_t)(end - list);
        }
    }
    before_submit(&submission);
    return after_submit(&submission,
                        submission.device->next.QueueSubmit2(queue, count, batches ? batches : given, fence));
}

/* ---- Waiting. What the program has seen finish is in the trace before it can act on that, by crashing, say.
 * ---- */

VkResult hook_WaitForFences(VkDevice handle, uint32_t count, const VkFence *fences, VkBool32 all,
                            uint64_t timeout)
{
    struct layer_device *device = device_of(handle);
    return after_wait(device, device->next.WaitForFences(handle, count, fences, all, timeout));
}

VkResult hook_GetFenceStatus(VkDevice handle, VkFence fence)
{
    struct layer_device *device = device_of(handle);
    return after_wait(device, device->next.GetFenceStatus(handle, fence));
}

VkResult hook_WaitSemaphores(VkDevice handle, const VkSemaphoreWaitInfo *info, uint64_t timeout)
{
    struct layer_device *device = device_of(handle);
    return after_wait(device, device->next.WaitSemaphores(handle, info, timeout));
}

VkResult hook_QueueWaitIdle(VkQueue queue)
{
    struct layer_device *device = device_of(queue);
    return after_wait(device, device->next.QueueWaitIdle(queue));
}

VkResult hook_DeviceWaitIdle(VkDevice handle)
{
    struct layer_device *device = device_of(handle);
    return after_wait(device, device->next.DeviceWaitIdle(handle));
}
