/* Each of these prompts waits for Enter, and points at what is wrong with its text. */
#include "tui/app/questions.h"

#include "trace/base/parse.h"
#include "trace/report/describe.h"
#include "tui/app/bindings.h"
#include "tui/app/differences.h"
#include "tui/app/focus.h"
#include "tui/app/reloading.h"

/* Reads a prompt's text word by word. */
struct words {
    struct prompt *prompt;
    const char *breaks; /* what lies between them */
    size_t start, end;  /* of the current one */
    char word[MAX_PROMPT_BYTES];
};

/* At the end, the word is "". */
static bool next_word(struct words *words)
{
    const char *text = words->prompt->text;
    words->start = words->end + strspn(text + words->end, words->breaks);
    words->end = words->start + strcspn(text + words->start, words->breaks);
    snprintf(words->word, sizeof words->word, "%.*s", (int)(words->end - words->start), text + words->start);
    return *words->word != '\0';
}

static bool reject(const struct words *words, const char *message)
{
    snprintf(words->prompt->error, sizeof words->prompt->error, "%s", message);
    words->prompt->error_offset = words->start;
    return false;
}

/* ---- A thread ---- */

static bool read_dispatch(struct words *words, const struct trace *trace, const struct dispatch **dispatch)
{
    uint64_t number;
    if (!next_word(words) || !parse_count(words->word, &number) || number >= trace->dispatches.count)
        return reject(words, brief("the dispatches are 0 to %zu", trace->dispatches.count - 1).text);
    *dispatch = &trace->dispatches.items[number];
    return true;
}

/* One number is the thread's own, and several are its x, y and z. */
static bool read_thread(struct words *words, const struct geometry *geometry, uint64_t *thread)
{
    uint64_t at[3] = {0};
    size_t count = 0;
    while (next_word(words) || count == 0)
        if (count == COUNT_OF(at) || !parse_count(words->word, &at[count++]))
            return reject(words, "expected a thread, as in 37 or 15,48");
    *thread = at[0];
    words->start = 0;
    if (count > 1 && (!geometry->threads || !knows_global_position(geometry)))
        return reject(words, "the grid is not known, so give a thread's number; # sets the grid");
    bool is_inside =
        count == 1 ? at[0] <= geometry->threads - 1
                   : at[0] < geometry->size[0] && at[1] < geometry->size[1] && at[2] < geometry->size[2];
    if (!is_inside)
        return reject(words, brief("outside the grid of %.90s", geometry_text(geometry).text).text);
    *thread = at[0] + geometry->size[0] * (at[1] + geometry->size[1] * at[2]);
    return true;
}

static void apply_thread(void *context, struct prompt *prompt, bool finished)
{
    (void)finished;
    struct trace_session *session = context;
    const struct index *index = session_index(session);
    struct words words = {.prompt = prompt, .breaks = " ,:()"};
    if (index->count == 0)
        return;
    const struct dispatch *dispatch = session_dispatch(session);
    uint64_t thread = 0;
    if (strchr(prompt->text, ':') && !read_dispatch(&words, index->trace, &dispatch))
        return;
    if (!read_thread(&words, &dispatch->geometry, &thread))
        return;

    uint32_t row = index_seek(index, dispatch, thread);
    if (row == dispatch_rows(index, dispatch).end || entry_in_row(index, row).thread != thread) {
        reject(&words, "that thread logged nothing");
        return;
    }
    move_to_thread_of(session, row);
    if (app_top(session->app)->id == VIEW_DIFF && !focus_has_difference(session))
        app_open(session->app, VIEW_HISTORY); /* the list has no line for it */
    reveal_entry(session, session->focus);
}

void ask_for_thread(struct trace_session *session)
{
    static const struct prompt_use use = {
        .label = "go to thread",
        .help = "37, or x,y; 2:37 in dispatch 2",
        .apply = apply_thread,
        .waits_for_enter = true,
        .has_history = true,
    };
    if (session_index(session)->count == 0)
        app_notice(session->app, "no thread logged anything");
    else
        app_open_prompt(session->app, &use, session, "");
}

/* ---- A shape ---- */

static void apply_grid(void *context, struct prompt *prompt, bool finished)
{
    (void)finished;
    struct trace_session *session = context;
    struct words words = {.prompt = prompt, .breaks = " /"};
    uint64_t size[3] = {0};
    uint32_t group_size[3] = {0};
    if (next_word(&words) && !parse_extent(words.word, size)) {
        reject(&words, "expected a grid in threads, such as 64x64");
    } else if (next_word(&words) && !parse_extent32(words.word, group_size)) {
        reject(&words, "expected a threadgroup's size, such as 16x16");
    } else if (next_word(&words)) {
        reject(&words, "expected only a grid and a threadgroup's size");
    } else {
        struct open_options *options = change_open_options(session);
        memcpy(options->size, size, sizeof size);
        memcpy(options->group_size, group_size, sizeof group_size);
        reload_with_options(session, ARRIVE_IN_PLACE);
    }
}

static void apply_layout(void *context, struct prompt *prompt, bool finished)
{
    (void)finished;
    struct task task = {0};
    retype_binding(&task, context, prompt->text);
    prompt_set_error(prompt, &task);
}

static struct brief grid_words(const struct open_options *options)
{
    if (!options->size[0])
        return (struct brief){""};
    struct brief text = brief("%" PRIu64 "x%" PRIu64, options->size[0], options->size[1]);
    if (options->size[2] > 1)
        append_to(text.text, sizeof text.text, "x%" PRIu64, options->size[2]);
    if (options->group_size[0])
        append_to(text.text, sizeof text.text, " %s", extent_text(options->group_size).text);
    return text;
}

void ask_for_shape(struct trace_session *session)
{
    static const struct prompt_use grid = {
        .label = "grid",
        .help = "64x64, or with groups 64x64 16x16",
        .apply = apply_grid,
        .waits_for_enter = true,
    };
    static const struct prompt_use layout = {
        .label = "type and shape",
        .help = "f32[64,64], or only f16",
        .apply = apply_layout,
        .waits_for_enter = true,
    };
    const struct trace *trace = session_trace(session);
    const struct feed *feed = &session->live.feeds[SIDE_B];
    const struct dispatch *dispatch = trace->dispatches.count ? session_dispatch(session) : NULL;
    if (dispatch && session->recording)
        app_open_prompt(session->app, &layout, session, binding_layout_text(session).text);
    else if (!dispatch || !feed->path || dispatch->is_array || !dispatch->geometry.by_thread)
        app_notice(session->app, "this is for a dump or a log that does not record its grid");
    else
        app_open_prompt(session->app, &grid, session, grid_words(&feed->options).text);
}

/* ---- A tolerance ---- */

struct brief tolerance_words(const struct tolerance *tolerance)
{
    struct brief text = {""};
    if (tolerance->absolute > 0)
        append_to(text.text, sizeof text.text, " atol %.9g", tolerance->absolute);
    if (tolerance->relative > 0)
        append_to(text.text, sizeof text.text, " rtol %.9g", tolerance->relative);
    if (tolerance->ulp > 0)
        append_to(text.text, sizeof text.text, " ulp %" PRIu64, tolerance->ulp);
    return brief("%s", text.text + (*text.text == ' '));
}

static bool read_bound(struct words *words, double *bound)
{
    if (!next_word(words) || !parse_finite(words->word, bound) || *bound < 0)
        return reject(words, "expected a number that is not negative");
    return true;
}

/* It may be written as on the command line too. */
static bool read_tolerance_part(struct words *words, struct tolerance *tolerance)
{
    const char *name = words->word + strspn(words->word, "-");
    if (strcmp(name, "atol") == 0)
        return read_bound(words, &tolerance->absolute);
    if (strcmp(name, "rtol") == 0)
        return read_bound(words, &tolerance->relative);
    if (strcmp(name, "ulp") != 0)
        return reject(words, "expected atol, rtol or ulp");
    return (next_word(words) && parse_count(words->word, &tolerance->ulp)) ||
           reject(words, "expected a count");
}

static void apply_tolerance(void *context, struct prompt *prompt, bool finished)
{
    (void)finished;
    struct words words = {.prompt = prompt, .breaks = " =,"};
    struct tolerance tolerance = {0};
    while (next_word(&words))
        if (!read_tolerance_part(&words, &tolerance))
            return;
    set_tolerance(context, &tolerance);
}

void ask_for_tolerance(struct trace_session *session)
{
    static const struct prompt_use use = {
        .label = "tolerance",
        .help = "atol 1e-6 rtol 1e-5, or ulp 4",
        .apply = apply_tolerance,
        .waits_for_enter = true,
        .has_history = true,
    };
    if (session_require_two_traces(session))
        app_open_prompt(session->app, &use, session, tolerance_words(&session->worker.tolerance).text);
}
