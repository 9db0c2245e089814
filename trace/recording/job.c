#include "trace/recording/job.h"

#include "trace/base/wording.h"
#include "trace/format/binary/npy.h"

const char *const resource_type_names[RESOURCE_TYPES] = {
    "sampler",        "combined_image_sampler", "sampled_image",
    "storage_image",  "uniform_texel_buffer",   "storage_texel_buffer",
    "uniform_buffer", "storage_buffer"};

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

struct brief resource_id(const struct resource *resource)
{
    return brief("%s%" PRIu32 "%s", resource->set ? brief("%" PRIu32 ":", resource->set).text : "",
                 resource->binding,
                 resource->count > 1 ? brief("[%" PRIu32 "]", resource->element).text : "");
}

struct brief resource_text(const struct resource *resource)
{
    return brief(*resource->name ? "binding %s (%s)" : "binding %s", resource_id(resource).text,
                 resource->name);
}

struct resource *find_resource(struct task *task, const struct job *job, const char *wanted)
{
    char known[300] = "";
    const char *id = starts_with(wanted, "0:") ? wanted + 2 : wanted;
    FOR_EACH_RESOURCE (resource, job) {
        if (resource->region == NO_REGION)
            continue;
        struct brief own = resource_id(resource);
        if (strcmp(own.text, id) == 0 || strcmp(own.text, brief("%.100s[0]", id).text) == 0 ||
            (*wanted && strcmp(resource->name, wanted) == 0))
            return resource;
        append_to(known, sizeof known, "%s%s", *known ? ", " : "",
                  resource_text(resource).text + strlen("binding "));
    }
    task_fail(task, GPUTRACE_E_INVALID, "dispatch %" PRIu32 " uses no binding \"%.60s\". It has %s",
              job->number, wanted, *known ? known : "none");
    return NULL;
}

struct array resource_layout(const struct job *job, const struct resource *resource)
{
    if (resource->layout)
        return *resource->layout;
    const struct image_shape *image = &job->regions.items[resource->region].image;
    struct array layout = {.type = resource->scalar, .rank = 1};
    if (layout.type <= TYPE_BOOL || resource->range % element_size(layout.type))
        layout.type = resource->range % 4 ? TYPE_U8 : TYPE_U32;
    layout.shape[0] = layout.count = resource->range / element_size(layout.type);
    if (!image->format || image->levels > 1 || texel_of(image->format).bytes % element_size(layout.type))
        return layout;
    const uint64_t sizes[] = {image->layers, image->extent[2], image->extent[1], image->extent[0],
                              texel_of(image->format).bytes / element_size(layout.type)};
    layout.rank = 0;
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        if (sizes[i] > 1 || i == 3)
            layout.shape[layout.rank++] = sizes[i];
    return layout;
}

bool parse_layout(struct task *task, const struct resource *resource, const char *text, struct array *layout)
{
    struct brief row = brief("%.20s[1]", text);
    bool is_bare = !strchr(text, '[');
    if (!array_parse_text(is_bare ? row.text : text, layout) || layout->rank > MAX_AXES)
        return task_fail(task, GPUTRACE_E_INVALID,
                         "%s \"%.60s\": expected a type, perhaps with a shape, as in f16[45,64]",
                         phrase(PHRASE_LAYOUT), text);
    if (is_bare)
        layout->shape[0] = layout->count = resource->range / element_size(layout->type);
    return layout->count * element_size(layout->type) <= resource->range ||
           task_fail(task, GPUTRACE_E_INVALID, "%.60s takes %s bytes, but %s has %s", text,
                     brief_count(layout->count * element_size(layout->type)).text,
                     resource_text(resource).text, brief_count(resource->range).text);
}
