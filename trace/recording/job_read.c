/* Makes a job of its JSON. A manifest may come from anyone, so every number is checked before a driver or
 * an index sees it. After an error the readers return a value that is within bounds, and the parsing runs on
 * to the end of the job; the task keeps the first error. */
#include "trace/recording/job_read.h"

enum {
    MAX_BINDING = 1 << 16,
    MAX_ARRAY = 1 << 10,
    MAX_GROUP_SIZE = 1 << 16,
    MAX_SUBGROUP_SIZE = 128,
    MAX_EXTENT = 1 << 20,
    MAX_LEVELS = 32,
    MAX_LAYERS = 1 << 16,
    MAX_SWIZZLE = 6, /* VK_COMPONENT_SWIZZLE_A */
    CUBE_FACES = 6,
};
#define MAX_REGION_BYTES (UINT64_C(1) << 36)

/* ---- Members ---- */

static const cJSON *member(const cJSON *object, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

static bool fail_member(struct task *task, const char *key, const char *expected)
{
    return task_fail(task, GPUTRACE_E_CORRUPT, "\"%s\" must be %s", key, expected);
}

/* `key` is only for the message. */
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
    return whole_number(task, member(object, key), key, least, most);
}

static uint32_t read_u32(struct task *task, const cJSON *object, const char *key, uint32_t least,
                         uint32_t most)
{
    return (uint32_t)read_u64(task, object, key, least, most);
}

static const cJSON *read_list(struct task *task, const cJSON *object, const char *key, int most)
{
    const cJSON *list = member(object, key);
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

/* Fills the array `words` from a member. */
#define READ_WORDS(task, object, key, words, most)                                                           \
    read_words(task, member(object, key), key, words, COUNT_OF(words), most)

static void read_hash(struct task *task, const cJSON *object, const char *key, struct blob *blob)
{
    const char *hash = metadata_string(object, key);
    if (hash && strlen(hash) == HASH_DIGITS && strspn(hash, "0123456789abcdef") == HASH_DIGITS)
        memcpy(blob->hash, hash, sizeof blob->hash);
    else
        fail_member(task, key, "a blob's hash of 32 hex digits, never a path");
}

static uint32_t read_format(struct task *task, const cJSON *object)
{
    uint32_t format = read_u32(task, object, "format", 1, INT32_MAX);
    if (!texel_of(format).bytes)
        fail_member(task, "format", "an uncompressed VkFormat of colour or of depth");
    return format;
}

/* ---- Regions ---- */

static bool image_is_consistent(const struct image_shape *image, uint64_t size)
{
    for (uint32_t axis = 0; axis < 3; axis++) {
        bool has_axis = axis < image->dimensions;
        if (image->extent[axis] == 0 || (!has_axis && image->extent[axis] != 1))
            return false;
    }
    uint32_t longest = MAX(MAX(image->extent[0], image->extent[1]), image->extent[2]);
    uint32_t longest_in_last_level = longest >> (image->levels - 1);
    return longest_in_last_level > 0 && level_offset(image, image->levels) == size;
}

static void read_image(struct task *task, const cJSON *object, struct region *region)
{
    struct image_shape *image = &region->image;
    image->format = read_format(task, object);
    image->dimensions = read_u32(task, object, "dimensions", 1, 3);
    READ_WORDS(task, object, "extent", image->extent, MAX_EXTENT);
    image->levels = read_u32(task, object, "levels", 1, MAX_LEVELS);
    image->layers = read_u32(task, object, "layers", 1, image->dimensions == 3 ? 1 : MAX_LAYERS);
    if (!image_is_consistent(image, region->size))
        fail_member(task, "extent", "in keeping with the image's size, levels and dimensions");
}

static uint64_t read_address(struct task *task, const cJSON *object, uint64_t size)
{
    const char *text = metadata_string(object, "address");
    size_t digits = text && starts_with(text, "0x") ? strspn(text + 2, "0123456789abcdef") : 0;
    uint64_t address = digits > 0 && digits <= 16 && !text[2 + digits] ? strtoull(text, NULL, 16) : 0;
    if (address == 0 || address > UINT64_MAX - size)
        fail_member(task, "address", "a device address in hex, such as \"0x7f0010\"");
    return address;
}

static struct region read_region(struct task *task, const cJSON *object)
{
    struct region region = {.size = read_u64(task, object, "size", 1, MAX_REGION_BYTES)};
    read_hash(task, object, "before", &region.at[BEFORE]);
    if (!cJSON_IsNull(member(object, "after")))
        read_hash(task, object, "after", &region.at[AFTER]);
    if (cJSON_HasObjectItem(object, "format"))
        read_image(task, object, &region);
    else if (cJSON_HasObjectItem(object, "address"))
        region.address = read_address(task, object, region.size);
    return region;
}

/* ---- Bindings ---- */

static void read_sampler(struct task *task, const cJSON *object, struct resource *resource)
{
    /* The greatest value of each member of VkSamplerCreateInfo. A float may have any bits. */
    static const uint32_t greatest[SAMPLER_WORDS] = {
        0,          /* flags */
        1,          /* magFilter */
        1,          /* minFilter */
        1,          /* mipmapMode */
        4,          /* addressModeU */
        4,          /* addressModeV */
        4,          /* addressModeW */
        UINT32_MAX, /* mipLodBias */
        1,          /* anisotropyEnable */
        UINT32_MAX, /* maxAnisotropy */
        1,          /* compareEnable */
        7,          /* compareOp */
        UINT32_MAX, /* minLod */
        UINT32_MAX, /* maxLod */
        5,          /* borderColor */
        1,          /* unnormalizedCoordinates */
    };
    READ_WORDS(task, object, "sampler", resource->sampler, UINT32_MAX);
    for (size_t i = 0; i < SAMPLER_WORDS; i++)
        if (resource->sampler[i] > greatest[i])
            fail_member(task, "sampler", "a sampler of core Vulkan");
}

/* By VkImageViewType. */
static const struct view_type {
    uint32_t dimensions;
    bool is_array, is_cube;
} view_types[] = {
    {.dimensions = 1},
    {.dimensions = 2},
    {.dimensions = 3},
    {.dimensions = 2, .is_cube = true},
    {.dimensions = 1, .is_array = true},
    {.dimensions = 2, .is_array = true},
    {.dimensions = 2, .is_array = true, .is_cube = true},
};

static bool view_fits_image(const struct resource *resource, const struct region *region)
{
    const struct view_type *view = &view_types[resource->view_type];
    const struct image_shape *image = &region->image;
    if (view->dimensions != image->dimensions || resource->range != region->size)
        return false;
    if (texel_of(resource->format).bytes != texel_of(image->format).bytes)
        return false;
    if (resource->format != image->format &&
        (format_is_depth(resource->format) || format_is_depth(image->format)))
        return false;
    if (view->is_cube)
        return image->layers % CUBE_FACES == 0 && image->extent[0] == image->extent[1];
    return view->is_array || image->layers == 1;
}

/* Reads how the resource sees its region: the format of its texels, and the view of an image. */
static void read_view(struct task *task, const cJSON *object, const struct region *region,
                      struct resource *resource)
{
    bool region_is_image = region->image.format != 0;
    if (resource_is_image(resource->type) || resource_is_texel_buffer(resource->type))
        resource->format = read_format(task, object);
    if (resource_is_image(resource->type) != region_is_image)
        fail_member(task, "region", "an image for an image's binding, and memory for a buffer's");
    if (!region_is_image)
        return;

    resource->view_type = read_u32(task, object, "view_type", 0, COUNT_OF(view_types) - 1);
    READ_WORDS(task, object, "swizzle", resource->swizzle, MAX_SWIZZLE);
    if (!view_fits_image(resource, region))
        fail_member(task, "view_type", "in keeping with its image, as must its format and range");
}

static void read_memory(struct task *task, const cJSON *object, const struct job *job,
                        struct resource *resource)
{
    resource_set_scalar(resource, metadata_string(object, "scalar"));
    resource->reads = cJSON_IsTrue(member(object, "reads"));
    resource->writes = cJSON_IsTrue(member(object, "writes"));
    resource->region = read_u32(task, object, "region", 0, MAX_JOB_ITEMS);
    if (resource->region >= job->regions.count) {
        fail_member(task, "region", "one of the dispatch's regions");
        return;
    }

    const struct region *region = &job->regions.items[resource->region];
    resource->offset = read_u64(task, object, "offset", 0, region->size - 1);
    resource->range = read_u64(task, object, "range", 1, region->size - resource->offset);
    read_view(task, object, region, resource);
}

static enum resource_type read_resource_type(struct task *task, const cJSON *object)
{
    const char *name = metadata_string(object, "type");
    for (enum resource_type type = 0; name && type < RESOURCE_TYPES; type++)
        if (strcmp(name, resource_type_names[type]) == 0)
            return type;
    fail_member(task, "type", "a kind of descriptor, such as storage_buffer");
    return RESOURCE_STORAGE;
}

static bool may_follow(const struct resource *resource, const struct resource *previous)
{
    if (resource->set != previous->set)
        return resource->set > previous->set;
    if (resource->binding != previous->binding)
        return resource->binding > previous->binding;
    return resource->element > previous->element && resource->type == previous->type &&
           resource->count == previous->count;
}

static struct resource read_resource(struct task *task, const cJSON *object, const struct job *job)
{
    const char *name = metadata_string(object, "name");
    struct resource resource = {.region = NO_REGION};
    resource.type = read_resource_type(task, object);
    if (resource.type == RESOURCE_ADDRESSED)
        resource.set = read_u32(task, object, "set", ADDRESSED_SET, ADDRESSED_SET);
    else
        resource.set = read_u32(task, object, "set", 0, MAX_SETS - 1);
    resource.binding = read_u32(task, object, "binding", 0, MAX_BINDING);
    resource.count = read_u32(task, object, "count", 1, MAX_ARRAY);
    resource.element = read_u32(task, object, "element", 0, resource.count - 1);
    snprintf(resource.name, sizeof resource.name, "%s", name ? name : "");

    if (resource_has_sampler(resource.type))
        read_sampler(task, object, &resource);
    if (resource.type != RESOURCE_SAMPLER)
        read_memory(task, object, job, &resource);
    if (job->resources.count > 0 && !may_follow(&resource, LIST_LAST(&job->resources)))
        fail_member(task, "bindings", "in order, each once, and alike within an array");
    return resource;
}

/* ---- Jobs ---- */

/* Names that this release does not know are ignored. */
static unsigned read_robustness(struct task *task, const cJSON *object)
{
    if (!member(object, "robustness"))
        return DEFAULT_ROBUSTNESS;

    unsigned robustness = 0;
    const cJSON *item;
    const cJSON *names = read_list(task, object, "robustness", MAX_JOB_ITEMS);
    cJSON_ArrayForEach (item, names)
        for (size_t bit = 0; bit < COUNT_OF(robustness_names); bit++)
            if (cJSON_IsString(item) && strcmp(item->valuestring, robustness_names[bit]) == 0)
                robustness |= 1u << bit;
    return robustness;
}

static void read_kernel_and_grid(struct task *task, const cJSON *object, struct job *job)
{
    read_hash(task, object, "spirv", &job->spirv);
    job->spirv_size = read_u64(task, object, "spirv_size", 1, INT32_MAX);
    READ_WORDS(task, object, "groups", job->groups, UINT32_MAX);
    READ_WORDS(task, object, "base_group", job->base, UINT32_MAX);
    READ_WORDS(task, object, "group_size", job->group_size, MAX_GROUP_SIZE);
    job->subgroup_size = read_u32(task, object, "subgroup_size", 0, MAX_SUBGROUP_SIZE);
    job->full_subgroups = cJSON_IsTrue(member(object, "full_subgroups"));
    job->robustness = read_robustness(task, object);
}

static void read_constants(struct task *task, const cJSON *object, struct job *job)
{
    const cJSON *item;
    const cJSON *push = read_list(task, object, "push", MAX_PUSH_WORDS);
    cJSON_ArrayForEach (item, push) {
        uint32_t word = (uint32_t)whole_number(task, item, "push", 0, UINT32_MAX);
        (void)LIST_PUSH(task, &job->push, word);
    }

    const cJSON *specialisations = read_list(task, object, "spec", MAX_JOB_ITEMS);
    cJSON_ArrayForEach (item, specialisations) {
        enum { ID, LOW_BITS, HIGH_BITS, WORDS };
        uint32_t words[WORDS];
        read_words(task, item, "spec", words, WORDS, UINT32_MAX);
        struct specialisation constant = {
            .id = words[ID],
            .value.bits = (uint64_t)words[HIGH_BITS] << 32 | words[LOW_BITS],
        };
        (void)LIST_PUSH(task, &job->constants, constant);
    }
}

static void read_regions_and_bindings(struct task *task, const cJSON *object, struct job *job)
{
    const cJSON *item;
    const cJSON *regions = read_list(task, object, "regions", MAX_JOB_ITEMS);
    cJSON_ArrayForEach (item, regions) {
        struct region region = read_region(task, item);
        (void)LIST_PUSH(task, &job->regions, region);
    }

    const cJSON *bindings = read_list(task, object, "bindings", MAX_JOB_ITEMS);
    cJSON_ArrayForEach (item, bindings) {
        struct resource resource = read_resource(task, item, job);
        (void)LIST_PUSH(task, &job->resources, resource);
    }
}

/* Memory that no resource covers would be neither verified nor compared. */
static void check_addressed_resources(struct task *task, const struct job *job)
{
    size_t unlisted = 0;
    for (size_t i = 0; i < job->regions.count; i++)
        unlisted += job->regions.items[i].address != 0;

    const struct resource *previous = NULL;
    bool all_fit = true;
    FOR_EACH_RESOURCE (resource, job) {
        if (resource->type != RESOURCE_ADDRESSED)
            continue;
        const struct region *region = &job->regions.items[resource->region];
        if (!region->address || resource->range != region->size ||
            (previous && previous->region >= resource->region))
            all_fit = false;
        previous = resource;
        unlisted--;
    }
    if (!all_fit || unlisted != 0)
        fail_member(task, "bindings", "a list with one device_address for each region that has an address");
}

bool job_read_json(struct task *task, const cJSON *object, struct job *job)
{
    job->number = read_u32(task, object, "dispatch", 0, UINT32_MAX);
    if (metadata_copy_string(task, object, "kernel", &job->kernel) && !job->kernel)
        fail_member(task, "kernel", "a name");
    metadata_copy_string(task, object, "device", &job->device);
    metadata_copy_string(task, object, "labels", &job->labels);
    metadata_copy_string(task, object, "finding", &job->finding);
    metadata_copy_string(task, object, "entry_point", &job->entry_point);

    if (metadata_copy_string(task, object, "skipped", &job->skipped) && !job->skipped) {
        read_kernel_and_grid(task, object, job);
        read_constants(task, object, job);
        read_regions_and_bindings(task, object, job);
        if (task_running(task))
            check_addressed_resources(task, job);
    }
    if (!task_running(task))
        return task_blame(task, brief("dispatch %" PRIu32, job->number).text);
    return true;
}
