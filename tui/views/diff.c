/* The diff: the clusters of differences with the first of each, every difference with both of its values, a
 * map of where they lie, and the source. A wide screen has room for the selected thread's history too. */
#include "tui/jobs/source_jobs.h"
#include "tui/views/diff_panes.h"
#include "tui/widgets/entry_text.h"
#include "tui/widgets/layout.h"
#include "tui/widgets/source.h"

enum {
    WIDTH_FOR_HISTORY = 120,
    HEIGHT_FOR_PANES = 14,
    WIDTH_FOR_MAP = 76,
    NARROW_MAP_WIDTH = 23,
    LINES_PER_CLUSTER = 2
};

/* The cursor of the list is the session's, since the map of errors moves it too. */
struct diff_view {
    struct view view;
    struct heatmap map;
    struct scroll clusters; /* its line is the one that Tab went to last */
    int value_width;
};

static size_t listed_count(const struct trace_session *session)
{
    const struct diff *diff = session_diff(session);
    return diff ? diff->differences.count : 0;
}

/* ---- Clusters ---- */

/* Where one pattern says it all, that is the only one. */
static size_t cluster_count(const struct diff *diff)
{
    return diff->first.present ? MAX(diff->cluster_count, 1) : 0;
}

static struct cluster cluster_at(const struct diff *diff, size_t number)
{
    if (diff->cluster_count)
        return diff->clusters[number];
    return (struct cluster){.count = diff->affected.count ? diff->affected.items[0].threads.count : 0,
                            .first = diff->first};
}

static void go_to_cluster(struct diff_view *self, size_t number)
{
    struct trace_session *session = self->view.session;
    self->clusters.line = number;
    if (!select_difference(session, cluster_at(session_diff(session), number).first.at))
        app_notice(session->app, "its first difference is beyond those listed; filter to see it");
}

static void draw_cluster(const struct diff_view *self, struct canvas *canvas, struct rect *area,
                         size_t number)
{
    const struct diff *diff = session_diff(self->view.session);
    struct cluster cluster = cluster_at(diff, number);
    const struct difference *selected = selected_difference(self->view.session);
    bool is_current = memcmp(selected, &cluster.first.at, sizeof *selected) == 0;
    struct pen pen = take_line(canvas, area);
    pen_format(&pen, ROLE_ACCENT, "%s %zu  ", is_current ? glyph(canvas, "▶", ">") : " ", number + 1);
    bool counts_elements = diff->cluster_count ? diff->clusters_are_elements
                                               : pair_entry(diff, cluster.first.at).dispatch->is_array;
    struct brief count = counts_elements ? brief_plural(cluster.count, "element", "elements")
                                         : brief_plural(cluster.count, "thread", "threads");
    if (cluster.count)
        pen_at_end(&pen, ROLE_FAINT, brief(" %s ", count.text).text);

    struct text text = {0};
    if (diff->cluster_count == 0)
        describe_pattern(&diff->explanation, &text);
    else if (cluster.pattern)
        text_add(&text, cluster.pattern);
    if (text.length == 0)
        text_add(&text, "no short pattern");
    pen_take_text(&pen, ROLE_ACCENT, &text);

    pen = take_line(canvas, area);
    pen_text(&pen, ROLE_FAINT, "     first ");
    describe_pair(diff, cluster.first.at, &text);
    pen_take_text(&pen, ROLE_PLAIN, &text);
}

static const char *hint_of(const struct diff *diff)
{
    return diff->origin_explanation.hint ? diff->origin_explanation.hint : diff->explanation.hint;
}

static void draw_clusters(struct diff_view *self, struct canvas *canvas, struct rect area)
{
    const struct diff *diff = session_diff(self->view.session);
    size_t count = cluster_count(diff);
    struct brief note = {""};
    if (count > 1)
        note = brief("%zu clusters; Tab goes to the next", count);
    if (diff->cluster_count && diff->unclustered)
        note = brief("%zu, and %s others; Tab goes to the next", count, brief_count(diff->unclustered).text);
    area = draw_pane(canvas, area, "Clusters", note.text);

    struct rect slots = area;
    slots.height /= LINES_PER_CLUSTER;
    uint64_t end = scroll_lay_out(&self->clusters, slots, count);
    for (uint64_t number = self->clusters.top; number < end; number++)
        draw_cluster(self, canvas, &area, number);
    if (hint_of(diff)) {
        struct pen pen = take_line(canvas, &area);
        pen_text(&pen, ROLE_FAINT, "     hint  ");
        pen_format(&pen, ROLE_WARNING, "%s", hint_of(diff));
    }
}

/* ---- Layout ---- */

/* Any but the list may be empty. */
struct panes {
    struct rect clusters, list, map, history, source, rule;
};

static struct panes lay_out(const struct view *view)
{
    const struct diff *diff = session_diff(view->session);
    struct rect area = view->app->body;
    struct panes panes = {0};
    if (!selected_difference(view->session) || area.height < HEIGHT_FOR_PANES)
        return (struct panes){.list = area};

    int most_clusters = MAX(area.height / 4 / LINES_PER_CLUSTER, 1);
    int clusters = (int)MIN(cluster_count(diff), (size_t)most_clusters);
    bool has_hint_line = hint_of(diff) && clusters < most_clusters;
    panes.clusters = take_top(&area, 1 + LINES_PER_CLUSTER * clusters + has_hint_line);
    if (area.width >= WIDTH_FOR_HISTORY) {
        struct rect right = take_right(&area, area.width / 2);
        panes.rule = take_right(&area, 1);
        panes.source = take_bottom(&right, right.height * 2 / 5);
        panes.history = take_bottom(&area, panes.source.height);
        panes.map = right;
    } else {
        panes.source = take_bottom(&area, source_and_changes_height(view->session, area.height * 2 / 5));
        if (area.width >= WIDTH_FOR_MAP) {
            panes.map = take_right(&area, MAX(area.width / 4, NARROW_MAP_WIDTH));
            panes.rule = take_right(&area, 1);
        }
    }
    panes.list = area;
    return panes;
}

/* Returns false if there is no map to show. */
static bool lay_out_map(struct diff_view *self, struct window *window)
{
    struct rect area = lay_out(&self->view).map;
    take_top(&area, 1);
    self->map.dispatch = NULL;
    point_map_at_difference(self->view.session, &self->map);
    if (!area.width || !self->map.dispatch)
        return false;
    *window = heatmap_lay_out(&self->map, area);
    return true;
}

/* ---- Opening and asking ---- */

static void diff_follow_focus(struct view *view)
{
    view->session->differences.is_placed = false;
    ((struct diff_view *)view)->map.dispatch = NULL;
}

static bool diff_open(struct view *view)
{
    if (!session_require_two_traces(view->session))
        return false;
    diff_follow_focus(view);
    return true;
}

static void diff_ask(struct view *view)
{
    struct trace_session *session = view->session;
    if (!session_has_two_traces(session) || !ask_for_diff(session))
        return;
    const struct difference *selected = selected_difference(session);
    const struct trace *b = session->worker.traces[SIDE_B];
    if (!selected) {
        if (b->dispatches.count)
            ask_for_code(session, SIDE_B, session_dispatch(session));
        return;
    }
    ask_for_changes(session, *selected);
    struct window window;
    if (lay_out_map((struct diff_view *)view, &window))
        ask_for_errors(session, window);
    enum side side = difference_subject(session_diff(session), *selected);
    if (lay_out(view).history.height)
        ask_for_history(session, side, selected->positions[side]);
}

/* ---- Drawing ---- */

static void fill_difference(const void *context, uint64_t line, struct table_text cells[MAX_COLUMNS])
{
    const struct diff_view *self = context;
    const struct diff *diff = session_diff(self->view.session);
    struct difference at = diff->differences.items[line];
    struct entry entry = pair_entry(diff, at);
    fill_pair(diff, (struct history_line){at, PAIR_DIFFERS}, self->value_width, cells);
    if (!entry.dispatch->is_array)
        cells[PAIR_THREAD] = (struct table_text){
            numbered_thread(entry.dispatch, entry.thread, diff->pairs.count > 1), ROLE_STRONG};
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
        describe_device_difference(diff, &diff->device.items[0], out);
    } else {
        struct text tolerance = {0};
        describe_passing_tolerance(diff, &tolerance);
        if (tolerance.length)
            text_format(out, "would pass: %s", tolerance.bytes);
        text_free(&tolerance);
    }
}

/* It takes a line off `area` only if there is something to say. */
static void draw_footnote(struct canvas *canvas, struct rect *area, const struct diff *diff)
{
    struct text text = {0};
    describe_footnote(diff, total_differences(diff), &text);
    if (text.length) {
        struct pen pen = pen_at(canvas, take_bottom(area, 1), 0);
        pen_format(&pen, ROLE_FAINT, " %s", text.bytes);
    }
    text_free(&text);
}

static void draw_list(struct diff_view *self, struct canvas *canvas, struct rect area)
{
    const struct diff *diff = session_diff(self->view.session);
    struct scroll *scroll = &self->view.session->differences.scroll;
    struct brief note =
        brief("%s/%s", brief_count(scroll->line + 1).text, brief_count(total_differences(diff)).text);
    area = draw_pane(canvas, area, "Differences", note.text);
    draw_footnote(canvas, &area, diff);
    self->value_width = pair_value_width(area.width);
    struct column_table table = {pair_columns, PAIR_COLUMNS, fill_difference, .context = self};
    draw_column_table(&table, canvas, area, scroll, diff->differences.count);
}

static void draw_history_pane(const struct trace_session *session, struct canvas *canvas, struct rect area)
{
    const struct diff *diff = session_diff(session);
    struct difference at = *selected_difference(session);
    struct entry entry = pair_entry(diff, at);
    struct brief title = brief("History of %s", thread_name(&entry.dispatch->geometry, entry.thread).text);
    if (entry.dispatch->is_array)
        title = brief("Element");
    area = draw_pane(canvas, area, title.text, session_filter(session) ? "unfiltered" : NULL);
    const thread_history *history = session_history(session, difference_subject(diff, at), entry.position);
    if (!history)
        return;
    struct scroll scroll = {0};
    scroll_centre(&scroll, history_line_of(history, at), area.height - 1);
    draw_history(diff, history, canvas, area, &scroll);
}

/* An edit that changed no value is worth seeing too. */
static void draw_lack_of_differences(const struct trace_session *session, struct canvas *canvas,
                                     struct rect area)
{
    const struct diff *diff = session_diff(session);
    const struct code *code = changes_of(session);
    draw_footnote(canvas, &area, diff);
    if (changed_lines(code)) {
        struct rect pane = take_bottom(&area, MIN(1 + changed_lines(code), area.height * 2 / 3));
        draw_source_changes(
            canvas, draw_pane(canvas, pane, "Changed from A to B", source_changes_text(code).text), code);
    }
    if (diff->compared == 0 && session_filter(session))
        draw_message(canvas, area, "the filter selects no pair of entries");
    else if (diff->compared == 0)
        draw_message(canvas, area, "there is no pair of entries to compare; f has the full report");
    else if (!diff->equal)
        draw_message(canvas, area, "no entries differ; f has the full report");
    else
        draw_message(canvas, area,
                     session_filter(session) ? "the selected entries agree" : "the traces agree");
}

static void diff_draw(struct view *view, struct canvas *canvas)
{
    struct diff_view *self = (struct diff_view *)view;
    struct trace_session *session = view->session;
    const gputrace_error *error = session_diff_error(session);
    if (error) {
        struct rect area = view->app->body;
        take_top(&area, 1);
        draw_wrapped(canvas, &area, ROLE_BAD, error->message);
        if (trace_is_array(session->worker.traces[SIDE_A]) != trace_is_array(session->worker.traces[SIDE_B]))
            draw_message(canvas, area, "here, a filter chooses the tag too: press / and type tag == NAME");
    }
    if (!session_diff(session))
        return;
    struct scroll *scroll = &session->differences.scroll;
    scroll->line = MIN(scroll->line, MAX(listed_count(session), 1) - 1);
    if (listed_count(session) == 0) {
        draw_lack_of_differences(session, canvas, view->app->body);
        return;
    }

    struct panes panes = lay_out(view);
    draw_list(self, canvas, panes.list);
    draw_split_rule(canvas, &(struct split){.rule = panes.rule, .side_by_side = true});
    if (panes.clusters.height)
        draw_clusters(self, canvas, panes.clusters);
    if (panes.history.height)
        draw_history_pane(session, canvas, panes.history);
    if (panes.source.height)
        draw_source_and_changes(session, canvas, panes.source, *selected_difference(session));
    struct window window;
    draw_pane(canvas, panes.map, "Errors", "g enlarges");
    if (lay_out_map(self, &window))
        draw_errors(session, &self->map, canvas);
    join_rules(canvas, panes.rule);
}

/* ---- Input ---- */

static void open_history(struct view *view)
{
    focus_on_difference(view->session);
    app_open(view->app, VIEW_HISTORY);
}

static bool diff_act(struct view *view, enum action action)
{
    struct diff_view *self = (struct diff_view *)view;
    struct trace_session *session = view->session;
    size_t clusters = session_diff(session) ? cluster_count(session_diff(session)) : 0;
    switch (action) {
    case ACT_NEXT:
    case ACT_PREVIOUS: step_difference(session, action == ACT_NEXT); return true;
    case ACT_NEXT_TAG:
    case ACT_PREVIOUS_TAG:
        if (clusters)
            go_to_cluster(self, step_round(self->clusters.line, clusters, action == ACT_NEXT_TAG));
        return true;
    case ACT_DRILL: open_history(view); return true;
    case ACT_SHOW_GRID:
        if (session_require_index(session))
            app_open(view->app, VIEW_ERROR_MAP);
        return true;
    default:
        if (!scroll_act(&session->differences.scroll, action, listed_count(session)))
            return false;
        focus_on_difference(session);
        return true;
    }
}

static void diff_click(struct view *view, int x, int y)
{
    struct diff_view *self = (struct diff_view *)view;
    struct trace_session *session = view->session;
    if (!selected_difference(session))
        return;
    struct rect clusters = lay_out(view).clusters;
    take_top(&clusters, 1);
    if (rect_holds(clusters, x, y)) {
        uint64_t number = self->clusters.top + (uint64_t)(y - clusters.y) / LINES_PER_CLUSTER;
        go_to_cluster(self, MIN(number, cluster_count(session_diff(session)) - 1));
    } else if (self->map.dispatch && rect_holds(lay_out(view).map, x, y)) {
        if (heatmap_click(&self->map, x, y) != CLICK_MISSED)
            select_difference_in_cell(session, &self->map);
    } else {
        enum click click = scroll_click(&session->differences.scroll, x, y, listed_count(session));
        if (click == CLICK_SELECTED)
            focus_on_difference(session);
        else if (click == CLICK_AGAIN)
            open_history(view);
    }
}

const struct view_type diff_view = {
    .size = sizeof(struct diff_view),
    .open = diff_open,
    .ask = diff_ask,
    .draw = diff_draw,
    .act = diff_act,
    .click = diff_click,
    .follow_focus = diff_follow_focus,
    .copy = copy_selected_difference,
    .line_to_edit = line_of_selected_difference,
    .write_csv = write_differences,
    .compares = true,
    .opens_unindexed = true,
    .lists_entries = true,
    .hints = {{ACT_DRILL, "history", NULL},
              {ACT_SET_TOLERANCE, "tolerance", NULL},
              {ACT_SHOW_GRID, "error map", NULL},
              {ACT_NEXT, "next", NULL},
              {ACT_NEXT_TAG, "cluster", NULL},
              {ACT_EDIT, "edit", NULL},
              {ACT_SWAP, "other side", NULL},
              {ACT_EXPLAIN, "explain", NULL},
              {ACT_SHOW_REPORT, "report", NULL},
              {ACT_FILTER, "filter", NULL}},
};
