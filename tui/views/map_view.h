/* What the two views that are a heat map of one dispatch's threads have in common: the grid and the map of
 * errors. Each has a title above the map, and a line about the cursor's cell below it. */
#pragma once

#include "tui/app/trace_session.h"
#include "tui/widgets/heatmap.h"

struct map_view {
    struct view view;
    struct heatmap map; /* with no dispatch if the trace has none */
    bool has_moved;     /* the user has moved the cursor, and the raster has yet to say what is under it */
};

static inline struct heatmap *map_of(struct view *view)
{
    return &((struct map_view *)view)->map;
}

/* Puts the cursor on the thread in focus. */
void map_view_follow_focus(struct view *view);

/* If the map has no dispatch yet, shows the first. */
void map_view_fall_back(struct view *view);

/* Moves to the dispatch that the filter names, if any. Then it is as map_view_lay_out(). */
struct window map_view_follow_filter(struct view *view);

/* Returns the window on screen. */
struct window map_view_lay_out(struct view *view);

/* Call it before the map is drawn, since the legend may share its line. */
void map_view_draw_title(struct view *view, struct canvas *canvas, const char *title);

/* The pen for the line about the cursor's cell. */
struct pen map_view_cursor_line(const struct view *view, struct canvas *canvas);

/* Takes the keys that move and zoom. */
bool map_view_act(struct view *view, enum action action);

/* A second click on a cell is Enter. The raster on screen, which may be NULL, chooses between the halves of a
 * character. */
void map_view_click_on(struct view *view, const struct raster *raster, int x, int y);

/* If the user has moved the cursor, puts an entry of `thread` in focus, preferably one of the tag in focus. A
 * view calls it for each frame: with `is_final` once its raster says which of a cell's threads is meant, and
 * until then with the cursor's own, in case the user leaves before that. */
void map_view_focus_on_thread(struct view *view, uint64_t thread, bool is_final);

/* Likewise, where the raster names the entry itself. */
void map_view_focus_on_entry(struct view *view, uint32_t position);

const struct dispatch *map_view_dispatch(const struct view *view);

/* And not of errors. */
bool map_is_of_tag(const struct view *view);

/* The fields that the struct view_type of both has. */
#define MAP_VIEW_FIELDS                                                                                      \
    .size = sizeof(struct map_view), .dispatch = map_view_dispatch, .one_dispatch = true,                    \
    .hints = {{ACT_DRILL, "open", NULL},      {ACT_NEXT_TAG, "tag", map_is_of_tag},                          \
              {ACT_ZOOM_IN, "zoom", NULL},    {ACT_NUMBERS, "numbers", NULL},                                \
              {ACT_ONE_GROUP, "group", NULL}, {ACT_BACK, "back", NULL},                                      \
              {ACT_LOG_VALUES, "log", NULL},  {ACT_NEXT, "next", NULL},                                      \
              {ACT_FILTER, "filter", NULL}}
