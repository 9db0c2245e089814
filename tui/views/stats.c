/* The figures for each tag, under the filter. */
#include "tui/app.h"

enum { TYPE_WIDTH = 7, COUNT_WIDTH = 12, FIGURE_WIDTH = 12, SPECIAL_WIDTH = 7, DETAIL_LINES = 3 };

static void stats_ask(struct app *app)
{
    struct request request = app_request(app, STAGE_FIGURES);
    if (request.filter)
        workshop_ask(&app->workshop, &request);
}

static const tag_list *current_tags(const struct app *app)
{
    static const tag_list none;
    const struct product *figures = app_product(app, STAGE_FIGURES);
    return !app->filter_text.length ? &app_indexed(app)->summary.tags : figures ? &figures->tags : &none;
}

/* The cursor follows the tag, since a filter changes the list under it. */
static void follow_tag(struct app *app, const tag_list *tags)
{
    const struct tag_summary *tag = app->tag ? find_tag(tags, app->tag) : NULL;
    if (tag)
        app->stats.scroll.line = (uint64_t)(tag - tags->items);
}

static void draw_figures(struct pen *pen, const struct moments *moments, uint64_t count)
{
    struct scalar figures[] = {moments->min, moments->max, moments_mean(moments)};
    pen_field(pen, ROLE_PLAIN, brief_count(count).text, COUNT_WIDTH);
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        pen_field(pen, ROLE_PLAIN,
                  figures[i].type != TYPE_NONE ? scalar_rounded_text(figures[i], 5).text
                  : moments->finite            ? "?"
                                               : "",
                  FIGURE_WIDTH);
    pen_field(pen, ROLE_BAD, moments->nan ? brief_unsigned(moments->nan).text : "", SPECIAL_WIDTH);
    pen_field(pen, ROLE_BAD, moments->inf ? brief_unsigned(moments->inf).text : "", SPECIAL_WIDTH);
}

static void draw_names(struct pen *pen, int width, enum role role, const char *name, const char *type)
{
    pen_field(pen, role, name, -width);
    pen_field(pen, ROLE_FAINT, brief(" %s", type).text, -TYPE_WIDTH);
}

static void draw_details(struct canvas *canvas, struct rect area, const struct tag_summary *tag, int width)
{
    const struct moments *moments = tag_moments(tag);
    struct pen pen = pen_at(canvas, area, 0);
    pen_repeat(&pen, ROLE_FAINT, glyph(canvas, "─", "-"), area.width);
    pen = pen_at(canvas, area, 1);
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
        pen = list_pen(canvas, area, 2, false);
        draw_names(&pen, width, ROLE_FAINT, "on device", "stats");
        draw_figures(&pen, tag->device, tag->device->count);
    }
}

static void stats_draw(struct app *app, struct canvas *canvas)
{
    static const char *const headings[] = {"min", "max", "mean"};
    const tag_list *tags = current_tags(app);
    struct scroll *scroll = &app->stats.scroll;
    struct rect lines = app->body;
    if (tags->count == 0) {
        draw_message(canvas, lines, app->workshop.in_hand ? "" : "no tag has anything to show");
        return;
    }
    int width =
        MIN(MAX(lines.width - 1 - TYPE_WIDTH - COUNT_WIDTH - 3 * FIGURE_WIDTH - 2 * SPECIAL_WIDTH, 8), 32);
    struct pen pen = list_pen(canvas, take_top(&lines, 1), 0, false);
    draw_names(&pen, width, ROLE_FAINT, "tag", "type");
    pen_field(&pen, ROLE_FAINT, "count", COUNT_WIDTH);
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        pen_field(&pen, ROLE_FAINT, headings[i], FIGURE_WIDTH);
    pen_field(&pen, ROLE_FAINT, "NaN", SPECIAL_WIDTH);
    pen_field(&pen, ROLE_FAINT, "Inf", SPECIAL_WIDTH);

    struct rect details = take_bottom(&lines, lines.height > 2 * DETAIL_LINES ? DETAIL_LINES : 0);
    app->stats.lines = lines;
    follow_tag(app, tags);
    scroll_reveal(scroll, tags->count, lines.height);
    for (uint64_t line = scroll->top; line < MIN(tags->count, scroll->top + (uint64_t)lines.height); line++) {
        const struct tag_summary *tag = &tags->items[line];
        pen = list_pen(canvas, lines, (int)(line - scroll->top), line == scroll->line);
        draw_names(&pen, width, ROLE_ACCENT, tag->name, tag_type_text(tag).text);
        draw_figures(&pen, tag_moments(tag), tag_count(tag, tag_moments(tag)));
    }
    draw_details(canvas, details, &tags->items[scroll->line], width);
}

static bool stats_act(struct app *app, enum action action)
{
    const tag_list *tags = current_tags(app);
    bool moved = scroll_act(&app->stats.scroll, action, tags->count, app->stats.lines.height);
    if (app->stats.scroll.line >= tags->count)
        return moved;
    const struct tag_summary *tag = &tags->items[app->stats.scroll.line];
    app_set_tag(app, tag->name);
    if (action == ACT_DRILL && !tag->entries.count) {
        app_show(app, &histogram_view);
    } else if (action == ACT_DRILL) {
        struct text filter = {0};
        text_add(&filter, "tag == ");
        filter_quote(&filter, tag->name);
        app_drill(app, &filter, NO_POSITION);
    }
    return moved || action == ACT_DRILL;
}

static void stats_click(struct app *app, int x, int y)
{
    scroll_click(app, &app->stats.scroll, app->stats.lines, x, y, current_tags(app)->count);
}

const struct view stats_view = {

    .ask = stats_ask,
    .draw = stats_draw,
    .act = stats_act,
    .click = stats_click,
    .hints = {{ACT_DRILL, "entries"},
              {ACT_HISTOGRAM, "hist"},
              {ACT_GRID, "grid"},
              {ACT_FILTER, "filter"},
              {ACT_BACK, "back"}},
};
