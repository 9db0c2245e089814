/* Makes a buffer for each region of a job, an image for each that is one, and a descriptor for each resource.
 * Resources that overlapped when they were recorded overlap in the same way here. */
#include "gpu/run/job_memory.h"

#include "gpu/spirv/passes/guard_layout.h"
#include "gpu/vulkan/image_copy.h"

enum {
    WORD_BYTES = sizeof(uint32_t),
    GREATEST_ALIGNMENT = 256, /* that Vulkan lets a device ask for */
    POINTER_ALIGNMENT = 16,   /* that a kernel relies on, and that every buffer starts with */
    NO_PADDING_FITS = GREATEST_ALIGNMENT,
};

/* ---- What the device allows ---- */

static VkDeviceSize alignment_of(const VkPhysicalDeviceLimits *limits, enum resource_type type)
{
    switch (type) {
    case RESOURCE_STORAGE: return limits->minStorageBufferOffsetAlignment;
    case RESOURCE_UNIFORM: return limits->minUniformBufferOffsetAlignment;
    case RESOURCE_ADDRESSED: return 1;
    default: return limits->minTexelBufferOffsetAlignment;
    }
}

static bool aligns_all(const struct gpu_context *gpu, const struct job *job, uint32_t region,
                       VkDeviceSize padding)
{
    FOR_EACH_RESOURCE (resource, job) {
        VkDeviceSize alignment = alignment_of(&gpu->properties.limits, resource->type);
        if (resource->region == region && (padding + resource->offset) % alignment != 0)
            return false;
    }
    return true;
}

/* Returns the least padding that aligns each resource of a region, or NO_PADDING_FITS. Pointers into
 * the region stay as aligned as they were. */
static VkDeviceSize find_padding(const struct gpu_context *gpu, const struct job *job, uint32_t region)
{
    uint64_t address = job->regions.items[region].address;
    VkDeviceSize step = address ? POINTER_ALIGNMENT : WORD_BYTES;
    for (VkDeviceSize padding = address % step; padding < GREATEST_ALIGNMENT; padding += step)
        if (aligns_all(gpu, job, region, padding))
            return padding;
    return NO_PADDING_FITS;
}

/* Describes the image of a region, with what all the views of it need. */
static VkImageCreateInfo image_info(const struct job *job, uint32_t region)
{
    const struct image_shape *shape = &job->regions.items[region].image;
    VkImageCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .imageType = (VkImageType)(VK_IMAGE_TYPE_1D + shape->dimensions - 1),
        .format = (VkFormat)shape->format,
        .extent = {shape->extent[0], shape->extent[1], shape->extent[2]},
        .mipLevels = shape->levels,
        .arrayLayers = shape->layers,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT,
    };

    FOR_EACH_RESOURCE (resource, job) {
        if (resource->region != region)
            continue;
        if (resource->type == RESOURCE_STORAGE_IMAGE)
            info.usage |= VK_IMAGE_USAGE_STORAGE_BIT;
        else
            info.usage |= VK_IMAGE_USAGE_SAMPLED_BIT;
        if (resource->format != shape->format)
            info.flags |= VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT;
        if (resource->view_type == VK_IMAGE_VIEW_TYPE_CUBE ||
            resource->view_type == VK_IMAGE_VIEW_TYPE_CUBE_ARRAY)
            info.flags |= VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT;
    }
    return info;
}

static bool allows_image(const struct gpu_context *gpu, VkImageCreateInfo info)
{
    VkImageFormatProperties most;
    VkResult result = gpu->vk.GetPhysicalDeviceImageFormatProperties(
        gpu->physical, info.format, info.imageType, info.tiling, info.usage, info.flags, &most);
    if (result != VK_SUCCESS)
        return false;

    bool extent_fits = info.extent.width <= most.maxExtent.width &&
                       info.extent.height <= most.maxExtent.height &&
                       info.extent.depth <= most.maxExtent.depth;
    return extent_fits && info.mipLevels <= most.maxMipLevels && info.arrayLayers <= most.maxArrayLayers;
}

static bool allows_texel_buffer(const struct gpu_context *gpu, const struct resource *resource)
{
    VkFormatProperties format;
    gpu->vk.GetPhysicalDeviceFormatProperties(gpu->physical, (VkFormat)resource->format, &format);
    if (resource->type == RESOURCE_STORAGE_TEXELS)
        return format.bufferFeatures & VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_BIT;
    return format.bufferFeatures & VK_FORMAT_FEATURE_UNIFORM_TEXEL_BUFFER_BIT;
}

static bool allows_format(const struct gpu_context *gpu, const struct job *job,
                          const struct resource *resource)
{
    if (resource_is_image(resource->type))
        return allows_image(gpu, image_info(job, resource->region));
    if (resource_is_texel_buffer(resource->type))
        return allows_texel_buffer(gpu, resource);
    return true;
}

bool job_memory_check(struct task *task, const struct gpu_context *gpu, const struct job *job)
{
    const char *device = gpu->properties.deviceName;
    FOR_EACH_RESOURCE (resource, job) {
        if (!allows_format(gpu, job, resource))
            return task_fail(task, GPUTRACE_E_LIMIT,
                             "%s has a format (VkFormat %" PRIu32 ") or a size that %s lacks",
                             resource_text(resource).text, resource->format, device);
        bool may_need_padding = resource->offset > 0 || resource->type == RESOURCE_ADDRESSED;
        if (may_need_padding && find_padding(gpu, job, resource->region) == NO_PADDING_FITS)
            return task_fail(task, GPUTRACE_E_LIMIT, "%s overlaps another at an offset that %s cannot bind",
                             resource_text(resource).text, device);
    }
    return true;
}

/* ---- Regions ---- */

static VkImageSubresourceRange whole_image(const struct image_shape *shape)
{
    return (VkImageSubresourceRange){
        .aspectMask = format_is_depth(shape->format) ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT,
        .levelCount = shape->levels,
        .layerCount = shape->layers,
    };
}

static bool create_image(struct task *task, struct gpu_context *gpu, VkImageCreateInfo info,
                         struct device_region *on_device)
{
    if (!VK_TRY(task, &gpu->vk, CreateImage, gpu->device, &info, NULL, &on_device->image))
        return false;
    VkMemoryRequirements needs;
    gpu->vk.GetImageMemoryRequirements(gpu->device, on_device->image, &needs);
    if (!gpu_allocate_image_memory(task, &gpu->allocator, &needs, &on_device->image_memory))
        return false;
    return VK_TRY(task, &gpu->vk, BindImageMemory, gpu->device, on_device->image, on_device->image_memory, 0);
}

static bool create_region(struct task *task, struct gpu_context *gpu, const struct job *job, uint32_t index,
                          bool has_addresses, struct device_region *on_device)
{
    const struct region *region = &job->regions.items[index];
    on_device->padding = find_padding(gpu, job, index);
    VkDeviceSize size = round_up(on_device->padding + region->size, WORD_BYTES);
    if (has_addresses && region->address) {
        if (!buffer_create_addressed(task, gpu, size + GUARD_SLACK_BYTES, &on_device->buffer,
                                     &on_device->address))
            return false;
        on_device->address += on_device->padding;
        return true;
    }

    if (!buffer_create(task, gpu, size, &on_device->buffer))
        return false;
    return region->image.format ? create_image(task, gpu, image_info(job, index), on_device) : true;
}

/* ---- Descriptors ---- */

static bool create_sampler(struct task *task, struct gpu_context *gpu, const struct resource *resource,
                           VkSampler *sampler)
{
    VkSamplerCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO};
    memcpy((char *)&info + offsetof(VkSamplerCreateInfo, flags), resource->sampler, sizeof resource->sampler);
    info.maxAnisotropy = MIN(info.maxAnisotropy, gpu->properties.limits.maxSamplerAnisotropy);
    return VK_TRY(task, &gpu->vk, CreateSampler, gpu->device, &info, NULL, sampler);
}

static bool create_image_view(struct task *task, struct gpu_context *gpu, const struct resource *resource,
                              const struct image_shape *shape, VkImage image, VkImageView *view)
{
    VkImageViewCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
        .image = image,
        .viewType = (VkImageViewType)resource->view_type,
        .format = (VkFormat)resource->format,
        .subresourceRange = whole_image(shape),
    };
    memcpy(&info.components, resource->swizzle, sizeof info.components);
    return VK_TRY(task, &gpu->vk, CreateImageView, gpu->device, &info, NULL, view);
}

static bool create_buffer_view(struct task *task, struct gpu_context *gpu, const struct resource *resource,
                               VkDescriptorBufferInfo range, VkBufferView *view)
{
    VkBufferViewCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
        .buffer = range.buffer,
        .format = (VkFormat)resource->format,
        .offset = range.offset,
        .range = range.range,
    };
    return VK_TRY(task, &gpu->vk, CreateBufferView, gpu->device, &info, NULL, view);
}

/* Points a descriptor at its resource's part of a region. */
static bool refer_to_region(struct task *task, struct gpu_context *gpu, const struct job *job,
                            const struct resource *resource, const struct device_region *on_device,
                            struct bound_descriptor *descriptor)
{
    const struct region *region = &job->regions.items[resource->region];
    if (resource_is_image(resource->type))
        return create_image_view(task, gpu, resource, &region->image, on_device->image,
                                 &descriptor->image.imageView);

    descriptor->buffer = (VkDescriptorBufferInfo){
        .buffer = on_device->buffer.buffer,
        .offset = on_device->padding + resource->offset,
        .range = resource->range,
    };
    if (resource_is_texel_buffer(resource->type))
        return create_buffer_view(task, gpu, resource, descriptor->buffer, &descriptor->texels);
    if (job->pads_buffers)
        descriptor->buffer.range = round_up(resource->range, WORD_BYTES);
    return true;
}

static bool add_descriptor(struct task *task, struct gpu_context *gpu, const struct job *job,
                           const struct resource *resource, struct job_memory *memory)
{
    struct bound_descriptor empty = {
        .set = resource->set,
        .binding = resource->binding,
        .element = resource->element,
        .count = resource->count,
        .type = (VkDescriptorType)resource->type,
        .image.imageLayout = VK_IMAGE_LAYOUT_GENERAL,
    };
    if (!LIST_PUSH(task, &memory->descriptors, empty))
        return false;

    struct bound_descriptor *descriptor = LIST_LAST(&memory->descriptors);
    if (resource_has_sampler(resource->type) &&
        !create_sampler(task, gpu, resource, &descriptor->image.sampler))
        return false;
    if (resource->region == NO_REGION)
        return true;
    return refer_to_region(task, gpu, job, resource, &memory->regions[resource->region], descriptor);
}

/* ---- The whole job ---- */

bool job_memory_create(struct task *task, struct gpu_context *gpu, const struct job *job, bool has_addresses,
                       struct job_memory *memory)
{
    memory->regions = allocate(task, job->regions.count, sizeof *memory->regions);
    if (!memory->regions)
        return false;
    memory->region_count = job->regions.count;

    /* The validation layer may fail the task during a call that succeeds. */
    for (uint32_t i = 0; i < memory->region_count; i++)
        if (!task_running(task) || !create_region(task, gpu, job, i, has_addresses, &memory->regions[i]))
            return false;
    FOR_EACH_RESOURCE (resource, job)
        if (task_running(task) && resource->type != RESOURCE_ADDRESSED)
            add_descriptor(task, gpu, job, resource, memory);
    return task_running(task);
}

void job_memory_destroy(struct gpu_context *gpu, struct job_memory *memory)
{
    for (size_t i = 0; i < memory->descriptors.count; i++) {
        const struct bound_descriptor *descriptor = &memory->descriptors.items[i];
        gpu->vk.DestroySampler(gpu->device, descriptor->image.sampler, NULL);
        gpu->vk.DestroyImageView(gpu->device, descriptor->image.imageView, NULL);
        gpu->vk.DestroyBufferView(gpu->device, descriptor->texels, NULL);
    }
    for (size_t i = 0; i < memory->region_count; i++) {
        gpu->vk.DestroyImage(gpu->device, memory->regions[i].image, NULL);
        gpu->vk.FreeMemory(gpu->device, memory->regions[i].image_memory, NULL);
        buffer_destroy(gpu, &memory->regions[i].buffer);
    }
    free(memory->descriptors.items);
    free(memory->regions);
    *memory = (struct job_memory){0};
}

/* ---- Moving bytes ---- */

static bool copy_buffer_to_image(struct task *task, struct gpu_context *gpu, const struct image_shape *shape,
                                 const struct device_region *on_device)
{
    if (!context_begin(task, gpu))
        return false;
    change_layout(gpu->vk.CmdPipelineBarrier, gpu->commands, on_device->image, whole_image(shape),
                  VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
    for (uint32_t level = 0; level < shape->levels; level++) {
        VkBufferImageCopy copy = level_copy(shape, whole_image(shape), level, 0);
        gpu->vk.CmdCopyBufferToImage(gpu->commands, on_device->buffer.buffer, on_device->image,
                                     VK_IMAGE_LAYOUT_GENERAL, 1, &copy);
    }
    return context_submit(task, gpu);
}

static bool copy_image_to_buffer(struct task *task, struct gpu_context *gpu, const struct image_shape *shape,
                                 const struct device_region *on_device)
{
    if (!context_begin(task, gpu))
        return false;
    for (uint32_t level = 0; level < shape->levels; level++) {
        VkBufferImageCopy copy = level_copy(shape, whole_image(shape), level, 0);
        gpu->vk.CmdCopyImageToBuffer(gpu->commands, on_device->image, VK_IMAGE_LAYOUT_GENERAL,
                                     on_device->buffer.buffer, 1, &copy);
    }
    return context_submit(task, gpu);
}

bool region_restore(struct task *task, struct gpu_context *gpu, const struct region *region,
                    const struct device_region *on_device)
{
    /* The fill is also what follows the bytes in a last word that they do not complete. */
    const uint8_t *bytes = region->at[BEFORE].bytes;
    bool needs_fill = !bytes || region->size % WORD_BYTES != 0;
    if (needs_fill && !buffer_fill(task, gpu, &on_device->buffer, region->fill))
        return false;
    if (bytes && !buffer_upload(task, gpu, &on_device->buffer, on_device->padding, bytes, region->size))
        return false;
    return on_device->image ? copy_buffer_to_image(task, gpu, &region->image, on_device) : true;
}

uint8_t *region_download(struct task *task, struct gpu_context *gpu, const struct region *region,
                         const struct device_region *on_device)
{
    if (on_device->image && !copy_image_to_buffer(task, gpu, &region->image, on_device))
        return NULL;

    uint64_t size = on_device->padding + region->size;
    uint8_t *bytes = allocate_dense(task, size, 1);
    if (!bytes || !buffer_download(task, gpu, &on_device->buffer, bytes, size)) {
        free(bytes);
        return NULL;
    }
    if (on_device->padding > 0)
        memmove(bytes, bytes + on_device->padding, region->size);
    return bytes;
}
