/* All that one thread logged, beside the source. */
#include "tui/app.h"

static struct row_range thread_rows(const struct app *app)
{
    const struct index *index = &app_indexed(app)->index;
    return index_thread_rows(index, index_row_of(index, app->focus));
}

static void thread_enter(struct app *app)
{
    if (app->view != &thread_view)
        app->thread.parent = app->view;
    scroll_centre(&app->thread.scroll,
                  index_row_of(&app_indexed(app)->index, app->focus) - thread_rows(app).first,
                  app->body.height / 2);
}

static void draw_heading(struct pen pen, const struct entry *entry, uint32_t count)
{
    const struct geometry *geometry = &entry->dispatch->geometry;
    struct text text = {0};
    text_add(&text, " ");
    describe_thread(entry->dispatch, entry->thread, &text);
    pen_built(&pen, ROLE_STRONG, &text);
    pen_format(&pen, ROLE_FAINT, "  %s", brief_plural(count, "entry", "entries").text);
    if (geometry->group_threads)
        pen_format(&pen, ROLE_FAINT, "  lane %" PRIu64 " (est.)",
                   coordinate_of(geometry, entry->thread, COORD_LANE));
}

static void draw_step(struct pen pen, const struct index *index, uint32_t row)
{
    struct entry entry = entry_in_row(index, row);
    struct brief spare;
    pen_field(&pen, ROLE_FAINT, entry.location ? brief_unsigned(entry_source(&entry).line).text : "", 5);
    pen_text(&pen, ROLE_PLAIN, "  ");
    pen_field(&pen, ROLE_ACCENT, entry_label(&entry, &spare), -MIN(pen_room(&pen) / 4, 24));
    pen_field(&pen, ROLE_FAINT, brief("%" PRIu32 " ", index_iter(index, row)).text, 7);
    pen_field(&pen, kind_is_finding(entry.kind) ? ROLE_BAD : ROLE_FAINT,
              entry.kind == KIND_VALUE ? value_type_name(&entry.value).text : kind_names[entry.kind], -7);
    struct brief value = fitted_value(&entry, pen_room(&pen));
    pen_field(&pen, value_role(&entry), value.text, -MIN(MAX((int)strlen(value.text), 15), pen_room(&pen)));
    int digits = type_infos[entry.value.type].bits / 4;
    if (entry.value.count == 1 && digits && pen_room(&pen) >= digits + 3)
        pen_format(&pen, ROLE_FAINT, " 0x%0*" PRIx64, digits, entry.value.bits[0]);
}

static void thread_draw(struct app *app, struct canvas *canvas)
{
    const struct index *index = &app_indexed(app)->index;
    struct row_range rows = thread_rows(app);
    struct entry focus = entry_at(app_trace(app), app->focus);
    struct rect lines = app->body;
    draw_heading(pen_at(canvas, take_top(&lines, 1), 0), &focus, rows.end - rows.first);
    int source_lines = MAX(lines.height - 2 - (int)MIN(rows.end - rows.first, (uint32_t)lines.height / 2), 0);
    struct rect source = take_panel(canvas, &lines, lines.width / 2, MIN(source_lines, lines.height - 6));
    struct pen pen = pen_at(canvas, take_top(&lines, 1), 0);
    pen_text(&pen, ROLE_FAINT, "  line  ");
    pen_field(&pen, ROLE_FAINT, "tag", -MIN(pen_room(&pen) / 4, 24));
    pen_text(&pen, ROLE_FAINT, "  iter kind   value");

    struct scroll *scroll = &app->thread.scroll;
    app->thread.lines = lines;
    scroll_reveal(scroll, rows.end - rows.first, lines.height);
    for (int line = 0; line < lines.height && scroll->top + (uint64_t)line < rows.end - rows.first; line++)
        draw_step(list_pen(canvas, lines, line, scroll->top + (uint64_t)line == scroll->line), index,
                  rows.first + (uint32_t)scroll->top + (uint32_t)line);
    draw_source(canvas, source, entry_source(&focus));
}

static bool thread_act(struct app *app, enum action action)
{
    const struct index *index = &app_indexed(app)->index;
    struct row_range rows = thread_rows(app);
    if (action == ACT_BACK || action == ACT_DRILL) {
        app->view = app->thread.parent;
        return true;
    }
    if ((action == ACT_LEFT && rows.first > 0) || (action == ACT_RIGHT && rows.end < index->count))
        rows = index_thread_rows(index, action == ACT_LEFT ? rows.first - 1 : rows.end);
    else if (action != ACT_NONE &&
             !scroll_act(&app->thread.scroll, action, rows.end - rows.first, app->thread.lines.height))
        return false;
    app->focus = index->positions[MIN(rows.first + app->thread.scroll.line, rows.end - 1)];
    return true;
}

static void thread_click(struct app *app, int x, int y)
{
    struct row_range rows = thread_rows(app);
    scroll_click(app, &app->thread.scroll, app->thread.lines, x, y, rows.end - rows.first);
}

const struct view thread_view = {
    .enter = thread_enter,
    .draw = thread_draw,
    .act = thread_act,
    .click = thread_click,
    .hints = {{ACT_BACK, "back"},
              {ACT_LEFT, "previous thread"},
              {ACT_RIGHT, "next thread"},
              {ACT_NEXT, "next finding"}},
};
