/* Hooks that shadow images, views and samplers. For a recording they also add to the usage of each image that
 * a kernel could bind, so that the layer may copy from it. */
#include "gpu/capture/layer/shadows/resources.h"

#include "gpu/capture/layer/base/session.h"

/* Returns a new shadow if the object was made and a recording or a watch may need it, and otherwise NULL. */
static void *shadow_if_needed(VkResult result, size_t size)
{
    return result == VK_SUCCESS && (session_records() || session_state()->watches) ? object_create(size, NULL)
                                                                                   : NULL;
}

/* ---- Texel buffers ---- */

static VkResult hook_CreateBufferView(VkDevice handle, const VkBufferViewCreateInfo *info,
                                      const VkAllocationCallbacks *allocator, VkBufferView *made)
{
    struct layer_device *device = device_of(handle);
    VkResult result = device->next.CreateBufferView(handle, info, allocator, made);

    struct shadow_buffer_view *view = shadow_if_needed(result, sizeof *view);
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

/* Any other structure in its chain may tie its usage to that of something else: a swapchain, an image in
 * another process, a video profile, or its own stencil. */
static bool usage_is_free(const VkImageCreateInfo *info)
{
    for (const VkBaseInStructure *structure = info->pNext; structure; structure = structure->pNext) {
        const VkExternalMemoryImageCreateInfo *external = (const void *)structure;
        bool is_shared_with_none =
            structure->sType == VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMAGE_CREATE_INFO && !external->handleTypes;
        if (structure->sType != VK_STRUCTURE_TYPE_IMAGE_FORMAT_LIST_CREATE_INFO && !is_shared_with_none)
            return false;
    }
    return true;
}

static VkImageCreateInfo with_usage_for_copying(const struct layer_device *device,
                                                const VkImageCreateInfo *given)
{
    VkImageCreateInfo info = *given;
    bool kernels_can_bind_it = info.usage & (VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT);
    if (session_records() && !device_is_left_alone(device) && kernels_can_bind_it && usage_is_free(given))
        info.usage |= VK_IMAGE_USAGE_TRANSFER_SRC_BIT;
    return info;
}

static VkResult hook_CreateImage(VkDevice handle, const VkImageCreateInfo *given,
                                 const VkAllocationCallbacks *allocator, VkImage *made)
{
    struct layer_device *device = device_of(handle);
    VkImageCreateInfo info = with_usage_for_copying(device, given);
    VkResult result = device->next.CreateImage(handle, &info, allocator, made);

    struct shadow_image *image = shadow_if_needed(result, sizeof *image);
    if (image) {
        bool is_protected = info.flags & VK_IMAGE_CREATE_PROTECTED_BIT;
        image->shape = shape_of_image(&info);
        const VkImageStencilUsageCreateInfo *stencil =
            find_in_chain(info.pNext, VK_STRUCTURE_TYPE_IMAGE_STENCIL_USAGE_CREATE_INFO);
        VkImageUsageFlags of_all_aspects = stencil ? info.usage & stencil->stencilUsage : info.usage;
        image->usage = given->usage;
        image->has_added_usage = info.usage != given->usage;
        image->can_be_copied = (of_all_aspects & VK_IMAGE_USAGE_TRANSFER_SRC_BIT) &&
                               info.samples == VK_SAMPLE_COUNT_1_BIT && !is_protected;
        image->is_disjoint = info.flags & VK_IMAGE_CREATE_DISJOINT_BIT;
        add_shadow(device, image, VK_OBJECT_TYPE_IMAGE, HANDLE(*made));
    }
    return result;
}

DEFINE_DESTROY_HOOK(Image, VK_OBJECT_TYPE_IMAGE)

/* The program must be told the needs of the image that it will really get. */
static void hook_GetDeviceImageMemoryRequirements(VkDevice handle,
                                                  const VkDeviceImageMemoryRequirements *given,
                                                  VkMemoryRequirements2 *needs)
{
    struct layer_device *device = device_of(handle);
    VkImageCreateInfo image = with_usage_for_copying(device, given->pCreateInfo);
    VkDeviceImageMemoryRequirements info = *given;
    info.pCreateInfo = &image;
    device->next.GetDeviceImageMemoryRequirements(handle, &info, needs);
}

/* A view inherits its image's usage, and an imageless framebuffer takes only views of just the usage that the
 * program declared. Returns what to give a view so that it does not inherit ours, or 0 if it would not. */
static VkImageUsageFlags usage_for_view(struct layer_device *device, const VkImageViewCreateInfo *info)
{
    if (!device->setup.has_view_usage ||
        find_in_chain(info->pNext, VK_STRUCTURE_TYPE_IMAGE_VIEW_USAGE_CREATE_INFO))
        return 0;
    lock_device(device);
    const struct shadow_image *image = object_find(device, VK_OBJECT_TYPE_IMAGE, HANDLE(info->image));
    VkImageUsageFlags usage = image && image->has_added_usage ? image->usage : 0;
    unlock_device(device);
    return usage;
}

static VkResult hook_CreateImageView(VkDevice handle, const VkImageViewCreateInfo *given,
                                     const VkAllocationCallbacks *allocator, VkImageView *made)
{
    struct layer_device *device = device_of(handle);
    VkImageViewCreateInfo info = *given;
    VkImageViewUsageCreateInfo usage = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_USAGE_CREATE_INFO,
        .pNext = given->pNext,
        .usage = usage_for_view(device, given),
    };
    if (usage.usage)
        info.pNext = &usage;
    VkResult result = device->next.CreateImageView(handle, &info, allocator, made);

    struct shadow_image_view *view = shadow_if_needed(result, sizeof *view);
    if (view) {
        view->info = *given;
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

    struct shadow_sampler *sampler = shadow_if_needed(result, sizeof *sampler);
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
    HOOK(CreateBufferView),
    HOOK(DestroyBufferView),
    HOOK(CreateImage),
    HOOK(DestroyImage),
    HOOK(GetDeviceImageMemoryRequirements),
    HOOK(CreateImageView),
    HOOK(DestroyImageView),
    HOOK(CreateSampler),
    HOOK(DestroySampler),
    {0},
};
