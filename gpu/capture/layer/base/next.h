/* The device functions that the layer calls in the next layer down, or in the driver. A function that a hook
 * passes a call on to must be listed here, as must any that the layer calls for itself. */
#pragma once

#include "gpu/vulkan/functions.h"

#include "gpu/capture/layer/base/newer_vulkan.h"

/* A name stands for its spellings with KHR and without. */
/* clang-format off */
#define NEXT_FUNCTIONS(X)                                                                                    \
    X(DestroyDevice)                                                                                         \
    /* Resources */                                                                                          \
    X(CreateBuffer) X(DestroyBuffer) X(BindBufferMemory) X(BindBufferMemory2)                                \
    X(CreateBufferView) X(DestroyBufferView) X(CreateImage) X(DestroyImage)                                  \
    X(CreateImageView) X(DestroyImageView) X(CreateSampler) X(DestroySampler)                                \
    X(FreeMemory) X(GetBufferDeviceAddress) X(GetBufferDeviceAddressEXT)                                     \
    X(GetDeviceBufferMemoryRequirements) X(GetDeviceImageMemoryRequirements)                                 \
    /* Descriptors */                                                                                        \
    X(CreateDescriptorSetLayout) X(DestroyDescriptorSetLayout)                                               \
    X(CreateDescriptorPool) X(DestroyDescriptorPool) X(ResetDescriptorPool)                                  \
    X(AllocateDescriptorSets) X(FreeDescriptorSets) X(UpdateDescriptorSets)                                  \
    X(CreateDescriptorUpdateTemplate) X(DestroyDescriptorUpdateTemplate) X(UpdateDescriptorSetWithTemplate)  \
    /* Pipelines */                                                                                          \
    X(CreateShaderModule) X(DestroyShaderModule) X(CreatePipelineLayout) X(DestroyPipelineLayout)            \
    X(CreateComputePipelines) X(CreateGraphicsPipelines) X(DestroyPipeline)                                  \
    X(CreateShadersEXT) X(DestroyShaderEXT) X(CreateRayTracingPipelinesKHR)                                  \
    /* Command buffers */                                                                                    \
    X(CreateCommandPool) X(DestroyCommandPool) X(AllocateCommandBuffers) X(FreeCommandBuffers)               \
    X(BeginCommandBuffer) X(EndCommandBuffer) X(ResetCommandBuffer) X(ResetCommandPool)                      \
    X(CmdBindPipeline) X(CmdBindShadersEXT) X(CmdBindDescriptorSets) X(CmdPushConstants)                     \
    X(CmdPushDescriptorSetKHR) X(CmdPushDescriptorSetWithTemplateKHR)                                        \
    X(CmdBindDescriptorSets2KHR) X(CmdPushConstants2KHR)                                                     \
    X(CmdPushDescriptorSet2KHR) X(CmdPushDescriptorSetWithTemplate2KHR)                                      \
    X(CmdBindDescriptorBuffersEXT) X(CmdBindDescriptorBufferEmbeddedSamplersEXT)                             \
    X(CmdBindDescriptorBufferEmbeddedSamplers2EXT)                                                           \
    X(CmdBindResourceHeapEXT) X(CmdBindSamplerHeapEXT) X(CmdPushDataEXT)                                     \
    X(CmdBeginConditionalRenderingEXT) X(CmdEndConditionalRenderingEXT)                                      \
    X(CmdExecuteGeneratedCommandsEXT) X(CmdPreprocessGeneratedCommandsEXT)                                   \
    X(CmdExecuteGeneratedCommandsNV) X(CmdPreprocessGeneratedCommandsNV)                                     \
    X(CmdCuLaunchKernelNVX) X(CmdCudaLaunchKernelNV) X(CmdDispatchTileQCOM) X(CmdDispatchDataGraphARM)       \
    X(CmdDispatchGraphAMDX) X(CmdDispatchGraphIndirectAMDX) X(CmdDispatchGraphIndirectCountAMDX)             \
    X(CmdDispatch) X(CmdDispatchBase) X(CmdDispatchIndirect) X(CmdExecuteCommands)                           \
    X(CmdCopyBuffer) X(CmdCopyImageToBuffer) X(CmdFillBuffer) X(CmdUpdateBuffer)                             \
    X(CmdPipelineBarrier) X(CmdPipelineBarrier2)                                                             \
    /* Other commands that can change a buffer, and memory and queries of our own */                         \
    X(CmdCopyBuffer2) X(CmdCopyImageToBuffer2) X(CmdCopyQueryPoolResults) X(CmdWaitEvents) X(CmdWaitEvents2) \
    X(CmdBeginRenderPass) X(CmdBeginRenderPass2) X(CmdBeginRendering)                                        \
    X(AllocateMemory) X(CreateQueryPool) X(DestroyQueryPool) X(CmdResetQueryPool) X(CmdWriteTimestamp)       \
    /* Submitting and waiting */                                                                             \
    X(QueueSubmit) X(QueueSubmit2) X(QueueWaitIdle) X(DeviceWaitIdle)                                        \
    X(WaitForFences) X(GetFenceStatus) X(WaitSemaphores)                                                     \
    /* Debug utils. The loader offers these to the program even where they are NULL here. */                 \
    X(SetDebugUtilsObjectNameEXT) X(QueueBeginDebugUtilsLabelEXT) X(QueueEndDebugUtilsLabelEXT)              \
    X(CmdBeginDebugUtilsLabelEXT) X(CmdEndDebugUtilsLabelEXT) X(CmdInsertDebugUtilsLabelEXT)
/* clang-format on */

struct next_functions {
    NEXT_FUNCTIONS(VK_FUNCTION_MEMBER)
};
