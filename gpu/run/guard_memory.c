/* Fills in the guard buffer as guard_layout.h says. */
#include "gpu/run/guard_memory.h"

#include "gpu/spirv/passes/guard_layout.h"

struct address_range {
    uint64_t start, end, shift;
    uint32_t was_read, spare;
};
static_assert(sizeof(struct address_range) == RANGE_WORDS * sizeof(uint32_t), "it is uploaded as it is");

uint32_t count_address_ranges(const struct job *job)
{
    size_t needed = 0;
    for (size_t i = 0; i < job->regions.count; i++)
        needed += job->regions.items[i].address != 0;
    uint32_t count = 1;
    while (count < needed)
        count *= 2;
    return count;
}

static int compare_ranges(const void *a, const void *b)
{
    const struct address_range *first = a;
    const struct address_range *second = b;
    return compare_u64(first->start, second->start);
}

static bool upload_ranges(struct task *task, struct gpu_context *gpu, const struct job *job,
                          const struct job_memory *memory, uint32_t range_count,
                          const struct gpu_buffer *buffer)
{
    struct address_range *ranges = allocate(task, range_count, sizeof *ranges);
    if (!ranges)
        return false;

    size_t count = 0;
    for (size_t i = 0; i < job->regions.count; i++) {
        const struct region *region = &job->regions.items[i];
        if (region->address)
            ranges[count++] = (struct address_range){.start = region->address,
                                                     .end = region->address + region->size,
                                                     .shift = memory->regions[i].address - region->address};
    }
    while (count < range_count)
        ranges[count++] = (struct address_range){.start = UINT64_MAX, .end = UINT64_MAX};
    qsort(ranges, count, sizeof *ranges, compare_ranges);

    buffer_upload(task, gpu, buffer, GUARD_AT_RANGES * sizeof(uint32_t), ranges, count * sizeof *ranges);
    free(ranges);
    return task_running(task);
}

bool guard_buffer_create(struct task *task, struct gpu_context *gpu, const struct job *job,
                         const struct job_memory *memory, uint32_t range_count, struct gpu_buffer *buffer)
{
    uint64_t size = (GUARD_AT_RANGES + (uint64_t)range_count * RANGE_WORDS) * sizeof(uint32_t);
    if (!buffer_create(task, gpu, size, buffer) || !buffer_fill(task, gpu, buffer, 0))
        return false;
    return range_count == 0 || upload_ranges(task, gpu, job, memory, range_count, buffer);
}

bool guard_sink_prepare(struct task *task, struct device *device)
{
    struct gpu_context *gpu = &device->gpu;
    if (!device->sink.buffer &&
        !buffer_create_addressed(task, gpu, GUARD_SINK_BYTES, &device->sink, &device->sink_address))
        return false;
    return buffer_fill(task, gpu, &device->sink, 0);
}

static struct bad_indices read_bad_indices(const uint32_t *record)
{
    return (struct bad_indices){.count = record[FAULT_AT_COUNT],
                                .first_index = record[FAULT_AT_FIRST],
                                .first_length = record[FAULT_AT_FIRST + 1]};
}

bool guard_buffer_collect(struct task *task, struct gpu_context *gpu, const struct gpu_buffer *buffer,
                          struct faults *faults)
{
    uint32_t words[GUARD_FAULT_WORDS];
    if (!buffer_download(task, gpu, buffer, words, sizeof words))
        return false;
    const uint32_t *stray = &words[GUARD_AT_STRAY_ADDRESS];
    *faults = (struct faults){
        .stray_accesses = stray[FAULT_AT_COUNT],
        .first_stray_address = (uint64_t)stray[FAULT_AT_FIRST + 1] << 32 | stray[FAULT_AT_FIRST],
        .loads = read_bad_indices(&words[GUARD_AT_BAD_LOAD]),
        .stores = read_bad_indices(&words[GUARD_AT_BAD_STORE]),
    };

    static const uint32_t no_faults[GUARD_FAULT_WORDS];
    bool is_clear = memcmp(words, no_faults, sizeof words) == 0;
    return is_clear || buffer_upload(task, gpu, buffer, 0, no_faults, sizeof no_faults);
}

bool guard_buffer_find_unread(struct task *task, struct gpu_context *gpu, const struct gpu_buffer *buffer,
                              struct job *job)
{
    uint32_t count = count_address_ranges(job);
    size_t word_count = GUARD_AT_RANGES + (size_t)count * RANGE_WORDS;
    uint32_t *words = allocate(task, word_count, sizeof *words);
    if (words && buffer_download(task, gpu, buffer, words, word_count * sizeof *words)) {
        for (size_t i = 0; i < count; i++) {
            struct address_range range;
            memcpy(&range, words + GUARD_AT_RANGES + i * RANGE_WORDS, sizeof range);
            FOR_EACH_RESOURCE (resource, job)
                if (resource->type == RESOURCE_ADDRESSED &&
                    job->regions.items[resource->region].address == range.start)
                    resource->reads = range.was_read;
        }
    }
    free(words);
    return task_running(task);
}

void describe_faults(const struct faults *faults, struct text *out)
{
    const struct bad_indices *example = faults->stores.count ? &faults->stores : &faults->loads;
    uint64_t bad_indices = (uint64_t)faults->loads.count + faults->stores.count;
    if (faults->stray_accesses)
        text_format(out, "%s through device addresses outside every recorded buffer, such as 0x%" PRIx64,
                    brief_plural(faults->stray_accesses, "access", "accesses").text,
                    faults->first_stray_address);
    if (faults->stray_accesses && bad_indices)
        text_add(out, ", and ");
    if (bad_indices)
        text_format(out, "%s out of bounds, such as index %" PRId32 " of an array of %" PRIu32,
                    brief_plural(bad_indices, "access", "accesses").text, (int32_t)example->first_index,
                    example->first_length);
}
