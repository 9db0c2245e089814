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

/* The bare word that the filter ends in, which selects the tags that contain it; or NULL. */
static const char *last_bare_word(const struct filter *filter)
{
    const struct node *last_named = NULL;
    for (size_t i = 0; i < filter->nodes.count; i++)
        if (filter->nodes.items[i].name)
            last_named = &filter->nodes.items[i];
    return last_named && last_named->kind == NODE_TAG_CONTAINS ? last_named->name : NULL;
}

static bool some_tag_contains(const struct trace_session *session, const char *word)
{
    const struct indexed_trace *indexed = session_indexed(session);
    for (size_t i = 0; indexed && i < indexed->summary.tags.count; i++)
        if (strstr(indexed->summary.tags.items[i].name, word))
            return true;
    return !indexed;
}

static void set_typed_filter(struct trace_session *session, const char *text)
{
    if (strcmp(session->filters.typed, text) == 0)
        return;
    snprintf(session->filters.typed, sizeof session->filters.typed, "%s", text);

    /* A filter that was only half typed may have moved it. */
    if (session->focus_before_filter != NO_POSITION)
        session->focus = session->focus_before_filter;
}

/* On the way to "local.x == 3", "lo" may select a tag, and "loc" none. The word is then taken for the start
 * of a field, and the filter from before it goes back in force. */
static void apply_filter(void *context, struct prompt *prompt, bool finished)
{
    struct trace_session *session = context;
    struct task task = {0};
    bool is_blank = !prompt->text[strspn(prompt->text, " ")];
    struct filter *filter =
        is_blank ? NULL : parse_session_filter(&task, session, prompt->text, &prompt->error_offset);
    const char *word = filter ? last_bare_word(filter) : NULL;
    bool is_being_typed = word && !finished && ends_with(prompt->text, word);
    if (is_being_typed) {
        set_typed_filter(session,
                         some_tag_contains(session, word) ? prompt->text : session->filter_before_word);
    } else if (task_running(&task)) {
        set_typed_filter(session, prompt->text);
        snprintf(session->filter_before_word, sizeof session->filter_before_word, "%s", prompt->text);
    }
    filter_free(filter);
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
    memcpy(session->filter_before_word, session->filters.typed, sizeof session->filter_before_word);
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
