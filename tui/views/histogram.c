/* One tag's distribution, a bin to a line. */
#include "tui/app.h"

#include <math.h>

enum { LEAST_BINS = 4, MAX_DOUBLINGS = 6, SPECIAL_LINES = 3, RANGE_WIDTH = 25 };

struct chart {
    const struct histogram *histogram;
    const struct tag_summary *tag;
    bool from_device;
    long first; /* the bin on line 0: -1 if there are values below */
    uint64_t lines;
};

static size_t bins_wanted(const struct app *app)
{
    size_t fitting = (size_t)MAX(app->body.height - 1 - SPECIAL_LINES, LEAST_BINS);
    int doublings = app->histogram.doublings;
    return MAX(doublings >= 0 ? fitting << doublings : fitting >> -doublings, LEAST_BINS);
}

static void histogram_enter(struct app *app)
{
    app->histogram.scroll = (struct scroll){0};
}

static void histogram_ask(struct app *app)
{
    struct request request = app_request(app, STAGE_HISTOGRAM);
    request.tag = app->tag;
    request.bins = bins_wanted(app);
    request.logarithmic = app->histogram.log_values;
    if (app->tag)
        workshop_ask(&app->workshop, &request);
}

static bool find_chart(const struct app *app, struct chart *chart)
{
    const struct product *product = app_product(app, STAGE_HISTOGRAM);
    if (!product || !app->tag || strcmp(product->request.tag, app->tag) != 0 ||
        !(product->histogram.bins || product->device_histogram.bins))
        return false;
    chart->from_device =
        !product->histogram.bins || (app->histogram.from_device && product->device_histogram.bins);
    const struct histogram *histogram = chart->histogram =
        chart->from_device ? &product->device_histogram : &product->histogram;
    chart->tag = product->tags.items;
    chart->first = histogram->below ? -1 : 0;
    chart->lines =
        histogram->bin_count + (histogram->below > 0) + (histogram->above > 0) + (histogram->nan > 0);
    return true;
}

/* Numbered as for histogram_bin_filter(). */
static long bin_on_line(const struct chart *chart, uint64_t line)
{
    long bin = chart->first + (long)line;
    return bin + (bin == (long)chart->histogram->bin_count && !chart->histogram->above);
}

static void draw_bar(struct pen *pen, enum role role, double share)
{
    static const char *const eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    int steps = pen->canvas->unicode ? 8 : 1,
        length = share > 0 ? MAX((int)(share * (pen_room(pen) - 1) * steps), 1) : 0;
    pen->flags = 0;
    struct pen background = *pen;
    pen_fill(&background, ROLE_PLAIN);
    pen_repeat(pen, role, glyph(pen->canvas, "█", "#"), length / steps);
    pen_text(pen, role, eighths[length % steps]);
}

static void draw_bin(const struct app *app, struct pen pen, const struct chart *chart, long bin)
{
    const struct histogram *histogram = chart->histogram;
    long bins = (long)histogram->bin_count;
    uint64_t count = bin < 0       ? histogram->below
                     : bin < bins  ? histogram->bins[bin]
                     : bin == bins ? histogram->above
                                   : histogram->nan;
    uint64_t peak = histogram_peak(histogram);
    enum role role = bin > bins ? ROLE_BAD : bin < 0 || bin == bins ? ROLE_WARNING : ROLE_ACCENT;
    struct brief label = role != ROLE_ACCENT ? brief("%s", bin < 0       ? "below"
                                                           : bin == bins ? "above"
                                                                         : "NaN")
                         : histogram->edges  ? brief("%s .. %10s", bin_edge_text(histogram, (size_t)bin).text,
                                                     bin_edge_text(histogram, (size_t)bin + 1).text)
                                             : brief("bin %ld", bin);
    pen_field(&pen, role == ROLE_ACCENT ? ROLE_PLAIN : role, label.text,
              MIN(RANGE_WIDTH, pen_room(&pen) / 2));
    pen_field(&pen, count ? ROLE_STRONG : ROLE_FAINT, brief("%s ", brief_count(count).text).text,
              (int)strlen(brief_count(peak).text) + 3);
    draw_bar(&pen, role,
             !count                      ? 0
             : app->histogram.log_counts ? log1p((double)count) / log1p((double)peak)
                                         : (double)count / (double)peak);
}

static void histogram_draw(struct app *app, struct canvas *canvas)
{
    struct rect lines = app->body;
    struct pen pen = pen_at(canvas, take_top(&lines, 1), 0);
    struct chart chart;
    pen_format(&pen, ROLE_STRONG, " %s", app->tag ? app->tag : "");
    if (!find_chart(app, &chart)) {
        draw_message(canvas, lines, app->workshop.in_hand ? "" : "no values to bin; Tab picks another tag");
        return;
    }
    pen_format(&pen, ROLE_FAINT, "  %zu %s bins, %s counts, %s", chart.histogram->bin_count,
               app->histogram.log_values && !chart.from_device ? "log" : "linear",
               app->histogram.log_counts ? "log" : "linear",
               chart.from_device ? "gathered on the device" : "from its entries");
    if (!chart.from_device && chart.tag->histogram)
        pen_text(&pen, ROLE_FAINT, " (v: the device's)");

    struct scroll *scroll = &app->histogram.scroll;
    app->histogram.lines = lines;
    scroll_reveal(scroll, chart.lines, lines.height);
    for (uint64_t line = scroll->top; line < MIN(chart.lines, scroll->top + (uint64_t)lines.height); line++)
        draw_bin(app, list_pen(canvas, lines, (int)(line - scroll->top), line == scroll->line), &chart,
                 bin_on_line(&chart, line));
}

static void drill(struct app *app, const struct chart *chart)
{
    struct text filter = {0};
    if (!chart->tag->entries.count || !chart->histogram->edges) {
        app_notice(app,
                   "the device only counted these values; log them with dbg_printf to see their threads");
        return;
    }
    text_add(&filter, "tag == ");
    filter_quote(&filter, app->tag);
    text_add(&filter, " && ");
    histogram_bin_filter(chart->histogram, chart->tag,
                         bin_on_line(chart, MIN(app->histogram.scroll.line, chart->lines - 1)), &filter);
    app_drill(app, &filter, NO_POSITION);
}

static bool histogram_act(struct app *app, enum action action)
{
    struct chart chart = {0};
    bool ready = find_chart(app, &chart);
    switch (action) {
    case ACT_LOG_VALUES: app->histogram.log_values = !app->histogram.log_values; return true;
    case ACT_LOG_COUNTS: app->histogram.log_counts = !app->histogram.log_counts; return true;
    case ACT_NUMBERS: app->histogram.from_device = !app->histogram.from_device; return true;
    case ACT_ZOOM_IN: app->histogram.doublings += app->histogram.doublings < MAX_DOUBLINGS; return true;
    case ACT_ZOOM_OUT: app->histogram.doublings -= bins_wanted(app) > LEAST_BINS; return true;
    case ACT_DRILL:
        if (ready)
            drill(app, &chart);
        return true;
    default: return scroll_act(&app->histogram.scroll, action, chart.lines, app->histogram.lines.height);
    }
}

static void histogram_click(struct app *app, int x, int y)
{
    struct chart chart;
    if (find_chart(app, &chart))
        scroll_click(app, &app->histogram.scroll, app->histogram.lines, x, y, chart.lines);
}

const struct view histogram_view = {
    .enter = histogram_enter,
    .ask = histogram_ask,
    .draw = histogram_draw,
    .act = histogram_act,
    .click = histogram_click,
    .hints = {{ACT_DRILL, "entries"},
              {ACT_NEXT_TAG, "tag"},
              {ACT_LOG_VALUES, "log values"},
              {ACT_LOG_COUNTS, "log counts"},
              {ACT_BACK, "back"},
              {ACT_ZOOM_IN, "more bins"},
              {ACT_FILTER, "filter"}},
};
