#include "trace/report/printer.h"

#include <errno.h>

enum { LABEL_WIDTH = 10, MAX_COLUMNS = 16 };

/* The parameters of each style's SGR escape code. */
static const char *const style_codes[STYLE_COUNT] = {
    [STYLE_STRONG] = "1",   [STYLE_FAINT] = "2", [STYLE_BAD] = "1;31",
    [STYLE_WARNING] = "35", [STYLE_GOOD] = "32", [STYLE_ACCENT] = "36",
};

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

void say(struct printer *printer, enum style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_clear(&printer->line);
    text_vformat(&printer->line, format, arguments);
    va_end(arguments);
    put_styled(printer, style, text_string(&printer->line));
}

static void put_spaces(struct printer *printer, int count)
{
    static const char spaces[] = "                                ";
    for (; count > 0; count -= (int)strlen(spaces))
        put_plain(printer, (struct span){spaces, MIN((size_t)count, strlen(spaces))});
}

void say_padded(struct printer *printer, enum style style, const char *text, int width)
{
    int spare = abs(width) - display_width(text);
    put_spaces(printer, width > 0 ? spare : 0);
    put_styled(printer, style, text);
    put_spaces(printer, width < 0 ? spare : 0);
}

void end_line(struct printer *printer)
{
    put_plain(printer, span_of("\n"));
}

void say_label(struct printer *printer, const char *label)
{
    put_spaces(printer, 2);
    say_padded(printer, STYLE_FAINT, label, -LABEL_WIDTH);
}

void say_bar(struct printer *printer, enum style style, uint64_t count, uint64_t peak, int width)
{
    static const char *const eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    int steps = printer->unicode ? 8 : 1;
    int length = count ? MAX((int)((double)count / (double)peak * width * steps), 1) : 0;
    text_clear(&printer->line);
    for (int i = 0; i < length / steps; i++)
        text_add(&printer->line, printer->unicode ? "█" : "#");
    text_add(&printer->line, eighths[length % steps]);
    put_styled(printer, style, text_string(&printer->line));
}

bool printer_ok(struct printer *printer)
{
    if (printer->line.failed)
        return task_out_of_memory(printer->task);
    if (printer->out && ferror(printer->out))
        return task_fail(printer->task, GPUTRACE_E_IO, "cannot write the output: %s", strerror(errno));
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

bool transcript_begin(struct task *task, bool colour, struct transcript *transcript)
{
    *transcript = (struct transcript){.printer = {.task = task, .colour = colour, .unicode = true}};
    transcript->printer.out = open_memstream(&transcript->text, &transcript->size);
    return transcript->printer.out || task_out_of_memory(task);
}

char *transcript_end(struct transcript *transcript)
{
    bool ok = transcript->printer.out && printer_finish(&transcript->printer);
    if (transcript->printer.out && fclose(transcript->printer.out) != 0)
        ok = task_out_of_memory(transcript->printer.task);
    free(ok ? NULL : transcript->text);
    return ok ? transcript->text : NULL;
}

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

void json_scalar(struct json *json, const char *key, struct scalar scalar)
{
    if (scalar.type == TYPE_NONE)
        json_null(json, key);
    else
        (scalar_is_finite(scalar) ? json_literal : json_string)(json, key, scalar_text(scalar).text);
}

void json_double(struct json *json, const char *key, double x)
{
    json_scalar(json, key, scalar_double(x));
}

void json_value(struct json *json, const char *key, const struct value *value)
{
    if (value->count <= 1) {
        json_scalar(json, key, value_component(value, 0));
        return;
    }
    json_open(json, key, '[');
    for (unsigned i = 0; i < value->count; i++)
        json_scalar(json, NULL, value_component(value, i));
    json_close(json, ']');
}

static void add_cell(struct printer *printer, struct table *table, enum style style, const char *text,
                     size_t length)
{
    if (!LIST_PUSH(printer->task, &table->cells, (struct table_cell){table->text.length, style}))
        return;
    text_append(&table->text, text, length);
    text_append(&table->text, "", 1);
    if (table->text.failed)
        task_out_of_memory(printer->task);
}

void table_add(struct printer *printer, struct table *table, enum style style, const char *text)
{
    add_cell(printer, table, style, text, strlen(text));
}

void table_headings(struct printer *printer, struct table *table, const char *headings)
{
    for (size_t length; *headings; headings += length + (headings[length] == ','))
        add_cell(printer, table, STYLE_FAINT, headings, length = strcspn(headings, ","));
}

static const char *cell_text(const struct table *table, size_t i)
{
    return table->text.bytes + table->cells.items[i].offset;
}

static void print_row(struct printer *printer, const struct table *table, size_t first, const int *widths)
{
    size_t count = strlen(table->alignment);
    while (count > 0 && (!widths[count - 1] || !*cell_text(table, first + count - 1)))
        count--;
    for (size_t i = 0, shown = 0; i < count; i++) {
        if (!widths[i])
            continue;
        int width = table->alignment[i] == 'r' ? widths[i] : i + 1 < count ? -widths[i] : 0;
        put_spaces(printer, shown++ ? 2 : 0);
        say_padded(printer, table->cells.items[first + i].style, cell_text(table, first + i), width);
    }
    end_line(printer);
}

void table_print(struct printer *printer, struct table *table)
{
    size_t columns = strlen(table->alignment), count = task_running(printer->task) ? table->cells.count : 0;
    int widths[MAX_COLUMNS] = {0};
    for (size_t i = columns; i < count; i++) {
        int width = display_width(cell_text(table, i));
        if (width)
            widths[i % columns] =
                MAX(MAX(widths[i % columns], width), display_width(cell_text(table, i % columns)));
    }
    for (size_t first = 0; count > columns && first < count; first += columns)
        print_row(printer, table, first, widths);
    text_free(&table->text);
    free(table->cells.items);
}
