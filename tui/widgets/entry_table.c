/* Measures and draws the columns of a table of entries. */
#include "tui/widgets/entry_table.h"

#include "trace/query/iterations.h"
#include "tui/widgets/entry_text.h"

enum {
    ITER_WIDTH = 5,
    KIND_WIDTH = 6,
    LEAST_VALUE_WIDTH = 14,
    LEAST_TAG_WIDTH = 4,
    MAX_VALUE_WIDTH = 60,
    MAX_TAG_WIDTH = 24,
    MOST_TAGS_MEASURED = 512,
    MARGINS = 2
};

static const struct {
    const char *heading;
    bool to_right;
} columns[ENTRY_COLUMNS] = {
    [ENTRY_THREAD] = {"thread", true}, [ENTRY_DISPATCH] = {"disp", true}, [ENTRY_GROUP] = {"group", false},
    [ENTRY_LOCAL] = {"local", false},  [ENTRY_TAG] = {"tag", false},      [ENTRY_ITER] = {"iter", true},
    [ENTRY_KIND] = {"kind", false},    [ENTRY_VALUE] = {"value", false},  [ENTRY_LINE] = {"line", true},
};

/* For each order: the column that gets the arrow, and the last column whose heading selects it. */
static const struct {
    enum entry_column marked, last_clicked;
} sort_columns[SORT_KEY_COUNT] = {
    [SORT_THREAD] = {ENTRY_THREAD, ENTRY_LOCAL},
    [SORT_TAG] = {ENTRY_TAG, ENTRY_TAG},
    [SORT_VALUE] = {ENTRY_VALUE, ENTRY_VALUE},
    [SORT_LINE] = {ENTRY_LINE, ENTRY_LINE},
};

/* ---- Widths ---- */

/* Makes room for a text, and for the heading with an arrow. */
static void widen(struct entry_table *table, enum entry_column column, const char *text)
{
    int wanted = MAX(display_width(text), (int)strlen(columns[column].heading) + 1);
    table->widths[column] = MAX(table->widths[column], wanted);
}

/* Widths come from the grid and the names, not from the lines, so that they hold still while the table
 * scrolls. */
static void measure_columns(struct entry_table *table)
{
    memset(table->widths, 0, sizeof table->widths);
    for (size_t i = 0; i < table->count; i++) {
        const struct entry *entry = &table->lines[i].entry;
        const struct geometry *geometry = &entry->dispatch->geometry;
        uint64_t last = geometry->threads ? geometry->threads - 1 : entry->thread;
        struct brief spare;
        widen(table, ENTRY_THREAD,
              brief(" %s", thread_column(geometry, last).text).text); /* clear of the mark */
        widen(table, ENTRY_TAG, entry_label(entry, &spare));
        widen(table, ENTRY_KIND, kind_names[entry->kind]);
        if (geometry->group_threads) {
            widen(table, ENTRY_GROUP, point_text(geometry, last, COORD_GROUP_X).text);
            widen(table, ENTRY_LOCAL, point_text(geometry, last, COORD_LOCAL_X).text);
        }
        if (entry_has_line(entry))
            widen(table, ENTRY_LINE, line_number_text(entry).text);
    }
    if (table->trace->dispatches.count > 1)
        widen(table, ENTRY_DISPATCH, brief_unsigned(table->trace->dispatches.count - 1).text);
    for (size_t i = 0; table->tags && i < MIN(table->tags->count, MOST_TAGS_MEASURED); i++)
        widen(table, ENTRY_TAG, table->tags->items[i].name);

    table->widths[ENTRY_TAG] = MIN(table->widths[ENTRY_TAG], MAX_TAG_WIDTH);
    table->widths[ENTRY_ITER] = table->index ? ITER_WIDTH : 0;
    table->widths[ENTRY_KIND] = MAX(table->widths[ENTRY_KIND], KIND_WIDTH);
}

/* The widest that any value on these lines is, up to a limit. */
static int widest_value(const struct entry_table *table)
{
    int widest = LEAST_VALUE_WIDTH - 1;
    for (size_t i = 0; i < table->count; i++)
        widest = MAX(widest, display_width(fitted_value(&table->lines[i].entry, MAX_VALUE_WIDTH).text));
    return MIN(widest, MAX_VALUE_WIDTH);
}

/* What the other columns leave for the value and the gap after it. */
static int room_for_value(const struct entry_table *table, int width)
{
    int room = width - MARGINS;
    for (size_t column = 0; column < ENTRY_COLUMNS; column++)
        if (table->widths[column])
            room -= table->widths[column] + 1;
    return room;
}

int entry_table_measure(struct entry_table *table)
{
    measure_columns(table);
    table->value_width = MAX(table->value_width, widest_value(table));
    return table->value_width + 1 - room_for_value(table, 0);
}

/* The value gets what it needs of what is left, after the least useful columns have made way and the tag has
 * been squeezed. */
void entry_table_fit(struct entry_table *table, int width)
{
    static const enum entry_column dispensable[] = {ENTRY_ITER, ENTRY_GROUP, ENTRY_LOCAL,
                                                    ENTRY_KIND, ENTRY_LINE,  ENTRY_DISPATCH};
    for (size_t i = 0; i < COUNT_OF(dispensable) && room_for_value(table, width) < LEAST_VALUE_WIDTH; i++)
        table->widths[dispensable[i]] = 0;

    int lacking = MAX(LEAST_VALUE_WIDTH - room_for_value(table, width), 0);
    int spare_in_tag = MAX(table->widths[ENTRY_TAG] - LEAST_TAG_WIDTH, 0);
    table->widths[ENTRY_TAG] -= MIN(lacking, spare_in_tag);
    table->widths[ENTRY_VALUE] = MIN(MAX(room_for_value(table, width) - 1, 1), table->value_width);
}

/* ---- Drawing ---- */

static void draw_cell(const struct entry_table *table, struct pen *pen, enum entry_column column,
                      enum role role, const char *text)
{
    int width = table->widths[column];
    if (!width)
        return;
    if (columns[column].to_right)
        pen_right(pen, role, text, width);
    else
        pen_left(pen, role, text, width);

    /* The numbers at the start of a line end where a column that is aligned left begins, so the gap is wider.
     */
    enum entry_column last_number = table->widths[ENTRY_DISPATCH] ? ENTRY_DISPATCH : ENTRY_THREAD;
    pen_text(pen, ROLE_PLAIN, column == last_number ? "  " : " ");
}

void entry_table_draw_headings(struct entry_table *table, struct pen pen, enum sort_key key, bool descending)
{
    bool is_usual_order = key == SORT_THREAD && !descending;
    const char *arrow = descending ? glyph(pen.canvas, "▼", "v") : glyph(pen.canvas, "▲", "^");
    for (enum entry_column column = 0; column < ENTRY_COLUMNS; column++) {
        const char *heading = columns[column].heading;
        if (column == sort_columns[key].marked && !is_usual_order)
            draw_cell(table, &pen, column, ROLE_ACCENT, brief("%s%s", heading, arrow).text);
        else
            draw_cell(table, &pen, column, ROLE_FAINT, heading);
        table->ends[column] = pen.x;
    }
}

/* The type of a plain value, and the kind of anything else. */
static struct brief kind_text(const struct entry *entry)
{
    if (entry->kind == KIND_VALUE || entry->kind == KIND_TENSOR)
        return value_type_name(&entry->value);
    return brief("%s", kind_names[entry->kind]);
}

/* A thread's coordinates fade after its first line, so that the eye finds where the next thread starts. */
static void draw_coordinates(const struct entry_table *table, struct pen *pen, size_t line)
{
    const struct entry *entry = &table->lines[line].entry;
    const struct entry *above = line > 0 ? &table->lines[line - 1].entry : NULL;
    const struct geometry *geometry = &entry->dispatch->geometry;
    bool repeats = above && above->thread == entry->thread && above->dispatch == entry->dispatch;
    enum role role = repeats ? ROLE_FAINT : ROLE_PLAIN;
    draw_cell(table, pen, ENTRY_THREAD, repeats ? ROLE_FAINT : ROLE_STRONG,
              thread_column(geometry, entry->thread).text);
    draw_cell(table, pen, ENTRY_DISPATCH, role, brief_unsigned(entry->dispatch->number).text);
    draw_cell(table, pen, ENTRY_GROUP, role, point_text(geometry, entry->thread, COORD_GROUP_X).text);
    draw_cell(table, pen, ENTRY_LOCAL, role, point_text(geometry, entry->thread, COORD_LOCAL_X).text);
}

void entry_table_draw_line(const struct entry_table *table, struct pen pen, size_t line)
{
    assert(line < table->count);
    const struct entry *entry = &table->lines[line].entry;
    struct brief spare;
    draw_coordinates(table, &pen, line);
    draw_cell(table, &pen, ENTRY_TAG, ROLE_ACCENT, entry_label(entry, &spare));
    if (table->widths[ENTRY_ITER])
        draw_cell(table, &pen, ENTRY_ITER, ROLE_FAINT,
                  brief_unsigned(index_iter(table->index, table->lines[line].row)).text);
    draw_cell(table, &pen, ENTRY_KIND, kind_role(entry), kind_text(entry).text);
    draw_cell(table, &pen, ENTRY_VALUE, value_role(entry, ROLE_PLAIN),
              fitted_value(entry, table->widths[ENTRY_VALUE]).text);
    draw_cell(table, &pen, ENTRY_LINE, ROLE_FAINT, line_number_text(entry).text);
}

bool entry_table_key_at(const struct entry_table *table, int x, enum sort_key *key)
{
    for (enum sort_key candidate = 0; candidate < SORT_KEY_COUNT; candidate++) {
        if (x < table->ends[sort_columns[candidate].last_clicked]) {
            *key = candidate;
            return true;
        }
    }
    return false;
}
