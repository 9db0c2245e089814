#include "trace/base/input.h"
#include "trace/base/output.h"
#include "trace/recording/recording.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#define OPEN_END "\n]}\n" /* of a manifest that may still grow */

/* ---- One job ---- */

static void write_region(struct json *json, const struct region *region)
{
    const struct image_shape *image = &region->image;
    json_open(json, NULL, '{');
    json_unsigned(json, "size", region->size);
    json_string(json, "before", region->at[BEFORE].hash);
    json_string(json, "after", *region->at[AFTER].hash ? region->at[AFTER].hash : NULL);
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
        json_string(json, "scalar", resource->scalar ? type_infos[resource->scalar].name : NULL);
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
        json_words(json, "swizzle", resource->swizzle, 4);
    }
    if (resource->type <= RESOURCE_COMBINED)
        json_words(json, "sampler", resource->sampler, SAMPLER_WORDS);
    json_close(json, '}');
}

static void write_launch(struct json *json, const struct job *job)
{
    json_string(json, "spirv", job->spirv.hash);
    json_unsigned(json, "spirv_size", job->spirv_size);
    json_string(json, "entry_point", job->entry_point);
    json_words(json, "groups", job->groups, 3);
    json_words(json, "base_group", job->base, 3);
    json_words(json, "group_size", job->group_size, 3);
    json_unsigned(json, "subgroup_size", job->subgroup_size);
    json_bool(json, "full_subgroups", job->full_subgroups);
    json_words(json, "push", job->push.items, job->push.count);
    json_open(json, "spec", '[');
    for (size_t i = 0; i < job->constants.count; i++) {
        uint64_t bits = job->constants.items[i].value.bits;
        json_words(json, NULL,
                   (uint32_t[]){job->constants.items[i].id, (uint32_t)bits, (uint32_t)(bits >> 32)}, 3);
    }
    json_close(json, ']');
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
    if (job->skipped)
        json_string(json, "skipped", job->skipped);
    else
        write_launch(json, job);
    json_close(json, '}');
}

/* ---- The folder ---- */

/* Removes the files if asked. */
static size_t count_files(const char *folder, bool remove_blobs)
{
    DIR *listing = opendir(folder);
    size_t count = 0;
    for (const struct dirent *item; listing && (item = readdir(listing));) {
        count += strcmp(item->d_name, ".") != 0 && strcmp(item->d_name, "..") != 0;
        if (remove_blobs && strspn(item->d_name, "0123456789abcdef") == HASH_DIGITS)
            unlinkat(dirfd(listing), item->d_name, 0);
    }
    if (listing)
        closedir(listing);
    return count;
}

bool recording_check_folder(struct task *task, const char *folder)
{
    if (!is_folder(folder) && access(folder, F_OK) == 0)
        return task_fail(task, GPUTRACE_E_INVALID,
                         "%.300s is a file, and a recording is a folder: name another", folder);
    if (!is_folder(folder))
        return (mkdir(folder, 0777) == 0 && rmdir(folder) == 0) ||
               task_fail(task, GPUTRACE_E_IO, "cannot make %.300s: %s", folder, strerror(errno));
    char *manifest = read_text_file(&(struct task){0}, path_in(folder, MANIFEST_NAME).text);
    bool is_ours = manifest && strstr(manifest, "\"" MANIFEST_FORMAT "\"");
    free(manifest);
    if (!is_ours && count_files(folder, false))
        return task_fail(task, GPUTRACE_E_INVALID,
                         "%.300s holds other files: name a new folder, or an old recording to replace",
                         folder);
    return check_writable(task, path_in(folder, MANIFEST_NAME).text);
}

bool recording_create(struct task *task, const char *folder)
{
    struct brief empty = brief("{\"format\":\"%s\",\"version\":%d,\"dispatches\":[" OPEN_END, MANIFEST_FORMAT,
                               RECORDING_VERSION);
    struct path blobs = path_in(folder, "blobs");
    mkdir(folder, 0777);
    if (!write_file(task, path_in(folder, MANIFEST_NAME).text, empty.text, strlen(empty.text)))
        return false;
    struct stat status;
    if (lstat(blobs.text, &status) == 0 && S_ISDIR(status.st_mode))
        count_files(blobs.text, true);
    else if (mkdir(blobs.text, 0777) != 0)
        return task_fail(task, GPUTRACE_E_IO, "cannot make %.300s: %s", blobs.text, strerror(errno));
    return true;
}

/* Puts the two texts in place of its open end. */
static bool extend_manifest(struct task *task, const char *folder, const struct text *jobs, const char *end)
{
    struct path path = path_in(folder, MANIFEST_NAME);
    struct input old;
    struct output output;
    bool opened = input_open(task, path.text, &old);
    size_t kept = old.size - MIN(old.size, strlen(OPEN_END));
    if (opened && (!kept || memcmp(old.bytes + kept, OPEN_END, strlen(OPEN_END)) != 0))
        task_fail(task, GPUTRACE_E_CORRUPT, "something else changed it during the recording");
    if (opened && task_running(task)) {
        if (output_open(task, path.text, &output) && output_write(&output, old.bytes, kept) &&
            output_write(&output, ",", jobs->length && old.bytes[kept - 1] != '[') &&
            output_write(&output, text_string(jobs), jobs->length))
            output_write(&output, end, strlen(end));
        output_close(&output);
    } else {
        task_blame(task, path.text);
    }
    input_close(&old);
    return task_running(task);
}

bool recording_append(struct task *task, const char *folder, const struct json *jobs)
{
    return jobs->text.failed ? task_out_of_memory(task)
                             : extend_manifest(task, folder, &jobs->text, OPEN_END);
}

bool recording_finish(struct task *task, const char *folder, uint32_t dispatches_seen, const char *incomplete)
{
    struct json end = {0};
    text_add(&end.text, "\n],");
    json_unsigned(&end, "dispatches_seen", dispatches_seen);
    json_string(&end, "incomplete", incomplete);
    text_add(&end.text, "}\n");
    bool ok = end.text.failed ? task_out_of_memory(task)
                              : extend_manifest(task, folder, &(struct text){0}, end.text.bytes);
    text_free(&end.text);
    return ok;
}
