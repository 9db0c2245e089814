/* The buffer that kernels log into, in device memory, for the runner and the host API. The layer keeps its
 * logs in memory that the host can read: see gpu/capture/layer/memory/logs.h. */
#pragma once

#include "gpu/vulkan/context.h"
#include "trace/model/buffer.h"

struct debug_buffer {
    struct gpu_buffer storage;
    uint32_t header[GPUTRACE_HEADER_WORDS]; /* what each dispatch finds at the start of the buffer */
};

/* A copy of the part of the buffer that a dispatch used. */
struct debug_contents {
    uint8_t *bytes;
    size_t size;
    bool hit_breakpoint;
};

/* Returns the most entries that a buffer can hold and still be bound on this device. */
uint64_t debug_buffer_limit(const struct gpu_context *gpu);

/* `further_words` follow the entries, for the race watch's shadows and its table. Adjust `header` if
 * need be, then clear the buffer before its first use. Destroy it even on failure. */
bool debug_buffer_create(struct task *task, struct gpu_context *gpu, uint64_t max_entries,
                         uint32_t further_words, enum memory_use use, struct debug_buffer *debug);
void debug_buffer_destroy(struct gpu_context *gpu, struct debug_buffer *debug);

/* Writes `header`, and zeroes the rest. */
bool debug_buffer_clear(struct task *task, struct gpu_context *gpu, const struct debug_buffer *debug);

/* Reads the buffer and leaves it cleared. Free `contents->bytes` even on failure. */
bool debug_buffer_collect(struct task *task, struct gpu_context *gpu, const struct debug_buffer *debug,
                          struct debug_contents *contents);
