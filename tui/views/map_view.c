/* Lays out a view that is a heat map of threads, draws its title, takes its keys and clicks, and moves the
 * focus with its cursor. */
#include "tui/views/map_view.h"

#include "tui/widgets/heatmap_draw.h"

enum { MOST_ROWS_SEARCHED = 1 << 12 /* of one thread, between a key and its frame */ };

void map_view_follow_focus(struct view *view)
{
    struct entry focus;
    map_of(view)->dispatch = NULL;
    ((struct map_view *)view)->has_moved = false;
    if (session_focused_entry(view->session, &focus))
        heatmap_focus(map_of(view), session_trace(view->session), focus.dispatch, focus.thread);
    map_view_fall_back(view);
}

void map_view_fall_back(struct view *view)
{
    const struct trace *trace = session_trace(view->session);
    if (!map_of(view)->dispatch && trace->dispatches.count)
        heatmap_focus(map_of(view), trace, &trace->dispatches.items[0], 0);
}

struct window map_view_lay_out(struct view *view)
{
    struct rect area = view->app->body;
    take_top(&area, 1);
    take_bottom(&area, 1);
    map_of(view)->can_move_legend = true;
    return heatmap_lay_out(map_of(view), area);
}

struct window map_view_follow_filter(struct view *view)
{
    struct heatmap *map = map_of(view);
    const struct trace *trace = session_trace(view->session);
    long wanted = view->session->filters.dispatch;
    if (wanted != ALL_DISPATCHES && wanted != (long)map->dispatch->number)
        heatmap_focus(map, trace, &trace->dispatches.items[wanted], heatmap_cursor_thread(map));
    return map_view_lay_out(view);
}

void map_view_draw_title(struct view *view, struct canvas *canvas, const char *title)
{
    struct heatmap *map = map_of(view);
    const struct geometry *geometry = &map->dispatch->geometry;
    struct pen pen = pen_at(canvas, view->app->body, 0);
    pen_format(&pen, ROLE_STRONG, " %s", title);
    if (map->one_group && geometry->group_threads)
        pen_format(&pen, ROLE_PLAIN, "  group %s",
                   point_text(geometry, heatmap_cursor_thread(map), COORD_GROUP_X).text);
    if (geometry_rank(geometry) == 3)
        pen_format(&pen, ROLE_PLAIN, "  z = %" PRIu64 " of 0-%" PRIu64, map->plane, geometry->size[2] - 1);

    struct text notes = {0};
    if (heatmap_is_folded(map) && map->width == geometry->group_size[0])
        text_add(&notes, "  a group to a row");
    else if (heatmap_is_folded(map))
        text_format(&notes, "  %" PRIu64 " threads to a row", map->width);
    if (heatmap_is_zoomed_out(map)) {
        struct brief box = brief("%" PRIu64 "x%" PRIu64, map->x.scale, map->y.scale);
        if (heatmap_title_is_cramped(map, &pen))
            text_format(&notes, "  largest of %s", box.text);
        else
            text_format(&notes, "  a cell is the largest of %s threads", box.text);
    }
    if (!geometry->threads)
        text_add(&notes, "  (# sets the shape)");
    heatmap_end_title(map, pen, text_string(&notes));
    text_free(&notes);
}

struct pen map_view_cursor_line(const struct view *view, struct canvas *canvas)
{
    return pen_at(canvas, view->app->body, view->app->body.height - 1);
}

bool map_view_act(struct view *view, enum action action)
{
    if (action == ACT_ONE_GROUP && !map_of(view)->dispatch->geometry.group_threads) {
        app_notice(view->app, "the file does not record its threadgroups: # sets them");
        return true;
    }
    struct heatmap *map = map_of(view);
    uint64_t before = heatmap_cursor_thread(map);
    bool is_taken = heatmap_act(map, action);
    if (heatmap_cursor_thread(map) != before)
        ((struct map_view *)view)->has_moved = true;
    return is_taken;
}

void map_view_click_on(struct view *view, const struct raster *raster, int x, int y)
{
    enum click click = map_of(view)->dispatch ? heatmap_click_on(map_of(view), raster, x, y) : CLICK_MISSED;
    if (click == CLICK_SELECTED)
        ((struct map_view *)view)->has_moved = true;
    else if (click == CLICK_AGAIN)
        view->type->act(view, ACT_DRILL);
}

/* ---- The focus ---- */

/* The thread's last entry of the tag in focus, or else its last of any; NO_POSITION if it has none. */
static uint32_t entry_of_thread(const struct trace_session *session, const struct dispatch *dispatch,
                                uint64_t thread)
{
    const struct index *index = session_index(session);
    uint32_t first = index_seek(index, dispatch, thread);
    uint32_t end = index_seek_from(index, dispatch, first, thread + 1);
    if (first == end)
        return NO_POSITION;
    for (uint32_t row = end; row > first && end - row < MOST_ROWS_SEARCHED; row--) {
        struct entry entry = entry_in_row(index, row - 1);
        struct brief spare;
        if (same_string(entry_tag_name(&entry, &spare), session->tag))
            return entry.position;
    }
    return index->positions[end - 1];
}

/* A map of errors may be of a dispatch that only the other trace has. */
static bool is_of_trace_on_show(const struct trace_session *session, const struct dispatch *dispatch)
{
    const struct trace *trace = session_trace(session);
    return dispatch->number < trace->dispatches.count &&
           dispatch == &trace->dispatches.items[dispatch->number];
}

void map_view_focus_on_thread(struct view *view, uint64_t thread, bool is_final)
{
    struct map_view *self = (struct map_view *)view;
    if (self->has_moved && is_of_trace_on_show(view->session, self->map.dispatch))
        session_choose_entry(view->session, entry_of_thread(view->session, self->map.dispatch, thread));
    if (is_final)
        self->has_moved = false;
}

void map_view_focus_on_entry(struct view *view, uint32_t position)
{
    struct map_view *self = (struct map_view *)view;
    if (self->has_moved)
        session_choose_entry(view->session, position);
    self->has_moved = false;
}

const struct dispatch *map_view_dispatch(const struct view *view)
{
    return ((const struct map_view *)view)->map.dispatch;
}

bool map_is_of_tag(const struct view *view)
{
    return !view->type->compares;
}
