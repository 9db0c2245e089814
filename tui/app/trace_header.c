/* Draws the header. On a narrow screen, each line gives up its least useful parts first. */
#include "tui/app/trace_header.h"

#include "trace/report/describe.h"
#include "tui/app/differences.h"

/* ---- The title ---- */

static void describe_title(const struct trace_session *session, const struct dispatch *dispatch,
                           struct text *out)
{
    const struct trace *trace = session_trace(session);
    if (session_compares(session)) {
        text_format(out, " A %s  B %s", base_name(session->worker.traces[SIDE_A]->name),
                    base_name(trace->name));
    } else {
        if (session_has_two_traces(session))
            text_add(out, session->side == SIDE_A ? " A" : " B");
        text_format(out, " %s", base_name(trace->name));
        if (dispatch && trace->dispatches.count > 1)
            text_format(out, "  dispatch %" PRIu32 " of 0-%zu", dispatch->number,
                        trace->dispatches.count - 1);
    }
    if (dispatch && !dispatch->silent && !dispatch->is_array)
        text_format(out, "  %s", geometry_text(&dispatch->geometry).text);
}

/* "" until the index is ready. */
static struct brief entry_counts_text(const struct trace_session *session)
{
    const struct indexed_trace *indexed = session_indexed(session);
    if (!indexed)
        return (struct brief){""};
    const struct health *health = &indexed->summary.health;
    return brief("  %s, %s dropped ", brief_plural(health->entries, "entry", "entries").text,
                 health->dropped ? brief_count(health->dropped).text : "none");
}

static void draw_title(const struct trace_session *session, struct pen pen)
{
    const struct trace *trace = session_trace(session);
    const struct dispatch *dispatch = trace->dispatches.count ? session_dispatch(session) : NULL;
    while (dispatch && holds_outputs(dispatch))
        dispatch--;
    struct text title = {0};
    describe_title(session, dispatch, &title);

    struct brief counts = entry_counts_text(session);
    int spare = pen_room(&pen) - display_width(text_string(&title)) - display_width(counts.text);
    if (spare >= 0)
        pen_at_end(&pen, ROLE_BAR, counts.text);

    const char *extras[] = {dispatch ? dispatch->kernel : NULL, trace->device};
    for (size_t i = 0; i < COUNT_OF(extras); i++) {
        if (!extras[i])
            continue;
        spare -= 2 + display_width(extras[i]);
        if (spare >= 0)
            text_format(&title, "  %s", extras[i]);
    }
    pen_take_text(&pen, ROLE_BAR, &title);
    pen_fill(&pen, ROLE_BAR);
}

/* ---- The warning ---- */

struct warning {
    char text[MAX_NOTICE_BYTES];
};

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

/* Why what is on screen is not the whole truth; "" if it is. */
static struct warning find_warning(const struct trace_session *session)
{
    struct warning warning = {""};
    warn_if_incomplete(session, session->side, &warning);
    if (session_compares(session))
        warn_if_incomplete(session, SIDE_A, &warning);
    warn_if_unchecked(session, &warning);
    if (!*warning.text)
        append_to(warning.text, sizeof warning.text, "%s", session->banner);
    return warning;
}

/* ---- The finding, or the diff's verdict ---- */

/* Draws `lead_in`, `joint` and the pattern. The pattern is the point of the line, so the lead-in gives way.
 */
static void draw_pattern(struct pen *pen, const struct explanation *explanation, const char *lead_in,
                         const char *joint)
{
    struct text pattern = {0};
    describe_pattern(explanation, &pattern);
    if (!pattern.length)
        joint = "";
    else if (explanation->everywhere)
        joint = ", in ";

    int width = display_width(lead_in) + display_width(joint) + display_width(text_string(&pattern));
    if (width <= pen_room(pen))
        pen_text(pen, ROLE_PLAIN, lead_in);
    pen_text(pen, ROLE_PLAIN, joint);
    pen_take_text(pen, ROLE_ACCENT, &pattern);
}

static void draw_no_findings(const struct trace *trace, const struct health *health, struct pen pen)
{
    const char *why = why_empty(trace, health);
    if (why)
        pen_format(&pen, ROLE_WARNING, " nothing was recorded: %s", why);
    else
        pen_format(&pen, health_is_all_clear(health) ? ROLE_GOOD : ROLE_WARNING, " %s",
                   verdict_without_findings(health).text);
}

static void draw_finding(const struct trace_session *session, struct pen pen)
{
    const struct indexed_trace *indexed = session_indexed(session);
    if (!indexed) {
        pen_text(&pen, ROLE_WARNING, " arrival order, until the index and the findings are ready");
        return;
    }
    const struct finding *finding = session_finding(session);
    if (!finding) {
        draw_no_findings(session_trace(session), &indexed->summary.health, pen);
        return;
    }

    pen_at_end(&pen, ROLE_FAINT,
               brief(" %zu/%zu ", session->finding + 1, indexed->summary.findings.count).text);
    struct text text = {0};
    text_add(&text, " ! ");
    describe_finding(finding, &text);
    pen_take_text(&pen, ROLE_BAD, &text);

    struct brief first = {""};
    if (finding->first.thread != NO_THREAD)
        first = brief(", first in %s",
                      thread_name(&finding->first.dispatch->geometry, finding->first.thread).text);
    draw_pattern(&pen, &finding->explanation, first.text, ", where ");
}

static void draw_verdict(const struct trace_session *session, struct pen pen)
{
    const struct diff *diff = session_diff(session);
    if (!diff) {
        pen_text(&pen, ROLE_FAINT, " comparing");
        return;
    }
    if (diff->equal) {
        pen_format(&pen, ROLE_GOOD, " equal: %s",
                   brief_plural(diff->compared, "pair agrees", "pairs agree").text);
        return;
    }

    pen_format(&pen, ROLE_BAD, " ! %s of %s differ", brief_count(diff->differing).text,
               brief_count(diff->compared).text);
    for (enum side side = SIDE_A; side <= SIDE_B; side++)
        if (diff->only[side])
            pen_format(&pen, ROLE_BAD, ", %s only in %c", brief_count(diff->only[side]).text, "AB"[side]);
    if (diff->origin_explanation.pattern)
        draw_pattern(&pen, &diff->origin_explanation, "", ", first where ");
    else
        draw_pattern(&pen, &diff->explanation, "", ", where ");
}

/* ---- The filter ---- */

/* At the end of the line: the progress of a running job, or else how many entries the filter selects. */
static void draw_progress_or_matches(const struct trace_session *session, struct pen *pen)
{
    const struct background_job *job = session->worker.running;
    const char *phase = job && !job->type->hides_progress ? job->task.phase : NULL;
    if (phase) {
        struct brief progress = brief(" %s ", phase);
        if (job->task.total)
            append_to(progress.text, sizeof progress.text, "%d%% ", task_percent(&job->task));
        pen_at_end(pen, ROLE_WARNING, progress.text);
        return;
    }
    const struct selected_entries *selected = session_result(session, &selection_job);
    if (selected && selected->matches.filter && !session_compares(session))
        pen_at_end(pen, ROLE_PLAIN,
                   brief(" %s of %s ", brief_count(selected->count).text,
                         brief_count(session_index(session)->count).text)
                       .text);
}

/* An open prompt takes this line, whatever it edits. */
static void draw_filter(const struct app *app, struct pen pen, struct rect error_line)
{
    draw_progress_or_matches(app->session, &pen);
    if (app->prompt_use) {
        pen_text(&pen, ROLE_ACCENT, brief(" %s: ", app->prompt_use->label).text);
        prompt_draw(&app->prompt, &pen, error_line);
        return;
    }
    const char *filter = session_filter(app->session);
    pen_text(&pen, ROLE_FAINT, " filter: ");
    if (filter)
        pen_format(&pen, ROLE_STRONG, "%s", filter);
    else
        pen_format(&pen, ROLE_FAINT, "none");
}

/* ---- The whole ---- */

int trace_header_height(const struct app *app)
{
    enum { STANDING_LINES = 3 };
    struct warning warning = find_warning(app->session);
    return *warning.text ? STANDING_LINES + 1 : STANDING_LINES;
}

void draw_trace_header(const struct app *app, struct canvas *canvas, struct rect area)
{
    const struct trace_session *session = app->session;
    draw_title(session, take_line(canvas, &area));

    struct warning warning = find_warning(session);
    if (*warning.text) {
        struct pen pen = take_line(canvas, &area);
        pen_format(&pen, ROLE_WARNING, " %s", warning.text);
    }

    if (session_compares(session))
        draw_verdict(session, take_line(canvas, &area));
    else
        draw_finding(session, take_line(canvas, &area));

    struct pen filter_line = take_line(canvas, &area);
    struct rect line_below = {.x = area.x, .y = area.y, .width = area.width, .height = 1};
    draw_filter(app, filter_line, line_below);
}
