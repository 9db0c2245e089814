/* Joins the chunks of a log that were read side by side, as if one reader had read them in turn. */
#pragma once

#include "trace/format/text/log.h"

/* Appends a copy of the chunk that follows. */
void log_merge(struct log *log, const struct log *next);
