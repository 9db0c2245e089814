/* A line for each thread and iteration, and a column for each tag. Lines are found by stepping from thread to
 * thread, so nothing has to be counted in advance. */
#include "tui/app.h"

enum { CELL_WIDTH = 13, THREAD_WIDTH = 10, ITER_WIDTH = 6, ENTRIES_PER_THREAD = 1 << 18 };

static const struct rows *selected_rows(const struct app *app)
{
    const struct product *all = app_product(app, STAGE_ROWS);
    return all && app->pivot.ready && all->rows.count ? &all->rows : NULL;
}

/* Grouping happens between key and frame, so a very long thread is shown only in part. */
static bool load(struct app *app, const struct rows *rows, uint32_t row)
{
    struct row_range thread = index_thread_rows(rows->index, row);
    struct task task = {0};
    if (thread.end - thread.first > ENTRIES_PER_THREAD) {
        thread.end = thread.first + ENTRIES_PER_THREAD;
        app_notice(app, "a thread is shown only up to its first %d entries; `gputrace dump --pivot` has all",
                   ENTRIES_PER_THREAD);
    }
    if (!pivot_load(&task, &app->pivot.pivot, rows->index, thread))
        app_notice(app, "%s", task.error.message);
    return !task.failed;
}

/* From `place` on, inclusive, to the first selected iteration of the loaded thread. */
static bool seek_iteration(const struct app *app, struct pivot_place *place, bool forward)
{
    const struct pivot *pivot = &app->pivot.pivot;
    const uint64_t *selection = app_product(app, STAGE_SELECTION)->selections[app->side];
    for (uint32_t iter = place->iter; iter < pivot->groups.longest; iter += forward ? 1 : UINT32_MAX) {
        if (pivot_row_selected(pivot, selection, iter)) {
            *place = (struct pivot_place){pivot->rows.first, iter};
            return true;
        }
    }
    return false;
}

static bool enter_thread(struct app *app, const struct rows *rows, uint32_t row, bool forward,
                         struct pivot_place *place)
{
    if (!load(app, rows, row))
        return false;
    const struct pivot *pivot = &app->pivot.pivot;
    *place = (struct pivot_place){pivot->rows.first, forward ? 0 : pivot->groups.longest - 1};
    seek_iteration(app, place, forward);
    return true;
}

/* Returns false, and stays, at either end. */
static bool step(struct app *app, const struct rows *rows, struct pivot_place *place, bool forward)
{
    struct pivot_place next = {place->row, place->iter + (forward ? 1 : UINT32_MAX)};
    if (!load(app, rows, place->row))
        return false;
    if (seek_iteration(app, &next, forward)) {
        *place = next;
        return true;
    }
    struct row_range thread = index_thread_rows(rows->index, place->row);
    uint32_t line = rows_before(rows, forward ? thread.end : thread.first);
    return (forward ? line < rows->count : line > 0) &&
           enter_thread(app, rows, row_on_line(rows, line - !forward), forward, place);
}

static void go_to_focus(struct app *app, const struct rows *rows)
{
    uint32_t row = row_on_line(
        rows, app->focus == NO_POSITION ? 0 : line_of_row(rows, index_row_of(rows->index, app->focus)));
    struct entry entry = entry_in_row(rows->index, row);
    struct brief spare;
    uint32_t column = map_get(&app->pivot.pivot.table.by_name, string_key(entry_tag_name(&entry, &spare)));
    app->pivot.column = column < app->pivot.pivot.columns ? column : 0;
    app->pivot.cursor = app->pivot.top =
        (struct pivot_place){index_align(rows->index, row), index_iter(rows->index, row)};
    for (int i = 0; i < app->body.height / 2 && step(app, rows, &app->pivot.top, false); i++) {
    }
}

static void pivot_enter(struct app *app)
{
    app->pivot.ready = false;
}

static void pivot_ask(struct app *app)
{
    struct request request = app_request(app, STAGE_FIGURES);
    uint64_t key = string_key(request.filter ? request.filter : "");
    const tag_list *tags = &app_indexed(app)->summary.tags;
    if (app->pivot.ready && key == app->pivot.filter_key)
        return;
    app->pivot.ready = false;
    struct request rows = app_request(app, STAGE_ROWS);
    if (!workshop_ask(&app->workshop, &rows))
        return;
    if (filter_picks_columns(app_product(app, STAGE_SELECTION)->filter)) {
        const struct product *figures = workshop_ask(&app->workshop, &request);
        if (!figures)
            return;
        tags = &figures->tags;
    }
    struct task task = {0};
    pivot_free(&app->pivot.pivot);
    app->pivot.ready = pivot_create(&task, tags, &app->pivot.pivot);
    app->pivot.filter_key = key;
    app->pivot.first_column = 0;
    if (selected_rows(app))
        go_to_focus(app, selected_rows(app));
}

static bool same_place(struct pivot_place a, struct pivot_place b)
{
    return a.row == b.row && a.iter == b.iter;
}

static void reveal_cursor(struct app *app, const struct rows *rows, int lines, uint32_t columns)
{
    struct pivot_place *top = &app->pivot.top, cursor = app->pivot.cursor, highest = cursor;
    for (int i = 1; i < lines && !same_place(highest, *top) && step(app, rows, &highest, false); i++) {
    }
    bool above = cursor.row < top->row || (cursor.row == top->row && cursor.iter < top->iter);
    *top = above ? cursor : highest;
    app->pivot.first_column =
        MIN(MAX(app->pivot.first_column + columns, app->pivot.column + 1) - columns, app->pivot.column);
}

static void draw_line(struct app *app, struct pen pen, struct pivot_place place, uint32_t end_column)
{
    const struct pivot *pivot = &app->pivot.pivot;
    bool is_cursor = same_place(place, app->pivot.cursor), several = app_trace(app)->dispatches.count > 1;
    pen_text(&pen, ROLE_PLAIN, is_cursor ? ">" : " ");
    pen_field(&pen, place.iter ? ROLE_FAINT : ROLE_STRONG,
              several ? brief("%" PRIu32 ":%s", pivot->dispatch->number,
                              thread_label(&pivot->dispatch->geometry, pivot->thread).text)
                            .text
                      : thread_label(&pivot->dispatch->geometry, pivot->thread).text,
              THREAD_WIDTH);
    pen_field(&pen, ROLE_FAINT, brief_unsigned(place.iter).text, ITER_WIDTH);
    for (uint32_t column = app->pivot.first_column; column < end_column; column++) {
        uint32_t position = pivot_cell(pivot, column, place.iter);
        struct entry entry = position == NO_POSITION ? (struct entry){0} : entry_at(app_trace(app), position);
        pen.flags = is_cursor && column == app->pivot.column ? CELL_SELECTED : 0;
        pen_field(&pen, entry.dispatch ? value_role(&entry) : ROLE_FAINT,
                  entry.dispatch ? fitted_value(&entry, app->pivot.cell_width - 1).text
                                 : glyph(pen.canvas, "·", "."),
                  app->pivot.cell_width);
    }
}

static void pivot_draw(struct app *app, struct canvas *canvas)
{
    const struct rows *rows = selected_rows(app);
    const struct pivot *pivot = &app->pivot.pivot;
    struct rect lines = app->body;
    if (!rows || !pivot->columns) {
        draw_message(canvas, lines, app->workshop.in_hand ? "" : "no entry matches");
        return;
    }
    int room = lines.width - 3 - THREAD_WIDTH - ITER_WIDTH;
    app->pivot.cell_width = MIN(MAX(room / (int)MIN(pivot->columns, 64), CELL_WIDTH - 3), 2 * CELL_WIDTH);
    uint32_t fitting = (uint32_t)MAX(room / app->pivot.cell_width, 1);
    struct pen pen = pen_at(canvas, take_top(&lines, 1), 0);
    reveal_cursor(app, rows, lines.height, fitting);
    uint32_t end_column = MIN(app->pivot.first_column + fitting, pivot->columns);

    pen_field(&pen, ROLE_FAINT, app_trace(app)->dispatches.count > 1 ? "disp:thread" : "thread",
              1 + THREAD_WIDTH);
    pen_field(&pen, ROLE_FAINT, app->pivot.first_column ? "iter <" : "iter", ITER_WIDTH);
    for (uint32_t column = app->pivot.first_column; column < end_column; column++) {
        pen_text(&pen, ROLE_PLAIN, " ");
        pen_field(&pen, ROLE_ACCENT, pivot_column_name(pivot, column), app->pivot.cell_width - 1);
    }
    pen_text(&pen, ROLE_FAINT, end_column < pivot->columns ? " >" : "");

    struct pivot_place place = app->pivot.top;
    for (int line = 0;
         line < lines.height && (line == 0 || step(app, rows, &place, true)) && load(app, rows, place.row);
         line++)
        draw_line(app, pen_at(canvas, lines, line), place, end_column);
}

/* Returns whether the cell under the cursor holds an entry. */
static bool focus_on_cursor(struct app *app, const struct rows *rows)
{
    if (!load(app, rows, app->pivot.cursor.row))
        return false;
    uint32_t position = pivot_cell(&app->pivot.pivot, app->pivot.column, app->pivot.cursor.iter);
    app->focus = position != NO_POSITION ? position : rows->index->positions[app->pivot.cursor.row];
    app_set_tag(app, pivot_column_name(&app->pivot.pivot, app->pivot.column));
    return true;
}

static bool pivot_act(struct app *app, enum action action)
{
    const struct rows *rows = selected_rows(app);
    if (!rows || !app->pivot.pivot.columns || action > ACT_DRILL)
        return false;
    bool forward = action == ACT_DOWN || action == ACT_PAGE_DOWN;
    int lines = action == ACT_UP || action == ACT_DOWN             ? 1
                : action == ACT_PAGE_UP || action == ACT_PAGE_DOWN ? app->body.height - 1
                                                                   : 0;
    while (lines-- > 0 && step(app, rows, &app->pivot.cursor, forward)) {
    }
    if (action == ACT_FIRST || action == ACT_LAST)
        enter_thread(app, rows, row_on_line(rows, action == ACT_FIRST ? 0 : rows->count - 1),
                     action == ACT_FIRST, &app->pivot.cursor);
    app->pivot.column -= action == ACT_LEFT && app->pivot.column > 0;
    app->pivot.column += action == ACT_RIGHT && app->pivot.column + 1 < app->pivot.pivot.columns;
    if (focus_on_cursor(app, rows) && action == ACT_DRILL)
        app_show(app, &thread_view);
    return true;
}

static void pivot_click(struct app *app, int x, int y)
{
    const struct rows *rows = selected_rows(app);
    if (!rows || !app->pivot.cell_width || y <= app->body.y || !rect_holds(app->body, x, y))
        return;
    struct pivot_place place = app->pivot.top;
    for (int line = app->body.y + 1; line < y && step(app, rows, &place, true); line++) {
    }
    uint32_t column = app->pivot.first_column +
                      (uint32_t)(MAX(x - 1 - THREAD_WIDTH - ITER_WIDTH, 0) / app->pivot.cell_width);
    bool again = same_place(place, app->pivot.cursor) && column == app->pivot.column;
    app->pivot.cursor = place;
    app->pivot.column = MIN(column, app->pivot.pivot.columns - 1);
    pivot_act(app, again ? ACT_DRILL : ACT_NONE);
}

const struct view pivot_view = {
    .enter = pivot_enter,
    .ask = pivot_ask,
    .draw = pivot_draw,
    .act = pivot_act,
    .click = pivot_click,
    .hints = {{ACT_DRILL, "thread"},
              {ACT_FILTER, "filter"},
              {ACT_NEXT, "next"},
              {ACT_EXPLAIN, "explain"},
              {ACT_GRID, "grid"},
              {ACT_BACK, "back"}},
};
