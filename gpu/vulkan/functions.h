/* Vulkan's entry points. They are loaded at run time and kept in a table for each device, so that a program
 * that only reads traces needs no Vulkan loader. */
#pragma once

#include "trace/base/task.h"

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan.h>

/* clang-format off */
#define INSTANCE_FUNCTIONS(X)                                                                                \
    X(CreateDevice) X(DestroyInstance) X(EnumerateDeviceExtensionProperties) X(EnumeratePhysicalDevices)     \
    X(GetDeviceProcAddr) X(GetPhysicalDeviceFeatures2) X(GetPhysicalDeviceFormatProperties)                  \
    X(GetPhysicalDeviceImageFormatProperties) X(GetPhysicalDeviceMemoryProperties)                           \
    X(GetPhysicalDeviceProperties) X(GetPhysicalDeviceProperties2) X(GetPhysicalDeviceQueueFamilyProperties)

/* Those that make and destroy buffers are in gpu_buffer.h. */
#define DEVICE_FUNCTIONS(X)                                                                                  \
    /* The device and its queue */                                                                           \
    X(DestroyDevice) X(GetDeviceQueue) X(QueueSubmit)                                                        \
    X(CreateFence) X(DestroyFence) X(ResetFences) X(WaitForFences)                                           \
    X(CreateQueryPool) X(DestroyQueryPool) X(GetQueryPoolResults)                                            \
    /* Memory, images and views */                                                                           \
    X(FreeMemory) X(FlushMappedMemoryRanges) X(InvalidateMappedMemoryRanges)                                 \
    X(CreateImage) X(DestroyImage) X(GetImageMemoryRequirements) X(BindImageMemory)                          \
    X(CreateImageView) X(DestroyImageView) X(CreateBufferView) X(DestroyBufferView)                          \
    X(CreateSampler) X(DestroySampler)                                                                       \
    /* Descriptors and pipelines */                                                                          \
    X(CreateDescriptorPool) X(DestroyDescriptorPool) X(AllocateDescriptorSets) X(UpdateDescriptorSets)       \
    X(CreateDescriptorSetLayout) X(DestroyDescriptorSetLayout) X(CreateShaderModule) X(DestroyShaderModule)  \
    X(CreatePipelineLayout) X(DestroyPipelineLayout) X(CreateComputePipelines) X(DestroyPipeline)            \
    /* Command buffers */                                                                                    \
    X(CreateCommandPool) X(DestroyCommandPool) X(ResetCommandPool)                                           \
    X(AllocateCommandBuffers) X(BeginCommandBuffer) X(EndCommandBuffer)                                      \
    X(CmdBindDescriptorSets) X(CmdBindPipeline) X(CmdPushConstants) X(CmdDispatch) X(CmdDispatchBase)        \
    X(CmdCopyBuffer) X(CmdCopyBufferToImage) X(CmdCopyImageToBuffer) X(CmdFillBuffer) X(CmdUpdateBuffer)     \
    X(CmdPipelineBarrier) X(CmdResetQueryPool) X(CmdWriteTimestamp)
/* clang-format on */

/* Declares the member of a table that holds vkName. */
#define VK_FUNCTION_MEMBER(Name) PFN_vk##Name Name;

struct vk_functions {
    INSTANCE_FUNCTIONS(VK_FUNCTION_MEMBER)
    DEVICE_FUNCTIONS(VK_FUNCTION_MEMBER)
};

/* Loads the system's Vulkan loader. It is never unloaded, since not all drivers survive that. */
PFN_vkGetInstanceProcAddr vk_open_loader(struct task *task);

/* Each fills in its half of the table. Load the instance's first. */
bool vk_load_instance(struct task *task, struct vk_functions *vk, PFN_vkGetInstanceProcAddr get,
                      VkInstance instance);
bool vk_load_device(struct task *task, struct vk_functions *vk, VkDevice device);

/* Fails the task, naming the call and explaining the result, unless that is VK_SUCCESS. */
bool vk_check(struct task *task, const char *call, VkResult result);

/* Calls vkName from the table `vk`, and checks its result. */
#define VK_TRY(task, vk, Name, ...) vk_check(task, "vk" #Name, (vk)->Name(__VA_ARGS__))
