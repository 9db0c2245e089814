/* Checks the text of the filter prompt after each key, and makes it the session's filter if it is good. */
#include "tui/app/filter_prompt.h"

struct filter *parse_session_filter(struct task *task, const struct trace_session *session, const char *text,
                                    size_t *error_offset)
{
    struct trace *other = session->worker.traces[session->side == SIDE_A ? SIDE_B : SIDE_A];
    struct filter *filter = filter_parse(task, text, error_offset);
    if (filter && session_has_trace(session) &&
        !filter_check(task, filter, session_trace(session), other, error_offset)) {
        filter_free(filter);
        return NULL;
    }
    return filter;
}

/* "thr" is a filter that matches no tag, but it is more likely the start of "thread == 5". To apply it would
 * leave the table empty for as long as the rest does not parse. */
static bool ends_in_unfinished_word(const struct trace_session *session, const struct filter *filter)
{
    const struct node *last_named = NULL;
    for (size_t i = 0; i < filter->nodes.count; i++)
        if (filter->nodes.items[i].name)
            last_named = &filter->nodes.items[i];
    if (!last_named || last_named->kind != NODE_TAG_CONTAINS || !session_indexed(session))
        return false;

    const tag_list *tags = &session_indexed(session)->summary.tags;
    for (size_t i = 0; i < tags->count; i++)
        if (strstr(tags->items[i].name, last_named->name))
            return false;
    return true;
}

static bool is_ready_to_apply(struct task *task, const struct trace_session *session, struct prompt *prompt,
                              bool finished)
{
    bool is_blank = !prompt->text[strspn(prompt->text, " ")];
    if (is_blank)
        return true;
    struct filter *filter = parse_session_filter(task, session, prompt->text, &prompt->error_offset);
    bool is_ready = filter && (finished || !ends_in_unfinished_word(session, filter));
    filter_free(filter);
    return is_ready;
}

static void apply_filter(void *context, struct prompt *prompt, bool finished)
{
    struct trace_session *session = context;
    struct task task = {0};
    if (is_ready_to_apply(&task, session, prompt, finished) &&
        strcmp(session->filters.typed, prompt->text) != 0) {
        snprintf(session->filters.typed, sizeof session->filters.typed, "%s", prompt->text);

        /* A filter that was only half typed may have moved it. */
        if (session->focus_before_filter != NO_POSITION)
            session->focus = session->focus_before_filter;
    }
    prompt_set_error(prompt, &task);
}

static void offer_words(void *context, struct completion *completion)
{
    const struct indexed_trace *indexed = session_indexed(context);
    struct text quoted = {0};
    for (size_t i = 0; indexed && i < indexed->summary.tags.count; i++) {
        const char *name = indexed->summary.tags.items[i].name;
        text_clear(&quoted);
        filter_quote(&quoted, name);
        completion_offer(completion, name, text_string(&quoted));
    }
    text_free(&quoted);
    for (size_t i = 0; filter_word(i); i++)
        completion_offer(completion, filter_word(i), filter_word(i));
}

void open_filter_prompt(struct trace_session *session)
{
    static const struct prompt_use use = {
        .label = "filter",
        .help = "Try: acc > 3 and x in 8..15, isnan(value), @row == 5",
        .apply = apply_filter,
        .complete = offer_words,
        .has_history = true,
    };
    session->focus_before_filter = session->focus;
    app_open_prompt(session->app, &use, session, session->filters.typed);
}

bool cancel_running_filter(struct trace_session *session)
{
    const struct background_job *job = session->worker.running;
    bool is_filtering = job && job->type == &selection_job && job->key.filter && !session->worker.finished;
    if (!is_filtering || strcmp(session->filters.typed, session->applied_filters.typed) == 0)
        return false;
    session->filters = session->applied_filters;
    app_notice(session->app, "filter cancelled");
    return true;
}
