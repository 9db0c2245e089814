/* The reader of one binding of a recording, which trace/open/ calls for a folder. */
#pragma once

#include "trace/format/options.h"
#include "trace/model/trace.h"

/* Fills `trace` with one tensor: what the chosen binding held. */
bool recording_read(struct task *task, struct trace *trace, const char *folder,
                    const struct binding_choice *choice);
