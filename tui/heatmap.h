/* A picture of a dispatch's threads, with a cursor. The grid view and the diff both show one. */
#pragma once

#include "trace/raster/raster.h"
#include "tui/keys.h"

enum { MAX_MAP_CELLS = 1024 };

/* One direction of the picture, in threads. */
struct axis {
    uint64_t low, high; /* the region on show */
    uint64_t origin;    /* added to its labels */
    uint64_t group;     /* between borders; 0 for none */
    uint64_t cursor, first, scale;
    int cells;
    int offsets[MAX_MAP_CELLS + 1]; /* on screen, of each cell and of the end */
    bool ruled;                     /* borders take room of their own */
};

struct heatmap {
    const struct dispatch *dispatch;
    uint64_t width, height, plane; /* a 1-D dispatch is folded, with a group to a row */
    struct axis x, y;
    int zoom; /* halvings from the scale that fits */
    bool one_group, numbers, logarithmic;
    const char *blank; /* what an empty cell means, if not the usual */
    int cell_width;
    struct rect area, cells;
};

/* Shows a dispatch, with the cursor on a thread. */
void heatmap_focus(struct heatmap *map, const struct trace *trace, const struct dispatch *dispatch,
                   uint64_t thread);

/* Fits the picture into `area`, and returns the window to draw. */
struct window heatmap_lay_out(struct heatmap *map, struct rect area);

bool heatmap_act(struct heatmap *map, enum action action);

/* Returns whether the cursor was on that cell already. */
bool heatmap_click(struct heatmap *map, int x, int y);

/* Appends a filter for the threads under the cursor. */
void heatmap_cell_filter(const struct heatmap *map, struct text *out);
bool heatmap_cursor_holds(const struct heatmap *map, uint64_t thread);

/* NULL if the raster is of another window. */
const struct cell *heatmap_cursor_cell(const struct heatmap *map, const struct raster *raster);
struct window heatmap_window(const struct heatmap *map);

/* heatmap_draw.c. With no trace, the raster holds errors. `raster` is NULL until it is ready. */
void heatmap_draw(const struct heatmap *map, struct canvas *canvas, const struct raster *raster,
                  const struct trace *trace);

static inline bool heatmap_is_folded(const struct heatmap *map)
{
    return geometry_rank(&map->dispatch->geometry) == 1;
}

static inline uint64_t heatmap_thread(const struct heatmap *map, uint64_t x, uint64_t y)
{
    return (map->plane * map->height + y) * map->width + x;
}
