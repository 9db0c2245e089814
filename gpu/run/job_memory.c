#include "gpu/run/job_memory.h"

#include "gpu/vulkan/image_copy.h"

enum { GREATEST_ALIGNMENT = 256 };

/* ---- What the device allows ---- */

static VkDeviceSize alignment_of(const VkPhysicalDeviceLimits *limits, enum resource_type type)
{
    return type == RESOURCE_STORAGE   ? limits->minStorageBufferOffsetAlignment
           : type == RESOURCE_UNIFORM ? limits->minUniformBufferOffsetAlignment
                                      : limits->minTexelBufferOffsetAlignment;
}

/* GREATEST_ALIGNMENT if none will do. */
static VkDeviceSize find_lead(const struct link *link, const struct job *job, uint32_t region)
{
    VkDeviceSize lead = 0;
    for (bool fits = false; !fits && lead < GREATEST_ALIGNMENT; lead += fits ? 0 : 4) {
        fits = true;
        FOR_EACH_RESOURCE (resource, job)
            fits &= resource->region != region ||
                    (lead + resource->offset) % alignment_of(&link->properties.limits, resource->type) == 0;
    }
    return lead;
}

static VkImageCreateInfo image_info(const struct job *job, uint32_t region)
{
    const struct image_shape *shape = &job->regions.items[region].image;
    VkImageCreateInfo info = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                              .imageType = (VkImageType)(shape->dimensions - 1),
                              .format = (VkFormat)shape->format,
                              .extent = {shape->extent[0], shape->extent[1], shape->extent[2]},
                              .mipLevels = shape->levels,
                              .arrayLayers = shape->layers,
                              .samples = VK_SAMPLE_COUNT_1_BIT,
                              .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
    FOR_EACH_RESOURCE (resource, job) {
        if (resource->region != region)
            continue;
        info.usage |= resource->type == RESOURCE_STORAGE_IMAGE ? VK_IMAGE_USAGE_STORAGE_BIT
                                                               : VK_IMAGE_USAGE_SAMPLED_BIT;
        if (resource->format != shape->format)
            info.flags |= VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT;
        if (resource->view_type == VK_IMAGE_VIEW_TYPE_CUBE ||
            resource->view_type == VK_IMAGE_VIEW_TYPE_CUBE_ARRAY)
            info.flags |= VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT;
    }
    return info;
}

static bool allows_image(const struct link *link, VkImageCreateInfo info)
{
    VkImageFormatProperties most;
    return link->vk.GetPhysicalDeviceImageFormatProperties(link->physical, info.format, info.imageType,
                                                           info.tiling, info.usage, info.flags,
                                                           &most) == VK_SUCCESS &&
           info.extent.width <= most.maxExtent.width && info.extent.height <= most.maxExtent.height &&
           info.extent.depth <= most.maxExtent.depth && info.mipLevels <= most.maxMipLevels &&
           info.arrayLayers <= most.maxArrayLayers;
}

static bool allows_texels(const struct link *link, const struct resource *resource)
{
    VkFormatProperties format;
    link->vk.GetPhysicalDeviceFormatProperties(link->physical, (VkFormat)resource->format, &format);
    return format.bufferFeatures &
           (resource->type == RESOURCE_STORAGE_TEXELS ? VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_BIT
                                                      : VK_FORMAT_FEATURE_UNIFORM_TEXEL_BUFFER_BIT);
}

bool job_memory_check(struct task *task, const struct link *link, const struct job *job)
{
    FOR_EACH_RESOURCE (resource, job) {
        if (resource->format &&
            !(resource_is_image(resource->type) ? allows_image(link, image_info(job, resource->region))
                                                : allows_texels(link, resource)))
            return task_fail(task, GPUTRACE_E_LIMIT,
                             "%s has a format (VkFormat %" PRIu32 ") or a size that %s lacks",
                             resource_text(resource).text, resource->format, link->properties.deviceName);
        if (resource->offset && find_lead(link, job, resource->region) == GREATEST_ALIGNMENT)
            return task_fail(task, GPUTRACE_E_LIMIT, "%s overlaps another at an offset that %s cannot bind",
                             resource_text(resource).text, link->properties.deviceName);
    }
    return true;
}

/* ---- Making and destroying ---- */

static VkImageSubresourceRange whole_image(const struct image_shape *shape)
{
    return (VkImageSubresourceRange){VK_IMAGE_ASPECT_COLOR_BIT, 0, shape->levels, 0, shape->layers};
}

static bool create_image(struct task *task, struct link *link, VkImageCreateInfo info,
                         struct placed_region *placed)
{
    VkMemoryRequirements needs;
    if (!VK_TRY(task, &link->vk, CreateImage, link->device, &info, NULL, &placed->image))
        return false;
    link->vk.GetImageMemoryRequirements(link->device, placed->image, &needs);
    VkMemoryAllocateInfo memory = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size,
                                   (uint32_t)choose_memory_type(&link->memory, needs.memoryTypeBits, false)};
    return VK_TRY(task, &link->vk, AllocateMemory, link->device, &memory, NULL, &placed->image_memory) &&
           VK_TRY(task, &link->vk, BindImageMemory, link->device, placed->image, placed->image_memory, 0);
}

static void create_view(struct task *task, struct link *link, const struct resource *resource,
                        const struct region *region, const struct placed_region *placed, struct bound *bound)
{
    /* `run` takes a file of any length, but Vulkan's ranges are whole words. */
    bool is_last = resource->offset + resource->range == region->size && resource->type >= RESOURCE_UNIFORM;
    bound->buffer = (VkDescriptorBufferInfo){placed->buffer.buffer, placed->lead + resource->offset,
                                             is_last ? VK_WHOLE_SIZE : resource->range};
    VkBufferViewCreateInfo texels = {VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
                                     NULL,
                                     0,
                                     bound->buffer.buffer,
                                     (VkFormat)resource->format,
                                     bound->buffer.offset,
                                     bound->buffer.range};
    VkImageViewCreateInfo view = {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                  NULL,
                                  0,
                                  placed->image,
                                  (VkImageViewType)resource->view_type,
                                  (VkFormat)resource->format,
                                  .subresourceRange = whole_image(&region->image)};
    memcpy(&view.components, resource->swizzle, sizeof view.components);
    if (placed->image)
        VK_TRY(task, &link->vk, CreateImageView, link->device, &view, NULL, &bound->image.imageView);
    else if (resource->format)
        VK_TRY(task, &link->vk, CreateBufferView, link->device, &texels, NULL, &bound->texels);
}

bool job_memory_create(struct task *task, struct link *link, const struct job *job, struct job_memory *memory)
{
    memory->regions = allocate(task, job->regions.count, sizeof *memory->regions);
    while (memory->regions && memory->count < job->regions.count && task_running(task)) {
        uint32_t n = (uint32_t)memory->count++;
        struct placed_region *placed = &memory->regions[n];
        placed->lead = find_lead(link, job, n);
        if (buffer_create(task, link, round_up(placed->lead + job->regions.items[n].size, 4),
                          &placed->buffer) &&
            job->regions.items[n].image.format)
            create_image(task, link, image_info(job, n), placed);
    }
    FOR_EACH_RESOURCE (resource, job) {
        struct bound bound = {resource->set,
                              resource->binding,
                              resource->element,
                              resource->count,
                              (VkDescriptorType)resource->type,
                              .image.imageLayout = VK_IMAGE_LAYOUT_GENERAL};
        if (!memory->regions || !task_running(task) || !LIST_PUSH(task, &memory->bounds, bound))
            return false;
        VkSamplerCreateInfo sampler = {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO};
        memcpy((char *)&sampler + offsetof(VkSamplerCreateInfo, flags), resource->sampler,
               sizeof resource->sampler);
        sampler.maxAnisotropy = MIN(sampler.maxAnisotropy, link->properties.limits.maxSamplerAnisotropy);
        if (resource->type <= RESOURCE_COMBINED)
            VK_TRY(task, &link->vk, CreateSampler, link->device, &sampler, NULL,
                   &LIST_LAST(&memory->bounds)->image.sampler);
        if (resource->region != NO_REGION)
            create_view(task, link, resource, &job->regions.items[resource->region],
                        &memory->regions[resource->region], LIST_LAST(&memory->bounds));
    }
    return task_running(task);
}

void job_memory_destroy(struct link *link, struct job_memory *memory)
{
    for (size_t i = 0; i < memory->bounds.count; i++) {
        link->vk.DestroySampler(link->device, memory->bounds.items[i].image.sampler, NULL);
        link->vk.DestroyImageView(link->device, memory->bounds.items[i].image.imageView, NULL);
        link->vk.DestroyBufferView(link->device, memory->bounds.items[i].texels, NULL);
    }
    for (size_t i = 0; i < memory->count; i++) {
        link->vk.DestroyImage(link->device, memory->regions[i].image, NULL);
        link->vk.FreeMemory(link->device, memory->regions[i].image_memory, NULL);
        buffer_destroy(link, &memory->regions[i].buffer);
    }
    free(memory->bounds.items);
    free(memory->regions);
    *memory = (struct job_memory){0};
}

/* ---- Moving bytes ---- */

static bool copy_image(struct task *task, struct link *link, const struct image_shape *shape,
                       const struct placed_region *placed, bool into_it)
{
    if (!placed->image || !link_begin(task, link))
        return !placed->image;
    if (into_it)
        change_layout(link->vk.CmdPipelineBarrier, link->commands, placed->image, whole_image(shape),
                      VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
    for (uint32_t level = 0; level < shape->levels; level++) {
        VkBufferImageCopy copy = level_copy(shape, whole_image(shape), level, 0);
        if (into_it)
            link->vk.CmdCopyBufferToImage(link->commands, placed->buffer.buffer, placed->image,
                                          VK_IMAGE_LAYOUT_GENERAL, 1, &copy);
        else
            link->vk.CmdCopyImageToBuffer(link->commands, placed->image, VK_IMAGE_LAYOUT_GENERAL,
                                          placed->buffer.buffer, 1, &copy);
    }
    return link_submit(task, link);
}

bool region_restore(struct task *task, struct link *link, const struct region *region,
                    const struct placed_region *placed)
{
    const uint8_t *bytes = region->at[BEFORE].bytes;
    return ((bytes && region->size % 4 == 0) || buffer_fill(task, link, &placed->buffer, region->fill)) &&
           (!bytes || buffer_upload(task, link, &placed->buffer, placed->lead, bytes, region->size)) &&
           copy_image(task, link, &region->image, placed, true);
}

uint8_t *region_download(struct task *task, struct link *link, const struct region *region,
                         const struct placed_region *placed)
{
    uint8_t *bytes = allocate_dense(task, placed->lead + region->size, 1);
    if (bytes && copy_image(task, link, &region->image, placed, false) &&
        buffer_download(task, link, &placed->buffer, bytes, placed->lead + region->size))
        return placed->lead ? memmove(bytes, bytes + placed->lead, region->size) : bytes;
    free(bytes);
    return NULL;
}
