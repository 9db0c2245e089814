#include "gpu/capture/layer/resources.h"

enum { BUFFER_USAGE_FLAGS_2 = 1000470006 }; /* VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO */

/* ---- Buffers ---- */

/* Wider usage flags in the chain overrule ours. */
static bool allows_copying(const VkBufferCreateInfo *info)
{
    const struct {
        VkBaseInStructure base;
        uint64_t usage;
    } *wide = find_in_chain(info->pNext, (VkStructureType)BUFFER_USAGE_FLAGS_2);
    return (wide ? wide->usage : info->usage) & VK_BUFFER_USAGE_TRANSFER_SRC_BIT &&
           !(info->flags & VK_BUFFER_CREATE_PROTECTED_BIT);
}

VkResult hook_CreateBuffer(VkDevice handle, const VkBufferCreateInfo *given,
                           const VkAllocationCallbacks *allocator, VkBuffer *made)
{
    VkBufferCreateInfo info = *given;
    info.usage |= session_records() ? VK_BUFFER_USAGE_TRANSFER_SRC_BIT : 0;
    VkResult result = device_of(handle)->next.CreateBuffer(handle, &info, allocator, made);
    struct shadow_buffer *buffer = result == VK_SUCCESS ? object_create(sizeof *buffer, NULL) : NULL;
    if (buffer) {
        struct layer_device *device = lock_device(handle);
        buffer->size = info.size;
        buffer->number = device->buffers_made++;
        buffer->can_be_copied = allows_copying(&info);
        object_register(device, buffer, VK_OBJECT_TYPE_BUFFER, HANDLE(*made), NULL);
        unlock_device(device);
    }
    return result;
}

DESTROY_HOOK(Buffer, BUFFER)

static void note_memory(VkDevice handle, VkBuffer buffer, VkDeviceMemory memory, VkDeviceSize offset)
{
    struct layer_device *device = lock_device(handle);
    struct shadow_buffer *shadow = object_find(device, VK_OBJECT_TYPE_BUFFER, HANDLE(buffer));
    if (shadow) {
        shadow->memory = HANDLE(memory);
        shadow->memory_offset = offset;
    }
    unlock_device(device);
}

VkResult hook_BindBufferMemory(VkDevice handle, VkBuffer buffer, VkDeviceMemory memory, VkDeviceSize offset)
{
    note_memory(handle, buffer, memory, offset);
    return device_of(handle)->next.BindBufferMemory(handle, buffer, memory, offset);
}

VkResult hook_BindBufferMemory2(VkDevice handle, uint32_t count, const VkBindBufferMemoryInfo *infos)
{
    for (uint32_t i = 0; i < count; i++)
        note_memory(handle, infos[i].buffer, infos[i].memory, infos[i].memoryOffset);
    return device_of(handle)->next.BindBufferMemory2(handle, count, infos);
}

static void *shadow_if_recording(VkResult result, size_t size)
{
    return result == VK_SUCCESS && session_records() ? object_create(size, NULL) : NULL;
}

VkResult hook_CreateBufferView(VkDevice handle, const VkBufferViewCreateInfo *info,
                               const VkAllocationCallbacks *allocator, VkBufferView *made)
{
    VkResult result = device_of(handle)->next.CreateBufferView(handle, info, allocator, made);
    struct shadow_buffer_view *view = shadow_if_recording(result, sizeof *view);
    if (view) {
        view->range = (VkDescriptorBufferInfo){info->buffer, info->offset, info->range};
        view->format = info->format;
        add_shadow(handle, view, VK_OBJECT_TYPE_BUFFER_VIEW, HANDLE(*made));
    }
    return result;
}

DESTROY_HOOK(BufferView, BUFFER_VIEW)

/* ---- Images and samplers ---- */

VkResult hook_CreateImage(VkDevice handle, const VkImageCreateInfo *given,
                          const VkAllocationCallbacks *allocator, VkImage *made)
{
    VkImageCreateInfo info = *given;
    if (session_records() && info.usage & (VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT))
        info.usage |= VK_IMAGE_USAGE_TRANSFER_SRC_BIT;
    VkResult result = device_of(handle)->next.CreateImage(handle, &info, allocator, made);
    struct shadow_image *image = shadow_if_recording(result, sizeof *image);
    if (image) {
        image->shape = (struct image_shape){info.format,
                                            info.imageType + 1,
                                            {info.extent.width, info.extent.height, info.extent.depth},
                                            info.mipLevels,
                                            info.arrayLayers};
        image->can_be_copied =
            info.samples == VK_SAMPLE_COUNT_1_BIT && !(info.flags & VK_IMAGE_CREATE_PROTECTED_BIT);
        image->is_disjoint = info.flags & VK_IMAGE_CREATE_DISJOINT_BIT;
        add_shadow(handle, image, VK_OBJECT_TYPE_IMAGE, HANDLE(*made));
    }
    return result;
}

DESTROY_HOOK(Image, IMAGE)

VkResult hook_CreateImageView(VkDevice handle, const VkImageViewCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkImageView *made)
{
    VkResult result = device_of(handle)->next.CreateImageView(handle, info, allocator, made);
    struct shadow_image_view *view = shadow_if_recording(result, sizeof *view);
    if (view) {
        view->info = *info;
        view->info.pNext = NULL;
        add_shadow(handle, view, VK_OBJECT_TYPE_IMAGE_VIEW, HANDLE(*made));
    }
    return result;
}

DESTROY_HOOK(ImageView, IMAGE_VIEW)

/* Only what is in use need be valid, so the rest is cleared. */
static VkSamplerCreateInfo tidy_sampler(VkSamplerCreateInfo info)
{
    const VkSamplerAddressMode border = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER;
    if (info.addressModeU != border && info.addressModeV != border && info.addressModeW != border)
        info.borderColor = VK_BORDER_COLOR_FLOAT_TRANSPARENT_BLACK;
    info.compareOp = info.compareEnable ? info.compareOp : VK_COMPARE_OP_NEVER;
    return info;
}

VkResult hook_CreateSampler(VkDevice handle, const VkSamplerCreateInfo *given,
                            const VkAllocationCallbacks *allocator, VkSampler *made)
{
    VkResult result = device_of(handle)->next.CreateSampler(handle, given, allocator, made);
    struct shadow_sampler *sampler = shadow_if_recording(result, sizeof *sampler);
    if (sampler) {
        VkSamplerCreateInfo info = tidy_sampler(*given);
        memcpy(sampler->words, (const char *)&info + offsetof(VkSamplerCreateInfo, flags),
               sizeof sampler->words);
        sampler->is_extended = info.pNext || info.flags || info.magFilter > VK_FILTER_LINEAR ||
                               info.minFilter > VK_FILTER_LINEAR;
        add_shadow(handle, sampler, VK_OBJECT_TYPE_SAMPLER, HANDLE(*made));
    }
    return result;
}

DESTROY_HOOK(Sampler, SAMPLER)
