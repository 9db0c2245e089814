/* The file formats. Each reader fills a trace from its input, and has a test that knows its files by content.
 */
#pragma once

#include "trace/model/trace.h"

/* Which binding of a recording to open. */
struct binding_choice {
    bool has_dispatch, before;
    uint64_t dispatch;
    const char *binding, *layout; /* either may be NULL */
};

/* What the user can tell us about a file that does not record it. All zeros means nothing. */
struct open_options {
    uint64_t size[3];
    uint32_t group_size[3];
    const char *tags_path;
    const char *pattern; /* of a text log's lines */
    struct binding_choice binding;
    struct input *opened; /* if it holds the file already, the trace takes it over */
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

/* It must own its slots. */
bool subtract_clocks(struct task *task, struct trace *trace, struct dispatch *dispatch);
/* For one that was launched from a base group. It must own its slots. */
void raw_shift_to_base(struct dispatch *dispatch, const uint32_t base[3], const uint32_t groups[3]);

bool metal_recognises(const uint8_t *bytes, size_t size);
bool metal_read(struct task *task, struct trace *trace);

struct array;
bool npy_read(struct task *task, struct trace *trace);
bool array_read(struct task *task, struct trace *trace, const struct array *array);
/* With no entries yet. Its nth thread is the nth element, and its one tag is number 0. */
struct dispatch *add_array_dispatch(struct task *task, struct trace *trace, const struct array *array,
                                    const char *tag);

bool recording_read(struct task *task, struct trace *trace, const char *folder,
                    const struct binding_choice *choice);

bool log_recognises(const uint8_t *bytes, size_t size);
bool log_read(struct task *task, struct trace *trace, const struct open_options *options);
