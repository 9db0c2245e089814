/* The entries, one to a line. */
#include "tui/app.h"

enum { THREAD, DISPATCH, GROUP, LOCAL, TAG, ITER, KIND, VALUE, LINE, COLUMNS };
enum {
    BOTTOM_PANEL_LINES = 4,
    LEAST_VALUE_WIDTH = 14,
    MAX_TAG_WIDTH = 24,

    ARRIVAL_SEARCH = 1 << 16
};

static const char *const headings[COLUMNS] = {"thread", "disp", "group", "local", "tag",
                                              "iter",   "kind", "value", "line"};
static const int sorted_columns[SORT_KEY_COUNT] = {THREAD, TAG, VALUE, LINE};

struct screenful {
    struct entry entries[MAX_PAGE];
    uint32_t rows[MAX_PAGE];
    int count;
    bool indexed;
    int widths[COLUMNS]; /* 0 hides a column */
};

static bool is_sorted(const struct app *app)
{
    return app->table.sort != SORT_THREAD || app->table.descending;
}

/* The newest lines there are: while a sort or a filter runs, those from before it. */
static const struct product *lines_product(const struct app *app)
{
    const struct product *selection = app_product(app, STAGE_SELECTION),
                         *sorted = app_product(app, STAGE_ROWS);
    return sorted && (is_sorted(app) ||
                      (selection && requests_same_lines(&sorted->request, &selection->request)))
               ? sorted
               : selection;
}

static struct rect table_area(const struct app *app, struct canvas *canvas, struct rect *panel)
{
    struct rect area = app->body;
    *panel = take_panel(canvas, &area, MIN(area.width * 9 / 20, 90), BOTTOM_PANEL_LINES);
    return area;
}

static void focus_on_cursor(struct app *app, const struct rows *rows)
{
    if (app->table.scroll.line >= rows->count)
        return;
    struct entry entry = entry_in_row(rows->index, row_on_line(rows, (uint32_t)app->table.scroll.line));
    struct brief spare;
    app->focus = app->table.shown_focus = entry.position;
    app_set_tag(app, entry_tag_name(&entry, &spare));
}

/* Keeps the cursor on the entry in focus when the lines change under it, or the focus moves. */
static void follow_focus(struct app *app, const struct product *product)
{
    uint64_t key = string_key(product->request.filter ? product->request.filter : "") +
                   2 * (uint64_t)product->request.sort + product->request.descending +
                   16 * (uint64_t)product->rows.count + 1;
    if (key == app->table.shown_key && app->focus == app->table.shown_focus)
        return;
    app->table.shown_key = key;
    uint32_t line = app->focus == NO_POSITION
                        ? 0
                        : line_of_row(&product->rows, index_row_of(product->rows.index, app->focus));
    struct rect panel;
    scroll_centre(&app->table.scroll, line, table_area(app, NULL, &panel).height - 1);
    focus_on_cursor(app, &product->rows);
}

static void table_ask(struct app *app)
{
    struct request sorted = app_request(app, STAGE_ROWS);
    sorted.sort = app->table.sort;
    sorted.descending = app->table.descending;
    bool ready = workshop_ask(&app->workshop, &sorted);
    if (ready || !is_sorted(app))
        follow_focus(app, lines_product(app));
    if (ready && app->focus != NO_POSITION) {
        struct entry entry = entry_at(app_trace(app), app->focus);
        ask_for_spark(app, &entry);
    }
}

/* ---- Filling a page ---- */

static void fill_from_rows(struct app *app, const struct rows *rows, int lines, struct screenful *page)
{
    scroll_reveal(&app->table.scroll, rows->count, lines);
    page->indexed = true;
    for (uint64_t line = app->table.scroll.top; page->count < lines && line < rows->count; line++) {
        page->rows[page->count] = row_on_line(rows, (uint32_t)line);
        page->entries[page->count] = entry_in_row(rows->index, page->rows[page->count]);
        page->count++;
    }
}

/* Before there is an index, the first entries of the file, checked one by one. */
static void fill_from_arrivals(struct app *app, int lines, struct screenful *page)
{
    const struct trace *trace = app_trace(app);
    uint64_t skip = app->table.scroll.top =
        app->table.scroll.line - MIN(app->table.scroll.line, (uint64_t)MAX(lines, 1) - 1);
    for (uint32_t position = 0; page->count < lines && position < MIN(trace->position_count, ARRIVAL_SEARCH);
         position++) {
        const struct dispatch *dispatch = dispatch_at(trace, position);
        if (position - dispatch->base >= dispatch->slot_count ||
            entry_decode(dispatch, position, &page->entries[page->count]) != RECORD_WHOLE)
            continue;
        page->count += skip == 0;
        skip -= skip > 0;
    }
}

static void widen(struct screenful *page, int column, const char *text)
{
    page->widths[column] =
        MAX(page->widths[column], MAX(display_width(text), (int)strlen(headings[column]) + 1));
}

/* Widths come from the grid and the names, not from the page, so that they hold still while it scrolls. */
static void measure_columns(const struct app *app, struct screenful *page)
{
    const struct product *indexed = app_indexed(app);
    for (int i = 0; i < page->count; i++) {
        const struct entry *entry = &page->entries[i];
        const struct geometry *geometry = &entry->dispatch->geometry;
        uint64_t last = geometry->threads ? geometry->threads - 1 : entry->thread;
        struct brief spare;
        widen(page, THREAD, thread_column(geometry, last).text);
        widen(page, TAG, entry_label(entry, &spare));
        if (app_trace(app)->dispatches.count > 1)
            widen(page, DISPATCH, brief_unsigned(app_trace(app)->dispatches.count - 1).text);
        if (geometry->group_threads) {
            widen(page, GROUP, point_text(geometry, last, COORD_GROUP_X).text);
            widen(page, LOCAL, point_text(geometry, last, COORD_LOCAL_X).text);
        }
        if (entry->location)
            widen(page, LINE, brief_unsigned(entry_source(entry).line).text);
    }
    for (size_t i = 0; indexed && i < MIN(indexed->summary.tags.count, MAX_PAGE); i++)
        widen(page, TAG, indexed->summary.tags.items[i].name);
    page->widths[TAG] = MIN(page->widths[TAG], MAX_TAG_WIDTH);
    page->widths[ITER] = page->indexed ? 5 : 0;
    page->widths[KIND] = 6;
}

/* The value gets what is left, after the least useful columns have made way. */
static void fit_columns(struct screenful *page, int width)
{
    static const int dispensable[] = {ITER, GROUP, LOCAL, KIND, LINE, DISPATCH};
    int room = width - 2;
    for (int column = 0; column < COLUMNS; column++)
        room -= page->widths[column] ? page->widths[column] + 1 : 0;
    for (size_t i = 0; i < COUNT_OF(dispensable) && room < LEAST_VALUE_WIDTH; i++) {
        room += page->widths[dispensable[i]] ? page->widths[dispensable[i]] + 1 : 0;
        page->widths[dispensable[i]] = 0;
    }
    int squeeze = MIN(MAX(LEAST_VALUE_WIDTH - room, 0), MAX(page->widths[TAG] - 4, 0));
    page->widths[TAG] -= squeeze;
    page->widths[VALUE] = MAX(room + squeeze - 1, 1);
}

/* ---- Drawing ---- */

static void draw_column(struct pen *pen, const struct screenful *page, int column, enum role role,
                        const char *text)
{
    if (!page->widths[column])
        return;
    bool to_right = column <= DISPATCH || column == ITER || column == LINE;
    pen_field(pen, role, text, to_right ? page->widths[column] : -page->widths[column]);
    pen_text(pen, ROLE_PLAIN,
             column == THREAD && !page->widths[DISPATCH] ? "  "
             : column == DISPATCH                        ? "  "
                                                         : " ");
}

static void draw_headings(struct app *app, struct pen pen, const struct screenful *page)
{
    pen_text(&pen, ROLE_PLAIN, " ");
    for (int column = 0; column < COLUMNS; column++) {
        bool sorts = column == sorted_columns[app->table.sort] && is_sorted(app);
        const char *arrow = !sorts                  ? ""
                            : app->table.descending ? glyph(pen.canvas, "▼", "v")
                                                    : glyph(pen.canvas, "▲", "^");
        draw_column(&pen, page, column, sorts ? ROLE_ACCENT : ROLE_FAINT,
                    brief("%s%s", headings[column], arrow).text);
        for (int key = 0; key < SORT_KEY_COUNT; key++)
            if (column >= sorted_columns[key] - (key == SORT_VALUE) &&
                column < (key == SORT_THREAD ? TAG : sorted_columns[key] + 1))
                app->table.column_ends[key] = pen.x;
    }
}

static void draw_entry(const struct app *app, struct pen pen, const struct screenful *page, int line)
{
    const struct entry *entry = &page->entries[line];
    const struct geometry *geometry = &entry->dispatch->geometry;
    struct brief spare, iter = page->widths[ITER]
                                   ? brief_unsigned(index_iter(&app_indexed(app)->index, page->rows[line]))
                                   : (struct brief){""};
    bool same_thread = line > 0 && entry[-1].thread == entry->thread && entry[-1].dispatch == entry->dispatch;
    enum role place = same_thread ? ROLE_FAINT : ROLE_PLAIN;
    draw_column(&pen, page, THREAD, same_thread ? ROLE_FAINT : ROLE_STRONG,
                thread_column(geometry, entry->thread).text);
    draw_column(&pen, page, DISPATCH, place, brief_unsigned(entry->dispatch->number).text);
    draw_column(&pen, page, GROUP, place, point_text(geometry, entry->thread, COORD_GROUP_X).text);
    draw_column(&pen, page, LOCAL, place, point_text(geometry, entry->thread, COORD_LOCAL_X).text);
    draw_column(&pen, page, TAG, ROLE_ACCENT, entry_label(entry, &spare));
    draw_column(&pen, page, ITER, ROLE_FAINT, iter.text);
    draw_column(&pen, page, KIND, kind_is_finding(entry->kind) ? ROLE_BAD : ROLE_FAINT,
                entry->kind != KIND_VALUE && entry->kind != KIND_TENSOR
                    ? kind_names[entry->kind]
                    : value_type_name(&entry->value).text);
    draw_column(&pen, page, VALUE, value_role(entry), fitted_value(entry, page->widths[VALUE]).text);
    draw_column(&pen, page, LINE, ROLE_FAINT,
                entry->location ? brief_unsigned(entry_source(entry).line).text : "");
}

static const char *why_no_lines(const struct app *app)
{
    const struct product *indexed = app_indexed(app);
    if (!indexed)
        return "";
    if (indexed->index.count == 0)
        return indexed->summary.tags.count ? "no entries; s shows what the device gathered" : "no entries";
    return app->filters.asserts_only && !*app->filters.typed ? "no assert failed; a shows all entries again"
                                                             : "no entry matches; c clears the filters";
}

static void table_draw(struct app *app, struct canvas *canvas)
{
    static struct screenful page; /* too large for a stack */
    const struct product *product = lines_product(app);
    struct rect panel, lines = table_area(app, canvas, &panel), headings_line = take_top(&lines, 1);
    app->table.lines = lines;
    page.count = 0;
    page.indexed = false;
    memset(page.widths, 0, sizeof page.widths);
    if (product)
        fill_from_rows(app, &product->rows, MIN(lines.height, MAX_PAGE), &page);
    else
        fill_from_arrivals(app, MIN(lines.height, MAX_PAGE), &page);
    if (page.count == 0) {
        draw_message(canvas, lines, why_no_lines(app));
        return;
    }
    measure_columns(app, &page);
    fit_columns(&page, lines.width);
    draw_headings(app, pen_at(canvas, headings_line, 0), &page);
    int selected = (int)MIN(app->table.scroll.line - app->table.scroll.top, (uint64_t)page.count - 1);
    for (int line = 0; line < page.count; line++)
        draw_entry(app, list_pen(canvas, lines, line, line == selected), &page, line);
    if (panel.width && (product || !app_indexed(app)))
        draw_entry_panel(app, canvas, panel, &page.entries[selected]);
}

/* ---- Input ---- */

static void sort_by(struct app *app, enum sort_key key, bool descending)
{
    app->table.sort = key;
    app->table.descending = descending;
    app->focus = is_sorted(app) ? NO_POSITION : app->focus; /* a sort is for seeing the extremes */
}

static bool table_act(struct app *app, enum action action)
{
    const struct product *product = lines_product(app);
    if (action == ACT_SORT || action == ACT_REVERSE) {
        sort_by(app, (app->table.sort + (action == ACT_SORT)) % SORT_KEY_COUNT,
                action == ACT_REVERSE && !app->table.descending);
    } else if (action == ACT_DRILL && product && product->rows.count) {
        focus_on_cursor(app, &product->rows);
        app_show(app, &thread_view);
    } else if (action != ACT_NONE &&
               !scroll_act(&app->table.scroll, action, product ? product->rows.count : MAX_PAGE,
                           app->table.lines.height)) {
        return false;
    } else if (product) {
        focus_on_cursor(app, &product->rows);
    }
    return true;
}

static void table_click(struct app *app, int x, int y)
{
    const struct product *product = lines_product(app);
    enum sort_key key = SORT_THREAD;
    while (key < SORT_KEY_COUNT && x >= app->table.column_ends[key])
        key++;
    if (y == app->table.lines.y - 1 && key < SORT_KEY_COUNT)
        sort_by(app, key, key == app->table.sort && !app->table.descending);
    else if (product)
        scroll_click(app, &app->table.scroll, app->table.lines, x, y, product->rows.count);
}

const struct view table_view = {
    .ask = table_ask,
    .draw = table_draw,
    .act = table_act,
    .click = table_click,
    .hints = {{ACT_FILTER, "filter"},
              {ACT_ACCESS, "request"},
              {ACT_NEXT, "next"},
              {ACT_EXPLAIN, "explain"},
              {ACT_TENSOR, "tensor"},
              {ACT_GRID, "grid"},
              {ACT_HISTOGRAM, "hist"},
              {ACT_DIFF, "diff"},
              {ACT_STATS, "stats"},
              {ACT_PIVOT, "pivot"},
              {ACT_ASSERTS, "asserts"},
              {ACT_BREAKPOINT, "breakpoint"}},
};
