/* The explorer's shell: the stack of views, the prompt, and the loop that draws a frame and handles a key.
 *
 * The view on top of the stack is the one on screen, and Esc takes it off. The shell knows nothing of traces
 * or profiles. It leaves the header, and the keys that their views share, to a struct mode. */
#pragma once

#include "trace/report/printer.h"
#include "tui/app/view.h"
#include "tui/widgets/completion.h"

/* What differs between exploring traces and exploring profiles. All but the first three may be NULL. */
struct mode {
    int (*header_height)(const struct app *app);
    void (*draw_header)(const struct app *app, struct canvas *canvas, struct rect area);
    void (*print_help)(struct printer *printer);

    /* Asks for jobs, before each frame. Returns whether one is running, so that its progress must be shown.
     */
    bool (*ask)(struct app *app);

    /* Called a few times a second, even while nothing happens. Returns whether a new frame is due. */
    bool (*poll)(struct app *app);

    /* Lets go of any file that is no longer what was opened, and returns whether there was one. */
    bool (*drop_stale_files)(struct app *app);

    /* Appends the end of the breadcrumb, after the views. */
    void (*locate)(const struct app *app, struct text *out);

    /* Appends what y copies in a view that does not say. */
    void (*copy)(const struct app *app, struct text *out);

    /* The action that a click in the header stands for, or ACT_NONE. */
    enum action (*click_header)(const struct app *app, int x, int y);

    /* Takes the actions that the view has left. */
    void (*act)(struct app *app, enum action action);

    /* Cancels slow work that the user is waiting for. Returns whether there was any; the key then does no
     * more. */
    bool (*interrupt)(struct app *app);
};

/* What a prompt is for. */
struct prompt_use {
    const char *label; /* before the text */
    const char *help;  /* in the hint bar */

    /* Called after each edit, and with `finished` on Enter or Esc. It applies the text, or sets the prompt's
     * error. */
    void (*apply)(void *context, struct prompt *prompt, bool finished);

    /* Offers every word that Tab may complete to. It may be NULL. */
    void (*complete)(void *context, struct completion *completion);

    bool waits_for_enter; /* only that applies it, and Esc cancels */
    bool has_history;     /* which Up and Down go through; otherwise they move the view */
};

/* A text that a prompt was closed with. */
struct past_text {
    const struct prompt_use *use;
    char *text;
};

struct open_view {
    struct view *view;
    char *filter; /* narrows this view and those above it, as after drilling into a cell; may be NULL */
};

enum { MAX_NOTICE_BYTES = 512 };

/* Set the first five, and zero the rest. */
struct app {
    struct task *task;                         /* its failure ends the explorer */
    const struct view_type *const *view_types; /* by enum view_id */
    const struct mode *mode;
    struct trace_session *session;
    struct profile_session *profiles;

    struct view *views[VIEW_COUNT]; /* NULL until first opened */
    LIST(struct open_view) stack;   /* the first is never taken off */
    bool is_reopening;              /* see app_reopen_views() */
    struct rect body;               /* the room for the view */

    struct prompt prompt;
    const struct prompt_use *prompt_use; /* NULL while no prompt is open */
    void *prompt_context;
    char text_before_prompt[MAX_PROMPT_BYTES]; /* what a cancel goes back to */
    char draft[MAX_PROMPT_BYTES];              /* what was being typed before the history was entered */
    LIST(struct past_text) history;            /* oldest first */
    size_t place_in_history;                   /* its count while the draft is on show */
    struct completion completion;

    char notice[MAX_NOTICE_BYTES]; /* in place of the hints, until the next key */
    bool mouse_is_off;
    bool quitting;
};

/* Runs until the user quits or the task fails. The terminal and at least one view must be open. */
void app_run(struct app *app);
void app_free(struct app *app);

/* Does what a key with this action does. */
void app_act(struct app *app, enum action action);

void app_notice(struct app *app, const char *format, ...) PRINTF_LIKE(2, 3);

/* What the breadcrumb calls a view. */
const char *view_title(const struct view *view);

/* ---- app_prompt.c ---- */

void app_open_prompt(struct app *app, const struct prompt_use *use, void *context, const char *text);

void app_handle_prompt_key(struct app *app, int key);

/* Draws the open prompt with the pen, and any error or choice of words on `line_below`. */
void app_draw_prompt(const struct app *app, struct pen *pen, struct rect line_below);

/* ---- app_hints.c ---- */

/* Draws the breadcrumb and the hints, or the notice, on the line below the body. A long notice lies over the
 * end of the body. */
void app_draw_hint_bar(const struct app *app, struct canvas *canvas);

/* ---- The stack ---- */

static inline struct view *app_top(const struct app *app)
{
    assert(app->stack.count > 0);
    return LIST_LAST(&app->stack)->view;
}

/* Returns false if the view refused. */
bool app_open(struct app *app, enum view_id id);

/* The same, but on top of the view on show, whatever kind of view it is. */
bool app_push(struct app *app, enum view_id id);

/* Opens a view on top, narrowed by a further filter until it is closed. */
void app_open_narrowed(struct app *app, enum view_id id, const char *filter);

/* Opens a view, or closes it if it is the one on screen. */
void app_toggle(struct app *app, enum view_id id);

/* Has each open view take up the focus afresh. One that refuses is closed, with those above it. */
void app_reopen_views(struct app *app);

void app_back(struct app *app);

/* Goes back to where the view was last opened, or else to the first view. */
void app_back_to(struct app *app, enum view_id id);

/* Goes back to the first view. */
void app_back_to_first(struct app *app);

/* Drops the filters of app_open_narrowed(), and with them the way back to the views that made them. */
void app_drop_narrowing(struct app *app);
