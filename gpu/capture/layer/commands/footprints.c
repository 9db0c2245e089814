/* An allocation is a space, so that buffers which alias are seen to overlap. So is each level of an image. */
#include "gpu/capture/layer/commands/footprints.h"

#include "gpu/capture/layer/base/session.h"

enum { LEAST_ADDRESS_CAPACITY = 64 };

/* ---- Targets ---- */

/* A sparse buffer has no one allocation, so it is taken to overlap only itself. */
static struct stretch whole_buffer(const struct shadow_buffer *buffer)
{
    uint64_t space = buffer->memory ? buffer->memory->number : (UINT64_C(1) << 32) + buffer->number;
    return (struct stretch){space, buffer->memory_offset, buffer->size};
}

struct stretch stretch_of_buffer(const struct layer_device *device, VkDescriptorBufferInfo range)
{
    const struct shadow_buffer *buffer = find_buffer(device, range.buffer);
    if (!buffer || range.offset >= buffer->size)
        return (struct stretch){0};
    struct stretch whole = whole_buffer(buffer);
    return (struct stretch){whole.space, whole.start + range.offset,
                            MIN(range.range, buffer->size - range.offset)};
}

static void aim_at_stretch(struct target *target, struct stretch stretch)
{
    if (stretch.size > 0)
        target->stretch = stretch;
}

static void aim_at_view(const struct layer_device *device, VkImageView handle, struct target *target)
{
    const struct shadow_image_view *view = object_find(device, VK_OBJECT_TYPE_IMAGE_VIEW, HANDLE(handle));
    const struct shadow_image *image =
        view ? object_find(device, VK_OBJECT_TYPE_IMAGE, HANDLE(view->info.image)) : NULL;
    if (!image)
        return;
    const VkImageSubresourceRange *part = &view->info.subresourceRange;
    const uint64_t identity[] = {HANDLE(view->info.image), part->baseMipLevel, part->aspectMask};
    uint32_t layers =
        MIN(part->layerCount, image->shape.layers - MIN(part->baseArrayLayer, image->shape.layers));
    aim_at_image(target, bytes_key(identity, sizeof identity), &image->shape, part->baseMipLevel,
                 part->baseArrayLayer, layers);
    target->image = HANDLE(view->info.image);
}

static void aim_target(const struct layer_device *device, const struct bound_set *bound,
                       const struct layout_binding *binding, uint32_t element, struct target *target)
{
    const struct descriptor *descriptor = &bound->set->descriptors[binding->first + element];
    bool is_texel_buffer = binding->type == VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER ||
                           binding->type == VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER;
    if (!descriptor->written || binding->type == VK_DESCRIPTOR_TYPE_SAMPLER)
        return;
    if (is_buffer(binding->type)) {
        aim_at_stretch(target, stretch_of_buffer(device, bound_range(bound, binding, element)));
    } else if (!is_texel_buffer) {
        aim_at_view(device, descriptor->image.imageView, target);
    } else {
        const struct shadow_buffer_view *view =
            object_find(device, VK_OBJECT_TYPE_BUFFER_VIEW, HANDLE(descriptor->texels));
        target->texel_bytes = view ? texel_of(view->format).bytes : 0;
        if (target->texel_bytes)
            aim_at_stretch(target, stretch_of_buffer(device, view->range));
    }
}

/* A descriptor that may be updated after it is bound could lead anywhere by the time that the kernel runs. */
static void aim_binding(const struct layer_device *device, const struct shadow_commands *commands,
                        const struct planned_binding *planned, struct footprint *footprint)
{
    const struct bound_set *bound = planned->set < MAX_SETS ? &commands->sets[planned->set] : NULL;
    const struct layout_binding *binding = bound ? bound_binding(bound, planned->number) : NULL;
    if (!binding || bound->set->layout->updated_after_binding) {
        footprint->has_unknown_descriptors = true;
        return;
    }
    if (binding->count > planned->count && planned->count == MAX_PLANNED_ELEMENTS &&
        shadowed_count(binding) > 0)
        footprint->has_unknown_descriptors = true;
    for (uint32_t element = 0; element < MIN(planned->count, shadowed_count(binding)); element++)
        aim_target(device, bound, binding, element, &footprint->targets[planned->first + element]);
}

/* ---- Addresses ---- */

static void destroy_known_addresses(struct layer_device *device, struct object *object)
{
    (void)device;
    free(((struct known_addresses *)object)->ranges.list.items);
}

static void destroy_address_table(struct layer_device *device, struct object *object)
{
    struct address_table *table = (struct address_table *)object;
    object_release(device, table->chunk);
    object_release(device, table->known);
}

/* The program may make more buffers before it submits, so there is room to spare. */
static struct address_table *create_address_table(struct layer_device *device,
                                                  const struct shadow_commands *commands)
{
    struct address_table *table = object_create(sizeof *table, destroy_address_table);
    if (!table)
        return NULL;
    table->capacity = MIN(2 * device->addressed.count + LEAST_ADDRESS_CAPACITY, MAX_ADDRESS_RANGES);
    table->is_frozen = commands->is_simultaneous;
    table->chunk = chunk_create_for_host(device, range_table_words(table->capacity) * sizeof(uint32_t));
    if (table->chunk) {
        memset(table->chunk->bytes, 0, table->chunk->size);
        return table;
    }
    object_release(device, table);
    return NULL;
}

/* A table that a kernel may be reading keeps its ranges. It only stops claiming to have them all. */
static void refresh_addresses(struct layer_device *device, struct address_table *table)
{
    if (table->known && table->known->changes == device->address_changes)
        return;
    struct known_addresses *known = object_create(sizeof *known, destroy_known_addresses);
    if (!known)
        return;

    struct task task = {0};
    bool keeps_ranges = table->known && table->is_frozen;
    for (size_t i = 0; keeps_ranges && i < table->known->ranges.list.count; i++)
        (void)LIST_PUSH(&task, &known->ranges.list, table->known->ranges.list.items[i]);
    for (size_t i = 0; !keeps_ranges && i < device->addressed.count; i++) {
        const struct shadow_buffer *buffer = device->addressed.items[i];
        if (!buffer_is_dangling(buffer))
            (void)LIST_PUSH(&task, &known->ranges.list,
                            (struct addressed_range){buffer->address, whole_buffer(buffer)});
    }
    settle_ranges(&known->ranges, table->capacity);
    known->ranges.is_complete &= session_check(&task) && !keeps_ranges;
    known->changes = device->address_changes;

    object_release(device, table->known);
    table->known = known;
    write_range_table(&known->ranges, (uint32_t *)(void *)table->chunk->bytes);
}

/* ---- Footprints ---- */

static void destroy_footprint(struct layer_device *device, struct object *object)
{
    struct dispatch_footprint *footprint = (struct dispatch_footprint *)object;
    free(footprint->footprint.targets);
    object_release(device, footprint->pipeline);
    object_release(device, footprint->descriptors);
    object_release(device, footprint->addresses);
}

static VkDeviceSize descriptor_bytes(const struct dispatch_footprint *footprint)
{
    return ranges_at(&footprint->pipeline->plan) * sizeof(uint32_t);
}

static void write_descriptors(const struct dispatch_footprint *footprint)
{
    write_descriptor_table(&footprint->footprint, (uint32_t *)(void *)footprint->descriptors->bytes);
}

struct dispatch_footprint *footprint_create(struct layer_device *device,
                                            const struct shadow_commands *commands,
                                            struct address_table **addresses)
{
    const struct access_plan *plan = &commands->pipeline->plan;
    struct dispatch_footprint *made = object_create(sizeof *made, destroy_footprint);
    if (!made)
        return NULL;
    made->pipeline = object_retain(commands->pipeline);
    made->descriptors = chunk_create_for_host(device, descriptor_bytes(made));
    if (plan_uses_addresses(plan) && !*addresses)
        *addresses = create_address_table(device, commands);
    if (plan_uses_addresses(plan))
        made->addresses = object_retain(*addresses);

    struct task task = {0};
    if (!made->descriptors || (plan_uses_addresses(plan) && !made->addresses) ||
        !footprint_init(&task, plan, &made->footprint)) {
        object_release(device, made);
        return NULL;
    }
    for (size_t i = 0; i < plan->bindings.count; i++)
        aim_binding(device, commands, &plan->bindings.items[i], &made->footprint);
    write_descriptors(made);
    return made;
}

uint32_t footprint_table_words(const struct dispatch_footprint *footprint)
{
    return ranges_at(&footprint->pipeline->plan) +
           (footprint->addresses ? range_table_words(footprint->addresses->capacity) : 0);
}

void record_table(struct recorder to, const struct dispatch_footprint *footprint,
                  struct buffer_position table)
{
    record_copy(to, in_chunk(footprint->descriptors, 0), table, descriptor_bytes(footprint));
    table.offset += descriptor_bytes(footprint);
    if (footprint->addresses)
        record_copy(to, in_chunk(footprint->addresses->chunk, 0), table,
                    range_table_words(footprint->addresses->capacity) * sizeof(uint32_t));
}

void refresh_footprint(struct layer_device *device, struct dispatch_footprint *footprint)
{
    if (footprint->addresses)
        refresh_addresses(device, footprint->addresses);
    choose_recorded_targets(&footprint->footprint, ranges_of(footprint));
    write_descriptors(footprint);
}

void record_descriptor(struct dispatch_footprint *footprint, uint32_t descriptor)
{
    if (footprint->footprint.targets[descriptor].is_recorded)
        return;
    footprint->footprint.targets[descriptor].is_recorded = true;
    write_descriptors(footprint);
}
