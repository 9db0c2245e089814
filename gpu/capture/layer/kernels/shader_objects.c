/* Reads the create info of each compute shader object into the shadow of a pipeline. */
#include "gpu/capture/layer/kernels/shader_objects.h"

#include "gpu/capture/layer/base/session.h"
#include "gpu/capture/layer/kernels/other_stages.h"
#include "gpu/capture/layer/kernels/twins.h"

/* The flags that a twin shares, and those that do not matter to it. */
#define KEPT_FLAGS                                                                                           \
    (VK_SHADER_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT_EXT |                                                  \
     VK_SHADER_CREATE_REQUIRE_FULL_SUBGROUPS_BIT_EXT | VK_SHADER_CREATE_DISPATCH_BASE_BIT_EXT |              \
     VK_SHADER_CREATE_64_BIT_INDEXING_BIT_EXT)
#define DROPPED_FLAGS (VK_SHADER_CREATE_LINK_STAGE_BIT_EXT | VK_SHADER_CREATE_INDIRECT_BINDABLE_BIT_EXT)

static struct shadow_module *module_of_shader(const VkShaderCreateInfoEXT *info)
{
    return info->codeType == VK_SHADER_CODE_TYPE_SPIRV_EXT ? module_create(info->pCode, info->codeSize)
                                                           : NULL;
}

static struct shadow_pipeline_layout *layout_of_shader(struct layer_device *device,
                                                       const VkShaderCreateInfoEXT *info)
{
    VkPipelineLayoutCreateInfo equivalent = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = info->setLayoutCount,
        .pSetLayouts = info->pSetLayouts,
        .pushConstantRangeCount = info->pushConstantRangeCount,
        .pPushConstantRanges = info->pPushConstantRanges,
    };
    lock_device(device);
    struct shadow_pipeline_layout *layout = pipeline_layout_create(device, &equivalent);
    unlock_device(device);
    return layout;
}

/* A shader object has no flag for descriptor buffers. The layouts of its sets tell. */
static bool uses_descriptor_buffers(const struct shadow_pipeline_layout *layout)
{
    for (uint32_t i = 0; layout && i < layout->set_count; i++)
        if (layout->sets[i] && layout->sets[i]->in_descriptor_buffer)
            return true;
    return false;
}

static const char *find_obstacle(const struct shadow_pipeline *shader, const VkShaderCreateInfoEXT *info)
{
    if (info->flags & VK_SHADER_CREATE_DESCRIPTOR_HEAP_BIT_EXT)
        return USES_DESCRIPTOR_HEAPS;
    if (uses_descriptor_buffers(shader->layout))
        return USES_DESCRIPTOR_BUFFERS;
    if (info->codeType != VK_SHADER_CODE_TYPE_SPIRV_EXT)
        return "it is a shader object that was made from a binary, without SPIR-V";
    if (!shader->module || !shader->layout)
        return HAS_NO_SHADOW;
    if (info->flags & ~(KEPT_FLAGS | DROPPED_FLAGS))
        return HAS_UNKNOWN_OPTION;
    return shader->obstacle;
}

/* Returns a reference, or NULL. */
static struct shadow_pipeline *shadow_of_shader(struct layer_device *device,
                                                const VkShaderCreateInfoEXT *info)
{
    bool has_entry_point = info->codeType == VK_SHADER_CODE_TYPE_SPIRV_EXT;
    struct shadow_pipeline *shader =
        pipeline_create(has_entry_point ? info->pName : NULL, info->pSpecializationInfo, info->pNext);
    if (!shader)
        return NULL;
    shader->is_shader_object = true;
    shader->module = module_of_shader(info);
    shader->layout = layout_of_shader(device, info);
    shader->recipe.flags = info->flags & KEPT_FLAGS;
    shader->full_subgroups = info->flags & VK_SHADER_CREATE_REQUIRE_FULL_SUBGROUPS_BIT_EXT;
    shader->uses_no_sets =
        (info->flags & VK_SHADER_CREATE_DESCRIPTOR_HEAP_BIT_EXT) || uses_descriptor_buffers(shader->layout);

    struct task task = {0};
    for (uint32_t i = 0; i < info->pushConstantRangeCount; i++)
        (void)LIST_PUSH(&task, &shader->recipe.push_ranges, info->pPushConstantRanges[i]);
    shader->obstacle = session_check(&task) ? find_obstacle(shader, info) : HAS_NO_SHADOW;
    return shader;
}

/* One of the shaders that a call makes. */
struct request {
    struct shadow_pipeline *shadow; /* NULL for a graphics stage */
    struct twin_parts parts;
};

/* Returns whether it changed `info`. */
static bool begin_request(struct layer_device *device, struct request *request, VkShaderCreateInfoEXT *info)
{
    if (info->stage == VK_SHADER_STAGE_COMPUTE_BIT) {
        request->shadow = shadow_of_shader(device, info);
        return make_own_twin_shader(device, request->shadow, &request->parts, info);
    }
    struct shadow_module *module = module_of_shader(info);
    note_graphics_stage(device, module);
    object_release(device, module); /* no other thread knows of it */
    return false;
}

/* `made` is null if the driver did not make this one. It may make some even in a call that fails. */
static void finish_request(struct layer_device *device, struct request *request, VkShaderEXT made)
{
    lock_device(device);
    if (made)
        object_register(device, request->shadow, VK_OBJECT_TYPE_SHADER_EXT, HANDLE(made), NULL);
    else
        object_release(device, request->shadow);
    unlock_device(device);
}

static VkResult hook_CreateShadersEXT(VkDevice handle, uint32_t count, const VkShaderCreateInfoEXT *given,
                                      const VkAllocationCallbacks *allocator, VkShaderEXT *made)
{
    struct layer_device *device = device_of(handle);
    VkShaderCreateInfoEXT *infos = layer_allocate(count, sizeof *infos);
    struct request *requests = infos ? layer_allocate(count, sizeof *requests) : NULL;
    int own_twins = 0;
    for (uint32_t i = 0; requests && i < count; i++) {
        infos[i] = given[i];
        if (begin_request(device, &requests[i], &infos[i]))
            own_twins++;
    }

    session_state()->compiling += own_twins;
    VkResult result =
        device->next.CreateShadersEXT(handle, count, own_twins ? infos : given, allocator, made);
    session_state()->compiling -= own_twins;

    for (uint32_t i = 0; requests && i < count; i++)
        finish_request(device, &requests[i], made[i]);
    free(requests);
    free(infos);
    return result;
}

DEFINE_DESTROY_HOOK(ShaderEXT, VK_OBJECT_TYPE_SHADER_EXT)

const struct hook shader_object_hooks[] = {
    HOOK(CreateShadersEXT),
    HOOK(DestroyShaderEXT),
    {0},
};
