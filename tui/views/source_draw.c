/* Draws the source view: the code with its values, the figures of the cursor's line and the affected threads
 * below it, and on a wide screen the findings and the tags beside it. */
#include "trace/model/hazard.h"
#include "trace/query/iterations.h"
#include "trace/report/describe.h"
#include "tui/app/differences.h"
#include "tui/views/finding_panes.h"
#include "tui/views/source_state.h"
#include "tui/widgets/entry_panel.h"
#include "tui/widgets/entry_text.h"
#include "tui/widgets/layout.h"
#include "tui/widgets/source.h"

#include <math.h>

enum {
    GUTTER_WIDTH = 9,
    VALUE_WIDTH = 12,
    SPREAD_WIDTH = 13,
    WIDE_NOTE_WIDTH = 48, /* with room for the other run's value, and the range */
    SIDE_WIDTH = 34,
    WIDTH_FOR_SIDE = 120,
    HEIGHT_FOR_PANES = 12
};

static const struct trace *trace_of(const struct source_view *self)
{
    return session_trace(self->view.session);
}

static const struct call_site *site_at(const struct source_view *self, size_t number)
{
    return &source_sites(self)->sites.items[number];
}

/* ---- One call site ---- */

static struct brief range_text(const struct call_site *site)
{
    if (site->finite == 0)
        return (struct brief){""};
    if (site->min == site->max)
        return brief("%s", short_number(site->min).text);
    return brief("%s .. %s", short_number(site->min).text, short_number(site->max).text);
}

static void draw_bins(struct pen *pen, const struct call_site *site)
{
    uint64_t peak = 1;
    pen->flags = 0; /* the highlight of a selected line would turn the bars inside out */
    for (unsigned i = 0; i < site->bin_count; i++)
        peak = MAX(peak, site->bins[i]);
    for (unsigned i = 0; i < SITE_BINS; i++)
        draw_spark(pen, (unsigned)ceil(SPARKLINE_LEVELS * (double)site->bins[i] / (double)peak));
}

/* The bounds are doubles, which cannot tell the largest integers apart. */
static bool is_one_value(const struct call_site *site)
{
    return site->min == site->max && (site->has_floats || fabs(site->min) < 0x1p53);
}

/* How many went wrong if any did, and otherwise how the values are spread. */
static void draw_spread(struct pen *pen, const struct call_site *site)
{
    struct pen field = *pen;
    pen->x += SPREAD_WIDTH;
    if (site->hits == site->count)
        pen_text(&field, ROLE_BAD, brief_plural(site->repeated_hits, "hit", "hits").text);
    else if (site->hits)
        pen_text(&field, ROLE_BAD,
                 brief("%s of %s", brief_count(site->hits).text, brief_count(site->count).text).text);
    else if (site->finite && is_one_value(site))
        pen_text(&field, ROLE_FAINT, site->count > 1 ? "all equal" : "");
    else
        draw_bins(&field, site);
    pen->x = MAX(pen->x, field.x);
}

/* What the other run has in place of an entry, if that differs; otherwise "". */
static struct brief other_runs_text(const struct source_view *self, uint32_t position)
{
    const struct trace_session *session = self->view.session;
    const thread_history *history =
        session_has_two_traces(session) ? session_history(session, session->side, position) : NULL;
    enum side other = other_side(session->side);
    for (size_t i = 0; history && i < history->count; i++) {
        struct history_line line = history->items[i];
        if (line.at.positions[session->side] != position || line.pairing != PAIR_DIFFERS)
            continue;
        if (line.at.positions[other] == NO_POSITION)
            return brief("not in %c", "AB"[other]);
        struct entry entry = entry_at(session->worker.traces[other], line.at.positions[other]);
        return brief("%c: %s", "AB"[other], fitted_value(&entry, VALUE_WIDTH).text);
    }
    return (struct brief){""};
}

/* ---- The code ---- */

/* What a watch saw says more than its value, so it takes the place of all the figures. */
static bool draw_watchs_message(struct pen pen, const struct entry *entry, int least_x)
{
    struct text text = {0};
    bool is_short = entry_is_origin(entry) && !kind_is_hazard(entry->kind);
    bool has_message = is_short && finding_kind(entry) != KIND_BLANK && describe_message(entry, &text);
    if (has_message) {
        pen.x = MAX(MIN(pen.x, pen.end - display_width(text_string(&text)) - 1), MIN(least_x, pen.x));
        pen_format(&pen, ROLE_BAD, "%s", text_string(&text));
    }
    text_free(&text);
    return has_message;
}

/* One that is of another pass of a loop has an arrow. */
static struct brief marked_value(const struct source_view *self, const struct pen *pen,
                                 const struct entry *entry, int width)
{
    switch (timing_of(self, entry)) {
    case BEFORE_PASS:
        return brief("%s %.100s", glyph(pen->canvas, "↑", "^"), fitted_value(entry, width - 2).text);
    case AFTER_PASS:
        return brief("%s %.100s", glyph(pen->canvas, "↓", "v"), fitted_value(entry, width - 2).text);
    default: return fitted_value(entry, width);
    }
}

/* The pen stands at the column of values. A message, or the other run's value, may start as far left as
 * `least_x`. */
static void draw_note(const struct source_view *self, struct pen pen, struct site_range range, int least_x)
{
    size_t number = main_site(self, range);
    uint32_t position = self->shown.items[number];
    bool is_wide = pen_room(&pen) >= WIDE_NOTE_WIDTH;
    struct brief other = {""};
    if (position == NO_POSITION) {
        pen_right(&pen, ROLE_FAINT, self->is_thread_cut ? "?" : glyph(pen.canvas, "·", "."), VALUE_WIDTH);
    } else {
        struct entry entry = entry_at(trace_of(self), position);
        if (draw_watchs_message(pen, &entry, least_x))
            return;
        struct brief value = marked_value(self, &pen, &entry, VALUE_WIDTH + MAX(pen.x - least_x, 0));
        int width = MAX(display_width(value.text), VALUE_WIDTH);
        pen.x -= width - VALUE_WIDTH;
        if (pen.x < least_x && width > VALUE_WIDTH) {
            pen.x = MAX(pen.x - 2, 0);
            pen_text(&pen, ROLE_FAINT, glyph(pen.canvas, "… ", "~ ")); /* it covers the end of the code */
        }
        enum role role = timing_of(self, &entry) == IN_PASS ? value_role(&entry, ROLE_STRONG) : ROLE_FAINT;
        pen_right(&pen, role, value.text, width);
        other = other_runs_text(self, position);
        struct pen before = pen;
        before.x -= display_width(value.text) + 2 + display_width(other.text);
        if (!is_wide && before.x > least_x)
            pen_text(&before, ROLE_WARNING, other.text);
    }
    pen_text(&pen, ROLE_FAINT, range.end - range.first > 1 ? "+ " : "  ");
    draw_spread(&pen, site_at(self, number));
    if (is_wide && *other.text)
        pen_format(&pen, ROLE_WARNING, " %s", other.text);
    else if (is_wide && site_at(self, number)->min != site_at(self, number)->max)
        pen_format(&pen, ROLE_FAINT, " %s", range_text(site_at(self, number)).text);
}

/* Just right of the longest line that logs, as far as that leaves room. Lines on screen or not count alike,
 * so that it holds still. */
static int column_of_values(const struct source_view *self, const struct code *code, struct rect area)
{
    int longest = 0;
    for (size_t i = 0; i < code->lines.count; i++) {
        const struct code_line *line = &code->lines.items[i];
        struct site_range range = line->location ? sites_on_line(self, line) : (struct site_range){0};
        if (range.end > range.first || (!line->location && i < MAX_PAGE && line->number))
            longest = MAX(longest, code_width(line->text));
    }
    int wanted = MIN(GUTTER_WIDTH + longest + 1, area.width - WIDE_NOTE_WIDTH);
    int narrowest = MIN(area.width - (VALUE_WIDTH + 2 + SPREAD_WIDTH), MAX(GUTTER_WIDTH + longest + 1, 0));
    bool has_room_for_wide = wanted >= narrowest || wanted >= area.width * 3 / 5;
    return area.x + MAX(has_room_for_wide ? wanted : narrowest, area.width / 4);
}

/* The line of the focus gets an arrow, and any other with a finding a dot. */
static void draw_margin(const struct source_view *self, struct pen *pen, const struct code_line *line,
                        struct site_range range)
{
    const char *mark = NULL;
    enum role role = ROLE_BAD;
    for (size_t i = range.first; i < range.end; i++) {
        if (self->shown.items[i] == self->view.session->focus && self->shown.items[i] != NO_POSITION) {
            mark = glyph(pen->canvas, "▶", ">");
            role = ROLE_ACCENT;
            break;
        }
        if (site_at(self, i)->hits)
            mark = glyph(pen->canvas, "●", "*");
    }
    draw_gutter(pen, line, self->view.session->side == SIDE_B, mark, role);
}

static void draw_lines(struct source_view *self, struct canvas *canvas, struct rect area,
                       const struct code *code)
{
    uint64_t end = scroll_lay_out(&self->scroll, area, code->lines.count);
    int values_x = column_of_values(self, code, area);
    struct code_style style = {.search = *self->search ? self->search : NULL};
    const struct source_file *lexed_file = NULL;
    for (uint64_t at = self->scroll.top; at < end; at++) {
        const struct code_line *line = &code->lines.items[at];
        struct site_range range = sites_on_line(self, line);
        struct pen pen = scroll_pen(&self->scroll, canvas, at);
        if (line->file != lexed_file && line->change != LINE_OTHER) {
            lexed_file = line->file;
            start_code_at(&style, line->file, line->text.start);
        }
        draw_margin(self, &pen, line, range);

        struct pen note = pen;
        if (range.end > range.first)
            pen.end = MIN(pen.end, values_x - 1);
        else if (line->number == 1 && at > 0)
            pen_at_end(&pen, ROLE_ACCENT, brief(" %s ", code_file_name(line)).text);
        draw_code_line(&pen, line, &style);
        note.x = values_x;
        if (range.end > range.first)
            draw_note(self, note, range, pen.x + 1);
    }
}

/* "thread 55, iter 2, entry 5 of 15" */
static struct brief moment_text(const struct source_view *self)
{
    const struct trace_session *session = self->view.session;
    struct entry focus;
    if (!session_focused_entry(session, &focus))
        return (struct brief){""};
    const struct geometry *geometry = &focus.dispatch->geometry;
    struct brief text = thread_name(geometry, focus.thread);
    if (geometry_rank(geometry) > 1 && geometry->known == KNOWS_ALL)
        append_to(text.text, sizeof text.text, " at %s", point_text(geometry, focus.thread, COORD_X).text);
    if (entry_is_origin(&focus))
        return text;
    uint32_t row = session_focused_row(session);
    struct row_range rows = index_thread_rows(session_index(session), row);
    append_to(text.text, sizeof text.text, ", iter %" PRIu32 ", entry %" PRIu32 " of %" PRIu32,
              index_iter(session_index(session), row), row - rows.first + 1, rows.end - rows.first);
    return text;
}

/* ---- The cursor's line ---- */

static void draw_site_figures(const struct source_view *self, struct pen pen, size_t number)
{
    const struct call_site *site = site_at(self, number);
    uint32_t position = self->shown.items[number];
    struct entry entry = entry_at(trace_of(self), position == NO_POSITION ? site->first : position);
    struct brief spare;
    struct text text = {0};
    if (position == NO_POSITION) {
        pen_format(&pen, ROLE_ACCENT, " %s", entry_tag_name(&entry, &spare));
        const char *absence =
            session_filter(self->view.session) ? ": none selected in this thread" : ": not in this thread";
        pen_text(&pen, ROLE_FAINT, self->is_thread_cut ? ": not near this entry" : absence);
    } else {
        text_add(&text, " ");
        if (!describe_message(&entry, &text))
            describe_entry(&entry, &text);
        pen_take_text(&pen, value_role(&entry, ROLE_STRONG), &text);
        pen_text(&pen, ROLE_WARNING, timing_text(timing_of(self, &entry)));
        struct brief other = other_runs_text(self, position);
        pen_format(&pen, ROLE_WARNING, "%s%s", *other.text ? "  " : "", other.text);
    }

    struct brief figures = brief("   of %s: %s", brief_count(site->count).text, range_text(site).text);
    if (site->nan)
        append_to(figures.text, sizeof figures.text, "%s%s NaN", site->finite ? ", " : "",
                  brief_count(site->nan).text);
    if (site->inf)
        append_to(figures.text, sizeof figures.text, "%s%s Inf", site->finite || site->nan ? ", " : "",
                  brief_count(site->inf).text);
    if (site->hits == site->count)
        figures = brief("   %s in total", brief_plural(site->repeated_hits, "hit", "hits").text);
    if ((site->finite || site->hits) && display_width(figures.text) <= pen_room(&pen))
        pen_text(&pen, ROLE_FAINT, figures.text);
}

/* What a race was needs all the room that there is. Returns whether the entry has such a message. */
static bool draw_long_message(const struct source_view *self, struct canvas *canvas, struct rect area,
                              uint32_t position)
{
    if (position == NO_POSITION)
        return false;
    struct entry entry = entry_at(trace_of(self), position);
    struct text text = {0};
    bool is_long = describe_message(&entry, &text) && wrapped_height(text_string(&text), area.width) > 1;
    if (is_long)
        draw_wrapped(canvas, &area, value_role(&entry, ROLE_PLAIN), text.bytes);
    text_free(&text);
    return is_long;
}

/* At least 1. */
static int most_sites_on_a_line(const struct source_view *self)
{
    const struct call_sites *sites = source_sites(self);
    int most = 1;
    int run = 1;
    for (size_t i = 1; sites && i < sites->sites.count; i++) {
        run = site_at(self, i)->location == site_at(self, i - 1)->location ? run + 1 : 1;
        most = MAX(most, run);
    }
    return most;
}

static void draw_line_pane(const struct source_view *self, struct canvas *canvas, struct rect area)
{
    const struct code_line *line = source_cursor_line(self);
    struct site_range range = sites_on_line(self, line);
    size_t count = range.end - range.first;
    struct brief title =
        line->number ? brief("Line %" PRIu32, line->number) : brief("A line of the other run");
    struct brief note = {""};
    if ((int)count >= area.height)
        note = brief("%zu tags; <> steps through them", count);
    area = draw_pane(canvas, area, title.text, note.text);
    if (count == 0 && source_sites(self)) {
        struct pen pen = take_line(canvas, &area);
        pen_text(&pen, ROLE_FAINT,
                 session_filter(self->view.session) ? " nothing that the filter selects was logged here"
                                                    : " nothing was logged here");
    }
    if (count == 1 && draw_long_message(self, canvas, area, self->shown.items[range.first]))
        return;
    size_t first = count > (size_t)area.height ? MIN(main_site(self, range), range.end - (size_t)area.height)
                                               : range.first;
    for (size_t i = first; i < range.end && area.height > 0; i++)
        draw_site_figures(self, take_line(canvas, &area), i);
}

/* ---- The side ---- */

static void draw_tag_list(struct source_view *self, struct canvas *canvas, struct rect area)
{
    const struct code_line *line = source_cursor_line(self);
    struct site_range range = sites_on_line(self, line);
    if (range.end > range.first)
        self->sites.line = main_site(self, range);
    uint64_t end = scroll_lay_out(&self->sites, area, self->shown.count);
    for (uint64_t i = self->sites.top; i < end; i++) {
        const struct call_site *site = site_at(self, i);
        struct entry entry = entry_at(trace_of(self), site->first);
        struct brief spare;
        struct pen pen = pen_at(canvas, area, (int)(i - self->sites.top));
        bool is_current = range.end > range.first && i == self->sites.line;
        pen_text(&pen, ROLE_ACCENT, is_current ? glyph(canvas, "▶ ", "> ") : "  ");
        pen_left(&pen, is_current ? ROLE_STRONG : ROLE_ACCENT, entry_tag_name(&entry, &spare), VALUE_WIDTH);
        pen.x++;
        draw_bins(&pen, site);
        uint64_t wrong = site->nan ? site->nan : site->inf;
        if (wrong == site->count)
            wrong = site->repeated_hits;
        struct brief note = brief("%s %s ", brief_count(wrong).text, site->nan ? "NaN" : "Inf");
        if (wrong == 0)
            note = brief("%s ! ", brief_count(site->repeated_hits).text);
        if (site->hits)
            pen_right(&pen, ROLE_BAD, note.text, pen_room(&pen));
    }
}

static void draw_side(struct source_view *self, struct canvas *canvas, struct rect area)
{
    enum { TITLE_AND_HEADINGS = 2 };
    const struct trace_session *session = self->view.session;
    size_t count = finding_count(session);
    if (count > 0) {
        struct rect pane = take_top(&area, (int)MIN(count + TITLE_AND_HEADINGS, (size_t)area.height / 2));
        pane = draw_pane(canvas, pane, "Findings", session_filter(session) ? "unfiltered" : NULL);
        draw_finding_list(session, canvas, pane, &self->findings);
    }
    area = draw_pane(canvas, area, "Tags", NULL);
    if (source_sites(self))
        draw_tag_list(self, canvas, area);
}

/* ---- The whole ---- */

void source_draw(struct view *view, struct canvas *canvas)
{
    struct source_view *self = (struct source_view *)view;
    const struct trace_session *session = view->session;
    const struct code *code = source_code(self);
    struct rect area = view->app->body;
    self->findings.area = (struct rect){0};
    self->sites.area = (struct rect){0};
    if (!code || code->lines.count == 0) {
        session_draw_empty(
            session, canvas, area,
            "the trace has no source text for this kernel: `gputrace run` keeps it, and so does a "
            "capture of a kernel that was compiled with -g");
        return;
    }
    self->scroll.line = MIN(self->scroll.line, code->lines.count - 1);
    if (!self->follows_focus) {
        self->place_number = source_cursor_line(self)->number;
        self->place_file_key = string_key(code_file_name(source_cursor_line(self)));
    }
    struct rect side = {0};
    if (area.width >= WIDTH_FOR_SIDE) {
        side = take_column(canvas, &area, SIDE_WIDTH);
        draw_side(self, canvas, side);
    }
    if (area.height >= HEIGHT_FOR_PANES) {
        int lines_of_figures = MIN(most_sites_on_a_line(self), area.height / HEIGHT_FOR_PANES);
        if (session_finding(session) && kind_is_hazard(session_finding(session)->kind))
            lines_of_figures = MAX(lines_of_figures, 2);
        draw_affected_pane(session, canvas, take_bottom(&area, affected_pane_height(session)));
        draw_line_pane(self, canvas, take_bottom(&area, 1 + lines_of_figures));
    }
    struct brief title = brief("%s", code_file_name(source_cursor_line(self)));
    if (*self->search)
        append_to(title.text, sizeof title.text, "  /%.40s", self->search);
    draw_lines(self, canvas, draw_pane(canvas, area, title.text, moment_text(self).text), code);
    join_rules(canvas, rule_beside(side));
}
