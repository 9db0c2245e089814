/* Makes the pipeline of log_copier.comp for a layout, and records its dispatch. */
#include "gpu/capture/layer/kernels/log_copier.h"

#include "gpu/capture/layer/memory/log_layout.h"
#include "gpu/spirv/core/instruction.h"

static const uint32_t copier_code[] = {
#include "gpu/capture/layer/kernels/log_copier.inc"
};

/* Returns null on failure. */
static VkShaderModule create_module(const struct layer_device *device, uint32_t set)
{
    uint32_t words[COUNT_OF(copier_code)];
    memcpy(words, copier_code, sizeof words);
    for (uint32_t *at = words + SPIRV_HEADER_WORDS; at < words + COUNT_OF(words); at += word_count(at))
        if (opcode(at) == SpvOpDecorate && operand_of(at, 1) == SpvDecorationDescriptorSet)
            set_operand(at, 2, set);

    VkShaderModuleCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
        .codeSize = sizeof words,
        .pCode = words,
    };
    VkShaderModule module;
    if (device->next.CreateShaderModule(device->handle, &info, NULL, &module) != VK_SUCCESS)
        return VK_NULL_HANDLE;
    return module;
}

bool log_copier_prepare(const struct layer_device *device, struct shadow_pipeline_layout *layout)
{
    if (layout->log_copier)
        return true;
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        .stage.stage = VK_SHADER_STAGE_COMPUTE_BIT,
        .stage.module = create_module(device, layout->set_count),
        .stage.pName = "main",
        .layout = layout->extended,
    };
    if (!info.stage.module)
        return false;

    /* A failure leaves the pipeline null. */
    device->next.CreateComputePipelines(device->handle, VK_NULL_HANDLE, 1, &info, NULL, &layout->log_copier);
    device->next.DestroyShaderModule(device->handle, info.stage.module, NULL);
    return layout->log_copier;
}

void record_log_copier(struct recorder to, const struct shadow_pipeline_layout *layout,
                       const struct room *room)
{
    enum { MOST_GROUPS = 64 }; /* enough to keep the bus busy */
    uint32_t groups = MIN(room->capacity / COPIER_GROUP_THREADS + 1, MOST_GROUPS);
    to.device->next.CmdBindPipeline(to.commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout->log_copier);
    to.device->next.CmdDispatch(to.commands, groups, 1, 1);
}
