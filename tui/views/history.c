/* One thread in both runs: each of its entries as A, B and their error, beside the source and its changes. */
#include "tui/views/diff_panes.h"
#include "tui/widgets/entry_text.h"
#include "tui/widgets/layout.h"

struct history_view {
    struct view view;
    struct scroll scroll;

    /* Any entry of the thread; NO_POSITION to take the focus's. */
    enum side side;
    uint32_t position;
    bool is_placed; /* otherwise the cursor goes to that entry, once the history is ready */
};

/* NULL until it is ready. */
static const thread_history *history_of(const struct history_view *self)
{
    if (self->position == NO_POSITION || !session_has_two_traces(self->view.session))
        return NULL;
    const thread_history *history = session_history(self->view.session, self->side, self->position);
    return history && history->count ? history : NULL;
}

static struct difference cursor_pair(const struct history_view *self)
{
    const thread_history *history = history_of(self);
    return history->items[MIN(self->scroll.line, history->count - 1)].at;
}

static void show_pair(struct history_view *self, struct difference at)
{
    self->side = difference_subject(session_diff(self->view.session), at);
    self->position = at.positions[self->side];
    self->is_placed = false;
}

static void history_follow_focus(struct view *view)
{
    struct history_view *self = (struct history_view *)view;
    self->side = view->session->side;
    self->position = view->session->focus;
    self->is_placed = false;
}

static bool history_open(struct view *view)
{
    const struct difference *selected = selected_difference(view->session);
    if (selected)
        show_pair((struct history_view *)view, *selected);
    else
        history_follow_focus(view);
    return session_diff(view->session) != NULL;
}

static void history_ask(struct view *view)
{
    struct history_view *self = (struct history_view *)view;
    if (!session_has_two_traces(view->session) || !ask_for_diff(view->session) ||
        self->position == NO_POSITION)
        return;
    ask_for_history(view->session, self->side, self->position);
    const thread_history *history = history_of(self);
    if (!history)
        return;
    for (size_t i = 0; !self->is_placed && i < history->count; i++)
        if (history->items[i].at.positions[self->side] == self->position)
            scroll_centre(&self->scroll, i, view->app->body.height / 2);
    self->is_placed = true;
    ask_for_changes(view->session, cursor_pair(self));
}

/* ---- Drawing ---- */

static void draw_table(struct history_view *self, struct canvas *canvas, struct rect area,
                       const thread_history *history)
{
    const struct diff *diff = session_diff(self->view.session);
    struct entry entry = entry_at(diff->scopes[self->side].trace, self->position);
    struct text title = {0};
    describe_thread(entry.dispatch, entry.thread, &title);
    size_t differing = 0;
    for (size_t i = 0; i < history->count; i++)
        differing += history->items[i].pairing == PAIR_DIFFERS;
    struct brief note =
        brief("%s of %s differ", brief_count(differing).text, brief_count(history->count).text);
    draw_history(diff, history, canvas, draw_pane(canvas, area, text_string(&title), note.text),
                 &self->scroll);
    text_free(&title);
}

static void history_draw(struct view *view, struct canvas *canvas)
{
    struct history_view *self = (struct history_view *)view;
    const thread_history *history = history_of(self);
    struct rect area = view->app->body;
    if (!history) {
        session_draw_empty(view->session, canvas, area, "there is no thread to compare");
        return;
    }
    struct split split = split_area(area, area.width / 2, area.height);
    if (split.side_by_side) {
        draw_split_rule(canvas, &split);
    } else {
        int spare = area.height - 2 - (int)MIN(history->count, (size_t)area.height);
        split.main = area;
        split.panel = take_bottom(&split.main,
                                  MAX(spare, source_and_changes_height(view->session, area.height * 2 / 5)));
    }
    draw_table(self, canvas, split.main, history);
    draw_source_and_changes(view->session, canvas, split.panel, cursor_pair(self));
    join_rules(canvas, split.rule);
}

/* ---- Input ---- */

static void focus_on_cursor(struct history_view *self)
{
    struct trace_session *session = self->view.session;
    struct difference at = cursor_pair(self);
    if (!select_difference(session, at) && at.positions[session->side] != NO_POSITION)
        session_focus_on(session, at.positions[session->side]);
}

static bool is_same_thread(const struct entry *a, const struct entry *b)
{
    return a->thread == b->thread && a->dispatch == b->dispatch;
}

/* To the first listed difference of the next thread that has one. */
static void step_thread(struct history_view *self, bool forward)
{
    struct trace_session *session = self->view.session;
    const struct diff *diff = session_diff(session);
    const difference_list *list = &diff->differences;
    if (!selected_difference(session))
        return;
    size_t at = session->differences.scroll.line;
    struct entry own = pair_entry(diff, list->items[at]);
    for (size_t tried = 0; tried < MIN(list->count, (size_t)MAX_PAGE * MAX_PAGE); tried++) {
        at = step_round(at, list->count, forward);
        struct entry entry = pair_entry(diff, list->items[at]);
        if (entry.thread != own.thread || (entry.dispatch->number != own.dispatch->number))
            break;
    }
    struct entry found = pair_entry(diff, list->items[at]);
    for (; at > 0; at--) {
        struct entry earlier = pair_entry(diff, list->items[at - 1]);
        if (!is_same_thread(&earlier, &found))
            break;
    }
    select_difference(session, list->items[at]);
    show_pair(self, list->items[at]);
}

static void step_to_difference(struct history_view *self, const thread_history *history, bool forward)
{
    for (size_t tried = 0; tried < history->count; tried++) {
        self->scroll.line = step_round(self->scroll.line, history->count, forward);
        if (history->items[self->scroll.line].pairing == PAIR_DIFFERS)
            break;
    }
}

static bool history_act(struct view *view, enum action action)
{
    struct history_view *self = (struct history_view *)view;
    const thread_history *history = history_of(self);
    if (!history)
        return false;
    switch (action) {
    case ACT_LEFT:
    case ACT_RIGHT: step_thread(self, action == ACT_RIGHT); return true;
    case ACT_DRILL: app_open(view->app, VIEW_SOURCE); return true;
    case ACT_SHOW_DIFF: app_back(view->app); return true;
    case ACT_NEXT:
    case ACT_PREVIOUS: step_to_difference(self, history, action == ACT_NEXT); break;
    default:
        if (!scroll_act(&self->scroll, action, history->count))
            return false;
    }
    focus_on_cursor(self);
    return true;
}

static void history_click(struct view *view, int x, int y)
{
    struct history_view *self = (struct history_view *)view;
    if (history_of(self) && scroll_click(&self->scroll, x, y, history_of(self)->count) != CLICK_MISSED)
        focus_on_cursor(self);
}

/* ---- Telling what it shows ---- */

static void history_copy(struct view *view, struct text *out)
{
    const struct history_view *self = (struct history_view *)view;
    if (history_of(self))
        describe_pair(session_diff(view->session), cursor_pair(self), out);
}

static bool history_line_to_edit(struct view *view, struct source_line *line)
{
    const struct history_view *self = (struct history_view *)view;
    if (history_of(self))
        *line = pair_source(session_diff(view->session), cursor_pair(self));
    return history_of(self) != NULL;
}

static void history_write_csv(const struct view *view, struct printer *printer)
{
    const thread_history *history = history_of((const struct history_view *)view);
    struct records csv = begin_pairs_csv(printer);
    for (size_t i = 0; history && i < history->count && printer_ok(printer); i++)
        record_pair(&csv, session_diff(view->session), history->items[i].at);
    records_finish(&csv);
}

const struct view_type history_view = {
    .size = sizeof(struct history_view),
    .open = history_open,
    .opens_on_top = true,
    .ask = history_ask,
    .draw = history_draw,
    .act = history_act,
    .click = history_click,
    .follow_focus = history_follow_focus,
    .copy = history_copy,
    .line_to_edit = history_line_to_edit,
    .write_csv = history_write_csv,
    .compares = true,
    .ignores_filter = true,
    .hints = {{ACT_RIGHT, "thread", NULL},
              {ACT_NEXT, "next", NULL},
              {ACT_DRILL, "source", NULL},
              {ACT_EDIT, "edit", NULL},
              {ACT_BACK, "back", NULL},
              {ACT_SWAP, "other side", NULL},
              {ACT_SET_TOLERANCE, "tolerance", NULL}},
};
