/* Reads one dispatch's log on the host. The functions need the session's lock. */
#pragma once

#include "gpu/capture/layer/memory/logs.h"
#include "trace/model/trace.h"

/* These three are for a log whose dispatch is done. */

bool log_has_entries(const struct log *log, const struct readback *readback);

/* Adds a dispatch to the trace, unless the kernel never started. Without `copy`, that may point into the
 * readback. */
bool log_read(struct task *task, const struct log *log, const struct readback *readback,
              const struct symbols *symbols, bool copy, struct trace *trace);

/* Zeroes its entries, so that none of them is ever taken for one of a dispatch that is still running. */
void log_clear(const struct log *log, const struct readback *readback);

/* As log_read(), for what a running dispatch has logged so far. It adds nothing unless the dispatch is
 * running, and the host can see its room. */
bool log_peek(struct task *task, const struct log *log, const struct readback *readback,
              const struct symbols *symbols, struct trace *trace);

/* The header as a dispatch that is done has left it. */
void log_copy_header(const struct readback *readback, uint32_t header[GPUTRACE_HEADER_WORDS]);
