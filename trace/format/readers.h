/* The file formats. Each reader fills a trace from its input, and has a test that knows its files by content.
 */
#pragma once

#include "trace/model/trace.h"

/* What the user can tell us about a file that does not record it. All zeros means nothing. */
struct open_options {
    uint64_t size[3];
    uint32_t group_size[3];
    const char *tags_path;
    const char *pattern; /* of a text log's lines */
};

/* "-" is standard input. `options` may be NULL. The trace comes back sealed. */
struct trace *trace_open(struct task *task, const char *path, const struct open_options *options);

/* As trace_open(), from a copy of `bytes`. */
struct trace *trace_open_bytes(struct task *task, const char *name, const void *bytes, size_t size,
                               const struct open_options *options);

bool saved_recognises(const uint8_t *bytes, size_t size);
bool saved_read(struct task *task, struct trace *trace);

bool raw_recognises(const uint8_t *bytes, size_t size);
bool raw_read(struct task *task, struct trace *trace);

/* Appends one debug buffer, whose unused tail may be missing. Without `copy`, it must outlive the trace. */
bool raw_add_dispatch(struct task *task, struct trace *trace, const struct symbols *symbols,
                      const uint8_t *bytes, size_t size, bool copy);

bool metal_recognises(const uint8_t *bytes, size_t size);
bool metal_read(struct task *task, struct trace *trace);

bool npy_read(struct task *task, struct trace *trace);

bool log_recognises(const uint8_t *bytes, size_t size);
bool log_read(struct task *task, struct trace *trace, const struct open_options *options);
