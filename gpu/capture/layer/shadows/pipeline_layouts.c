/* Hooks that shadow each pipeline layout, and make the extended one on the layer's copies of its sets'
 * layouts. */
#include "gpu/capture/layer/shadows/pipeline_layouts.h"

#include "gpu/capture/layer/memory/log_memory.h"
#include "trace/base/map.h"

static void destroy_layout(struct layer_device *device, struct object *object)
{
    struct shadow_pipeline_layout *layout = (struct shadow_pipeline_layout *)object;
    device->next.DestroyPipeline(device->handle, layout->log_copier, NULL);
    device->next.DestroyPipelineLayout(device->handle, layout->extended, NULL);
    for (uint32_t i = 0; i < layout->set_count; i++)
        object_release(device, layout->sets[i]);
}

/* Returns why our set cannot be added to a layout, or NULL if it can. */
static const char *why_no_room(const struct layer_device *device, const struct shadow_pipeline_layout *layout)
{
    const VkPhysicalDeviceLimits *limits = &device->properties.limits;
    if (device_is_left_alone(device))
        return device->setup.why_left_alone.text;

    uint64_t storage_buffers = 0;
    for (uint32_t i = 0; i < layout->set_count; i++) {
        const struct shadow_set_layout *set = layout->sets[i];
        if (!set)
            continue;
        if (set->in_descriptor_buffer)
            return "it uses descriptor buffers";
        storage_buffers += set->storage_buffers;
    }

    if (layout->set_count >= MIN(limits->maxBoundDescriptorSets, MAX_SETS))
        return "its layout has no free descriptor set";
    if (storage_buffers + log_set_buffers(device) >
        MIN(limits->maxPerStageDescriptorStorageBuffers, limits->maxDescriptorSetStorageBuffers))
        return "its layout has no room for another storage buffer";
    return NULL;
}

void list_extended_sets(const struct layer_device *device, const struct shadow_pipeline_layout *layout,
                        VkDescriptorSetLayout sets[MAX_SETS])
{
    assert(layout->set_count < MAX_SETS);
    for (uint32_t i = 0; i < layout->set_count; i++)
        sets[i] = layout->sets[i] ? layout->sets[i]->copy : VK_NULL_HANDLE;
    sets[layout->set_count] = log_set_layout(device);
}

/* Returns null on failure. Needs a layout with room for our set. */
static VkPipelineLayout create_extended(const struct layer_device *device,
                                        const struct shadow_pipeline_layout *layout,
                                        const VkPipelineLayoutCreateInfo *given)
{
    VkDescriptorSetLayout sets[MAX_SETS] = {0};
    list_extended_sets(device, layout, sets);
    if (!log_set_layout(device))
        return VK_NULL_HANDLE;
    for (uint32_t i = 0; i < given->setLayoutCount; i++)
        if (given->pSetLayouts[i] && !sets[i])
            return VK_NULL_HANDLE;

    VkPipelineLayoutCreateInfo info = *given;
    info.setLayoutCount++;
    info.pSetLayouts = sets;
    VkPipelineLayout extended;
    if (device->next.CreatePipelineLayout(device->handle, &info, NULL, &extended) != VK_SUCCESS)
        return VK_NULL_HANDLE;
    return extended;
}

/* Layouts are compatible for a set if they agree in their push constants, and in every set up to that. */
static void make_keys(struct shadow_pipeline_layout *layout, const VkPipelineLayoutCreateInfo *info)
{
    uint64_t key = 0;
    for (uint32_t i = 0; i < info->pushConstantRangeCount; i++)
        key += bytes_key(&info->pPushConstantRanges[i], sizeof(VkPushConstantRange));

    for (uint32_t i = 0; i < layout->set_count; i++) {
        const struct shadow_set_layout *set = layout->sets[i];
        uint64_t parts[] = {key,
                            set ? bytes_key(set->bindings, set->binding_count * sizeof *set->bindings) : 0};
        key = bytes_key(parts, sizeof parts);
        layout->keys[i] = key;
    }
}

struct shadow_pipeline_layout *pipeline_layout_create(struct layer_device *device,
                                                      const VkPipelineLayoutCreateInfo *info)
{
    struct shadow_pipeline_layout *layout = object_create(sizeof *layout, destroy_layout);
    if (!layout)
        return NULL;
    layout->set_count = MIN(info->setLayoutCount, MAX_SETS);
    for (uint32_t i = 0; i < layout->set_count; i++)
        layout->sets[i] = object_retain(find_set_layout(device, info->pSetLayouts[i]));
    make_keys(layout, info);

    layout->why_not_extended = why_no_room(device, layout);
    if (layout->why_not_extended)
        return layout;
    layout->extended = create_extended(device, layout, info);
    if (!layout->extended)
        layout->why_not_extended = "the driver refused a larger layout";
    return layout;
}

static VkResult hook_CreatePipelineLayout(VkDevice handle, const VkPipelineLayoutCreateInfo *info,
                                          const VkAllocationCallbacks *allocator, VkPipelineLayout *made)
{
    struct layer_device *device = device_of(handle);
    VkResult result = device->next.CreatePipelineLayout(handle, info, allocator, made);
    if (result != VK_SUCCESS)
        return result;

    lock_device(device);
    object_register(device, pipeline_layout_create(device, info), VK_OBJECT_TYPE_PIPELINE_LAYOUT,
                    HANDLE(*made), NULL);
    unlock_device(device);
    return result;
}

DEFINE_DESTROY_HOOK(PipelineLayout, VK_OBJECT_TYPE_PIPELINE_LAYOUT)

const struct hook pipeline_layout_hooks[] = {
    HOOK(CreatePipelineLayout),
    HOOK(DestroyPipelineLayout),
    {0},
};
