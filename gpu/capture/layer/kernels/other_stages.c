/* Hooks that add a note when the program makes a pipeline that is not for compute. */
#include "gpu/capture/layer/kernels/other_stages.h"

#include "gpu/capture/layer/base/session.h"
#include "gpu/spirv/passes/rewrite.h"

static void note_stage(struct layer_device *device, const struct shadow_module *module, const char *kind)
{
    if (module && spirv_may_log(module->words, module->count)) {
        lock_device(device);
        const char *given = module->object.name;
        struct brief name = given ? brief("%s", given) : brief("shader-%08" PRIx32, short_hash(module));
        unlock_device(device);
        session_note("%s ran untouched: it is a %s stage", name.text, kind);
    } else if (session_state()->watches) {
        session_note("%s stages ran untouched: only compute kernels are watched", kind);
    }
}

void note_graphics_stage(struct layer_device *device, const struct shadow_module *module)
{
    note_stage(device, module, "graphics");
}

/* `chain` is the pipeline's. The code of its stages may be garbage if it is made from binaries. */
static void note_stages(struct layer_device *device, const void *chain,
                        const VkPipelineShaderStageCreateInfo *stages, uint32_t count, const char *kind)
{
    if (find_in_chain(chain, VK_STRUCTURE_TYPE_PIPELINE_BINARY_INFO_KHR)) {
        note_stage(device, NULL, kind);
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        lock_device(device);
        struct shadow_module *module = module_of_stage(device, &stages[i]);
        unlock_device(device);
        note_stage(device, module, kind);

        lock_device(device);
        object_release(device, module);
        unlock_device(device);
    }
}

/* A library that holds only the vertex input or the fragment output may leave garbage for its stages. */
static bool has_stages(const VkGraphicsPipelineCreateInfo *info)
{
    const VkGraphicsPipelineLibraryCreateInfoEXT *library =
        find_in_chain(info->pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT);
    return !library || (library->flags & (VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT |
                                          VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT));
}

static VkResult hook_CreateGraphicsPipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                             const VkGraphicsPipelineCreateInfo *infos,
                                             const VkAllocationCallbacks *allocator, VkPipeline *made)
{
    struct layer_device *device = device_of(handle);
    for (uint32_t i = 0; i < count; i++)
        if (has_stages(&infos[i]))
            note_stages(device, infos[i].pNext, infos[i].pStages, infos[i].stageCount, "graphics");
    return device->next.CreateGraphicsPipelines(handle, cache, count, infos, allocator, made);
}

static VkResult hook_CreateRayTracingPipelinesKHR(VkDevice handle, VkDeferredOperationKHR operation,
                                                  VkPipelineCache cache, uint32_t count,
                                                  const VkRayTracingPipelineCreateInfoKHR *infos,
                                                  const VkAllocationCallbacks *allocator, VkPipeline *made)
{
    struct layer_device *device = device_of(handle);
    for (uint32_t i = 0; i < count; i++)
        note_stages(device, infos[i].pNext, infos[i].pStages, infos[i].stageCount, "ray tracing");
    return device->next.CreateRayTracingPipelinesKHR(handle, operation, cache, count, infos, allocator, made);
}

const struct hook other_stage_hooks[] = {
    HOOK(CreateGraphicsPipelines),
    HOOK(CreateRayTracingPipelinesKHR),
    {0},
};
