/* Hooks that shadow descriptor layouts, pools, sets and update templates, and that repeat each update of a
 * set on its shadow. */
#include "gpu/capture/layer/shadows/descriptors.h"

#include "gpu/capture/layer/base/session.h"

struct shadow_template {
    struct object object;
    bool for_compute;
    uint32_t count;
    VkDescriptorUpdateTemplateEntry entries[];
};

/* ---- Layouts ---- */

static int compare_bindings(const void *a, const void *b)
{
    const struct layout_binding *first = a;
    const struct layout_binding *second = b;
    return compare_u64(first->number, second->number);
}

struct shadow_set_layout *find_set_layout(const struct layer_device *device, VkDescriptorSetLayout handle)
{
    return object_find(device, VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT, HANDLE(handle));
}

const struct layout_binding *find_binding(const struct shadow_set_layout *layout, uint32_t number)
{
    if (!layout)
        return NULL;
    struct layout_binding key = {.number = number};
    return bsearch(&key, layout->bindings, layout->binding_count, sizeof key, compare_bindings);
}

static void destroy_layout(struct layer_device *device, struct object *object)
{
    struct shadow_set_layout *layout = (struct shadow_set_layout *)object;
    if (layout->copy)
        device->next.DestroyDescriptorSetLayout(device->handle, layout->copy, NULL);
    if (!layout->samplers)
        return;
    for (uint32_t i = 0; i < layout->shadowed_descriptors; i++)
        object_release(device, layout->samplers[i]);
    free(layout->samplers);
}

static void copy_bindings(struct shadow_set_layout *layout, const VkDescriptorSetLayoutCreateInfo *info)
{
    for (uint32_t i = 0; i < info->bindingCount; i++) {
        const VkDescriptorSetLayoutBinding *given = &info->pBindings[i];
        if (given->descriptorCount == 0)
            continue;
        layout->bindings[layout->binding_count++] = (struct layout_binding){
            .number = given->binding,
            .count = given->descriptorCount,
            .type = given->descriptorType,
        };
    }
    qsort(layout->bindings, layout->binding_count, sizeof *layout->bindings, compare_bindings);
}

/* Works out where each binding's descriptors and dynamic offsets start, and the totals. */
static void count_descriptors(struct shadow_set_layout *layout)
{
    for (uint32_t i = 0; i < layout->binding_count; i++) {
        struct layout_binding *binding = &layout->bindings[i];
        binding->first = layout->shadowed_descriptors;
        binding->first_dynamic = layout->dynamic_descriptors;

        layout->shadowed_descriptors += shadowed_count(binding);
        if (is_dynamic(binding->type))
            layout->dynamic_descriptors += binding->count;
        if (binding->type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER ||
            binding->type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC)
            layout->storage_buffers += binding->count;
    }
}

static bool has_sampler(VkDescriptorType type)
{
    return type == VK_DESCRIPTOR_TYPE_SAMPLER || type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
}

static void retain_immutable_samplers(struct layer_device *device, struct shadow_set_layout *layout,
                                      const VkDescriptorSetLayoutCreateInfo *info)
{
    layout->samplers = layer_allocate(layout->shadowed_descriptors, sizeof *layout->samplers);
    if (!layout->samplers)
        return;

    lock_device(device);
    for (uint32_t i = 0; i < info->bindingCount; i++) {
        const struct layout_binding *binding = find_binding(layout, info->pBindings[i].binding);
        if (!binding || !has_sampler(binding->type))
            continue; /* its pImmutableSamplers may be garbage */
        const VkSampler *given = info->pBindings[i].pImmutableSamplers;
        for (uint32_t n = 0; given && n < shadowed_count(binding); n++)
            layout->samplers[binding->first + n] =
                object_retain(object_find(device, VK_OBJECT_TYPE_SAMPLER, HANDLE(given[n])));
    }
    unlock_device(device);
}

static VkResult hook_CreateDescriptorSetLayout(VkDevice handle, const VkDescriptorSetLayoutCreateInfo *info,
                                               const VkAllocationCallbacks *allocator,
                                               VkDescriptorSetLayout *made)
{
    struct layer_device *device = device_of(handle);
    VkResult result = device->next.CreateDescriptorSetLayout(handle, info, allocator, made);
    if (result != VK_SUCCESS)
        return result;

    struct shadow_set_layout *layout =
        object_create(sizeof *layout + info->bindingCount * sizeof *layout->bindings, destroy_layout);
    if (!layout)
        return result;
    layout->in_descriptor_buffer = info->flags & VK_DESCRIPTOR_SET_LAYOUT_CREATE_DESCRIPTOR_BUFFER_BIT_EXT;
    layout->updated_after_binding = info->flags & VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT;
    copy_bindings(layout, info);
    count_descriptors(layout);
    bool needs_copy = !layout->in_descriptor_buffer && !device_is_left_alone(device);
    if (needs_copy && device->next.CreateDescriptorSetLayout(handle, info, NULL, &layout->copy) != VK_SUCCESS)
        layout->copy = VK_NULL_HANDLE;
    if (session_records())
        retain_immutable_samplers(device, layout, info);
    add_shadow(device, layout, VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT, HANDLE(*made));
    return result;
}

DEFINE_DESTROY_HOOK(DescriptorSetLayout, VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT)

/* ---- Pools and sets ---- */

static VkResult hook_CreateDescriptorPool(VkDevice handle, const VkDescriptorPoolCreateInfo *info,
                                          const VkAllocationCallbacks *allocator, VkDescriptorPool *made)
{
    struct layer_device *device = device_of(handle);
    VkResult result = device->next.CreateDescriptorPool(handle, info, allocator, made);
    if (result == VK_SUCCESS) {
        struct object *pool = object_create(sizeof *pool, NULL);
        add_shadow(device, pool, VK_OBJECT_TYPE_DESCRIPTOR_POOL, HANDLE(*made));
    }
    return result;
}

DEFINE_DESTROY_HOOK(DescriptorPool, VK_OBJECT_TYPE_DESCRIPTOR_POOL)

static VkResult hook_ResetDescriptorPool(VkDevice handle, VkDescriptorPool pool,
                                         VkDescriptorPoolResetFlags flags)
{
    struct layer_device *device = lock_device_of(handle);
    object_forget_members(device, object_find(device, VK_OBJECT_TYPE_DESCRIPTOR_POOL, HANDLE(pool)));
    unlock_device(device);
    return device->next.ResetDescriptorPool(handle, pool, flags);
}

struct shadow_set *find_set(const struct layer_device *device, VkDescriptorSet handle)
{
    return object_find(device, VK_OBJECT_TYPE_DESCRIPTOR_SET, HANDLE(handle));
}

static void destroy_set(struct layer_device *device, struct object *object)
{
    struct shadow_set *set = (struct shadow_set *)object;
    object_release(device, set->layout);
}

struct shadow_set *set_create(struct shadow_set_layout *layout)
{
    if (!layout)
        return NULL;
    struct shadow_set *set =
        object_create(sizeof *set + layout->shadowed_descriptors * sizeof *set->descriptors, destroy_set);
    if (set)
        set->layout = object_retain(layout);
    return set;
}

static VkResult hook_AllocateDescriptorSets(VkDevice handle, const VkDescriptorSetAllocateInfo *info,
                                            VkDescriptorSet *made)
{
    struct layer_device *device = device_of(handle);
    VkResult result = device->next.AllocateDescriptorSets(handle, info, made);
    if (result != VK_SUCCESS)
        return result;

    lock_device(device);
    struct object *pool = object_find(device, VK_OBJECT_TYPE_DESCRIPTOR_POOL, HANDLE(info->descriptorPool));
    for (uint32_t i = 0; i < info->descriptorSetCount; i++) {
        struct shadow_set *set = set_create(find_set_layout(device, info->pSetLayouts[i]));
        object_register(device, set, VK_OBJECT_TYPE_DESCRIPTOR_SET, HANDLE(made[i]), pool);
    }
    unlock_device(device);
    return result;
}

static VkResult hook_FreeDescriptorSets(VkDevice handle, VkDescriptorPool pool, uint32_t count,
                                        const VkDescriptorSet *sets)
{
    struct layer_device *device = lock_device_of(handle);
    for (uint32_t i = 0; i < count; i++)
        object_forget(device, VK_OBJECT_TYPE_DESCRIPTOR_SET, HANDLE(sets[i]));
    unlock_device(device);
    return device->next.FreeDescriptorSets(handle, pool, count, sets);
}

/* ---- Updates ---- */

/* Walks over a set's descriptors. An update that runs off the end of a binding goes on in the next. */
struct cursor {
    struct shadow_set *set;
    const struct layout_binding *binding; /* NULL past the last, or if the set has no shadow */
    uint32_t element;
};

static struct cursor cursor_at(struct shadow_set *set, uint32_t binding, uint32_t element)
{
    return (struct cursor){
        .set = set,
        .binding = set ? find_binding(set->layout, binding) : NULL,
        .element = element,
    };
}

/* Moves on by one descriptor and returns the one that it passed, or NULL if that is not shadowed. */
static struct descriptor *take_descriptor(struct cursor *at)
{
    while (at->binding && at->element >= at->binding->count) {
        const struct shadow_set_layout *layout = at->set->layout;
        at->element -= at->binding->count;
        at->binding++;
        if (at->binding == layout->bindings + layout->binding_count)
            at->binding = NULL;
    }

    uint32_t element = at->element++;
    if (!at->binding || element >= shadowed_count(at->binding))
        return NULL;
    return &at->set->descriptors[at->binding->first + element];
}

static bool is_texel_buffer(VkDescriptorType type)
{
    return type == VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER || type == VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER;
}

/* Returns the size of what an update gives for one descriptor. */
static size_t info_size(VkDescriptorType type)
{
    if (is_buffer(type))
        return sizeof(VkDescriptorBufferInfo);
    if (is_texel_buffer(type))
        return sizeof(VkBufferView);
    return sizeof(VkDescriptorImageInfo);
}

/* Returns the array that the type of a write calls for. Its other pointers may be garbage. */
static const void *infos_of(const VkWriteDescriptorSet *write)
{
    if (is_buffer(write->descriptorType))
        return write->pBufferInfo;
    if (is_texel_buffer(write->descriptorType))
        return write->pTexelBufferView;
    return write->pImageInfo;
}

static void write_descriptors(struct cursor at, uint32_t count, const void *infos, size_t stride)
{
    if (!infos)
        return;
    for (size_t i = 0; i < count && at.binding; i++) {
        struct descriptor *descriptor = take_descriptor(&at);
        if (descriptor) {
            memcpy(descriptor, (const char *)infos + i * stride, info_size(at.binding->type));
            descriptor->written = true;
        }
    }
}

void set_write(struct shadow_set *set, const VkWriteDescriptorSet *write)
{
    struct cursor start = cursor_at(set, write->dstBinding, write->dstArrayElement);
    write_descriptors(start, write->descriptorCount, infos_of(write), info_size(write->descriptorType));
}

static void copy_descriptors(const struct layer_device *device, const VkCopyDescriptorSet *copy)
{
    struct cursor from = cursor_at(find_set(device, copy->srcSet), copy->srcBinding, copy->srcArrayElement);
    struct cursor to = cursor_at(find_set(device, copy->dstSet), copy->dstBinding, copy->dstArrayElement);

    for (uint32_t i = 0; i < copy->descriptorCount && to.binding; i++) {
        const struct descriptor *source = take_descriptor(&from);
        struct descriptor *target = take_descriptor(&to);
        if (target)
            *target = source ? *source : (struct descriptor){.written = false};
    }
}

static void hook_UpdateDescriptorSets(VkDevice handle, uint32_t write_count,
                                      const VkWriteDescriptorSet *writes, uint32_t copy_count,
                                      const VkCopyDescriptorSet *copies)
{
    struct layer_device *device = lock_device_of(handle);
    for (uint32_t i = 0; i < write_count; i++)
        set_write(find_set(device, writes[i].dstSet), &writes[i]);
    for (uint32_t i = 0; i < copy_count; i++)
        copy_descriptors(device, &copies[i]);
    unlock_device(device);
    device->next.UpdateDescriptorSets(handle, write_count, writes, copy_count, copies);
}

/* ---- Update templates ---- */

static VkResult hook_CreateDescriptorUpdateTemplate(VkDevice handle,
                                                    const VkDescriptorUpdateTemplateCreateInfo *info,
                                                    const VkAllocationCallbacks *allocator,
                                                    VkDescriptorUpdateTemplate *made)
{
    struct layer_device *device = device_of(handle);
    VkResult result = device->next.CreateDescriptorUpdateTemplate(handle, info, allocator, made);
    if (result != VK_SUCCESS)
        return result;

    size_t bytes = info->descriptorUpdateEntryCount * sizeof *info->pDescriptorUpdateEntries;
    struct shadow_template *shadow = object_create(sizeof *shadow + bytes, NULL);
    if (shadow) {
        shadow->for_compute = info->pipelineBindPoint == VK_PIPELINE_BIND_POINT_COMPUTE;
        shadow->count = info->descriptorUpdateEntryCount;
        memcpy(shadow->entries, info->pDescriptorUpdateEntries, bytes);
        add_shadow(device, shadow, VK_OBJECT_TYPE_DESCRIPTOR_UPDATE_TEMPLATE, HANDLE(*made));
    }
    return result;
}

DEFINE_DESTROY_HOOK(DescriptorUpdateTemplate, VK_OBJECT_TYPE_DESCRIPTOR_UPDATE_TEMPLATE)

static const struct shadow_template *find_template(const struct layer_device *device,
                                                   VkDescriptorUpdateTemplate handle)
{
    return object_find(device, VK_OBJECT_TYPE_DESCRIPTOR_UPDATE_TEMPLATE, HANDLE(handle));
}

bool template_is_for_compute(const struct layer_device *device, VkDescriptorUpdateTemplate handle)
{
    const struct shadow_template *shadow = find_template(device, handle);
    return shadow && shadow->for_compute;
}

void set_write_by_template(const struct layer_device *device, struct shadow_set *set,
                           VkDescriptorUpdateTemplate handle, const void *data)
{
    const struct shadow_template *shadow = find_template(device, handle);
    if (!shadow)
        return;
    for (uint32_t i = 0; i < shadow->count; i++) {
        const VkDescriptorUpdateTemplateEntry *entry = &shadow->entries[i];
        struct cursor start = cursor_at(set, entry->dstBinding, entry->dstArrayElement);
        write_descriptors(start, entry->descriptorCount, (const char *)data + entry->offset, entry->stride);
    }
}

static void hook_UpdateDescriptorSetWithTemplate(VkDevice handle, VkDescriptorSet set,
                                                 VkDescriptorUpdateTemplate update, const void *data)
{
    struct layer_device *device = lock_device_of(handle);
    set_write_by_template(device, find_set(device, set), update, data);
    unlock_device(device);
    device->next.UpdateDescriptorSetWithTemplate(handle, set, update, data);
}

const struct hook descriptor_hooks[] = {
    HOOK(CreateDescriptorSetLayout),
    HOOK(DestroyDescriptorSetLayout),
    HOOK(CreateDescriptorPool),
    HOOK(DestroyDescriptorPool),
    HOOK(ResetDescriptorPool),
    HOOK(AllocateDescriptorSets),
    HOOK(FreeDescriptorSets),
    HOOK(UpdateDescriptorSets),
    HOOK(CreateDescriptorUpdateTemplate),
    HOOK(DestroyDescriptorUpdateTemplate),
    HOOK(UpdateDescriptorSetWithTemplate),
    {0},
};
