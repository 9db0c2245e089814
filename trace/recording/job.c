/* Frees and copies jobs, names their resources, and chooses the type and shape that a resource is shown in.
 */
#include "trace/recording/job.h"

#include "trace/base/map.h"
#include "trace/format/binary/npy.h"

const char *const resource_type_names[RESOURCE_TYPES] = {
    [RESOURCE_SAMPLER] = "sampler",
    [RESOURCE_COMBINED] = "combined_image_sampler",
    [RESOURCE_SAMPLED_IMAGE] = "sampled_image",
    [RESOURCE_STORAGE_IMAGE] = "storage_image",
    [RESOURCE_UNIFORM_TEXELS] = "uniform_texel_buffer",
    [RESOURCE_STORAGE_TEXELS] = "storage_texel_buffer",
    [RESOURCE_UNIFORM] = "uniform_buffer",
    [RESOURCE_STORAGE] = "storage_buffer",
    [RESOURCE_ADDRESSED] = "device_address",
};

const char *const robustness_names[] = {"robustBufferAccess", "robustBufferAccess2", "robustImageAccess",
                                        "robustImageAccess2"};

void job_free(struct job *job)
{
    free(job->kernel);
    free(job->device);
    free(job->labels);
    free(job->skipped);
    free(job->finding);
    free(job->entry_point);
    free(job->push.items);
    free(job->constants.items);
    free(job->regions.items);
    free(job->resources.items);
    *job = (struct job){0};
}

bool job_copy_regions(struct task *task, const struct job *job, struct job *copy)
{
    *copy = *job;
    copy->regions.items = allocate(task, job->regions.count, sizeof *job->regions.items);
    if (!copy->regions.items) {
        copy->regions.count = 0;
        return false;
    }
    copy->regions.capacity = job->regions.count;
    for (size_t i = 0; i < job->regions.count; i++)
        copy->regions.items[i] = job->regions.items[i];
    return true;
}

bool job_add_addressed_resources(struct task *task, struct job *job, struct address_use use)
{
    struct resource resource = {
        .set = ADDRESSED_SET,
        .count = 1,
        .type = RESOURCE_ADDRESSED,
        .scalar = use.element,
        .reads = use.reads,
        .writes = use.writes,
    };
    for (uint32_t i = 0; i < job->regions.count; i++) {
        if (!job->regions.items[i].address)
            continue;
        resource.region = i;
        resource.range = job->regions.items[i].size;
        if (!LIST_PUSH(task, &job->resources, resource))
            return false;
        resource.binding++;
    }
    return true;
}

/* Release 0.1.0 did not always record that an entry point is main. */
uint64_t code_key(const struct job *job)
{
    return job->instructions_key + 3 * string_key(job->entry_point ? job->entry_point : "main");
}

/* ---- Names ---- */

struct brief resource_id(const struct resource *resource)
{
    if (resource->type == RESOURCE_ADDRESSED)
        return brief("@%" PRIu32, resource->binding);

    struct brief id = {""};
    if (resource->set != 0)
        append_to(id.text, sizeof id.text, "%" PRIu32 ":", resource->set);
    append_to(id.text, sizeof id.text, "%" PRIu32, resource->binding);
    if (resource->count > 1)
        append_to(id.text, sizeof id.text, "[%" PRIu32 "]", resource->element);
    return id;
}

/* Returns "2 (out)". */
static struct brief id_and_name(const struct resource *resource)
{
    struct brief id = resource_id(resource);
    return *resource->name ? brief("%s (%s)", id.text, resource->name) : id;
}

struct brief resource_text(const struct resource *resource)
{
    return brief("%s %s", resource->type == RESOURCE_ADDRESSED ? "buffer" : "binding",
                 id_and_name(resource).text);
}

/* The user may spell out set 0, and may leave out element 0. */
bool resource_answers_to(const struct resource *resource, const char *wanted)
{
    if (*wanted && strcmp(resource->name, wanted) == 0)
        return true;
    const char *id = starts_with(wanted, "0:") ? wanted + strlen("0:") : wanted;
    struct brief own = resource_id(resource);
    return strcmp(own.text, id) == 0 || strcmp(own.text, brief("%.100s[0]", id).text) == 0;
}

struct resource *find_resource(struct task *task, const struct job *job, const char *wanted)
{
    char known[300] = "";
    FOR_EACH_RESOURCE (resource, job) {
        if (resource->region == NO_REGION)
            continue;
        if (resource_answers_to(resource, wanted))
            return resource;
        append_to(known, sizeof known, "%s%s", *known ? ", " : "", id_and_name(resource).text);
    }
    task_fail(task, GPUTRACE_E_INVALID, "dispatch %" PRIu32 " uses no binding \"%.60s\". It has %s",
              job->number, wanted, *known ? known : "none");
    return NULL;
}

/* ---- Layouts ---- */

const char *resource_scalar_name(const struct resource *resource)
{
    return resource->scalar != TYPE_NONE ? type_infos[resource->scalar].name : fp8_names[resource->fp8];
}

void resource_set_scalar(struct resource *resource, const char *name)
{
    struct array typed;
    if (!name || !array_set_type(&typed, span_of(name)))
        return;
    resource->fp8 = typed.fp8;
    if (!typed.fp8)
        resource->scalar = typed.type;
}

/* Returns the type that the kernel gives its elements, if that is a number that fills it. Otherwise it is
 * shown as words, or as bytes. */
static enum type element_type(const struct resource *resource)
{
    bool is_number = resource->scalar != TYPE_NONE && resource->scalar != TYPE_BOOL;
    if (is_number && resource->range % element_size(resource->scalar) == 0)
        return resource->scalar;
    if (resource->fp8)
        return TYPE_F16;
    return resource->range % sizeof(uint32_t) == 0 ? TYPE_U32 : TYPE_U8;
}

/* Gives the layout the axes layer, z, y, x and channel. Those of size 1 are left out, but for x. */
static void set_image_axes(struct array *layout, const struct image_shape *image, uint64_t channels)
{
    enum { X_AXIS = 3 };
    const uint64_t sizes[] = {image->layers, image->extent[2], image->extent[1], image->extent[0], channels};
    layout->rank = 0;
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        if (sizes[i] > 1 || i == X_AXIS)
            layout->shape[layout->rank++] = sizes[i];
}

struct array resource_layout(const struct job *job, const struct resource *resource)
{
    assert(resource->region < job->regions.count);
    if (resource->layout)
        return *resource->layout;

    struct array layout = {.type = element_type(resource), .fp8 = resource->fp8, .rank = 1};
    size_t size = array_item_size(&layout);
    layout.count = resource->range / size;
    layout.shape[0] = layout.count;

    /* An image with several mip levels is no box, so it stays flat. */
    const struct image_shape *image = &job->regions.items[resource->region].image;
    size_t texel_bytes = texel_of(image->format).bytes;
    if (image->format && image->levels <= 1 && texel_bytes % size == 0)
        set_image_axes(&layout, image, texel_bytes / size);
    return layout;
}

bool parse_layout(struct task *task, const struct resource *resource, const char *text, struct array *layout)
{
    if (!array_parse_layout(task, text, resource->range, layout))
        return false;
    uint64_t bytes = layout->count * array_item_size(layout);
    if (bytes > resource->range)
        return task_fail(task, GPUTRACE_E_INVALID, "%.60s takes %s bytes, but %s has %s", text,
                         brief_count(bytes).text, resource_text(resource).text,
                         brief_count(resource->range).text);
    return true;
}

struct span next_job_label(const char **rest)
{
    static const char separator[] = " / ";
    const char *start = *rest;
    const char *end = strstr(start, separator);
    *rest = end ? end + strlen(separator) : "";
    return end ? (struct span){start, (size_t)(end - start)} : span_of(start);
}
