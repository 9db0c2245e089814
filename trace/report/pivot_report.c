/* Reports the pivot table as text, CSV or JSON. It loads one thread at a time, so that the rows
 * stream out. */
#include "trace/report/pivot_report.h"

#include "trace/analysis/pivot.h"
#include "trace/report/describe.h"
#include "trace/report/value_cell.h"

enum { DISPATCH_WIDTH = 8, THREAD_WIDTH = 9, ITER_WIDTH = 6, CELL_WIDTH = 14 };

struct pivot_writer {
    struct printer *printer;
    struct pivot pivot;
    enum dump_format format;
    bool shows_dispatch;    /* for text */
    struct records records; /* for the other formats */
    struct text key;        /* room for column_key() */
};

/* Reads a cell of the thread that is loaded. Returns false if it is empty. */
static bool read_cell(const struct pivot *pivot, uint32_t column, uint32_t iter, struct entry *entry)
{
    uint32_t position = pivot_cell(pivot, column, iter);
    if (position == NO_POSITION)
        return false;
    entry_read(pivot->dispatch, position, entry);
    return true;
}

/* ---- Text ---- */

static void print_row_labels(struct pivot_writer *writer, enum style style, const char *dispatch,
                             const char *thread, const char *iter)
{
    if (writer->shows_dispatch)
        say_padded(writer->printer, style, dispatch, DISPATCH_WIDTH);
    say_padded(writer->printer, style, thread, THREAD_WIDTH);
    say_padded(writer->printer, style, iter, ITER_WIDTH);
}

static void print_cell(struct pivot_writer *writer, uint32_t column, enum style style, const char *text)
{
    int heading_width = display_width(pivot_column_name(&writer->pivot, column));
    say_spaces(writer->printer, 1);
    say_padded(writer->printer, style, text, MAX(heading_width + 1, CELL_WIDTH));
}

static void print_headings(struct pivot_writer *writer)
{
    print_row_labels(writer, STYLE_FAINT, "dispatch", "thread", "iter");
    for (uint32_t column = 0; column < writer->pivot.columns; column++)
        print_cell(writer, column, STYLE_STRONG, pivot_column_name(&writer->pivot, column));
    end_line(writer->printer);
}

static void print_row(struct pivot_writer *writer, uint32_t iter)
{
    const struct pivot *pivot = &writer->pivot;
    print_row_labels(writer, STYLE_PLAIN, brief_unsigned(pivot->dispatch->number).text,
                     thread_label(&pivot->dispatch->geometry, pivot->thread).text, brief_unsigned(iter).text);
    for (uint32_t column = 0; column < pivot->columns; column++) {
        struct entry entry;
        if (read_cell(pivot, column, iter, &entry))
            print_cell(writer, column, entry_value_style(&entry), entry_value_text(&entry).text);
        else
            print_cell(writer, column, STYLE_FAINT, ".");
    }
    end_line(writer->printer);
}

/* ---- CSV and JSON ---- */

static bool could_be_mistaken(const char *tag)
{
    static const char *const other_keys[] = {"dispatch", "thread", "x", "y", "z", "iter"};
    for (size_t i = 0; i < COUNT_OF(other_keys); i++)
        if (strcmp(tag, other_keys[i]) == 0)
            return true;
    return tag[0] == '@';
}

/* A tag called x must not be mistaken for the coordinate, so it gets the name that filters use, @x. The
 * result lasts until the next call. */
static const char *column_key(struct pivot_writer *writer, uint32_t column)
{
    const char *tag = pivot_column_name(&writer->pivot, column);
    if (!could_be_mistaken(tag))
        return tag;
    text_clear(&writer->key);
    text_format(&writer->key, "@%s", tag);
    return text_string(&writer->key);
}

static void record_headings(struct pivot_writer *writer)
{
    record_thread_headings(&writer->records);
    record_heading(&writer->records, "iter");
    for (uint32_t column = 0; column < writer->pivot.columns; column++)
        record_heading(&writer->records, column_key(writer, column));
    record_end_headings(&writer->records);
}

static void record_row(struct pivot_writer *writer, uint32_t iter)
{
    const struct pivot *pivot = &writer->pivot;
    struct records *records = &writer->records;
    record_begin(records);
    record_thread(records, pivot->dispatch, pivot->thread);
    record_number(records, "iter", true, iter);

    for (uint32_t column = 0; column < pivot->columns; column++) {
        const char *key = column_key(writer, column);
        struct entry entry;
        if (!read_cell(pivot, column, iter, &entry))
            record_string(records, key, NULL);
        else if (entry.value.count == 0)
            record_string(records, key, kind_names[entry.kind]);
        else
            record_value(records, key, &entry.value);
    }
    record_end(records);
}

/* ---- Any format ---- */

static void write_loaded_thread(struct pivot_writer *writer, const uint64_t *selection)
{
    const struct pivot *pivot = &writer->pivot;
    for (uint32_t iter = 0; iter < pivot->groups.longest && printer_ok(writer->printer); iter++) {
        if (!pivot_row_selected(pivot, selection, iter))
            continue;
        if (writer->format == DUMP_TEXT)
            print_row(writer, iter);
        else
            record_row(writer, iter);
    }
}

static void write_threads(struct pivot_writer *writer, const struct scope *scope, const struct index *index)
{
    struct task *task = writer->printer->task;
    task_begin_phase(task, "writing", index->count);
    for (uint32_t row = 0; row < index->count && task_running(task); row = writer->pivot.rows.end) {
        if (!pivot_load(task, &writer->pivot, index, index_thread_rows(index, row)))
            return;
        write_loaded_thread(writer, scope->selection);
        task->done = row;
    }
}

static void write_table(struct pivot_writer *writer, const struct scope *scope, const struct index *index)
{
    if (writer->format == DUMP_TEXT) {
        print_headings(writer);
        write_threads(writer, scope, index);
        return;
    }
    writer->records = records_begin(writer->printer, writer->format);
    record_headings(writer);
    write_threads(writer, scope, index);
    records_finish(&writer->records);
}

void print_pivot(struct printer *printer, const struct scope *scope, const struct index *index,
                 enum dump_format format)
{
    struct task *task = printer->task;
    struct pivot_writer writer = {
        .printer = printer,
        .format = format,
        .shows_dispatch = scope->trace->dispatches.count > 1,
    };
    struct scope whole_trace = {.trace = scope->trace};
    const struct scope *scope_of_columns = filter_picks_columns(scope->filter) ? scope : &whole_trace;

    tag_list tags;
    if (summarise_tags(task, scope_of_columns, &tags, NULL) && pivot_create(task, &tags, &writer.pivot))
        write_table(&writer, scope, index);

    if (writer.key.failed)
        task_out_of_memory(task);
    text_free(&writer.key);
    pivot_free(&writer.pivot);
    tag_list_free(&tags);
}
