/* The table: the entries that the filter selects, one to a line, with a panel about the selected one. It is
 * the first view of a trace. Until the index is ready, it shows the first entries of the file as they
 * arrived. */
#include "trace/access/warp.h"
#include "tui/app/findings.h"
#include "tui/app/saving.h"
#include "tui/jobs/sparklines.h"
#include "tui/widgets/entry_table.h"
#include "tui/widgets/layout.h"

enum {
    BOTTOM_PANEL_LINES = 4,
    MOST_ARRIVALS_SEARCHED = 1 << 16 /* slots */
};

/* What the cursor's line was worked out for. If any of it changes, that is done again. */
struct cursor_basis {
    uint64_t filter_key;
    struct row_order order;
    uint32_t row_count;
    uint32_t focus;
    unsigned trace_changes;
};

struct table_view {
    struct view view;
    struct row_order order;
    struct scroll scroll;
    struct cursor_basis basis;
    struct sparklines sparklines;
    unsigned trace_changes;

    /* As last drawn. */
    struct table_line lines[MAX_PAGE];
    struct entry_table columns;
};

static bool is_usual_order(struct row_order order)
{
    return order.key == SORT_THREAD && !order.descending;
}

static bool same_order(struct row_order a, struct row_order b)
{
    return a.key == b.key && a.descending == b.descending;
}

/* The source gets all the width that the table does not need, and two fifths at least. */
static struct split lay_out(const struct table_view *table, int table_width)
{
    struct rect body = table->view.app->body;
    return split_area(body, MAX(body.width - table_width - 1, body.width * 2 / 5),
                      MAX(body.height / 4, BOTTOM_PANEL_LINES));
}

/* What the view remembers is of one trace. */
static void notice_change_of_trace(struct table_view *table)
{
    if (table->trace_changes == table->view.session->trace_changes)
        return;
    table->trace_changes = table->view.session->trace_changes;
    table->sparklines = (struct sparklines){0};
    table->columns = (struct entry_table){0};
}

/* ---- The rows ---- */

/* Rows, with the filter and the order that they were made for. */
struct listed_rows {
    const struct rows *rows; /* NULL if there are none yet */
    const char *filter;
    struct row_order order;
};

/* The best rows that there are. While a sort runs, they are those from before it. While only the full list of
 * a new selection is missing, they are those near the focus. */
static struct listed_rows current_rows(const struct table_view *table)
{
    const struct background_job *selection = session_latest(table->view.session, &selection_job);
    const struct background_job *all = session_latest(table->view.session, &rows_job);
    if (all) {
        const struct row_order *order = all->key.settings;
        bool is_up_to_date =
            selection && same_string(all->key.filter, selection->key.filter) && is_usual_order(*order);
        if (is_up_to_date || !is_usual_order(table->order))
            return (struct listed_rows){.rows = all->result, .filter = all->key.filter, .order = *order};
    }
    if (!selection)
        return (struct listed_rows){0};
    const struct selected_entries *selected = selection->result;
    return (struct listed_rows){.rows = &selected->rows_near_focus, .filter = selection->key.filter};
}

static void focus_on_cursor(struct table_view *table, const struct rows *rows)
{
    if (table->scroll.line >= rows->count)
        return;
    uint32_t row = row_on_line(rows, (uint32_t)table->scroll.line);
    session_focus_on(table->view.session, rows->index->positions[row]);
    table->basis.focus = table->view.session->focus;
}

static bool same_basis(const struct cursor_basis *a, const struct cursor_basis *b)
{
    return a->filter_key == b->filter_key && same_order(a->order, b->order) && a->row_count == b->row_count &&
           a->focus == b->focus && a->trace_changes == b->trace_changes;
}

/* If the filter hides the entry in focus, another of its thread is the next best. */
static uint32_t line_nearest_focus(const struct trace_session *session, struct listed_rows listed)
{
    uint32_t row = session_focused_row(session);
    if (row_is_selected(listed.rows, row))
        return line_of_row(listed.rows, row);
    struct row_range thread = index_thread_rows(listed.rows->index, row);
    uint32_t before = rows_before(listed.rows, row);
    bool has_later = rows_before(listed.rows, thread.end) > before;
    bool has_earlier = before > rows_before(listed.rows, thread.first);
    if (has_earlier && !has_later && is_usual_order(listed.order))
        return before - 1;
    return line_of_row(listed.rows, row);
}

/* Keeps the cursor on the entry in focus when the rows change under it, or when another view moves the focus.
 */
static void put_cursor_on_focus(struct table_view *table)
{
    struct trace_session *session = table->view.session;
    struct listed_rows listed = current_rows(table);
    assert(listed.rows); /* a view is asked only once the selection is ready */
    struct cursor_basis basis = {
        .filter_key = string_key(listed.filter ? listed.filter : ""),
        .order = listed.order,
        .row_count = listed.rows->count,
        .focus = session->focus,
        .trace_changes = session->trace_changes,
    };
    if (same_basis(&basis, &table->basis))
        return;
    bool filter_has_changed = basis.filter_key != table->basis.filter_key;
    table->basis = basis;

    uint32_t line = 0;
    if (session->focus != NO_POSITION)
        line = line_nearest_focus(session, listed);
    scroll_centre(&table->scroll, line, lay_out(table, 0).main.height - 1);
    bool is_on_focus = line < listed.rows->count && session->focus != NO_POSITION &&
                       row_on_line(listed.rows, line) == session_focused_row(session);
    if (!is_on_focus || !session->tag || (filter_has_changed && session->app->prompt_use))
        focus_on_cursor(table, listed.rows);
}

static void table_ask(struct view *view)
{
    struct table_view *table = (struct table_view *)view;
    struct trace_session *session = view->session;
    struct job_key key = session_key(session);
    key.settings = &table->order;
    notice_change_of_trace(table);
    bool has_all_rows = worker_ask(&session->worker, &rows_job, &key) != NULL;
    if (has_all_rows || is_usual_order(table->order))
        put_cursor_on_focus(table);

    struct entry entry;
    struct brief spare;
    if (has_all_rows && session_focused_entry(session, &entry))
        ask_for_sparkline(&table->sparklines, &session->worker, session->side,
                          entry_tag_name(&entry, &spare));
}

/* ---- Drawing ---- */

/* Each of these two fills table->lines for `area`, and returns how many there are. */
static size_t fill_from_rows(struct table_view *table, const struct rows *rows, struct rect area)
{
    size_t count = 0;
    uint64_t end = scroll_lay_out(&table->scroll, area, rows->count);
    for (uint64_t line = table->scroll.top; line < end; line++) {
        uint32_t row = row_on_line(rows, (uint32_t)line);
        table->lines[count++] = (struct table_line){.entry = entry_in_row(rows->index, row), .row = row};
    }
    return count;
}

/* Nothing has checked the file yet, so each slot is checked here. */
static size_t fill_from_arrivals(struct table_view *table, struct rect area)
{
    const struct trace *trace = session_trace(table->view.session);
    uint32_t end = MIN(trace->position_count, MOST_ARRIVALS_SEARCHED);
    scroll_lay_out(&table->scroll, area, UINT32_MAX);

    size_t count = 0;
    uint64_t to_skip = table->scroll.top;
    for (uint32_t position = 0; position < end && count < (size_t)area.height; position++) {
        const struct dispatch *dispatch = dispatch_at(trace, position);
        bool is_slot = position - dispatch->base < dispatch->slot_count;
        if (!is_slot || entry_decode(dispatch, position, &table->lines[count].entry) != RECORD_WHOLE)
            continue;
        if (to_skip)
            to_skip--;
        else
            count++;
    }
    if (count)
        table->scroll.line = MIN(table->scroll.line, table->scroll.top + count - 1);
    return count;
}

static const char *why_no_lines(const struct trace_session *session)
{
    const struct indexed_trace *indexed = session_indexed(session);
    if (!indexed || !session_has_trace(session))
        return session->recording ? "D lists the dispatches, and Enter there opens their bindings" : "";
    if (!session_result(session, &selection_job))
        return "";
    if (indexed->index.count == 0)
        return indexed->summary.tags.count ? "no entries; s shows what the device gathered" : "no entries";
    if (session->filters.asserts_only && !*session->filters.typed)
        return "no assert failed; a shows all entries again";
    return "no entry matches; c clears the filters";
}

static struct entry_details details_of(const struct table_view *table, const struct entry *entry)
{
    const struct trace_session *session = table->view.session;
    const struct indexed_trace *indexed = session_indexed(session);
    struct entry_details details = {.entry = entry, .is_filtered = session_filter(session) != NULL};
    if (!indexed)
        return details;

    struct brief spare;
    const char *tag = entry_tag_name(entry, &spare);
    details.index = &indexed->index;
    details.tag = find_tag(&indexed->summary.tags, tag);
    details.sparkline = find_sparkline(&table->sparklines, session->side, tag);
    const struct finding *finding = session_finding(session);
    if (finding && finding->first.position == session->focus)
        details.hint = finding->explanation.hint;
    return details;
}

static void table_draw(struct view *view, struct canvas *canvas)
{
    struct table_view *table = (struct table_view *)view;
    const struct indexed_trace *indexed = session_indexed(view->session);
    const struct rows *rows = current_rows(table).rows;
    notice_change_of_trace(table);

    /* The lines must be known before the width that they need is. */
    struct rect area = lay_out(table, 0).main;
    take_top(&area, 1);
    area.height = MIN(area.height, MAX_PAGE);
    size_t count = 0;
    if (rows)
        count = fill_from_rows(table, rows, area);
    else if (!indexed || !session_filter(view->session))
        count = fill_from_arrivals(table, area);
    if (count == 0) {
        draw_message(canvas, view->app->body, why_no_lines(view->session));
        return;
    }

    table->columns = (struct entry_table){.trace = session_trace(view->session),
                                          .lines = table->lines,
                                          .count = count,
                                          .value_width = table->columns.value_width};
    table->columns.index = rows ? rows->index : NULL;
    table->columns.tags = indexed ? &indexed->summary.tags : NULL;
    struct split split = lay_out(table, entry_table_measure(&table->columns));
    draw_split_rule(canvas, &split);
    table->scroll.area.width = split.main.width;
    entry_table_fit(&table->columns, split.main.width);
    entry_table_draw_headings(&table->columns, take_heading_line(canvas, &split.main),
                              (enum sort_key)table->order.key, table->order.descending);
    for (size_t i = 0; i < count; i++)
        entry_table_draw_line(&table->columns, scroll_pen(&table->scroll, canvas, table->scroll.top + i), i);

    /* An entry in arrival order may be one that the index leaves out, so the two are not shown together. */
    if (split.panel.width && (rows || !indexed)) {
        struct entry_details details =
            details_of(table, &table->lines[table->scroll.line - table->scroll.top].entry);
        draw_entry_panel(canvas, split.panel, &details);
    }
}

/* ---- Input ---- */

static void sort_by(struct table_view *table, enum sort_key key, bool descending)
{
    table->order = (struct row_order){.key = key, .descending = descending};
    if (!is_usual_order(table->order))
        table->view.session->focus = NO_POSITION; /* a sort is for seeing the extremes, so go to the top */
}

static bool table_act(struct view *view, enum action action)
{
    struct table_view *table = (struct table_view *)view;
    const struct rows *rows = current_rows(table).rows;
    enum sort_key key = (enum sort_key)table->order.key;
    switch (action) {
    case ACT_SORT: sort_by(table, (enum sort_key)step_round(key, SORT_KEY_COUNT, true), false); return true;
    case ACT_REVERSE: sort_by(table, key, !table->order.descending); return true;
    case ACT_DRILL:
        if (!rows || !rows->count)
            return false;
        focus_on_cursor(table, rows);
        session_open_thread(view->session, view->session->focus);
        return true;
    default:
        if (!scroll_act(&table->scroll, action, rows ? rows->count : MAX_PAGE))
            return false;
        if (rows)
            focus_on_cursor(table, rows);
        return true;
    }
}

static void table_click(struct view *view, int x, int y)
{
    struct table_view *table = (struct table_view *)view;
    enum sort_key key;
    bool is_on_headings = y == table->scroll.area.y - 1;
    if (is_on_headings && entry_table_key_at(&table->columns, x, &key)) {
        sort_by(table, key, key == table->order.key && !table->order.descending);
        return;
    }
    const struct rows *rows = current_rows(table).rows;
    if (!rows)
        return;
    enum click click = scroll_click(&table->scroll, x, y, rows->count);
    if (click == CLICK_SELECTED)
        focus_on_cursor(table, rows);
    else if (click == CLICK_AGAIN)
        table_act(view, ACT_DRILL);
}

static bool is_on_an_access(const struct view *view)
{
    struct entry entry;
    return session_focused_entry(view->session, &entry) && is_access(entry.kind);
}

static bool has_tensors(const struct view *view)
{
    const struct indexed_trace *indexed = session_indexed(view->session);
    return indexed && indexed->summary.tensors.count;
}

static bool has_two_traces(const struct view *view)
{
    return session_has_two_traces(view->session);
}

const struct view_type table_view = {
    .size = sizeof(struct table_view),
    .opens_on_top = true,
    .ask = table_ask,
    .draw = table_draw,
    .act = table_act,
    .click = table_click,
    .lists_entries = true,
    .write_csv = write_selected_entries,
    .hints = {{ACT_FILTER, "filter", NULL},
              {ACT_SHOW_REQUEST, "request", is_on_an_access},
              {ACT_NEXT, "next", NULL},
              {ACT_SHOW_SOURCE, "source", NULL},
              {ACT_SHOW_DIFF, "diff", has_two_traces},
              {ACT_SHOW_TENSOR, "tensor", has_tensors},
              {ACT_SHOW_GRID, "grid", NULL},
              {ACT_EXPLAIN, "explain", NULL},
              {ACT_DRILL, "thread", NULL},
              {ACT_GO_TO_THREAD, "go to", NULL},
              {ACT_SORT, "sort", NULL},
              {ACT_ASSERTS, "asserts", NULL}},
};
