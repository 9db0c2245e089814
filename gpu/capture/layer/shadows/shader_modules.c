/* Hooks that copy the SPIR-V of each shader module. */
#include "gpu/capture/layer/shadows/shader_modules.h"

#include "trace/model/modules.h"

struct shadow_module *module_create(const void *code, size_t size)
{
    struct shadow_module *module = object_create(sizeof *module + size, NULL);
    if (module) {
        memcpy(module->words, code, size);
        module->count = size / sizeof *module->words;
        module->hash = module_hash(module->words, size);
    }
    return module;
}

struct shadow_module *module_of_stage(struct layer_device *device,
                                      const VkPipelineShaderStageCreateInfo *stage)
{
    if (stage->module)
        return object_retain(object_find(device, VK_OBJECT_TYPE_SHADER_MODULE, HANDLE(stage->module)));

    const VkShaderModuleCreateInfo *code =
        find_in_chain(stage->pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    const VkDebugUtilsObjectNameInfoEXT *name =
        find_in_chain(stage->pNext, VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT);
    struct shadow_module *module = code ? module_create(code->pCode, code->codeSize) : NULL;
    if (module && name)
        object_set_name(&module->object, name->pObjectName);
    return module;
}

static VkResult hook_CreateShaderModule(VkDevice handle, const VkShaderModuleCreateInfo *info,
                                        const VkAllocationCallbacks *allocator, VkShaderModule *made)
{
    struct layer_device *device = device_of(handle);
    VkResult result = device->next.CreateShaderModule(handle, info, allocator, made);
    if (result == VK_SUCCESS)
        add_shadow(device, module_create(info->pCode, info->codeSize), VK_OBJECT_TYPE_SHADER_MODULE,
                   HANDLE(*made));
    return result;
}

DEFINE_DESTROY_HOOK(ShaderModule, VK_OBJECT_TYPE_SHADER_MODULE)

const struct hook shader_module_hooks[] = {
    HOOK(CreateShaderModule),
    HOOK(DestroyShaderModule),
    {0},
};
