/* The source view: all of a kernel's source, with the values of the thread in focus beside the lines that log
 * them. This half moves the cursor and the focus. */
#include "trace/report/describe.h"
#include "tui/app/differences.h"
#include "tui/app/focus.h"
#include "tui/app/saving.h"
#include "tui/views/finding_panes.h"
#include "tui/views/source_state.h"
#include "tui/widgets/search.h"

/* ---- Opening and asking ---- */

static void source_follow_focus(struct view *view)
{
    struct source_view *self = (struct source_view *)view;
    self->follows_focus = true;
    self->keeps_place = view->app->is_reopening && self->place_number > 0;
}

static bool source_open(struct view *view)
{
    source_follow_focus(view);
    return true;
}

static void source_destroy(struct view *view)
{
    free(((struct source_view *)view)->shown.items);
}

static size_t line_to_show(const struct source_view *self, const struct code *code)
{
    for (size_t i = 0; self->keeps_place && i < code->lines.count; i++) {
        const struct code_line *line = &code->lines.items[i];
        if (line->number == self->place_number && string_key(code_file_name(line)) == self->place_file_key)
            return i;
    }
    struct entry focus;
    return session_focused_entry(self->view.session, &focus) ? find_code_line(code, entry_source(&focus))
                                                             : NO_CODE_LINE;
}

static void put_cursor_on_focus(struct source_view *self, const struct code *code)
{
    size_t line = line_to_show(self, code);
    self->follows_focus = false;
    self->keeps_place = false;
    if (line == NO_CODE_LINE)
        return;
    bool is_on_screen =
        line >= self->scroll.top && line - self->scroll.top < (uint64_t)self->scroll.area.height;
    if (is_on_screen)
        self->scroll.line = line;
    else
        scroll_centre(&self->scroll, line, self->view.app->body.height * 2 / 3);
}

/* A filter may leave out the entry in focus. Then another of its thread takes over, or else the next thread
 * that has one. */
static void keep_focus_in_filter(struct source_view *self, const struct rows *rows)
{
    struct trace_session *session = self->view.session;
    if (rows->count == 0 || (session->focus != NO_POSITION && session_selects(session, session->focus)))
        return;
    uint32_t row = session_focused_row(session);
    struct row_range thread = index_thread_rows(rows->index, row);
    bool has_thread = rows_before(rows, thread.end) > rows_before(rows, thread.first);
    if (session->focus != NO_POSITION && !has_thread) {
        move_to_thread_of(session, row_on_line(rows, line_of_row(rows, row)));
        row = session_focused_row(session);
        thread = index_thread_rows(rows->index, row);
    }
    uint32_t line = rows_before(rows, row);
    if (session->focus != NO_POSITION && line == rows_before(rows, thread.end))
        line--;
    uint32_t position = rows->index->positions[row_on_line(rows, line)];
    if (position != session->focus)
        session_focus_on(session, position);
    self->follows_focus = true;
}

static void source_ask(struct view *view)
{
    struct source_view *self = (struct source_view *)view;
    struct trace_session *session = view->session;
    struct job_key key = session_key(session);
    key.settings = &(struct row_order){.key = SORT_THREAD};
    if (session_trace(session)->dispatches.count == 0)
        return;
    const struct rows *rows = worker_ask(&session->worker, &rows_job, &key);
    if (!rows)
        return;
    if (!view->app->prompt_use)
        keep_focus_in_filter(self, rows); /* not for a filter that is half typed */

    const struct code *code = ask_for_code(session, session->side, session_dispatch(session));
    const struct source_file *listing = &session_dispatch(session)->symbols->listing;
    if (code && code->lines.count && (code->lines.items[0].file == listing) != self->shows_instructions) {
        self->shows_instructions = !self->shows_instructions;
        self->follows_focus = true;
    }
    if (code && self->follows_focus)
        put_cursor_on_focus(self, code);
    key.settings = &(struct dispatch_choice){session_dispatch(session)};
    const struct call_sites *sites = worker_ask(&session->worker, &call_sites_job, &key);
    if (sites)
        choose_values(self, sites);
    ask_for_affected(session);

    bool can_compare =
        session_has_two_traces(session) && session->focus != NO_POSITION && !session_diff_error(session);
    if (can_compare && ask_for_diff(session))
        ask_for_history(session, session->side, session->focus);
}

/* ---- Moving ---- */

/* The cursor stays in its pass of a loop, so a value of another pass gives only its tag. */
static void focus_on_value(struct source_view *self, uint32_t position)
{
    struct trace_session *session = self->view.session;
    if (position == NO_POSITION)
        return;
    struct entry entry = entry_at(session_trace(session), position);
    struct brief spare;
    if (timing_of(self, &entry) == IN_PASS)
        session_focus_on(session, position);
    else
        session_set_tag(session, entry_tag_name(&entry, &spare));
}

static void focus_on_cursor(struct source_view *self)
{
    const struct code_line *line = source_cursor_line(self);
    struct site_range range = line ? sites_on_line(self, line) : (struct site_range){0};
    if (range.end > range.first)
        focus_on_value(self, self->shown.items[main_site(self, range)]);
}

/* The selected rows, thread by thread. NULL until they are ready, or if nothing is in focus. */
static const struct rows *selected_rows(const struct trace_session *session)
{
    const struct rows *rows = session_result_for(session, &rows_job, &(struct row_order){.key = SORT_THREAD});
    return session->focus != NO_POSITION ? rows : NULL;
}

/* To the next thread that the filter selects. */
static void step_thread(struct source_view *self, bool forward)
{
    struct trace_session *session = self->view.session;
    const struct rows *rows = selected_rows(session);
    if (!rows)
        return;
    struct row_range thread = index_thread_rows(rows->index, session_focused_row(session));
    uint32_t before = rows_before(rows, forward ? thread.end : thread.first);
    if (before == (forward ? rows->count : 0))
        return;
    const struct symbols *symbols = session_dispatch(session)->symbols;
    move_to_thread_of(session, row_on_line(rows, forward ? before : before - 1));
    self->follows_focus = session_dispatch(session)->symbols != symbols;
}

/* To the thread's next selected entry, in the order in which it ran. */
static void step_entry(struct source_view *self, bool forward)
{
    struct trace_session *session = self->view.session;
    const struct rows *rows = selected_rows(session);
    if (!rows)
        return;
    uint32_t row = session_focused_row(session);
    struct row_range thread = index_thread_rows(rows->index, row);
    uint32_t before = rows_before(rows, row + forward);
    if (before == rows_before(rows, forward ? thread.end : thread.first)) {
        const char *which = session_filter(session) ? " selected" : "";
        app_notice(session->app, "that is the thread's %s%s entry", forward ? "last" : "first", which);
        return;
    }
    session_focus_on(session, rows->index->positions[row_on_line(rows, forward ? before : before - 1)]);
    self->follows_focus = true;
}

static void go_to_site(struct source_view *self, size_t number)
{
    const struct call_site *site = &source_sites(self)->sites.items[number];
    struct entry entry = entry_at(session_trace(self->view.session), site->first);
    size_t line = source_code(self) ? find_code_line(source_code(self), entry_source(&entry)) : NO_CODE_LINE;
    if (line != NO_CODE_LINE)
        self->scroll.line = line;
    focus_on_value(self, self->shown.items[number]);
}

/* To the next line that logs, whether this thread reached it or not. */
static void step_logging_line(struct source_view *self, bool forward)
{
    const struct code *code = source_code(self);
    size_t at = self->scroll.line;
    for (size_t tried = 0; code && tried < code->lines.count; tried++) {
        at = step_round(at, code->lines.count, forward);
        struct site_range range = sites_on_line(self, &code->lines.items[at]);
        if (range.end > range.first) {
            go_to_site(self, main_site(self, range));
            return;
        }
    }
}

static void open_line_in_table(struct source_view *self)
{
    struct trace_session *session = self->view.session;
    const struct code_line *line = source_cursor_line(self);
    struct site_range range = line ? sites_on_line(self, line) : (struct site_range){0};
    if (range.end == range.first) {
        app_notice(session->app, "nothing was logged on this line");
        return;
    }
    size_t site = main_site(self, range);
    struct entry entry = entry_at(session_trace(session), source_sites(self)->sites.items[site].first);
    struct brief spare;
    struct text filter = {0};
    if (session_trace(session)->dispatches.count > 1 && session->filters.dispatch == ALL_DISPATCHES)
        text_format(&filter, "dispatch == %" PRIu32 " && ", entry.dispatch->number);
    if (entry_has_line(&entry))
        text_format(&filter, "line == %" PRIu32 " && ", line->number);
    text_add(&filter, "tag == ");
    filter_quote(&filter, entry_tag_name(&entry, &spare));
    session_drill(session, &filter,
                  self->shown.items[site] != NO_POSITION ? self->shown.items[site] : entry.position);
}

/* ---- Searching ---- */

/* It comes round at either end. `first` itself is tried first. */
static bool go_to_match(struct source_view *self, size_t first, bool forward)
{
    const struct code *code = source_code(self);
    size_t at = first;
    for (size_t tried = 0; code && first < code->lines.count && tried < code->lines.count; tried++) {
        if (search_in(code->lines.items[at].text, self->search)) {
            scroll_centre(&self->scroll, at, self->scroll.area.height);
            return true;
        }
        at = step_round(at, code->lines.count, forward);
    }
    return false;
}

static void apply_search(void *context, struct prompt *prompt, bool finished)
{
    struct source_view *self = context;
    snprintf(self->search, sizeof self->search, "%s", prompt->text);
    bool is_found = go_to_match(self, self->search_start, true);
    if (!is_found)
        self->scroll.line = self->search_start;
    if (finished && !is_found && *self->search) {
        app_notice(self->view.app, "the source has no \"%s\"; & edits the filter", self->search);
        *self->search = '\0';
    } else if (finished) {
        focus_on_cursor(self);
    }
}

static void open_search(struct source_view *self)
{
    static const struct prompt_use use = {
        .label = "search",
        .help = "Then n and N go through the matches",
        .apply = apply_search,
        .has_history = true,
    };
    self->search_start = self->scroll.line;
    app_open_prompt(self->view.app, &use, self, "");
}

/* While there is a search, n, N and Esc are about that. */
static bool act_on_search(struct source_view *self, enum action action)
{
    const struct code *code = source_code(self);
    if (action == ACT_BACK) {
        *self->search = '\0';
        return true;
    }
    if (!code || code->lines.count == 0 || (action != ACT_NEXT && action != ACT_PREVIOUS))
        return false;
    if (go_to_match(self, step_round(self->scroll.line, code->lines.count, action == ACT_NEXT),
                    action == ACT_NEXT))
        focus_on_cursor(self);
    return true;
}

/* ---- Input ---- */

static bool source_act(struct view *view, enum action action)
{
    struct source_view *self = (struct source_view *)view;
    const struct code *code = source_code(self);
    if (*self->search && act_on_search(self, action))
        return true;
    switch (action) {
    case ACT_LEFT:
    case ACT_RIGHT: step_thread(self, action == ACT_RIGHT); break;
    case ACT_SWEEP:
    case ACT_SWEEP_BACK: step_entry(self, action == ACT_SWEEP); break;
    case ACT_NEXT_TAG:
    case ACT_PREVIOUS_TAG: step_logging_line(self, action == ACT_NEXT_TAG); break;
    case ACT_DRILL: open_line_in_table(self); break;
    case ACT_FILTER: open_search(self); break;
    default:
        if (!scroll_act(&self->scroll, action, code ? code->lines.count : 0))
            return false;
        focus_on_cursor(self);
    }
    return true;
}

static void source_click(struct view *view, int x, int y)
{
    struct source_view *self = (struct source_view *)view;
    const struct code *code = source_code(self);
    if (scroll_click(&self->findings, x, y, finding_count(view->session)) != CLICK_MISSED) {
        go_to_finding(view->session, self->findings.line);
        return;
    }
    if (source_sites(self) && scroll_click(&self->sites, x, y, self->shown.count) != CLICK_MISSED) {
        go_to_site(self, self->sites.line);
        return;
    }
    enum click click = scroll_click(&self->scroll, x, y, code ? code->lines.count : 0);
    if (click == CLICK_SELECTED)
        focus_on_cursor(self);
    else if (click == CLICK_AGAIN)
        open_line_in_table(self);
}

/* ---- Telling what it shows ---- */

/* A line that only the other run has leads to the one after it. */
static bool source_line_to_edit(struct view *view, struct source_line *place)
{
    const struct source_view *self = (struct source_view *)view;
    const struct code_line *line = source_cursor_line(self);
    if (!line)
        return session_focused_line(view->session, place);
    while (line->number == 0 && line < LIST_LAST(&source_code(self)->lines))
        line++;
    if (line->location == 0)
        return false;
    *place = (struct source_line){.file = line->file, .line = line->number};
    return true;
}

static void source_copy(struct view *view, struct text *out)
{
    const struct source_view *self = (struct source_view *)view;
    const struct code_line *line = source_cursor_line(self);
    if (!line)
        return;
    size_t indent = MIN(strspn(line->text.start, " \t"), line->text.length);
    text_format(out, "%s:%" PRIu32 ": %.*s", code_file_name(line), line->number,
                (int)(line->text.length - indent), line->text.start + indent);
    struct site_range range = sites_on_line(self, line);
    for (size_t i = range.first; i < range.end; i++) {
        if (self->shown.items[i] == NO_POSITION)
            continue;
        struct entry entry = entry_at(session_trace(view->session), self->shown.items[i]);
        text_format(out, "  // %s: ", thread_name(&entry.dispatch->geometry, entry.thread).text);
        describe_entry(&entry, out);
        text_add(out, timing_text(timing_of(self, &entry)));
    }
}

static void source_write_csv(const struct view *view, struct printer *printer)
{
    const struct source_view *self = (const struct source_view *)view;
    const struct call_sites *sites = source_sites(self);
    struct records csv = begin_csv(
        printer, (const char *[]){"file", "line", "tag", "value", "count", "findings", "min", "max", NULL});
    for (size_t i = 0; sites && i < sites->sites.count; i++) {
        const struct call_site *site = &sites->sites.items[i];
        bool has_value = self->shown.items[i] != NO_POSITION;
        struct entry entry =
            entry_at(session_trace(view->session), has_value ? self->shown.items[i] : site->first);
        struct source_line source = entry_source(&entry);
        struct brief spare;
        record_begin(&csv);
        record_string(&csv, NULL, source.file ? source.file->name : NULL);
        record_number(&csv, NULL, source.line != 0, source.line);
        record_string(&csv, NULL, entry_tag_name(&entry, &spare));
        record_value(&csv, NULL, has_value ? &entry.value : &(struct value){.type = TYPE_NONE});
        record_number(&csv, NULL, true, site->count);
        record_number(&csv, NULL, true, site->hits);
        record_scalar(&csv,
                      site->finite ? scalar_round(site->min, TYPE_F64) : (struct scalar){.type = TYPE_NONE});
        record_scalar(&csv,
                      site->finite ? scalar_round(site->max, TYPE_F64) : (struct scalar){.type = TYPE_NONE});
        record_end(&csv);
    }
    records_finish(&csv);
}

static bool is_searching(const struct view *view)
{
    return *((const struct source_view *)view)->search != '\0';
}

const struct view_type source_view = {
    .size = sizeof(struct source_view),
    .destroy = source_destroy,
    .open = source_open,
    .opens_on_top = true,
    .ask = source_ask,
    .draw = source_draw,
    .act = source_act,
    .click = source_click,
    .follow_focus = source_follow_focus,
    .copy = source_copy,
    .line_to_edit = source_line_to_edit,
    .write_csv = source_write_csv,
    .hints = {{ACT_NEXT, "next match", is_searching},
              {ACT_RIGHT, "thread", NULL},
              {ACT_EDIT, "edit", NULL},
              {ACT_RERUN, "rerun", NULL},
              {ACT_SWEEP, "step", NULL},
              {ACT_FILTER, "search", NULL},
              {ACT_COPY, "copy", NULL},
              {ACT_NEXT_TAG, "next value", NULL},
              {ACT_DRILL, "entries", NULL},
              {ACT_EDIT_FILTER, "filter", NULL},
              {ACT_GO_TO_THREAD, "go to", NULL}},
};
