#include "gpu/capture/layer/launch.h"

static void describe_constants(const struct shadow_commands *commands, struct json *json)
{
    const struct shadow_pipeline *pipeline = commands->pipeline;
    json_open(json, "push", '[');
    for (size_t at = 0; at < MIN(pipeline->interface.push_size, MAX_PUSH_BYTES); at += sizeof(uint32_t))
        json_unsigned(json, NULL, load_u32(commands->push + at));
    json_close(json, ']');
    json_open(json, "spec", '{');
    for (size_t i = 0; i < pipeline->constants.count; i++) {
        const struct specialisation *constant = &pipeline->constants.items[i];
        if (constant->value.type != TYPE_NONE)
            (scalar_is_finite(constant->value) ? json_literal : json_string)(
                json, brief_unsigned(constant->id).text, scalar_text(constant->value).text);
    }
    json_close(json, '}');
}

/* Keeps the first. */
static void check_limit(struct brief *excess, const char *what, uint64_t wanted, uint64_t limit)
{
    if (wanted > limit && !*excess->text)
        *excess = brief("%s is %s, over the device's limit of %s", what, brief_count(wanted).text,
                        brief_count(limit).text);
}

static void describe_range(const struct layer_device *device, const struct binding *used,
                           VkDescriptorBufferInfo range, struct json *json, struct brief *excess)
{
    const struct shadow_buffer *buffer = object_find(device, VK_OBJECT_TYPE_BUFFER, HANDLE(range.buffer));
    const VkPhysicalDeviceLimits *limits = &device->properties.limits;
    uint64_t limit =
        used->kind == BINDING_UNIFORM ? limits->maxUniformBufferRange : limits->maxStorageBufferRange;
    if (!buffer)
        return;
    range.range = range.range == VK_WHOLE_SIZE ? buffer->size - MIN(range.offset, buffer->size) : range.range;
    json_unsigned(json, "buffer", buffer->number);
    if (buffer->object.name)
        json_string(json, "buffer_name", buffer->object.name);
    json_unsigned(json, "offset", range.offset);
    json_unsigned(json, "range", range.range);
    if (range.range > limit)
        check_limit(excess, brief("the range of binding %" PRIu32, used->number).text, range.range, limit);
}

/* Only what the kernel uses: the other descriptors may never have been written. */
static void describe_binding(const struct layer_device *device, const struct bound_set *bound,
                             const struct binding *used, struct json *json, struct brief *excess)
{
    const struct layout_binding *binding = bound->set ? find_binding(bound->set->layout, used->number) : NULL;
    uint32_t count = binding && is_buffer(binding->type) ? shadowed_count(binding) : 0;
    for (uint32_t i = 0; i < MAX(count, 1); i++) {
        json_open(json, NULL, '{');
        json_unsigned(json, "set", used->set);
        json_unsigned(json, "binding", used->number);
        if (count > 1)
            json_unsigned(json, "element", i);
        if (*used->name)
            json_string(json, "name", used->name);
        if (i < count) {
            VkDescriptorBufferInfo range = bound->set->descriptors[binding->first + i].buffer;
            range.offset += is_dynamic(binding->type)
                                ? bound->offsets[MIN(binding->first_dynamic + i, MAX_DYNAMIC - 1)]
                                : 0;
            describe_range(device, used, range, json, excess);
        }
        json_close(json, '}');
    }
}

static void check_grid(const VkPhysicalDeviceLimits *limits, const struct grid *grid,
                       const struct kernel_interface *kernel, struct brief *excess)
{
    static const char *const counts[] = {"the number of groups along x", "the number of groups along y",
                                         "the number of groups along z"};
    static const char *const sizes[] = {"local_size_x", "local_size_y", "local_size_z"};
    const uint32_t *size = kernel->group_size;
    for (size_t axis = 0; axis < 3; axis++) {
        check_limit(excess, counts[axis], (uint64_t)grid->base[axis] + grid->groups[axis],
                    limits->maxComputeWorkGroupCount[axis]);
        check_limit(excess, sizes[axis], size[axis], limits->maxComputeWorkGroupSize[axis]);
    }
    check_limit(excess, "the number of threads in a group", (uint64_t)size[0] * size[1] * size[2],
                limits->maxComputeWorkGroupInvocations);
    check_limit(excess, "shared memory, in bytes,", kernel->shared_size, limits->maxComputeSharedMemorySize);
}

bool describe_launch(const struct layer_device *device, const struct shadow_commands *commands,
                     const struct grid *grid, struct json *json)
{
    const struct shadow_pipeline *pipeline = commands->pipeline;
    const struct kernel_interface *kernel = pipeline ? &pipeline->interface : &(struct kernel_interface) {
        0
    };
    struct brief excess = {""};
    json_string(json, "kernel", pipeline ? pipeline_name(pipeline).text : NULL);
    grid->indirect ? json_bool(json, "indirect", true) : json_words(json, "groups", grid->groups, 3);
    if (grid->base[0] | grid->base[1] | grid->base[2])
        json_words(json, "base_group", grid->base, 3);
    check_grid(&device->properties.limits, grid, kernel, &excess);
    if (pipeline) {
        json_words(json, "group_size", kernel->group_size, 3);
        json_string(json, "module", brief("%016" PRIx64, pipeline->module->hash).text);
        describe_constants(commands, json);
    }
    json_open(json, "bindings", '[');
    for (const struct binding *used = kernel->bindings.items;
         used < kernel->bindings.items + kernel->bindings.count; used++)
        if (used->kind != BINDING_DEBUG && used->set < MAX_SETS)
            describe_binding(device, &commands->sets[used->set], used, json, &excess);
    json_close(json, ']');
    if (*excess.text)
        json_string(json, "past_limit", excess.text);
    return *excess.text;
}
