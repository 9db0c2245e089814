/* Hooks that copy the SPIR-V of each shader module. */
#include "gpu/capture/layer/shader_modules.h"

#include "trace/base/checksum.h"

static struct shadow_module *copy_module(const VkShaderModuleCreateInfo *info)
{
    struct shadow_module *module = object_create(sizeof *module + info->codeSize, NULL);
    if (module) {
        memcpy(module->words, info->pCode, info->codeSize);
        module->count = info->codeSize / sizeof *module->words;
        module->hash = checksum(module->words, info->codeSize);
    }
    return module;
}

struct shadow_module *module_of_stage(struct layer_device *device,
                                      const VkPipelineShaderStageCreateInfo *stage)
{
    const VkShaderModuleCreateInfo *code =
        find_in_chain(stage->pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    if (code && !stage->module)
        return copy_module(code);
    return object_retain(object_find(device, VK_OBJECT_TYPE_SHADER_MODULE, HANDLE(stage->module)));
}

static VkResult hook_CreateShaderModule(VkDevice handle, const VkShaderModuleCreateInfo *info,
                                        const VkAllocationCallbacks *allocator, VkShaderModule *made)
{
    struct layer_device *device = device_of(handle);
    VkResult result = device->next.CreateShaderModule(handle, info, allocator, made);
    if (result == VK_SUCCESS)
        add_shadow(device, copy_module(info), VK_OBJECT_TYPE_SHADER_MODULE, HANDLE(*made));
    return result;
}

DEFINE_DESTROY_HOOK(ShaderModule, VK_OBJECT_TYPE_SHADER_MODULE)

const struct hook shader_module_hooks[] = {
    HOOK(CreateShaderModule),
    HOOK(DestroyShaderModule),
    {0},
};
