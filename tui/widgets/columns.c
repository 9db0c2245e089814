/* Measures the lines on screen, and then makes them fit: first by cutting long texts, then by leaving columns
 * out.
 */
#include "tui/widgets/columns.h"

enum { GAP = 2, MARGINS = 3 /* the cursor's mark, and a blank at either end */ };

static void measure(struct column_table *table, uint64_t first, uint64_t end)
{
    for (uint64_t line = first; line < end; line++) {
        struct table_text cells[MAX_COLUMNS] = {0};
        table->fill(table->context, line, cells);
        for (size_t i = 0; i < table->column_count; i++) {
            int heading =
                (int)strlen(table->columns[i].heading) + (table->is_sorted && table->sorted_by == i);
            if (*cells[i].text.text)
                table->wanted[i] = MAX(table->wanted[i], MAX(display_width(cells[i].text.text), heading));
        }
    }
}

static int total_width(const int *widths, size_t count)
{
    int total = 0;
    for (size_t i = 0; i < count; i++)
        total += widths[i] ? widths[i] + GAP : 0;
    return total - GAP;
}

/* Takes a cell off the column that has the most to spare. Returns false if none has any. */
static bool cut_one_cell(const struct column_table *table, int *widths)
{
    size_t chosen = 0;
    int most_spare = 0;
    for (size_t i = 0; i < table->column_count; i++) {
        int spare = table->columns[i].least_width ? widths[i] - table->columns[i].least_width : 0;
        if (spare > most_spare) {
            most_spare = spare;
            chosen = i;
        }
    }
    widths[chosen] -= most_spare > 0;
    return most_spare > 0;
}

static void fit(const struct column_table *table, int room, int widths[MAX_COLUMNS])
{
    for (int dropped = 0; dropped <= MAX_COLUMNS; dropped++) {
        for (size_t i = 0; i < table->column_count; i++) {
            int order = table->columns[i].drop_order;
            widths[i] = order > 0 && order <= dropped ? 0 : table->wanted[i];
        }
        while (total_width(widths, table->column_count) > room && cut_one_cell(table, widths))
            continue;
        if (total_width(widths, table->column_count) <= room)
            return;
    }
}

static void draw_cells(struct column_table *table, struct pen pen, const int *widths,
                       const struct table_text *cells)
{
    pen.x++;
    for (size_t i = 0; i < table->column_count; i++) {
        if (widths[i] && table->columns[i].to_right)
            pen_right(&pen, cells[i].role, cells[i].text.text, widths[i]);
        else if (widths[i])
            pen_left(&pen, cells[i].role, cells[i].text.text, widths[i]);
        pen.x += widths[i] ? GAP : 0;
        table->ends[i] = pen.x;
    }
}

static void draw_headings(struct column_table *table, struct pen pen, const int *widths)
{
    const char *arrow = table->descending ? glyph(pen.canvas, "▼", "v") : glyph(pen.canvas, "▲", "^");
    struct table_text cells[MAX_COLUMNS] = {0};
    for (size_t i = 0; i < table->column_count; i++)
        cells[i] = (struct table_text){brief("%s", table->columns[i].heading), ROLE_FAINT};
    if (table->is_sorted)
        cells[table->sorted_by] =
            (struct table_text){brief("%s%s", table->columns[table->sorted_by].heading, arrow), ROLE_ACCENT};
    draw_cells(table, pen, widths, cells);
}

static void draw_table(struct column_table *table, struct canvas *canvas, struct rect area,
                       struct scroll *scroll, uint64_t count, bool has_cursor)
{
    assert(table->column_count <= MAX_COLUMNS);
    struct pen headings = take_heading_line(canvas, &area);
    uint64_t end = scroll_lay_out(scroll, area, count);
    int widths[MAX_COLUMNS] = {0};
    measure(table, scroll->top, end);
    fit(table, area.width - MARGINS, widths);
    draw_headings(table, headings, widths);

    struct scroll shown = *scroll;
    if (!has_cursor)
        shown.line = count;
    for (uint64_t line = shown.top; line < end; line++) {
        struct table_text cells[MAX_COLUMNS] = {0};
        table->fill(table->context, line, cells);
        draw_cells(table, scroll_pen(&shown, canvas, line), widths, cells);
    }
}

void draw_column_table(struct column_table *table, struct canvas *canvas, struct rect area,
                       struct scroll *scroll, uint64_t count)
{
    draw_table(table, canvas, area, scroll, count, true);
}

void draw_plain_table(struct column_table *table, struct canvas *canvas, struct rect area, uint64_t count)
{
    draw_table(table, canvas, area, &(struct scroll){0}, count, false);
}

size_t column_at(const struct column_table *table, int x)
{
    size_t column = 0;
    while (column < table->column_count && x >= table->ends[column])
        column++;
    return column;
}
