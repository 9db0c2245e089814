/* A picture of a dispatch's threads, with a cursor: its layout, zoom and scrolling. The grid, the tensor and
 * the diff's errors are all shown as one. A cell on screen covers one thread or a box of them.
 *
 * The layout gives a window, a job makes a raster of that window, and heatmap_draw.h draws the raster. */
#pragma once

#include "trace/raster/raster.h"
#include "tui/widgets/scroll.h"

enum { MAX_MAP_CELLS = 1024, NUMBER_CELL_WIDTH = 9 };

/* One direction of the picture. Its measures are in threads, unless they say otherwise. */
struct map_axis {
    uint64_t low, high; /* the region that can be scrolled through: all of the axis, or one group */
    uint64_t origin;    /* added to its labels */
    uint64_t group;     /* from one border between groups to the next; 0 if there are none */
    uint64_t cursor;
    uint64_t first; /* the first thread on screen */
    uint64_t scale; /* threads to a cell; 0 until the map is laid out */
    bool ruled;     /* whether borders are lines that take room of their own */

    int cells;                      /* on screen */
    int offsets[MAX_MAP_CELLS + 1]; /* in characters: of each cell, and then of the end */
};

struct heatmap {
    const struct dispatch *dispatch; /* NULL until heatmap_focus() */
    uint64_t width, height;          /* in threads; a 1-D dispatch is folded into rows */
    uint64_t plane;                  /* of a 3-D dispatch */
    struct map_axis x, y;

    int zoom; /* how many times the scale that fits the area is halved */
    bool one_group, numbers, logarithmic;

    struct rect area;  /* with the labels and the legend */
    struct rect cells; /* without them */
    int cell_width;
};

/* Shows a dispatch, with the cursor on a thread. */
void heatmap_focus(struct heatmap *map, const struct trace *trace, const struct dispatch *dispatch,
                   uint64_t thread);

/* Fits the picture into `area`, and returns the window that is then on screen. */
struct window heatmap_lay_out(struct heatmap *map, struct rect area);

/* Returns false if the action is not for a heat map. */
bool heatmap_act(struct heatmap *map, enum action action);

/* Moves the cursor to the cell that was clicked. */
enum click heatmap_click(struct heatmap *map, int x, int y);

/* ---- The cell under the cursor. The map must have been laid out. ---- */

/* Appends a filter that selects its threads. */
void heatmap_cell_filter(const struct heatmap *map, struct text *out);
bool heatmap_cursor_holds(const struct heatmap *map, uint64_t thread);

/* NULL if the raster is NULL, or is of another window. */
const struct cell *heatmap_cursor_cell(const struct heatmap *map, const struct raster *raster);

/* The entry that a cell stands for: its finding if it has one, since that is what it shows. NO_POSITION if
 * the cell is NULL or empty. */
uint32_t position_shown(const struct cell *cell);

static inline bool heatmap_is_folded(const struct heatmap *map)
{
    return geometry_rank(&map->dispatch->geometry) == 1;
}

static inline bool heatmap_is_zoomed_out(const struct heatmap *map)
{
    return map->x.scale > 1 || map->y.scale > 1;
}

static inline uint64_t heatmap_thread(const struct heatmap *map, uint64_t x, uint64_t y)
{
    return (map->plane * map->height + y) * map->width + x;
}

static inline uint64_t heatmap_cursor_thread(const struct heatmap *map)
{
    return heatmap_thread(map, map->x.cursor, map->y.cursor);
}
