/* Tells the collector of each dispatch that is submitted, and has it collect whenever the program has waited
 * for the device. Nothing here waits for the device itself. */
#include "gpu/capture/layer/collect/queues.h"

#include "gpu/capture/layer/base/labels.h"
#include "gpu/capture/layer/base/session.h"
#include "gpu/capture/layer/collect/collector.h"
#include "gpu/capture/layer/collect/resubmission.h"

/* ---- Shadows and labels ---- */

/* A queue has a shadow only once it has needed one. */
struct shadow_queue {
    struct object object;
    struct text labels;
    struct open_runs open; /* that its last submission left */
    uint64_t waits;        /* the device's, at that time */
};

static struct shadow_queue *find_queue(const struct layer_device *device, VkQueue handle)
{
    return object_find(device, VK_OBJECT_TYPE_QUEUE, POINTER_HANDLE(handle));
}

static void destroy_queue(struct layer_device *device, struct object *object)
{
    struct shadow_queue *queue = (struct shadow_queue *)object;
    text_free(&queue->labels);
    close_runs(device, &queue->open);
}

/* NULL if there is no memory. */
static struct shadow_queue *find_or_add_queue(struct layer_device *device, VkQueue handle)
{
    if (!find_queue(device, handle)) {
        struct shadow_queue *made = object_create(sizeof *made, destroy_queue);
        object_register(device, made, VK_OBJECT_TYPE_QUEUE, POINTER_HANDLE(handle), NULL);
    }
    return find_queue(device, handle);
}

static void hook_QueueBeginDebugUtilsLabelEXT(VkQueue handle, const VkDebugUtilsLabelEXT *label)
{
    struct layer_device *device = lock_device_of(handle);
    struct shadow_queue *queue = find_or_add_queue(device, handle);
    if (queue)
        labels_open(&queue->labels, label->pLabelName);
    unlock_device(device);

    if (device->next.QueueBeginDebugUtilsLabelEXT)
        device->next.QueueBeginDebugUtilsLabelEXT(handle, label);
}

static void hook_QueueEndDebugUtilsLabelEXT(VkQueue handle)
{
    struct layer_device *device = lock_device_of(handle);
    struct shadow_queue *queue = find_queue(device, handle);
    if (queue)
        labels_close(&queue->labels);
    unlock_device(device);

    if (device->next.QueueEndDebugUtilsLabelEXT)
        device->next.QueueEndDebugUtilsLabelEXT(handle);
}

/* ---- Waiting ---- */

/* Returns `result`, that of a wait. What the program has seen complete is written out before it can act on
 * that, for example by crashing. */
static VkResult after_wait(struct layer_device *device, VkResult result)
{
    if (result == VK_ERROR_DEVICE_LOST) {
        session_state()->device_lost = true;
        collect(device, PEEK_NOW);
    } else if (result == VK_SUCCESS) {
        lock_device(device);
        device->waits++;
        bool has_unread = collector_has_unread(device);
        unlock_device(device);
        if (has_unread)
            collect(device, PEEK_WHEN_DUE);
    }
    return result;
}

static VkResult hook_WaitForFences(VkDevice handle, uint32_t count, const VkFence *fences, VkBool32 all,
                                   uint64_t timeout)
{
    struct layer_device *device = device_of(handle);
    return after_wait(device, device->next.WaitForFences(handle, count, fences, all, timeout));
}

static VkResult hook_GetFenceStatus(VkDevice handle, VkFence fence)
{
    struct layer_device *device = device_of(handle);
    return after_wait(device, device->next.GetFenceStatus(handle, fence));
}

static VkResult hook_WaitSemaphores(VkDevice handle, const VkSemaphoreWaitInfo *info, uint64_t timeout)
{
    struct layer_device *device = device_of(handle);
    return after_wait(device, device->next.WaitSemaphores(handle, info, timeout));
}

static VkResult hook_QueueWaitIdle(VkQueue queue)
{
    struct layer_device *device = device_of(queue);
    return after_wait(device, device->next.QueueWaitIdle(queue));
}

static VkResult hook_DeviceWaitIdle(VkDevice handle)
{
    struct layer_device *device = device_of(handle);
    return after_wait(device, device->next.DeviceWaitIdle(handle));
}

/* ---- Submitting ---- */

/* One call that submits. Its steps are: collect_earlier_runs() for every command buffer, then
 * expect_dispatches() for each, before_submit(), the call to the driver, and after_submit(). */
struct submission {
    struct layer_device *device;
    VkQueue queue;
    bool holds_session_lock; /* so that no readback is read while it is decided which to move */
    bool is_past_limit;      /* one of its dispatches is */
    struct open_runs open;
    bool signals; /* a semaphore, whose value the program can learn in ways that we do not see */
    LIST(void *) allocations;
};

/* Returns zeroed memory that lasts until after_submit(), or NULL. */
static void *allocate_for(struct submission *submission, size_t count, size_t size)
{
    struct task task = {0};
    void *block = layer_allocate(count, size);
    if (block && !LIST_PUSH(&task, &submission->allocations, block)) {
        free(block);
        return NULL;
    }
    return block;
}

/* A simultaneous buffer counts even if it has no unread readback, since it may come twice in this submission.
 */
static bool may_overwrite_readbacks(const struct shadow_commands *commands)
{
    for (size_t i = 0; i < commands->dispatches.count; i++) {
        const struct readback *readback = commands->dispatches.items[i]->readback;
        if (readback && (readback->reader || commands->is_simultaneous))
            return true;
    }
    return false;
}

/* A command buffer's readbacks must be read before it runs again. That is done here, for those that are done.
 */
static void collect_earlier_runs(struct submission *submission, VkCommandBuffer handle)
{
    struct layer_device *device = submission->device;
    if (submission->holds_session_lock)
        return;

    lock_device(device);
    const struct shadow_commands *commands = find_commands(device, handle);
    bool must_collect = commands && may_overwrite_readbacks(commands);
    unlock_device(device);

    if (must_collect) {
        struct spool *spool = session_lock();
        submission->holds_session_lock = true;
        collect_locked(spool, device, PEEK_WHEN_DUE);
    }
}

/* Takes the open runs through the dependencies that come before dispatch number `position`, from number
 * `*next` on. */
static void pass_dependencies(struct submission *submission, const struct shadow_commands *commands,
                              size_t position, size_t *next)
{
    for (; *next < commands->dependencies.count && commands->dependencies.items[*next].position <= position;
         ++*next)
        pass_dependency(submission->device, &submission->open, &commands->dependencies.items[*next]);
}

/* A semaphore may order a batch after any that came before. */
static void forget_open_runs(struct submission *submission)
{
    if (!submission->open.list.items)
        return;
    lock_device(submission->device);
    close_runs(submission->device, &submission->open);
    unlock_device(submission->device);
}

/* What an earlier submission left open still is, unless the program has waited for anything since. */
static void resume_open_runs(struct submission *submission)
{
    struct layer_device *device = submission->device;
    if (!session_watches_dispatch_order())
        return;
    lock_device(device);
    struct shadow_queue *queue = find_queue(device, submission->queue);
    if (queue) {
        if (queue->waits != device->waits)
            close_runs(device, &queue->open);
        submission->open = queue->open;
        queue->open = (struct open_runs){0};
    }
    unlock_device(device);
}

static void leave_open_runs(struct submission *submission)
{
    struct layer_device *device = submission->device;
    if (!submission->open.list.items)
        return;
    lock_device(device);
    struct shadow_queue *queue = submission->signals ? NULL : find_or_add_queue(device, submission->queue);
    if (queue) {
        mark_as_submitted(&submission->open);
        queue->open = submission->open;
        queue->waits = device->waits;
    } else {
        close_runs(device, &submission->open);
    }
    unlock_device(device);
}

/* Tells the collector of a command buffer's dispatches. Returns a mover that must go before it, or null. */
static VkCommandBuffer expect_dispatches(struct submission *submission, VkCommandBuffer handle)
{
    struct layer_device *device = submission->device;
    VkCommandBuffer mover = VK_NULL_HANDLE;

    lock_device(device);
    const struct shadow_commands *commands = find_commands(device, handle);
    if (commands) {
        const struct shadow_queue *queue = find_queue(device, submission->queue);
        const char *queue_labels = queue ? queue->labels.bytes : NULL;
        mover = create_mover(device, commands);
        size_t dependency = 0;
        for (size_t i = 0; i < commands->dispatches.count; i++) {
            struct dispatch_command *command = commands->dispatches.items[i];
            if (command->is_past_limit)
                submission->is_past_limit = true;
            pass_dependencies(submission, commands, i, &dependency);
            collector_expect(device, submission->queue, command, queue_labels, &submission->open);
        }
        pass_dependencies(submission, commands, SIZE_MAX, &dependency);
    }
    unlock_device(device);
    return mover;
}

static void before_submit(struct submission *submission)
{
    leave_open_runs(submission);
    if (submission->holds_session_lock)
        session_unlock();

    /* A dispatch past a limit may well crash the driver, so it is written first. */
    if (submission->is_past_limit) {
        session_state()->has_remarks = true;
        collect(submission->device, PEEK_NOW);
    }
}

/* Returns `result`, the driver's. */
static VkResult after_submit(struct submission *submission, VkResult result)
{
    for (size_t i = 0; i < submission->allocations.count; i++)
        free(submission->allocations.items[i]);
    free(submission->allocations.items);
    if (result == VK_ERROR_DEVICE_LOST)
        return after_wait(submission->device, result);

    struct task task = {0};
    vk_check(&task, "vkQueueSubmit", result);
    session_check(&task);
    return result;
}

/* Returns the batch with any movers among its command buffers. */
static VkSubmitInfo expect_batch(struct submission *submission, VkSubmitInfo batch)
{
    VkCommandBuffer *list =
        allocate_for(submission, 2 * (size_t)batch.commandBufferCount, sizeof(VkCommandBuffer));
    if (!list)
        return batch;

    submission->signals |= batch.signalSemaphoreCount > 0;
    if (batch.waitSemaphoreCount > 0)
        forget_open_runs(submission);
    uint32_t count = 0;
    for (uint32_t i = 0; i < batch.commandBufferCount; i++) {
        VkCommandBuffer mover = expect_dispatches(submission, batch.pCommandBuffers[i]);
        if (mover)
            list[count++] = mover;
        list[count++] = batch.pCommandBuffers[i];
    }
    batch.pCommandBuffers = list;
    batch.commandBufferCount = count;
    return batch;
}

static VkResult hook_QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *given, VkFence fence)
{
    struct submission submission = {.device = device_of(queue), .queue = queue};
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t n = 0; n < given[i].commandBufferCount; n++)
            collect_earlier_runs(&submission, given[i].pCommandBuffers[n]);

    resume_open_runs(&submission);
    VkSubmitInfo *batches = count ? allocate_for(&submission, count, sizeof *batches) : NULL;
    for (uint32_t i = 0; batches && i < count; i++)
        batches[i] = expect_batch(&submission, given[i]);

    before_submit(&submission);
    VkResult result = submission.device->next.QueueSubmit(queue, count, batches ? batches : given, fence);
    return after_submit(&submission, result);
}

/* As expect_batch(), for vkQueueSubmit2. */
static VkSubmitInfo2 expect_batch_2(struct submission *submission, VkSubmitInfo2 batch)
{
    VkCommandBufferSubmitInfo *list =
        allocate_for(submission, 2 * (size_t)batch.commandBufferInfoCount, sizeof *list);
    if (!list)
        return batch;

    submission->signals |= batch.signalSemaphoreInfoCount > 0;
    if (batch.waitSemaphoreInfoCount > 0)
        forget_open_runs(submission);
    uint32_t count = 0;
    for (uint32_t i = 0; i < batch.commandBufferInfoCount; i++) {
        VkCommandBufferSubmitInfo mover = {
            .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO,
            .commandBuffer = expect_dispatches(submission, batch.pCommandBufferInfos[i].commandBuffer),
        };
        if (mover.commandBuffer)
            list[count++] = mover;
        list[count++] = batch.pCommandBufferInfos[i];
    }
    batch.pCommandBufferInfos = list;
    batch.commandBufferInfoCount = count;
    return batch;
}

static VkResult hook_QueueSubmit2(VkQueue queue, uint32_t count, const VkSubmitInfo2 *given, VkFence fence)
{
    struct submission submission = {.device = device_of(queue), .queue = queue};
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t n = 0; n < given[i].commandBufferInfoCount; n++)
            collect_earlier_runs(&submission, given[i].pCommandBufferInfos[n].commandBuffer);

    resume_open_runs(&submission);
    VkSubmitInfo2 *batches = count ? allocate_for(&submission, count, sizeof *batches) : NULL;
    for (uint32_t i = 0; batches && i < count; i++)
        batches[i] = expect_batch_2(&submission, given[i]);

    before_submit(&submission);
    VkResult result = submission.device->next.QueueSubmit2(queue, count, batches ? batches : given, fence);
    return after_submit(&submission, result);
}

const struct hook queue_hooks[] = {
    HOOK(QueueBeginDebugUtilsLabelEXT),
    HOOK(QueueEndDebugUtilsLabelEXT),
    HOOK(WaitForFences),
    HOOK(GetFenceStatus),
    HOOK(WaitSemaphores),
    HOOK(QueueWaitIdle),
    HOOK(DeviceWaitIdle),
    HOOK(QueueSubmit),
    HOOK(QueueSubmit2),
    {0},
};
