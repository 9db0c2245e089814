#include "tui/app.h"

const struct finding *app_finding(const struct app *app)
{
    const struct product *indexed = app_indexed(app);
    return indexed && app->finding < indexed->summary.findings.count
               ? &indexed->summary.findings.items[app->finding]
               : NULL;
}

static void clear_filters(struct app *app)
{
    app->filters = (struct filters){.dispatch = ALL_DISPATCHES};
    app->drilled_from = NULL;
}

/* Moves the focus to an entry, and lifts any filter that would hide it. */
static void go_to_entry(struct app *app, uint32_t position)
{
    const struct product *selection = app_product(app, STAGE_SELECTION);
    const uint64_t *selected = selection ? selection->selections[app->side] : NULL;
    if (selected && !bit_test(selected, position)) {
        clear_filters(app);
        app_notice(app, "the filter was cleared, since it hid this entry");
    }
    struct entry entry = entry_at(app_trace(app), position);
    struct brief spare;
    app->focus = position;
    app->grid.errors = false;
    app_set_tag(app, entry_tag_name(&entry, &spare));
    if (app->view == &grid_view || app->view == &tensor_view || app->view == &pivot_view ||
        app->view == &thread_view)
        app->view->enter(app);
    else if (app->opened && app->view != &histogram_view)
        app_show(app, &table_view);
}

void app_go_to_finding(struct app *app, size_t number)
{
    app->finding = number;
    const struct finding *finding = app_finding(app);
    if (finding && finding->first.position != NO_POSITION)
        go_to_entry(app, finding->first.position);
    else if (finding)
        app_notice(app, "this finding's entry was dropped from a full buffer");
}

static void step_finding(struct app *app, bool forward)
{
    size_t count = app_indexed(app)->summary.findings.count;
    if (count == 0)
        app_notice(app, "there are no findings");
    else
        app_go_to_finding(app, (app->finding + (forward ? 1 : count - 1)) % count);
}

struct stop {
    const struct dispatch *dispatch;
    uint64_t thread;
    size_t finding;
};

/* The first thread at or after (dispatch, thread) that hit any breakpoint. */
static struct stop next_stop(const finding_list *findings, uint32_t dispatch, uint64_t thread)
{
    struct stop best = {0};
    for (size_t f = 0; f < findings->count; f++) {
        const struct finding *finding = &findings->items[f];
        for (size_t i = 0; finding->kind == KIND_BREAK && finding->first.position != NO_POSITION &&
                           i < finding->affected.count;
             i++) {
            const struct affected *affected = &finding->affected.items[i];
            uint32_t number = affected->dispatch->number;
            if (number < dispatch || (best.dispatch && number > best.dispatch->number))
                continue;
            uint64_t next = thread_set_next(&affected->threads, number == dispatch ? thread : 0);
            if (next != NO_THREAD && (best.dispatch != affected->dispatch || next < best.thread))
                best = (struct stop){affected->dispatch, next, f};
        }
    }
    return best;
}

static void go_to_breakpoint(struct app *app)
{
    const struct product *indexed = app_indexed(app);
    const finding_list *findings = &indexed->summary.findings;
    struct entry here = app->focus == NO_POSITION ? (struct entry){0} : entry_at(app_trace(app), app->focus);
    struct stop stop = here.kind == KIND_BREAK ? next_stop(findings, here.dispatch->number, here.thread + 1)
                                               : (struct stop){0};
    stop = stop.dispatch ? stop : next_stop(findings, 0, 0);
    if (!stop.dispatch) {
        for (size_t i = 0; i < findings->count; i++)
            if (findings->items[i].kind == KIND_BREAK)
                app_go_to_finding(app, i);
        if (!*app->notice)
            app_notice(app, "no breakpoint was hit");
        return;
    }
    const uint32_t *position =
        indexed->index.positions + index_seek(&indexed->index, stop.dispatch, stop.thread);
    while (slot_kind(slot_at(stop.dispatch, *position)) != KIND_BREAK)
        position++;
    app->finding = stop.finding;
    go_to_entry(app, *position);
}

static void apply_explanation(struct app *app)
{
    const struct finding *finding = app_finding(app);
    const struct diff *diff = app_in_diff(app) ? app_diff(app) : NULL;
    struct text filter = {0};
    bool found = diff ? explanation_filter(&diff->origin_explanation, &diff->origin, &filter) ||
                            explanation_filter(&diff->explanation, &diff->affected, &filter)
                 : finding ? explanation_filter(&finding->explanation, &finding->affected, &filter)
                           : false;
    if (found && filter.length < sizeof app->filters.typed) {
        clear_filters(app);
        memcpy(app->filters.typed, filter.bytes, filter.length);
    } else {
        app_notice(app, diff || finding ? "these threads have no short pattern; f lists them"
                                        : "there is nothing to explain");
    }
    text_free(&filter);
}

/* A grid always shows one dispatch, so there the cycle leaves out "all". */
static void step_dispatch(struct app *app, bool forward)
{
    long count = (long)app_trace(app)->dispatches.count, current = app->filters.dispatch;
    if (count < 2) {
        app_notice(app, "the trace has only one dispatch");
        return;
    }
    if (app->view == &grid_view && app->grid.map.dispatch)
        app->filters.dispatch = ((long)app->grid.map.dispatch->number + (forward ? 1 : count - 1)) % count;
    else
        app->filters.dispatch = (current + 1 + (forward ? 1 : count)) % (count + 1) - 1;
}

static bool suits_view(const struct app *app, const struct tag_summary *tag)
{
    bool has_values = tag->types & ~(1u << TYPE_NONE);
    return app->view == &histogram_view ? has_values || tag->histogram
                                        : tag->entries.count > 0 && (has_values || app->view != &tensor_view);
}

static void step_tag(struct app *app, bool forward)
{
    const tag_list *tags = &app_indexed(app)->summary.tags;
    const struct tag_summary *current = app->tag ? find_tag(tags, app->tag) : NULL;
    size_t at = current ? (size_t)(current - tags->items) : tags->count - 1;
    for (size_t tried = 0; tried < tags->count; tried++) {
        at = (at + (forward ? 1 : tags->count - 1)) % tags->count;
        if (suits_view(app, &tags->items[at])) {
            app_set_tag(app, tags->items[at].name);
            return;
        }
    }
}

/* A view's key closes it again. */
static void toggle_view(struct app *app, const struct view *view)
{
    bool errors = view == &grid_view && app_in_diff(app);
    if (app->view == view) {
        app_show(app, errors ? &diff_view : &table_view);
        return;
    }
    app->grid.errors = errors;
    app_show(app, view);
    const struct tag_summary *tag = app->tag ? find_tag(&app_indexed(app)->summary.tags, app->tag) : NULL;
    const struct summary *summary = &app_indexed(app)->summary;
    if (view == &tensor_view && summary->tensors.count && !(tag && tag_is_tensor(tag)))
        app_set_tag(app, summary->tensors.items->name);
    else if ((view == &grid_view || view == &tensor_view || view == &histogram_view) &&
             !(tag && suits_view(app, tag)))
        step_tag(app, true);
}

static void go_back(struct app *app)
{
    const struct view *back = app->view == &table_view && app->drilled_from ? app->drilled_from : &table_view;
    *app->filters.drilled = '\0';
    app->drilled_from = NULL;
    app->view = back;
}

/* The thread view shows all of a thread, so a filter would seem to do nothing there. */
static void open_prompt(struct app *app)
{
    if (app->view == &thread_view)
        app->view = app->thread.parent;
    prompt_open(&app->prompt, app->filters.typed);
}

static void swap_sides(struct app *app)
{
    app->side = !app->side;
    app->focus = NO_POSITION;
    app->opened = false;
    app->finding = app->table.spark_count = 0;
    app->filters.dispatch = ALL_DISPATCHES;
    app->table.scroll = (struct scroll){0};
    app->table.shown_key = 0;
    *app->filters.drilled = '\0';
    app->drilled_from = NULL;
    app->view = &table_view;
}

static void act_on_two_traces(struct app *app, enum action action)
{
    if (!app->workshop.stock.traces[SIDE_A]) {
        app_notice(app, "this needs two traces: gputrace-tui A B");
    } else if (action == ACT_SWAP) {
        swap_sides(app);
    } else {
        if (app->side == SIDE_A)
            swap_sides(app);
        app_show(app, app->view == &diff_view ? &table_view : &diff_view);
    }
}

static void act_when_indexed(struct app *app, enum action action)
{
    switch (action) {
    case ACT_NEXT:
    case ACT_PREVIOUS: step_finding(app, action == ACT_NEXT); break;
    case ACT_NEXT_TAG:
    case ACT_PREVIOUS_TAG: step_tag(app, action == ACT_NEXT_TAG); break;
    case ACT_BREAKPOINT: go_to_breakpoint(app); break;
    case ACT_EXPLAIN: apply_explanation(app); break;
    case ACT_REPORT: show_report(app); break;
    case ACT_DISPATCH_INFO: show_dispatch(app); break;
    case ACT_ACCESS: show_access(app); break;
    case ACT_GRID: toggle_view(app, &grid_view); break;
    case ACT_HISTOGRAM: toggle_view(app, &histogram_view); break;
    case ACT_STATS: toggle_view(app, &stats_view); break;
    case ACT_TENSOR: toggle_view(app, &tensor_view); break;
    case ACT_PIVOT: toggle_view(app, &pivot_view); break;
    default: break;
    }
}

void app_act(struct app *app, enum action action)
{
    switch (action) {
    case ACT_QUIT: app->quitting = true; break;
    case ACT_HELP: show_help(app); break;
    case ACT_BACK: go_back(app); break;
    case ACT_FILTER: open_prompt(app); break;
    case ACT_CLEAR: clear_filters(app); break;
    case ACT_NEXT_DISPATCH:
    case ACT_PREVIOUS_DISPATCH: step_dispatch(app, action == ACT_NEXT_DISPATCH); break;
    case ACT_DIFF:
    case ACT_SWAP: act_on_two_traces(app, action); break;
    case ACT_ASSERTS:
        app->filters.asserts_only = !app->filters.asserts_only;
        app_show(app, app->view == &diff_view ? &diff_view : &table_view);
        break;
    case ACT_MOUSE:
        app->mouse = !app->mouse;
        app_notice(app, app->mouse ? "mouse on" : "mouse off: text can be selected and copied");
        break;
    default:
        if (app_indexed(app))
            act_when_indexed(app, action);
        else
            app_notice(app, "that needs the index, which is not ready");
    }
}
