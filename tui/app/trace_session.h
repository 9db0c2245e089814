/* What the views of one or two traces share: the filter, what is in focus, and the background jobs. Because
 * these live here, they survive a change of view. */
#pragma once

#include "trace/base/path.h"
#include "tui/app/live.h"
#include "tui/app/stepping_state.h"
#include "tui/jobs/diff_jobs.h"
#include "tui/jobs/dispatch_jobs.h"
#include "tui/widgets/scroll.h"

enum { ALL_DISPATCHES = -1 };

/* An entry must pass all of these, and any filter on the stack of views. */
struct filters {
    char typed[MAX_PROMPT_BYTES];
    bool asserts_only;
    long dispatch;
};

/* The entry in focus, in terms that hold in another run too: see focus.h. */
struct bookmark {
    bool is_set;
    uint32_t dispatch;
    struct geometry geometry;
    uint64_t thread;
    char tag[256];
    uint32_t iter, location;

    /* A run that is not all there yet may lack the entry. While this one has the focus in its place, the
     * bookmark stays as it is. Otherwise NO_POSITION. */
    uint32_t stand_in;
};

/* The finding in focus, in such terms: see findings.h. */
struct finding_mark {
    struct brief name, tag;
    uint32_t line;
};

/* The cursor in the diff's list of differences. */
struct difference_cursor {
    struct scroll scroll;
    bool is_placed;      /* otherwise it goes to the thread in focus, once the diff is ready */
    uint64_t filter_key; /* that it was placed under */
    bool leads;          /* the explorer opened on the diff, so the focus goes to the cursor instead */
};

/* A file that the view on show is being written to: see saving.h. */
struct saving {
    bool is_active;
    char path[MAX_PROMPT_BYTES];
    char confirmed[MAX_PROMPT_BYTES]; /* a file of which the user has been told that it exists */
};

/* What the options of B's feed point to, once the user has changed them. Two take turns, since the one before
 * is still needed if the change fails. */
struct chosen_names {
    struct brief binding, layout;
};

struct trace_session {
    struct app *app;
    struct worker worker;
    enum side side;         /* the trace on show; B if there is only one */
    bool wants_other_side;  /* as soon as its index is ready */
    unsigned trace_changes; /* how often the one on show has changed, for views that remember a place in it */
    struct recording *recording; /* NULL unless B is one of its bindings, or blank in place of one */
    struct live live;
    struct stepping stepping;
    uint32_t warp_width; /* from --warp, or 0 */
    struct chosen_names names[2];
    struct saving saving;
    struct path source_folder;     /* where a source has been found; may be "" */
    char banner[MAX_NOTICE_BYTES]; /* a standing remark on where the trace came from; may be "" */

    struct filters filters;
    struct filters applied_filters; /* the latest whose selection is ready, to go back to on a cancel */
    char filter_before_word[MAX_PROMPT_BYTES]; /* what was typed before the word that is being typed */
    struct text filter_text;                   /* all the filters as one, made afresh before each frame */

    bool focus_is_chosen;         /* until then, the first finding gets the focus as soon as it is known */
    uint32_t focus;               /* the position of an entry, or NO_POSITION */
    char *tag;                    /* may be NULL */
    uint32_t focus_before_filter; /* as it was when the filter line was opened */
    struct bookmark bookmark;
    size_t finding;       /* see findings.h */
    bool finding_is_lost; /* that number is of another trace */
    struct finding_mark finding_mark;
    struct difference_cursor differences;
    uint32_t listed_dispatch; /* the number of the one that the list of dispatches is on */
};

/* The caller then gives the worker its traces, which session_free() frees. */
void session_init(struct trace_session *session, struct app *app);
void session_free(struct trace_session *session);

static inline struct trace *session_trace(const struct trace_session *session)
{
    return session->worker.traces[session->side];
}

static inline bool session_has_two_traces(const struct trace_session *session)
{
    return session->worker.traces[SIDE_A] != NULL;
}

/* Whether the view on screen is about the diff. */
static inline bool session_compares(const struct trace_session *session)
{
    return app_top(session->app)->type->compares;
}

/* If there is only one trace, says so in a notice and returns false. */
bool session_require_two_traces(struct trace_session *session);

/* Likewise, if the index is not ready. */
bool session_require_index(struct trace_session *session);

/* Whether there is a trace on show, and not only a stand-in for one. */
static inline bool session_has_trace(const struct trace_session *session)
{
    return !trace_is_blank(session_trace(session));
}

/* The dispatch that the view shows, or else that of the filter or the focus. The trace must have one. */
const struct dispatch *session_dispatch(const struct trace_session *session);

/* ---- The filter ---- */

void session_compose_filter(struct trace_session *session);
void session_clear_filters(struct trace_session *session);

/* The filter in force, or NULL. */
static inline const char *session_filter(const struct trace_session *session)
{
    return session->filter_text.length ? session->filter_text.bytes : NULL;
}

/* A hash of it, for noticing that it has changed. */
uint64_t session_filter_key(const struct trace_session *session);

/* Whether the latest selection has an entry. Until there is one, all entries pass. */
bool session_selects(const struct trace_session *session, uint32_t position);

/* Opens the table on what a further filter selects, at `position` unless that is NO_POSITION. Frees the text.
 */
void session_drill(struct trace_session *session, struct text *filter, uint32_t position);

/* ---- Jobs ---- */

/* A key for the trace on show, under the filter in force. */
struct job_key session_key(const struct trace_session *session);

/* The latest job of a type, if it was for the trace on show. It may have had an earlier filter. */
const struct background_job *session_latest(const struct trace_session *session, const struct job_type *type);

/* The result of that job, or NULL. The second also requires that it was for the tag in focus. */
const void *session_result(const struct trace_session *session, const struct job_type *type);
const void *session_result_for_tag(const struct trace_session *session, const struct job_type *type);

/* The same, if it was for these settings. */
const void *session_result_for(const struct trace_session *session, const struct job_type *type,
                               const void *settings);

/* The index and the summary of the trace on show; NULL until they are ready. */
static inline const struct indexed_trace *session_indexed(const struct trace_session *session)
{
    return indexed_side(&session->worker, session->side);
}

/* For views, which are open only once it is ready. */
static inline const struct index *session_index(const struct trace_session *session)
{
    assert(session_indexed(session));
    return &session_indexed(session)->index;
}

/* Says why a view is empty, unless a job that may yet fill it is running. */
void session_draw_empty(const struct trace_session *session, struct canvas *canvas, struct rect area,
                        const char *why);

/* ---- The focus ---- */

/* Returns false if no entry is in focus. */
bool session_focused_entry(const struct trace_session *session, struct entry *entry);

/* Likewise, for its line of source. */
bool session_focused_line(const struct trace_session *session, struct source_line *line);

/* The row of the entry in focus, or 0. The index must be ready. */
uint32_t session_focused_row(const struct trace_session *session);

/* Puts an entry and its tag in focus. */
void session_focus_on(struct trace_session *session, uint32_t position);

/* Moves the focus to where the user has pointed, unless that is NO_POSITION. The tag stays. */
void session_choose_entry(struct trace_session *session, uint32_t position);

/* Shows all of the thread that logged an entry. */
void session_open_thread(struct trace_session *session, uint32_t position);

void session_set_tag(struct trace_session *session, const char *name);

/* The figures of the tag in focus, or NULL. The index must be ready, as for the next two. */
const struct tag_summary *session_tag(const struct trace_session *session);

/* The next or the previous tag that a view accepts, or NULL. */
const char *session_next_tag(const struct trace_session *session, const struct view_type *type, bool forward);

/* Keeps the tag in focus if the view accepts it, and otherwise moves to one that it does. */
void session_suit_tag(struct trace_session *session, const struct view_type *type);
