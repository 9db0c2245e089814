/* What this folder uses of Vulkan and old headers lack. scripts/vulkan_declarations.py writes it. */
#pragma once

#include <vulkan/vulkan.h>
#define VK_OBJECT_TYPE_SHADER_EXT                                             1000482000
#define VK_PIPELINE_CREATE_2_64_BIT_INDEXING_BIT_EXT                          0x80000000000ull
#define VK_PIPELINE_CREATE_2_CAPTURE_DATA_BIT_KHR                             0x80000000ull
#define VK_PIPELINE_CREATE_2_DESCRIPTOR_HEAP_BIT_EXT                          0x1000000000ull
#define VK_PIPELINE_CREATE_2_DISALLOW_OPACITY_MICROMAP_BIT_ARM                0x2000000000ull
#define VK_PIPELINE_CREATE_2_INDIRECT_BINDABLE_BIT_EXT                        0x4000000000ull
#define VK_SHADER_CODE_TYPE_SPIRV_EXT                                         1
#define VK_SHADER_CREATE_64_BIT_INDEXING_BIT_EXT                              0x8000u
#define VK_SHADER_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT_EXT                  0x2u
#define VK_SHADER_CREATE_DESCRIPTOR_HEAP_BIT_EXT                              0x400u
#define VK_SHADER_CREATE_DISPATCH_BASE_BIT_EXT                                0x10u
#define VK_SHADER_CREATE_INDIRECT_BINDABLE_BIT_EXT                            0x80u
#define VK_SHADER_CREATE_LINK_STAGE_BIT_EXT                                   0x1u
#define VK_SHADER_CREATE_REQUIRE_FULL_SUBGROUPS_BIT_EXT                       0x4u
#define VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO_KHR                1000470006
#define VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_DESCRIPTOR_HEAP_INFO_EXT 1000135010
#define VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_INDIRECT_BUFFER_INFO_NV            1000428001
#define VK_STRUCTURE_TYPE_PIPELINE_BINARY_INFO_KHR                            1000483002
#define VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR             1000470005
#define VK_STRUCTURE_TYPE_SHADER_CREATE_INFO_EXT                              1000482002
#define VK_STRUCTURE_TYPE_SHADER_DESCRIPTOR_SET_AND_BINDING_MAPPING_INFO_EXT  1000135006

#ifndef VK_AMDX_shader_enqueue
typedef union VkDeviceOrHostAddressConstAMDX {
    VkDeviceAddress deviceAddress;
    const void *hostAddress;
} VkDeviceOrHostAddressConstAMDX;
typedef struct VkDispatchGraphCountInfoAMDX {
    uint32_t count;
    VkDeviceOrHostAddressConstAMDX infos;
    uint64_t stride;
} VkDispatchGraphCountInfoAMDX;
typedef void(VKAPI_PTR *PFN_vkCmdDispatchGraphAMDX)(VkCommandBuffer commandBuffer, VkDeviceAddress scratch,
                                                    VkDeviceSize scratchSize,
                                                    const VkDispatchGraphCountInfoAMDX *pCountInfo);
typedef void(VKAPI_PTR *PFN_vkCmdDispatchGraphIndirectAMDX)(VkCommandBuffer commandBuffer,
                                                            VkDeviceAddress scratch, VkDeviceSize scratchSize,
                                                            const VkDispatchGraphCountInfoAMDX *pCountInfo);
typedef void(VKAPI_PTR *PFN_vkCmdDispatchGraphIndirectCountAMDX)(VkCommandBuffer commandBuffer,
                                                                 VkDeviceAddress scratch,
                                                                 VkDeviceSize scratchSize,
                                                                 VkDeviceAddress countInfo);
#endif

#ifndef VK_ARM_data_graph
VK_DEFINE_NON_DISPATCHABLE_HANDLE(VkDataGraphPipelineSessionARM)
typedef VkFlags64 VkDataGraphPipelineDispatchFlagsARM;
typedef struct VkDataGraphPipelineDispatchInfoARM {
    VkStructureType sType;
    void *pNext;
    VkDataGraphPipelineDispatchFlagsARM flags;
} VkDataGraphPipelineDispatchInfoARM;
typedef void(VKAPI_PTR *PFN_vkCmdDispatchDataGraphARM)(VkCommandBuffer commandBuffer,
                                                       VkDataGraphPipelineSessionARM session,
                                                       const VkDataGraphPipelineDispatchInfoARM *pInfo);
#endif

#ifndef VK_EXT_descriptor_heap
typedef struct VkDeviceAddressRangeEXT {
    VkDeviceAddress address;
    VkDeviceSize size;
} VkDeviceAddressRangeEXT;
typedef struct VkBindHeapInfoEXT {
    VkStructureType sType;
    const void *pNext;
    VkDeviceAddressRangeEXT heapRange;
    VkDeviceSize reservedRangeOffset;
    VkDeviceSize reservedRangeSize;
} VkBindHeapInfoEXT;
typedef void(VKAPI_PTR *PFN_vkCmdBindResourceHeapEXT)(VkCommandBuffer commandBuffer,
                                                      const VkBindHeapInfoEXT *pBindInfo);
typedef void(VKAPI_PTR *PFN_vkCmdBindSamplerHeapEXT)(VkCommandBuffer commandBuffer,
                                                     const VkBindHeapInfoEXT *pBindInfo);
typedef struct VkHostAddressRangeConstEXT {
    const void *address;
    size_t size;
} VkHostAddressRangeConstEXT;
typedef struct VkPushDataInfoEXT {
    VkStructureType sType;
    const void *pNext;
    uint32_t offset;
    VkHostAddressRangeConstEXT data;
} VkPushDataInfoEXT;
typedef void(VKAPI_PTR *PFN_vkCmdPushDataEXT)(VkCommandBuffer commandBuffer,
                                              const VkPushDataInfoEXT *pPushDataInfo);
#endif

#ifndef VK_EXT_device_generated_commands
VK_DEFINE_NON_DISPATCHABLE_HANDLE(VkIndirectExecutionSetEXT)
VK_DEFINE_NON_DISPATCHABLE_HANDLE(VkIndirectCommandsLayoutEXT)
typedef struct VkGeneratedCommandsInfoEXT {
    VkStructureType sType;
    const void *pNext;
    VkShaderStageFlags shaderStages;
    VkIndirectExecutionSetEXT indirectExecutionSet;
    VkIndirectCommandsLayoutEXT indirectCommandsLayout;
    VkDeviceAddress indirectAddress;
    VkDeviceSize indirectAddressSize;
    VkDeviceAddress preprocessAddress;
    VkDeviceSize preprocessSize;
    uint32_t maxSequenceCount;
    VkDeviceAddress sequenceCountAddress;
    uint32_t maxDrawCount;
} VkGeneratedCommandsInfoEXT;
typedef void(VKAPI_PTR *PFN_vkCmdExecuteGeneratedCommandsEXT)(
    VkCommandBuffer commandBuffer, VkBool32 isPreprocessed,
    const VkGeneratedCommandsInfoEXT *pGeneratedCommandsInfo);
typedef void(VKAPI_PTR *PFN_vkCmdPreprocessGeneratedCommandsEXT)(
    VkCommandBuffer commandBuffer, const VkGeneratedCommandsInfoEXT *pGeneratedCommandsInfo,
    VkCommandBuffer stateCommandBuffer);
#endif

#ifndef VK_EXT_shader_object
VK_DEFINE_NON_DISPATCHABLE_HANDLE(VkShaderEXT)
typedef void(VKAPI_PTR *PFN_vkCmdBindShadersEXT)(VkCommandBuffer commandBuffer, uint32_t stageCount,
                                                 const VkShaderStageFlagBits *pStages,
                                                 const VkShaderEXT *pShaders);
typedef VkFlags VkShaderCreateFlagsEXT;
typedef uint32_t VkShaderCodeTypeEXT;
typedef struct VkShaderCreateInfoEXT {
    VkStructureType sType;
    const void *pNext;
    VkShaderCreateFlagsEXT flags;
    VkShaderStageFlagBits stage;
    VkShaderStageFlags nextStage;
    VkShaderCodeTypeEXT codeType;
    size_t codeSize;
    const void *pCode;
    const char *pName;
    uint32_t setLayoutCount;
    const VkDescriptorSetLayout *pSetLayouts;
    uint32_t pushConstantRangeCount;
    const VkPushConstantRange *pPushConstantRanges;
    const VkSpecializationInfo *pSpecializationInfo;
} VkShaderCreateInfoEXT;
typedef VkResult(VKAPI_PTR *PFN_vkCreateShadersEXT)(VkDevice device, uint32_t createInfoCount,
                                                    const VkShaderCreateInfoEXT *pCreateInfos,
                                                    const VkAllocationCallbacks *pAllocator,
                                                    VkShaderEXT *pShaders);
typedef void(VKAPI_PTR *PFN_vkDestroyShaderEXT)(VkDevice device, VkShaderEXT shader,
                                                const VkAllocationCallbacks *pAllocator);
#endif

#ifndef VK_KHR_maintenance5
typedef VkFlags64 VkBufferUsageFlags2KHR;
typedef struct VkBufferUsageFlags2CreateInfoKHR {
    VkStructureType sType;
    const void *pNext;
    VkBufferUsageFlags2KHR usage;
} VkBufferUsageFlags2CreateInfoKHR;
typedef VkFlags64 VkPipelineCreateFlags2KHR;
typedef struct VkPipelineCreateFlags2CreateInfoKHR {
    VkStructureType sType;
    const void *pNext;
    VkPipelineCreateFlags2KHR flags;
} VkPipelineCreateFlags2CreateInfoKHR;
#endif

#ifndef VK_KHR_maintenance6
typedef struct VkBindDescriptorBufferEmbeddedSamplersInfoEXT {
    VkStructureType sType;
    const void *pNext;
    VkShaderStageFlags stageFlags;
    VkPipelineLayout layout;
    uint32_t set;
} VkBindDescriptorBufferEmbeddedSamplersInfoEXT;
typedef void(VKAPI_PTR *PFN_vkCmdBindDescriptorBufferEmbeddedSamplers2EXT)(
    VkCommandBuffer commandBuffer,
    const VkBindDescriptorBufferEmbeddedSamplersInfoEXT *pBindDescriptorBufferEmbeddedSamplersInfo);
typedef struct VkBindDescriptorSetsInfoKHR {
    VkStructureType sType;
    const void *pNext;
    VkShaderStageFlags stageFlags;
    VkPipelineLayout layout;
    uint32_t firstSet;
    uint32_t descriptorSetCount;
    const VkDescriptorSet *pDescriptorSets;
    uint32_t dynamicOffsetCount;
    const uint32_t *pDynamicOffsets;
} VkBindDescriptorSetsInfoKHR;
typedef void(VKAPI_PTR *PFN_vkCmdBindDescriptorSets2KHR)(
    VkCommandBuffer commandBuffer, const VkBindDescriptorSetsInfoKHR *pBindDescriptorSetsInfo);
typedef struct VkPushConstantsInfoKHR {
    VkStructureType sType;
    const void *pNext;
    VkPipelineLayout layout;
    VkShaderStageFlags stageFlags;
    uint32_t offset;
    uint32_t size;
    const void *pValues;
} VkPushConstantsInfoKHR;
typedef void(VKAPI_PTR *PFN_vkCmdPushConstants2KHR)(VkCommandBuffer commandBuffer,
                                                    const VkPushConstantsInfoKHR *pPushConstantsInfo);
typedef struct VkPushDescriptorSetInfoKHR {
    VkStructureType sType;
    const void *pNext;
    VkShaderStageFlags stageFlags;
    VkPipelineLayout layout;
    uint32_t set;
    uint32_t descriptorWriteCount;
    const VkWriteDescriptorSet *pDescriptorWrites;
} VkPushDescriptorSetInfoKHR;
typedef void(VKAPI_PTR *PFN_vkCmdPushDescriptorSet2KHR)(
    VkCommandBuffer commandBuffer, const VkPushDescriptorSetInfoKHR *pPushDescriptorSetInfo);
typedef struct VkPushDescriptorSetWithTemplateInfoKHR {
    VkStructureType sType;
    const void *pNext;
    VkDescriptorUpdateTemplate descriptorUpdateTemplate;
    VkPipelineLayout layout;
    uint32_t set;
    const void *pData;
} VkPushDescriptorSetWithTemplateInfoKHR;
typedef void(VKAPI_PTR *PFN_vkCmdPushDescriptorSetWithTemplate2KHR)(
    VkCommandBuffer commandBuffer,
    const VkPushDescriptorSetWithTemplateInfoKHR *pPushDescriptorSetWithTemplateInfo);
#endif

#ifndef VK_KHR_pipeline_binary
VK_DEFINE_NON_DISPATCHABLE_HANDLE(VkPipelineBinaryKHR)
typedef struct VkPipelineBinaryInfoKHR {
    VkStructureType sType;
    const void *pNext;
    uint32_t binaryCount;
    const VkPipelineBinaryKHR *pPipelineBinaries;
} VkPipelineBinaryInfoKHR;
#endif

#ifndef VK_NV_cuda_kernel_launch
VK_DEFINE_NON_DISPATCHABLE_HANDLE(VkCudaFunctionNV)
typedef struct VkCudaLaunchInfoNV {
    VkStructureType sType;
    const void *pNext;
    VkCudaFunctionNV function;
    uint32_t gridDimX;
    uint32_t gridDimY;
    uint32_t gridDimZ;
    uint32_t blockDimX;
    uint32_t blockDimY;
    uint32_t blockDimZ;
    uint32_t sharedMemBytes;
    size_t paramCount;
    const void *const *pParams;
    size_t extraCount;
    const void *const *pExtras;
} VkCudaLaunchInfoNV;
typedef void(VKAPI_PTR *PFN_vkCmdCudaLaunchKernelNV)(VkCommandBuffer commandBuffer,
                                                     const VkCudaLaunchInfoNV *pLaunchInfo);
#endif

#ifndef VK_QCOM_tile_shading
typedef struct VkDispatchTileInfoQCOM {
    VkStructureType sType;
    const void *pNext;
} VkDispatchTileInfoQCOM;
typedef void(VKAPI_PTR *PFN_vkCmdDispatchTileQCOM)(VkCommandBuffer commandBuffer,
                                                   const VkDispatchTileInfoQCOM *pDispatchTileInfo);
#endif
