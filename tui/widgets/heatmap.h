/* A picture of a dispatch's threads, with a cursor: its layout, zoom and scrolling. The grid, the tensor and
 * the diff's errors are all shown as one. A cell on screen covers one thread or a box of them.
 *
 * The layout gives a window, a job makes a raster of that window, and heatmap_draw.h draws the raster. */
#pragma once

#include "trace/raster/raster.h"
#include "tui/widgets/scroll.h"

enum { MAX_MAP_CELLS = 1024, NUMBER_CELL_WIDTH = 9 };

/* On screen, a map is measured in steps: characters across, and halves of a line down. */
enum { STEPS_PER_LINE = 2 };

/* One direction of the picture. Its measures are in threads, unless they say otherwise. */
struct map_axis {
    uint64_t low, high; /* the region that can be scrolled through: all of the axis, or one group */
    uint64_t origin;    /* added to its labels */
    uint64_t group;     /* from one border between groups to the next; 0 if there are none */
    uint64_t cursor;
    uint64_t first; /* the first thread on screen */
    uint64_t scale; /* threads to a cell; 0 until the map is laid out */
    bool ruled;     /* whether borders are lines that take room of their own */

    int cell_size;                  /* in steps */
    int cells;                      /* on screen */
    int offsets[MAX_MAP_CELLS + 1]; /* in steps: of each cell, and then of the end */
};

struct heatmap {
    const struct dispatch *dispatch; /* NULL until heatmap_focus() */
    uint64_t width, height;          /* in threads; a 1-D dispatch is folded into rows */
    uint64_t plane;                  /* of a 3-D dispatch */
    struct map_axis x, y;

    int zoom; /* how many times the scale that fits the area is halved */
    bool one_group, numbers, logarithmic;

    /* If the caller has a line that the legend could share, it sets this. When the layout then leaves
     * `legend` empty, to make room for more cells, the caller puts that line there before it draws the map.
     */
    bool can_move_legend;

    struct rect area;   /* with the labels and the legend, which a small area does without */
    struct rect cells;  /* without them */
    struct rect legend; /* one line, or empty */
};

/* What there is to draw in it. */
struct heatmap_contents {
    const struct raster *raster; /* NULL until it is ready; only the labels are drawn then */
    const struct trace *trace;   /* whose entries the cells show; NULL if they hold a diff's errors */
    const char *empty_means;     /* for the legend, such as "nothing logged" */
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

/* Likewise. Of two cells that share a character, it takes the one that has more to show. `raster` may be
 * NULL.
 */
enum click heatmap_click_on(struct heatmap *map, const struct raster *raster, int x, int y);

/* ---- The cell under the cursor. The map must have been laid out. ---- */

/* Appends a filter that selects its threads. */
void heatmap_cell_filter(const struct heatmap *map, struct text *out);
bool heatmap_cursor_holds(const struct heatmap *map, uint64_t thread);

/* NULL if the raster is NULL, or is of another window. */
const struct cell *heatmap_cursor_cell(const struct heatmap *map, const struct raster *raster);

/* In a raster of errors, the thread that the cell stands for. If it has none, the thread at the cursor. */
uint64_t heatmap_error_thread(const struct heatmap *map, const struct raster *raster);

/* The entry that a cell stands for: its finding if it has one, since that is what it shows. NO_POSITION if
 * the cell is NULL or empty. */
uint32_t position_shown(const struct cell *cell);

static inline bool heatmap_is_folded(const struct heatmap *map)
{
    return geometry_rank(&map->dispatch->geometry) == 1;
}

/* Whether a line holds two rows of cells. */
static inline bool heatmap_is_halved(const struct heatmap *map)
{
    return map->y.cell_size == 1;
}

/* How many lines the cells take. */
static inline int heatmap_lines(const struct heatmap *map)
{
    return (map->y.offsets[map->y.cells] + STEPS_PER_LINE - 1) / STEPS_PER_LINE;
}

/* The cursor's cell, counted from the first on screen. */
static inline int axis_cursor_cell(const struct map_axis *axis)
{
    assert(axis->scale > 0);
    return (int)((axis->cursor - axis->first) / axis->scale);
}

/* The window that heatmap_lay_out() returned. */
struct window heatmap_window(const struct heatmap *map);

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
