/* Lays out a view that is a heat map of threads, draws its title, and takes its keys and clicks. */
#include "tui/views/map_view.h"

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
    const struct heatmap *map = map_of(view);
    const struct geometry *geometry = &map->dispatch->geometry;
    struct pen pen = pen_at(canvas, view->app->body, 0);
    pen_format(&pen, ROLE_STRONG, " %s", title);
    if (map->one_group && geometry->group_threads)
        pen_format(&pen, ROLE_PLAIN, "  group %s",
                   point_text(geometry, heatmap_cursor_thread(map), COORD_GROUP_X).text);
    if (geometry_rank(geometry) == 3)
        pen_format(&pen, ROLE_PLAIN, "  z = %" PRIu64 " of 0-%" PRIu64, map->plane, geometry->size[2] - 1);

    if (heatmap_is_folded(map) && map->width == geometry->group_size[0])
        pen_format(&pen, ROLE_FAINT, "  a group to a row");
    else if (heatmap_is_folded(map))
        pen_format(&pen, ROLE_FAINT, "  %" PRIu64 " threads to a row", map->width);
    if (heatmap_is_zoomed_out(map))
        pen_format(&pen, ROLE_FAINT, "  a cell is the largest of %" PRIu64 "x%" PRIu64 " threads",
                   map->x.scale, map->y.scale);
    if (!geometry->threads)
        pen_text(&pen, ROLE_FAINT, "  (--size gives the shape)");
}

struct pen map_view_cursor_line(const struct view *view, struct canvas *canvas)
{
    return pen_at(canvas, view->app->body, view->app->body.height - 1);
}

bool map_view_act(struct view *view, enum action action)
{
    if (action == ACT_ONE_GROUP && !map_of(view)->dispatch->geometry.group_threads) {
        app_notice(view->app, "the file does not record its threadgroups: give --group-size");
        return true;
    }
    return heatmap_act(map_of(view), action);
}

void map_view_click(struct view *view, int x, int y)
{
    if (map_of(view)->dispatch && heatmap_click(map_of(view), x, y) == CLICK_AGAIN)
        view->type->act(view, ACT_DRILL);
}

const struct dispatch *map_view_dispatch(const struct view *view)
{
    return ((const struct map_view *)view)->map.dispatch;
}
