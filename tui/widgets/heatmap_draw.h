/* Draws a heat map that has been laid out: its cells, its labels and its legend. */
#pragma once

#include "tui/widgets/heatmap.h"

struct heatmap_contents {
    const struct raster *raster; /* NULL until it is ready; only the labels are drawn then */
    const struct trace *trace;   /* whose entries the cells show; NULL if they hold a diff's errors */
    const char *empty_means;     /* for the legend, such as "nothing logged" */
};

void heatmap_draw(const struct heatmap *map, struct canvas *canvas, struct heatmap_contents contents);
