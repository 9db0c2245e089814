/* One dispatch with all that it needs to run alone. The numbers that Vulkan defines keep its values, but its
 * headers are not needed to read them. */
#pragma once

#include "trace/base/memory.h"
#include "trace/model/value.h"

enum { MAX_SETS = 32, MAX_PUSH_WORDS = 1024, SAMPLER_WORDS = 16, HASH_DIGITS = 32 };

#define NO_REGION UINT32_MAX

/* A NaN whether it is read as f32, f16 or bf16. */
#define POISON_WORD 0x7FED7FEDu

enum moment { BEFORE, AFTER };

/* Bytes that a recording keeps under their hash. */
struct blob {
    char hash[HASH_DIGITS + 1]; /* "" if there are none */
    const uint8_t *bytes;       /* NULL until they are loaded */
};

/* Its bytes are each level in turn, and in that each layer, tightly packed. */
struct image_shape {
    uint32_t format; /* a VkFormat; 0 for a buffer */
    uint32_t dimensions, extent[3], levels, layers;
};

/* An image, or a stretch of memory in which bindings may overlap. */
struct region {
    uint64_t size;
    struct image_shape image;
    struct blob at[2]; /* by moment. There is none for afterwards unless the kernel can write it */
    uint32_t fill;     /* the word to start with, if there are no bytes */
};

/* As VkDescriptorType. */
enum resource_type {
    RESOURCE_SAMPLER,
    RESOURCE_COMBINED,
    RESOURCE_SAMPLED_IMAGE,
    RESOURCE_STORAGE_IMAGE,
    RESOURCE_UNIFORM_TEXELS,
    RESOURCE_STORAGE_TEXELS,
    RESOURCE_UNIFORM,
    RESOURCE_STORAGE,
    RESOURCE_TYPES
};

/* What one descriptor refers to. */
struct resource {
    uint32_t set, binding, element, count; /* the last two are 0 and 1 unless it is in an array */
    enum resource_type type;
    char name[64];
    enum type scalar; /* TYPE_NONE if it holds several types */
    bool reads, writes;
    uint32_t region;
    uint64_t offset, range;
    uint32_t format, view_type, swizzle[4];
    uint32_t sampler[SAMPLER_WORDS]; /* a VkSamplerCreateInfo from `flags` on */

    /* Not recorded. */
    bool poisoned;
    const struct array *layout; /* the type and shape that the user gave, or NULL */
};

/* A value for a specialisation constant, as the user typed it or else in `value.bits`. Reflection fills in
 * the rest of `value`. */
struct specialisation {
    uint32_t id;
    const char *text;
    struct scalar value;
};

typedef LIST(struct specialisation) specialisation_list;

struct job {
    uint32_t number;
    char *kernel, *device, *labels; /* the last two may be NULL */
    char *skipped;                  /* why there is nothing more, or NULL */
    char *finding;                  /* what --on-finding saw, or NULL */

    struct blob spirv;
    uint64_t spirv_size;
    char *entry_point; /* NULL for the first */
    uint32_t groups[3], base[3], group_size[3];
    uint32_t subgroup_size; /* if the pipeline asked for one */
    bool full_subgroups;
    LIST(uint32_t) push;
    specialisation_list constants;
    LIST(struct region) regions;
    LIST(struct resource) resources;
};

#define FOR_EACH_RESOURCE(at, job)                                                                           \
    for (struct resource *at = (job)->resources.items;                                                       \
         at && at < (job)->resources.items + (job)->resources.count; at++)

/* Not its blobs' bytes. */
void job_free(struct job *job);

extern const char *const resource_type_names[RESOURCE_TYPES];

static inline bool resource_is_image(enum resource_type type)
{
    return type >= RESOURCE_COMBINED && type <= RESOURCE_STORAGE_IMAGE;
}

/* "2", "1:2" or "1:2[3]", as the command line takes it. */
struct brief resource_id(const struct resource *resource);
/* "binding 2 (out)" */
struct brief resource_text(const struct resource *resource);
/* By its id or its name. Fails with a list of them. */
struct resource *find_resource(struct task *task, const struct job *job, const char *wanted);

struct array;
/* Its type and shape, with no data. */
struct array resource_layout(const struct job *job, const struct resource *resource);
/* "f32[60,64]" must fit in it. */
bool parse_layout(struct task *task, const struct resource *resource, const char *text, struct array *layout);

static inline const uint8_t *region_bytes(const struct region *region, enum moment moment)
{
    return region->at[region->at[AFTER].bytes ? moment : BEFORE].bytes;
}

/* ---- image_shape.c ---- */

struct texel {
    uint8_t bytes; /* 0 for a format that cannot be recorded */
    enum type scalar;
};

struct texel texel_of(uint32_t format);
/* Where a level starts; for one past the last, the size of all. UINT64_MAX if that is absurd. */
uint64_t level_offset(const struct image_shape *image, uint32_t level);

static inline uint32_t level_extent(const struct image_shape *image, uint32_t level, int axis)
{
    return MAX(image->extent[axis] >> level, 1);
}
