/* A dispatch's footprint is where in memory each of its descriptors leads. From that, its host makes the
 * table that the kernel's watch reads: see gpu/spirv/runtime/interface.h. */
#pragma once

#include "gpu/spirv/runtime/access_plan.h"
#include "trace/recording/image_shape.h"

/* A stretch of memory. In an image, a position has the layer or z in its high word, and then y and x. */
struct stretch {
    uint64_t space; /* tells one allocation, or one level of an image, from another */
    uint64_t start, size;
};

static inline bool stretches_overlap(const struct stretch *a, const struct stretch *b)
{
    return a->space == b->space && a->start < b->start + b->size && b->start < a->start + a->size;
}

/* What one descriptor refers to. */
struct target {
    struct stretch stretch; /* its size is 0 if the host does not know it */
    uint32_t texel_bytes;   /* of a texel buffer */
    uint32_t width, height; /* of an image; otherwise 0 */
    uint64_t image;         /* the host's own name for that */
    bool reads, writes, is_sampled;
    bool is_recorded; /* the kernel is to put its accesses in the log */
};

/* Makes it so many layers, or all of the depth, of a level of an image. */
void aim_at_image(struct target *target, uint64_t space, const struct image_shape *shape, uint32_t level,
                  uint32_t first_layer, uint32_t layers);

/* A buffer that device addresses can lead to. */
struct addressed_range {
    uint64_t address;
    struct stretch stretch;
};

struct address_ranges {
    LIST(struct addressed_range) list;
    bool is_complete; /* the table can hold them, so an address outside them is a finding */
};

/* Sorts the ranges, joins those that overlap, and decides whether a table for `capacity` of them will do. */
void settle_ranges(struct address_ranges *ranges, size_t capacity);

/* The words of that part of the table, and the code that fills them. */
static inline uint32_t range_table_words(size_t capacity)
{
    enum { SLOT_WORDS = 4 };
    return (uint32_t)(1 + MAX(capacity, 1)) * SLOT_WORDS;
}

void write_range_table(const struct address_ranges *ranges, uint32_t *words);

struct footprint {
    const struct access_plan *plan;
    struct target *targets; /* by descriptor. That of ADDRESS_DESCRIPTOR has no stretch */
    bool has_unknown_descriptors;
};

/* Starts one in which no descriptor is known. Free `targets`. */
bool footprint_init(struct task *task, const struct access_plan *plan, struct footprint *footprint);

/* Whether two descriptors could lead to the same bytes. `ranges` may be NULL if neither is
 * ADDRESS_DESCRIPTOR. */
bool may_meet(const struct footprint *a, uint32_t in_a, const struct footprint *b, uint32_t in_b,
              const struct address_ranges *ranges);

/* Has those accesses recorded that could race within the dispatch. */
void choose_recorded_targets(struct footprint *footprint, const struct address_ranges *ranges);

/* Fills the first ranges_at() words of the table. */
void write_descriptor_table(const struct footprint *footprint, uint32_t *words);
