/* One tag, or the diff's errors, across a dispatch's threads. */
#include "tui/app.h"

static void grid_enter(struct app *app)
{
    const struct trace *trace = app_trace(app);
    struct heatmap *map = &app->grid.map;
    map->dispatch = NULL;
    if (app->grid.errors) {
        diff_follow_cursor(app, map);
    } else if (app->focus != NO_POSITION) {
        struct entry entry = entry_at(trace, app->focus);
        heatmap_focus(map, trace, entry.dispatch, entry.thread);
    }
    if (!map->dispatch && trace->dispatches.count)
        heatmap_focus(map, trace, trace->dispatches.items, 0);
}

static struct window lay_out(struct app *app)
{
    struct rect area = app->body;
    take_top(&area, 1);
    take_bottom(&area, 1);
    return heatmap_lay_out(&app->grid.map, area);
}

static void grid_ask(struct app *app)
{
    struct heatmap *map = &app->grid.map;
    const struct trace *trace = app_trace(app);
    if (!map->dispatch || (app->grid.errors ? !ask_for_diff(app) : !app->tag))
        return;
    if (app->filters.dispatch != ALL_DISPATCHES && app->filters.dispatch != (long)map->dispatch->number)
        heatmap_focus(map, trace, &trace->dispatches.items[app->filters.dispatch],
                      heatmap_thread(map, map->x.cursor, map->y.cursor));
    struct request request = app_request(app, app->grid.errors ? STAGE_ERRORS : STAGE_RASTER);
    request.tag = app->grid.errors ? NULL : app->tag;
    request.window = lay_out(app);
    workshop_ask(&app->workshop, &request);
}

static const struct raster *current_raster(const struct app *app)
{
    const struct product *product = app_product(app, app->grid.errors ? STAGE_ERRORS : STAGE_RASTER);
    return product && (app->grid.errors || strcmp(product->request.tag, app->tag) == 0) ? &product->raster
                                                                                        : NULL;
}

static void draw_heading(const struct app *app, struct pen pen)
{
    const struct heatmap *map = &app->grid.map;
    const struct geometry *geometry = &map->dispatch->geometry;
    pen_format(&pen, ROLE_STRONG, " %s", app->grid.errors ? "absolute error" : app->tag);
    if (map->one_group && geometry->group_threads)
        pen_format(
            &pen, ROLE_PLAIN, "  group %s",
            point_text(geometry, heatmap_thread(map, map->x.cursor, map->y.cursor), COORD_GROUP_X).text);
    if (geometry_rank(geometry) == 3)
        pen_format(&pen, ROLE_PLAIN, "  z = %" PRIu64 " of 0-%" PRIu64, map->plane, geometry->size[2] - 1);
    if (heatmap_is_folded(map))
        pen_format(&pen, ROLE_FAINT,
                   map->width == geometry->group_size[0] ? "  a group to a row"
                                                         : "  %" PRIu64 " threads to a row",
                   map->width);
    if (map->x.scale > 1 || map->y.scale > 1)
        pen_format(&pen, ROLE_FAINT, "  a cell is the largest of %" PRIu64 "x%" PRIu64 " threads",
                   map->x.scale, map->y.scale);
    if (!geometry->threads)
        pen_text(&pen, ROLE_FAINT, "  (--size gives the shape)");
}

/* The alarm if there is one, since that is what the cell shows. */
static uint32_t position_under_cursor(const struct app *app)
{
    const struct cell *cell =
        app->grid.errors ? NULL : heatmap_cursor_cell(&app->grid.map, current_raster(app));
    if (cell && cell_alarm(cell) && app->focus != NO_POSITION) {
        struct entry focus = entry_at(app_trace(app), app->focus);
        if (focus.dispatch == app->grid.map.dispatch && entry_alarm(&focus) == cell_alarm(cell) &&
            heatmap_cursor_holds(&app->grid.map, focus.thread))
            return app->focus;
    }
    return !cell ? NO_POSITION : cell_alarm(cell) ? (uint32_t)cell->alarm - 1 : cell_position(cell);
}

static void draw_cursor_line(const struct app *app, struct pen pen)
{
    const struct heatmap *map = &app->grid.map;
    const struct cell *cell = heatmap_cursor_cell(map, current_raster(app));
    struct text text = {0};
    text_add(&text, " ");
    if (position_under_cursor(app) != NO_POSITION) {
        struct entry entry = entry_at(app_trace(app), position_under_cursor(app));
        describe_thread(entry.dispatch, entry.thread, &text);
        text_add(&text, ":  ");
        pen_built(&pen, ROLE_PLAIN, &text);
        describe_entry(&entry, &text);
        pen_built(&pen, value_role(&entry) == ROLE_BAD ? ROLE_BAD : ROLE_STRONG, &text);
        return;
    }
    heatmap_cell_filter(map, &text);
    pen_built(&pen, ROLE_PLAIN, &text);
    if (cell && cell_alarm(cell))
        pen_text(&pen, ROLE_BAD, ":  not finite or unpaired");
    else if (cell && cell_position(cell) != NO_POSITION)
        pen_format(&pen, ROLE_STRONG, ":  off by %s", short_number(cell_error(cell)).text);
    else if (cell)
        pen_text(&pen, ROLE_FAINT, app->grid.errors ? ":  equal" : ":  nothing logged");
}

static void grid_draw(struct app *app, struct canvas *canvas)
{
    if (!app->grid.map.dispatch || (!app->grid.errors && !app->tag)) {
        draw_message(canvas, app->body, "there are no entries to draw");
        return;
    }
    lay_out(app);
    draw_heading(app, pen_at(canvas, app->body, 0));
    heatmap_draw(&app->grid.map, canvas, current_raster(app), app->grid.errors ? NULL : app_trace(app));
    draw_cursor_line(app, pen_at(canvas, app->body, app->body.height - 1));
}

static void drill(struct app *app)
{
    struct text filter = {0};
    if (app->grid.errors) {
        diff_go_to_cell(app, &app->grid.map);
        return;
    }
    if (app_trace(app)->dispatches.count > 1 && app->filters.dispatch == ALL_DISPATCHES)
        text_format(&filter, "dispatch == %" PRIu32 " && ", app->grid.map.dispatch->number);
    heatmap_cell_filter(&app->grid.map, &filter);
    app_drill(app, &filter, position_under_cursor(app));
}

static bool grid_act(struct app *app, enum action action)
{
    if (!app->grid.map.dispatch)
        return false;
    lay_out(app);
    if (action == ACT_DRILL) {
        drill(app);
    } else if (app->grid.errors && action == ACT_BACK) {
        app_show(app, &diff_view);
    } else if (app->grid.errors && (action == ACT_NEXT || action == ACT_PREVIOUS)) {
        diff_step(app, action == ACT_NEXT);
        diff_follow_cursor(app, &app->grid.map);
    } else if (action == ACT_ONE_GROUP && !app->grid.map.dispatch->geometry.group_threads) {
        app_notice(app, "the file does not record its threadgroups: give --group-size");
    } else {
        return heatmap_act(&app->grid.map, action);
    }
    return true;
}

static void grid_click(struct app *app, int x, int y)
{
    if (app->grid.map.dispatch && app->grid.map.x.scale && heatmap_click(&app->grid.map, x, y))
        drill(app);
}

const struct view grid_view = {
    .enter = grid_enter,
    .ask = grid_ask,
    .draw = grid_draw,
    .act = grid_act,
    .click = grid_click,
    .hints = {{ACT_DRILL, "open"},
              {ACT_NEXT_TAG, "tag"},
              {ACT_ZOOM_IN, "zoom"},
              {ACT_NUMBERS, "numbers"},
              {ACT_ONE_GROUP, "group"},
              {ACT_BACK, "back"},
              {ACT_LOG_VALUES, "log"},
              {ACT_NEXT, "next"},
              {ACT_FILTER, "filter"}},
};
