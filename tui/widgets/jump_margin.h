/* The margin of a listing, with an arrow from each branch to its target. */
#pragma once

#include "trace/profile/jumps.h"
#include "tui/core/canvas.h"

struct jump_margin {
    const struct jumps *jumps;
    unsigned lanes; /* that there is room for; the arrows of the others only show their ends */
    const struct jump_arrow *chosen; /* the one to emphasise; may be NULL */
};

/* A margin of at most so many lanes, which emphasises the arrow that starts or ends at `focus`. */
struct jump_margin fit_jump_margin(const struct jumps *jumps, unsigned most_lanes, size_t focus);

/* Draws the row beside one instruction. In a kernel with no branches it takes no room. */
void draw_jump_margin(struct pen *pen, const struct jump_margin *margin, size_t at);
