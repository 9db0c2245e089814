/* The Vulkan layer behind `gputrace capture` and `gputrace record`. It never fails a call of the program's,
 * and never prints: what it cannot do is told in the trace.
 *
 * resources.c, descriptors.c, pipelines.c and commands.c only shadow the program's state. launch.c uses that
 * to describe each dispatch and give it a log; queue.c follows submissions, and harvest.c writes them out as
 * they complete. For a recording, snapshot.c copies their memory, and recorder.c chooses and stores them. */
#pragma once

#include "gpu/capture/layer/objects.h"
#include "gpu/capture/session/spool.h"
#include "trace/base/memory.h"

#include <pthread.h>

/* clang-format off */
#define HOOKED_FUNCTIONS(X)                                                                                  \
    X(AllocateCommandBuffers) X(AllocateDescriptorSets) X(BeginCommandBuffer) X(CmdBeginDebugUtilsLabelEXT)  \
    X(CmdBindDescriptorSets) X(CmdBindPipeline) X(CmdBindShadersEXT) X(CmdDispatch) X(CmdDispatchBase)       \
    X(CmdDispatchIndirect) X(CmdEndDebugUtilsLabelEXT) X(CmdExecuteCommands) X(CmdInsertDebugUtilsLabelEXT)  \
    X(CmdPushConstants) X(CmdPushDescriptorSetKHR) X(CmdPushDescriptorSetWithTemplateKHR) X(CreateBuffer)    \
    X(CreateCommandPool) X(CreateComputePipelines) X(CreateDescriptorPool) X(CreateDescriptorSetLayout)      \
    X(CreateDescriptorUpdateTemplate) X(CreateGraphicsPipelines) X(CreatePipelineLayout)                     \
    X(CreateShaderModule) X(DestroyBuffer) X(DestroyCommandPool) X(DestroyDescriptorPool)                    \
    X(DestroyDescriptorSetLayout) X(DestroyDescriptorUpdateTemplate) X(DestroyDevice) X(DestroyPipeline)     \
    X(DestroyPipelineLayout) X(DestroyShaderModule) X(DeviceWaitIdle) X(FreeCommandBuffers)                  \
    X(FreeDescriptorSets) X(GetFenceStatus) X(QueueBeginDebugUtilsLabelEXT) X(QueueEndDebugUtilsLabelEXT)    \
    X(QueueSubmit) X(QueueSubmit2) X(QueueWaitIdle) X(ResetDescriptorPool) X(SetDebugUtilsObjectNameEXT)     \
    X(UpdateDescriptorSetWithTemplate) X(UpdateDescriptorSets) X(WaitForFences) X(WaitSemaphores)            \
    X(BindBufferMemory) X(BindBufferMemory2) X(CreateBufferView) X(CreateImage) X(CreateImageView)           \
    X(CreateSampler) X(DestroyBufferView) X(DestroyImage) X(DestroyImageView) X(DestroySampler)

#define OTHER_FUNCTIONS(X)                                                                                   \
    X(AllocateMemory) X(CmdCopyImageToBuffer) X(CmdCopyBuffer) X(CmdFillBuffer) X(CmdPipelineBarrier)            \
    X(CmdUpdateBuffer) X(EndCommandBuffer) X(FreeMemory) X(GetBufferMemoryRequirements) X(MapMemory)
/* clang-format on */

#ifndef VK_EXT_shader_object
typedef uint64_t VkShaderEXT;
typedef void(VKAPI_PTR *PFN_vkCmdBindShadersEXT)(VkCommandBuffer, uint32_t, const VkShaderStageFlagBits *,
                                                 const VkShaderEXT *);
#endif

struct next_functions {
#define DECLARE(name) PFN_vk##name name;
    HOOKED_FUNCTIONS(DECLARE)
    OTHER_FUNCTIONS(DECLARE)
#undef DECLARE
};

/* Declares each hook_Name with the type of its Vulkan function. */
#define DECLARE(name) __typeof__(*(PFN_vk##name)0) hook_##name;
HOOKED_FUNCTIONS(DECLARE)
#undef DECLARE

struct execution;
struct log_memory;

struct layer_device {
    VkDevice handle;
    struct next_functions next;
    PFN_vkGetDeviceProcAddr get_next;
    VkResult(VKAPI_PTR *adopt)(VkDevice, void *); /* the loader's, for dispatchable objects of our own */
    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceMemoryProperties memory;
    uint32_t number, subgroup_size;
    struct layer_device *next_device;

    pthread_mutex_t lock; /* for everything below, and every object */
    struct object_table objects;
    uint32_t buffers_made;

    /* logs.c */
    VkDescriptorSetLayout log_layout;
    struct log_memory *stub; /* too small to log in, for a kernel that could get nothing better */
    LIST(struct log_memory *) spare_memory;
    uint64_t log_bytes, log_count;

    /* harvest.c */
    struct execution *first_pending, **end_of_pending;
    size_t pending_logs;
    pthread_t harvester;
    pthread_cond_t work_arrived;
    bool harvester_started, harvester_idle, closing, named_in_trace;
};

/* From a device, a queue or a command buffer. */
struct layer_device *device_of(const void *dispatchable);
void for_each_device(void (*visit)(struct layer_device *device));

static inline struct layer_device *lock_device(const void *dispatchable)
{
    struct layer_device *device = device_of(dispatchable);
    pthread_mutex_lock(&device->lock);
    return device;
}

static inline void unlock_device(struct layer_device *device)
{
    pthread_mutex_unlock(&device->lock);
}

static inline void add_shadow(VkDevice handle, void *shadow, VkObjectType type, uint64_t made)
{
    struct layer_device *device = lock_device(handle);
    object_register(device, shadow, type, made, NULL);
    unlock_device(device);
}

static inline const void *find_in_chain(const void *chain, VkStructureType type)
{
    const VkBaseInStructure *link = chain;
    while (link && link->sType != type)
        link = link->pNext;
    return link;
}

/* Defines hook_DestroyName. The shadow goes first, since the driver may reuse the handle at once. */
#define DESTROY_HOOK(Name, TYPE)                                                                             \
    void hook_Destroy##Name(VkDevice handle, Vk##Name doomed, const VkAllocationCallbacks *allocator)        \
    {                                                                                                        \
        struct layer_device *device = lock_device(handle);                                                   \
        object_forget(device, VK_OBJECT_TYPE_##TYPE, HANDLE(doomed));                                        \
        unlock_device(device);                                                                               \
        device->next.Destroy##Name(handle, doomed, allocator);                                               \
    }

/* ---- session.c: this process's part in the capture ---- */

bool session_join(void);
struct spool_state *session_state(void);
static inline bool session_records(void)
{
    return *session_state()->recording.folder;
}

/* Keeps other threads from the trace. Take it before a device's lock, never after. */
struct spool *session_lock(void);
void session_unlock(void);
/* Adds a sentence to the trace's summary, once. No lock may be held. */
void session_note(const char *format, ...) PRINTF_LIKE(1, 2);
/* Marks the trace as incomplete, if the task failed. Returns whether it did not. */
bool session_check(const struct task *task);
/* As allocate(), with failure told to the session. */
void *layer_allocate(size_t count, size_t size);

struct symbols;
struct filter;
/* The --tags file that fits the module best, and what the others name besides. */
bool session_symbols_for(struct task *task, const uint32_t *words, size_t count, struct symbols *symbols);
/* --only, or NULL. */
const struct filter *session_only(void);
