/* Compares resources in blocks with memcmp(), and element by element only within a block that differs. */
#include "trace/recording/compare.h"

#include <math.h>

enum { BLOCK_ELEMENTS = 256 };

bool element_is_poison(const uint8_t *bytes, uint64_t range, size_t element_size, uint64_t element)
{
    static const uint32_t poison[2] = {POISON_WORD, POISON_WORD};
    assert(element_size <= sizeof poison);
    if (element_size > 1)
        return memcmp(bytes + element * element_size, poison, element_size) == 0;

    /* A single byte would match by chance too often, so its whole word must. */
    uint64_t word_start = element - element % sizeof(uint32_t);
    return memcmp(bytes + word_start, poison, MIN(sizeof(uint32_t), range - word_start)) == 0;
}

/* ---- One resource ---- */

struct comparer {
    const struct resource *resource;
    const struct comparison *comparison;
    struct array arrays[2];
    size_t element_size;
    struct tolerance tolerance;
    bool needs_equal_bits;
    struct mismatch *mismatch;
};

static bool is_unchanged(const struct comparer *comparer, int side, uint64_t n)
{
    const struct comparison *comparison = comparer->comparison;
    uint64_t offset = n * comparer->element_size;
    return memcmp(comparison->bytes[side] + offset, comparison->initial[side] + offset,
                  comparer->element_size) == 0;
}

static bool is_left_out(const struct comparer *comparer, uint64_t n)
{
    const struct comparison *comparison = comparer->comparison;
    if (comparison->skip_poison &&
        element_is_poison(comparison->bytes[0], comparer->resource->range, comparer->element_size, n))
        return true;
    return comparison->initial[0] && is_unchanged(comparer, 0, n) && is_unchanged(comparer, 1, n);
}

static struct tensor_index index_in(const struct array *layout, uint64_t n)
{
    struct tensor_index index = {.rank = layout->rank};
    for (unsigned axis = layout->rank; axis-- > 0;) {
        index.at[axis] = (int32_t)(n % layout->shape[axis]);
        n /= layout->shape[axis];
    }
    return index;
}

static void compare_element(const struct comparer *comparer, uint64_t n)
{
    struct scalar a = array_element(&comparer->arrays[0], n);
    struct scalar b = array_element(&comparer->arrays[1], n);
    if (a.bits == b.bits || is_left_out(comparer, n))
        return;

    struct mismatch *mismatch = comparer->mismatch;
    struct value values[2] = {value_of_scalar(a), value_of_scalar(b)};
    struct error error;
    bool agree = compare_values(&values[0], &values[1], &comparer->tolerance, &error);
    error_include(&mismatch->largest, &error);
    mismatch->unequal++;
    if (agree && !comparer->needs_equal_bits)
        return;

    if (mismatch->differing == 0) {
        mismatch->resource = *comparer->resource;
        mismatch->element = n;
        mismatch->index = index_in(&comparer->arrays[0], n);
        mismatch->values[0] = a;
        mismatch->values[1] = b;
        const struct tolerance *asked = comparer->comparison->tolerance;
        mismatch->ignored_tolerance = comparer->needs_equal_bits && asked && tolerance_allows_any(asked);
    }
    mismatch->differing++;

    double apart = error.incomparable ? INFINITY : error.absolute;
    if (apart > mismatch->worst.error) {
        mismatch->worst.resource = comparer->resource;
        mismatch->worst.element = n;
        mismatch->worst.values[0] = a;
        mismatch->worst.values[1] = b;
        mismatch->worst.error = apart;
    }
}

struct array held_layout(const struct job *job, const struct resource *resource, enum moment moment)
{
    struct array layout = resource_layout(job, resource);
    enum type held = resource->held_as[moment];
    bool is_typed_already = resource->layout || type_is_float(layout.type);
    if (is_typed_already || !type_is_float(held) || resource->range % element_size(held) != 0)
        return layout;
    uint64_t count = resource->range / element_size(held);
    return (struct array){.type = held, .rank = 1, .shape = {count}, .count = count};
}

bool has_known_type(const struct job *job, const struct resource *resource, enum moment moment)
{
    enum type type = held_layout(job, resource, moment).type;
    if (resource->layout || type_is_float(type))
        return true;
    bool has_format = resource_is_image(resource->type) || resource_is_texel_buffer(resource->type);
    return type == (has_format ? resource->scalar : resource->held_as[moment]);
}

void compare_resource(const struct job *job, const struct resource *resource,
                      const struct comparison *comparison, struct mismatch *mismatch)
{
    struct array layout = held_layout(job, resource, comparison->moment);
    layout.big_endian = false; /* whatever the file was that it came from */
    layout.fortran_order = false;
    struct comparer comparer = {.resource = resource,
                                .comparison = comparison,
                                .arrays = {layout, layout},
                                .element_size = array_item_size(&layout),
                                .mismatch = mismatch};
    comparer.arrays[0].data = comparison->bytes[0];
    comparer.arrays[1].data = comparison->bytes[1];
    if (comparison->tolerance && has_known_type(job, resource, comparison->moment))
        comparer.tolerance = *comparison->tolerance;
    comparer.needs_equal_bits = !tolerance_allows_any(&comparer.tolerance);
    comparer.tolerance.fp8 = layout.fp8;

    uint64_t count = layout.count;
    size_t size = comparer.element_size;
    mismatch->compared += count;
    for (uint64_t start = 0; start < count; start += BLOCK_ELEMENTS) {
        uint64_t end = MIN(start + BLOCK_ELEMENTS, count);
        if (memcmp(comparison->bytes[0] + start * size, comparison->bytes[1] + start * size,
                   (end - start) * size) == 0)
            continue;
        for (uint64_t n = start; n < end; n++)
            compare_element(&comparer, n);
    }
}

/* ---- A run against its recording ---- */

/* Memory that is bound twice is compared once, through the first binding that writes it. */
static bool is_compared_elsewhere(const struct job *job, const struct resource *resource)
{
    FOR_EACH_RESOURCE (other, job) {
        bool goes_first = other->writes && (!resource->writes || other < resource);
        if (goes_first && resource_contains(other, resource))
            return true;
    }
    return false;
}

static void verify_resource(const struct job *job, const struct resource *resource, uint8_t *const *results,
                            const struct tolerance *tolerance, struct mismatch *mismatch)
{
    if (resource->region == NO_REGION || is_compared_elsewhere(job, resource))
        return;
    const struct region *region = &job->regions.items[resource->region];
    const uint8_t *result = results[resource->region] ? results[resource->region] : region->at[BEFORE].bytes;
    struct comparison comparison = {
        .bytes = {result + resource->offset, region_bytes(region, AFTER) + resource->offset},
        .tolerance = tolerance,
        .moment = AFTER,
        .skip_poison = resource->poisoned,
    };
    compare_resource(job, resource, &comparison, mismatch);
}

struct mismatch compare_runs(const struct job *job, uint8_t *const *a, uint8_t *const *b,
                             struct comparison how)
{
    struct mismatch mismatch = {0};
    FOR_EACH_RESOURCE (resource, job) {
        if (!resource->writes || !a[resource->region] || !b[resource->region])
            continue;
        how.bytes[0] = a[resource->region] + resource->offset;
        how.bytes[1] = b[resource->region] + resource->offset;
        compare_resource(job, resource, &how, &mismatch);
    }
    return mismatch;
}

void verify_results(const struct job *job, uint8_t *const *results, const struct tolerance *tolerance,
                    struct mismatch *mismatch)
{
    *mismatch = (struct mismatch){0};
    FOR_EACH_RESOURCE (resource, job)
        if (resource->writes)
            verify_resource(job, resource, results, tolerance, mismatch);

    /* An input is looked at only to catch an edited kernel that writes it, and counts only if it differs. */
    FOR_EACH_RESOURCE (resource, job) {
        if (resource->writes || mismatch->differing)
            continue;
        struct mismatch of_input = {0};
        verify_resource(job, resource, results, tolerance, &of_input);
        if (of_input.differing)
            *mismatch = of_input;
    }
}
