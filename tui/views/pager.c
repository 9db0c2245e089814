/* Text that the command line would print: the help, and the full reports. */
#include "trace/report/report.h"
#include "tui/app.h"

static const char filter_help[] =
    "\n\033[1mFilters\033[0m\n"
    "  acc                         tags whose name contains \"acc\"\n"
    "  37                          thread 37\n"
    "  tag == acc && value > 1e3   also != < <= >= || ! ( )\n"
    "  x in 8..15 && y % 2 == 0    thread x y z group local lane subgroup, with .x .y .z\n"
    "  isnan(value)                also isinf, value.x, iter, line, file, kind, dispatch\n"
    "  @row == 5                   the same thread's latest earlier value of \"row\"\n";

static void show_text(struct app *app, void (*write)(const struct app *, FILE *))
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (out)
        write(app, out);
    if (!out || fclose(out) != 0 || !text) {
        app_notice(app, "out of memory");
        free(text);
        return;
    }
    free(app->pager.text);
    app->pager.text = text;
    app->pager.top = 0;
    app->pager.parent = app->view == &pager_view ? app->pager.parent : app->view;
    app->view = &pager_view;
}

static void write_help(const struct app *app, FILE *out)
{
    (void)app;
    print_keymap(out, true);
    fputs(filter_help, out);
}

static void write_report(const struct app *app, FILE *out)
{
    struct task task = {0};
    struct printer printer = {.task = &task, .out = out, .colour = true};
    if (app_in_diff(app) && app_diff(app))
        print_diff(&printer, app_diff(app));
    else
        print_summary(&printer, &(struct scope){.trace = app_trace(app)}, &app_indexed(app)->summary, true);
    printer_finish(&printer);
}

static void write_dispatch(const struct app *app, FILE *out)
{
    struct printer printer = {.task = &(struct task){0}, .out = out, .colour = true};
    if (app_trace(app)->dispatches.count)
        print_dispatch(&printer, dispatch_in_view(app));
    printer_finish(&printer);
}

void show_dispatch(struct app *app)
{
    show_text(app, write_dispatch);
}

void show_help(struct app *app)
{
    show_text(app, write_help);
}

void show_report(struct app *app)
{
    show_text(app, write_report);
}

/* The text's own escapes are ours: the printer has made every other one harmless. */
static enum role take_style(const char **at)
{
    size_t length = strcspn(*at, "m") + 1;
    enum role role = ROLE_PLAIN;
    for (enum style style = STYLE_STRONG; style <= STYLE_ACCENT; style++)
        if (starts_with(*at, brief("\033[%sm", style_code(style)).text))
            role = (enum role)style;
    *at += MIN(length, strlen(*at));
    return role;
}

/* Wraps long lines. Draws those from `top` on if given a canvas, and returns how many there are in all. */
static uint64_t flow(const char *at, struct canvas *canvas, struct rect area, uint64_t top)
{
    uint64_t line = 0;
    enum role role = ROLE_PLAIN;
    for (int column = 1; *at;) {
        if (*at == '\033') {
            role = take_style(&at);
            continue;
        }
        const char *start = at;
        int width = *at == '\n' ? 0 : glyph_next(&at).width;
        while (at > start && *at && !strchr("\033\n ", *at) && width < area.width / 2)
            width += glyph_next(&at).width;
        if (at == start || column + width > area.width) {
            column = at == start ? 1 : MIN(12, area.width / 4);
            at += at == start;
            line++;
        }
        if (canvas && width && line >= top && line - top < (uint64_t)area.height) {
            struct pen pen = pen_at(canvas, area, (int)(line - top));
            pen.x = column;
            pen_format(&pen, role, "%.*s", (int)(at - start), start);
        }
        column += width;
    }
    return line;
}

static uint64_t last_top(const struct app *app)
{
    uint64_t lines = flow(app->pager.text, NULL, app->body, 0);
    return lines - MIN(lines, (uint64_t)MAX(app->body.height, 0));
}

static void pager_draw(struct app *app, struct canvas *canvas)
{
    app->pager.top = MIN(app->pager.top, last_top(app));
    flow(app->pager.text, canvas, app->body, app->pager.top);
    if (app->pager.top < last_top(app)) {
        struct pen pen = pen_at(canvas, app->body, app->body.height - 1);
        pen_right(&pen, ROLE_BAR, glyph(canvas, " more ↓ ", " more v "));
    }
}

/* Any key that does not scroll closes the page, and most then act on the view behind it. */
static bool pager_act(struct app *app, enum action action)
{
    struct scroll scroll = {.line = app->pager.top};
    if (scroll_act(&scroll, action, last_top(app) + 1, app->body.height - 1)) {
        app->pager.top = scroll.line;
        return true;
    }
    app->view = app->pager.parent;
    return action == ACT_BACK || action == ACT_HELP || action == ACT_REPORT || action == ACT_DISPATCH_INFO ||
           action == ACT_DRILL;
}

const struct view pager_view = {
    .draw = pager_draw,
    .act = pager_act,
    .hints = {{ACT_BACK, "back"}, {ACT_PAGE_DOWN, "more"}},
};
