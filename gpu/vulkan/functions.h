/* Vulkan's entry points, loaded at run time and kept per device, so that reading a trace needs no loader. */
#pragma once

#include "trace/base/task.h"

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan.h>

/* clang-format off */
#define INSTANCE_FUNCTIONS(X)                                                                                \
    X(CreateDevice) X(DestroyInstance) X(EnumerateDeviceExtensionProperties) X(EnumeratePhysicalDevices)     \
    X(GetDeviceProcAddr) X(GetPhysicalDeviceFeatures2) X(GetPhysicalDeviceMemoryProperties)                  \
    X(GetPhysicalDeviceProperties) X(GetPhysicalDeviceProperties2) X(GetPhysicalDeviceQueueFamilyProperties) \
    X(GetPhysicalDeviceFormatProperties) X(GetPhysicalDeviceImageFormatProperties)

#define DEVICE_FUNCTIONS(X)                                                                                  \
    X(AllocateCommandBuffers) X(AllocateDescriptorSets) X(AllocateMemory) X(BeginCommandBuffer)              \
    X(BindBufferMemory) X(CmdBindDescriptorSets) X(CmdBindPipeline) X(CmdCopyBuffer) X(CmdDispatch)          \
    X(CmdFillBuffer) X(CmdPipelineBarrier) X(CmdPushConstants) X(CmdUpdateBuffer) X(CreateBuffer)            \
    X(CreateCommandPool) X(CreateComputePipelines) X(CreateDescriptorPool) X(CreateDescriptorSetLayout)      \
    X(CreateFence) X(CreatePipelineLayout) X(CreateShaderModule) X(DestroyBuffer) X(DestroyCommandPool)      \
    X(DestroyDescriptorPool) X(DestroyDescriptorSetLayout) X(DestroyDevice) X(DestroyFence)                  \
    X(DestroyPipeline) X(DestroyPipelineLayout) X(DestroyShaderModule) X(EndCommandBuffer)                   \
    X(FlushMappedMemoryRanges) X(FreeMemory) X(GetBufferMemoryRequirements) X(GetDeviceQueue)                \
    X(InvalidateMappedMemoryRanges) X(MapMemory) X(QueueSubmit) X(ResetCommandPool) X(ResetFences)           \
    X(UpdateDescriptorSets) X(WaitForFences) X(BindImageMemory) X(CmdCopyBufferToImage)                      \
    X(CmdCopyImageToBuffer) X(CmdDispatchBase) X(CmdResetQueryPool) X(CmdWriteTimestamp) X(CreateBufferView) \
    X(CreateImage) X(CreateImageView) X(CreateQueryPool) X(CreateSampler) X(DestroyBufferView)               \
    X(DestroyImage) X(DestroyImageView) X(DestroyQueryPool) X(DestroySampler) X(GetImageMemoryRequirements)  \
    X(GetQueryPoolResults)
/* clang-format on */

struct vk_functions {
#define DECLARE(name) PFN_vk##name name;
    INSTANCE_FUNCTIONS(DECLARE)
    DEVICE_FUNCTIONS(DECLARE)
#undef DECLARE
};

/* The loader stays loaded, since drivers do not all survive being unloaded. */
PFN_vkGetInstanceProcAddr vk_open_loader(struct task *task);
bool vk_load_instance(struct task *task, struct vk_functions *vk, PFN_vkGetInstanceProcAddr get,
                      VkInstance instance);
bool vk_load_device(struct task *task, struct vk_functions *vk, VkDevice device);

bool vk_check(struct task *task, const char *call, VkResult result);

#define VK_TRY(task, vk, name, ...) vk_check(task, "vk" #name, (vk)->name(__VA_ARGS__))
