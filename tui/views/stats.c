/* The statistics: a line of figures for each tag, under the filter, with the selected tag's in full below. */
#include "tui/app/focus.h"
#include "tui/app/saving.h"
#include "tui/widgets/layout.h"

enum {
    LEAST_NAME_WIDTH = 8,
    MAX_NAME_WIDTH = 32,
    TYPE_WIDTH = 7,
    COUNT_WIDTH = 12,
    FIGURE_WIDTH = 12, /* min, max and mean */
    SPECIAL_WIDTH = 7, /* NaN and Inf */
    FIXED_WIDTH = 2 + TYPE_WIDTH + COUNT_WIDTH + 3 * FIGURE_WIDTH + 2 * SPECIAL_WIDTH,
    FIGURE_DIGITS = 5,
    DETAIL_LINES = 3
};

struct stats_view {
    struct view view;
    struct scroll scroll;
};

/* With no filter, the summary has the figures already. */
static void stats_ask(struct view *view)
{
    struct job_key key = session_key(view->session);
    if (key.filter)
        worker_ask(&view->session->worker, &tags_job, &key);
}

static const tag_list *current_tags(const struct trace_session *session)
{
    static const tag_list none;
    if (!session_filter(session))
        return &session_indexed(session)->summary.tags;
    const tag_list *filtered = session_result(session, &tags_job);
    return filtered ? filtered : &none;
}

/* ---- Drawing ---- */

static void draw_names(struct pen *pen, int name_width, enum role role, const char *name, const char *type)
{
    pen->x++;
    pen_left(pen, role, name, name_width);
    pen_left(pen, ROLE_FAINT, brief(" %s", type).text, TYPE_WIDTH);
}

static void draw_headings(struct pen pen, int name_width)
{
    draw_names(&pen, name_width, ROLE_FAINT, "tag", "type");
    pen_right(&pen, ROLE_FAINT, "count", COUNT_WIDTH);
    pen_right(&pen, ROLE_FAINT, "min", FIGURE_WIDTH);
    pen_right(&pen, ROLE_FAINT, "max", FIGURE_WIDTH);
    pen_right(&pen, ROLE_FAINT, "mean", FIGURE_WIDTH);
    pen_right(&pen, ROLE_FAINT, "NaN", SPECIAL_WIDTH);
    pen_right(&pen, ROLE_FAINT, "Inf", SPECIAL_WIDTH);
}

/* A figure that is missing although there are finite values is unknown, and gets a question mark. */
static void draw_figure(struct pen *pen, const struct moments *moments, struct scalar figure)
{
    if (figure.type != TYPE_NONE)
        pen_right(pen, ROLE_PLAIN, scalar_rounded_text(figure, FIGURE_DIGITS).text, FIGURE_WIDTH);
    else
        pen_right(pen, ROLE_PLAIN, moments->finite ? "?" : "", FIGURE_WIDTH);
}

static void draw_figures(struct pen *pen, const struct moments *moments, uint64_t count)
{
    pen_right(pen, ROLE_PLAIN, brief_count(count).text, COUNT_WIDTH);
    draw_figure(pen, moments, moments->min);
    draw_figure(pen, moments, moments->max);
    draw_figure(pen, moments, moments_mean(moments));
    pen_right(pen, ROLE_BAD, moments->nan ? brief_unsigned(moments->nan).text : "", SPECIAL_WIDTH);
    pen_right(pen, ROLE_BAD, moments->inf ? brief_unsigned(moments->inf).text : "", SPECIAL_WIDTH);
}

static void draw_details(struct canvas *canvas, struct rect area, const struct tag_summary *tag,
                         int name_width)
{
    struct pen pen = take_line(canvas, &area);
    draw_rule(&pen);

    const struct moments *moments = tag_moments(tag);
    pen = take_line(canvas, &area);
    pen_format(&pen, ROLE_STRONG, " %s", tag->name);
    if (tag->dropped || tag->dropped_unknown)
        pen_format(&pen, ROLE_WARNING, "  %s dropped",
                   tag->dropped ? brief_count(tag->dropped).text : "an unknown number");
    if (moments->finite)
        pen_format(&pen, ROLE_PLAIN, "  min %s  max %s  mean %s", scalar_text(moments->min).text,
                   scalar_text(moments->max).text,
                   moments->sum_unknown ? "unknown (the sum may have wrapped)"
                                        : scalar_text(moments_mean(moments)).text);

    if (tag->device && tag->entries.count) {
        pen = take_heading_line(canvas, &area);
        draw_names(&pen, name_width, ROLE_FAINT, "on device", "stats");
        draw_figures(&pen, tag->device, tag->device->count);
    }
}

static int widest_name(const tag_list *tags)
{
    int widest = (int)strlen("on device");
    for (size_t i = 0; i < MIN(tags->count, MAX_PAGE); i++)
        widest = MAX(widest, display_width(tags->items[i].name));
    return tags->count > MAX_PAGE ? MAX_NAME_WIDTH : MIN(widest, MAX_NAME_WIDTH);
}

static void stats_draw(struct view *view, struct canvas *canvas)
{
    struct scroll *scroll = &((struct stats_view *)view)->scroll;
    const tag_list *tags = current_tags(view->session);
    struct rect area = view->app->body;
    if (tags->count == 0) {
        session_draw_empty(view->session, canvas, area, "no tag has anything to show");
        return;
    }
    int name_width = MIN(MAX(area.width - FIXED_WIDTH, LEAST_NAME_WIDTH), widest_name(tags));
    draw_headings(take_heading_line(canvas, &area), name_width);
    struct rect details = take_bottom(&area, area.height > 2 * DETAIL_LINES ? DETAIL_LINES : 0);

    /* The cursor follows the tag in focus, since a filter changes the list under it. */
    const struct tag_summary *in_focus = view->session->tag ? find_tag(tags, view->session->tag) : NULL;
    if (in_focus)
        scroll->line = (uint64_t)(in_focus - tags->items);

    uint64_t end = scroll_lay_out(scroll, area, tags->count);
    for (uint64_t line = scroll->top; line < end; line++) {
        const struct tag_summary *tag = &tags->items[line];
        struct pen pen = scroll_pen(scroll, canvas, line);
        draw_names(&pen, name_width, ROLE_ACCENT, tag->name, tag_type_text(tag).text);
        draw_figures(&pen, tag_moments(tag), tag_count(tag, tag_moments(tag)));
    }
    draw_details(canvas, details, &tags->items[scroll->line], name_width);
}

/* ---- Input ---- */

/* A tag with no entries was gathered on the device, so its histogram is all there is to see. */
static void open_tag(struct trace_session *session, const struct tag_summary *tag)
{
    if (!tag->entries.count) {
        app_open(session->app, VIEW_HISTOGRAM);
        session_set_tag(session, tag->name); /* even if it has no histogram, which that view then says */
        return;
    }
    struct text filter = {0};
    text_add(&filter, "tag == ");
    filter_quote(&filter, tag->name);
    session_drill(session, &filter, NO_POSITION);
}

/* Whatever the action, the tag under the cursor is put in focus, for any view that it opens. */
static bool stats_act(struct view *view, enum action action)
{
    struct scroll *scroll = &((struct stats_view *)view)->scroll;
    const tag_list *tags = current_tags(view->session);
    bool moved = scroll_act(scroll, action, tags->count);
    if (scroll->line >= tags->count)
        return moved;
    const struct tag_summary *tag = &tags->items[scroll->line];
    if (!same_string(tag->name, view->session->tag))
        choose_tag(view->session, tag->name);
    if (action != ACT_DRILL)
        return moved;
    open_tag(view->session, tag);
    return true;
}

static void stats_click(struct view *view, int x, int y)
{
    struct scroll *scroll = &((struct stats_view *)view)->scroll;
    const tag_list *tags = current_tags(view->session);
    enum click click = scroll_click(scroll, x, y, tags->count);
    if (click == CLICK_SELECTED)
        choose_tag(view->session, tags->items[scroll->line].name);
    else if (click == CLICK_AGAIN)
        stats_act(view, ACT_DRILL);
}

static void stats_write_csv(const struct view *view, struct printer *printer)
{
    const tag_list *tags = current_tags(view->session);
    struct records csv = begin_csv(
        printer, (const char *[]){"tag", "type", "count", "min", "max", "mean", "nan", "inf", NULL});
    for (size_t i = 0; i < tags->count; i++) {
        const struct tag_summary *tag = &tags->items[i];
        const struct moments *moments = tag_moments(tag);
        record_begin(&csv);
        record_string(&csv, NULL, tag->name);
        record_string(&csv, NULL, tag_type_text(tag).text);
        record_number(&csv, NULL, true, tag_count(tag, moments));
        record_scalar(&csv, moments->min);
        record_scalar(&csv, moments->max);
        record_scalar(&csv, moments_mean(moments));
        record_number(&csv, NULL, !moments->specials_unknown, moments->nan);
        record_number(&csv, NULL, !moments->specials_unknown, moments->inf);
        record_end(&csv);
    }
    records_finish(&csv);
}

const struct view_type stats_view = {
    .size = sizeof(struct stats_view),
    .ask = stats_ask,
    .draw = stats_draw,
    .act = stats_act,
    .click = stats_click,
    .write_csv = stats_write_csv,
    .hints = {{ACT_DRILL, "entries", NULL},
              {ACT_SHOW_HISTOGRAM, "hist", NULL},
              {ACT_SHOW_GRID, "grid", NULL},
              {ACT_FILTER, "filter", NULL},
              {ACT_BACK, "back", NULL}},
};
