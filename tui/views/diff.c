/* The differences between two traces, beside a map of where they lie. */
#include "trace/diff/places.h"
#include "tui/app.h"

enum { THREAD_WIDTH = 9, ITER_WIDTH = 5, ERROR_WIDTH = 10, BOTTOM_MAP_LINES = 10 };

const struct diff *app_diff(const struct app *app)
{
    const struct product *product = workshop_latest(&app->workshop, STAGE_DIFF);
    return product ? &product->diff : NULL;
}

static void go_to_first(struct app *app, const struct diff *diff)
{
    const difference_list *list = &diff->differences;
    size_t line = 0;
    while (line < list->count && memcmp(&list->items[line], &diff->first.at, sizeof diff->first.at) != 0)
        line++;
    scroll_centre(&app->diff.scroll, line < list->count ? line : 0, 4);
}

const struct diff *ask_for_diff(struct app *app)
{
    struct request request = app_request(app, STAGE_DIFF);
    request.side = SIDE_A;
    if (!workshop_ask(&app->workshop, &(struct request){.stage = STAGE_TRACE_A, .side = SIDE_A}) ||
        !workshop_ask(&app->workshop, &request))
        return NULL;
    uint64_t key = string_key(request.filter ? request.filter : "");
    if (key != app->diff.filter_key)
        go_to_first(app, app_diff(app));
    app->diff.filter_key = key;
    return app_diff(app);
}

static const struct difference *selected_difference(const struct app *app)
{
    const struct diff *diff = app_diff(app);
    return diff && app->diff.scroll.line < diff->differences.count
               ? &diff->differences.items[app->diff.scroll.line]
               : NULL;
}

/* The dispatch and thread of a difference in the diff's subject. False if that has no such place. */
static bool place_in_subject(const struct diff *diff, struct difference difference, struct entry *place)
{
    enum side side = difference_subject(diff, difference);
    *place = difference_entry(diff, difference, side);
    if (side == diff->subject || place->kind == KIND_TENSOR || diff->subject == SIDE_A)
        return side == diff->subject;
    for (size_t i = 0; i < diff->pairs.count; i++) {
        if (diff->pairs.items[i].of[SIDE_A] == place->dispatch) {
            place->thread = thread_in_b(diff->pairs.items[i], SIDE_A, place->thread);
            place->dispatch = diff->pairs.items[i].of[SIDE_B];
            break;
        }
    }
    return place->thread != NO_THREAD;
}

void diff_follow_cursor(const struct app *app, struct heatmap *map)
{
    const struct difference *difference = selected_difference(app);
    struct entry place;
    if (difference && place_in_subject(app_diff(app), *difference, &place))
        heatmap_focus(map, app_diff(app)->scopes[app_diff(app)->subject].trace, place.dispatch, place.thread);
}

bool diff_step(struct app *app, bool forward)
{
    size_t count = app_diff(app) ? app_diff(app)->differences.count : 0;
    if (count)
        app->diff.scroll.line = (app->diff.scroll.line + (forward ? 1 : count - 1)) % count;
    else
        app_notice(app, "no entries differ");
    return true;
}

void diff_go_to_cell(struct app *app, const struct heatmap *map)
{
    const struct diff *diff = app_diff(app);
    for (size_t i = 0; diff && i < diff->differences.count; i++) {
        struct entry place;
        if (place_in_subject(diff, diff->differences.items[i], &place) && place.dispatch == map->dispatch &&
            heatmap_cursor_holds(map, place.thread)) {
            scroll_centre(&app->diff.scroll, i, 4);
            app_show(app, &diff_view);
            return;
        }
    }
    app_notice(app, "no listed difference lies in this cell");
}

/* ---- Drawing ---- */

static struct rect list_area(const struct app *app, struct canvas *canvas, struct rect *map)
{
    struct rect area = app->body;
    *map = selected_difference(app) ? take_panel(canvas, &area, area.width / 2 - 6, BOTTOM_MAP_LINES)
                                    : (struct rect){0};
    return area;
}

static bool lay_out_map(struct app *app, struct rect area, struct window *window)
{
    diff_follow_cursor(app, &app->diff.map);
    if (!area.width || !app->diff.map.dispatch)
        return false;
    *window = heatmap_lay_out(&app->diff.map, area);
    return true;
}

static void diff_ask(struct app *app)
{
    struct request request = app_request(app, STAGE_ERRORS);
    struct rect map;
    if (!ask_for_diff(app))
        return;
    list_area(app, NULL, &map);
    if (lay_out_map(app, map, &request.window))
        workshop_ask(&app->workshop, &request);
}

struct columns {
    int tag, value;
};

static void draw_cells(struct pen *pen, struct columns columns, const enum role roles[6],
                       const char *const cells[6])
{
    const int widths[] = {THREAD_WIDTH, -columns.tag, ITER_WIDTH, columns.value, columns.value, ERROR_WIDTH};
    for (size_t i = 0; i < COUNT_OF(widths); i++) {
        pen_field(pen, roles[i], cells[i], widths[i]);
        pen_text(pen, ROLE_PLAIN, " ");
    }
}

static void draw_difference(struct pen pen, struct columns columns, const struct diff *diff,
                            struct difference difference)
{
    struct entry entries[2] = {0};
    struct brief values[2] = {{"-"}, {"-"}}, spare;
    for (int side = SIDE_A; side <= SIDE_B; side++) {
        if (difference.positions[side] != NO_POSITION) {
            entries[side] = difference_entry(diff, difference, side);
            values[side] = fitted_value(&entries[side], columns.value);
        }
    }
    enum side side = difference_subject(diff, difference);
    const struct entry listed = difference_entry(diff, difference, side), *entry = &listed;

    struct error error = {.incomparable = true};
    if (entries[!side].dispatch)
        compare_values(&entries[SIDE_A].value, &entries[SIDE_B].value, &diff->tolerance, &error);
    struct brief thread = diff->pairs.count > 1
                              ? brief("%" PRIu32 ":%s", entry->dispatch->number,
                                      thread_label(&entry->dispatch->geometry, entry->thread).text)
                              : thread_label(&entry->dispatch->geometry, entry->thread);
    struct brief iter = brief_unsigned(difference_iter(diff, difference));
    struct brief verdict = !entries[!side].dispatch ? brief("only in %c", "AB"[side])
                           : error.incomparable     ? brief("!")
                                                    : short_number(error.absolute);
    draw_cells(&pen, columns,
               (enum role[]){ROLE_STRONG, ROLE_ACCENT, ROLE_FAINT, value_role(&entries[SIDE_A]),
                             value_role(&entries[SIDE_B]), ROLE_WARNING},
               (const char *[]){thread.text, entry_label(entry, &spare), iter.text, values[SIDE_A].text,
                                values[SIDE_B].text, verdict.text});
}

/* What the list cannot show. */
static void draw_footnote(struct pen pen, const struct diff *diff, uint64_t line)
{
    struct text text = {0};
    uint64_t total = diff->differing + diff->only[SIDE_A] + diff->only[SIDE_B];
    if (total)
        pen_right(&pen, ROLE_FAINT,
                  brief(" %s/%s ", brief_count(line + 1).text, brief_count(total).text).text);
    if (total > diff->differences.count)
        text_format(&text, "the first %s are listed; filter to see others",
                    brief_count(diff->differences.count).text);
    else if (diff->unmatched[SIDE_A] || diff->unmatched[SIDE_B])
        text_format(
            &text, "%s unmatched; f has the details",
            brief_plural(diff->unmatched[SIDE_A] + diff->unmatched[SIDE_B], "dispatch is", "dispatches are")
                .text);
    else if (diff->fork.where.present)
        describe_fork(diff, &text);
    else if (diff->device.count)
        describe_device_difference(diff->device.items, &text);
    bool is_tolerance = text.length == 0;
    if (is_tolerance)
        describe_passing_tolerance(diff, &text);
    pen_text(&pen, ROLE_FAINT, is_tolerance && text.length ? " would pass: " : " ");
    pen_built(&pen, ROLE_FAINT, &text);
}

static void diff_draw(struct app *app, struct canvas *canvas)
{
    const struct diff *diff = app_diff(app);
    if (!diff)
        return;
    struct scroll *scroll = &app->diff.scroll;
    scroll->line = MIN(scroll->line, MAX(diff->differences.count, 1) - 1);
    struct rect map, lines = list_area(app, canvas, &map);
    draw_footnote(pen_at(canvas, take_bottom(&lines, 1), 0), diff, scroll->line);
    if (diff->differences.count == 0) {
        draw_message(canvas, lines,
                     diff->equal ? "the traces agree" : "no entries differ; f has the full report");
        return;
    }
    int room = lines.width - 7 - THREAD_WIDTH - ITER_WIDTH - ERROR_WIDTH;
    int tag_room = app_indexed(app)->summary.tensors.count ? room * 2 / 5 : room / 4;
    struct columns columns = {MAX(tag_room, 3), MAX((room - tag_room) / 2, 6)};
    struct pen pen = list_pen(canvas, take_top(&lines, 1), 0, false);
    draw_cells(
        &pen, columns, (enum role[]){ROLE_FAINT, ROLE_FAINT, ROLE_FAINT, ROLE_FAINT, ROLE_FAINT, ROLE_FAINT},
        (const char *[]){diff->pairs.count > 1 ? "disp:thr" : "thread", "tag", "iter", "A", "B", "error"});
    app->diff.lines = lines;
    scroll_reveal(scroll, diff->differences.count, lines.height);
    for (uint64_t line = scroll->top;
         line < MIN(diff->differences.count, scroll->top + (uint64_t)lines.height); line++)
        draw_difference(list_pen(canvas, lines, (int)(line - scroll->top), line == scroll->line), columns,
                        diff, diff->differences.items[line]);

    const struct product *errors = app_product(app, STAGE_ERRORS);
    struct window window;
    if (lay_out_map(app, map, &window))
        heatmap_draw(&app->diff.map, canvas, errors ? &errors->raster : NULL, NULL);
}

/* ---- Input ---- */

static void drill(struct app *app)
{
    const struct difference *difference = selected_difference(app);
    if (difference && app_diff(app)->subject == SIDE_A && difference->positions[SIDE_A] != NO_POSITION) {
        app_act(app, ACT_SWAP); /* an array has no threads */
        app->opened = true;
        app->focus = difference->positions[SIDE_A];
        app_show(app, &thread_view);
    } else if (difference && difference_side(*difference) == SIDE_A) {
        app_notice(app, "this entry is only in A; x explores that trace");
    } else if (difference) {
        app->focus = difference->positions[SIDE_B];
        app_show(app, &thread_view);
    }
}

static bool diff_act(struct app *app, enum action action)
{
    if (action == ACT_NEXT || action == ACT_PREVIOUS)
        return diff_step(app, action == ACT_NEXT);
    if (action == ACT_DRILL)
        drill(app);
    return action == ACT_DRILL ||
           scroll_act(&app->diff.scroll, action, app_diff(app) ? app_diff(app)->differences.count : 0,
                      app->diff.lines.height);
}

static void diff_click(struct app *app, int x, int y)
{
    struct heatmap *map = &app->diff.map;
    if (selected_difference(app) && map->x.scale && rect_holds(map->cells, x, y)) {
        heatmap_click(map, x, y);
        diff_go_to_cell(app, map);
    } else if (app_diff(app)) {
        scroll_click(app, &app->diff.scroll, app->diff.lines, x, y, app_diff(app)->differences.count);
    }
}

const struct view diff_view = {
    .ask = diff_ask,
    .draw = diff_draw,
    .act = diff_act,
    .click = diff_click,
    .hints = {{ACT_NEXT, "next"},
              {ACT_GRID, "error map"},
              {ACT_EXPLAIN, "explain"},
              {ACT_REPORT, "report"},
              {ACT_FILTER, "filter"},
              {ACT_BACK, "table"},
              {ACT_DRILL, "thread"}},
};
