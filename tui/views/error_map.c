/* The map of errors: how far two traces differ, as a heat map of a dispatch's threads. It opens from the
 * diff. */
#include "trace/report/describe.h"
#include "tui/views/diff_panes.h"
#include "tui/views/map_view.h"
#include "tui/widgets/layout.h"

static bool error_map_open(struct view *view)
{
    map_of(view)->dispatch = NULL;
    ((struct map_view *)view)->has_moved = false;
    point_map_at_difference(view->session, map_of(view));
    map_view_fall_back(view);
    return true;
}

static void error_map_ask(struct view *view)
{
    if (map_of(view)->dispatch && session_has_two_traces(view->session) && ask_for_diff(view->session))
        ask_for_errors(view->session, map_view_follow_filter(view));
}

static void follow_cursor(struct view *view)
{
    const struct heatmap *map = map_of(view);
    const struct raster *raster = session_result(view->session, &error_raster_job);
    if (((struct map_view *)view)->has_moved)
        view->session->differences.is_placed = false; /* the list's cursor goes along */
    map_view_focus_on_thread(view, heatmap_error_thread(map, raster),
                             heatmap_cursor_cell(map, raster) != NULL);
}

static void draw_cursor_line(struct view *view, struct pen pen)
{
    struct text threads = {0};
    text_add(&threads, " ");
    heatmap_cell_filter(map_of(view), &threads);
    pen_take_text(&pen, ROLE_PLAIN, &threads);

    const struct cell *cell =
        heatmap_cursor_cell(map_of(view), session_result(view->session, &error_raster_job));
    if (!cell)
        return;
    if (cell_alarm(cell))
        pen_text(&pen, ROLE_BAD, ":  not finite or unpaired");
    else if (cell_position(cell) != NO_POSITION)
        pen_format(&pen, ROLE_STRONG, ":  off by %s", short_number(cell_error(cell)).text);
    else
        pen_format(&pen, ROLE_FAINT, ":  %s", empty_cell_meaning(view->session));
}

static void error_map_draw(struct view *view, struct canvas *canvas)
{
    if (!map_of(view)->dispatch) {
        draw_message(canvas, view->app->body, "there are no entries to draw");
        return;
    }
    map_view_lay_out(view);
    follow_cursor(view);
    map_view_draw_title(view, canvas, "absolute error");
    draw_errors(view->session, map_of(view), canvas);
    draw_cursor_line(view, map_view_cursor_line(view, canvas));
}

static bool error_map_act(struct view *view, enum action action)
{
    if (action == ACT_SHOW_GRID) {
        app_back(view->app); /* the key that opened it closes it */
        return true;
    }
    if (!map_of(view)->dispatch)
        return false;
    map_view_lay_out(view);
    switch (action) {
    case ACT_DRILL:
        if (select_difference_in_cell(view->session, map_of(view)))
            app_back(view->app);
        return true;
    case ACT_NEXT:
    case ACT_PREVIOUS:
        step_difference(view->session, action == ACT_NEXT);
        point_map_at_difference(view->session, map_of(view));
        return true;
    default: return map_view_act(view, action);
    }
}

static void error_map_click(struct view *view, int x, int y)
{
    map_view_click_on(view, session_result(view->session, &error_raster_job), x, y);
}

const struct view_type error_map_view = {
    MAP_VIEW_FIELDS,
    .open = error_map_open,
    .opens_on_top = true,
    .ask = error_map_ask,
    .draw = error_map_draw,
    .act = error_map_act,
    .click = error_map_click,
    .compares = true,
    .follow_focus = map_view_follow_focus,
    .write_csv = write_differences,
};
