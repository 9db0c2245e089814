/* Writes jobs as JSON. An unfinished manifest ends with a known text, so it is extended by copying it up to
 * there, with no parsing. */
#include "trace/recording/manifest_write.h"

#include "trace/base/input.h"
#include "trace/base/output.h"
#include "trace/base/path.h"

#define OPEN_END "\n]}\n" /* of a manifest that may still grow */

/* ---- One job ---- */

static void write_region(struct json *json, const struct region *region)
{
    const struct image_shape *image = &region->image;
    json_open(json, NULL, '{');
    json_unsigned(json, "size", region->size);
    json_string(json, "before", region->at[BEFORE].hash);
    json_string(json, "after", *region->at[AFTER].hash ? region->at[AFTER].hash : NULL);
    if (region->address) /* as text, since a reader of JSON may round a number of 64 bits */
        json_string(json, "address", brief("0x%" PRIx64, region->address).text);
    if (image->format) {
        json_unsigned(json, "format", image->format);
        json_unsigned(json, "dimensions", image->dimensions);
        json_words(json, "extent", image->extent, 3);
        json_unsigned(json, "levels", image->levels);
        json_unsigned(json, "layers", image->layers);
    }
    json_close(json, '}');
}

static void write_resource(struct json *json, const struct resource *resource)
{
    json_open(json, NULL, '{');
    json_unsigned(json, "set", resource->set);
    json_unsigned(json, "binding", resource->binding);
    json_unsigned(json, "element", resource->element);
    json_unsigned(json, "count", resource->count);
    json_string(json, "type", resource_type_names[resource->type]);
    json_string(json, "name", resource->name);

    if (resource->type != RESOURCE_SAMPLER) {
        json_string(json, "scalar", resource->scalar != TYPE_NONE ? type_infos[resource->scalar].name : NULL);
        json_bool(json, "reads", resource->reads);
        json_bool(json, "writes", resource->writes);
        json_unsigned(json, "region", resource->region);
        json_unsigned(json, "offset", resource->offset);
        json_unsigned(json, "range", resource->range);
    }
    if (resource->format)
        json_unsigned(json, "format", resource->format);
    if (resource_is_image(resource->type)) {
        json_unsigned(json, "view_type", resource->view_type);
        json_words(json, "swizzle", resource->swizzle, COUNT_OF(resource->swizzle));
    }
    if (resource_has_sampler(resource->type))
        json_words(json, "sampler", resource->sampler, SAMPLER_WORDS);
    json_close(json, '}');
}

static void write_kernel_and_grid(struct json *json, const struct job *job)
{
    json_string(json, "spirv", job->spirv.hash);
    json_unsigned(json, "spirv_size", job->spirv_size);
    json_string(json, "entry_point", job->entry_point);
    json_words(json, "groups", job->groups, 3);
    json_words(json, "base_group", job->base, 3);
    json_words(json, "group_size", job->group_size, 3);
    json_unsigned(json, "subgroup_size", job->subgroup_size);
    json_bool(json, "full_subgroups", job->full_subgroups);

    json_open(json, "robustness", '[');
    for (size_t bit = 0; bit < COUNT_OF(robustness_names); bit++)
        if (job->robustness >> bit & 1)
            json_string(json, NULL, robustness_names[bit]);
    json_close(json, ']');
}

static void write_constants(struct json *json, const struct job *job)
{
    json_words(json, "push", job->push.items, job->push.count);

    /* A value goes in two halves, since a reader of JSON may round a number of 64 bits. */
    json_open(json, "spec", '[');
    for (size_t i = 0; i < job->constants.count; i++) {
        const struct specialisation *constant = &job->constants.items[i];
        uint32_t words[] = {constant->id, (uint32_t)constant->value.bits,
                            (uint32_t)(constant->value.bits >> 32)};
        json_words(json, NULL, words, COUNT_OF(words));
    }
    json_close(json, ']');
}

static void write_regions_and_bindings(struct json *json, const struct job *job)
{
    json_open(json, "regions", '[');
    for (size_t i = 0; i < job->regions.count; i++)
        write_region(json, &job->regions.items[i]);
    json_close(json, ']');

    json_open(json, "bindings", '[');
    for (size_t i = 0; i < job->resources.count; i++)
        write_resource(json, &job->resources.items[i]);
    json_close(json, ']');
}

void job_write_json(struct json *json, const struct job *job)
{
    text_add(&json->text, json->text.length ? ",\n" : "\n");
    json->needs_comma = false;

    json_open(json, NULL, '{');
    json_unsigned(json, "dispatch", job->number);
    json_string(json, "kernel", job->kernel);
    json_string(json, "device", job->device);
    json_string(json, "labels", job->labels);
    if (job->finding)
        json_string(json, "finding", job->finding);
    if (job->skipped) {
        json_string(json, "skipped", job->skipped);
    } else {
        write_kernel_and_grid(json, job);
        write_constants(json, job);
        write_regions_and_bindings(json, job);
    }
    json_close(json, '}');
}

/* ---- The file ---- */

bool manifest_create(struct task *task, const char *folder)
{
    struct brief empty = brief("{\"format\":\"%s\",\"version\":%d,\"dispatches\":[" OPEN_END, MANIFEST_FORMAT,
                               RECORDING_VERSION);
    return write_file(task, path_in(folder, MANIFEST_NAME).text, empty.text, strlen(empty.text));
}

/* Opens a manifest that must still have its open end. Close it even on failure. */
static bool open_unfinished(struct task *task, const char *path, struct input *manifest)
{
    const size_t length = strlen(OPEN_END);
    if (!input_open(task, path, manifest))
        return false;
    if (manifest->size <= length || memcmp(manifest->bytes + manifest->size - length, OPEN_END, length) != 0)
        return task_fail(task, GPUTRACE_E_CORRUPT, "something else changed it during the recording");
    return task_running(task);
}

static bool write_extended(struct output *output, const struct input *old, const struct text *jobs,
                           const char *end)
{
    size_t kept = old->size - strlen(OPEN_END);
    bool had_jobs = old->bytes[kept - 1] != '[';
    if (!output_write(output, old->bytes, kept))
        return false;
    if (had_jobs && jobs->length > 0 && !output_write(output, ",", 1))
        return false;
    if (!output_write(output, text_string(jobs), jobs->length))
        return false;
    return output_write(output, end, strlen(end));
}

/* Puts `jobs` and then `end` in place of the manifest's open end. */
static bool extend_manifest(struct task *task, const char *folder, const struct text *jobs, const char *end)
{
    struct path path = path_in(folder, MANIFEST_NAME);
    struct input old;
    if (open_unfinished(task, path.text, &old)) {
        struct output output;
        if (output_open(task, path.text, &output))
            write_extended(&output, &old, jobs, end);
        output_close(&output);
    } else {
        task_blame(task, path.text);
    }
    input_close(&old);
    return task_running(task);
}

bool recording_append(struct task *task, const char *folder, const struct json *jobs)
{
    if (jobs->text.failed)
        return task_out_of_memory(task);
    return extend_manifest(task, folder, &jobs->text, OPEN_END);
}

bool recording_finish(struct task *task, const char *folder, uint32_t dispatches_seen, const char *incomplete)
{
    struct json end = {0};
    text_add(&end.text, "\n],");
    json_unsigned(&end, "dispatches_seen", dispatches_seen);
    json_string(&end, "incomplete", incomplete);
    text_add(&end.text, "}\n");

    const struct text no_jobs = {0};
    if (end.text.failed)
        task_out_of_memory(task);
    else
        extend_manifest(task, folder, &no_jobs, end.text.bytes);
    text_free(&end.text);
    return task_running(task);
}
