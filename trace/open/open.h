/* Opens any input as a trace. The format is told by the contents, never by the file's name. */
#pragma once

#include "trace/format/options.h"
#include "trace/model/trace.h"

/* Opens a file, standard input if `path` is "-", or a binding of a recording if `path` is a folder. `options`
 * may be NULL. The trace comes back sealed, and the caller frees it with trace_free(). */
struct trace *trace_open(struct task *task, const char *path, const struct open_options *options);

/* As trace_open(), from a copy of `bytes`. `name` is for messages. */
struct trace *trace_open_bytes(struct task *task, const char *name, const void *bytes, size_t size,
                               const struct open_options *options);
