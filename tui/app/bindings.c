/* Which binding is on show is kept in the options of B's feed, so that a new run of the recording shows the
 * same one. */
#include "tui/app/bindings.h"

#include "trace/dispatches/writers.h"
#include "trace/format/binary/array.h"
#include "trace/report/output_report.h"
#include "tui/app/reloading.h"

static const struct binding_choice *choice_of(const struct trace_session *session)
{
    return &session->live.feeds[SIDE_B].options.binding;
}

static bool has_memory(const struct resource *resource)
{
    return resource->region != NO_REGION;
}

/* Its first output, or else its first binding. NULL if it has none. */
static const struct resource *main_resource(const struct job *job)
{
    const struct resource *found = NULL;
    FOR_EACH_RESOURCE (resource, job)
        if (has_memory(resource) && (!found || (resource->writes && !found->writes)))
            found = resource;
    return found;
}

struct shown_binding {
    const struct job *job;
    const struct resource *resource; /* NULL if none is on show */
};

static struct shown_binding shown_binding(const struct trace_session *session)
{
    struct shown_binding shown = {0};
    if (!session->recording || !session_has_trace(session))
        return shown;
    const struct binding_choice *choice = choice_of(session);
    struct task quiet = {0};
    shown.job = recording_job(&quiet, session->recording, choice->has_dispatch ? choice->dispatch : ANY_JOB);
    if (shown.job)
        shown.resource =
            choice->binding ? find_resource(&quiet, shown.job, choice->binding) : main_resource(shown.job);
    return shown;
}

/* `layout` may be NULL. */
static void show_binding(struct trace_session *session, struct shown_binding wanted, bool before,
                         const char *layout, enum arrival arrival)
{
    struct chosen_names chosen = {resource_id(wanted.resource), brief("%s", layout ? layout : "")};
    struct open_options *options = change_open_options(session);
    bool first_is_taken = session->live.options_before.binding.binding == session->names[0].binding.text;
    struct chosen_names *names = &session->names[first_is_taken];
    *names = chosen;
    options->binding = (struct binding_choice){.has_dispatch = true,
                                               .dispatch = wanted.job->number,
                                               .before = before,
                                               .binding = names->binding.text,
                                               .layout = layout ? names->layout.text : NULL};
    session->listed_dispatch = wanted.job->number;
    reload_with_options(session, arrival);
}

void open_recorded_dispatch(struct trace_session *session, const struct job *job)
{
    const struct resource *resource = main_resource(job);
    if (job->skipped)
        app_notice(session->app, "this dispatch was not recorded: %s", job->skipped);
    else if (!resource)
        app_notice(session->app, "this dispatch has no binding with memory");
    else
        show_binding(session, (struct shown_binding){job, resource}, false, NULL, ARRIVE_AT_TENSOR);
}

/* ---- Keys ---- */

static void step_binding(struct trace_session *session, struct shown_binding shown, bool forward)
{
    size_t at = (size_t)(shown.resource - shown.job->resources.items);
    do
        at = step_round(at, shown.job->resources.count, forward);
    while (!has_memory(&shown.job->resources.items[at]));
    shown.resource = &shown.job->resources.items[at];
    show_binding(session, shown, false, NULL, ARRIVE_AT_TENSOR);
}

static void step_job(struct trace_session *session, const struct job *job, bool forward)
{
    const struct job *jobs = session->recording->jobs.items;
    size_t at = (size_t)(job - jobs);
    do
        at = step_round(at, session->recording->jobs.count, forward);
    while (!main_resource(&jobs[at]));
    open_recorded_dispatch(session, &jobs[at]);
}

bool act_on_bindings(struct trace_session *session, enum action action)
{
    struct shown_binding shown = shown_binding(session);
    const struct binding_choice *choice = choice_of(session);
    if (!shown.resource || app_top(session->app)->id == VIEW_DISPATCHES) {
        if (action == ACT_MOMENT)
            app_notice(session->app, "this is for a binding of a recording");
        return action == ACT_MOMENT;
    }
    switch (action) {
    case ACT_NEXT_TAG:
    case ACT_PREVIOUS_TAG: step_binding(session, shown, action == ACT_NEXT_TAG); return true;
    case ACT_NEXT_DISPATCH:
    case ACT_PREVIOUS_DISPATCH: step_job(session, shown.job, action == ACT_NEXT_DISPATCH); return true;
    case ACT_MOMENT:
        show_binding(session, shown, !choice->before, choice->layout, ARRIVE_IN_PLACE);
        return true;
    default: return false;
    }
}

struct brief binding_layout_text(const struct trace_session *session)
{
    struct shown_binding shown = shown_binding(session);
    if (choice_of(session)->layout || !shown.resource)
        return brief("%s", shown.resource ? choice_of(session)->layout : "");
    struct array layout = resource_layout(shown.job, shown.resource);
    return array_text(&layout);
}

bool retype_binding(struct task *task, struct trace_session *session, const char *layout)
{
    struct shown_binding shown = shown_binding(session);
    struct array parsed;
    if (!shown.resource || (*layout && !parse_layout(task, shown.resource, layout, &parsed)))
        return false;
    show_binding(session, shown, choice_of(session)->before, *layout ? layout : NULL, ARRIVE_AT_TENSOR);
    return true;
}

/* ---- Who wrote an input ---- */

/* That of the binding on show if it is an input, and otherwise the latest of any input. */
static struct recorded_writer choose_writer(const struct recording *recording, struct shown_binding reader,
                                            const struct resource **input)
{
    struct recorded_writer latest = {0};
    bool is_on_input = reader.resource && reader.resource->reads;
    FOR_EACH_RESOURCE (resource, reader.job) {
        if (!resource->reads || (is_on_input && resource != reader.resource))
            continue;
        struct recorded_writer writer = find_recorded_writer(recording, reader.job, resource);
        if (writer.job && (!latest.job || writer.job > latest.job)) {
            latest = writer;
            *input = resource;
        }
    }
    return latest;
}

static void go_to_recorded_writer(struct trace_session *session)
{
    bool is_in_list = app_top(session->app)->id == VIEW_DISPATCHES;
    struct shown_binding reader = shown_binding(session);
    if (is_in_list)
        reader = (struct shown_binding){
            recording_job(&(struct task){0}, session->recording, session->listed_dispatch), NULL};
    const struct resource *input = NULL;
    struct recorded_writer writer = {0};
    if (reader.job)
        writer = choose_writer(session->recording, reader, &input);
    if (!writer.job) {
        app_notice(session->app,
                   "no recorded dispatch left exactly the bytes that this one reads: the host or a "
                   "copy wrote them, or a dispatch that bound another range");
        return;
    }
    app_notice(session->app, "dispatch %" PRIu32 " wrote %s of dispatch %" PRIu32, writer.job->number,
               resource_text(input).text, reader.job->number);
    session->listed_dispatch = writer.job->number;
    if (!is_in_list)
        show_binding(session, (struct shown_binding){writer.job, writer.resource}, false, NULL,
                     ARRIVE_AT_TENSOR);
}

static void go_to_traced_writer(struct trace_session *session)
{
    const struct dispatch *reader = session_dispatch(session);
    struct traced_writer writer = find_traced_writer(&(struct task){0}, reader);
    if (!reader->captured) {
        app_notice(session->app, "only a capture or a recording says which buffers a dispatch uses");
    } else if (!writer.dispatch) {
        app_notice(session->app,
                   "the trace has no earlier dispatch that is known to write a buffer which this one reads");
    } else {
        app_notice(session->app,
                   "dispatch %" PRIu32 " is the last that could write binding %" PRIu32
                   " of dispatch %" PRIu32,
                   writer.dispatch->number, writer.input, reader->number);
        if (app_top(session->app)->id != VIEW_DISPATCHES)
            app_open(session->app, VIEW_DISPATCHES);
        session->listed_dispatch = writer.dispatch->number;
    }
}

void go_to_writer(struct trace_session *session)
{
    if (session->recording)
        go_to_recorded_writer(session);
    else if (session_trace(session)->dispatches.count > 0)
        go_to_traced_writer(session);
}

/* ---- In the header ---- */

void draw_binding_tabs(const struct trace_session *session, struct pen pen)
{
    enum { TABS_BEFORE_CURRENT = 3 };
    struct shown_binding shown = shown_binding(session);
    if (!shown.resource)
        return;
    const char *moment = choice_of(session)->before ? "before" : "after";
    pen_format(&pen, ROLE_PLAIN, " %s dispatch %" PRIu32 ": ", moment, shown.job->number);
    FOR_EACH_RESOURCE (resource, shown.job) {
        if (!has_memory(resource) || shown.resource - resource > TABS_BEFORE_CURRENT)
            continue;
        const char *role = resource->reads ? "in, out" : "out";
        if (!resource->writes)
            role = "in";
        struct brief tab = brief("%.20s%s%.40s (%s)", resource_id(resource).text, *resource->name ? " " : "",
                                 resource->name, role);
        if (resource == shown.resource)
            pen_format(&pen, ROLE_CURRENT_TAB, "[%s]", tab.text);
        else
            pen_format(&pen, ROLE_PLAIN, " %s ", tab.text);
    }
}

void draw_recording_line(const struct trace_session *session, struct pen pen)
{
    const struct listed_program *measured = worker_result(&session->worker, &recorded_outputs_job);
    const gputrace_error *error = worker_error(&session->worker, &recorded_outputs_job);
    const struct first_nan *first = measured ? &measured->first_nan : NULL;
    if (error)
        pen_format(&pen, ROLE_WARNING, " the outputs are unchecked: %s", error->message);
    else if (!first)
        pen_text(&pen, ROLE_WARNING, " the outputs have not been checked for NaN yet");
    else if (first->dispatch)
        pen_format(&pen, ROLE_BAD, " ! NaN first in output %s of dispatch %" PRIu32 " (%s)",
                   output_name_text(first->output).text, first->dispatch->number, first->dispatch->kernel);
    else
        pen_text(&pen, ROLE_PLAIN,
                 " no NaN in the recorded outputs that are floats; nothing else was checked");
}

bool choose_shown_output(struct trace_session *session, struct steps_choice *choice)
{
    struct shown_binding shown = shown_binding(session);
    const char *layout = choice_of(session)->layout;
    if (!shown.resource || !shown.resource->writes || choice_of(session)->before) {
        app_notice(session->app, shown.resource
                                     ? "this is an input of the dispatch; u goes to the one that wrote it"
                                     : "first open a dispatch, and move to an element of its output");
        return false;
    }
    choice->dispatch = shown.job->number;
    snprintf(choice->folder.text, sizeof choice->folder.text, "%s", session->recording->folder);
    snprintf(choice->binding.text, sizeof choice->binding.text, "%s", resource_id(shown.resource).text);
    snprintf(choice->layout.text, sizeof choice->layout.text, "%s", layout ? layout : "");
    return true;
}
