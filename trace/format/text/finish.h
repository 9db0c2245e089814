/* The last step in reading a text log, which makes a trace of it. */
#pragma once

#include "trace/format/text/log.h"

/* Moves each draft into the trace as a dispatch, and adds notes on what was left out. Free the log
 * afterwards. */
bool log_finish(struct log *log, struct trace *trace);
