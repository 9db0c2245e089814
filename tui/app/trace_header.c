/* Draws the header. On a narrow screen, each line gives up its least useful parts first. */
#include "tui/app/trace_header.h"

#include "trace/report/describe.h"
#include "tui/app/bindings.h"
#include "tui/app/differences.h"
#include "tui/app/findings.h"
#include "tui/app/questions.h"
#include "tui/app/reloading.h"
#include "tui/app/warning.h"
#include "tui/widgets/view_bar.h"

/* ---- The bar of views ---- */

/* A view that has no tab belongs to the nearest below it that has. */
static void mark_current_tab(const struct app *app, struct view_bar *bar)
{
    for (size_t depth = app->stack.count; depth > 0; depth--) {
        enum view_id shown = app->stack.items[depth - 1].view->id;
        if (shown == VIEW_STEPS || shown == VIEW_WHY)
            shown = VIEW_SOURCE;
        for (size_t i = 0; i < bar->count; i++) {
            enum view_id id;
            if (action_shows_view(bar->tabs[i].action, &id) && id == shown) {
                bar->tabs[i].is_current = true;
                return;
            }
        }
    }
}

static struct view_bar bar_of_views(const struct app *app, const char *status)
{
    const struct trace_session *session = app->session;
    struct view_bar bar = {
        .tabs = {{.name = "Entries", .action = ACT_SHOW_TABLE},
                 {.name = "Source", .action = ACT_SHOW_SOURCE},
                 {.name = "Grid", .action = ACT_SHOW_GRID},
                 {.name = "Histogram", .action = ACT_SHOW_HISTOGRAM},
                 {.name = "Tensor", .action = ACT_SHOW_TENSOR},
                 {.name = "Stats", .action = ACT_SHOW_STATS, .is_minor = true},
                 {.name = "Pivot", .action = ACT_SHOW_PIVOT, .is_minor = true},
                 {.name = "Diff", .action = ACT_SHOW_DIFF, .is_empty = !session_has_two_traces(session)},
                 {.name = "Findings", .action = ACT_SHOW_FINDINGS, .is_empty = finding_count(session) == 0},
                 {.name = "Dispatches", .action = ACT_SHOW_DISPATCHES}},
        .status = status,
    };
    while (bar.tabs[bar.count].name)
        bar.count++;
    mark_current_tab(app, &bar);
    return bar;
}

enum action click_trace_header(const struct app *app, int x, int y)
{
    struct brief status = reloading_status(app->session);
    struct view_bar bar = bar_of_views(app, status.text);
    return y == 0 ? view_bar_click(&bar, app->body.width, x) : ACT_NONE;
}

/* ---- The title ---- */

static void describe_title(const struct trace_session *session, const struct dispatch *dispatch,
                           struct text *out)
{
    const struct trace *trace = session_trace(session);
    bool a_is_run_before = session_has_two_traces(session) && session->live.feeds[SIDE_B].path &&
                           !session->live.feeds[SIDE_A].path;
    if (session_compares(session) && a_is_run_before) {
        text_format(out, " %s  A the run before  B this run", base_name(trace->name));
    } else if (session_compares(session)) {
        text_format(out, " A %s  B %s", base_name(session->worker.traces[SIDE_A]->name),
                    base_name(trace->name));
    } else {
        if (session_has_two_traces(session))
            text_add(out, session->side == SIDE_A ? " A" : " B");
        text_format(out, " %s", base_name(trace->name));
        if (a_is_run_before && session->side == SIDE_A)
            text_add(out, ", the run before");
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
    if (!indexed || !session_has_trace(session))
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

static void draw_no_findings(const struct trace_session *session, struct pen pen)
{
    const struct health *health = &session_indexed(session)->summary.health;
    const char *why = why_empty(session_trace(session), health);
    const char *of_diff = session_diff(session) ? "shows how it differs from" : "compares it with";
    if (session->live.is_flowing || (session->live.is_capturing && session->side == SIDE_B))
        pen_text(&pen, ROLE_WARNING, " no findings so far; more is on its way");
    else if (why)
        pen_format(&pen, ROLE_WARNING, " nothing was recorded: %s", why);
    else if (logs_accesses(session) && !session_accesses(session))
        pen_text(&pen, ROLE_WARNING, " no wrong values; the memory accesses have not been checked yet");
    else if (session_has_two_traces(session) && !(session_diff(session) && session_diff(session)->equal))
        pen_format(&pen, health_is_all_clear(health) ? ROLE_PLAIN : ROLE_WARNING, " %s; d %s %c",
                   verdict_without_findings(health).text, of_diff, "AB"[other_side(session->side)]);
    else
        pen_format(&pen, health_is_all_clear(health) ? ROLE_GOOD : ROLE_WARNING, " %s",
                   verdict_without_findings(health).text);
}

static void draw_lack_of_trace(const struct trace_session *session, struct pen pen)
{
    const struct live *live = &session->live;
    if (session->recording)
        draw_recording_line(session, pen);
    else if (live->is_flowing)
        pen_format(&pen, ROLE_WARNING, " waiting for entries; %s read so far",
                   size_text(live->feeds[SIDE_B].pipe_state.size).text);
    else if (live->command.pid)
        pen_text(&pen, ROLE_WARNING, " waiting for the command to write the trace; O shows its output");
}

static void draw_finding(const struct trace_session *session, struct pen pen)
{
    bool is_about_recording = session->recording && app_top(session->app)->id == VIEW_DISPATCHES;
    if (!session_has_trace(session) || is_about_recording) {
        draw_lack_of_trace(session, pen);
        return;
    }
    if (!session_indexed(session)) {
        pen_text(&pen, ROLE_WARNING, " arrival order, until the index and the findings are ready");
        return;
    }
    size_t count = finding_count(session);
    if (session->finding >= count) {
        draw_no_findings(session, pen);
        return;
    }

    const char *scope = session_filter(session) ? " unfiltered" : "";
    pen_at_end(&pen, ROLE_FAINT, brief("%s %zu/%zu ", scope, session->finding + 1, count).text);
    struct listed_finding listed = listed_finding(session, session->finding);
    struct text text = {0};
    text_add(&text, " ! ");
    describe_listed_finding(session, session->finding, &text);
    pen_take_text(&pen, listed.role, &text);
    const struct finding *finding = listed.finding;
    if (!finding)
        return;

    struct brief first = {""};
    if (finding->first.thread != NO_THREAD && !finding->first.dispatch->is_array)
        first = brief(", first in %s",
                      thread_name(&finding->first.dispatch->geometry, finding->first.thread).text);
    draw_pattern(&pen, &finding->explanation, first.text, ", where ");
}

static void draw_verdict(const struct trace_session *session, struct pen pen)
{
    const struct diff *diff = session_diff(session);
    if (!diff && session_diff_error(session)) {
        pen_text(&pen, ROLE_BAD, " the traces could not be compared");
        return;
    }
    if (!diff) {
        pen_text(&pen, ROLE_FAINT, " comparing");
        return;
    }
    if (diff->equal && diff->compared == 0) {
        pen_text(&pen, ROLE_WARNING, " nothing was compared");
        return;
    }
    if (diff->equal) {
        pen_format(&pen, ROLE_GOOD, " equal: %s",
                   brief_plural(diff->compared, "pair agrees", "pairs agree").text);
        return;
    }

    if (!diff->differing && !diff->only[SIDE_A] && !diff->only[SIDE_B]) {
        pen_format(&pen, ROLE_WARNING, " not equal, though %s; f says why",
                   brief_plural(diff->compared, "pair agrees", "pairs agree").text);
        return;
    }

    const char *separator = " ! ";
    if (diff->compared > 0) {
        pen_format(&pen, ROLE_BAD, " ! %s of %s differ", brief_count(diff->differing).text,
                   brief_count(diff->compared).text);
        separator = ", ";
    }
    for (enum side side = SIDE_A; side <= SIDE_B; side++) {
        if (!diff->only[side])
            continue;
        pen_format(&pen, ROLE_BAD, "%s%s only in %s", separator, brief_count(diff->only[side]).text,
                   side_name(diff, side));
        separator = ", ";
    }
    if (diff->origin_explanation.pattern)
        draw_pattern(&pen, &diff->origin_explanation, "", ", first where ");
    else
        draw_pattern(&pen, &diff->explanation, "", ", where ");
}

/* ---- The filter ---- */

/* How many entries the filter selects; in a diff, of B. */
static void draw_matches(const struct trace_session *session, struct pen *pen)
{
    const struct selected_entries *selected = session_result(session, &selection_job);
    const struct compared_traces *compared = worker_result(&session->worker, &diff_job);
    uint64_t count;
    if (session_compares(session) && compared && compared->matches[SIDE_B].filter)
        count = compared->selected[session->side];
    else if (!session_compares(session) && selected && selected->matches.filter)
        count = selected->count;
    else
        return;
    pen_at_end(
        pen, ROLE_PLAIN,
        brief(" %s of %s ", brief_count(count).text, brief_count(session_index(session)->count).text).text);
}

static bool draw_progress(const struct trace_session *session, struct pen *pen)
{
    const struct background_job *job = session->worker.running;
    const char *phase = job && !job->type->hides_progress ? job->task.phase : NULL;
    if (!phase)
        return false;
    struct brief progress = brief(" %s ", phase);
    if (job->task.total)
        append_to(progress.text, sizeof progress.text, "%d%% ", task_percent(&job->task));
    pen_at_end(pen, ROLE_WARNING, progress.text);
    return true;
}

/* What the watches covered, in as many words as fit in `room`. */
static void draw_coverage(const struct trace_session *session, struct pen *pen, int room)
{
    const struct indexed_trace *indexed = session_indexed(session);
    const struct coverage *coverage = indexed ? &indexed->summary.health.coverage : NULL;
    if (!coverage || coverage->dispatches == 0)
        return;
    struct brief forms[] = {brief("no watch was on, so only what the kernel logs is checked"),
                            brief("no watch was on"), brief("no watch")};
    if (!coverage->is_known) {
        forms[0] = brief("the trace does not say what was watched");
        forms[1] = brief("watches unknown");
        forms[2] = forms[1];
    } else if (coverage->has_watches) {
        const char *watches = session_trace(session)->watches;
        forms[0] =
            watches ? brief("%s (%s)", coverage_text(coverage).text, watches) : coverage_text(coverage);
        forms[1] = coverage_text(coverage);
        forms[2] = brief("%" PRIu64 "/%" PRIu64 " watched", coverage->watched, coverage->dispatches);
    }
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        if (display_width(forms[i].text) + 3 <= room) {
            pen_at_end(pen, coverage_has_gaps(coverage) ? ROLE_WARNING : ROLE_FAINT,
                       brief("  %s ", forms[i].text).text);
            return;
        }
    }
}

static void draw_setting(struct pen *pen, const char *label, const char *text)
{
    pen_text(pen, ROLE_FAINT, label);
    if (*text)
        pen_format(pen, ROLE_STRONG, "%s", text);
    else
        pen_text(pen, ROLE_FAINT, "none");
}

/* An open prompt takes this line, whatever it edits. */
static void draw_filter(const struct app *app, struct pen pen, struct rect line_below)
{
    const struct trace_session *session = app->session;
    draw_matches(session, &pen);
    bool is_in_progress = draw_progress(session, &pen);
    if (app->prompt_use) {
        app_draw_prompt(app, &pen, line_below);
        return;
    }
    const char *filter = session_filter(session);
    draw_setting(&pen, " filter: ", text_string(&session->filter_text));
    if (filter && app_top(app)->type->ignores_filter)
        pen_text(&pen, ROLE_WARNING, "  (not applied in this view)");
    if (session_compares(session))
        draw_setting(&pen, "   tolerance: ", tolerance_words(&session->worker.tolerance).text);
    if (!is_in_progress)
        draw_coverage(session, &pen, pen_room(&pen));
}

/* ---- The whole ---- */

static bool shows_binding(const struct app *app)
{
    return app->session->recording && session_has_trace(app->session) && app_top(app)->id != VIEW_DISPATCHES;
}

int trace_header_height(const struct app *app)
{
    enum { STANDING_LINES = 4 };
    struct warning warning = find_warning(app->session);
    return STANDING_LINES + (*warning.text != '\0') + shows_binding(app);
}

void draw_trace_header(const struct app *app, struct canvas *canvas, struct rect area)
{
    const struct trace_session *session = app->session;
    struct brief status = reloading_status(session);
    struct view_bar bar = bar_of_views(app, status.text);
    draw_view_bar(&bar, take_line(canvas, &area));
    draw_title(session, take_line(canvas, &area));
    if (shows_binding(app))
        draw_binding_tabs(session, take_line(canvas, &area));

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
