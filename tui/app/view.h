/* What a view is: one way of showing a trace or a profile, which fills the screen between the header and the
 * hint bar. Each is a file in tui/views/ that defines a struct view_type, with a row in tui/core/view_list.h.
 *
 * A view keeps its state in a struct of its own, whose first member is a struct view. That is made when the
 * view first opens and lasts until the explorer ends, so a view that is closed and opened again is as it was
 * left. */
#pragma once

#include "tui/core/keys.h"

struct app;
struct dispatch;
struct profile_session;
struct slice;
struct source_line;
struct tag_summary;
struct tensor;
struct trace_session;

struct view {
    enum view_id id;
    const struct view_type *type;
    struct app *app;

    /* What is being explored. One of them is NULL. */
    struct trace_session *session;
    struct profile_session *profiles;
};

/* A key, and what it does, in the hint bar. Those that come first are the last to be left out. */
struct hint {
    enum action action;
    const char *text;
    bool (*applies)(const struct view *view); /* NULL if it always does */
};

enum { MAX_HINTS = 12 };

/* Only `size`, `draw` and `act` are required. */
struct view_type {
    /* ---- Its life ---- */

    size_t size;                        /* of its state, which starts as all zeros */
    void (*create)(struct view *view);  /* sets up what zeros do not */
    void (*destroy)(struct view *view); /* frees what the state holds */

    /* Called each time that it is about to be shown, but not when the user comes back to it. It may refuse,
     * and then says why in a notice. */
    bool (*open)(struct view *view);

    /* Esc then leads back to the view that it was opened from. Otherwise it takes the place of all views but
     * the first, and Esc leads to that. */
    bool opens_on_top;

    /* ---- Each frame ---- */

    /* Asks for the jobs that it needs. The trace is indexed by then and, unless the view compares, filtered.
     */
    void (*ask)(struct view *view);

    /* Draws into app->body whatever is ready. */
    void (*draw)(struct view *view, struct canvas *canvas);

    /* ---- Input ---- */

    /* Returns false to leave the action to the keys that all views share. */
    bool (*act)(struct view *view, enum action action);
    void (*click)(struct view *view, int x, int y);
    struct hint hints[MAX_HINTS];

    /* ---- Telling what it shows ---- */

    /* Appends the few words that follow its title in the breadcrumb. */
    void (*locate)(const struct view *view, struct text *out);

    /* Appends what y copies. Without it, that is the entry in focus. */
    void (*copy)(struct view *view, struct text *out);

    /* Writes all that it lists as CSV. It runs as a job, after those of `ask`, and must change nothing. */
    void (*write_csv)(const struct view *view, struct printer *printer);

    /* The tensor and the slice that go into a .npy, or NULL. Without it, all of the tag in focus goes. */
    const struct tensor *(*tensor)(const struct view *view, struct slice *slice);

    /* Sets the line that E opens, and returns whether there is one. Without it, that is the focus's. */
    bool (*line_to_edit)(struct view *view, struct source_line *line);

    /* ---- What the shared keys and the header need to know of a view of traces ---- */

    bool compares;        /* it is about the diff of two traces, and not about the one on show */
    bool opens_unindexed; /* its key works before the index is ready */
    bool ignores_filter;  /* it shows the same whatever the filter is, and the header says so */
    bool lists_entries;   /* it can show the asserts alone; other views give way to the table for that */
    bool one_dispatch;    /* it shows one dispatch at a time, so [ and ] do not stop at "all" */

    /* Called when a shared key has moved the focus. A view without it gives way to the table. When the trace
     * on show is replaced, this is called, or else `open`, and must drop any pointer into the old one. */
    void (*follow_focus)(struct view *view);

    /* The dispatch on show, or NULL to go by the filter and the focus. */
    const struct dispatch *(*dispatch)(const struct view *view);

    /* Whether Tab should stop at a tag. By default it stops at those with entries. */
    bool (*accepts_tag)(const struct tag_summary *tag);
};
