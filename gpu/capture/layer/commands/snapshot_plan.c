/* Works out from the shadows what a dispatch uses. Each descriptor becomes a resource of a job. Each image
 * becomes a region, and so does each run of buffer ranges that overlap in device memory, so that a replay
 * aliases as the program did. */
#include "gpu/capture/layer/commands/snapshot_plan.h"

#include "gpu/capture/layer/base/session.h"
#include "gpu/capture/layer/commands/address_plan.h"

#define DEPTH_AND_STENCIL (VK_IMAGE_ASPECT_DEPTH_BIT | VK_IMAGE_ASPECT_STENCIL_BIT)
#define NO_RESOURCE       SIZE_MAX

/* A range of a buffer, and where it lies in device memory. */
struct memory_range {
    uint64_t memory; /* tells one allocation from another, in the same order in each run of a program */
    uint64_t start;
    VkDescriptorBufferInfo source;
    size_t resource; /* its index in the job; or NO_RESOURCE, if it is reached through its address */
    VkDeviceAddress address;
};

struct planner {
    struct task task;
    struct layer_device *device;
    struct shadow_commands *commands;
    struct snapshot *snapshot;
    struct job *job; /* the snapshot's */
    LIST(struct memory_range) ranges;
};

/* Gives up the snapshot because of one resource. Always returns false. */
static bool refuse(struct planner *planner, const struct resource *resource, const char *why)
{
    snapshot_skip(planner->snapshot, "%s %s", resource_text(resource).text, why);
    return false;
}

static bool set_format(struct planner *planner, struct resource *resource, VkFormat format)
{
    struct texel texel = texel_of(format);
    resource->format = format;
    resource->scalar = texel.scalar;
    if (!texel.bytes)
        return refuse(planner, resource, "has a compressed or multi-planar format");
    return true;
}

/* Each add_ function down to add_descriptor() fills in a resource, and returns whether it should join the
 * job. A descriptor that refers to nothing is no error, since an array may be partly bound. */

/* ---- Buffers ---- */

static struct memory_range range_in(const struct shadow_buffer *buffer, VkDescriptorBufferInfo source,
                                    size_t resource)
{
    /* A sparse buffer has no one allocation, so it is taken to overlap only itself. */
    return (struct memory_range){
        .memory = buffer->memory ? buffer->memory->number : ~(uint64_t)buffer->number,
        .start = buffer->memory_offset + source.offset,
        .source = source,
        .resource = resource,
    };
}

static bool add_buffer(struct planner *planner, struct resource *resource, VkDescriptorBufferInfo source)
{
    const struct shadow_buffer *buffer = find_buffer(planner->device, source.buffer);
    if (!buffer || source.offset >= buffer->size)
        return false;
    if (!buffer->can_be_copied)
        return refuse(planner, resource, "is a buffer that may not be copied");

    source.range = MIN(source.range, buffer->size - source.offset);
    if (resource->format)
        source.range -= source.range % texel_of(resource->format).bytes;
    resource->range = source.range;
    if (source.range == 0)
        return false;

    return LIST_PUSH(&planner->task, &planner->ranges,
                     range_in(buffer, source, planner->job->resources.count));
}

static bool add_texel_buffer(struct planner *planner, struct resource *resource, VkBufferView handle)
{
    const struct shadow_buffer_view *view =
        object_find(planner->device, VK_OBJECT_TYPE_BUFFER_VIEW, HANDLE(handle));
    if (!view || !set_format(planner, resource, view->format))
        return false;
    return add_buffer(planner, resource, view->range);
}

/* Their resources come later, one for each region. */
static void add_addressed_buffers(struct planner *planner)
{
    buffer_list buffers = {0};
    choose_addressed_buffers(&planner->task, planner->device, planner->commands, planner->snapshot, &buffers);
    for (size_t i = 0; i < buffers.count; i++) {
        const struct shadow_buffer *buffer = buffers.items[i];
        VkDescriptorBufferInfo whole = {.buffer = HANDLE_OF(VkBuffer, buffer), .range = buffer->size};
        struct memory_range range = range_in(buffer, whole, NO_RESOURCE);
        range.address = buffer->address;
        (void)LIST_PUSH(&planner->task, &planner->ranges, range);
    }
    free(buffers.items);
}

/* ---- Images and samplers ---- */

/* Returns how many axes are halved in the chroma planes of a multi-planar format. Vulkan numbers the formats
 * of each bit depth alike: 420 in three planes and in two, 422 in three and in two, then 444. */
static int subsampled_axes(uint32_t format)
{
    enum { FORMATS_PER_DEPTH = 10 }; /* for 8, 10 and 12 bits */
    static const int8_t axes[] = {2, 2, 1, 1, 0};

    uint32_t within_depth;
    if (format >= VK_FORMAT_G16_B16_R16_3PLANE_420_UNORM)
        within_depth = format - VK_FORMAT_G16_B16_R16_3PLANE_420_UNORM;
    else
        within_depth = (format - VK_FORMAT_G8_B8_R8_3PLANE_420_UNORM) % FORMATS_PER_DEPTH;
    return within_depth < COUNT_OF(axes) ? axes[within_depth] : 0;
}

/* Returns a view's subresources, with real counts in place of "all that remain". */
static VkImageSubresourceRange subresources_of_view(const struct shadow_image *image,
                                                    const VkImageViewCreateInfo *view)
{
    VkImageSubresourceRange range = view->subresourceRange;
    range.levelCount = MIN(range.levelCount, image->shape.levels - range.baseMipLevel);
    range.layerCount = MIN(range.layerCount, image->shape.layers - range.baseArrayLayer);
    return range;
}

/* Returns what a view shows, as an image of its own. */
static struct image_shape shape_of_view(const struct shadow_image *image,
                                        const VkImageSubresourceRange *range, VkFormat format)
{
    bool is_chroma_plane = range->aspectMask & (VK_IMAGE_ASPECT_PLANE_1_BIT | VK_IMAGE_ASPECT_PLANE_2_BIT);
    int halved_axes = is_chroma_plane ? subsampled_axes(image->shape.format) : 0;
    struct image_shape shape = {
        .format = format,
        .dimensions = image->shape.dimensions,
        .levels = range->levelCount,
        .layers = range->layerCount,
    };
    for (int axis = 0; axis < 3; axis++) {
        shape.extent[axis] = level_extent(&image->shape, range->baseMipLevel, axis);
        if (axis < halved_axes)
            shape.extent[axis] /= 2;
    }
    return shape;
}

static bool runs_overlap(uint32_t a, uint32_t a_count, uint32_t b, uint32_t b_count)
{
    return a < b + b_count && b < a + a_count;
}

static bool subresources_overlap(const VkImageSubresourceRange *a, const VkImageSubresourceRange *b)
{
    return a->aspectMask == b->aspectMask &&
           runs_overlap(a->baseMipLevel, a->levelCount, b->baseMipLevel, b->levelCount) &&
           runs_overlap(a->baseArrayLayer, a->layerCount, b->baseArrayLayer, b->layerCount);
}

/* Gives a view its region. Views of the very same subresources share one. */
static bool add_image_region(struct planner *planner, struct resource *resource, struct region_copy copy,
                             struct image_shape shape)
{
    struct snapshot *snapshot = planner->snapshot;
    resource->range = level_offset(&shape, shape.levels);

    for (size_t i = 0; i < snapshot->copies.count; i++) {
        const struct region_copy *other = &snapshot->copies.items[i];
        if (other->image != copy.image)
            continue;
        if (memcmp(&copy.subresources, &other->subresources, sizeof copy.subresources) == 0) {
            resource->region = other->region;
            return true;
        }
        if (resource->writes && subresources_overlap(&copy.subresources, &other->subresources))
            return refuse(planner, resource, "writes a part of an image that another binding has too");
    }

    struct region region = {.size = resource->range, .image = shape};
    resource->region = (uint32_t)planner->job->regions.count;
    copy.region = resource->region;
    if (!LIST_PUSH(&planner->task, &planner->job->regions, region))
        return false;
    return LIST_PUSH(&planner->task, &snapshot->copies, copy);
}

/* Returns the aspects that must change their layout along with those of a view. */
static VkImageAspectFlags aspects_changed_with(const struct layer_device *device,
                                               const struct shadow_image *image, VkImageAspectFlags aspects)
{
    if (!(aspects & DEPTH_AND_STENCIL))
        return image->is_disjoint ? aspects : VK_IMAGE_ASPECT_COLOR_BIT;
    bool has_both = image->shape.format >= VK_FORMAT_D16_UNORM_S8_UINT &&
                    image->shape.format <= VK_FORMAT_D32_SFLOAT_S8_UINT;
    return has_both && !device->setup.has_separate_depth_layouts ? DEPTH_AND_STENCIL : aspects;
}

/* Returns why the depth or the stencil of an image cannot be copied, or NULL if it can. */
static const char *why_no_depth_copy(const struct planner *planner, const struct image_shape *shape)
{
    uint32_t family = planner->commands->queue_family;
    if (family >= MAX_QUEUE_FAMILIES || !(planner->device->graphics_families >> family & 1))
        return "is a depth or stencil image, which only a queue for graphics can copy";
    for (uint32_t level = 1; level < shape->levels; level++)
        if (level_offset(shape, level) % sizeof(uint32_t) != 0)
            return "is a depth or stencil image with a mip level that is not a whole number of words";
    return NULL;
}

static bool add_image(struct planner *planner, struct resource *resource,
                      const VkDescriptorImageInfo *descriptor)
{
    const struct shadow_image_view *shadow =
        object_find(planner->device, VK_OBJECT_TYPE_IMAGE_VIEW, HANDLE(descriptor->imageView));
    if (!shadow)
        return false;
    const VkImageViewCreateInfo *view = &shadow->info;
    VkImageAspectFlags aspects = view->subresourceRange.aspectMask;
    if (!set_format(planner, resource,
                    format_of_aspect(view->format, aspects == VK_IMAGE_ASPECT_STENCIL_BIT)))
        return false;
    const struct shadow_image *image =
        object_find(planner->device, VK_OBJECT_TYPE_IMAGE, HANDLE(view->image));
    if (!image || !image->can_be_copied)
        return refuse(planner, resource,
                      "is a swapchain's image, or a multisampled, shared or protected one");

    bool is_slice = (image->shape.dimensions == 3) != (view->viewType == VK_IMAGE_VIEW_TYPE_3D);
    bool is_of_compressed_image =
        aspects == VK_IMAGE_ASPECT_COLOR_BIT && !texel_of(image->shape.format).bytes;
    if (is_slice || is_of_compressed_image)
        return refuse(planner, resource, "is a slice of a 3D image, or a view of a compressed one");

    resource->view_type = view->viewType;
    memcpy(resource->swizzle, &view->components, sizeof resource->swizzle);
    struct region_copy copy = {
        .image = view->image,
        .layout = descriptor->imageLayout,
        .subresources = subresources_of_view(image, view),
        .changed_aspects = aspects_changed_with(planner->device, image, aspects),
    };
    struct image_shape shape = shape_of_view(image, &copy.subresources, resource->format);
    const char *obstacle = aspects & DEPTH_AND_STENCIL ? why_no_depth_copy(planner, &shape) : NULL;
    return obstacle ? refuse(planner, resource, obstacle) : add_image_region(planner, resource, copy, shape);
}

/* `index` is that of the descriptor in its set. */
static bool add_sampler(struct planner *planner, struct resource *resource, const struct shadow_set *set,
                        uint32_t index)
{
    const struct shadow_sampler *sampler = set->layout->samplers ? set->layout->samplers[index] : NULL;
    if (!sampler) {
        VkSampler handle = set->descriptors[index].image.sampler;
        sampler = object_find(planner->device, VK_OBJECT_TYPE_SAMPLER, HANDLE(handle));
    }
    if (!sampler)
        return false;
    if (sampler->needs_extension)
        return refuse(planner, resource, "has a sampler that needs an extension");
    memcpy(resource->sampler, sampler->words, sizeof resource->sampler);
    return true;
}

/* ---- Bindings ---- */

static bool add_descriptor(struct planner *planner, struct resource *resource, const struct bound_set *bound,
                           const struct layout_binding *binding)
{
    uint32_t index = binding->first + resource->element;
    const struct descriptor *descriptor = &bound->set->descriptors[index];
    if (resource_has_sampler(resource->type) && !add_sampler(planner, resource, bound->set, index))
        return false;
    if (resource->type == RESOURCE_SAMPLER)
        return true; /* an immutable one is never written */
    if (!descriptor->written)
        return false;

    if (resource_is_image(resource->type))
        return add_image(planner, resource, &descriptor->image);
    if (is_buffer(binding->type))
        return add_buffer(planner, resource, bound_range(bound, binding, resource->element));
    return add_texel_buffer(planner, resource, descriptor->texels);
}

/* Returns why a binding cannot be recorded, or NULL if it can. */
static const char *why_unrecordable(const struct bound_set *bound, const struct layout_binding *binding)
{
    if (!binding)
        return "is in no descriptor set that the layer saw bound";
    if (shadowed_count(binding) == 0)
        return "is an inline block or an acceleration structure";
    if (shadowed_count(binding) < binding->count || bound->set->layout->updated_after_binding)
        return "is bindless: an array of over 32, or updated after binding";
    return NULL;
}

/* A recording has no dynamic offsets: they are added to the ranges. */
static enum resource_type resource_type_of(VkDescriptorType type)
{
    if (type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC)
        return RESOURCE_UNIFORM;
    if (type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC)
        return RESOURCE_STORAGE;
    return (enum resource_type)type;
}

/* Adds a resource for each of the binding's descriptors that refers to something. */
static void add_binding(struct planner *planner, const struct binding *used, const struct bound_set *bound)
{
    struct resource model = {
        .set = used->set,
        .binding = used->number,
        .count = 1,
        .scalar = used->element,
        .fp8 = used->fp8,
        .region = NO_REGION,
    };
    snprintf(model.name, sizeof model.name, "%s", used->name);

    const struct layout_binding *binding = bound_binding(bound, used->number);
    const char *obstacle = why_unrecordable(bound, binding);
    if (obstacle) {
        refuse(planner, &model, obstacle);
        return;
    }
    model.type = resource_type_of(binding->type);
    model.reads = used->reads || !resource_is_storage(model.type);
    model.writes = used->writes && resource_is_storage(model.type);

    size_t count_before = planner->job->resources.count;
    for (uint32_t element = 0; element < binding->count; element++) {
        struct resource resource = model;
        resource.count = binding->count;
        resource.element = element;
        if (add_descriptor(planner, &resource, bound, binding))
            (void)LIST_PUSH(&planner->task, &planner->job->resources, resource);
    }
    if (planner->job->resources.count == count_before)
        refuse(planner, &model, "is null, or was never written");
}

/* ---- Regions ---- */

static int compare_ranges(const void *a, const void *b)
{
    const struct memory_range *first = a;
    const struct memory_range *second = b;
    if (first->memory != second->memory)
        return compare_u64(first->memory, second->memory);
    return compare_u64(first->start, second->start);
}

/* Puts a range in the job's last region, which starts at `region_start` in device memory. Only the part of
 * the range that lies past the region's end needs a copy. */
static void extend_last_region(struct planner *planner, uint64_t region_start,
                               const struct memory_range *range)
{
    struct job *job = planner->job;
    struct region *region = LIST_LAST(&job->regions);
    uint32_t number = (uint32_t)job->regions.count - 1;
    uint64_t offset = range->start - region_start;
    assert(offset <= region->size);

    if (range->resource != NO_RESOURCE) {
        job->resources.items[range->resource].region = number;
        job->resources.items[range->resource].offset = offset;
    } else if (!region->address || region->address == range->address - offset) {
        region->address = range->address - offset;
    } else {
        snapshot_skip(planner->snapshot, "it may reach the same memory at two device addresses");
    }

    uint64_t already_copied = region->size - offset;
    if (already_copied >= range->source.range)
        return;
    struct region_copy copy = {
        .region = number,
        .source = range->source,
        .offset_in_region = region->size,
    };
    copy.source.offset += already_copied;
    copy.source.range -= already_copied;
    region->size += copy.source.range;
    (void)LIST_PUSH(&planner->task, &planner->snapshot->copies, copy);
}

/* Makes one region of each run of ranges that overlap, so that each byte is copied once. */
static void merge_ranges(struct planner *planner)
{
    struct job *job = planner->job;
    const struct memory_range *first = NULL; /* of the last region */
    LIST_SORT(&planner->ranges, compare_ranges);

    for (size_t i = 0; i < planner->ranges.count && task_running(&planner->task); i++) {
        const struct memory_range *range = &planner->ranges.items[i];
        bool overlaps = first && range->memory == first->memory &&
                        range->start - first->start < LIST_LAST(&job->regions)->size;
        if (!overlaps) {
            if (!LIST_PUSH(&planner->task, &job->regions, (struct region){0}))
                return;
            first = range;
        }
        extend_last_region(planner, first->start, range);
    }
}

/* ---- The dispatch ---- */

/* Fills in all of the job but its memory. */
static void describe_kernel(struct planner *planner, const struct shadow_commands *commands,
                            const struct grid *grid)
{
    const struct shadow_pipeline *pipeline = commands->pipeline;
    const struct kernel_interface *kernel = &pipeline->interface;
    struct job *job = planner->job;

    job->entry_point = copy_string(&planner->task, kernel->entry_point);
    job->spirv_size = pipeline->module->count * sizeof(uint32_t);
    memcpy(job->groups, grid->groups, sizeof job->groups);
    memcpy(job->base, grid->base, sizeof job->base);
    memcpy(job->group_size, kernel->group_size, sizeof job->group_size);
    job->subgroup_size = pipeline->subgroup_size;
    job->full_subgroups = pipeline->full_subgroups;
    job->robustness = pipeline_robustness(planner->device, pipeline);

    for (size_t at = 0; at < MIN(kernel->push_size, MAX_PUSH_BYTES); at += sizeof(uint32_t))
        (void)LIST_PUSH(&planner->task, &job->push, load_u32(commands->push + at));
    for (size_t i = 0; i < pipeline->constants.count; i++)
        (void)LIST_PUSH(&planner->task, &job->constants, pipeline->constants.items[i]);
}

/* Returns why a dispatch cannot be recorded whatever its bindings, or NULL. */
static const char *why_no_snapshot(const struct layer_device *device, const struct shadow_commands *commands,
                                   const struct grid *grid)
{
    const struct shadow_pipeline *pipeline = commands->pipeline;
    const struct shadow_buffer *groups = find_buffer(device, grid->indirect);
    if (why_off_limits(device, commands, grid))
        return why_off_limits(device, commands, grid);
    if (!pipeline)
        return HAS_NO_SHADOW;
    if (pipeline->obstacle)
        return pipeline->obstacle;
    if (!pipeline->interface.entry_point)
        return "its SPIR-V could not be read";
    if (commands->is_conditional)
        return "it is under conditional rendering, so it may not have run";
    if (grid->indirect && !(groups && groups->can_be_copied))
        return "its grid is in a buffer that may not be copied";
    return NULL;
}

static void plan_dispatch(struct planner *planner, const struct shadow_commands *commands,
                          const struct grid *grid)
{
    const struct kernel_interface *kernel = &commands->pipeline->interface;
    describe_kernel(planner, commands, grid);
    if (kernel->push_size > MAX_PUSH_BYTES)
        snapshot_skip(planner->snapshot, "it has more than %d bytes of push constants", MAX_PUSH_BYTES);

    for (size_t i = 0; i < kernel->bindings.count; i++) {
        const struct binding *used = &kernel->bindings.items[i];
        if (used->kind != BINDING_DEBUG)
            add_binding(planner, used, &commands->sets[MIN(used->set, MAX_SETS - 1)]);
    }
    if (!planner->job->skipped && (kernel->addresses.reads || kernel->addresses.writes))
        add_addressed_buffers(planner);
    if (planner->job->skipped)
        return;

    merge_ranges(planner);
    job_add_addressed_resources(&planner->task, planner->job, kernel->addresses);
}

struct snapshot *plan_snapshot(struct layer_device *device, struct shadow_commands *commands,
                               const struct grid *grid)
{
    struct snapshot *snapshot = snapshot_create();
    if (!snapshot)
        return NULL;
    const char *obstacle = why_no_snapshot(device, commands, grid);
    if (obstacle) {
        snapshot_skip(snapshot, "%s", obstacle);
        return snapshot;
    }

    struct planner planner = {
        .device = device, .commands = commands, .snapshot = snapshot, .job = &snapshot->job};
    plan_dispatch(&planner, commands, grid);
    free(planner.ranges.items);
    if (!session_check(&planner.task)) {
        object_release(device, snapshot);
        return NULL;
    }
    return snapshot;
}
