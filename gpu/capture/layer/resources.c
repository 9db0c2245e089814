/* Hooks that shadow buffers, images, views and samplers. For a recording they also add to the usage of each
 * buffer and image that a kernel could bind, so that the layer may copy from it. */
#include "gpu/capture/layer/resources.h"

#include "gpu/capture/layer/session.h"

/* VkBufferUsageFlags2CreateInfo and its type, which old headers lack. */
enum { STRUCTURE_TYPE_BUFFER_USAGE_2 = 1000470006 };
struct buffer_usage_2 {
    VkBaseInStructure base;
    uint64_t usage;
};

/* Returns a new shadow if the object was made and a recording may need it, and otherwise NULL. */
static void *shadow_if_recording(VkResult result, size_t size)
{
    return result == VK_SUCCESS && session_records() ? object_create(size, NULL) : NULL;
}

/* ---- Buffers ---- */

static bool allows_copying(const VkBufferCreateInfo *info)
{
    /* Usage flags in the chain overrule those in the structure, to which we added ours. */
    const struct buffer_usage_2 *chained =
        find_in_chain(info->pNext, (VkStructureType)STRUCTURE_TYPE_BUFFER_USAGE_2);
    uint64_t usage = chained ? chained->usage : info->usage;
    bool is_protected = info->flags & VK_BUFFER_CREATE_PROTECTED_BIT;
    return (usage & VK_BUFFER_USAGE_TRANSFER_SRC_BIT) && !is_protected;
}

static VkResult hook_CreateBuffer(VkDevice handle, const VkBufferCreateInfo *given,
                                  const VkAllocationCallbacks *allocator, VkBuffer *made)
{
    struct layer_device *device = device_of(handle);
    VkBufferCreateInfo info = *given;
    if (session_records())
        info.usage |= VK_BUFFER_USAGE_TRANSFER_SRC_BIT;
    VkResult result = device->next.CreateBuffer(handle, &info, allocator, made);
    if (result != VK_SUCCESS)
        return result;

    struct shadow_buffer *buffer = object_create(sizeof *buffer, NULL);
    if (buffer) {
        buffer->size = info.size;
        buffer->can_be_copied = allows_copying(&info);
        lock_device(device);
        buffer->number = device->buffers_made++;
        object_register(device, buffer, VK_OBJECT_TYPE_BUFFER, HANDLE(*made), NULL);
        unlock_device(device);
    }
    return result;
}

DEFINE_DESTROY_HOOK(Buffer, VK_OBJECT_TYPE_BUFFER)

/* Where a buffer lies shows whether it overlaps another. */
static void remember_memory(struct layer_device *device, VkBuffer handle, VkDeviceMemory memory,
                            VkDeviceSize offset)
{
    lock_device(device);
    struct shadow_buffer *buffer = find_buffer(device, handle);
    if (buffer) {
        buffer->memory = HANDLE(memory);
        buffer->memory_offset = offset;
    }
    unlock_device(device);
}

static VkResult hook_BindBufferMemory(VkDevice handle, VkBuffer buffer, VkDeviceMemory memory,
                                      VkDeviceSize offset)
{
    struct layer_device *device = device_of(handle);
    remember_memory(device, buffer, memory, offset);
    return device->next.BindBufferMemory(handle, buffer, memory, offset);
}

static VkResult hook_BindBufferMemory2(VkDevice handle, uint32_t count, const VkBindBufferMemoryInfo *infos)
{
    struct layer_device *device = device_of(handle);
    for (uint32_t i = 0; i < count; i++)
        remember_memory(device, infos[i].buffer, infos[i].memory, infos[i].memoryOffset);
    return device->next.BindBufferMemory2(handle, count, infos);
}

static VkResult hook_CreateBufferView(VkDevice handle, const VkBufferViewCreateInfo *info,
                                      const VkAllocationCallbacks *allocator, VkBufferView *made)
{
    struct layer_device *device = device_of(handle);
    VkResult result = device->next.CreateBufferView(handle, info, allocator, made);

    struct shadow_buffer_view *view = shadow_if_recording(result, sizeof *view);
    if (view) {
        view->range =
            (VkDescriptorBufferInfo){.buffer = info->buffer, .offset = info->offset, .range = info->range};
        view->format = info->format;
        add_shadow(device, view, VK_OBJECT_TYPE_BUFFER_VIEW, HANDLE(*made));
    }
    return result;
}

DEFINE_DESTROY_HOOK(BufferView, VK_OBJECT_TYPE_BUFFER_VIEW)

/* ---- Images ---- */

static struct image_shape shape_of_image(const VkImageCreateInfo *info)
{
    return (struct image_shape){
        .format = info->format,
        .dimensions = 1 + info->imageType - VK_IMAGE_TYPE_1D,
        .extent = {info->extent.width, info->extent.height, info->extent.depth},
        .levels = info->mipLevels,
        .layers = info->arrayLayers,
    };
}

static VkResult hook_CreateImage(VkDevice handle, const VkImageCreateInfo *given,
                                 const VkAllocationCallbacks *allocator, VkImage *made)
{
    struct layer_device *device = device_of(handle);
    VkImageCreateInfo info = *given;
    bool kernels_can_bind_it = info.usage & (VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT);
    if (session_records() && kernels_can_bind_it)
        info.usage |= VK_IMAGE_USAGE_TRANSFER_SRC_BIT;
    VkResult result = device->next.CreateImage(handle, &info, allocator, made);

    struct shadow_image *image = shadow_if_recording(result, sizeof *image);
    if (image) {
        bool is_protected = info.flags & VK_IMAGE_CREATE_PROTECTED_BIT;
        image->shape = shape_of_image(&info);
        image->can_be_copied = info.samples == VK_SAMPLE_COUNT_1_BIT && !is_protected;
        image->is_disjoint = info.flags & VK_IMAGE_CREATE_DISJOINT_BIT;
        add_shadow(device, image, VK_OBJECT_TYPE_IMAGE, HANDLE(*made));
    }
    return result;
}

DEFINE_DESTROY_HOOK(Image, VK_OBJECT_TYPE_IMAGE)

static VkResult hook_CreateImageView(VkDevice handle, const VkImageViewCreateInfo *info,
                                     const VkAllocationCallbacks *allocator, VkImageView *made)
{
    struct layer_device *device = device_of(handle);
    VkResult result = device->next.CreateImageView(handle, info, allocator, made);

    struct shadow_image_view *view = shadow_if_recording(result, sizeof *view);
    if (view) {
        view->info = *info;
        view->info.pNext = NULL;
        add_shadow(device, view, VK_OBJECT_TYPE_IMAGE_VIEW, HANDLE(*made));
    }
    return result;
}

DEFINE_DESTROY_HOOK(ImageView, VK_OBJECT_TYPE_IMAGE_VIEW)

/* ---- Samplers ---- */

/* A program may leave garbage in the members that its sampler does not use. A manifest must not hold that. */
static VkSamplerCreateInfo clear_unused_members(VkSamplerCreateInfo info)
{
    const VkSamplerAddressMode border = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER;
    if (info.addressModeU != border && info.addressModeV != border && info.addressModeW != border)
        info.borderColor = VK_BORDER_COLOR_FLOAT_TRANSPARENT_BLACK;
    if (!info.compareEnable)
        info.compareOp = VK_COMPARE_OP_NEVER;
    return info;
}

static bool is_core_filter(VkFilter filter)
{
    return filter == VK_FILTER_NEAREST || filter == VK_FILTER_LINEAR;
}

static VkResult hook_CreateSampler(VkDevice handle, const VkSamplerCreateInfo *given,
                                   const VkAllocationCallbacks *allocator, VkSampler *made)
{
    struct layer_device *device = device_of(handle);
    VkResult result = device->next.CreateSampler(handle, given, allocator, made);

    struct shadow_sampler *sampler = shadow_if_recording(result, sizeof *sampler);
    if (sampler) {
        VkSamplerCreateInfo info = clear_unused_members(*given);
        const char *members = (const char *)&info + offsetof(VkSamplerCreateInfo, flags);
        memcpy(sampler->words, members, sizeof sampler->words);
        sampler->needs_extension =
            info.pNext || info.flags || !is_core_filter(info.magFilter) || !is_core_filter(info.minFilter);
        add_shadow(device, sampler, VK_OBJECT_TYPE_SAMPLER, HANDLE(*made));
    }
    return result;
}

DEFINE_DESTROY_HOOK(Sampler, VK_OBJECT_TYPE_SAMPLER)

const struct hook resource_hooks[] = {
    HOOK(CreateBuffer),
    HOOK(DestroyBuffer),
    HOOK(BindBufferMemory),
    HOOK(BindBufferMemory2),
    HOOK(CreateBufferView),
    HOOK(DestroyBufferView),
    HOOK(CreateImage),
    HOOK(DestroyImage),
    HOOK(CreateImageView),
    HOOK(DestroyImageView),
    HOOK(CreateSampler),
    HOOK(DestroySampler),
    {0},
};
