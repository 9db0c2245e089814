/* The shell's prompt: closing and cancelling it, its history, and completion. Plain editing is the widget's.
 */
#include "tui/app/app.h"

enum { MAX_HISTORY = 200 };

void app_open_prompt(struct app *app, const struct prompt_use *use, void *context, const char *text)
{
    prompt_reset(&app->prompt, text);
    app->prompt_use = use;
    app->prompt_context = context;
    app->place_in_history = app->history.count;
    snprintf(app->text_before_prompt, sizeof app->text_before_prompt, "%s", app->prompt.text);
}

static void apply_edit(struct app *app)
{
    if (app->prompt_use->waits_for_enter)
        *app->prompt.error = '\0';
    else
        app->prompt_use->apply(app->prompt_context, &app->prompt, false);
}

/* ---- History ---- */

static void forget(struct app *app, size_t at)
{
    struct past_text *items = app->history.items;
    free(items[at].text);
    app->history.count--;
    memmove(items + at, items + at + 1, (app->history.count - at) * sizeof *items);
}

/* A text that is there already moves to the end. */
static void remember(struct app *app, const char *text)
{
    if (!app->prompt_use->has_history || !*text)
        return;
    for (size_t i = app->history.count; i > 0; i--)
        if (app->history.items[i - 1].use == app->prompt_use &&
            strcmp(app->history.items[i - 1].text, text) == 0)
            forget(app, i - 1);
    if (app->history.count == MAX_HISTORY)
        forget(app, 0);

    struct task task = {0};
    struct past_text past = {.use = app->prompt_use, .text = copy_string(&task, text)};
    if (past.text && !LIST_PUSH(&task, &app->history, past))
        free(past.text);
}

/* The prompt opens on the text in force, so to recall that again would look like nothing. */
static bool is_worth_recalling(const struct app *app, size_t at)
{
    const struct past_text *past = &app->history.items[at];
    return past->use == app->prompt_use && strcmp(past->text, app->draft) != 0;
}

static void step_history(struct app *app, bool is_older)
{
    size_t count = app->history.count;
    size_t at = app->place_in_history;
    if (at == count)
        snprintf(app->draft, sizeof app->draft, "%s", app->prompt.text);
    do {
        if (at == (is_older ? 0 : count))
            return;
        at = is_older ? at - 1 : at + 1;
    } while (at < count && !is_worth_recalling(app, at));

    app->place_in_history = at;
    prompt_reset(&app->prompt, at == count ? app->draft : app->history.items[at].text);
    apply_edit(app);
}

/* ---- Closing ---- */

static void finish(struct app *app)
{
    const struct prompt_use *use = app->prompt_use;
    *app->prompt.error = '\0';
    use->apply(app->prompt_context, &app->prompt, true);
    if (*app->prompt.error || app->prompt_use != use)
        return;
    remember(app, app->prompt.text);
    app->prompt_use = NULL;
}

static void cancel(struct app *app)
{
    if (!app->prompt_use->waits_for_enter) {
        prompt_reset(&app->prompt, app->text_before_prompt);
        app->prompt_use->apply(app->prompt_context, &app->prompt, true);
    }
    app->prompt_use = NULL;
}

/* What has been applied stays. */
static void leave(struct app *app)
{
    bool was_interrupted = app->mode->interrupt && app->mode->interrupt(app);
    if (!was_interrupted && !app->prompt_use->waits_for_enter)
        finish(app);
    app->prompt_use = NULL;
}

/* ---- Keys ---- */

static void complete(struct app *app, bool forward)
{
    if (!app->prompt_use->complete)
        return;
    if (app->completion.choices.count == 0) {
        completion_begin(&app->completion, &app->prompt);
        app->prompt_use->complete(app->prompt_context, &app->completion);
    }
    completion_step(&app->completion, &app->prompt, forward);
    apply_edit(app);
}

static void move_view(struct app *app, int key)
{
    struct view *view = app_top(app);
    view->type->act(view, action_for(key));
}

void app_handle_prompt_key(struct app *app, int key)
{
    if (key != K_TAB && key != K_BACK_TAB)
        completion_free(&app->completion);
    switch (key) {
    case K_ENTER: finish(app); break;
    case K_ESCAPE: leave(app); break;
    case CONTROL('G'): cancel(app); break;
    case K_TAB:
    case K_BACK_TAB: complete(app, key == K_TAB); break;
    case K_UP:
    case K_DOWN:
        if (app->prompt_use->has_history)
            step_history(app, key == K_UP);
        else
            move_view(app, key);
        break;
    case K_PAGE_UP:
    case K_PAGE_DOWN: move_view(app, key); break;
    default:
        if (prompt_edit(&app->prompt, key))
            apply_edit(app);
    }
}

void app_draw_prompt(const struct app *app, struct pen *pen, struct rect line_below)
{
    pen_text(pen, ROLE_ACCENT, brief(" %s: ", app->prompt_use->label).text);
    prompt_draw(&app->prompt, pen, line_below);
    if (app->completion.choices.count > 1)
        completion_draw(&app->completion, pen_at(pen->canvas, line_below, 0));
}
