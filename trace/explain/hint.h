/* Guesses the cause of a bug. The shape of a pattern only suggests one: a hint is given if the kernel or the
 * trace bears it out. */
#pragma once

#include "trace/explain/pattern.h"
#include "trace/model/entry.h"

/* The shapes that common bugs leave, as bits. The first three are shifted left by the axis. */
enum {
    SHAPE_LAST_GROUP = 1,
    SHAPE_PARTIAL_GROUP = 1 << 3,
    SHAPE_PADDED = 1 << 6, /* not of the pattern: threads at the end of that axis log nothing */
    SHAPE_UPPER_LANES = 1 << 9,
    SHAPE_GROUP_EDGE = 1 << 10,
    SHAPE_LAST_LANE = 1 << 11
};

unsigned pattern_shapes(const struct space *space, const struct pattern *pattern);

/* What is known of the first thing that went wrong. */
struct evidence {
    struct source_line source;
    bool is_out_of_range; /* it is an index out of range, or was logged by only one of two runs */
};

/* A question for the user, such as whether a bounds check is missing, or NULL. The string is static. */
const char *hint_for(struct task *task, unsigned shapes, const struct evidence *evidence);
