/* The histogram: the distribution of the tag in focus, a bin to a line. It comes from the tag's entries, or
 * from what dbg_histogram gathered on the device. */
#include "trace/analysis/histogram.h"
#include "tui/app/saving.h"
#include "tui/widgets/entry_text.h"

#include <math.h>

enum {
    LEAST_BINS = 4,
    MAX_DOUBLINGS = 6,
    EXTRA_LINES = 3, /* below, above and NaN */
    OTHER_LINES = 2, /* the title, and the line about the cursor's bin */
};

/* ---- The job ---- */

struct binning {
    uint32_t bins;
    uint32_t logarithmic;
};

/* Either histogram may have no bins. */
struct binned_tag {
    tag_list tags; /* the one tag, if the filter selects any of it */
    struct histogram of_entries, of_device;
};

static void bin_tag(struct task *task, const struct scope *scope, const struct binning *binning,
                    struct binned_tag *binned)
{
    if (!summarise_tags(task, scope, &binned->tags, NULL) || !binned->tags.count)
        return;
    const struct tag_summary *tag = &binned->tags.items[0];
    struct histogram_options options = {.bins = binning->bins,
                                        .logarithmic = binning->logarithmic,
                                        .fits_integers = true,
                                        .finds_firsts = true};
    if (tag->entries.finite || tag->entries.nan || tag->entries.inf)
        histogram_of_entries(task, scope->trace, scope->selection, tag, &options, &binned->of_entries);
    if (tag->histogram)
        histogram_of_device(task, tag->histogram, &options, &binned->of_device);
}

static void run_histogram(struct task *task, const struct worker *worker, const struct job_key *key,
                          void *result)
{
    struct scope scope;
    struct matches matches = {0};
    if (scope_of_tag(task, worker, key, &scope, &matches))
        bin_tag(task, &scope, key->settings, result);
    matches_free(&matches);
}

static void release_histogram(void *result)
{
    struct binned_tag *binned = result;
    histogram_free(&binned->of_entries);
    histogram_free(&binned->of_device);
    tag_list_free(&binned->tags);
}

static const struct job_type histogram_job = {
    .settings_size = sizeof(struct binning),
    .result_size = sizeof(struct binned_tag),
    .run = run_histogram,
    .release = release_histogram,
};

/* ---- The view ---- */

struct histogram_view {
    struct view view;
    struct scroll scroll;
    int doublings; /* of the number of bins that fits the screen; negative for halvings */
    bool log_values, log_counts;
    bool prefers_device;
};

/* The histogram on show. */
struct chart {
    const struct histogram *histogram;
    const struct tag_summary *tag;
    bool from_device;
    uint64_t lines;
};

static uint32_t bins_wanted(const struct histogram_view *self)
{
    uint32_t fitting = (uint32_t)MAX(self->view.app->body.height - OTHER_LINES - EXTRA_LINES, LEAST_BINS);
    if (self->doublings >= 0)
        return fitting << self->doublings;
    return MAX(fitting >> -self->doublings, LEAST_BINS);
}

static bool can_be_binned(const struct tag_summary *tag)
{
    bool has_values = tag->types & ~(1u << TYPE_NONE);
    return has_values || tag->histogram;
}

static bool histogram_open(struct view *view)
{
    ((struct histogram_view *)view)->scroll = (struct scroll){0};
    session_suit_tag(view->session, view->type);
    return true;
}

/* It stays on screen, and its next frame takes up the tag that is now in focus. */
static void histogram_follow_focus(struct view *view)
{
    (void)view;
}

static void histogram_ask(struct view *view)
{
    struct histogram_view *self = (struct histogram_view *)view;
    struct binning binning = {.bins = bins_wanted(self), .logarithmic = self->log_values};
    struct job_key key = session_key(view->session);
    key.tag = view->session->tag;
    key.settings = &binning;
    if (key.tag)
        worker_ask(&view->session->worker, &histogram_job, &key);
}

/* A chart with no histogram and no lines, if there is nothing to show yet. */
static struct chart current_chart(const struct histogram_view *self)
{
    const struct binned_tag *binned = session_result_for_tag(self->view.session, &histogram_job);
    if (!binned || !(binned->of_entries.bins || binned->of_device.bins))
        return (struct chart){0};

    struct chart chart = {.tag = &binned->tags.items[0]};
    chart.from_device = !binned->of_entries.bins || (self->prefers_device && binned->of_device.bins);
    chart.histogram = chart.from_device ? &binned->of_device : &binned->of_entries;
    chart.lines = chart.histogram->bin_count;
    const uint64_t extras[EXTRA_LINES] = {chart.histogram->below, chart.histogram->above,
                                          chart.histogram->nan};
    for (size_t i = 0; i < EXTRA_LINES; i++)
        if (extras[i])
            chart.lines++;
    return chart;
}

/* Bins are numbered as for histogram_bin_filter(): -1 is below, bin_count is above, and the next is NaN.
 * Those three have a line only if they hold something. */
static long bin_on_line(const struct histogram *histogram, uint64_t line)
{
    long bin = histogram->below ? (long)line - 1 : (long)line;
    bool skips_above = bin == (long)histogram->bin_count && !histogram->above;
    return skips_above ? bin + 1 : bin;
}

static long bin_under_cursor(const struct histogram_view *self, const struct chart *chart)
{
    return bin_on_line(chart->histogram, MIN(self->scroll.line, chart->lines - 1));
}

/* The first entry of the cursor's bin, or NO_POSITION. */
static uint32_t position_under_cursor(const struct histogram_view *self)
{
    struct chart chart = current_chart(self);
    if (!chart.histogram)
        return NO_POSITION;
    return histogram_first_entry(chart.histogram, bin_under_cursor(self, &chart));
}

/* ---- Drawing ---- */

#define RANGE_SEPARATOR " .. "

struct bin_look {
    struct bin_label label;
    uint64_t count;
    enum role label_role, bar_role;
};

static struct bin_look look_of_bin(const struct histogram *histogram, long bin)
{
    long above = (long)histogram->bin_count;
    if (bin < 0)
        return (struct bin_look){{.from = {"below"}}, histogram->below, ROLE_WARNING, ROLE_WARNING};
    if (bin == above)
        return (struct bin_look){{.from = {"above"}}, histogram->above, ROLE_WARNING, ROLE_WARNING};
    if (bin > above)
        return (struct bin_look){{.from = {"NaN"}}, histogram->nan, ROLE_BAD, ROLE_BAD};

    struct bin_label label = {.from = brief("bin %ld", bin)};
    if (histogram->edges)
        label = bin_label(histogram, (size_t)bin);
    return (struct bin_look){label, histogram->bins[bin], ROLE_PLAIN, ROLE_ACCENT};
}

/* The widths of the columns, and the greatest count. */
struct columns {
    int from, to, count;
    uint64_t peak;
};

/* All bins count, and not just those on screen, so that nothing shifts as they scroll. */
static struct columns fit_columns(const struct chart *chart)
{
    struct columns columns = {.peak = histogram_peak(chart->histogram)};
    columns.count = (int)strlen(brief_count(columns.peak).text);
    for (uint64_t line = 0; line < chart->lines; line++) {
        struct bin_label label = look_of_bin(chart->histogram, bin_on_line(chart->histogram, line)).label;
        columns.from = MAX(columns.from, (int)strlen(label.from.text));
        columns.to = MAX(columns.to, (int)strlen(label.to.text));
    }
    return columns;
}

/* Fills a share of the pen's room. A share above zero always shows. */
static void draw_bar(struct pen *pen, enum role role, double share)
{
    static const char *const eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    int steps_per_cell = pen->canvas->unicode ? (int)COUNT_OF(eighths) : 1;
    int steps = share > 0 ? MAX((int)(share * (pen_room(pen) - 1) * steps_per_cell), 1) : 0;

    /* The highlight of the selected line stops here, since it would turn the bar inside out. */
    pen->flags = 0;
    struct pen background = *pen;
    pen_fill(&background, ROLE_PLAIN);

    pen_repeat(pen, role, glyph(pen->canvas, "█", "#"), steps / steps_per_cell);
    pen_text(pen, role, eighths[steps % steps_per_cell]);
}

static double share_of_peak(uint64_t count, uint64_t peak, bool logarithmic)
{
    if (count == 0)
        return 0;
    return logarithmic ? log1p((double)count) / log1p((double)peak) : (double)count / (double)peak;
}

static void draw_bin(const struct histogram_view *self, struct pen pen, struct bin_look bin,
                     const struct columns *columns)
{
    pen_right(&pen, bin.label_role, bin.label.from.text, columns->from + 1);
    if (columns->to) {
        pen_left(&pen, ROLE_FAINT, *bin.label.to.text ? RANGE_SEPARATOR : "", (int)strlen(RANGE_SEPARATOR));
        pen_right(&pen, bin.label_role, bin.label.to.text, columns->to);
    }
    pen_right(&pen, bin.count ? ROLE_STRONG : ROLE_FAINT, brief_count(bin.count).text, columns->count + 2);
    pen_text(&pen, ROLE_PLAIN, " ");
    draw_bar(&pen, bin.bar_role, share_of_peak(bin.count, columns->peak, self->log_counts));
}

static void draw_cursor_line(const struct histogram_view *self, struct pen pen)
{
    uint32_t position = position_under_cursor(self);
    if (position == NO_POSITION)
        return;
    struct entry entry = entry_at(session_trace(self->view.session), position);
    struct text text = {0};
    pen_text(&pen, ROLE_FAINT, " first: ");
    describe_thread(entry.dispatch, entry.thread, &text);
    text_add(&text, ":  ");
    pen_take_text(&pen, ROLE_PLAIN, &text);
    describe_entry(&entry, &text);
    pen_take_text(&pen, value_role(&entry, ROLE_STRONG), &text);
}

static const char *scale_name(bool logarithmic)
{
    return logarithmic ? "log" : "linear";
}

static void histogram_draw(struct view *view, struct canvas *canvas)
{
    struct histogram_view *self = (struct histogram_view *)view;
    struct rect area = view->app->body;
    struct pen title = take_line(canvas, &area);
    if (view->session->tag)
        pen_format(&title, ROLE_STRONG, " %s", view->session->tag);
    struct chart chart = current_chart(self);
    if (!chart.histogram) {
        session_draw_empty(view->session, canvas, area, "no values to bin; Tab picks another tag");
        return;
    }
    const char *bins = chart.histogram->bin_count == 1 ? "bin" : "bins";
    pen_format(&title, ROLE_FAINT, "  %zu %s %s, %s counts, %s", chart.histogram->bin_count,
               scale_name(self->log_values && !chart.from_device), bins, scale_name(self->log_counts),
               chart.from_device ? "gathered on the device" : "from its entries");
    if (!chart.from_device && chart.tag->histogram)
        pen_text(&title, ROLE_FAINT, " (v: the device's)");

    draw_cursor_line(self, pen_at(canvas, take_bottom(&area, 1), 0));
    struct columns columns = fit_columns(&chart);
    uint64_t end = scroll_lay_out(&self->scroll, area, chart.lines);
    for (uint64_t line = self->scroll.top; line < end; line++) {
        struct bin_look bin = look_of_bin(chart.histogram, bin_on_line(chart.histogram, line));
        draw_bin(self, scroll_pen(&self->scroll, canvas, line), bin, &columns);
    }
}

/* ---- Input ---- */

static void open_bin_in_table(struct histogram_view *self)
{
    struct trace_session *session = self->view.session;
    struct chart chart = current_chart(self);
    if (!chart.histogram)
        return;
    if (!chart.tag->entries.count || !chart.histogram->edges) {
        app_notice(session->app,
                   "the device only counted these values; log them with dbg_printf to see their threads");
        return;
    }
    long bin = bin_under_cursor(self, &chart);
    struct text filter = {0};
    text_add(&filter, "tag == ");
    filter_quote(&filter, session->tag);
    text_add(&filter, " && ");
    histogram_bin_filter(chart.histogram, chart.tag, bin, &filter);
    session_drill(session, &filter, NO_POSITION);
}

static void focus_on_bin(struct histogram_view *self)
{
    session_choose_entry(self->view.session, position_under_cursor(self));
}

static bool move_cursor(struct histogram_view *self, enum action action)
{
    if (!scroll_act(&self->scroll, action, current_chart(self).lines))
        return false;
    focus_on_bin(self);
    return true;
}

static bool histogram_act(struct view *view, enum action action)
{
    struct histogram_view *self = (struct histogram_view *)view;
    switch (action) {
    case ACT_LOG_VALUES: self->log_values = !self->log_values; break;
    case ACT_LOG_COUNTS: self->log_counts = !self->log_counts; break;
    case ACT_NUMBERS: self->prefers_device = !self->prefers_device; break;
    case ACT_ZOOM_IN: self->doublings = MIN(self->doublings + 1, MAX_DOUBLINGS); break;
    case ACT_ZOOM_OUT:
        if (bins_wanted(self) > LEAST_BINS)
            self->doublings--;
        break;
    case ACT_DRILL: open_bin_in_table(self); break;
    default: return move_cursor(self, action);
    }
    return true;
}

static void histogram_click(struct view *view, int x, int y)
{
    struct histogram_view *self = (struct histogram_view *)view;
    enum click click = scroll_click(&self->scroll, x, y, current_chart(self).lines);
    if (click == CLICK_SELECTED)
        focus_on_bin(self);
    else if (click == CLICK_AGAIN)
        open_bin_in_table(self);
}

static void histogram_write_csv(const struct view *view, struct printer *printer)
{
    struct chart chart = current_chart((const struct histogram_view *)view);
    struct records csv = begin_csv(printer, (const char *[]){"bin", "from", "to", "count", NULL});
    for (uint64_t line = 0; line < chart.lines; line++) {
        long bin = bin_on_line(chart.histogram, line);
        struct bin_look look = look_of_bin(chart.histogram, bin);
        bool is_plain_bin = bin >= 0 && bin < (long)chart.histogram->bin_count;
        record_begin(&csv);
        record_string(&csv, NULL, is_plain_bin ? brief("%ld", bin).text : look.label.from.text);
        for (long edge = bin; edge <= bin + 1; edge++) {
            if (is_plain_bin && chart.histogram->edges)
                record_double(&csv, chart.histogram->edges[edge]);
            else
                record_skip(&csv);
        }
        record_number(&csv, NULL, true, look.count);
        record_end(&csv);
    }
    records_finish(&csv);
}

const struct view_type histogram_view = {
    .size = sizeof(struct histogram_view),
    .open = histogram_open,
    .ask = histogram_ask,
    .draw = histogram_draw,
    .act = histogram_act,
    .click = histogram_click,
    .write_csv = histogram_write_csv,
    .follow_focus = histogram_follow_focus,
    .accepts_tag = can_be_binned,
    .hints = {{ACT_DRILL, "entries", NULL},
              {ACT_NEXT_TAG, "tag", NULL},
              {ACT_LOG_VALUES, "log values", NULL},
              {ACT_LOG_COUNTS, "log counts", NULL},
              {ACT_BACK, "back", NULL},
              {ACT_ZOOM_IN, "more bins", NULL},
              {ACT_FILTER, "filter", NULL}},
};
