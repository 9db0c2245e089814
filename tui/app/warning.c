/* Picks the gravest of the reasons that there may be. */
#include "tui/app/warning.h"

static void keep_first_sentence(void *context, const char *sentence)
{
    struct warning *warning = context;
    if (!*warning->text)
        append_to(warning->text, sizeof warning->text, "incomplete: %s", sentence);
}

static void warn_if_incomplete(const struct trace_session *session, enum side side, struct warning *warning)
{
    const struct indexed_trace *indexed = indexed_side(&session->worker, side);
    if (indexed)
        health_explain(session->worker.traces[side], &indexed->summary.health, keep_first_sentence, warning);
}

/* The report view lists them all. */
static void warn_if_unchecked(const struct trace_session *session, struct warning *warning)
{
    const struct indexed_trace *indexed = session_indexed(session);
    if (*warning->text || !indexed || indexed->summary.unchecked.count == 0)
        return;
    const unchecked_list *unchecked = &indexed->summary.unchecked;
    struct text first = {0};
    describe_unchecked(&unchecked->items[0], &first);
    append_to(warning->text, sizeof warning->text, "unchecked: %s", text_string(&first));
    if (unchecked->count > 1)
        append_to(warning->text, sizeof warning->text, ", and %zu more", unchecked->count - 1);
    text_free(&first);
}

/* gputrace ends with status 1 if there are findings, but so does many a program that has crashed. */
static bool command_has_failed(const struct trace_session *session)
{
    const struct run_command *command = &session->live.command;
    const struct indexed_trace *indexed = indexed_side(&session->worker, SIDE_B);
    if (!command_ended_badly(command))
        return false;
    return command->status != 1 || (indexed && indexed->summary.findings.count == 0);
}

static void warn_if_stale(const struct trace_session *session, struct warning *warning)
{
    const struct live *live = &session->live;
    const char *outcome =
        session_has_trace(session) || session->recording ? "this is an earlier run" : "there is no trace";
    if (live->command_left_no_trace && live->command.status != 0)
        append_to(warning->text, sizeof warning->text,
                  "the command failed with status %d, so %s; O shows why", live->command.status, outcome);
    else if (live->command_left_no_trace)
        append_to(warning->text, sizeof warning->text, "the command did not write %.200s, so %s",
                  live->feeds[SIDE_B].path, outcome);
    else if (*live->problems[SIDE_B])
        append_to(warning->text, sizeof warning->text, "%s: %s", outcome, live->problems[SIDE_B]);
    else if (*live->problems[SIDE_A])
        append_to(warning->text, sizeof warning->text, "A is out of date: %s", live->problems[SIDE_A]);
    else if (command_has_failed(session))
        append_to(warning->text, sizeof warning->text,
                  "the command wrote this, but failed with status %d; O shows why", live->command.status);
}

static void warn_if_unpriced(const struct trace_session *session, struct warning *warning)
{
    const gputrace_error *error = worker_error(&session->worker, &access_jobs[session->side]);
    if (error && !*warning->text)
        append_to(warning->text, sizeof warning->text, "memory accesses are unchecked: %s", error->message);
}

struct warning find_warning(const struct trace_session *session)
{
    struct warning warning = {""};
    const struct trace *trace = session_trace(session);
    warn_if_stale(session, &warning);
    if (session->live.is_capturing && session->side == SIDE_B)
        keep_first_sentence(&warning, "the program is still running, and this follows it");
    if (session->recording && session->recording->incomplete)
        keep_first_sentence(&warning, session->recording->incomplete);
    warn_if_incomplete(session, session->side, &warning);
    if (session_compares(session))
        warn_if_incomplete(session, other_side(session->side), &warning);
    warn_if_unchecked(session, &warning);
    warn_if_unpriced(session, &warning);

    /* A text log's last note says how many of its lines were not understood. */
    const char *remark = trace->is_text && trace->notes.count ? *LIST_LAST(&trace->notes) : session->banner;
    if (!*warning.text)
        append_to(warning.text, sizeof warning.text, "%s", remark);
    return warning;
}
