/* The pivot: a line for each thread and iteration, and a column for each tag. Lines are found by stepping
 * from thread to thread, so nothing has to be counted in advance. */
#include "trace/analysis/pivot.h"
#include "trace/query/iterations.h"
#include "trace/report/pivot_report.h"
#include "tui/app/trace_session.h"
#include "tui/widgets/entry_text.h"

enum {
    THREAD_WIDTH = 10,
    ITER_WIDTH = 6,
    LABELS_WIDTH = 1 + THREAD_WIDTH + ITER_WIDTH, /* with the cursor's mark */
    LEAST_CELL_WIDTH = 10,
    MAX_CELL_WIDTH = 26,
    MOST_ENTRIES_OF_A_THREAD = 1 << 18
};

struct pivot_line {
    uint32_t row; /* the first of its thread, in the index */
    uint32_t iter;
};

struct pivot_view {
    struct view view;
    struct pivot pivot; /* the columns, and the entries of one thread at a time */
    bool is_ready;      /* the columns are made, for the filter with this key */
    uint64_t filter_key;

    struct pivot_line cursor, top;
    uint32_t column, first_column; /* the cursor's, and the first on screen */
    int cell_width;                /* as last drawn */
};

/* NULL if there is nothing to show. */
static const struct rows *selected_rows(const struct pivot_view *self)
{
    const struct rows *rows = session_result(self->view.session, &rows_job);
    return rows && rows->count && self->is_ready && self->pivot.columns ? rows : NULL;
}

static bool same_line(struct pivot_line a, struct pivot_line b)
{
    return a.row == b.row && a.iter == b.iter;
}

static bool is_above(struct pivot_line a, struct pivot_line b)
{
    return a.row != b.row ? a.row < b.row : a.iter < b.iter;
}

/* ---- Stepping from line to line ---- */

/* Groups the entries of a row's thread by tag. That happens between a key and its frame, so of a very long
 * thread it takes only the start. */
static bool load_thread(struct pivot_view *self, uint32_t row)
{
    const struct index *index = session_index(self->view.session);
    struct row_range rows = index_thread_rows(index, row);
    if (rows.end - rows.first > MOST_ENTRIES_OF_A_THREAD) {
        rows.end = rows.first + MOST_ENTRIES_OF_A_THREAD;
        app_notice(self->view.app,
                   "a thread is shown only up to its first %d entries; `gputrace dump --pivot` has all",
                   MOST_ENTRIES_OF_A_THREAD);
    }
    struct task task = {0};
    if (!pivot_load(&task, &self->pivot, index, rows)) {
        app_notice(self->view.app, "%s", task.error.message);
        return false;
    }
    return true;
}

/* Finds the loaded thread's first selected iteration from `iter` on, in either direction. */
static bool find_selected_line(const struct pivot_view *self, int64_t iter, bool forward,
                               struct pivot_line *line)
{
    const struct selected_entries *selected = session_result(self->view.session, &selection_job);
    for (; iter >= 0 && iter < self->pivot.groups.longest; iter += forward ? 1 : -1) {
        if (pivot_row_selected(&self->pivot, selected->matches.selection, (uint32_t)iter)) {
            *line = (struct pivot_line){.row = self->pivot.rows.first, .iter = (uint32_t)iter};
            return true;
        }
    }
    return false;
}

/* Sets *line to the first or the last selected line of a row's thread. */
static bool enter_thread(struct pivot_view *self, uint32_t row, bool at_first, struct pivot_line *line)
{
    if (!load_thread(self, row))
        return false;
    *line = (struct pivot_line){.row = self->pivot.rows.first,
                                .iter = at_first ? 0 : self->pivot.groups.longest - 1};
    find_selected_line(self, line->iter, at_first, line);
    return true;
}

/* Returns false, and leaves the line as it is, at either end. */
static bool step_line(struct pivot_view *self, struct pivot_line *line, bool forward)
{
    if (!load_thread(self, line->row))
        return false;
    if (find_selected_line(self, (int64_t)line->iter + (forward ? 1 : -1), forward, line))
        return true;

    const struct rows *rows = selected_rows(self);
    struct row_range thread = index_thread_rows(rows->index, line->row);
    if (forward) {
        uint32_t passed = rows_before(rows, thread.end);
        return passed < rows->count && enter_thread(self, row_on_line(rows, passed), true, line);
    }
    uint32_t earlier = rows_before(rows, thread.first);
    return earlier > 0 && enter_thread(self, row_on_line(rows, earlier - 1), false, line);
}

/* It stops at either end. */
static void step_lines(struct pivot_view *self, struct pivot_line *line, int count, bool forward)
{
    for (int i = 0; i < count; i++)
        if (!step_line(self, line, forward))
            return;
}

/* ---- Opening ---- */

static void put_cursor_on_focus(struct pivot_view *self, const struct rows *rows)
{
    const struct trace_session *session = self->view.session;
    uint32_t nearest = session->focus == NO_POSITION ? 0 : line_of_row(rows, session_focused_row(session));
    uint32_t row = row_on_line(rows, nearest);
    struct entry entry = entry_in_row(rows->index, row);
    struct brief spare;
    uint32_t column = map_get(&self->pivot.table.by_name, string_key(entry_tag_name(&entry, &spare)));
    self->column = column < self->pivot.columns ? column : 0;
    self->cursor =
        (struct pivot_line){.row = index_align(rows->index, row), .iter = index_iter(rows->index, row)};
    self->top = self->cursor;
    step_lines(self, &self->top, self->view.app->body.height / 2, false);
}

/* The next round of asking starts afresh, from the focus. */
static void pivot_follow_focus(struct view *view)
{
    ((struct pivot_view *)view)->is_ready = false;
}

static bool pivot_open(struct view *view)
{
    pivot_follow_focus(view);
    return true;
}

/* The tags that get a column, or NULL while a job is still to say. */
static const tag_list *ask_for_columns(struct trace_session *session)
{
    struct job_key key = session_key(session);
    key.settings = &(struct row_order){.key = SORT_THREAD};
    if (!worker_ask(&session->worker, &rows_job, &key))
        return NULL;

    const struct selected_entries *selected = session_result(session, &selection_job);
    if (!filter_picks_columns(selected->matches.filter))
        return &session_indexed(session)->summary.tags;
    key.settings = NULL;
    return worker_ask(&session->worker, &tags_job, &key);
}

static void pivot_ask(struct view *view)
{
    struct pivot_view *self = (struct pivot_view *)view;
    if (self->is_ready && self->filter_key == session_filter_key(view->session))
        return;
    self->is_ready = false;
    const tag_list *tags = ask_for_columns(view->session);
    if (!tags)
        return;

    struct task task = {0};
    pivot_free(&self->pivot);
    self->is_ready = pivot_create(&task, tags, &self->pivot);
    self->filter_key = session_filter_key(view->session);
    self->first_column = 0;
    const struct rows *rows = selected_rows(self);
    if (rows)
        put_cursor_on_focus(self, rows);
}

static void pivot_destroy(struct view *view)
{
    pivot_free(&((struct pivot_view *)view)->pivot);
}

/* ---- Drawing ---- */

/* Scrolls no more than it must to show the cursor among so many lines and columns. */
static void reveal_cursor(struct pivot_view *self, int lines, uint32_t columns)
{
    if (is_above(self->cursor, self->top)) {
        self->top = self->cursor;
    } else {
        struct pivot_line highest = self->cursor;
        for (int i = 1; i < lines && !same_line(highest, self->top); i++)
            if (!step_line(self, &highest, false))
                break;
        self->top = highest;
    }

    if (self->column < self->first_column)
        self->first_column = self->column;
    else if (self->column >= self->first_column + columns)
        self->first_column = self->column + 1 - columns;
}

static bool has_several_dispatches(const struct pivot_view *self)
{
    return session_trace(self->view.session)->dispatches.count > 1;
}

/* Arrows show that there are more columns to either side. */
static void draw_headings(const struct pivot_view *self, struct pen pen, uint32_t end_column)
{
    pen_right(&pen, ROLE_FAINT, has_several_dispatches(self) ? "disp:thread" : "thread", 1 + THREAD_WIDTH);
    pen_right(&pen, ROLE_FAINT, self->first_column ? "iter <" : "iter", ITER_WIDTH);
    for (uint32_t column = self->first_column; column < end_column; column++) {
        pen_text(&pen, ROLE_PLAIN, " ");
        pen_right(&pen, ROLE_ACCENT, pivot_column_name(&self->pivot, column), self->cell_width - 1);
    }
    if (end_column < self->pivot.columns)
        pen_text(&pen, ROLE_FAINT, " >");
}

/* The line's thread must be loaded. */
static void draw_line(const struct pivot_view *self, struct pen pen, struct pivot_line line,
                      uint32_t end_column)
{
    const struct pivot *pivot = &self->pivot;
    bool has_cursor = same_line(line, self->cursor);
    struct brief thread = numbered_thread(pivot->dispatch, pivot->thread, has_several_dispatches(self));
    pen_text(&pen, ROLE_PLAIN, has_cursor ? ">" : " ");
    pen_right(&pen, line.iter ? ROLE_FAINT : ROLE_STRONG, thread.text, THREAD_WIDTH);
    pen_right(&pen, ROLE_FAINT, brief_unsigned(line.iter).text, ITER_WIDTH);

    for (uint32_t column = self->first_column; column < end_column; column++) {
        pen.flags = has_cursor && column == self->column ? CELL_SELECTED : 0;
        uint32_t position = pivot_cell(pivot, column, line.iter);
        if (position == NO_POSITION) {
            pen_right(&pen, ROLE_FAINT, glyph(pen.canvas, "·", "."), self->cell_width);
            continue;
        }
        struct entry entry = entry_at(session_trace(self->view.session), position);
        pen_right(&pen, value_role(&entry, ROLE_PLAIN), fitted_value(&entry, self->cell_width - 1).text,
                  self->cell_width);
    }
}

/* Room for the names and for any scalar, or else the most that a column gets. */
static int needed_width(const struct pivot_view *self)
{
    enum { SCALAR_WIDTH = 15, ONLY_SCALARS = 1 << 0 | 1 << 1 /* as counts of components */ };
    const tag_list *tags = &session_indexed(self->view.session)->summary.tags;
    int width = tags->count > MAX_PAGE ? MAX_CELL_WIDTH : SCALAR_WIDTH;
    for (size_t i = 0; i < MIN(tags->count, MAX_PAGE); i++) {
        const struct tag_summary *tag = &tags->items[i];
        bool is_wide = (tag->components & ~ONLY_SCALARS) ||
                       (tag->types & (1u << TYPE_F64 | 1u << TYPE_U64 | 1u << TYPE_I64));
        width = MAX(width, is_wide ? MAX_CELL_WIDTH : display_width(tag->name) + 1);
    }
    return MIN(width, MAX_CELL_WIDTH);
}

static void pivot_draw(struct view *view, struct canvas *canvas)
{
    struct pivot_view *self = (struct pivot_view *)view;
    struct rect area = view->app->body;
    if (!selected_rows(self)) {
        session_draw_empty(view->session, canvas, area, "no entry matches");
        return;
    }
    int room = area.width - LABELS_WIDTH - (int)strlen(" >");
    int even_share = room / (int)MIN(self->pivot.columns, 64);
    self->cell_width = MIN(MAX(even_share, LEAST_CELL_WIDTH), needed_width(self));
    uint32_t columns = (uint32_t)MAX(room / self->cell_width, 1);

    struct pen headings = take_line(canvas, &area);
    reveal_cursor(self, area.height, columns);
    uint32_t end_column = MIN(self->first_column + columns, self->pivot.columns);
    draw_headings(self, headings, end_column);

    struct pivot_line line = self->top;
    for (int y = 0; y < area.height; y++) {
        if (y > 0 && !step_line(self, &line, true))
            break;
        if (!load_thread(self, line.row))
            break;
        draw_line(self, pen_at(canvas, area, y), line, end_column);
    }
}

/* ---- Input ---- */

/* If the cursor's cell is empty, the focus goes to the first entry of its thread. */
static bool focus_on_cursor(struct pivot_view *self)
{
    struct trace_session *session = self->view.session;
    if (!load_thread(self, self->cursor.row))
        return false;
    session->focus = pivot_cell(&self->pivot, self->column, self->cursor.iter);
    if (session->focus == NO_POSITION)
        session->focus = session_index(session)->positions[self->cursor.row];
    session_set_tag(session, pivot_column_name(&self->pivot, self->column));
    return true;
}

static bool move_cursor(struct pivot_view *self, const struct rows *rows, enum action action)
{
    int page = self->view.app->body.height - 1;
    switch (action) {
    case ACT_UP:
    case ACT_DOWN: step_line(self, &self->cursor, action == ACT_DOWN); break;
    case ACT_PAGE_UP:
    case ACT_PAGE_DOWN: step_lines(self, &self->cursor, page, action == ACT_PAGE_DOWN); break;
    case ACT_FIRST: enter_thread(self, row_on_line(rows, 0), true, &self->cursor); break;
    case ACT_LAST: enter_thread(self, row_on_line(rows, rows->count - 1), false, &self->cursor); break;
    case ACT_LEFT: self->column -= MIN(self->column, 1); break;
    case ACT_RIGHT: self->column = MIN(self->column + 1, self->pivot.columns - 1); break;
    default: return false;
    }
    return true;
}

static bool pivot_act(struct view *view, enum action action)
{
    struct pivot_view *self = (struct pivot_view *)view;
    const struct rows *rows = selected_rows(self);
    if (!rows)
        return false;
    if (action == ACT_DRILL) {
        if (focus_on_cursor(self))
            session_open_thread(view->session, view->session->focus);
        return true;
    }
    if (!move_cursor(self, rows, action))
        return false;
    focus_on_cursor(self);
    return true;
}

static void pivot_click(struct view *view, int x, int y)
{
    struct pivot_view *self = (struct pivot_view *)view;
    struct rect area = view->app->body;
    take_top(&area, 1);
    if (!selected_rows(self) || !self->cell_width || !rect_holds(area, x, y))
        return;

    struct pivot_line line = self->top;
    step_lines(self, &line, y - area.y, true);
    uint32_t column = self->first_column + (uint32_t)(MAX(x - LABELS_WIDTH, 0) / self->cell_width);
    if (same_line(line, self->cursor) && column == self->column) {
        pivot_act(view, ACT_DRILL);
        return;
    }
    self->cursor = line;
    self->column = MIN(column, self->pivot.columns - 1);
    focus_on_cursor(self);
}

static void pivot_write_csv(const struct view *view, struct printer *printer)
{
    struct scope scope = selected_scope(&view->session->worker, view->session->side);
    print_pivot(printer, &scope, scope.index, DUMP_CSV);
}

const struct view_type pivot_view = {
    .size = sizeof(struct pivot_view),
    .destroy = pivot_destroy,
    .open = pivot_open,
    .ask = pivot_ask,
    .draw = pivot_draw,
    .act = pivot_act,
    .click = pivot_click,
    .write_csv = pivot_write_csv,
    .follow_focus = pivot_follow_focus,
    .hints = {{ACT_DRILL, "thread", NULL},
              {ACT_FILTER, "filter", NULL},
              {ACT_NEXT, "next", NULL},
              {ACT_EXPLAIN, "explain", NULL},
              {ACT_SHOW_GRID, "grid", NULL},
              {ACT_BACK, "back", NULL}},
};
