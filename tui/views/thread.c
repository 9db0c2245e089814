/* The thread view: all that the thread in focus logged, whatever the filter, beside the source. */
#include "trace/query/iterations.h"
#include "trace/report/entries_report.h"
#include "tui/app/focus.h"
#include "tui/widgets/entry_text.h"
#include "tui/widgets/layout.h"
#include "tui/widgets/source.h"

enum {
    LINE_WIDTH = 5,
    MAX_TAG_WIDTH = 24,
    ITER_WIDTH = 7,
    KIND_WIDTH = 7,
    LEAST_VALUE_WIDTH = 15,
    USUAL_WIDTH = 68, /* in which all but vectors fit */
    LEAST_LINES_FOR_ENTRIES = 6
};

struct thread_view {
    struct view view;
    struct scroll scroll; /* a line is one of the thread's entries */
};

static struct row_range rows_of_thread(const struct view *view)
{
    assert(view->session->focus != NO_POSITION);
    return index_thread_rows(session_index(view->session), session_focused_row(view->session));
}

static void thread_follow_focus(struct view *view)
{
    struct thread_view *thread = (struct thread_view *)view;
    if (view->session->focus == NO_POSITION)
        return;
    uint32_t line = session_focused_row(view->session) - rows_of_thread(view).first;
    scroll_centre(&thread->scroll, line, view->app->body.height / 2);
}

static bool thread_open(struct view *view)
{
    thread_follow_focus(view);
    return true;
}

/* ---- Drawing ---- */

static int tag_width(const struct pen *pen)
{
    return MIN(pen_room(pen) / 4, MAX_TAG_WIDTH);
}

static void draw_title(struct pen pen, const struct entry *entry, uint32_t count)
{
    const struct geometry *geometry = &entry->dispatch->geometry;
    struct text text = {0};
    text_add(&text, " ");
    describe_thread(entry->dispatch, entry->thread, &text);
    pen_take_text(&pen, ROLE_STRONG, &text);
    pen_format(&pen, ROLE_FAINT, "  %s", brief_plural(count, "entry", "entries").text);
    if (geometry->group_threads)
        pen_format(&pen, ROLE_FAINT, "  lane %" PRIu64 " (est.)",
                   coordinate_of(geometry, entry->thread, COORD_LANE));
}

static void draw_headings(struct pen pen)
{
    pen_text(&pen, ROLE_FAINT, "  line  ");
    pen_left(&pen, ROLE_FAINT, "tag", tag_width(&pen));
    pen_text(&pen, ROLE_FAINT, "  iter kind   value");
}

/* A scalar is followed by its bits, if there is room. */
static void draw_value(struct pen *pen, const struct entry *entry)
{
    struct brief value = fitted_value(entry, pen_room(pen));
    pen_left(pen, value_role(entry, ROLE_PLAIN), value.text, MAX((int)strlen(value.text), LEAST_VALUE_WIDTH));
    int digits = type_infos[entry->value.type].bits / 4;
    if (entry->value.count == 1 && digits && pen_room(pen) >= (int)strlen(" 0x") + digits)
        pen_format(pen, ROLE_FAINT, " 0x%0*" PRIx64, digits, entry->value.bits[0]);
}

static void draw_entry(struct pen pen, const struct index *index, uint32_t row)
{
    struct entry entry = entry_in_row(index, row);
    struct brief spare;
    pen_right(&pen, ROLE_FAINT, line_number_text(&entry).text, LINE_WIDTH);
    pen_text(&pen, ROLE_PLAIN, "  ");
    pen_left(&pen, ROLE_ACCENT, entry_label(&entry, &spare), tag_width(&pen));
    pen_right(&pen, ROLE_FAINT, brief("%" PRIu32 " ", index_iter(index, row)).text, ITER_WIDTH);
    pen_left(&pen, kind_role(&entry),
             entry.kind == KIND_VALUE ? value_type_name(&entry.value).text : kind_names[entry.kind],
             KIND_WIDTH);
    draw_value(&pen, &entry);
}

/* Below the entries, the source gets the lines that they do not need, and about half at least. */
static struct split lay_out(struct rect area, uint32_t count)
{
    enum { HEADINGS_AND_RULE = 2 };
    int entry_lines = (int)MIN(count, (uint32_t)area.height / 2);
    int source_lines = MAX(area.height - HEADINGS_AND_RULE - entry_lines, 0);
    return split_area(area, MAX(area.width - USUAL_WIDTH, area.width / 2),
                      MIN(source_lines, area.height - LEAST_LINES_FOR_ENTRIES));
}

static void thread_draw(struct view *view, struct canvas *canvas)
{
    struct scroll *scroll = &((struct thread_view *)view)->scroll;
    if (view->session->focus == NO_POSITION) {
        draw_message(canvas, view->app->body, "no thread logged anything");
        return;
    }
    struct row_range rows = rows_of_thread(view);
    scroll->line = session_focused_row(view->session) - rows.first;
    uint32_t count = rows.end - rows.first;
    struct entry focus = entry_at(session_trace(view->session), view->session->focus);
    struct rect area = view->app->body;
    draw_title(take_line(canvas, &area), &focus, count);

    struct split split = lay_out(area, count);
    draw_split_rule(canvas, &split);
    draw_headings(take_line(canvas, &split.main));
    uint64_t end = scroll_lay_out(scroll, split.main, count);
    for (uint64_t line = scroll->top; line < end; line++)
        draw_entry(scroll_pen(scroll, canvas, line), session_index(view->session),
                   rows.first + (uint32_t)line);
    draw_source(canvas, split.panel, entry_source(&focus));
}

/* ---- Input ---- */

static void focus_on_cursor(struct thread_view *thread, struct row_range rows)
{
    uint64_t row = MIN(rows.first + thread->scroll.line, rows.end - 1);
    session_focus_on(thread->view.session, session_index(thread->view.session)->positions[row]);
}

static bool thread_act(struct view *view, enum action action)
{
    struct thread_view *thread = (struct thread_view *)view;
    const struct index *index = session_index(view->session);
    if (view->session->focus == NO_POSITION)
        return false;
    struct row_range rows = rows_of_thread(view);
    switch (action) {
    case ACT_DRILL: app_back(view->app); return true;
    case ACT_FILTER:
        app_back(view->app); /* here a filter would seem to do nothing */
        return false;
    case ACT_LEFT:
        if (rows.first > 0)
            move_to_thread_of(view->session, rows.first - 1);
        return true;
    case ACT_RIGHT:
        if (rows.end < index->count)
            move_to_thread_of(view->session, rows.end);
        return true;
    default:
        if (!scroll_act(&thread->scroll, action, rows.end - rows.first))
            return false;
        focus_on_cursor(thread, rows);
        return true;
    }
}

static void thread_click(struct view *view, int x, int y)
{
    struct thread_view *thread = (struct thread_view *)view;
    if (view->session->focus == NO_POSITION)
        return;
    struct row_range rows = rows_of_thread(view);
    enum click click = scroll_click(&thread->scroll, x, y, rows.end - rows.first);
    if (click == CLICK_SELECTED)
        focus_on_cursor(thread, rows);
    else if (click == CLICK_AGAIN)
        app_back(view->app);
}

static void thread_write_csv(const struct view *view, struct printer *printer)
{
    struct scope scope = whole_trace(&view->session->worker, view->session->side);
    uint64_t *selection = selection_allocate(printer->task, scope.trace);
    if (!selection)
        return;
    struct row_range rows =
        view->session->focus == NO_POSITION ? (struct row_range){0} : rows_of_thread(view);
    for (uint32_t row = rows.first; row < rows.end; row++)
        bit_set(selection, scope.index->positions[row]);
    scope.selection = selection;
    print_entries(printer, &scope, scope.index, DUMP_CSV, false);
    free(selection);
}

const struct view_type thread_view = {
    .size = sizeof(struct thread_view),
    .open = thread_open,
    .opens_on_top = true,
    .draw = thread_draw,
    .act = thread_act,
    .click = thread_click,
    .follow_focus = thread_follow_focus,
    .write_csv = thread_write_csv,
    .ignores_filter = true,
    .hints = {{ACT_RIGHT, "thread", NULL},
              {ACT_BACK, "back", NULL},
              {ACT_SHOW_SOURCE, "source", NULL},
              {ACT_NEXT, "next finding", NULL},
              {ACT_EDIT, "edit", NULL},
              {ACT_COPY, "copy", NULL}},
};
