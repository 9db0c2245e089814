/* Works out one coordinate of the threads of a whole strip of slots, with vector instructions. */
#pragma once

#include "trace/model/slot_columns.h"

/* Sets out[i] to the coordinate_of() the thread of slot i, for `count` slots that were split from the block.
 * Returns false if the coordinate is unknown, or if thread numbers are too large for 32-bit arithmetic. */
bool coordinate_column(const struct block *block, const struct slot_columns *slots, size_t count,
                       enum coordinate coordinate, uint32_t *out);

/* The same, from the numbers of threads of a block with this survey. */
bool coordinates_of_threads(const struct geometry *geometry, const struct block_survey *survey,
                            const uint32_t *threads, size_t count, enum coordinate coordinate, uint32_t *out);
