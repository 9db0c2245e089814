/* A demo or a recording is run again for the group in focus. Any other trace must have its steps already. */
#include "tui/app/stepping.h"

#include "trace/base/parse.h"
#include "trace/causes/starts.h"
#include "trace/report/step_text.h"
#include "trace/steps/moments.h"
#include "trace/steps/navigate.h"
#include "tui/app/bindings.h"
#include "tui/widgets/layout.h"

/* ---- Choosing the steps ---- */

static const struct dispatch *first_with_steps(const struct trace *trace)
{
    for (size_t i = 0; i < trace->dispatches.count; i++)
        if (trace->dispatches.items[i].steps.header)
            return &trace->dispatches.items[i];
    return NULL;
}

bool session_has_steps(const struct trace_session *session)
{
    return first_with_steps(session_trace(session)) != NULL;
}

static void choose_recorded(struct stepping *stepping, const struct dispatch *dispatch, uint64_t thread)
{
    const struct step_log *log = &dispatch->steps;
    size_t index = (size_t)(step_log_find_thread(log, thread) - log->threads);
    stepping->choice.dispatch = dispatch->number;
    stepping->choice.thread = log->threads[index - index % step_log_group_threads(log->header)].number;
    stepping->thread = thread;
}

/* If the thread in focus was not recorded, it takes one that has the same finding, or else the first. */
static bool choose_from_trace(struct trace_session *session, const struct entry *focus)
{
    struct stepping *stepping = &session->stepping;
    const struct dispatch *dispatch = first_with_steps(session_trace(session));
    struct entry hit = focus ? *focus : (struct entry){.position = NO_POSITION};
    const struct indexed_trace *indexed = session_indexed(session);
    if (focus && dispatch && indexed &&
        find_recorded_hit(session_trace(session), indexed->summary.hits, NULL, NO_THREAD, &hit)) {
        choose_recorded(stepping, hit.dispatch, hit.thread);
        stepping->entry = hit.position;
        if (hit.thread != focus->thread)
            app_notice(session->app,
                       "thread %" PRIu64 " was not recorded, so this is the same finding in thread %" PRIu64,
                       focus->thread, hit.thread);
        return true;
    }
    if (!dispatch) {
        app_notice(session->app, "this trace has no steps: record them with --steps 'thread == %" PRIu64 "'",
                   focus ? focus->thread : 0);
        return false;
    }
    if (session_dispatch(session)->steps.header)
        dispatch = session_dispatch(session);
    const struct logged_thread *first =
        step_log_find_thread(&dispatch->steps, dispatch->steps.header->first_chosen);
    choose_recorded(stepping, dispatch, (first ? first : dispatch->steps.threads)->number);
    stepping->entry = NO_POSITION;
    if (focus)
        app_notice(session->app, "thread %" PRIu64 " was not recorded, so this is thread %" PRIu64,
                   focus->thread, stepping->thread);
    return true;
}

static bool choose_from_focus(struct trace_session *session)
{
    struct stepping *stepping = &session->stepping;
    struct entry focus;
    bool has_focus = session_focused_entry(session, &focus);
    memset(&stepping->choice, 0, sizeof stepping->choice);
    stepping->entry = has_focus && !session->recording ? focus.position : NO_POSITION;
    if (session->recording) {
        stepping->choice.thread = has_focus ? focus.thread : 0;
        return choose_shown_output(session, &stepping->choice);
    }
    if (!stepping->demo)
        return choose_from_trace(session, has_focus ? &focus : NULL);

    const struct geometry *geometry = &session_trace(session)->dispatches.items[0].geometry;
    stepping->thread = has_focus ? focus.thread : 0;
    stepping->choice.demo = stepping->demo;
    stepping->choice.thread =
        geometry_thread(geometry, coordinate_of(geometry, stepping->thread, COORD_GROUP), 0);
    return true;
}

bool start_stepping(struct view *view)
{
    struct trace_session *session = view->session;
    struct stepping *stepping = &session->stepping;
    if (stepping->is_handed_over)
        return true;
    stepping->serial = 0;
    stepping->is_asked_for = choose_from_focus(session);
    if (worker_error(&session->worker, &steps_job))
        worker_forget(&session->worker, &steps_job);
    return stepping->is_asked_for;
}

void restart_stepping(struct view *view)
{
    start_stepping(view);
}

/* ---- Once they are ready ---- */

static void place_stepper(struct trace_session *session, const struct stepped_group *group)
{
    struct stepping *stepping = &session->stepping;
    struct steps *steps = group->job.steps;
    struct thread_steps *thread =
        group->store.step.thread ? group->store.step.thread : find_thread_steps(steps, stepping->thread);
    stepping->serial = group->serial;
    stepping->good = NULL;
    stepping->question = group->store;
    stepping->questions++;
    if (stepping->entry != NO_POSITION) {
        struct entry entry = entry_at(session_trace(session), stepping->entry);
        stepping->question = value_of_entry(steps, &entry);
    }

    stepping->at = stepping->question.step;
    if (thread && !stepping->at.thread) {
        struct step start = first_step_of(thread, 0), output = last_output(thread);
        stepping->at = start.thread ? statement_end(start) : start;
        if (output.thread)
            stepping->question = notable_scalar(output, NULL);
        if (stepping->entry != NO_POSITION)
            app_notice(session->app,
                       "that entry's line has no recorded value; W starts from the thread's last output");
    }
    if (group->store.step.thread && stepped_job_caveat(&group->job))
        app_notice(session->app, "%s", stepped_job_caveat(&group->job));
}

void ask_for_steps(struct view *view)
{
    struct trace_session *session = view->session;
    struct stepping *stepping = &session->stepping;
    struct job_key key = {.side = session->side, .settings = &stepping->choice};
    const struct stepped_group *group =
        stepping->is_asked_for ? worker_ask(&session->worker, &steps_job, &key) : NULL;
    if (group && group->serial != stepping->serial)
        place_stepper(session, group);
}

struct stepping *ready_stepping(const struct trace_session *session)
{
    const struct stepped_group *group = worker_result(&session->worker, &steps_job);
    bool is_ready = group && group->serial == session->stepping.serial && session->stepping.at.thread;
    return is_ready ? &session->app->session->stepping : NULL;
}

void draw_no_steps(const struct view *view, struct canvas *canvas)
{
    const struct trace_session *session = view->session;
    const gputrace_error *error = worker_error(&session->worker, &steps_job);
    const char *why = session->stepping.choice.demo || session->recording
                          ? "running the group again, to record its steps..."
                          : "reading the steps...";
    if (!worker_is_busy(&session->worker))
        why = error ? error->message : "there are no steps to show here";
    draw_message(canvas, view->app->body, why);
}

void hand_over(struct view *view, enum view_id to)
{
    struct app *app = view->app;
    if (app->stack.count > 1 && app->stack.items[app->stack.count - 2].view->id == to) {
        app_back(app);
        return;
    }
    view->session->stepping.is_handed_over = true;
    app_push(app, to);
    view->session->stepping.is_handed_over = false;
}

/* ---- Other threads ---- */

void step_to_thread(struct trace_session *session, struct thread_steps *thread)
{
    struct stepping *stepping = &session->stepping;
    struct step twin = aligned_step(stepping->at, thread);
    struct step parting = twin.thread ? (struct step){0} : parting_before(stepping->at, thread);
    if (parting.thread)
        twin = aligned_step(parting, thread);
    if (parting.thread)
        app_notice(session->app, "%s did not come there: this is where it went another way",
                   step_thread_name(thread).text);
    else if (!twin.thread)
        app_notice(session->app, "%s has no step at that moment, so this is its start",
                   step_thread_name(thread).text);
    if (!twin.thread)
        twin = first_step_of(thread, 0);
    if (twin.thread)
        stepping->at = twin;
}

static struct thread_steps *read_thread(const struct trace_session *session, struct prompt *prompt)
{
    const struct stepping *stepping = ready_stepping(session);
    struct steps *steps = stepping ? stepping->at.thread->steps : NULL;
    uint64_t number;
    struct thread_steps *thread =
        steps && parse_count(prompt->text, &number) ? find_thread_steps(steps, number) : NULL;
    if (steps && !thread)
        snprintf(prompt->error, sizeof prompt->error,
                 "expected a recorded thread, such as %" PRIu64 " or %" PRIu64, steps->log->threads[0].number,
                 steps->log->threads[steps->thread_count - 1].number);
    prompt->error_offset = 0;
    return thread;
}

static void apply_stepped_thread(void *context, struct prompt *prompt, bool finished)
{
    (void)finished;
    struct thread_steps *thread = read_thread(context, prompt);
    if (thread)
        step_to_thread(context, thread);
}

static void apply_good_thread(void *context, struct prompt *prompt, bool finished)
{
    (void)finished;
    struct trace_session *session = context;
    struct thread_steps *thread = *prompt->text ? read_thread(session, prompt) : NULL;
    if (thread || !*prompt->text) {
        session->stepping.good = thread;
        session->stepping.questions++;
    }
}

void ask_for_stepped_thread(struct trace_session *session)
{
    static const struct prompt_use use = {.label = "go to thread",
                                          .help = "its number",
                                          .apply = apply_stepped_thread,
                                          .waits_for_enter = true};
    app_open_prompt(session->app, &use, session, "");
}

void ask_for_good_thread(struct trace_session *session)
{
    static const struct prompt_use use = {.label = "good thread",
                                          .help = "its number; nothing for none",
                                          .apply = apply_good_thread,
                                          .waits_for_enter = true};
    app_open_prompt(session->app, &use, session, "");
}
