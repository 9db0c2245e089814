/* Draws the cells of a heat map, a line at a time. */
#pragma once

#include "tui/widgets/heatmap.h"
#include "tui/widgets/heatmap_scale.h"

struct cell_painter {
    const struct heatmap *map;
    struct heatmap_contents contents;
    struct heat_scale scale;
    const struct cell *cursor;
};

/* NaN for a cell with nothing to colour it by. */
double cell_number(const struct heatmap_contents *contents, const struct cell *cell);

/* Draws one of the lines of a cell, which are numbered from 0. If the pen underlines, the line is the last of
 * a group. */
void draw_cell_line(const struct cell_painter *painter, struct pen *pen, const struct cell *cell, int line);

/* Draws two cells that share a line. `lower` is NULL if there is none. Returns the alarm that only its colour
 * shows, if either has one. */
enum alarm draw_cell_halves(const struct cell_painter *painter, struct pen *pen, const struct cell *upper,
                            const struct cell *lower);
