/* A job is one dispatch with all that it needs to run alone: its kernel, grid and constants, its memory as
 * regions, and the resources through which the kernel sees them. A recording is a list of jobs, and `run`
 * makes one from its options. The numbers that Vulkan defines keep its values, but its headers are not needed
 * to read them. */
#pragma once

#include "trace/base/memory.h"
#include "trace/model/value.h"
#include "trace/recording/image_shape.h"

enum { MAX_SETS = 32, MAX_PUSH_WORDS = 1024, SAMPLER_WORDS = 16, HASH_DIGITS = 32 };

/* The most regions, resources or constants that one job may have. */
enum { MAX_JOB_ITEMS = 1 << 12 };

#define NO_REGION UINT32_MAX

/* What an output is filled with, to show which elements a kernel leaves unwritten. It is a NaN whether it is
 * read as f32, f16 or bf16. */
#define POISON_WORD 0x7FED7FEDu

/* Before the dispatch, or after it. */
enum moment { BEFORE, AFTER, MOMENTS };

/* Bytes that a recording keeps in a file named after their hash. */
struct blob {
    char hash[HASH_DIGITS + 1]; /* "" if there are none */
    const uint8_t *bytes;       /* NULL until they are loaded */
};

/* An image, or a stretch of memory in which bindings may overlap. */
struct region {
    uint64_t size;
    struct image_shape image; /* its format is 0 unless the region is an image */
    struct blob at[MOMENTS];  /* there is none for afterwards unless the kernel can write the region */
    uint32_t fill;            /* the word that it starts full of, if it has no bytes */
    uint64_t address;         /* the device address that its first byte had, or 0 if no pointer leads to it */
};

/* Whether a recorded dispatch left other bytes in the region than it found there. */
static inline bool region_changed(const struct region *region)
{
    return *region->at[AFTER].hash && strcmp(region->at[BEFORE].hash, region->at[AFTER].hash) != 0;
}

/* What a kernel does through device addresses. */
struct address_use {
    bool reads, writes;
    enum type element; /* TYPE_NONE unless all that it writes, and all but the pointers that it reads, has one
                          type */
};

static inline bool uses_addresses(struct address_use use)
{
    return use.reads || use.writes;
}

/* What the program asked to happen when an access is out of bounds. They are combined as bits. */
enum robustness {
    ROBUST_BUFFERS = 1,   /* robustBufferAccess */
    ROBUST_BUFFERS_2 = 2, /* robustBufferAccess2 */
    ROBUST_IMAGES = 4,    /* robustImageAccess */
    ROBUST_IMAGES_2 = 8,  /* robustImageAccess2 */

    /* For `run`, and for a recording that does not say. */
    DEFAULT_ROBUSTNESS = ROBUST_BUFFERS | ROBUST_IMAGES,
};

/* As a manifest spells them, from the lowest bit up. */
extern const char *const robustness_names[4];

/* Those of descriptors have the values of VkDescriptorType. */
enum resource_type {
    RESOURCE_SAMPLER,
    RESOURCE_COMBINED,
    RESOURCE_SAMPLED_IMAGE,
    RESOURCE_STORAGE_IMAGE,
    RESOURCE_UNIFORM_TEXELS,
    RESOURCE_STORAGE_TEXELS,
    RESOURCE_UNIFORM,
    RESOURCE_STORAGE,
    RESOURCE_ADDRESSED, /* a whole region that the kernel can reach through device addresses */
    RESOURCE_TYPES,
    DESCRIPTOR_TYPES = RESOURCE_ADDRESSED
};

/* The set of every RESOURCE_ADDRESSED. They are its bindings 0, 1 and so on, in the order of their regions.
 */
enum { ADDRESSED_SET = MAX_SETS };

struct array;

/* What one descriptor refers to, or memory that a device address leads to. */
struct resource {
    uint32_t set, binding;
    uint32_t element, count; /* 0 and 1 unless it is in an array of descriptors */
    enum resource_type type;
    char name[64];    /* in the kernel; may be "" */
    enum type scalar; /* of its elements; TYPE_NONE if it holds several types */
    enum fp8 fp8;     /* if all its elements are such; `scalar` is then TYPE_NONE */
    bool reads, writes;

    uint32_t region;        /* NO_REGION for a sampler */
    uint64_t offset, range; /* in bytes, within the region */

    uint32_t format;                 /* a VkFormat, for an image or a texel buffer; otherwise 0 */
    uint32_t view_type, swizzle[4];  /* for an image */
    uint32_t sampler[SAMPLER_WORDS]; /* the members of a VkSamplerCreateInfo, from `flags` on */

    /* These are not recorded. */
    bool poisoned;
    enum type held_as[MOMENTS]; /* what the kernel loads it as, and stores it as; TYPE_NONE if unknown */
    const struct array *layout; /* the type and shape that the user gave, or NULL */
};

/* A value for a specialisation constant: `text` as the user typed it or, if that is NULL, `value.bits`.
 * Reflection fills in the rest of `value`. */
struct specialisation {
    uint32_t id;
    const char *text;
    struct scalar value;
};

typedef LIST(struct specialisation) specialisation_list;

struct job {
    uint32_t number; /* of the dispatch, in the program that was recorded */
    char *kernel;
    char *device, *labels; /* may be NULL */
    char *finding;         /* what --on-finding saw, or NULL */
    char *skipped;         /* why it could not be recorded, or NULL. If it is set, what follows is empty */

    struct blob spirv;
    uint64_t spirv_size;
    uint64_t instructions_key, opcodes_key; /* not recorded: see code_keys.h */
    char *entry_point;                      /* NULL for the module's first */
    uint32_t groups[3], base[3], group_size[3];
    uint32_t subgroup_size; /* 0 unless the pipeline asked for one */
    bool full_subgroups;
    bool pads_buffers;   /* each is bound up to a whole word. It is not recorded */
    unsigned robustness; /* bits of enum robustness */
    LIST(uint32_t) push;
    specialisation_list constants;
    LIST(struct region) regions;
    LIST(struct resource) resources; /* in order of set, binding and element */
};

#define FOR_EACH_RESOURCE(at, job)                                                                           \
    for (struct resource *at = (job)->resources.items;                                                       \
         at && at < (job)->resources.items + (job)->resources.count; at++)

/* Frees all but the bytes of its blobs: see job_unload(). */
void job_free(struct job *job);

/* Makes a copy that has a list of regions of its own, and borrows all else. Release it with
 * free(copy->regions.items). */
bool job_copy_regions(struct task *task, const struct job *job, struct job *copy);

/* Adds a resource for each region that has an address. Call it once the job has all its other resources. */
bool job_add_addressed_resources(struct task *task, struct job *job, struct address_use use);

/* A hash of the job's instructions and entry point, once set_code_keys() has run. */
uint64_t code_key(const struct job *job);

static inline bool job_has_base(const struct job *job)
{
    return job->base[0] || job->base[1] || job->base[2];
}

/* Returns the bytes of a loaded region. One that the kernel cannot write is the same at both moments. */
static inline const uint8_t *region_bytes(const struct region *region, enum moment moment)
{
    return region->at[AFTER].bytes ? region->at[moment].bytes : region->at[BEFORE].bytes;
}

/* ---- Kinds of resource ---- */

/* As a manifest spells them. */
extern const char *const resource_type_names[RESOURCE_TYPES];

static inline bool resource_has_sampler(enum resource_type type)
{
    return type == RESOURCE_SAMPLER || type == RESOURCE_COMBINED;
}

static inline bool resource_is_image(enum resource_type type)
{
    return type == RESOURCE_COMBINED || type == RESOURCE_SAMPLED_IMAGE || type == RESOURCE_STORAGE_IMAGE;
}

static inline bool resource_is_texel_buffer(enum resource_type type)
{
    return type == RESOURCE_UNIFORM_TEXELS || type == RESOURCE_STORAGE_TEXELS;
}

/* Whether it is a uniform or a storage buffer. */
static inline bool resource_is_plain_buffer(enum resource_type type)
{
    return type == RESOURCE_UNIFORM || type == RESOURCE_STORAGE;
}

/* Whether it is of a kind that a kernel can write. */
static inline bool resource_is_storage(enum resource_type type)
{
    return type == RESOURCE_STORAGE_IMAGE || type == RESOURCE_STORAGE_TEXELS || type == RESOURCE_STORAGE ||
           type == RESOURCE_ADDRESSED;
}

/* Whether all the memory of `inner` is bound as `outer` too. Both must be of one job. */
static inline bool resource_contains(const struct resource *outer, const struct resource *inner)
{
    return outer->region == inner->region && outer->offset <= inner->offset &&
           outer->offset + outer->range >= inner->offset + inner->range;
}

/* ---- Naming resources, and seeing them as arrays ---- */

/* Returns "2", "1:2" or "1:2[3]", which is how a user names it: set, binding and element. Memory behind a
 * device address is "@0", "@1" and so on. */
struct brief resource_id(const struct resource *resource);

/* Returns "binding 2 (out)" or "buffer @1". */
struct brief resource_text(const struct resource *resource);

/* Whether `wanted` is its id or its name. */
bool resource_answers_to(const struct resource *resource, const char *wanted);

/* Finds a resource that has memory, by its id or its name. Fails with a list of those that there are. */
struct resource *find_resource(struct task *task, const struct job *job, const char *wanted);

/* Returns the name of the type that the kernel gives its elements, such as "f32" or "e4m3"; or NULL. */
const char *resource_scalar_name(const struct resource *resource);

/* Takes such a name. One that this release does not know, or NULL, leaves the resource untyped. */
void resource_set_scalar(struct resource *resource, const char *name);

/* Returns its type and shape, with no data. */
struct array resource_layout(const struct job *job, const struct resource *resource);

/* Reads a type and a shape, such as "f32[60,64]", that must fit in the resource. A type alone gives one axis
 * that is as long as fits. */
bool parse_layout(struct task *task, const struct resource *resource, const char *text, struct array *layout);

/* Takes the first of a job's `labels`, or of what is left of them, and moves `rest` past it. */
struct span next_job_label(const char **rest);
