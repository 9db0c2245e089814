/* The first look at a block. */
#pragma once

#include "trace/model/scan.h"

/* Verifies the block, and fills in its survey and its stretch of the trace's `entries` and `tag_hints`. */
void survey_block(struct trace *trace, const struct block *block, struct block_survey *survey);
