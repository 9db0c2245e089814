/* The diff: each difference between two traces with both of its values, beside a map of where they lie. */
#include "tui/app/differences.h"
#include "tui/widgets/entry_text.h"
#include "tui/widgets/layout.h"

enum {
    THREAD_WIDTH = 9,
    ITER_WIDTH = 5,
    ERROR_WIDTH = 10,
    LEAST_TAG_WIDTH = 3,
    LEAST_VALUE_WIDTH = 6,
    BOTTOM_MAP_LINES = 10
};

/* The cursor of the list is the session's, since the map of errors moves it too. */
struct diff_view {
    struct view view;
    struct heatmap map;
};

static size_t listed_count(const struct trace_session *session)
{
    const struct diff *diff = session_diff(session);
    return diff ? diff->differences.count : 0;
}

/* With no difference to point at, the list gets all of the room. */
static struct split lay_out(const struct view *view)
{
    struct rect body = view->app->body;
    if (!selected_difference(view->session))
        return (struct split){.main = body};
    return split_area(body, body.width / 2 - 6, BOTTOM_MAP_LINES);
}

/* Returns false if there is no map to show. */
static bool lay_out_map(struct diff_view *self, struct window *window)
{
    struct rect area = lay_out(&self->view).panel;
    point_map_at_difference(self->view.session, &self->map);
    if (!area.width || !self->map.dispatch)
        return false;
    *window = heatmap_lay_out(&self->map, area);
    return true;
}

/* A diff is always seen from B. */
static bool diff_open(struct view *view)
{
    if (!session_require_two_traces(view->session))
        return false;
    if (view->session->side == SIDE_A)
        session_swap_sides(view->session);
    return true;
}

static void diff_ask(struct view *view)
{
    struct window window;
    if (ask_for_diff(view->session) && lay_out_map((struct diff_view *)view, &window))
        ask_for_errors(view->session, window);
}

/* ---- Drawing ---- */

/* The widths that depend on the screen's. */
struct widths {
    int tag, value;
};

struct cell_text {
    const char *text;
    enum role role;
};

struct line_of_cells {
    struct cell_text thread, tag, iter, values[2], error;
};

static struct widths fit_columns(int width, bool has_tensors)
{
    enum { GAPS = 7 };
    int room = width - GAPS - THREAD_WIDTH - ITER_WIDTH - ERROR_WIDTH;
    int tag = has_tensors ? room * 2 / 5 : room / 4; /* an element's label has its index in it */
    return (struct widths){.tag = MAX(tag, LEAST_TAG_WIDTH),
                           .value = MAX((room - tag) / 2, LEAST_VALUE_WIDTH)};
}

static void draw_to_right(struct pen *pen, struct cell_text cell, int width)
{
    pen_right(pen, cell.role, cell.text, width);
    pen_text(pen, ROLE_PLAIN, " ");
}

static void draw_cells(struct pen pen, struct widths widths, const struct line_of_cells *line)
{
    draw_to_right(&pen, line->thread, THREAD_WIDTH);
    pen_left(&pen, line->tag.role, line->tag.text, widths.tag);
    pen_text(&pen, ROLE_PLAIN, " ");
    draw_to_right(&pen, line->iter, ITER_WIDTH);
    draw_to_right(&pen, line->values[SIDE_A], widths.value);
    draw_to_right(&pen, line->values[SIDE_B], widths.value);
    draw_to_right(&pen, line->error, ERROR_WIDTH);
}

static void draw_headings(struct pen pen, struct widths widths, const struct diff *diff)
{
    struct line_of_cells line = {
        .thread = {diff->pairs.count > 1 ? "disp:thr" : "thread", ROLE_FAINT},
        .tag = {"tag", ROLE_FAINT},
        .iter = {"iter", ROLE_FAINT},
        .values = {{"A", ROLE_FAINT}, {"B", ROLE_FAINT}},
        .error = {"error", ROLE_FAINT},
    };
    draw_cells(pen, widths, &line);
}

static struct brief error_text(const struct diff *diff, struct difference difference)
{
    if (difference.positions[SIDE_A] == NO_POSITION)
        return brief("only in B");
    if (difference.positions[SIDE_B] == NO_POSITION)
        return brief("only in A");
    struct entry a = difference_entry(diff, difference, SIDE_A);
    struct entry b = difference_entry(diff, difference, SIDE_B);
    struct error error;
    compare_values(&a.value, &b.value, &diff->tolerance, &error);
    return error.incomparable ? brief("!") : short_number(error.absolute);
}

static void draw_difference(struct pen pen, struct widths widths, const struct diff *diff,
                            struct difference difference)
{
    struct entry entry = difference_entry(diff, difference, difference_subject(diff, difference));
    struct brief thread = numbered_thread(entry.dispatch, entry.thread, diff->pairs.count > 1);
    struct brief iter = brief_unsigned(difference_iter(diff, difference));
    struct brief error = error_text(diff, difference);
    struct brief spare;
    struct line_of_cells line = {
        .thread = {thread.text, ROLE_STRONG},
        .tag = {entry_label(&entry, &spare), ROLE_ACCENT},
        .iter = {iter.text, ROLE_FAINT},
        .values = {{"-", ROLE_PLAIN}, {"-", ROLE_PLAIN}},
        .error = {error.text, ROLE_WARNING},
    };
    struct brief values[2];
    for (enum side side = SIDE_A; side <= SIDE_B; side++) {
        if (difference.positions[side] == NO_POSITION)
            continue;
        struct entry of_side = difference_entry(diff, difference, side);
        values[side] = fitted_value(&of_side, widths.value);
        line.values[side] = (struct cell_text){values[side].text, value_role(&of_side, ROLE_PLAIN)};
    }
    draw_cells(pen, widths, &line);
}

/* The most important thing that the list cannot show. */
static void describe_footnote(const struct diff *diff, uint64_t total, struct text *out)
{
    uint64_t unmatched = diff->unmatched[SIDE_A] + diff->unmatched[SIDE_B];
    if (total > diff->differences.count) {
        text_format(out, "the first %s are listed; filter to see others",
                    brief_count(diff->differences.count).text);
    } else if (unmatched) {
        text_format(out, "%s unmatched; f has the details",
                    brief_plural(unmatched, "dispatch is", "dispatches are").text);
    } else if (diff->fork.where.present) {
        describe_fork(diff, out);
    } else if (diff->device.count) {
        describe_device_difference(&diff->device.items[0], out);
    } else {
        struct text tolerance = {0};
        describe_passing_tolerance(diff, &tolerance);
        if (tolerance.length)
            text_format(out, "would pass: %s", tolerance.bytes);
        text_free(&tolerance);
    }
}

static void draw_footnote(struct pen pen, const struct diff *diff, uint64_t line)
{
    uint64_t total = diff->differing + diff->only[SIDE_A] + diff->only[SIDE_B];
    if (total)
        pen_at_end(&pen, ROLE_FAINT,
                   brief(" %s/%s ", brief_count(line + 1).text, brief_count(total).text).text);
    struct text text = {0};
    text_add(&text, " ");
    describe_footnote(diff, total, &text);
    pen_take_text(&pen, ROLE_FAINT, &text);
}

static void diff_draw(struct view *view, struct canvas *canvas)
{
    struct diff_view *self = (struct diff_view *)view;
    const struct diff *diff = session_diff(view->session);
    if (!diff)
        return;
    size_t count = diff->differences.count;
    struct scroll *scroll = &view->session->differences;
    scroll->line = MIN(scroll->line, MAX(count, 1) - 1);

    struct split split = lay_out(view);
    struct rect area = split.main;
    draw_split_rule(canvas, &split);
    draw_footnote(pen_at(canvas, take_bottom(&area, 1), 0), diff, scroll->line);
    if (count == 0) {
        draw_message(canvas, area,
                     diff->equal ? "the traces agree" : "no entries differ; f has the full report");
        return;
    }

    const struct indexed_trace *indexed = session_indexed(view->session);
    struct widths widths = fit_columns(area.width, indexed->summary.tensors.count > 0);
    draw_headings(take_heading_line(canvas, &area), widths, diff);
    uint64_t end = scroll_lay_out(scroll, area, count);
    for (uint64_t line = scroll->top; line < end; line++)
        draw_difference(scroll_pen(scroll, canvas, line), widths, diff, diff->differences.items[line]);

    struct window window;
    if (lay_out_map(self, &window))
        draw_errors(view->session, &self->map, canvas);
}

/* ---- Input ---- */

static void open_thread_of_difference(struct trace_session *session)
{
    const struct difference *difference = selected_difference(session);
    if (!difference)
        return;
    bool b_is_an_array = session_diff(session)->subject == SIDE_A; /* which has no threads to show */
    if (b_is_an_array && difference->positions[SIDE_A] != NO_POSITION) {
        session_swap_sides(session);
        session_open_thread(session, difference->positions[SIDE_A]);
    } else if (difference->positions[SIDE_B] == NO_POSITION) {
        app_notice(session->app, "this entry is only in A; x explores that trace");
    } else {
        session_open_thread(session, difference->positions[SIDE_B]);
    }
}

static bool diff_act(struct view *view, enum action action)
{
    switch (action) {
    case ACT_NEXT:
    case ACT_PREVIOUS: step_difference(view->session, action == ACT_NEXT); return true;
    case ACT_DRILL: open_thread_of_difference(view->session); return true;
    case ACT_SHOW_GRID:
        if (session_require_index(view->session))
            app_open(view->app, VIEW_ERROR_MAP);
        return true;
    default: return scroll_act(&view->session->differences, action, listed_count(view->session));
    }
}

static void diff_click(struct view *view, int x, int y)
{
    struct trace_session *session = view->session;
    struct heatmap *map = &((struct diff_view *)view)->map;
    if (selected_difference(session) && rect_holds(map->cells, x, y)) {
        heatmap_click(map, x, y);
        select_difference_in_cell(session, map);
    } else if (scroll_click(&session->differences, x, y, listed_count(session)) == CLICK_AGAIN) {
        open_thread_of_difference(session);
    }
}

const struct view_type diff_view = {
    .size = sizeof(struct diff_view),
    .open = diff_open,
    .ask = diff_ask,
    .draw = diff_draw,
    .act = diff_act,
    .click = diff_click,
    .compares = true,
    .opens_unindexed = true,
    .lists_entries = true,
    .hints = {{ACT_NEXT, "next", NULL},
              {ACT_SHOW_GRID, "error map", NULL},
              {ACT_EXPLAIN, "explain", NULL},
              {ACT_SHOW_REPORT, "report", NULL},
              {ACT_FILTER, "filter", NULL},
              {ACT_BACK, "table", NULL},
              {ACT_DRILL, "thread", NULL}},
};
