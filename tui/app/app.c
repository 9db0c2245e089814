/* The stack of views, the routing of input, and the main loop.
 *
 * A key becomes an action, which goes to the first of these that takes it: the prompt, if one is open; the
 * view on top; the shell; the mode. */
#include "tui/app/app.h"

#include "tui/core/clipboard.h"

enum {
    PROGRESS_MILLISECONDS = 100, /* between frames, while a job runs */
    POLL_MILLISECONDS = 100,
    KEYS_PER_FRAME = 256,
    WHEEL_LINES = 3,
    LEAST_WIDTH = 30,
    LEAST_HEIGHT = 8
};

void app_notice(struct app *app, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(app->notice, sizeof app->notice, format, arguments);
    va_end(arguments);
}

const char *view_title(const struct view *view)
{
#define VIEW_TITLE(name, type, title, key, help) [VIEW_##name] = (title),
    static const char *const titles[VIEW_COUNT] = {FOR_EACH_VIEW(VIEW_TITLE)};
    return titles[view->id];
}

/* ---- The stack ---- */

/* Creates the view if it has never been opened. NULL if memory runs out. */
static struct view *view_with_id(struct app *app, enum view_id id)
{
    if (app->views[id])
        return app->views[id];
    const struct view_type *type = app->view_types[id];
    assert(type->size >= sizeof(struct view) && type->draw && type->act);
    struct view *view = allocate(app->task, 1, type->size);
    if (!view)
        return NULL;
    *view =
        (struct view){.id = id, .type = type, .app = app, .session = app->session, .profiles = app->profiles};
    if (type->create)
        type->create(view);
    app->views[id] = view;
    return view;
}

static void pop(struct app *app)
{
    free(LIST_LAST(&app->stack)->filter);
    app->stack.count--;
}

void app_back(struct app *app)
{
    if (app->stack.count > 1)
        pop(app);
}

void app_back_to(struct app *app, enum view_id id)
{
    while (app->stack.count > 1 && app_top(app) != app->views[id])
        pop(app);
}

void app_back_to_first(struct app *app)
{
    while (app->stack.count > 1)
        pop(app);
}

static bool open_view(struct app *app, enum view_id id, bool on_top)
{
    struct view *view = view_with_id(app, id);
    if (!view || (view->type->open && !view->type->open(view)))
        return false;
    if (!on_top)
        app_back_to_first(app);
    return LIST_PUSH(app->task, &app->stack, (struct open_view){.view = view});
}

bool app_open(struct app *app, enum view_id id)
{
    return open_view(app, id, app->view_types[id]->opens_on_top);
}

bool app_push(struct app *app, enum view_id id)
{
    return open_view(app, id, true);
}

void app_open_narrowed(struct app *app, enum view_id id, const char *filter)
{
    assert(app->view_types[id]->opens_on_top);
    if (app_open(app, id))
        LIST_LAST(&app->stack)->filter = copy_string(app->task, filter);
}

/* While a view opens, the one that it was opened from must be the top one. */
void app_reopen_views(struct app *app)
{
    size_t count = app->stack.count;
    size_t kept = 0;
    app->is_reopening = true;
    for (; kept < count; kept++) {
        struct view *view = app->stack.items[kept].view;
        app->stack.count = MAX(kept, 1);
        if (view->type->follow_focus)
            view->type->follow_focus(view);
        else if (view->type->open && !view->type->open(view))
            break;
    }
    app->is_reopening = false;
    app->stack.count = count;
    while (app->stack.count > MAX(kept, 1))
        pop(app);
}

void app_toggle(struct app *app, enum view_id id)
{
    if (app_top(app) == app->views[id])
        app_back(app);
    else
        app_open(app, id);
}

void app_drop_narrowing(struct app *app)
{
    /* The last narrowed view becomes the first of the stack. */
    struct open_view *stack = app->stack.items;
    size_t narrowed = app->stack.count - 1;
    while (narrowed > 0 && !stack[narrowed].filter)
        narrowed--;
    for (size_t i = 0; i <= narrowed; i++) {
        free(stack[i].filter);
        stack[i].filter = NULL;
    }
    app->stack.count -= narrowed;
    memmove(stack, stack + narrowed, app->stack.count * sizeof *stack);
}

void app_free(struct app *app)
{
    while (app->stack.count)
        pop(app);
    free(app->stack.items);
    for (size_t i = 0; i < app->history.count; i++)
        free(app->history.items[i].text);
    free(app->history.items);
    completion_free(&app->completion);
    for (size_t i = 0; i < VIEW_COUNT; i++) {
        struct view *view = app->views[i];
        if (view && view->type->destroy)
            view->type->destroy(view);
        free(view);
    }
}

/* ---- Input ---- */

static bool act_in_view(struct app *app, enum action action)
{
    struct view *view = app_top(app);
    return view->type->act(view, action);
}

static void copy_from_view(struct app *app)
{
    struct view *view = app_top(app);
    struct text text = {0};
    if (view->type->copy)
        view->type->copy(view, &text);
    else if (app->mode->copy)
        app->mode->copy(app, &text);

    size_t first_line = strcspn(text_string(&text), "\n");
    if (text.length == 0)
        app_notice(app, "there is nothing to copy here");
    else if (!copy_to_clipboard(text.bytes))
        app_notice(app, "that is more than a terminal's clipboard takes; X saves it to a file");
    else
        app_notice(app, "copied: %.*s%s", (int)first_line, text.bytes,
                   first_line + 1 < text.length ? " ..." : "");
    text_free(&text);
}

void app_act(struct app *app, enum action action)
{
    if (act_in_view(app, action))
        return;
    switch (action) {
    case ACT_QUIT: app->quitting = true; break;
    case ACT_BACK: app_back(app); break;
    case ACT_SHOW_HELP: app_open(app, VIEW_HELP); break;
    case ACT_COPY: copy_from_view(app); break;
    case ACT_MOUSE:
        app->mouse_is_off = !app->mouse_is_off;
        app_notice(app, app->mouse_is_off ? "mouse off: text can be selected and copied" : "mouse on");
        break;
    default:
        if (app->mode->act)
            app->mode->act(app, action);
    }
}

static bool interrupt(struct app *app)
{
    return app->mode->interrupt && app->mode->interrupt(app);
}

static void handle_key(struct app *app, struct event event)
{
    *app->notice = '\0';
    if (event.key == K_WHEEL_UP || event.key == K_WHEEL_DOWN) {
        if (!app->prompt_use && interrupt(app))
            return;
        for (int i = 0; i < WHEEL_LINES; i++)
            act_in_view(app, event.key == K_WHEEL_UP ? ACT_UP : ACT_DOWN);
        return;
    }
    if (app->prompt_use) {
        app_handle_prompt_key(app, event.key);
        return;
    }

    enum action action = action_for(event.key);
    if (action != ACT_QUIT && interrupt(app))
        return;
    struct view *view = app_top(app);
    if (event.key == K_CLICK && event.y < app->body.y && app->mode->click_header)
        action = app->mode->click_header(app, event.x, event.y);
    if (event.key == K_CLICK && event.y >= app->body.y && view->type->click)
        view->type->click(view, event.x, event.y);
    else if (action != ACT_NONE)
        app_act(app, action);
}

/* ---- Drawing ---- */

struct frame {
    struct rect header, body;
};

static struct frame divide_screen(const struct app *app, const struct canvas *canvas)
{
    struct frame frame = {.body = {.width = canvas->width, .height = canvas->height}};
    frame.header = take_top(&frame.body, app->mode->header_height(app));
    take_bottom(&frame.body, 1); /* for the hint bar */
    return frame;
}

static void draw_frame(struct app *app, struct canvas *canvas)
{
    if (canvas->width < LEAST_WIDTH || canvas->height < LEAST_HEIGHT) {
        struct pen pen = pen_at(canvas, (struct rect){.width = canvas->width, .height = canvas->height}, 0);
        pen_text(&pen, ROLE_PLAIN, brief("too small: needs %dx%d", LEAST_WIDTH, LEAST_HEIGHT).text);
        return;
    }
    struct frame frame = divide_screen(app, canvas);
    app->body = frame.body;
    struct view *view = app_top(app);
    view->type->draw(view, canvas);

    /* The header comes after the view, since a prompt's error lies over the body, so that nothing jumps. */
    app->mode->draw_header(app, canvas, frame.header);
    app_draw_hint_bar(app, canvas);
}

/* ---- The loop ---- */

/* Returns whether a job is running. */
static bool make_frame(struct app *app, struct canvas *canvas)
{
    term_begin_frame(canvas);
    term_use_mouse(!app->mouse_is_off);

    /* What a view asks for depends on its size, and a result can change the header's height in turn. */
    app->body = divide_screen(app, canvas).body;
    bool is_busy = app->mode->ask && app->mode->ask(app);
    draw_frame(app, canvas);
    return is_busy;
}

static bool drop_stale_files(struct app *app)
{
    return app->mode->drop_stale_files && app->mode->drop_stale_files(app);
}

static bool has_news(struct app *app)
{
    return app->mode->poll && app->mode->poll(app);
}

static struct event wait_for_event(struct app *app, bool is_busy)
{
    if (!app->mode->poll)
        return term_next_event(is_busy ? PROGRESS_MILLISECONDS : -1);
    for (;;) {
        struct event event = term_next_event(is_busy ? PROGRESS_MILLISECONDS : POLL_MILLISECONDS);
        if (has_news(app) || is_busy || event.kind != EVENT_NONE)
            return event;
    }
}

/* The files are checked before anything reads them, and again before what was read is shown. */
void app_run(struct app *app)
{
    struct canvas canvas = {0};
    int frames_unshown = 0;
    while (!app->quitting && task_running(app->task)) {
        bool is_busy = make_frame(app, &canvas);
        if (drop_stale_files(app) || app->quitting || !task_running(app->task))
            continue;

        /* Keys that are already waiting are handled before a frame is sent, so that a held key never lags. */
        struct event event = {.kind = EVENT_NONE};
        if (frames_unshown++ < KEYS_PER_FRAME)
            event = term_next_event(0);
        if (event.kind == EVENT_NONE) {
            term_show(&canvas);
            frames_unshown = 0;
            event = wait_for_event(app, is_busy);
        }

        if (event.kind == EVENT_QUIT)
            break;
        if (!drop_stale_files(app) && event.kind == EVENT_KEY)
            handle_key(app, event);
    }
    canvas_free(&canvas);
}
