/* Keeps the filter and the focus that the views of a trace share, and finds the jobs' results for them. */
#include "tui/app/trace_session.h"

#include "tui/widgets/layout.h"

void session_init(struct trace_session *session, struct app *app)
{
    *session = (struct trace_session){
        .app = app,
        .worker.wake = term_wake,
        .live.loader.wake = term_wake,
        .side = SIDE_B,
        .filters.dispatch = ALL_DISPATCHES,
        .applied_filters.dispatch = ALL_DISPATCHES,
        .focus = NO_POSITION,
    };
}

void session_free(struct trace_session *session)
{
    worker_free(&session->worker);
    worker_free(&session->live.loader);
    command_free(&session->live.command);
    term_watch_files(NULL, NULL);
    for (enum side side = SIDE_A; side <= SIDE_B; side++) {
        trace_free(session->worker.traces[side]);
        feed_stop(&session->live.feeds[side]);
    }
    loaded_free(&(struct loaded){.recording = session->recording});
    text_free(&session->filter_text);
    free(session->tag);
}

bool session_require_two_traces(struct trace_session *session)
{
    if (!session_has_two_traces(session) && session->recording)
        app_notice(session->app, "this needs two runs of one binding: open it, and then record again");
    else if (!session_has_two_traces(session))
        app_notice(session->app, "this needs two traces: run the kernel again, or gputrace-tui A B");
    return session_has_two_traces(session);
}

bool session_require_index(struct trace_session *session)
{
    if (!session_indexed(session))
        app_notice(session->app, "that needs the index, which is not ready");
    return session_indexed(session) != NULL;
}

const struct dispatch *session_dispatch(const struct trace_session *session)
{
    const struct trace *trace = session_trace(session);
    const struct view *view = app_top(session->app);
    assert(trace->dispatches.count > 0);
    const struct dispatch *shown = view->type->dispatch ? view->type->dispatch(view) : NULL;
    if (shown)
        return shown;
    if (session->filters.dispatch != ALL_DISPATCHES)
        return &trace->dispatches.items[session->filters.dispatch];
    if (session->focus != NO_POSITION)
        return dispatch_at(trace, session->focus);
    return &trace->dispatches.items[0];
}

/* ---- The filter ---- */

/* Joins one more filter on with &&. It may be NULL or blank. */
static void add_filter(struct text *text, const char *filter)
{
    if (!filter || !filter[strspn(filter, " ")])
        return;
    if (text->length)
        text_add(text, " && ");
    if (filter_needs_brackets(filter))
        text_format(text, "(%s)", filter);
    else
        text_add(text, filter);
}

void session_compose_filter(struct trace_session *session)
{
    const struct filters *filters = &session->filters;
    struct text *text = &session->filter_text;
    text_clear(text);
    add_filter(text, filters->typed);
    for (size_t i = 0; i < session->app->stack.count; i++)
        add_filter(text, session->app->stack.items[i].filter);
    if (filters->asserts_only)
        add_filter(text, "kind == assert");

    /* Each side numbers its own dispatches, so one number cannot filter a diff. */
    if (filters->dispatch != ALL_DISPATCHES && !session_compares(session))
        add_filter(text, brief("dispatch == %ld", filters->dispatch).text);
}

void session_clear_filters(struct trace_session *session)
{
    session->filters = (struct filters){.dispatch = ALL_DISPATCHES};
    app_drop_narrowing(session->app);
}

uint64_t session_filter_key(const struct trace_session *session)
{
    return string_key(text_string(&session->filter_text));
}

bool session_selects(const struct trace_session *session, uint32_t position)
{
    const struct selected_entries *selected = session_result(session, &selection_job);
    return !selected || !selected->matches.selection || bit_test(selected->matches.selection, position);
}

void session_drill(struct trace_session *session, struct text *filter, uint32_t position)
{
    session->focus = position;
    app_open_narrowed(session->app, VIEW_TABLE, text_string(filter));
    text_free(filter);
}

/* ---- Jobs ---- */

struct job_key session_key(const struct trace_session *session)
{
    return (struct job_key){
        .side = session->side, .filter = session_filter(session), .focus = session->focus};
}

const struct background_job *session_latest(const struct trace_session *session, const struct job_type *type)
{
    const struct background_job *job = worker_latest(&session->worker, type);
    return job && job->key.side == session->side ? job : NULL;
}

const void *session_result(const struct trace_session *session, const struct job_type *type)
{
    const struct background_job *job = session_latest(session, type);
    return job ? job->result : NULL;
}

const void *session_result_for_tag(const struct trace_session *session, const struct job_type *type)
{
    const struct background_job *job = session_latest(session, type);
    return job && same_string(job->key.tag, session->tag) ? job->result : NULL;
}

const void *session_result_for(const struct trace_session *session, const struct job_type *type,
                               const void *settings)
{
    const struct background_job *job = session_latest(session, type);
    return job && memcmp(job->key.settings, settings, type->settings_size) == 0 ? job->result : NULL;
}

void session_draw_empty(const struct trace_session *session, struct canvas *canvas, struct rect area,
                        const char *why)
{
    if (!worker_is_busy(&session->worker))
        draw_message(canvas, area, why);
}

/* ---- The focus ---- */

bool session_focused_entry(const struct trace_session *session, struct entry *entry)
{
    if (session->focus == NO_POSITION)
        return false;
    *entry = entry_at(session_trace(session), session->focus);
    return true;
}

bool session_focused_line(const struct trace_session *session, struct source_line *line)
{
    struct entry focus;
    if (!session_focused_entry(session, &focus))
        return false;
    *line = entry_source(&focus);
    return true;
}

uint32_t session_focused_row(const struct trace_session *session)
{
    if (session->focus == NO_POSITION)
        return 0;
    return index_row_of(session_index(session), session->focus);
}

void session_focus_on(struct trace_session *session, uint32_t position)
{
    struct entry entry = entry_at(session_trace(session), position);
    struct brief spare;
    session->focus = position;
    session_set_tag(session, entry_tag_name(&entry, &spare));
}

void session_choose_entry(struct trace_session *session, uint32_t position)
{
    if (position == NO_POSITION)
        return;
    session->focus = position;
    session->focus_is_chosen = true;
}

void session_open_thread(struct trace_session *session, uint32_t position)
{
    assert(position != NO_POSITION);
    session_choose_entry(session, position);
    app_open(session->app, VIEW_THREAD);
}

void session_set_tag(struct trace_session *session, const char *name)
{
    char *copy = strdup(name);
    if (!copy)
        return; /* the old tag is better than none */
    free(session->tag);
    session->tag = copy;
}

const struct tag_summary *session_tag(const struct trace_session *session)
{
    if (!session->tag)
        return NULL;
    return find_tag(&session_indexed(session)->summary.tags, session->tag);
}

static bool view_accepts(const struct view_type *type, const struct tag_summary *tag)
{
    return type->accepts_tag ? type->accepts_tag(tag) : tag->entries.count > 0;
}

const char *session_next_tag(const struct trace_session *session, const struct view_type *type, bool forward)
{
    const tag_list *tags = &session_indexed(session)->summary.tags;
    const struct tag_summary *current = session_tag(session);
    size_t at = current ? (size_t)(current - tags->items) : tags->count - 1;
    for (size_t tried = 0; tried < tags->count; tried++) {
        at = step_round(at, tags->count, forward);
        if (view_accepts(type, &tags->items[at]))
            return tags->items[at].name;
    }
    return NULL;
}

void session_suit_tag(struct trace_session *session, const struct view_type *type)
{
    const struct tag_summary *current = session_tag(session);
    if (current && view_accepts(type, current))
        return;
    const char *name = session_next_tag(session, type, true);
    if (name)
        session_set_tag(session, name);
}
