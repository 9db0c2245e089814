/* A change of a file, the end of the command or a key starts a load. When that is ready, the traces are
 * replaced, and the focus goes back to its bookmark. */
#include "tui/app/reloading.h"

#include "trace/base/claims.h"
#include "trace/base/clock.h"
#include "tui/app/focus.h"

#define RUNNING_NOTICE "running the command; O shows its output"

static bool is_loading(const struct live *live)
{
    return live->load.is_active;
}

static void watch_mappings(const struct trace_session *session)
{
    struct trace *const *traces = session->worker.traces;
    assert(traces[SIDE_B]);
    term_watch_files(traces[SIDE_A] ? traces[SIDE_A]->input.mapped : NULL, traces[SIDE_B]->input.mapped);
}

/* A capture revises the end of its trace until the program has ended. */
static bool says_it_is_unfinished(const struct trace *trace, const struct recording *recording)
{
    if (recording)
        return !recording->is_finished;
    return strcmp(trace->format, "gputrace") == 0 && (trace->incomplete || trace->damage);
}

/* Notes whether the capture that writes B is still running. Returns whether that has changed. */
static bool look_for_capture(struct live *live)
{
    const struct feed *feed = &live->feeds[SIDE_B];
    bool was_capturing = live->is_capturing;
    live->is_capturing = feed->is_unfinished && !feed->pipe && is_still_growing(feed->path);
    return live->is_capturing != was_capturing;
}

/* Only a lone recording is listed. Of two, a binding each is compared. */
static bool lists_recording(const struct live *live, enum side side)
{
    return live->feeds[side].is_recording && !live->feeds[SIDE_A].path;
}

static void set_problem(struct live *live, enum side side, const char *message)
{
    snprintf(live->problems[side], sizeof live->problems[side], "%s", message);
}

static void show_output(struct trace_session *session)
{
    if (app_top(session->app)->id != VIEW_OUTPUT)
        app_open(session->app, VIEW_OUTPUT);
}

/* ---- Replacing a trace ---- */

/* Both parts may be NULL. */
static void replace_side(struct trace_session *session, enum side side, struct trace *trace,
                         struct indexed_trace *indexed)
{
    worker_forget(&session->worker, &index_jobs[side]);
    term_watch_files(NULL, NULL);
    trace_free(session->worker.traces[side]);
    session->worker.traces[side] = trace;
    worker_give(&session->worker, &index_jobs[side], side, indexed);
}

/* Drops every result but the two indexes. */
static void forget_results(struct worker *worker)
{
    void *indexes[2] = {worker_take(worker, &index_jobs[SIDE_A]), worker_take(worker, &index_jobs[SIDE_B])};
    worker_forget_traces(worker);
    for (enum side side = SIDE_A; side <= SIDE_B; side++)
        worker_give(worker, &index_jobs[side], side, indexes[side]);
}

static void make_b_the_run_before(struct trace_session *session)
{
    struct trace *trace = session->worker.traces[SIDE_B];
    struct indexed_trace *indexed = worker_take(&session->worker, &index_jobs[SIDE_B]);
    session->worker.traces[SIDE_B] = NULL;
    replace_side(session, SIDE_A, trace, indexed);
}

static void replace_recording(struct trace_session *session, struct recording *recording)
{
    worker_forget(&session->worker, &recorded_list_job);
    worker_forget(&session->worker, &recorded_outputs_job);
    loaded_free(&(struct loaded){.recording = session->recording});
    session->recording = recording;
}

static void announce_run(const struct trace_session *session)
{
    const char *advice =
        session->live.feeds[SIDE_A].path ? "; d compares it with A" : "; d shows what changed";
    app_notice(session->app, "run %u is on show%s", session->live.run + 1,
               session_compares(session) ? "" : advice);
}

static void close_comparing_views(struct app *app)
{
    size_t kept = 0;
    while (kept < app->stack.count && !app->stack.items[kept].view->type->compares)
        kept++;
    while (app->stack.count > MAX(kept, 1))
        app_back(app);
}

/* With two operands, A is the user's own reference, and stays. A run before is of use only if it was read in
 * the same way as B: not if it is another binding, or has another grid. */
static void replace_run_before(struct trace_session *session, const struct load *load, bool is_new_run)
{
    if (session->live.feeds[SIDE_A].path)
        return;
    if (load->changes_options) {
        if (session_has_two_traces(session) && !session->recording)
            app_notice(session->app, "the run before had another grid, so it is no longer side A");
        replace_side(session, SIDE_A, NULL, NULL);
        close_comparing_views(session->app);
    } else if (is_new_run && !trace_is_blank(session->worker.traces[SIDE_B])) {
        make_b_the_run_before(session);
    }
}

static void adopt(struct trace_session *session, const struct load *load, struct loaded *loaded)
{
    struct live *live = &session->live;
    enum side side = load->side;
    enum arrival arrival = load->arrival;
    bool had_trace = !trace_is_blank(session->worker.traces[side]);
    bool is_new_run = side == SIDE_B && live->awaits_new_run;
    forget_results(&session->worker);
    replace_run_before(session, load, is_new_run);
    set_problem(live, side, "");
    if (is_new_run && (had_trace || session->recording))
        live->run++;
    if (side == SIDE_B) {
        live->awaits_new_run = false;
        live->command_left_no_trace &= !is_new_run;
        session->side = SIDE_B;
    }

    replace_side(session, side, loaded->trace, loaded->indexed);
    if (loaded->recording)
        replace_recording(session, loaded->recording);
    *loaded = (struct loaded){0};
    live->feeds[side].is_unfinished = says_it_is_unfinished(session->worker.traces[side], session->recording);
    live->is_flowing = feed_is_flowing(&live->feeds[SIDE_B]);
    look_for_capture(live);
    session->wants_other_side = false;
    watch_mappings(session);

    if (arrival != ARRIVE_IN_PLACE) {
        session->bookmark.is_set = false;
        session_clear_filters(session);
        app_back_to(session->app, VIEW_DISPATCHES);
    } else if (app_top(session->app)->id == VIEW_OUTPUT && is_new_run) {
        app_back(session->app);
    }
    if (is_new_run && had_trace && !load->changes_options)
        announce_run(session);
    return_to_bookmark(session);
    if (session->recording && !session_has_trace(session) && session->app->stack.count == 1)
        app_open(session->app, VIEW_DISPATCHES);
    if (arrival == ARRIVE_AT_TENSOR)
        app_push(session->app, VIEW_TENSOR);
}

/* ---- Loading ---- */

static void stop_load(struct live *live)
{
    worker_forget(&live->loader, &load_job);
    live->load.is_active = false;
}

static void start_load(struct live *live, enum side side, enum change change)
{
    stop_load(live);
    feed_pin(&live->feeds[side]);
    live->load = (struct load){.is_active = true,
                               .side = side,
                               .reads_recording = lists_recording(live, side),
                               .started = seconds_now()};

    /* However many times a command writes its trace, that is one run. */
    bool is_first_of_command = live->command_has_yet_to_write;
    bool is_by_command = live->command.pid != 0 || is_first_of_command;
    if (side == SIDE_B && change != CHANGE_NONE) {
        live->awaits_new_run |= is_by_command ? is_first_of_command : change == CHANGE_NEW_RUN;
        live->command_has_yet_to_write = false;
    }
}

static void report_failed_load(struct trace_session *session, const gputrace_error *error)
{
    struct live *live = &session->live;
    struct feed *feed = &live->feeds[live->load.side];
    if (live->load.changes_options) {
        feed->options = live->options_before;
        app_notice(session->app, "%s", error->message);
    } else if (feed_is_flowing(feed)) {
        return; /* the rest may yet make sense of it */
    } else if (feed->pipe && trace_is_blank(session_trace(session))) {
        live->pipe_holds_profile = feed_holds_profile(feed);
        session->app->quitting = true;
        if (!live->pipe_holds_profile)
            task_fail(session->app->task, error->status, "%s", error->message);
    } else {
        set_problem(live, live->load.side, error->message);
        live->must_read_recording |= live->load.reads_recording;
        if (live->load.side == SIDE_B && command_ended_badly(&live->command))
            show_output(session);
    }
}

/* A recording that is still being made may yet get the binding. */
static void fall_back_to_list(struct trace_session *session)
{
    struct live *live = &session->live;
    if (!live->feeds[SIDE_B].options.binding.has_dispatch || is_still_growing(live->feeds[SIDE_B].path))
        return;
    app_notice(session->app, "%s", live->problems[SIDE_B]);
    change_open_options(session)->binding = (struct binding_choice){0};
    reload_with_options(session, ARRIVE_AT_LIST);
}

/* As on the command line, a grid is for both operands. */
static void give_a_the_grid_of_b(struct live *live)
{
    struct open_options *of_a = &live->feeds[SIDE_A].options;
    const struct open_options *of_b = &live->feeds[SIDE_B].options;
    memcpy(of_a->size, of_b->size, sizeof of_a->size);
    memcpy(of_a->group_size, of_b->group_size, sizeof of_a->group_size);
    start_load(live, SIDE_A, CHANGE_NONE);
}

bool continue_loading(struct trace_session *session)
{
    struct live *live = &session->live;
    if (!is_loading(live))
        return false;
    struct load load = live->load;
    struct feed *feed = &live->feeds[load.side];
    struct load_request request = {.feed = feed, .reads_recording = load.reads_recording};
    worker_begin_round(&live->loader);
    worker_ask(&live->loader, &load_job, &(struct job_key){.settings = &request});
    worker_end_round(&live->loader);
    if (worker_is_busy(&live->loader) || session->saving.is_active)
        return true;

    feed_note_cost(feed, seconds_now() - load.started);
    const gputrace_error *error = worker_error(&live->loader, &load_job);
    if (error)
        report_failed_load(session, error);
    struct loaded *loaded = worker_take(&live->loader, &load_job);
    bool has_loaded = loaded != NULL;
    if (has_loaded)
        adopt(session, &load, loaded);
    free_result(&load_job, loaded);
    stop_load(live);
    if (feed->pipe)
        term_repaint(); /* its writer's errors go to the terminal too */

    if (!has_loaded && load.reads_recording && !load.changes_options)
        fall_back_to_list(session);
    else if (has_loaded && load.changes_options && live->feeds[SIDE_A].path)
        give_a_the_grid_of_b(live);
    return is_loading(live);
}

bool load_first(struct task *task, struct trace_session *session, enum side side, bool may_wait)
{
    struct live *live = &session->live;
    struct feed *feed = &live->feeds[side];
    struct task reading = {0};
    struct loaded loaded = {0};
    if (!feed->pipe)
        feed_pin(feed);
    struct load_request request = {.feed = feed, .reads_recording = lists_recording(live, side)};
    if (!load_feed(may_wait ? &reading : task, &request, &loaded)) {
        loaded_free(&loaded);
        loaded = (struct loaded){.trace = may_wait ? blank_trace(task, input_name(feed->path)) : NULL};
    }
    if (!loaded.trace)
        return false;
    session->worker.traces[side] = loaded.trace;
    session->recording = loaded.recording;
    feed->is_unfinished = says_it_is_unfinished(loaded.trace, loaded.recording);
    live->is_flowing = feed_is_flowing(feed);
    if (side == SIDE_B) {
        look_for_capture(live);
        watch_mappings(session);
    }
    return true;
}

struct open_options *change_open_options(struct trace_session *session)
{
    struct live *live = &session->live;
    if (!is_loading(live) || !live->load.changes_options)
        live->options_before = live->feeds[SIDE_B].options;
    if (is_loading(live) && live->load.reads_recording)
        live->must_read_recording = true;
    stop_load(live);
    return &live->feeds[SIDE_B].options;
}

void reload_with_options(struct trace_session *session, enum arrival arrival)
{
    struct live *live = &session->live;
    enum change change = feed_poll(&live->feeds[SIDE_B], true);
    start_load(live, SIDE_B, change);
    live->load.changes_options = true;
    live->load.arrival = arrival;
    live->load.reads_recording &= change != CHANGE_NONE || live->must_read_recording;
    live->must_read_recording = false;
}

/* ---- The command ---- */

/* A status of 1 may only mean that the kernel has findings, so the trace is what tells. */
static void finish_command(struct trace_session *session)
{
    struct live *live = &session->live;
    enum change change = feed_poll(&live->feeds[SIDE_B], true);
    if (change != CHANGE_NONE)
        start_load(live, SIDE_B, change);
    bool wrote_trace = !live->command_has_yet_to_write;
    live->command_has_yet_to_write = false;
    live->command_left_no_trace = !wrote_trace;
    if (strcmp(session->app->notice, RUNNING_NOTICE) == 0)
        *session->app->notice = '\0';
    if (!wrote_trace)
        show_output(session);
}

void rerun(struct trace_session *session)
{
    struct live *live = &session->live;
    struct task task = {0};
    if (live->command.text) {
        live->command_has_yet_to_write = command_start(&task, &live->command);
        live->command_left_no_trace = false;
        if (task.failed)
            app_notice(session->app, "%s", task.error.message);
        else if (app_top(session->app)->id != VIEW_OUTPUT)
            app_notice(session->app, RUNNING_NOTICE);
    } else if (!live->feeds[SIDE_B].path || is_standard_input(live->feeds[SIDE_B].path)) {
        app_notice(session->app, "this trace has no file to read again");
    } else {
        enum change change = feed_poll(&live->feeds[SIDE_B], true);
        if (change == CHANGE_NONE)
            app_notice(session->app, "the file has not changed; --run COMMAND would let R make it again");
        if (change != CHANGE_NONE || !is_loading(live))
            start_load(live, SIDE_B, change);
    }
}

/* ---- Watching ---- */

bool poll_feeds(struct trace_session *session)
{
    struct live *live = &session->live;
    if (session->saving.is_active)
        return false; /* the view must stay as it is until it has been written */
    if (command_has_just_ended(&live->command)) {
        finish_command(session);
        return true;
    }
    for (enum side side = SIDE_A; side <= SIDE_B && !is_loading(live); side++) {
        enum change change = live->feeds[side].path ? feed_poll(&live->feeds[side], false) : CHANGE_NONE;
        if (change != CHANGE_NONE)
            start_load(live, side, change);
    }
    return look_for_capture(live) || is_loading(live) || live->command.pid != 0;
}

/* A large file is mapped, so once it is rewritten in place, the run that it held is lost. */
bool drop_stale_traces(struct trace_session *session)
{
    bool was_stale = false;
    for (enum side side = SIDE_A; side <= SIDE_B; side++) {
        const struct trace *trace = session->worker.traces[side];
        if (!trace || !file_was_rewritten(trace->input.mapped))
            continue;
        struct task *task = session->app->task;
        struct loaded blank = {.trace = blank_trace(task, trace->name)};
        if (!blank.trace || !index_loaded(task, &blank)) {
            loaded_free(&blank);
            return true;
        }
        forget_results(&session->worker);
        replace_side(session, side, blank.trace, blank.indexed);
        set_problem(&session->live, side, "the file was rewritten in place, so it is being read again");
        was_stale = true;
    }
    if (was_stale) {
        session->saving.is_active = false;
        watch_mappings(session);
        return_to_bookmark(session);
    }
    return was_stale;
}

struct brief reloading_status(const struct trace_session *session)
{
    const struct live *live = &session->live;
    const struct feed *feed = &live->feeds[SIDE_B];
    if (live->is_flowing || (live->is_capturing && !live->command.pid))
        return brief("following");
    if (!feed->path || feed->pipe || is_standard_input(feed->path))
        return (struct brief){""};
    const char *state = is_loading(live) ? "reading" : "watching";
    if (live->command.pid)
        state = "running";
    if (live->run == 0)
        return brief("%s", state);
    return brief("run %u, %s", live->run + 1, state);
}
