/* Works out, from the shadows, what a dispatch uses and how it overlaps. */
#include "gpu/capture/layer/snapshot.h"

#include <spirv/unified1/spirv.h>

/* A bound range, by where it lies in device memory. */
struct extent {
    uint64_t memory, start;
    VkDescriptorBufferInfo source;
    size_t resource;
};

struct planner {
    struct task task;
    struct layer_device *device;
    struct snapshot *snapshot;
    struct job *job;
    LIST(struct extent) extents;
};

void skip_snapshot(struct snapshot *snapshot, const char *format, ...)
{
    char reason[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    struct task task = {0};
    if (!snapshot->job.skipped && !(snapshot->job.skipped = copy_string(&task, reason)))
        session_check(&task);
}

static bool refuse(struct planner *planner, const struct resource *resource, const char *why)
{
    skip_snapshot(planner->snapshot, "%s %s", resource_text(resource).text, why);
    return false;
}

/* ---- Descriptors. Each returns whether it refers to anything: an array may be partly bound. ---- */

static bool add_range(struct planner *planner, struct resource *resource, VkDescriptorBufferInfo range)
{
    const struct shadow_buffer *buffer =
        object_find(planner->device, VK_OBJECT_TYPE_BUFFER, HANDLE(range.buffer));
    if (!buffer || range.offset >= buffer->size)
        return false;
    if (!buffer->can_be_copied)
        return refuse(planner, resource, "is a buffer that may not be copied");
    range.range = MIN(range.range, buffer->size - range.offset);
    resource->range = range.range -= resource->format ? range.range % texel_of(resource->format).bytes : 0;
    struct extent extent = {buffer->memory ? buffer->memory : ~HANDLE(range.buffer),
                            buffer->memory_offset + range.offset, range, planner->job->resources.count};
    return range.range && LIST_PUSH(&planner->task, &planner->extents, extent);
}

static bool set_format(struct planner *planner, struct resource *resource, VkFormat format)
{
    resource->format = format;
    resource->scalar = texel_of(format).scalar;
    return texel_of(format).bytes ||
           refuse(planner, resource, "has a compressed, depth or multi-planar format");
}

static bool add_texels(struct planner *planner, struct resource *resource, VkBufferView handle)
{
    const struct shadow_buffer_view *view =
        object_find(planner->device, VK_OBJECT_TYPE_BUFFER_VIEW, HANDLE(handle));
    return view && set_format(planner, resource, view->format) && add_range(planner, resource, view->range);
}

/* How many of the axes are halved in a video format's planes of colour. */
static int subsampled_axes(uint32_t format)
{
    static const int8_t in_each_depth[] = {2, 2, 1, 1, 0}; /* 420 and 422 in three planes and two, then 444 */
    uint32_t n = format >= VK_FORMAT_G16_B16_R16_3PLANE_420_UNORM
                     ? format - VK_FORMAT_G16_B16_R16_3PLANE_420_UNORM
                     : (format - VK_FORMAT_G8_B8_R8_3PLANE_420_UNORM) % 10;
    return n < COUNT_OF(in_each_depth) ? in_each_depth[n] : 0;
}

/* What a view shows, as an image of its own. */
static struct image_shape shape_of_view(const struct shadow_image *image, VkImageSubresourceRange *range,
                                        VkFormat format)
{
    struct image_shape shape = image->shape;
    bool is_colour_plane = range->aspectMask & (VK_IMAGE_ASPECT_PLANE_1_BIT | VK_IMAGE_ASPECT_PLANE_2_BIT);
    for (int axis = 0; axis < 3; axis++)
        shape.extent[axis] = level_extent(&image->shape, range->baseMipLevel, axis) >>
                             (is_colour_plane && axis < subsampled_axes(shape.format));
    shape.format = format;
    shape.levels = range->levelCount = MIN(range->levelCount, shape.levels - range->baseMipLevel);
    shape.layers = range->layerCount = MIN(range->layerCount, shape.layers - range->baseArrayLayer);
    return shape;
}

static bool runs_meet(uint32_t a, uint32_t a_count, uint32_t b, uint32_t b_count)
{
    return a < b + b_count && b < a + a_count;
}

/* Views of the very same subresources share a region. */
static bool place_image(struct planner *planner, struct resource *resource, struct piece piece,
                        struct image_shape shape)
{
    const VkImageSubresourceRange *ours = &piece.subresources;
    resource->range = level_offset(&shape, shape.levels);
    for (size_t i = 0; i < planner->snapshot->pieces.count; i++) {
        const struct piece *other = &planner->snapshot->pieces.items[i];
        const VkImageSubresourceRange *theirs = &other->subresources;
        resource->region = other->region;
        if (other->image == piece.image && memcmp(ours, theirs, sizeof *ours) == 0)
            return true;
        if (other->image == piece.image && resource->writes && ours->aspectMask == theirs->aspectMask &&
            runs_meet(ours->baseMipLevel, ours->levelCount, theirs->baseMipLevel, theirs->levelCount) &&
            runs_meet(ours->baseArrayLayer, ours->layerCount, theirs->baseArrayLayer, theirs->layerCount))
            return refuse(planner, resource, "writes a part of an image that another binding has too");
    }
    resource->region = piece.region = (uint32_t)planner->job->regions.count;
    return LIST_PUSH(&planner->task, &planner->job->regions,
                     (struct region){.size = resource->range, .image = shape}) &&
           LIST_PUSH(&planner->task, &planner->snapshot->pieces, piece);
}

static bool add_image(struct planner *planner, struct resource *resource,
                      const VkDescriptorImageInfo *descriptor)
{
    const struct shadow_image_view *view =
        object_find(planner->device, VK_OBJECT_TYPE_IMAGE_VIEW, HANDLE(descriptor->imageView));
    if (!view || !set_format(planner, resource, view->info.format))
        return false;
    const struct shadow_image *image =
        object_find(planner->device, VK_OBJECT_TYPE_IMAGE, HANDLE(view->info.image));
    if (!image || !image->can_be_copied)
        return refuse(planner, resource, "is a swapchain's image, or a multisampled or protected one");
    if ((image->shape.dimensions == 3) != (view->info.viewType == VK_IMAGE_VIEW_TYPE_3D) ||
        (view->info.subresourceRange.aspectMask == VK_IMAGE_ASPECT_COLOR_BIT &&
         !texel_of(image->shape.format).bytes))
        return refuse(planner, resource, "is a slice of a 3D image, or a view of a compressed one");
    struct piece piece = {.image = view->info.image,
                          .layout = descriptor->imageLayout,
                          .subresources = view->info.subresourceRange,
                          .is_disjoint = image->is_disjoint};
    struct image_shape shape = shape_of_view(image, &piece.subresources, view->info.format);
    resource->view_type = view->info.viewType;
    memcpy(resource->swizzle, &view->info.components, sizeof resource->swizzle);
    return place_image(planner, resource, piece, shape);
}

static bool add_sampler(struct planner *planner, struct resource *resource,
                        const struct shadow_sampler *immutable, const struct descriptor *descriptor)
{
    const struct shadow_sampler *sampler =
        immutable ? immutable
                  : object_find(planner->device, VK_OBJECT_TYPE_SAMPLER, HANDLE(descriptor->image.sampler));
    if (sampler)
        memcpy(resource->sampler, sampler->words, sizeof resource->sampler);
    return sampler &&
           (!sampler->is_extended || refuse(planner, resource, "has a sampler that needs an extension"));
}

static bool add_descriptor(struct planner *planner, struct resource *resource, const struct bound_set *bound,
                           const struct layout_binding *binding)
{
    const struct shadow_set_layout *layout = bound->set->layout;
    uint32_t at = binding->first + resource->element;
    const struct descriptor *descriptor = &bound->set->descriptors[at];
    VkDescriptorBufferInfo range = descriptor->buffer;
    if (is_dynamic(binding->type))
        range.offset += bound->offsets[MIN(binding->first_dynamic + resource->element, MAX_DYNAMIC - 1)];
    if (resource->type <= RESOURCE_COMBINED &&
        !add_sampler(planner, resource, layout->samplers ? layout->samplers[at] : NULL, descriptor))
        return false;
    if (resource->type == RESOURCE_SAMPLER || !descriptor->written)
        return resource->type == RESOURCE_SAMPLER;
    return resource_is_image(resource->type) ? add_image(planner, resource, &descriptor->image)
           : is_buffer(binding->type)        ? add_range(planner, resource, range)
                                             : add_texels(planner, resource, descriptor->texels);
}

static void add_binding(struct planner *planner, const struct binding *used, const struct bound_set *bound)
{
    const struct layout_binding *binding = bound->set ? find_binding(bound->set->layout, used->number) : NULL;
    struct resource model = {
        .set = used->set, .binding = used->number, .count = 1, .scalar = used->element, .region = NO_REGION};
    snprintf(model.name, sizeof model.name, "%s", used->name);
    if (!binding || shadowed_count(binding) < binding->count || bound->set->layout->updated_after_binding) {
        refuse(planner, &model,
               !binding                   ? "is in no descriptor set that the layer saw bound"
               : !shadowed_count(binding) ? "is an inline block or an acceleration structure"
                                          : "is bindless: an array of over 32, or updated after binding");
        return;
    }
    model.type = (enum resource_type)(is_dynamic(binding->type) ? binding->type - 2 : binding->type);
    bool is_storage = model.type % 2 && model.type >= RESOURCE_STORAGE_IMAGE;
    model.reads = used->reads || !is_storage;
    model.writes = used->writes && is_storage;
    size_t earlier = planner->job->resources.count;
    for (uint32_t element = 0; element < binding->count; element++) {
        struct resource resource = model;
        resource.count = binding->count;
        resource.element = element;
        if (add_descriptor(planner, &resource, bound, binding))
            (void)LIST_PUSH(&planner->task, &planner->job->resources, resource);
    }
    if (planner->job->resources.count == earlier)
        refuse(planner, &model, "is null, or was never written");
}

/* ---- Regions ---- */

static int compare_extents(const void *a, const void *b)
{
    const struct extent *x = a, *y = b;
    return x->memory != y->memory ? compare_u64(x->memory, y->memory) : compare_u64(x->start, y->start);
}

/* Ranges that overlap make one region, and each byte of it is copied once. */
static void merge_extents(struct planner *planner)
{
    struct job *job = planner->job;
    uint64_t start = 0, end = 0;
    LIST_SORT(&planner->extents, compare_extents);
    for (size_t i = 0; i < planner->extents.count && task_running(&planner->task); i++) {
        const struct extent *extent = &planner->extents.items[i];
        if (i == 0 || extent->memory != extent[-1].memory || extent->start >= end) {
            start = end = extent->start;
            if (!LIST_PUSH(&planner->task, &job->regions, (struct region){0}))
                return;
        }
        struct resource *resource = &job->resources.items[extent->resource];
        uint64_t covered = MIN(end - extent->start, extent->source.range);
        struct piece piece = {(uint32_t)job->regions.count - 1, end - start,
                              .source = {extent->source.buffer, extent->source.offset + covered,
                                         extent->source.range - covered}};
        resource->region = piece.region;
        resource->offset = extent->start - start;
        end += piece.source.range;
        LIST_LAST(&job->regions)->size = end - start;
        if (piece.source.range)
            (void)LIST_PUSH(&planner->task, &planner->snapshot->pieces, piece);
    }
}

static void place_regions(struct planner *planner)
{
    struct snapshot *snapshot = planner->snapshot;
    const struct job *job = planner->job;
    snapshot->places = allocate(&planner->task, job->regions.count, sizeof *snapshot->places);
    snapshot->size = SNAPSHOT_ALIGNMENT;
    for (size_t i = 0; snapshot->places && i < 2 * job->resources.count; i++) {
        const struct resource *resource = &job->resources.items[i / 2];
        if (resource->region == NO_REGION || snapshot->places[resource->region].at[i % 2] ||
            (i % 2 == AFTER && !resource->writes))
            continue;
        snapshot->places[resource->region].at[i % 2] = snapshot->size;
        snapshot->size += round_up(job->regions.items[resource->region].size, SNAPSHOT_ALIGNMENT);
    }
    snapshot->size += SNAPSHOT_ALIGNMENT; /* for aligning the start */
}

/* ---- The dispatch ---- */

static void describe_launch_for_replay(struct planner *planner, const struct shadow_commands *commands,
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
    for (size_t at = 0; at < MIN(kernel->push_size, MAX_PUSH_BYTES); at += sizeof(uint32_t))
        (void)LIST_PUSH(&planner->task, &job->push, load_u32(commands->push + at));
    for (size_t i = 0; i < pipeline->constants.count; i++)
        (void)LIST_PUSH(&planner->task, &job->constants, pipeline->constants.items[i]);
    if (kernel->push_size > MAX_PUSH_BYTES)
        skip_snapshot(planner->snapshot, "it has more than %d bytes of push constants", MAX_PUSH_BYTES);
    for (size_t i = 0; i < kernel->capabilities.count; i++)
        if (kernel->capabilities.items[i] == SpvCapabilityPhysicalStorageBufferAddresses)
            skip_snapshot(planner->snapshot, "it uses buffer device addresses, so its memory is unknown");
    for (size_t i = 0; i < kernel->bindings.count; i++)
        if (kernel->bindings.items[i].kind != BINDING_DEBUG)
            add_binding(planner, &kernel->bindings.items[i],
                        &commands->sets[MIN(kernel->bindings.items[i].set, MAX_SETS - 1)]);
}

static void destroy_snapshot(struct layer_device *device, struct object *object)
{
    (void)device;
    struct snapshot *snapshot = (struct snapshot *)object;
    job_free(&snapshot->job);
    free(snapshot->pieces.items);
    free(snapshot->places);
}

struct snapshot *plan_snapshot(struct layer_device *device, const struct shadow_commands *commands,
                               const struct grid *grid)
{
    struct snapshot *snapshot = object_create(sizeof *snapshot, destroy_snapshot);
    if (!snapshot)
        return NULL;
    struct planner planner = {.device = device, .snapshot = snapshot, .job = &snapshot->job};
    if (!commands->pipeline || !commands->pipeline->interface.entry_point)
        skip_snapshot(snapshot, "it is a shader object, or its SPIR-V could not be read");
    else
        describe_launch_for_replay(&planner, commands, grid);
    if (!snapshot->job.skipped && task_running(&planner.task))
        merge_extents(&planner);
    if (!snapshot->job.skipped && task_running(&planner.task))
        place_regions(&planner);
    free(planner.extents.items);
    if (session_check(&planner.task))
        return snapshot;
    object_release(device, snapshot);
    return NULL;
}
