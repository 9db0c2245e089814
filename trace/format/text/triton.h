/* The parser of Triton's device_print. */
#pragma once

#include "trace/format/text/log.h"

enum line_result read_triton_line(struct log *log, const char *line);

/* A label without the blanks and colons round it, or "value" if that leaves nothing. */
struct span trim_label(const char *start, const char *end);

/* Makes an element's index its position in its group. */
static inline void place_in_tile(struct origin *origin, const struct tensor_index *index)
{
    for (unsigned axis = 0; axis < MIN(index->rank, 3); axis++)
        origin->inner[axis] = (uint32_t)index->at[axis];
}
