/* Nothing says which words are addresses, so it looks at each pair of words in which the jobs differ. */
#include "trace/recording/same_addresses.h"

/* A job's addressed resources. They come after all its others. */
struct buffers {
    const struct job *job;
    const struct resource *first;
    size_t count;
    uint64_t lowest, highest; /* of their addresses */
};

static const struct region *nth_region(const struct buffers *buffers, size_t n)
{
    return &buffers->job->regions.items[buffers->first[n].region];
}

static struct buffers buffers_of(const struct job *job)
{
    struct buffers buffers = {.job = job, .lowest = UINT64_MAX};
    FOR_EACH_RESOURCE (resource, job) {
        if (resource->type != RESOURCE_ADDRESSED)
            continue;
        if (!buffers.first)
            buffers.first = resource;
        const struct region *region = nth_region(&buffers, buffers.count++);
        buffers.lowest = MIN(buffers.lowest, region->address);
        buffers.highest = MAX(buffers.highest, region->address + region->size);
    }
    return buffers;
}

/* An address may be just past the end of its buffer. */
static bool lead_to_same_place(const struct buffers *a, const struct buffers *b, uint64_t in_a, uint64_t in_b)
{
    if (in_a < a->lowest || in_a > a->highest || in_b < b->lowest || in_b > b->highest)
        return false;
    for (size_t n = 0; n < MIN(a->count, b->count); n++) {
        uint64_t offset = in_a - nth_region(a, n)->address;
        if (offset <= nth_region(a, n)->size && offset == in_b - nth_region(b, n)->address)
            return true;
    }
    return false;
}

void equate_addresses(const struct job *a, const struct job *b, const uint8_t *bytes_of_a,
                      uint8_t *bytes_of_b, uint64_t size)
{
    struct buffers of_a = buffers_of(a);
    struct buffers of_b = buffers_of(b);
    if (of_a.count == 0 || of_b.count == 0 || size == 0 || memcmp(bytes_of_a, bytes_of_b, size) == 0)
        return;

    for (uint64_t at = 0; at + sizeof(uint64_t) <= size; at += sizeof(uint32_t)) {
        uint64_t in_a;
        uint64_t in_b;
        memcpy(&in_a, bytes_of_a + at, sizeof in_a);
        memcpy(&in_b, bytes_of_b + at, sizeof in_b);
        if (in_a != in_b && lead_to_same_place(&of_a, &of_b, in_a, in_b))
            memcpy(bytes_of_b + at, &in_a, sizeof in_a);
    }
}
