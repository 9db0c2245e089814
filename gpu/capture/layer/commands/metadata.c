/* Describes a dispatch in JSON, from the shadows, and checks it against the device's limits on the way. */
#include "gpu/capture/layer/commands/metadata.h"

#include "trace/model/modules.h"

struct describer {
    const struct layer_device *device;
    struct json *json;
    struct brief past_limit; /* says which limit was passed first, or is "" */
};

static void check_limit(struct describer *describer, const char *what, uint64_t wanted, uint64_t limit)
{
    if (wanted > limit && !*describer->past_limit.text)
        describer->past_limit = brief("%s is %s, over the device's limit of %s", what,
                                      brief_count(wanted).text, brief_count(limit).text);
}

/* ---- The grid and the kernel ---- */

static void describe_grid(struct json *json, const struct grid *grid)
{
    if (grid->indirect || grid->why_unknown)
        json_bool(json, "indirect", true);
    else
        json_words(json, "groups", grid->groups, 3);
    if (grid_has_base(grid))
        json_words(json, "base_group", grid->base, 3);
}

static void check_grid(struct describer *describer, const struct grid *grid,
                       const struct kernel_interface *kernel)
{
    static const char *const count_names[] = {"the number of groups along x", "the number of groups along y",
                                              "the number of groups along z"};
    static const char *const size_names[] = {"local_size_x", "local_size_y", "local_size_z"};
    const VkPhysicalDeviceLimits *limits = &describer->device->properties.limits;
    const uint32_t *size = kernel->group_size;

    for (size_t axis = 0; axis < 3; axis++) {
        uint64_t end = (uint64_t)grid->base[axis] + grid->groups[axis];
        check_limit(describer, count_names[axis], end, limits->maxComputeWorkGroupCount[axis]);
        check_limit(describer, size_names[axis], size[axis], limits->maxComputeWorkGroupSize[axis]);
    }
    check_limit(describer, "the number of threads in a group", (uint64_t)size[0] * size[1] * size[2],
                limits->maxComputeWorkGroupInvocations);
    check_limit(describer, "shared memory, in bytes,", kernel->shared_size,
                limits->maxComputeSharedMemorySize);
}

static void describe_push_constants(struct json *json, const struct shadow_commands *commands)
{
    size_t size = MIN(commands->pipeline->interface.push_size, MAX_PUSH_BYTES);
    json_open(json, "push", '[');
    for (size_t at = 0; at < size; at += sizeof(uint32_t))
        json_unsigned(json, NULL, load_u32(commands->push + at));
    json_close(json, ']');
}

static void describe_specialisations(struct json *json, const specialisation_list *constants)
{
    json_open(json, "spec", '{');
    for (size_t i = 0; i < constants->count; i++) {
        struct scalar value = constants->items[i].value;
        if (value.type == TYPE_NONE)
            continue; /* the kernel has no such constant */

        struct brief id = brief_unsigned(constants->items[i].id);
        if (scalar_is_finite(value))
            json_literal(json, id.text, scalar_text(value).text);
        else
            json_string(json, id.text, scalar_text(value).text);
    }
    json_close(json, '}');
}

/* ---- Bindings ---- */

static void describe_range(struct describer *describer, const struct binding *used,
                           VkDescriptorBufferInfo range)
{
    const struct shadow_buffer *buffer = find_buffer(describer->device, range.buffer);
    if (!buffer)
        return;
    if (range.range == VK_WHOLE_SIZE)
        range.range = buffer->size - MIN(range.offset, buffer->size);

    struct json *json = describer->json;
    json_unsigned(json, "buffer", buffer->number);
    if (buffer->base.object.name)
        json_string(json, "buffer_name", buffer->base.object.name);
    json_unsigned(json, "offset", range.offset);
    json_unsigned(json, "range", range.range);

    const VkPhysicalDeviceLimits *limits = &describer->device->properties.limits;
    uint64_t limit =
        used->kind == BINDING_UNIFORM ? limits->maxUniformBufferRange : limits->maxStorageBufferRange;
    if (range.range > limit) /* checked here too, to spare most dispatches the formatting */
        check_limit(describer, brief("the range of binding %" PRIu32, used->number).text, range.range, limit);
}

/* Writes an object for each buffer of a binding, or one with no range for a binding of another kind. */
static void describe_binding(struct describer *describer, const struct bound_set *bound,
                             const struct binding *used)
{
    struct json *json = describer->json;
    const struct layout_binding *binding = bound_binding(bound, used->number);
    uint32_t buffers = binding && is_buffer(binding->type) ? shadowed_count(binding) : 0;

    for (uint32_t element = 0; element < MAX(buffers, 1); element++) {
        json_open(json, NULL, '{');
        json_unsigned(json, "set", used->set);
        json_unsigned(json, "binding", used->number);
        if (buffers > 1)
            json_unsigned(json, "element", element);
        if (*used->name)
            json_string(json, "name", used->name);
        json_bool(json, "reads", used->reads);
        json_bool(json, "writes", used->writes);
        if (buffers > 0)
            describe_range(describer, used, bound_range(bound, binding, element));
        json_close(json, '}');
    }
}

/* Only what the kernel uses is described, since the other descriptors may never have been written. */
static void describe_bindings(struct describer *describer, const struct shadow_commands *commands,
                              const struct kernel_interface *kernel)
{
    json_open(describer->json, "bindings", '[');
    for (size_t i = 0; i < kernel->bindings.count; i++) {
        const struct binding *used = &kernel->bindings.items[i];
        if (used->kind != BINDING_DEBUG && used->set < MAX_SETS)
            describe_binding(describer, &commands->sets[used->set], used);
    }
    json_close(describer->json, ']');
}

static void describe_kernel(struct json *json, const struct dispatch_command *command)
{
    const struct shadow_pipeline *pipeline = command->pipeline;
    json_words(json, "group_size", pipeline->interface.group_size, 3);
    if (pipeline->subgroup_size)
        json_unsigned(json, "subgroup_size", pipeline->subgroup_size);
    describe_specialisations(json, &pipeline->constants);
}

void describe_dispatch_command(const struct layer_device *device, const struct shadow_commands *commands,
                               const char *name, struct dispatch_command *command)
{
    static const struct kernel_interface unknown_kernel;
    const struct shadow_pipeline *pipeline = command->pipeline;
    const struct kernel_interface *kernel = pipeline ? &pipeline->interface : &unknown_kernel;
    struct json json = {0};
    struct describer describer = {.device = device, .json = &json};

    json_string(&json, "kernel", name);
    describe_grid(&json, &command->grid);
    check_grid(&describer, &command->grid, kernel);
    if (pipeline && pipeline->module)
        json_string(&json, "module", module_hash_text(pipeline->module->hash).text);
    if (pipeline && kernel->entry_point)
        describe_kernel(&json, command);

    /* Otherwise the kernel may get its constants and descriptors in ways that are not shadowed. */
    bool is_followed = pipeline && kernel->entry_point && !pipeline->uses_no_sets && !command->is_off_limits;
    if (is_followed)
        describe_push_constants(&json, commands);
    describe_bindings(&describer, commands, is_followed ? kernel : &unknown_kernel);

    command->is_past_limit = *describer.past_limit.text;
    if (command->is_past_limit)
        json_string(&json, "past_limit", describer.past_limit.text);
    command->metadata = json.text;
}
