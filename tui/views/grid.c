/* The grid: one tag's values as a heat map of a dispatch's threads, with every finding marked on it. */
#include "tui/app/saving.h"
#include "tui/views/map_view.h"
#include "tui/widgets/entry_text.h"
#include "tui/widgets/heatmap_draw.h"
#include "tui/widgets/layout.h"

/* ---- The job ---- */

static void run_raster(struct task *task, const struct worker *worker, const struct job_key *key,
                       void *raster)
{
    struct scope scope;
    struct matches matches = {0};
    if (scope_of_tag(task, worker, key, &scope, &matches) && raster_create(task, key->settings, raster)) {
        if (raster_draw_values(task, raster, scope.trace, scope.selection))
            raster_draw_failures(task, raster, scope.trace, indexed_side(worker, key->side)->summary.hits);
    }
    matches_free(&matches);
}

/* A struct raster of the key's tag, in the struct window that is its settings. */
static const struct job_type raster_job = {
    .settings_size = sizeof(struct window),
    .result_size = sizeof(struct raster),
    .run = run_raster,
    .release = release_raster,
};

/* ---- The view ---- */

static bool has_picture(struct view *view)
{
    return map_of(view)->dispatch && view->session->tag;
}

static bool grid_open(struct view *view)
{
    map_view_follow_focus(view);
    session_suit_tag(view->session, view->type);
    return true;
}

static void grid_ask(struct view *view)
{
    if (!has_picture(view))
        return;
    struct window window = map_view_follow_filter(view);
    struct job_key key = session_key(view->session);
    key.tag = view->session->tag;
    key.settings = &window;
    worker_ask(&view->session->worker, &raster_job, &key);
}

/* NULL until the raster is ready. */
static const struct cell *cursor_cell(struct view *view)
{
    return heatmap_cursor_cell(map_of(view), session_result_for_tag(view->session, &raster_job));
}

/* A cell may cover several findings of one kind. If the entry in focus is one of them, that is the one meant.
 */
static uint32_t position_under_cursor(struct view *view)
{
    const struct heatmap *map = map_of(view);
    const struct cell *cell = cursor_cell(view);
    struct entry focus;
    if (cell && cell_alarm(cell) && session_focused_entry(view->session, &focus)) {
        bool is_in_cell = focus.dispatch == map->dispatch && heatmap_cursor_holds(map, focus.thread);
        if (is_in_cell && entry_alarm(&focus) == cell_alarm(cell))
            return focus.position;
    }
    return position_shown(cell);
}

static void follow_cursor(struct view *view)
{
    const struct cell *cell = cursor_cell(view);
    if (position_shown(cell) != NO_POSITION)
        map_view_focus_on_entry(view, position_shown(cell));
    else
        map_view_focus_on_thread(view, heatmap_cursor_thread(map_of(view)), cell != NULL);
}

static void draw_cursor_line(struct view *view, struct pen pen)
{
    uint32_t position = position_under_cursor(view);
    struct text text = {0};
    text_add(&text, " ");
    if (position == NO_POSITION) {
        heatmap_cell_filter(map_of(view), &text);
        pen_take_text(&pen, ROLE_PLAIN, &text);
        if (cursor_cell(view))
            pen_text(&pen, ROLE_FAINT, ":  nothing logged");
        return;
    }
    struct entry entry = entry_at(session_trace(view->session), position);
    describe_thread(entry.dispatch, entry.thread, &text);
    text_add(&text, ":  ");
    pen_take_text(&pen, ROLE_PLAIN, &text);
    describe_entry(&entry, &text);
    pen_take_text(&pen, value_role(&entry, ROLE_STRONG), &text);
}

static void grid_draw(struct view *view, struct canvas *canvas)
{
    if (!has_picture(view)) {
        draw_message(canvas, view->app->body, "there are no entries to draw");
        return;
    }
    struct heatmap_contents contents = {.raster = session_result_for_tag(view->session, &raster_job),
                                        .trace = session_trace(view->session),
                                        .empty_means = "nothing logged"};
    map_view_lay_out(view);
    follow_cursor(view);
    map_view_draw_title(view, canvas, view->session->tag);
    heatmap_draw(map_of(view), canvas, contents);
    draw_cursor_line(view, map_view_cursor_line(view, canvas));
}

static void open_cell_in_table(struct view *view)
{
    struct trace_session *session = view->session;
    struct text filter = {0};
    if (session_trace(session)->dispatches.count > 1 && session->filters.dispatch == ALL_DISPATCHES)
        text_format(&filter, "dispatch == %" PRIu32 " && ", map_of(view)->dispatch->number);
    heatmap_cell_filter(map_of(view), &filter);
    session_drill(session, &filter, position_under_cursor(view));
}

static bool grid_act(struct view *view, enum action action)
{
    if (!map_of(view)->dispatch)
        return false;
    map_view_lay_out(view);
    if (action != ACT_DRILL)
        return map_view_act(view, action);
    open_cell_in_table(view);
    return true;
}

static void grid_click(struct view *view, int x, int y)
{
    map_view_click_on(view, session_result_for_tag(view->session, &raster_job), x, y);
}

const struct view_type grid_view = {
    MAP_VIEW_FIELDS,
    .open = grid_open,
    .ask = grid_ask,
    .draw = grid_draw,
    .act = grid_act,
    .click = grid_click,
    .write_csv = write_entries_of_tag,
    .follow_focus = map_view_follow_focus,
};
