#include "gpu/capture/layer/descriptors.h"

enum { DESCRIPTOR_BUFFER_LAYOUT = 0x10 }; /* VK_DESCRIPTOR_SET_LAYOUT_CREATE_DESCRIPTOR_BUFFER_BIT_EXT */

struct shadow_template {
    struct object object;
    bool for_compute;
    uint32_t count;
    VkDescriptorUpdateTemplateEntry entries[];
};

/* ---- Layouts ---- */

static int compare_bindings(const void *a, const void *b)
{
    return compare_u64(((const struct layout_binding *)a)->number,
                       ((const struct layout_binding *)b)->number);
}

static void destroy_layout(struct layer_device *device, struct object *object)
{
    struct shadow_set_layout *layout = (struct shadow_set_layout *)object;
    for (uint32_t i = 0; layout->samplers && i < layout->shadowed; i++)
        object_release(device, layout->samplers[i]);
    free(layout->samplers);
}

static void keep_samplers(VkDevice handle, const VkDescriptorSetLayoutCreateInfo *info,
                          struct shadow_set_layout *layout)
{
    layout->samplers = layer_allocate(layout->shadowed, sizeof *layout->samplers);
    struct layer_device *device = lock_device(handle);
    for (uint32_t i = 0; layout->samplers && i < info->bindingCount; i++) {
        const struct layout_binding *binding = find_binding(layout, info->pBindings[i].binding);
        const VkSampler *given = binding && binding->type <= VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER
                                     ? info->pBindings[i].pImmutableSamplers
                                     : NULL;
        for (uint32_t n = 0; given && n < shadowed_count(binding); n++)
            layout->samplers[binding->first + n] =
                object_retain(object_find(device, VK_OBJECT_TYPE_SAMPLER, HANDLE(given[n])));
    }
    unlock_device(device);
}

static struct shadow_set_layout *shadow_layout(VkDevice handle, const VkDescriptorSetLayoutCreateInfo *info)
{
    struct shadow_set_layout *layout =
        object_create(sizeof *layout + info->bindingCount * sizeof *layout->bindings, destroy_layout);
    if (!layout)
        return NULL;
    layout->in_descriptor_buffer = info->flags & DESCRIPTOR_BUFFER_LAYOUT;
    layout->updated_after_binding = info->flags & VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT;
    for (const VkDescriptorSetLayoutBinding *given = info->pBindings;
         given < info->pBindings + info->bindingCount; given++)
        if (given->descriptorCount)
            layout->bindings[layout->binding_count++] = (struct layout_binding){
                .number = given->binding, .count = given->descriptorCount, .type = given->descriptorType};
    qsort(layout->bindings, layout->binding_count, sizeof *layout->bindings, compare_bindings);
    for (struct layout_binding *binding = layout->bindings;
         binding < layout->bindings + layout->binding_count; binding++) {
        binding->first = layout->shadowed;
        binding->first_dynamic = layout->dynamic;
        layout->shadowed += shadowed_count(binding);
        layout->dynamic += is_dynamic(binding->type) ? binding->count : 0;
        if (binding->type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER ||
            binding->type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC)
            layout->storage_buffers += binding->count;
    }
    if (session_records())
        keep_samplers(handle, info, layout);
    return layout;
}

VkResult hook_CreateDescriptorSetLayout(VkDevice handle, const VkDescriptorSetLayoutCreateInfo *info,
                                        const VkAllocationCallbacks *allocator, VkDescriptorSetLayout *made)
{
    VkResult result = device_of(handle)->next.CreateDescriptorSetLayout(handle, info, allocator, made);
    if (result == VK_SUCCESS)
        add_shadow(handle, shadow_layout(handle, info), VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT, HANDLE(*made));
    return result;
}

DESTROY_HOOK(DescriptorSetLayout, DESCRIPTOR_SET_LAYOUT)

const struct layout_binding *find_binding(const struct shadow_set_layout *layout, uint32_t number)
{
    return layout ? bsearch(&(struct layout_binding){.number = number}, layout->bindings,
                            layout->binding_count, sizeof *layout->bindings, compare_bindings)
                  : NULL;
}

/* ---- Pools and sets ---- */

VkResult hook_CreateDescriptorPool(VkDevice handle, const VkDescriptorPoolCreateInfo *info,
                                   const VkAllocationCallbacks *allocator, VkDescriptorPool *made)
{
    VkResult result = device_of(handle)->next.CreateDescriptorPool(handle, info, allocator, made);
    if (result == VK_SUCCESS)
        add_shadow(handle, object_create(sizeof(struct object), NULL), VK_OBJECT_TYPE_DESCRIPTOR_POOL,
                   HANDLE(*made));
    return result;
}

DESTROY_HOOK(DescriptorPool, DESCRIPTOR_POOL)

VkResult hook_ResetDescriptorPool(VkDevice handle, VkDescriptorPool pool, VkDescriptorPoolResetFlags flags)
{
    struct layer_device *device = lock_device(handle);
    object_forget_members(device, object_find(device, VK_OBJECT_TYPE_DESCRIPTOR_POOL, HANDLE(pool)));
    unlock_device(device);
    return device->next.ResetDescriptorPool(handle, pool, flags);
}

static void destroy_set(struct layer_device *device, struct object *set)
{
    object_release(device, ((struct shadow_set *)set)->layout);
}

struct shadow_set *set_create(struct shadow_set_layout *layout)
{
    struct shadow_set *set =
        layout ? object_create(sizeof *set + layout->shadowed * sizeof *set->descriptors, destroy_set) : NULL;
    if (set)
        set->layout = object_retain(layout);
    return set;
}

VkResult hook_AllocateDescriptorSets(VkDevice handle, const VkDescriptorSetAllocateInfo *info,
                                     VkDescriptorSet *made)
{
    VkResult result = device_of(handle)->next.AllocateDescriptorSets(handle, info, made);
    struct layer_device *device = lock_device(handle);
    struct object *pool = object_find(device, VK_OBJECT_TYPE_DESCRIPTOR_POOL, HANDLE(info->descriptorPool));
    for (uint32_t i = 0; result == VK_SUCCESS && i < info->descriptorSetCount; i++)
        object_register(device,
                        set_create(object_find(device, VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT,
                                               HANDLE(info->pSetLayouts[i]))),
                        VK_OBJECT_TYPE_DESCRIPTOR_SET, HANDLE(made[i]), pool);
    unlock_device(device);
    return result;
}

VkResult hook_FreeDescriptorSets(VkDevice handle, VkDescriptorPool pool, uint32_t count,
                                 const VkDescriptorSet *sets)
{
    struct layer_device *device = lock_device(handle);
    for (uint32_t i = 0; i < count; i++)
        object_forget(device, VK_OBJECT_TYPE_DESCRIPTOR_SET, HANDLE(sets[i]));
    unlock_device(device);
    return device->next.FreeDescriptorSets(handle, pool, count, sets);
}

/* ---- Updates ---- */

/* A place in a set. An update that runs off the end of a binding goes on in the next. */
struct cursor {
    struct shadow_set *set;
    const struct layout_binding *binding;
    uint32_t element;
};

static struct cursor cursor_at(struct shadow_set *set, uint32_t binding, uint32_t element)
{
    return (struct cursor){set, set ? find_binding(set->layout, binding) : NULL, element};
}

/* Moves on by one, and returns the descriptor that it passed, or NULL if that is not shadowed. */
static struct descriptor *take_descriptor(struct cursor *at)
{
    while (at->binding && at->element >= at->binding->count) {
        at->element -= at->binding->count;
        at->binding = at->binding + 1 < at->set->layout->bindings + at->set->layout->binding_count
                          ? at->binding + 1
                          : NULL;
    }
    uint32_t element = at->element++;
    return at->binding && element < shadowed_count(at->binding)
               ? &at->set->descriptors[at->binding->first + element]
               : NULL;
}

static bool is_texel_buffer(VkDescriptorType type)
{
    return type == VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER || type == VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER;
}

static size_t info_size(VkDescriptorType type)
{
    return is_buffer(type)         ? sizeof(VkDescriptorBufferInfo)
           : is_texel_buffer(type) ? sizeof(VkBufferView)
                                   : sizeof(VkDescriptorImageInfo);
}

static void write_run(struct cursor at, uint32_t count, const void *infos, size_t stride)
{
    for (size_t i = 0; infos && i < count && at.binding; i++) {
        struct descriptor *descriptor = take_descriptor(&at);
        if (descriptor) {
            memcpy(descriptor, (const char *)infos + i * stride, info_size(at.binding->type));
            descriptor->written = true;
        }
    }
}

/* The pointers that the type does not call for may hold garbage. */
void set_write(struct shadow_set *set, const VkWriteDescriptorSet *write)
{
    VkDescriptorType type = write->descriptorType;
    const void *infos = is_buffer(type)         ? (const void *)write->pBufferInfo
                        : is_texel_buffer(type) ? (const void *)write->pTexelBufferView
                                                : write->pImageInfo;
    write_run(cursor_at(set, write->dstBinding, write->dstArrayElement), write->descriptorCount, infos,
              info_size(type));
}

static struct shadow_set *find_set(const struct layer_device *device, VkDescriptorSet set)
{
    return object_find(device, VK_OBJECT_TYPE_DESCRIPTOR_SET, HANDLE(set));
}

static void copy_descriptors(const struct layer_device *device, const VkCopyDescriptorSet *copy)
{
    struct cursor from = cursor_at(find_set(device, copy->srcSet), copy->srcBinding, copy->srcArrayElement);
    struct cursor to = cursor_at(find_set(device, copy->dstSet), copy->dstBinding, copy->dstArrayElement);
    for (uint32_t i = 0; i < copy->descriptorCount && to.binding; i++) {
        struct descriptor *source = take_descriptor(&from), *target = take_descriptor(&to);
        if (target)
            *target = source ? *source : (struct descriptor){0};
    }
}

void hook_UpdateDescriptorSets(VkDevice handle, uint32_t write_count, const VkWriteDescriptorSet *writes,
                               uint32_t copy_count, const VkCopyDescriptorSet *copies)
{
    struct layer_device *device = lock_device(handle);
    for (uint32_t i = 0; i < write_count; i++)
        set_write(find_set(device, writes[i].dstSet), &writes[i]);
    for (uint32_t i = 0; i < copy_count; i++)
        copy_descriptors(device, &copies[i]);
    unlock_device(device);
    device->next.UpdateDescriptorSets(handle, write_count, writes, copy_count, copies);
}

VkResult hook_CreateDescriptorUpdateTemplate(VkDevice handle,
                                             const VkDescriptorUpdateTemplateCreateInfo *info,
                                             const VkAllocationCallbacks *allocator,
                                             VkDescriptorUpdateTemplate *made)
{
    VkResult result = device_of(handle)->next.CreateDescriptorUpdateTemplate(handle, info, allocator, made);
    size_t bytes = info->descriptorUpdateEntryCount * sizeof *info->pDescriptorUpdateEntries;
    struct shadow_template *shadow =
        result == VK_SUCCESS ? object_create(sizeof *shadow + bytes, NULL) : NULL;
    if (shadow) {
        shadow->for_compute = info->pipelineBindPoint == VK_PIPELINE_BIND_POINT_COMPUTE;
        shadow->count = info->descriptorUpdateEntryCount;
        memcpy(shadow->entries, info->pDescriptorUpdateEntries, bytes);
        add_shadow(handle, shadow, VK_OBJECT_TYPE_DESCRIPTOR_UPDATE_TEMPLATE, HANDLE(*made));
    }
    return result;
}

DESTROY_HOOK(DescriptorUpdateTemplate, DESCRIPTOR_UPDATE_TEMPLATE)

bool template_is_for_compute(const struct layer_device *device, VkDescriptorUpdateTemplate handle)
{
    const struct shadow_template *shadow =
        object_find(device, VK_OBJECT_TYPE_DESCRIPTOR_UPDATE_TEMPLATE, HANDLE(handle));
    return shadow && shadow->for_compute;
}

void set_write_by_template(const struct layer_device *device, struct shadow_set *set,
                           VkDescriptorUpdateTemplate handle, const void *data)
{
    const struct shadow_template *shadow =
        object_find(device, VK_OBJECT_TYPE_DESCRIPTOR_UPDATE_TEMPLATE, HANDLE(handle));
    for (uint32_t i = 0; shadow && i < shadow->count; i++) {
        const VkDescriptorUpdateTemplateEntry *entry = &shadow->entries[i];

        write_run(cursor_at(set, entry->dstBinding, entry->dstArrayElement), entry->descriptorCount,
                  (const char *)data + entry->offset, entry->stride);
    }
}

void hook_UpdateDescriptorSetWithTemplate(VkDevice handle, VkDescriptorSet set,
                                          VkDescriptorUpdateTemplate update, const void *data)
{
    struct layer_device *device = lock_device(handle);
    set_write_by_template(device, find_set(device, set), update, data);
    unlock_device(device);
    device->next.UpdateDescriptorSetWithTemplate(handle, set, update, data);
}
