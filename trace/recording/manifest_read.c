/* A manifest may come from anyone, so every number is checked before a driver or an index sees it. */
#include "trace/base/input.h"
#include "trace/base/wording.h"
#include "trace/model/metadata.h"
#include "trace/recording/recording.h"

#include <sys/stat.h>

enum { MAX_ARRAY = 1 << 10, MAX_BINDING = 1 << 16, MAX_LEVELS = 32, MAX_ITEMS = 1 << 12 };
#define MAX_REGION_BYTES (UINT64_C(1) << 36)

static bool fail_member(struct task *task, const char *key, const char *expected)
{
    return task_fail(task, GPUTRACE_E_CORRUPT, "\"%s\" must be %s", key, expected);
}

static uint64_t whole_number(struct task *task, const cJSON *item, const char *key, uint64_t least,
                             uint64_t most)
{
    double x = cJSON_GetNumberValue(item);
    if (x >= (double)least && x <= (double)most && x == (double)(uint64_t)x)
        return (uint64_t)x;
    fail_member(task, key, brief("a whole number from %" PRIu64 " to %" PRIu64, least, most).text);
    return least;
}

static uint64_t read_u64(struct task *task, const cJSON *object, const char *key, uint64_t least,
                         uint64_t most)
{
    return whole_number(task, cJSON_GetObjectItemCaseSensitive(object, key), key, least, most);
}

static uint32_t read_u32(struct task *task, const cJSON *object, const char *key, uint32_t least,
                         uint32_t most)
{
    return (uint32_t)read_u64(task, object, key, least, most);
}

static const cJSON *read_list(struct task *task, const cJSON *object, const char *key, int most)
{
    const cJSON *list = cJSON_GetObjectItemCaseSensitive(object, key);
    if (cJSON_IsArray(list) && cJSON_GetArraySize(list) <= most)
        return list;
    fail_member(task, key, brief("a list of at most %d items", most).text);
    return NULL;
}

static void read_words(struct task *task, const cJSON *list, const char *key, uint32_t *words, int count,
                       uint32_t most)
{
    if (!cJSON_IsArray(list) || cJSON_GetArraySize(list) != count)
        fail_member(task, key, brief("a list of %d numbers", count).text);
    for (int i = 0; i < count; i++)
        words[i] = (uint32_t)whole_number(task, cJSON_GetArrayItem(list, i), key, 0, most);
}

#define READ_WORDS(task, object, key, words, most)                                                           \
    read_words(task, cJSON_GetObjectItemCaseSensitive(object, key), key, words, COUNT_OF(words), most)

static void read_hash(struct task *task, const cJSON *object, const char *key, struct blob *blob)
{
    const char *hash = metadata_string(object, key);
    if (hash && strlen(hash) == HASH_DIGITS && strspn(hash, "0123456789abcdef") == HASH_DIGITS)
        memcpy(blob->hash, hash, sizeof blob->hash);
    else
        fail_member(task, key, "a blob's hash of 32 hex digits, never a path");
}

/* ---- Regions ---- */

static uint32_t read_format(struct task *task, const cJSON *object)
{
    uint32_t format = read_u32(task, object, "format", 1, INT32_MAX);
    if (!texel_of(format).bytes)
        fail_member(task, "format", "an uncompressed colour VkFormat");
    return format;
}

static void read_image(struct task *task, const cJSON *object, struct region *region)
{
    struct image_shape *image = &region->image;
    image->format = read_format(task, object);
    image->dimensions = read_u32(task, object, "dimensions", 1, 3);
    READ_WORDS(task, object, "extent", image->extent, 1 << 20);
    uint32_t longest = MAX(MAX(image->extent[0], image->extent[1]), image->extent[2]);
    image->levels = read_u32(task, object, "levels", 1, MAX_LEVELS);
    image->layers = read_u32(task, object, "layers", 1, image->dimensions == 3 ? 1 : 1 << 16);
    bool fits = longest >> (image->levels - 1) && level_offset(image, image->levels) == region->size;
    for (uint32_t axis = 0; axis < 3; axis++)
        fits &= axis < image->dimensions ? image->extent[axis] > 0 : image->extent[axis] == 1;
    if (!fits)
        fail_member(task, "extent", "in keeping with the image's size, levels and dimensions");
}

static struct region read_region(struct task *task, const cJSON *object)
{
    struct region region = {.size = read_u64(task, object, "size", 1, MAX_REGION_BYTES)};
    read_hash(task, object, "before", &region.at[BEFORE]);
    if (!cJSON_IsNull(cJSON_GetObjectItemCaseSensitive(object, "after")))
        read_hash(task, object, "after", &region.at[AFTER]);
    if (cJSON_HasObjectItem(object, "format"))
        read_image(task, object, &region);
    return region;
}

/* ---- Bindings ---- */

static void read_sampler(struct task *task, const cJSON *object, struct resource *resource)
{
    /* The greatest value of each enumeration or flag; the others are floats. */
    static const uint32_t limits[SAMPLER_WORDS] = {0, 1, 1, 1, 4, 4, 4, ~0u, 1, ~0u, 1, 7, ~0u, ~0u, 5, 1};
    READ_WORDS(task, object, "sampler", resource->sampler, UINT32_MAX);
    for (size_t i = 0; i < SAMPLER_WORDS; i++)
        if (resource->sampler[i] > limits[i])
            fail_member(task, "sampler", "a sampler of core Vulkan");
}

static void read_view(struct task *task, const cJSON *object, const struct region *region,
                      struct resource *resource)
{
    static const uint32_t dimensions[] = {1, 2, 3, 2, 1, 2, 2}; /* by VkImageViewType */
    const struct image_shape *image = &region->image;
    if (resource->type < RESOURCE_UNIFORM)
        resource->format = read_format(task, object);
    if (resource_is_image(resource->type) != (image->format != 0))
        fail_member(task, "region", "an image for an image's binding, and memory for a buffer's");
    if (!image->format)
        return;
    resource->view_type = read_u32(task, object, "view_type", 0, COUNT_OF(dimensions) - 1);
    READ_WORDS(task, object, "swizzle", resource->swizzle, 6);
    bool is_cube = resource->view_type % 3 == 0 && resource->view_type;
    if (dimensions[resource->view_type] != image->dimensions ||
        texel_of(resource->format).bytes != texel_of(image->format).bytes ||
        (is_cube ? image->layers % 6 || image->extent[0] != image->extent[1]
                 : resource->view_type < 3 && image->layers > 1) ||
        resource->range != region->size)
        fail_member(task, "view_type", "in keeping with its image, as must its format and range");
}

static void read_range(struct task *task, const cJSON *object, const struct job *job,
                       struct resource *resource)
{
    const char *scalar = metadata_string(object, "scalar");
    for (enum type type = TYPE_BOOL; scalar && type < TYPE_COUNT; type++)
        resource->scalar = strcmp(scalar, type_infos[type].name) == 0 ? type : resource->scalar;
    resource->reads = cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(object, "reads"));
    resource->writes = cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(object, "writes"));
    resource->region = read_u32(task, object, "region", 0, MAX_ITEMS);
    if (resource->region >= job->regions.count) {
        fail_member(task, "region", "one of the dispatch's regions");
        return;
    }
    const struct region *region = &job->regions.items[resource->region];
    resource->offset = read_u64(task, object, "offset", 0, region->size - 1);
    resource->range = read_u64(task, object, "range", 1, region->size - resource->offset);
    read_view(task, object, region, resource);
}

static struct resource read_resource(struct task *task, const cJSON *object, const struct job *job)
{
    const char *type = metadata_string(object, "type"), *name = metadata_string(object, "name");
    struct resource resource = {.region = NO_REGION};
    resource.set = read_u32(task, object, "set", 0, MAX_SETS - 1);
    resource.binding = read_u32(task, object, "binding", 0, MAX_BINDING);
    resource.count = read_u32(task, object, "count", 1, MAX_ARRAY);
    resource.element = read_u32(task, object, "element", 0, resource.count - 1);
    snprintf(resource.name, sizeof resource.name, "%s", name ? name : "");
    while (resource.type < RESOURCE_STORAGE &&
           !(type && strcmp(type, resource_type_names[resource.type]) == 0))
        resource.type++;
    if (!type || strcmp(type, resource_type_names[resource.type]) != 0)
        fail_member(task, "type", "a kind of descriptor, such as storage_buffer");
    if (resource.type <= RESOURCE_COMBINED)
        read_sampler(task, object, &resource);
    if (resource.type != RESOURCE_SAMPLER)
        read_range(task, object, job, &resource);
    const struct resource *last = job->resources.count ? LIST_LAST(&job->resources) : NULL;
    int order = !last ? 1
                      : compare_u64((uint64_t)resource.set << 32 | resource.binding,
                                    (uint64_t)last->set << 32 | last->binding);
    if (order < 0 || (order == 0 && (resource.element <= last->element || resource.type != last->type ||
                                     resource.count != last->count)))
        fail_member(task, "bindings", "in order, each once, and alike within an array");
    return resource;
}

/* ---- Dispatches ---- */

static void read_launch(struct task *task, const cJSON *object, struct job *job)
{
    const cJSON *item, *list;
    read_hash(task, object, "spirv", &job->spirv);
    job->spirv_size = read_u64(task, object, "spirv_size", 1, INT32_MAX);
    READ_WORDS(task, object, "groups", job->groups, UINT32_MAX);
    READ_WORDS(task, object, "base_group", job->base, UINT32_MAX);
    READ_WORDS(task, object, "group_size", job->group_size, 1 << 16);
    job->subgroup_size = read_u32(task, object, "subgroup_size", 0, 128);
    job->full_subgroups = cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(object, "full_subgroups"));
    list = read_list(task, object, "push", MAX_PUSH_WORDS);
    cJSON_ArrayForEach (item, list)
        (void)LIST_PUSH(task, &job->push, (uint32_t)whole_number(task, item, "push", 0, UINT32_MAX));
    list = read_list(task, object, "spec", MAX_ITEMS);
    cJSON_ArrayForEach (item, list) {
        uint32_t words[3];
        read_words(task, item, "spec", words, 3, UINT32_MAX);
        (void)LIST_PUSH(task, &job->constants,
                        (struct specialisation){words[0], .value.bits = (uint64_t)words[2] << 32 | words[1]});
    }
    list = read_list(task, object, "regions", MAX_ITEMS);
    cJSON_ArrayForEach (item, list) {
        struct region region = read_region(task, item);
        (void)LIST_PUSH(task, &job->regions, region);
    }
    list = read_list(task, object, "bindings", MAX_ITEMS);
    cJSON_ArrayForEach (item, list) {
        struct resource resource = read_resource(task, item, job);
        (void)LIST_PUSH(task, &job->resources, resource);
    }
}

static bool read_job(struct task *task, const cJSON *object, struct job *job)
{
    job->number = read_u32(task, object, "dispatch", 0, UINT32_MAX);
    if (metadata_copy_string(task, object, "kernel", &job->kernel) && !job->kernel)
        fail_member(task, "kernel", "a name");
    metadata_copy_string(task, object, "device", &job->device);
    metadata_copy_string(task, object, "labels", &job->labels);
    metadata_copy_string(task, object, "finding", &job->finding);
    metadata_copy_string(task, object, "entry_point", &job->entry_point);
    if (metadata_copy_string(task, object, "skipped", &job->skipped) && !job->skipped)
        read_launch(task, object, job);
    return task_running(task) || task_blame(task, brief("dispatch %" PRIu32, job->number).text);
}

static int compare_jobs(const void *a, const void *b)
{
    return compare_u64(((const struct job *)a)->number, ((const struct job *)b)->number);
}

bool manifest_parse(struct task *task, const char *text, struct recording *recording)
{
    cJSON *root = metadata_parse(task, text, strlen(text));
    const char *format = root ? metadata_string(root, "format") : NULL;
    if (!format || strcmp(format, MANIFEST_FORMAT) != 0)
        fail_member(task, "format", "\"" MANIFEST_FORMAT "\"");
    if (read_u32(task, root, "version", 1, UINT32_MAX) > RECORDING_VERSION)
        task_fail(task, GPUTRACE_E_VERSION, "its version is newer than this release's %d: upgrade gputrace",
                  RECORDING_VERSION);
    const cJSON *item, *list = read_list(task, root, "dispatches", INT32_MAX);
    cJSON_ArrayForEach (item, list)
        if (task_running(task) && LIST_PUSH(task, &recording->jobs, (struct job){0}))
            read_job(task, item, LIST_LAST(&recording->jobs));
    LIST_SORT(&recording->jobs, compare_jobs);
    for (size_t i = 1; i < recording->jobs.count; i++)
        if (recording->jobs.items[i].number == recording->jobs.items[i - 1].number)
            fail_member(task, "dispatch", "a different number in each");
    if (task_running(task) && metadata_u32(root, "dispatches_seen", &recording->dispatches_seen))
        metadata_copy_string(task, root, "incomplete", &recording->incomplete);
    else
        recording->incomplete = copy_string(task, "the recording was stopped, or is still going on");
    cJSON_Delete(root);
    return task_running(task);
}

bool recording_open(struct task *task, const char *folder, struct recording *recording)
{
    struct path path = path_in(folder, MANIFEST_NAME);
    struct stat status;
    *recording = (struct recording){.folder = folder};
    if (stat(path.text, &status) != 0 || !S_ISREG(status.st_mode))
        return task_fail(
            task, GPUTRACE_E_INVALID, "%.300s is not a recording: %s. `gputrace record` makes one", folder,
            is_folder(folder) ? "it is a folder with no " MANIFEST_NAME : "there is no such folder");
    char *text = read_text_file(task, path.text);
    bool ok = text && (manifest_parse(task, text, recording) || task_blame(task, path.text));
    free(text);
    return ok;
}

void recording_free(struct recording *recording)
{
    for (size_t i = 0; i < recording->jobs.count; i++) {
        job_unload(&recording->jobs.items[i]);
        job_free(&recording->jobs.items[i]);
    }
    free(recording->jobs.items);
    free(recording->incomplete);
    *recording = (struct recording){0};
}

struct job *recording_job(struct task *task, const struct recording *recording, uint64_t number)
{
    enum { LISTED = 12 };
    char known[200] = "";
    for (size_t i = 0; i < recording->jobs.count; i++) {
        struct job *job = &recording->jobs.items[i];
        bool wanted = job->number == number || (number == ANY_JOB && recording->jobs.count == 1);
        if (wanted && job->skipped)
            task_fail(task, GPUTRACE_E_INVALID, "dispatch %" PRIu32 " could not be recorded: %.300s",
                      job->number, job->skipped);
        if (wanted)
            return job->skipped ? NULL : job;
        if (i <= LISTED)
            append_to(known, sizeof known, "%s%s", i ? ", " : "",
                      i < LISTED ? brief_unsigned(job->number).text : "...");
    }
    task_fail(task, GPUTRACE_E_INVALID, "%s. The recording has %s",
              number == ANY_JOB ? brief("say which dispatch, %s", phrase(PHRASE_GIVE_DISPATCH)).text
                                : brief("dispatch %" PRIu64 " was not recorded", number).text,
              *known ? known : "none");
    return NULL;
}
