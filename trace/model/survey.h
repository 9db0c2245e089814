/* The survey of a block: the checks that are made once, when a scan first reaches it. */
#pragma once

#include "trace/model/block.h"

/* Verifies the block's checksum and finds its whole records. Fills in `survey`, and the block's part of the
 * trace's `entries` and `tag_hints`. The block's `mask` need not be set. */
void survey_block(struct trace *trace, const struct block *block, struct block_survey *survey);
