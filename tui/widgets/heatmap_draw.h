/* Draws a heat map that has been laid out: its cells, its labels and its legend. */
#pragma once

#include "tui/widgets/heatmap.h"

void heatmap_draw(const struct heatmap *map, struct canvas *canvas, struct heatmap_contents contents);

/* ---- For a title whose line the legend may share, where `can_move_legend` is set ---- */

/* Whether the legend needs so much of what is left of the line that notes should be brief. */
bool heatmap_title_is_cramped(const struct heatmap *map, const struct pen *title);

/* Ends the title with notes. If the legend has no line of its own, it gets the rest of this one. */
void heatmap_end_title(struct heatmap *map, struct pen title, const char *notes);
