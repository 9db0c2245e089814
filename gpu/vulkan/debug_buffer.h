/* The debug buffer on a device. */
#pragma once

#include "gpu/vulkan/link.h"
#include "trace/model/buffer.h"

struct debug_buffer {
    struct gpu_buffer gpu;
    uint32_t header[GPUTRACE_HEADER_WORDS]; /* as each dispatch finds it */
};

/* What a dispatch left: the used part of the buffer. Free `bytes`. */
struct harvest {
    uint8_t *bytes;
    size_t size;
    bool hit_breakpoint;
};

/* The most entries that the device can bind. */
uint64_t debug_buffer_limit(const struct link *link);

/* Adjust `header` if need be, then clear the buffer before its first use. */
bool debug_buffer_create(struct task *task, struct link *link, uint64_t max_entries, uint32_t shadow_words,
                         struct debug_buffer *debug);
bool debug_buffer_clear(struct task *task, struct link *link, const struct debug_buffer *debug);

/* Reads the buffer and leaves it cleared. */
bool debug_buffer_harvest(struct task *task, struct link *link, const struct debug_buffer *debug,
                          struct harvest *harvest);
