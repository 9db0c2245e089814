/* Turns an element's place in its region into an address as the kernel sees it, through each resource that
 * has that place, since bindings may overlap. */
#include "trace/recording/element.h"

bool find_recorded_element(struct task *task, const struct job *job, const char *binding, const char *layout,
                           uint64_t index, struct recorded_element *element)
{
    const struct resource *resource = find_resource(task, job, binding);
    if (!resource)
        return false;
    if (!resource->writes)
        return task_fail(task, GPUTRACE_E_INVALID,
                         "dispatch %" PRIu32 " only reads %s, so no thread of it wrote that", job->number,
                         resource_text(resource).text);
    *element = (struct recorded_element){job, resource, resource_layout(job, resource), index};
    if (layout && !parse_layout(task, resource, layout, &element->layout))
        return false;
    if (index >= element->layout.count)
        return task_fail(task, GPUTRACE_E_INVALID, "%s is %s, so it has no element %" PRIu64,
                         resource_text(resource).text, array_text(&element->layout).text, index);
    return true;
}

struct scalar element_value(const struct recorded_element *element, const uint8_t *region)
{
    struct array array = element->layout;
    array.data = region + element->resource->offset;
    return array_element(&array, element->index);
}

struct brief element_text(const struct recorded_element *element)
{
    return brief("element %" PRIu64 " of %.80s", element->index, resource_text(element->resource).text);
}

/* A kernel reads and writes each channel of a texel as a whole word. Layers count as the next axis. */
static uint64_t offset_of_texel(const struct job *job, const struct resource *resource, uint64_t within)
{
    const struct image_shape *image = &job->regions.items[resource->region].image;
    struct texel texel = texel_of(resource->format);
    uint64_t number = within / MAX(texel.bytes, 1);
    uint64_t channel = within % MAX(texel.bytes, 1) / MAX(element_size(texel.scalar), 1);
    int64_t coordinates[3] = {0};
    uint32_t axis = 0;
    for (; axis < MIN(image->dimensions, 2); axis++) {
        coordinates[axis] = (int64_t)(number % MAX(image->extent[axis], 1));
        number /= MAX(image->extent[axis], 1);
    }
    coordinates[axis] = (int64_t)number;
    return texel_offset(coordinates, axis + 1) + channel * sizeof(uint32_t);
}

static struct address address_through(const struct step_program *program, const struct job *job,
                                      const struct resource *resource, uint64_t offset)
{
    if (resource->type == RESOURCE_ADDRESSED)
        return (struct address){.is_known = true,
                                .offset = job->regions.items[resource->region].address + offset};

    struct address address = {.offset = offset - resource->offset,
                              .is_texel = !resource_is_plain_buffer(resource->type)};
    if (address.is_texel)
        address.offset = offset_of_texel(job, resource, address.offset);
    address.offset += (uint64_t)resource->element << BINDING_ELEMENT_SHIFT;
    for (uint32_t i = 0; i < program->variables.count && !address.is_known; i++) {
        address.variable = i;
        address.is_known = program->variables.items[i].set == resource->set &&
                           program->variables.items[i].binding == resource->binding;
    }
    return address;
}

struct writer find_element_writer(struct steps *steps, const struct recorded_element *element,
                                  struct scalar value)
{
    uint64_t offset = element_offset(element);
    struct writer found = {.origin = ORIGIN_INPUT};
    FOR_EACH_RESOURCE (resource, element->job) {
        if (resource->region != element->resource->region || offset - resource->offset >= resource->range)
            continue;
        struct address address = address_through(&steps->program, element->job, resource, offset);
        if (address.is_known && !found.store.step.thread)
            found = find_final_writer(steps, &address, address.is_texel ? (struct scalar){0} : value);
    }
    found.store.is_outcome = true;
    return found;
}
