/* The list of findings, the slow accesses included, with all that is known of the selected one. */
#include "trace/model/hazard.h"
#include "trace/report/coverage_report.h"
#include "trace/report/describe.h"
#include "trace/report/health_report.h"
#include "tui/app/saving.h"
#include "tui/app/stepping.h"
#include "tui/views/finding_panes.h"
#include "tui/widgets/layout.h"
#include "tui/widgets/page.h"
#include "tui/widgets/source.h"

struct findings_view {
    struct view view;
    struct scroll scroll;
};

static bool has_selection(const struct view *view)
{
    return view->session->finding < finding_count(view->session);
}

static bool can_ask_why(const struct view *view)
{
    return has_selection(view) && (view->session->stepping.demo || session_has_steps(view->session));
}

/* The cursor is the session's finding, so there is nothing to catch up with. */
static void findings_follow_focus(struct view *view)
{
    (void)view;
}

static void findings_ask(struct view *view)
{
    ask_for_affected(view->session);
}

/* ---- Drawing ---- */

static void print_what_was_checked(struct printer *printer, const struct trace_session *session)
{
    const struct summary *summary = &session_indexed(session)->summary;
    const struct coverage *coverage = &summary->health.coverage;
    print_health(printer, "", session_trace(session), &summary->health);
    print_coverage(printer, session_trace(session), summary);
    if (coverage->is_known && !coverage->has_watches)
        say_line(printer, STYLE_FAINT,
                 "Only what was logged was checked. --watch-all finds NaNs, races and undefined operations "
                 "in the rest.");
    if (session_accesses(session))
        say_line(printer, STYLE_FAINT,
                 "The costs of accesses come from a model of NVIDIA's memory system, with warps of %u.",
                 session_accesses(session)->accesses.warp.width);
}

static void draw_details(const struct view *view, struct canvas *canvas, struct rect area, bool omits_source)
{
    const struct trace_session *session = view->session;
    struct task task = {0};
    struct page page = {0};
    struct printer printer = page_printer(&task, &page);
    printer.omits_source = omits_source;
    if (has_selection(view)) {
        print_listed_finding(&printer, session, session->finding);
        end_line(&printer);
    }
    print_what_was_checked(&printer, session);
    if (printer_finish(&printer))
        page_draw_start(&page, canvas, area);
    page_free(&page);
}

static void draw_source_pane(const struct view *view, struct canvas *canvas, struct rect area)
{
    struct listed_finding listed = listed_finding(view->session, view->session->finding);
    struct source_line source = listed.source;
    struct hazard hazard = {0};
    if (listed.position != NO_POSITION) {
        struct entry entry = entry_at(session_trace(view->session), listed.position);
        source = entry_source(&entry);
        entry_hazard(&entry, &hazard);
    }
    area = draw_pane(canvas, area, source.file ? source.file->name : "Source", NULL);
    if (hazard.has_other_line)
        draw_two_sources(canvas, area, source, hazard.other_source);
    else
        draw_source(canvas, area, source);
}

static void findings_draw(struct view *view, struct canvas *canvas)
{
    enum { TITLE_AND_HEADINGS = 2 };
    const struct trace_session *session = view->session;
    struct rect area = view->app->body;
    if (!session_has_trace(session)) {
        draw_message(canvas, area,
                     session->recording ? "D lists the dispatches, with the outputs that hold a NaN"
                                        : "there is no trace yet");
        return;
    }
    if (!has_selection(view)) {
        draw_details(view, canvas, draw_pane(canvas, area, "What was checked", NULL), false);
        return;
    }
    struct split split = split_area(area, area.width / 2, area.height);
    if (split.side_by_side) {
        draw_split_rule(canvas, &split);
        draw_source_pane(view, canvas, split.panel);
        area = split.main;
    }
    size_t count = finding_count(session);
    int list_height = (int)MIN(count + TITLE_AND_HEADINGS, (size_t)MAX(area.height * 2 / 5, 3));
    struct rect list = draw_pane(canvas, take_top(&area, list_height), "Findings", "the earliest first");
    draw_finding_list(session, canvas, list, &((struct findings_view *)view)->scroll);
    draw_affected_pane(session, canvas, take_bottom(&area, affected_pane_height(session)));
    draw_details(view, canvas, draw_pane(canvas, area, "Details", NULL), split.side_by_side);
    join_rules(canvas, split.rule);
}

/* ---- Input ---- */

static void open_finding(struct view *view)
{
    struct trace_session *session = view->session;
    struct listed_finding listed = listed_finding(session, session->finding);
    focus_on_finding(session, session->finding);
    if (listed.position == NO_POSITION)
        return;
    struct entry entry = entry_at(session_trace(session), listed.position);
    struct source_line source = entry_source(&entry);
    if (!listed.finding)
        app_push(view->app, VIEW_REQUEST);
    else if (source_text(source).start || source.listing)
        app_open(view->app, VIEW_SOURCE);
    else
        app_open(view->app, VIEW_THREAD);
}

static bool findings_act(struct view *view, enum action action)
{
    struct scroll *scroll = &((struct findings_view *)view)->scroll;
    if (!has_selection(view))
        return false;
    if (action == ACT_DRILL) {
        open_finding(view);
        return true;
    }
    scroll->line = view->session->finding;
    if (!scroll_act(scroll, action, finding_count(view->session)))
        return false;
    focus_on_finding(view->session, scroll->line);
    return true;
}

static void findings_click(struct view *view, int x, int y)
{
    struct scroll *scroll = &((struct findings_view *)view)->scroll;
    enum click click = scroll_click(scroll, x, y, finding_count(view->session));
    if (click == CLICK_SELECTED)
        focus_on_finding(view->session, scroll->line);
    else if (click == CLICK_AGAIN)
        open_finding(view);
}

/* ---- Telling what it shows ---- */

static void findings_locate(const struct view *view, struct text *out)
{
    if (!has_selection(view))
        return;
    struct listed_finding listed = listed_finding(view->session, view->session->finding);
    text_add(out, listed.name.text);
    if (listed.source.line)
        text_format(out, " :%" PRIu32, listed.source.line);
}

static void findings_copy(struct view *view, struct text *out)
{
    struct task task = {0};
    struct page page = {0};
    struct printer printer = page_printer(&task, &page);
    if (has_selection(view))
        print_listed_finding(&printer, view->session, view->session->finding);
    if (printer_finish(&printer))
        text_add(out, text_string(&page.text.text));
    page_free(&page);
}

static bool findings_line_to_edit(struct view *view, struct source_line *line)
{
    if (has_selection(view))
        *line = listed_finding(view->session, view->session->finding).source;
    return has_selection(view);
}

static void findings_write_csv(const struct view *view, struct printer *printer)
{
    struct records csv = begin_csv(
        printer, (const char *[]){"finding", "tag", "file", "line", "count", "where", "text", NULL});
    for (size_t number = 0; number < finding_count(view->session); number++) {
        struct listed_finding listed = listed_finding(view->session, number);
        struct text text = {0};
        describe_listed_finding(view->session, number, &text);
        record_begin(&csv);
        record_string(&csv, NULL, listed.name.text);
        record_string(&csv, NULL, listed.finding ? listed.finding->tag : listed.tag.text);
        record_string(&csv, NULL, listed.source.file ? listed.source.file->name : NULL);
        record_number(&csv, NULL, listed.source.line != 0, listed.source.line);
        record_number(&csv, NULL, true, listed.count);
        record_string(&csv, NULL, listed.finding ? listed.finding->explanation.where : NULL);
        record_built(&csv, NULL, &text);
        record_end(&csv);
    }
    records_finish(&csv);
}

const struct view_type findings_view = {
    .size = sizeof(struct findings_view),
    .ask = findings_ask,
    .draw = findings_draw,
    .act = findings_act,
    .click = findings_click,
    .follow_focus = findings_follow_focus,
    .locate = findings_locate,
    .copy = findings_copy,
    .line_to_edit = findings_line_to_edit,
    .write_csv = findings_write_csv,
    .ignores_filter = true,
    .hints = {{ACT_DRILL, "open", has_selection},
              {ACT_SHOW_WHY, "why", can_ask_why},
              {ACT_EDIT, "edit", has_selection},
              {ACT_RERUN, "rerun", NULL},
              {ACT_EXPLAIN, "explain", has_selection},
              {ACT_SHOW_GRID, "grid", has_selection},
              {ACT_COPY, "copy", has_selection},
              {ACT_SHOW_REPORT, "report", NULL},
              {ACT_BACK, "back", NULL}},
};
