/* The list of a trace's or a recording's dispatches, which can be sorted and searched, with the totals by
 * kernel and what is known of the selected one. */
#include "trace/report/describe.h"
#include "trace/report/dispatch_list_report.h"
#include "tui/app/bindings.h"
#include "tui/app/findings.h"
#include "tui/app/saving.h"
#include "tui/views/dispatch_panes.h"
#include "tui/widgets/columns.h"
#include "tui/widgets/layout.h"

enum { COLUMN_NOTE = DISPATCH_ORDERS, DISPATCH_COLUMNS, HEIGHT_FOR_PANES = 14 };

/* The first are those that it can be sorted by. */
static const struct column columns[DISPATCH_COLUMNS] = {
    [BY_NUMBER] = {"#", .to_right = true},
    [BY_KERNEL] = {"kernel", .least_width = 16},
    [BY_LABEL] = {"label", .least_width = 10, .drop_order = 2},
    [BY_GRID] = {"groups", .drop_order = 3},
    [BY_TIME] = {"ms", .to_right = true},
    [BY_FINDINGS] = {"findings", .to_right = true},
    [COLUMN_NOTE] = {"", .least_width = 12, .drop_order = 1},
};

struct dispatches_view {
    struct view view;
    struct scroll scroll;
    struct column_table table;
    enum dispatch_order order;
    bool descending;
    char search[MAX_PROMPT_BYTES];
    bool goes_to_top; /* once the new order is ready; otherwise the cursor stays on its dispatch */
};

/* NULL until it is ready. A recording's has the outputs once those have been read. */
static const struct dispatch_list *list_of(const struct trace_session *session)
{
    const struct listed_program *program = session_result(session, &traced_list_job);
    if (session->recording) {
        program = worker_result(&session->worker, &recorded_outputs_job);
        if (!program)
            program = worker_result(&session->worker, &recorded_list_job);
    }
    return program ? &program->list : NULL;
}

/* They may be in an earlier order, but are never of an earlier list. */
static const ordered_dispatches *lines_of(const struct dispatches_view *self)
{
    static const ordered_dispatches none;
    const struct background_job *job = session_latest(self->view.session, &dispatch_order_job);
    bool is_of_list =
        job && ((const struct dispatch_ordering *)job->key.settings)->list == list_of(self->view.session);
    return is_of_list ? job->result : &none;
}

static const struct listed_dispatch *selected_item(const struct dispatches_view *self)
{
    const ordered_dispatches *lines = lines_of(self);
    return self->scroll.line < lines->count ? lines->items[self->scroll.line] : NULL;
}

/* ---- Opening and asking ---- */

/* It opens on the dispatch in focus, but stays where it is when only the trace has changed. */
static bool dispatches_open(struct view *view)
{
    struct dispatches_view *self = (struct dispatches_view *)view;
    struct trace_session *session = view->session;
    if (!view->app->is_reopening && !session->recording && session_trace(session)->dispatches.count)
        session->listed_dispatch = session_dispatch(session)->number;
    worker_forget(&session->worker, &dispatch_order_job);
    self->table = (struct column_table){0};
    return true;
}

static void put_cursor_on_dispatch(struct dispatches_view *self, const ordered_dispatches *lines)
{
    struct trace_session *session = self->view.session;
    if (self->goes_to_top)
        self->scroll.line = 0;
    const struct listed_dispatch *selected = selected_item(self);
    for (size_t i = 0; !self->goes_to_top && (!selected || selected->number != session->listed_dispatch) &&
                       i < lines->count;
         i++) {
        if (lines->items[i]->number == session->listed_dispatch) {
            scroll_centre(&self->scroll, i, self->scroll.area.height);
            return;
        }
    }
    self->goes_to_top = false;
    self->scroll.line = MIN(self->scroll.line, MAX(lines->count, 1) - 1);
    if (selected_item(self))
        session->listed_dispatch = selected_item(self)->number;
}

static void ask_for_order(struct dispatches_view *self)
{
    struct trace_session *session = self->view.session;
    struct dispatch_ordering ordering = {list_of(session), self->order, self->descending};
    struct job_key key = {
        .side = session->side, .tag = *self->search ? self->search : NULL, .settings = &ordering};
    const ordered_dispatches *lines = worker_ask(&session->worker, &dispatch_order_job, &key);
    if (lines)
        put_cursor_on_dispatch(self, lines);
}

static void dispatches_ask(struct view *view)
{
    struct trace_session *session = view->session;
    struct worker *worker = &session->worker;
    struct job_key of_recording = {.side = SIDE_B,
                                   .settings = &(struct recording_choice){session->recording}};
    bool is_listed = session->recording
                         ? worker_ask(worker, &recorded_list_job, &of_recording)
                         : worker_ask(worker, &traced_list_job, &(struct job_key){.side = session->side});
    if (!is_listed)
        return;
    ask_for_order((struct dispatches_view *)view);
    if (session->recording && !session->live.load.is_active && !worker_error(worker, &recorded_outputs_job))
        worker_ask(worker, &recorded_outputs_job, &of_recording);
}

/* ---- Drawing ---- */

static void describe_bad_outputs(const struct listed_dispatch *item, struct text *note)
{
    for (size_t i = 0; i < item->outputs.count; i++) {
        const struct dispatch_output *output = &item->outputs.items[i];
        const struct contents *contents = &output->contents;
        const char *joint = note->length ? "; " : "";
        struct brief place = resource_text(output->resource);
        if (contents->nan)
            text_format(note, "%s%s NaN in %s", joint, brief_count(contents->nan).text, place.text);
        else if (contents->inf)
            text_format(note, "%s%s Inf in %s", joint, brief_count(contents->inf).text, place.text);
    }
}

static void fill_dispatch(const void *context, uint64_t line, struct table_text cells[MAX_COLUMNS])
{
    const struct listed_dispatch *item = lines_of(context)->items[line];
    size_t problems = count_problems(item);
    cells[BY_NUMBER] = (struct table_text){brief_unsigned(item->number), problems ? ROLE_BAD : ROLE_STRONG};
    cells[BY_KERNEL] = (struct table_text){brief("%s", item->kernel ? item->kernel : "-"), ROLE_ACCENT};
    if (item->labels.count)
        cells[BY_LABEL].text = brief("%s", *LIST_LAST(&item->labels));
    cells[BY_GRID].text = listed_groups_text(item);
    if (item->is_timed)
        cells[BY_TIME].text = ms_text(item->ms);
    cells[BY_FINDINGS] = (struct table_text){brief("-"), ROLE_FAINT};
    if (problems)
        cells[BY_FINDINGS] = (struct table_text){brief_count(problems), ROLE_BAD};

    struct text note = {0};
    describe_outcome(item, &note);
    describe_bad_outputs(item, &note);
    cells[COLUMN_NOTE] = (struct table_text){brief("%s", text_string(&note)),
                                             problems ? ROLE_BAD : role_for_style(outcome_style(item))};
    text_free(&note);
}

static void draw_list(struct dispatches_view *self, struct canvas *canvas, struct rect area)
{
    const struct dispatch_list *list = list_of(self->view.session);
    size_t count = lines_of(self)->count;
    struct brief title = *self->search ? brief("Dispatches  /%.60s", self->search) : brief("Dispatches");
    struct brief note = brief("%s of %s", brief_count(count).text, brief_count(list->unfiltered).text);
    if (list->all.timed)
        append_to(note.text, sizeof note.text, ", all in %s ms", ms_text(list->all.ms).text);
    else if (!self->view.session->recording && list->dispatches.count &&
             list->dispatches.items[0].traced->captured)
        append_to(note.text, sizeof note.text, "; `capture --time` times them");
    const struct priced_accesses *priced = session_accesses(self->view.session);
    if (priced && priced->slow.count)
        append_to(note.text, sizeof note.text, "; slow accesses are only in F");
    area = draw_pane(canvas, area, title.text, note.text);

    struct column_table *table = &self->table;
    table->columns = columns;
    table->column_count = DISPATCH_COLUMNS;
    table->fill = fill_dispatch;
    table->context = self;
    table->is_sorted = self->order != BY_NUMBER || self->descending;
    table->sorted_by = self->order;
    table->descending = self->descending;
    draw_column_table(table, canvas, area, &self->scroll, count);
}

static void dispatches_draw(struct view *view, struct canvas *canvas)
{
    enum { TITLE_AND_HEADINGS = 2, LEAST_TOTALS_WIDTH = 38 };
    struct dispatches_view *self = (struct dispatches_view *)view;
    const struct dispatch_list *list = list_of(view->session);
    struct rect area = view->app->body;
    if (!list || list->dispatches.count == 0) {
        session_draw_empty(view->session, canvas, area, "there are no dispatches");
        return;
    }
    if (area.height >= HEIGHT_FOR_PANES) {
        int most = area.height * 3 / 5;
        struct rect top =
            take_top(&area, (int)MIN(list->dispatches.count + TITLE_AND_HEADINGS + 1, (size_t)most));
        struct rect totals =
            take_column(canvas, &area, MAX(area.width * 2 / 5, MIN(LEAST_TOTALS_WIDTH, area.width / 2)));
        draw_kernel_totals(canvas, totals, list, *self->search ? "Totals, unsearched" : "Totals by kernel");
        draw_dispatch_details(canvas, area, view->session, selected_item(self));
        join_rules(canvas, rule_beside(totals));
        area = top;
    }
    draw_list(self, canvas, area);
}

/* ---- Input ---- */

/* Of times and findings, the greatest are what is looked for. */
static void sort_by(struct dispatches_view *self, enum dispatch_order order)
{
    self->descending = order == self->order ? !self->descending : order >= BY_GRID;
    self->order = order;
    self->goes_to_top = order != BY_NUMBER || self->descending;
}

/* A column that is empty is passed over. */
static enum dispatch_order next_order(const struct dispatches_view *self)
{
    size_t order = self->order;
    do
        order = step_round(order, DISPATCH_ORDERS, true);
    while (order != BY_NUMBER && self->table.wanted[order] == 0);
    return (enum dispatch_order)order;
}

static void apply_search(void *context, struct prompt *prompt, bool finished)
{
    (void)finished;
    struct dispatches_view *self = context;
    snprintf(self->search, sizeof self->search, "%s", prompt->text);
}

static void open_search(struct dispatches_view *self)
{
    static const struct prompt_use use = {
        .label = "kernel or label",
        .help = "Only those that hold this text are listed",
        .apply = apply_search,
        .has_history = true,
    };
    app_open_prompt(self->view.app, &use, self, self->search);
}

static struct row_range rows_of(const struct trace_session *session, const struct listed_dispatch *item)
{
    return dispatch_rows(session_index(session), item->traced);
}

/* That of its first finding, or else its first; NO_POSITION if it has none. */
static uint32_t first_entry_of(const struct trace_session *session, const struct listed_dispatch *item)
{
    const struct finding *finding = item->first_finding;
    if (finding && finding->first.dispatch == item->traced && finding->first.position != NO_POSITION)
        return finding->first.position;
    struct row_range rows = rows_of(session, item);
    return rows.end > rows.first ? session_index(session)->positions[rows.first] : NO_POSITION;
}

static void open_item(struct dispatches_view *self)
{
    struct trace_session *session = self->view.session;
    const struct listed_dispatch *item = selected_item(self);
    if (!item)
        return;
    if (item->job) {
        open_recorded_dispatch(session, item->job);
    } else if (first_entry_of(session, item) == NO_POSITION) {
        app_open(session->app, VIEW_DISPATCH);
    } else {
        struct text filter = {0};
        text_format(&filter, "dispatch == %" PRIu32, item->number);
        session->filters.dispatch = ALL_DISPATCHES;
        session_focus_on(session, first_entry_of(session, item));
        session_drill(session, &filter, session->focus);
    }
}

/* The focus goes along, so that the source or the grid is then of this dispatch. */
static void select_line(struct dispatches_view *self)
{
    struct trace_session *session = self->view.session;
    const struct listed_dispatch *item = selected_item(self);
    if (!item)
        return;
    session->listed_dispatch = item->number;
    if (item->traced && first_entry_of(session, item) != NO_POSITION)
        session_focus_on(session, first_entry_of(session, item));
}

static void step_to_problem(struct dispatches_view *self, bool forward)
{
    const ordered_dispatches *lines = lines_of(self);
    size_t at = self->scroll.line;
    for (size_t tried = 0; tried < lines->count; tried++) {
        at = step_round(at, lines->count, forward);
        if (count_problems(lines->items[at])) {
            scroll_centre(&self->scroll, at, self->scroll.area.height);
            select_line(self);
            return;
        }
    }
    app_notice(self->view.app, "no listed dispatch has a finding");
}

static bool dispatches_act(struct view *view, enum action action)
{
    struct dispatches_view *self = (struct dispatches_view *)view;
    switch (action) {
    case ACT_SORT: sort_by(self, next_order(self)); break;
    case ACT_REVERSE: sort_by(self, self->order); break;
    case ACT_FILTER: open_search(self); break;
    case ACT_DRILL: open_item(self); break;
    case ACT_NEXT:
    case ACT_PREVIOUS: step_to_problem(self, action == ACT_NEXT); break;
    case ACT_CLEAR: *self->search = '\0'; return false;
    case ACT_BACK:
    case ACT_SHOW_DISPATCHES: return view->session->recording && !session_has_trace(view->session);
    default:
        if (!scroll_act(&self->scroll, action, lines_of(self)->count))
            return false;
        select_line(self);
    }
    return true;
}

static void dispatches_click(struct view *view, int x, int y)
{
    struct dispatches_view *self = (struct dispatches_view *)view;
    size_t column = column_at(&self->table, x);
    if (y == self->scroll.area.y - 1 && column < MIN(self->table.column_count, DISPATCH_ORDERS))
        sort_by(self, (enum dispatch_order)column);
    enum click click = scroll_click(&self->scroll, x, y, lines_of(self)->count);
    if (click == CLICK_SELECTED)
        select_line(self);
    else if (click == CLICK_AGAIN)
        open_item(self);
}

/* ---- Telling what it shows ---- */

static const struct dispatch *dispatches_dispatch(const struct view *view)
{
    const struct trace *trace = session_trace(view->session);
    bool is_in_trace = !view->session->recording && view->session->listed_dispatch < trace->dispatches.count;
    return is_in_trace ? &trace->dispatches.items[view->session->listed_dispatch] : NULL;
}

static void dispatches_locate(const struct view *view, struct text *out)
{
    if (list_of(view->session) && list_of(view->session)->dispatches.count)
        text_format(out, "#%" PRIu32, view->session->listed_dispatch);
}

static void dispatches_copy(struct view *view, struct text *out)
{
    const struct listed_dispatch *item = selected_item((struct dispatches_view *)view);
    if (item)
        text_format(out, "dispatch %" PRIu32 " (%s)", item->number, item->kernel ? item->kernel : "no name");
}

static void dispatches_write_csv(const struct view *view, struct printer *printer)
{
    const ordered_dispatches *lines = lines_of((const struct dispatches_view *)view);
    struct records csv = begin_csv(
        printer, (const char *[]){"dispatch", "kernel", "labels", "groups", "ms", "findings", "note", NULL});
    for (size_t line = 0; line < lines->count && printer_ok(printer); line++) {
        const struct listed_dispatch *item = lines->items[line];
        struct text labels = {0};
        struct text note = {0};
        for (size_t i = 0; i < item->labels.count; i++)
            text_format(&labels, "%s%s", i ? " / " : "", item->labels.items[i]);
        describe_outcome(item, &note);
        describe_bad_outputs(item, &note);
        record_begin(&csv);
        record_number(&csv, NULL, true, item->number);
        record_string(&csv, NULL, item->kernel);
        record_built(&csv, NULL, &labels);
        record_string(&csv, NULL, listed_groups_text(item).text);
        if (item->is_timed)
            record_double(&csv, item->ms);
        else
            record_skip(&csv);
        record_number(&csv, NULL, true, count_problems(item));
        record_built(&csv, NULL, &note);
        record_end(&csv);
    }
    records_finish(&csv);
}

const struct view_type dispatches_view = {
    .size = sizeof(struct dispatches_view),
    .open = dispatches_open,
    .ask = dispatches_ask,
    .draw = dispatches_draw,
    .act = dispatches_act,
    .click = dispatches_click,
    .dispatch = dispatches_dispatch,
    .locate = dispatches_locate,
    .copy = dispatches_copy,
    .write_csv = dispatches_write_csv,
    .ignores_filter = true,
    .hints = {{ACT_DRILL, "open", NULL},
              {ACT_SORT, "sort", NULL},
              {ACT_FILTER, "search", NULL},
              {ACT_WRITER, "writer", NULL},
              {ACT_NEXT, "next finding", NULL},
              {ACT_REVERSE, "reverse", NULL},
              {ACT_SAVE, "save", NULL}},
};
