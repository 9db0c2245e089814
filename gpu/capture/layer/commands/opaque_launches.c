/* Hooks of generated commands, and of vendors' own ways to launch kernels. The device decides what such a
 * command runs, or runs something other than SPIR-V. So each runs as it is, and counts as one untouched
 * dispatch. */
#include "gpu/capture/layer/commands/opaque_launches.h"

#include "gpu/capture/layer/commands/dispatches.h"
#include "gpu/capture/layer/commands/displaced_sets.h"

/* What a launch takes from the bind point for compute. */
enum bound_use { USES_NOTHING, USES_SETS, USES_KERNEL };

static void prepare_sets(const struct layer_device *device, struct shadow_commands *commands)
{
    restore_sets_of_layout(device, commands);
    bind_stub_if_needed(device, commands);
}

/* Call it just before the launch. Returns the next layer's functions. */
static const struct next_functions *remember_launch(VkCommandBuffer handle, enum bound_use use,
                                                    const char *why)
{
    struct layer_device *device = lock_device_of(handle);
    struct shadow_commands *commands = find_commands(device, handle);
    if (commands) {
        struct shadow_pipeline *pipeline = use == USES_KERNEL ? commands->pipeline : NULL;
        remember_dispatch(device, commands, pipeline, &(struct grid){.why_unknown = why});
        if (use != USES_NOTHING)
            prepare_sets(device, commands);
    }
    unlock_device(device);
    return &device->next;
}

/* ---- Generated commands ---- */

#define IS_GENERATED "it was launched by device-generated commands"

/* Preprocessing must see the sets that execution will. */
static void prepare_to_preprocess(struct layer_device *device, VkCommandBuffer handle)
{
    lock_device(device);
    struct shadow_commands *commands = find_commands(device, handle);
    if (commands)
        prepare_sets(device, commands);
    unlock_device(device);
}

static void hook_CmdPreprocessGeneratedCommandsEXT(VkCommandBuffer handle,
                                                   const VkGeneratedCommandsInfoEXT *info,
                                                   VkCommandBuffer state)
{
    struct layer_device *device = device_of(handle);
    if (info->shaderStages & VK_SHADER_STAGE_COMPUTE_BIT)
        prepare_to_preprocess(device, state);
    device->next.CmdPreprocessGeneratedCommandsEXT(handle, info, state);
}

static void hook_CmdExecuteGeneratedCommandsEXT(VkCommandBuffer handle, VkBool32 is_preprocessed,
                                                const VkGeneratedCommandsInfoEXT *info)
{
    if (info->shaderStages & VK_SHADER_STAGE_COMPUTE_BIT)
        remember_launch(handle, info->indirectExecutionSet ? USES_SETS : USES_KERNEL, IS_GENERATED);
    device_of(handle)->next.CmdExecuteGeneratedCommandsEXT(handle, is_preprocessed, info);
}

static void hook_CmdPreprocessGeneratedCommandsNV(VkCommandBuffer handle,
                                                  const VkGeneratedCommandsInfoNV *info)
{
    struct layer_device *device = device_of(handle);
    if (info->pipelineBindPoint == VK_PIPELINE_BIND_POINT_COMPUTE)
        prepare_to_preprocess(device, handle);
    device->next.CmdPreprocessGeneratedCommandsNV(handle, info);
}

static void hook_CmdExecuteGeneratedCommandsNV(VkCommandBuffer handle, VkBool32 is_preprocessed,
                                               const VkGeneratedCommandsInfoNV *info)
{
    if (info->pipelineBindPoint == VK_PIPELINE_BIND_POINT_COMPUTE)
        remember_launch(handle, info->pipeline ? USES_KERNEL : USES_SETS, IS_GENERATED);
    device_of(handle)->next.CmdExecuteGeneratedCommandsNV(handle, is_preprocessed, info);
}

/* ---- Vendors' own ---- */

#define IS_CUDA       "it is a CUDA kernel"
#define IS_WORK_GRAPH "it is an execution graph"

static void hook_CmdCuLaunchKernelNVX(VkCommandBuffer handle, const VkCuLaunchInfoNVX *info)
{
    remember_launch(handle, USES_NOTHING, IS_CUDA)->CmdCuLaunchKernelNVX(handle, info);
}

static void hook_CmdCudaLaunchKernelNV(VkCommandBuffer handle, const VkCudaLaunchInfoNV *info)
{
    remember_launch(handle, USES_NOTHING, IS_CUDA)->CmdCudaLaunchKernelNV(handle, info);
}

static void hook_CmdDispatchTileQCOM(VkCommandBuffer handle, const VkDispatchTileInfoQCOM *info)
{
    remember_launch(handle, USES_KERNEL, "it runs for each tile")->CmdDispatchTileQCOM(handle, info);
}

static void hook_CmdDispatchDataGraphARM(VkCommandBuffer handle, VkDataGraphPipelineSessionARM session,
                                         const VkDataGraphPipelineDispatchInfoARM *info)
{
    remember_launch(handle, USES_NOTHING, "it is a data graph")
        ->CmdDispatchDataGraphARM(handle, session, info);
}

static void hook_CmdDispatchGraphAMDX(VkCommandBuffer handle, VkDeviceAddress scratch, VkDeviceSize size,
                                      const VkDispatchGraphCountInfoAMDX *info)
{
    remember_launch(handle, USES_NOTHING, IS_WORK_GRAPH)->CmdDispatchGraphAMDX(handle, scratch, size, info);
}

static void hook_CmdDispatchGraphIndirectAMDX(VkCommandBuffer handle, VkDeviceAddress scratch,
                                              VkDeviceSize size, const VkDispatchGraphCountInfoAMDX *info)
{
    remember_launch(handle, USES_NOTHING, IS_WORK_GRAPH)
        ->CmdDispatchGraphIndirectAMDX(handle, scratch, size, info);
}

static void hook_CmdDispatchGraphIndirectCountAMDX(VkCommandBuffer handle, VkDeviceAddress scratch,
                                                   VkDeviceSize size, VkDeviceAddress info)
{
    remember_launch(handle, USES_NOTHING, IS_WORK_GRAPH)
        ->CmdDispatchGraphIndirectCountAMDX(handle, scratch, size, info);
}

const struct hook opaque_launch_hooks[] = {
    HOOK(CmdPreprocessGeneratedCommandsEXT),
    HOOK(CmdExecuteGeneratedCommandsEXT),
    HOOK(CmdPreprocessGeneratedCommandsNV),
    HOOK(CmdExecuteGeneratedCommandsNV),
    HOOK(CmdCuLaunchKernelNVX),
    HOOK(CmdCudaLaunchKernelNV),
    HOOK(CmdDispatchTileQCOM),
    HOOK(CmdDispatchDataGraphARM),
    HOOK(CmdDispatchGraphAMDX),
    HOOK(CmdDispatchGraphIndirectAMDX),
    HOOK(CmdDispatchGraphIndirectCountAMDX),
    {0},
};
