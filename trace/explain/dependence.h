/* What the value on a line of a kernel is computed from, going by its source text. A hint that blames shared
 * memory or a subgroup needs this evidence. */
#pragma once

#include "trace/model/symbols.h"

struct dependences {
    bool on_shared_memory;
    bool on_subgroup; /* its operations, its size or the lane's number */
};

/* It follows assignments and returned values back from the line, and errs towards finding nothing. With no
 * source text, it finds nothing. */
struct dependences find_dependences(struct task *task, struct source_line where);
