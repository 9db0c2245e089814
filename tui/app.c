#include "tui/app.h"

void app_start(struct app *app)
{
    app->side = SIDE_B;
    app->focus = app->table.shown_focus = NO_POSITION;
    app->filters.dispatch = app->applied_filters.dispatch = ALL_DISPATCHES;
    app->mouse = true;
}

void app_free(struct app *app)
{
    workshop_free(&app->workshop);
    pivot_free(&app->pivot.pivot);
    text_free(&app->filter_text);
    free(app->tag);
    free(app->pager.page.text);
}

void app_notice(struct app *app, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(app->notice, sizeof app->notice, format, arguments);
    va_end(arguments);
}

void app_set_tag(struct app *app, const char *name)
{
    char *copy = strdup(name);
    if (copy) {
        free(app->tag);
        app->tag = copy;
    }
}

void app_show(struct app *app, const struct view *view)
{
    if (view != &table_view && view != &thread_view && view != &pager_view) {
        *app->filters.drilled = '\0';
        app->drilled_from = NULL;
    }
    if (view->enter && view != app->view)
        view->enter(app);
    app->view = view;
}

void app_drill(struct app *app, struct text *filter, uint32_t position)
{
    if (filter->length < sizeof app->filters.drilled) {
        snprintf(app->filters.drilled, sizeof app->filters.drilled, "%s", text_string(filter));
        app->drilled_from = app->view;
        app->focus = position;
        app->view = &table_view;
    }
    text_free(filter);
}

/* ---- Asking for products ---- */

static void add_conjunct(struct text *text, const char *filter)
{
    if (filter[strspn(filter, " ")])
        text_format(text, strstr(filter, "||") ? "%s(%s)" : "%s%s", text->length ? " && " : "", filter);
}

/* A diff's dispatches are numbered apart on each side, so there the dispatch is no filter. */
static void compose_filter(struct app *app)
{
    const struct filters *filters = &app->filters;
    text_clear(&app->filter_text);
    add_conjunct(&app->filter_text, filters->typed);
    add_conjunct(&app->filter_text, filters->drilled);
    add_conjunct(&app->filter_text, filters->asserts_only ? "kind == assert" : "");
    if (filters->dispatch != ALL_DISPATCHES && !app_in_diff(app))
        add_conjunct(&app->filter_text, brief("dispatch == %ld", filters->dispatch).text);
}

struct request app_request(const struct app *app, enum stage stage)
{
    return (struct request){.stage = stage,
                            .side = app->side,
                            .filter = app->filter_text.length ? app->filter_text.bytes : NULL,
                            .focus = app->focus};
}

const struct product *app_product(const struct app *app, enum stage stage)
{
    const struct product *product = workshop_latest(&app->workshop, stage);
    return product && product->request.side == app->side ? product : NULL;
}

void app_ask(struct app *app)
{
    struct workshop *workshop = &app->workshop;
    compose_filter(app);
    workshop_begin_round(workshop);
    if (workshop_ask(workshop, &(struct request){.stage = STAGE_TRACE_A + app->side, .side = app->side})) {
        if (!app->opened && app->focus == NO_POSITION)
            app_go_to_finding(app, 0);
        app->opened = true;
        struct request selection = app_request(app, STAGE_SELECTION);
        if (app_in_diff(app) || workshop_ask(workshop, &selection)) {
            app->applied_filters = app->filters;
            if (app->view->ask)
                app->view->ask(app);
        }
    }
    workshop_end_round(workshop);
    if (workshop->failure.status != GPUTRACE_OK)
        app_notice(app, "%s", workshop->failure.message);
    workshop->failure.status = GPUTRACE_OK;
}

/* ---- Keys ---- */

/* "thr" is a filter that matches no tag, but is more likely the start of "thread == 5". */
static bool has_unfinished_word(const struct app *app, const struct filter *filter)
{
    const struct node *last = NULL;
    for (size_t i = 0; i < filter->nodes.count; i++)
        last = filter->nodes.items[i].name ? &filter->nodes.items[i] : last;
    if (!last || last->kind != NODE_TAG_CONTAINS || !app_indexed(app))
        return false;
    const tag_list *tags = &app_indexed(app)->summary.tags;
    for (size_t i = 0; i < tags->count; i++)
        if (strstr(tags->items[i].name, last->name))
            return false;
    return begins_field_name(last->name);
}

/* While the text is no filter, the last one that was stays in force. */
static void apply_prompt(struct app *app, bool finished)
{
    struct prompt *prompt = &app->prompt;
    if (prompt->for_view) {
        tensor_apply_view(app, prompt);
        return;
    }
    struct task task = {0};
    bool blank = !prompt->text[strspn(prompt->text, " ")];
    struct filter *filter = blank ? NULL : filter_parse(&task, prompt->text, &prompt->error_offset);
    if (blank || (filter &&
                  filter_check(&task, filter, app_trace(app), app->workshop.stock.traces[!app->side],
                               &prompt->error_offset) &&
                  (finished || !has_unfinished_word(app, filter))))
        memcpy(app->filters.typed, prompt->text, sizeof prompt->text);
    snprintf(prompt->error, sizeof prompt->error, "%.250s", task.error.message);
    filter_free(filter);
}

static bool cancel_running_filter(struct app *app)
{
    const struct product *in_hand = app->workshop.in_hand;
    if (!in_hand || in_hand->request.stage != STAGE_SELECTION || !in_hand->request.filter ||
        app->workshop.finished || strcmp(app->filters.typed, app->applied_filters.typed) == 0)
        return false;
    app->filters = app->applied_filters;
    app_notice(app, "filter cancelled");
    return true;
}

static void handle_prompt_key(struct app *app, int key)
{
    if (key == K_ESCAPE)
        cancel_running_filter(app);
    if (key == K_ENTER)
        apply_prompt(app, true);
    if (key == K_ESCAPE || (key == K_ENTER && !*app->prompt.error))
        app->prompt.open = false;
    else if (key == K_UP || key == K_DOWN || key == K_PAGE_UP || key == K_PAGE_DOWN)
        app->view->act(app, action_for(key));
    else if (prompt_edit(&app->prompt, key))
        apply_prompt(app, false);
}

void app_handle(struct app *app, struct event event)
{
    app->quitting |= event.kind == EVENT_QUIT;
    if (event.kind != EVENT_KEY)
        return;
    *app->notice = '\0';
    enum action action = action_for(event.key);
    if (event.key == K_WHEEL_UP || event.key == K_WHEEL_DOWN) {
        for (int i = 0; i < WHEEL_LINES; i++)
            app->view->act(app, event.key == K_WHEEL_UP ? ACT_UP : ACT_DOWN);
    } else if (app->prompt.open) {
        handle_prompt_key(app, event.key);
    } else if (action != ACT_QUIT && cancel_running_filter(app)) {
        return;
    } else if (event.key == K_CLICK && app->view->click) {
        app->view->click(app, event.x, event.y);
    } else if (action != ACT_NONE && !app->view->act(app, action)) {
        app_act(app, action);
    }
}

void scroll_click(struct app *app, struct scroll *scroll, struct rect lines, int x, int y, uint64_t count)
{
    uint64_t line = scroll->top + (uint64_t)(y - lines.y);
    if (!rect_holds(lines, x, y) || line >= count)
        return;
    bool again = line == scroll->line;
    scroll->line = line;
    app->view->act(app, again ? ACT_DRILL : ACT_NONE);
}
