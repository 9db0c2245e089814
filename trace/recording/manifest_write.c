/* Writes jobs as JSON. While a recording grows, each job is a line of its journal. Finishing it copies those
 * lines into the manifest, with no parsing. */
#include "trace/recording/manifest_write.h"

#include "trace/base/input.h"
#include "trace/base/output.h"
#include "trace/base/path.h"

#include <unistd.h>

#define JOB_SEPARATOR ",\n"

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
        json_string(json, "scalar", resource_scalar_name(resource));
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
    text_add(&json->text, json->text.length ? JOB_SEPARATOR : "\n");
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

/* ---- The files ---- */

/* What comes before the first job. */
static struct brief manifest_start(void)
{
    return brief("{\"format\":\"%s\",\"version\":%d,\"dispatches\":[", MANIFEST_FORMAT, RECORDING_VERSION);
}

bool manifest_create(struct task *task, const char *folder)
{
    struct path journal = path_in(folder, JOURNAL_NAME);
    struct brief empty = brief("%s\n]}\n", manifest_start().text);
    unlink(journal.text); /* so that a link of that name is not followed */
    if (!write_file(task, path_in(folder, MANIFEST_NAME).text, empty.text, strlen(empty.text)))
        return false;
    return write_file(task, journal.text, "", 0);
}

/* Maps the journal, and finds where its whole lines end: a writer that was killed may have left part of one.
 * Close it even on failure. */
static bool open_journal(struct task *task, const char *path, struct input *journal, size_t *whole)
{
    if (!input_open(task, path, journal))
        return task_blame(task, path);
    *whole = journal->size;
    while (*whole > 0 && journal->bytes[*whole - 1] != '\n')
        (*whole)--;
    return true;
}

/* Writes each job of job_write_json() as a line. */
static void write_as_lines(struct output *output, const char *jobs)
{
    while (*jobs) {
        jobs += strspn(jobs, JOB_SEPARATOR);
        const char *next = strstr(jobs, JOB_SEPARATOR);
        size_t length = next ? (size_t)(next - jobs) : strlen(jobs);
        output_write(output, jobs, length);
        output_write(output, "\n", 1);
        jobs += length;
    }
}

bool recording_append(struct task *task, const char *folder, const struct json *jobs)
{
    if (jobs->text.failed)
        return task_out_of_memory(task);

    struct path path = path_in(folder, JOURNAL_NAME);
    struct input journal = {0};
    size_t whole = 0;
    bool exists = open_journal(task, path.text, &journal, &whole);
    input_close(&journal);
    if (!exists)
        return false;

    struct output output;
    if (output_open_at(task, path.text, whole, &output))
        write_as_lines(&output, text_string(&jobs->text));
    return output_close(&output);
}

/* Writes whole lines as the items of a list. */
static void write_as_items(struct output *output, const uint8_t *lines, size_t size)
{
    const char *separator = "\n";
    for (size_t at = 0; at < size;) {
        const uint8_t *end = memchr(lines + at, '\n', size - at);
        assert(end);
        size_t length = (size_t)(end - lines) - at;
        output_write(output, separator, strlen(separator));
        output_write(output, lines + at, length);
        separator = JOB_SEPARATOR;
        at += length + 1;
    }
}

static bool write_manifest(struct task *task, const char *folder, const uint8_t *lines, size_t size,
                           const struct text *end)
{
    if (end->failed)
        return task_out_of_memory(task);
    struct path path = path_in(folder, MANIFEST_NAME);
    struct brief start = manifest_start();
    struct output output;
    if (output_open(task, path.text, &output)) {
        output_write(&output, start.text, strlen(start.text));
        write_as_items(&output, lines, size);
        output_write(&output, end->bytes, end->length);
    }
    return output_close(&output);
}

bool recording_finish(struct task *task, const char *folder, uint32_t dispatches_seen, const char *incomplete)
{
    struct json end = {0};
    text_add(&end.text, "\n],");
    json_unsigned(&end, "dispatches_seen", dispatches_seen);
    json_string(&end, "incomplete", incomplete);
    text_add(&end.text, "}\n");

    struct path path = path_in(folder, JOURNAL_NAME);
    struct input journal = {0};
    size_t whole = 0;
    if (open_journal(task, path.text, &journal, &whole) &&
        write_manifest(task, folder, journal.bytes, whole, &end.text))
        unlink(path.text);
    input_close(&journal);
    text_free(&end.text);
    return task_running(task);
}
