#include "trace/access/warp.h"
#include "tui/app.h"

struct frame {
    struct rect title, warning, finding, filter, error, body, hints;
};

static void keep_first(void *line, const char *sentence)
{
    if (!*(char *)line)
        append_to(line, sizeof((struct app *)0)->notice, "incomplete: %s", sentence);
}

/* Why the trace is not the whole truth, in a buffer the size of a notice; "" if it is. */
static void find_warning(const struct app *app, char *line)
{
    *line = '\0';
    for (int side = SIDE_B; side >= SIDE_A; side--) {
        const struct product *indexed = workshop_latest(&app->workshop, STAGE_TRACE_A + side);
        if (indexed && (side == (int)app->side || app_in_diff(app)))
            health_explain(app->workshop.stock.traces[side], &indexed->summary.health, keep_first, line);
    }
    if (!*line && app->banner)
        append_to(line, sizeof app->notice, "%s", app->banner);
}

static struct frame divide(const struct app *app, const struct canvas *canvas, char *warning)
{
    struct frame frame = {.body = {0, 0, canvas->width, canvas->height}};
    find_warning(app, warning);
    frame.title = take_top(&frame.body, 1);
    frame.warning = take_top(&frame.body, *warning != '\0');
    frame.finding = take_top(&frame.body, 1);
    frame.filter = take_top(&frame.body, 1);
    frame.hints = take_bottom(&frame.body, 1);
    frame.error =
        (struct rect){0, frame.body.y, frame.body.width, 1}; /* over the body, so that nothing jumps */
    return frame;
}

void app_lay_out(struct app *app, const struct canvas *canvas)
{
    char warning[sizeof app->notice];
    app->body = divide(app, canvas, warning).body;
}

const struct dispatch *dispatch_in_view(const struct app *app)
{
    const struct trace *trace = app_trace(app);
    if (app->view == &grid_view && app->grid.map.dispatch)
        return app->grid.map.dispatch;
    const struct product *tensor = app->view == &tensor_view ? app_product(app, STAGE_TENSOR) : NULL;
    if (tensor && tensor->tensor.shape.dispatch)
        return tensor->tensor.shape.dispatch;
    if (app->filters.dispatch != ALL_DISPATCHES)
        return &trace->dispatches.items[app->filters.dispatch];
    return app->focus != NO_POSITION ? dispatch_at(trace, app->focus) : trace->dispatches.items;
}

static void draw_title(const struct app *app, struct pen pen)
{
    const struct trace *trace = app_trace(app), *other = app->workshop.stock.traces[SIDE_A];
    const struct dispatch *dispatch = trace->dispatches.count ? dispatch_in_view(app) : NULL;
    const struct product *indexed = app_indexed(app);
    struct text text = {0};
    if (app_in_diff(app))
        text_format(&text, " A %s  B %s", base_name(other->name), base_name(trace->name));
    else
        text_format(&text, " %s%s", !other ? "" : app->side == SIDE_A ? "A " : "B ", base_name(trace->name));
    if (dispatch && trace->dispatches.count > 1 && !app_in_diff(app))
        text_format(&text, "  dispatch %" PRIu32 " of 0-%zu", dispatch->number, trace->dispatches.count - 1);
    if (dispatch && !dispatch->silent && !dispatch->is_array)
        text_format(&text, "  %s", geometry_text(&dispatch->geometry).text);

    struct brief counts = {""};
    if (indexed)
        counts = brief(
            "  %s, %s dropped ", brief_plural(indexed->summary.health.entries, "entry", "entries").text,
            indexed->summary.health.dropped ? brief_count(indexed->summary.health.dropped).text : "none");
    int spare = pen_room(&pen) - display_width(text_string(&text)) - (int)strlen(counts.text);
    const char *extras[] = {dispatch ? dispatch->kernel : NULL, trace->device};
    for (size_t i = 0; i < COUNT_OF(extras); i++)
        if (extras[i] && (spare -= 2 + display_width(extras[i])) >= 0)
            text_format(&text, "  %s", extras[i]);
    if (pen_room(&pen) >= display_width(text_string(&text)) + (int)strlen(counts.text))
        pen_right(&pen, ROLE_BAR, counts.text);
    pen_built(&pen, ROLE_BAR, &text);
    pen_fill(&pen, ROLE_BAR);
}

/* The pattern is the point of the line, so the lead-in gives way first. */
static void draw_with_pattern(struct pen *pen, const struct explanation *explanation, const char *optional,
                              const char *joint)
{
    struct text pattern = {0};
    describe_pattern(explanation, &pattern);
    joint = explanation->everywhere ? ", in " : joint;
    if (display_width(optional) + (pattern.length ? (int)strlen(joint) + display_width(pattern.bytes) : 0) <=
        pen_room(pen))
        pen_text(pen, ROLE_PLAIN, optional);
    pen_text(pen, ROLE_PLAIN, pattern.length ? joint : "");
    pen_built(pen, ROLE_ACCENT, &pattern);
}

static void draw_finding(const struct app *app, struct pen pen)
{
    const struct product *indexed = app_indexed(app);
    const struct finding *finding = app_finding(app);
    if (!indexed) {
        pen_text(&pen, ROLE_WARNING, " arrival order, until the index and the findings are ready");
    } else if (!finding) {
        const char *empty = why_empty(app_trace(app), &indexed->summary.health);
        pen_format(&pen, empty ? ROLE_WARNING : ROLE_GOOD,
                   empty ? " nothing was recorded: %s" : " no findings", empty);
    } else {
        struct text text = {0};
        pen_right(&pen, ROLE_FAINT,
                  brief(" %zu/%zu ", app->finding + 1, indexed->summary.findings.count).text);
        text_add(&text, " ! ");
        describe_finding(finding, &text);
        pen_built(&pen, ROLE_BAD, &text);
        struct brief first = brief(
            ", first in %s", thread_name(&finding->first.dispatch->geometry, finding->first.thread).text);
        draw_with_pattern(&pen, &finding->explanation, finding->first.thread == NO_THREAD ? "" : first.text,
                          ", where ");
    }
}

static void draw_verdict(const struct app *app, struct pen pen)
{
    const struct diff *diff = app_diff(app);
    if (!diff) {
        pen_text(&pen, ROLE_FAINT, " comparing");
    } else if (diff->equal) {
        pen_format(&pen, ROLE_GOOD, " equal: %s",
                   brief_plural(diff->compared, "pair agrees", "pairs agree").text);
    } else {
        pen_format(&pen, ROLE_BAD, " ! %s of %s differ", brief_count(diff->differing).text,
                   brief_count(diff->compared).text);
        for (int side = SIDE_A; side <= SIDE_B; side++)
            if (diff->only[side])
                pen_format(&pen, ROLE_BAD, ", %s only in %c", brief_count(diff->only[side]).text, "AB"[side]);
        bool spreads = diff->origin_explanation.pattern;
        draw_with_pattern(&pen, spreads ? &diff->origin_explanation : &diff->explanation, "",
                          spreads ? ", first where " : ", where ");
    }
}

static void draw_filter(const struct app *app, struct pen pen, struct rect error_line)
{
    const struct product *in_hand = app->workshop.in_hand, *selection = app_product(app, STAGE_SELECTION);
    const char *phase = in_hand && in_hand->request.stage != STAGE_SPARK ? in_hand->task.phase : NULL;
    if (phase)
        pen_right(
            &pen, ROLE_WARNING,
            brief(in_hand->task.total ? " %s %d%% " : " %s ", phase, task_percent(&in_hand->task)).text);
    else if (selection && selection->filter && !app_in_diff(app))
        pen_right(&pen, ROLE_PLAIN,
                  brief(" %s of %s ", brief_count(selection->matches).text,
                        brief_count(selection->rows.index->count).text)
                      .text);

    pen_text(&pen, app->prompt.open ? ROLE_ACCENT : ROLE_FAINT,
             app->prompt.open && app->prompt.for_view ? " view: " : " filter: ");
    if (app->prompt.open)
        prompt_draw(&app->prompt, &pen, error_line);
    else
        pen_format(&pen, app->filter_text.length ? ROLE_STRONG : ROLE_FAINT, "%s",
                   app->filter_text.length ? app->filter_text.bytes : "none");
}

static bool is_worth_hinting(const struct app *app, enum action action)
{
    if (action == ACT_TENSOR)
        return app_indexed(app) && app_indexed(app)->summary.tensors.count;
    if (action == ACT_ACCESS)
        return app->focus != NO_POSITION && is_access(entry_at(app_trace(app), app->focus).kind);
    return action != ACT_DIFF || app->workshop.stock.traces[SIDE_A];
}

static void draw_hints(const struct app *app, struct pen pen)
{
    if (*app->notice || app->prompt.open) {
        pen_format(&pen, *app->notice ? ROLE_WARNING : ROLE_FAINT, " %s",
                   *app->notice ? app->notice
                   : app->prompt.for_view
                       ? "Enter or Esc: done.  List the axes as NAME, NAME=INT or NAME=START-END"
                       : "Enter or Esc: done.  Try: tag == acc && x in 8..15, isnan(value), @row == 5");
        return;
    }
    draw_standing_hints(&pen);
    for (const struct hint *hint = app->view->hints;
         hint < app->view->hints + COUNT_OF(app->view->hints) && hint->text; hint++)
        if (is_worth_hinting(app, hint->action))
            draw_hint(&pen, *hint);
}

void app_draw(struct app *app, struct canvas *canvas)
{
    if (is_too_small(canvas))
        return;
    char warning[sizeof app->notice];
    struct frame frame = divide(app, canvas, warning);
    app->body = frame.body;
    app->view->draw(app, canvas);
    draw_title(app, pen_at(canvas, frame.title, 0));
    struct pen pen = pen_at(canvas, frame.warning, 0);
    pen_format(&pen, ROLE_WARNING, " %s", warning);
    (app_in_diff(app) ? draw_verdict : draw_finding)(app, pen_at(canvas, frame.finding, 0));
    draw_filter(app, pen_at(canvas, frame.filter, 0), frame.error);
    draw_hints(app, pen_at(canvas, frame.hints, 0));
}
