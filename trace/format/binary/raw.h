/* The reader of our own debug buffer, as a kernel leaves it. Each buffer is one dispatch. */
#pragma once

#include "trace/model/layout.h"
#include "trace/model/trace.h"

bool raw_recognises(const uint8_t *bytes, size_t size);

/* Fills a trace from its input, which is dumps of buffers end to end. */
bool raw_read(struct task *task, struct trace *trace);

/* Adds a dispatch from one buffer in memory, whose unused tail may be missing. Without `copy`, the bytes must
 * outlive the trace. On failure, the trace has the dispatches that it had. */
bool raw_add_dispatch(struct task *task, struct trace *trace, const struct symbols *symbols,
                      const uint8_t *bytes, size_t size, bool copy);

/* A buffer whose parts lie apart. */
struct raw_parts {
    uint32_t header[GPUTRACE_HEADER_WORDS];
    const uint8_t *tables; /* from the buffer's first byte on. Tables past the size are taken to be empty */
    size_t tables_size;
    const uint8_t *log; /* its used slots and, if it is full, the reserve */
    size_t log_size;
};

/* As raw_add_dispatch(). Without `copy`, only the log must outlive the trace. */
bool raw_add_parts(struct task *task, struct trace *trace, const struct symbols *symbols,
                   const struct raw_parts *parts, bool copy);

/* Corrects the groups of a dispatch of `groups` that vkCmdDispatchBase launched from the group `base`. It
 * rewrites the slots, so the dispatch must have been added with `copy`. */
void raw_shift_to_base(struct dispatch *dispatch, const uint32_t base[3], const uint32_t groups[3]);
