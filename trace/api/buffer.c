/* The public calls with which a host sizes and prepares a debug buffer. */
#include "trace/model/buffer.h"

#include "gputrace.h"

_Static_assert(GPUTRACE_BUFFER_HEADER_SIZE == HEADER_BYTES, "the public size is the layout's");

size_t gputrace_buffer_size(uint64_t max_entries)
{
    uint64_t overhead = GPUTRACE_OVERHEAD_SLOTS(GPUTRACE_MAX_SCALE);
    if (max_entries > MAX_BUFFER_BYTES / SLOT_BYTES - overhead)
        return 0;
    return (overhead + max_entries) * SLOT_BYTES;
}

void gputrace_buffer_init(void *header, size_t buffer_size)
{
    uint32_t words[GPUTRACE_HEADER_WORDS] = {0};
    words[GPUTRACE_AT_SIZE] = (uint32_t)MIN(buffer_size, MAX_BUFFER_BYTES);

    /* A smaller buffer keeps a scale of 0, which has the kernel derive one from the size. */
    if (buffer_size >= gputrace_buffer_size(0))
        words[GPUTRACE_AT_SCALE] = GPUTRACE_MAX_SCALE;
    memcpy(header, words, sizeof words);
}

void gputrace_buffer_set_grid(void *header, const uint32_t groups[3], const uint32_t group_size[3])
{
    char *bytes = header;
    memcpy(bytes + sizeof(uint32_t) * GPUTRACE_AT_GIVEN_GROUPS, groups, 3 * sizeof *groups);
    memcpy(bytes + sizeof(uint32_t) * GPUTRACE_AT_GIVEN_SIZE, group_size, 3 * sizeof *group_size);
}
