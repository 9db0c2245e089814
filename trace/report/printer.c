/* Prints styled lines, bars and tables. All text passes through put_plain() or put_styled(), which send it to
 * the printer's stream or to its styled text. */
#include "trace/report/printer.h"

#include <errno.h>

enum { LABEL_INDENT = 2, LABEL_WIDTH = 10, COLUMN_GAP = 2, MAX_COLUMNS = 16, FIGURE_DIGITS = 6 };

/* The parameters of each style's SGR escape code. */
static const char *const style_codes[STYLE_COUNT] = {
    [STYLE_STRONG] = "1",   [STYLE_FAINT] = "2", [STYLE_BAD] = "1;31",
    [STYLE_WARNING] = "35", [STYLE_GOOD] = "32", [STYLE_ACCENT] = "36",
};

bool printer_ok(struct printer *printer)
{
    if (printer->line.failed)
        return task_out_of_memory(printer->task);
    if (printer->out && ferror(printer->out) && !printer->task->failed) {
        printer->task->reader_has_gone = errno == EPIPE;
        return task_fail(printer->task, GPUTRACE_E_IO, "cannot write the output: %s", strerror(errno));
    }
    return task_running(printer->task);
}

bool printer_finish(struct printer *printer)
{
    if (printer->out)
        fflush(printer->out);
    bool ok = printer_ok(printer);
    text_free(&printer->line);
    return ok;
}

/* ---- Parts of a line ---- */

/* Writes text of our own, which needs neither a style nor escaping. */
static void put_plain(struct printer *printer, struct span text)
{
    if (printer->out)
        fwrite(text.start, 1, text.length, printer->out);
    else
        styled_text_append(printer->task, printer->styled, STYLE_PLAIN, text);
}

/* Writes any text, with what would be unsafe on a terminal spelt out. */
static void put_styled(struct printer *printer, enum style style, const char *text)
{
    if (!printer->out) {
        while (*text)
            styled_text_append(printer->task, printer->styled, style, span_of(glyph_next(&text).bytes));
        return;
    }
    bool coloured = printer->colour && style != STYLE_PLAIN && *text;
    if (coloured)
        fprintf(printer->out, "\033[%sm", style_codes[style]);
    print_safely(printer->out, text);
    if (coloured)
        fputs("\033[0m", printer->out);
}

void text_add_styled(struct text *out, enum style style, const char *text)
{
    bool coloured = style != STYLE_PLAIN && *text;
    if (coloured) {
        text_add(out, "\033[");
        text_add(out, style_codes[style]);
        text_add(out, "m");
    }
    text_add_safely_until(out, text, "");
    if (coloured)
        text_add(out, "\033[0m");
}

PRINTF_LIKE(3, 0)
static void put_formatted(struct printer *printer, enum style style, const char *format, va_list arguments)
{
    text_clear(&printer->line);
    text_vformat(&printer->line, format, arguments);
    put_styled(printer, style, text_string(&printer->line));
}

void say(struct printer *printer, enum style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    put_formatted(printer, style, format, arguments);
    va_end(arguments);
}

void say_spaces(struct printer *printer, int count)
{
    static const char spaces[] = "                                ";
    while (count > 0) {
        int length = MIN(count, (int)strlen(spaces));
        put_plain(printer, (struct span){spaces, (size_t)length});
        count -= length;
    }
}

void say_padded(struct printer *printer, enum style style, const char *text, int width)
{
    int spare = abs(width) - display_width(text);
    if (width > 0)
        say_spaces(printer, spare);
    put_styled(printer, style, text);
    if (width < 0)
        say_spaces(printer, spare);
}

void say_label(struct printer *printer, const char *label)
{
    say_spaces(printer, LABEL_INDENT);
    say_padded(printer, STYLE_FAINT, label, -LABEL_WIDTH);
}

void end_line(struct printer *printer)
{
    put_plain(printer, span_of("\n"));
}

/* ---- Whole lines ---- */

void say_line(struct printer *printer, enum style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    put_formatted(printer, style, format, arguments);
    va_end(arguments);
    end_line(printer);
}

void say_field(struct printer *printer, const char *label, enum style style, const char *format, ...)
{
    say_label(printer, label);
    va_list arguments;
    va_start(arguments, format);
    put_formatted(printer, style, format, arguments);
    va_end(arguments);
    end_line(printer);
}

void print_built(struct printer *printer, const char *label, enum style style, struct text *text)
{
    if (text->failed)
        task_out_of_memory(printer->task);
    if (text->length) {
        if (label)
            say_label(printer, label);
        put_styled(printer, style, text->bytes);
        end_line(printer);
    }
    text_free(text);
}

void say_unlisted(struct printer *printer, size_t count, size_t listed)
{
    if (count > listed)
        say_line(printer, STYLE_FAINT, "and %s more: --json lists them all",
                 brief_count(count - listed).text);
}

/* ---- Bars ---- */

int bar_length(double count, uint64_t peak, int full_length)
{
    if (count == 0)
        return 0;
    double length = count / (double)MAX(peak, 1) * full_length;
    return MAX((int)MIN(length, full_length), 1);
}

void say_bar(struct printer *printer, enum style style, uint64_t count, uint64_t peak, int width)
{
    static const char *const eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    int steps_per_cell = printer->unicode ? (int)COUNT_OF(eighths) : 1;
    int steps = bar_length((double)count, peak, width * steps_per_cell);

    text_clear(&printer->line);
    for (int i = 0; i < steps / steps_per_cell; i++)
        text_add(&printer->line, printer->unicode ? "█" : "#");
    text_add(&printer->line, eighths[steps % steps_per_cell]);
    put_styled(printer, style, text_string(&printer->line));
}

/* ---- Tables ---- */

static void add_cell(struct printer *printer, struct table *table, enum style style, struct span text)
{
    struct table_cell cell = {.offset = table->text.length, .style = style};
    if (!LIST_PUSH(printer->task, &table->cells, cell))
        return;
    text_append(&table->text, text.start, text.length);
    text_append(&table->text, "", 1);
    if (table->text.failed)
        task_out_of_memory(printer->task);
}

void table_headings(struct printer *printer, struct table *table, const char *headings)
{
    while (*headings) {
        size_t length = strcspn(headings, ",");
        add_cell(printer, table, STYLE_FAINT, (struct span){headings, length});
        headings += length;
        if (*headings == ',')
            headings++;
    }
}

void table_add(struct printer *printer, struct table *table, enum style style, const char *text)
{
    add_cell(printer, table, style, span_of(text));
}

void table_add_nonzero(struct printer *printer, struct table *table, enum style style, uint64_t count)
{
    table_add(printer, table, style, count ? brief_count(count).text : "");
}

void table_add_figure(struct printer *printer, struct table *table, struct scalar figure)
{
    bool is_known = figure.type != TYPE_NONE;
    table_add(printer, table, STYLE_PLAIN, is_known ? scalar_rounded_text(figure, FIGURE_DIGITS).text : "");
}

static const char *cell_text(const struct table *table, size_t cell)
{
    return table->text.bytes + table->cells.items[cell].offset;
}

/* Sets the width of each column that has more than a heading. The others stay at 0. */
static void measure_columns(const struct table *table, size_t columns, int *widths)
{
    for (size_t cell = columns; cell < table->cells.count; cell++) {
        size_t column = cell % columns;
        int width = display_width(cell_text(table, cell));
        if (width == 0)
            continue;
        int heading_width = display_width(cell_text(table, column));
        widths[column] = MAX(widths[column], MAX(width, heading_width));
    }
}

/* Prints the row that starts at cell `first`, with no spaces at its end. */
static void print_row(struct printer *printer, const struct table *table, size_t first, const int *widths)
{
    size_t end = strlen(table->alignment);
    while (end > 0 && (widths[end - 1] == 0 || *cell_text(table, first + end - 1) == '\0'))
        end--;

    int gap = 0;
    for (size_t column = 0; column < end; column++) {
        if (widths[column] == 0)
            continue;
        int width = widths[column];
        if (table->alignment[column] == 'l')
            width = column + 1 == end ? 0 : -width;
        say_spaces(printer, gap);
        say_padded(printer, table->cells.items[first + column].style, cell_text(table, first + column),
                   width);
        gap = COLUMN_GAP;
    }
    end_line(printer);
}

void table_print(struct printer *printer, struct table *table)
{
    size_t columns = strlen(table->alignment);
    assert(columns > 0 && columns <= MAX_COLUMNS);

    bool has_rows = table->cells.count > columns;
    if (has_rows && task_running(printer->task)) {
        assert(table->cells.count % columns == 0);
        int widths[MAX_COLUMNS] = {0};
        measure_columns(table, columns, widths);
        for (size_t first = 0; first < table->cells.count; first += columns)
            print_row(printer, table, first, widths);
    }
    text_free(&table->text);
    free(table->cells.items);
}

/* ---- JSON ---- */

struct json json_begin(const struct printer *printer)
{
    assert(printer->out);
    struct json json = {.out = printer->out};
    json_open(&json, NULL, '{');
    return json;
}

bool json_finish(struct printer *printer, struct json *json)
{
    json_close(json, '}');
    json_end_line(json);
    if (json->text.failed)
        task_out_of_memory(printer->task);
    text_free(&json->text);
    return printer_ok(printer);
}

/* ---- Printing into a string ---- */

bool transcript_begin(struct task *task, struct transcript *transcript)
{
    *transcript = (struct transcript){.printer = {.task = task, .unicode = true}};
    transcript->printer.out = open_memstream(&transcript->text, &transcript->size);
    if (!transcript->printer.out)
        return task_out_of_memory(task);
    return true;
}

char *transcript_end(struct transcript *transcript)
{
    struct printer *printer = &transcript->printer;
    if (!printer->out)
        return NULL;

    bool ok = printer_finish(printer);
    if (fclose(printer->out) != 0)
        ok = task_out_of_memory(printer->task);
    if (!ok) {
        free(transcript->text);
        return NULL;
    }
    return transcript->text;
}
