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
    free(app->pager.page.text);
    app->pager.page = (struct page){.text = text};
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

static void pager_draw(struct app *app, struct canvas *canvas)
{
    page_draw(&app->pager.page, canvas, app->body);
}

/* Any key that does not scroll closes the page, and most then act on the view behind it. */
static bool pager_act(struct app *app, enum action action)
{
    if (page_scroll(&app->pager.page, action, app->body))
        return true;
    app->view = app->pager.parent;
    return action == ACT_BACK || action == ACT_HELP || action == ACT_REPORT || action == ACT_DISPATCH_INFO ||
           action == ACT_DRILL;
}

const struct view pager_view = {
    .draw = pager_draw,
    .act = pager_act,
    .hints = {{ACT_BACK, "back"}, {ACT_PAGE_DOWN, "more"}},
};
