/* The reader of text logs, as trace/open/ sees it. */
#pragma once

#include "trace/format/options.h"
#include "trace/model/trace.h"

/* Whether the bytes seem to be text. */
bool log_recognises(const uint8_t *bytes, size_t size);

/* Fills `trace` from its input, which it first converts to UTF-8 if need be. */
bool log_read(struct task *task, struct trace *trace, const struct open_options *options);
