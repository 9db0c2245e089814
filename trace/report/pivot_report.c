/* gputrace dump --pivot */
#include "trace/analysis/pivot.h"
#include "trace/report/records.h"

enum { CELL_WIDTH = 14, KEY_WIDTH = 9 };

struct pivot_writer {
    struct printer *printer;
    struct records records;
    struct pivot pivot;
    bool several_dispatches;
    struct text key;
};

/* A tag called x must not be mistaken for the coordinate, so it goes by its filter name, @x. */
static const char *column_key(struct pivot_writer *writer, uint32_t column)
{
    static const char *const taken[] = {"dispatch", "thread", "x", "y", "z", "iter"};
    const char *name = pivot_column_name(&writer->pivot, column);
    bool clashes = name[0] == '@';
    for (size_t i = 0; i < COUNT_OF(taken); i++)
        clashes |= strcmp(name, taken[i]) == 0;
    if (!clashes)
        return name;
    text_clear(&writer->key);
    text_format(&writer->key, "@%s", name);
    return text_string(&writer->key);
}

static void print_keys(struct pivot_writer *writer, enum style style, const char *dispatch,
                       const char *thread, const char *iter)
{
    if (writer->several_dispatches)
        say_padded(writer->printer, style, dispatch, KEY_WIDTH - 1);
    say_padded(writer->printer, style, thread, KEY_WIDTH);
    say_padded(writer->printer, style, iter, KEY_WIDTH - 3);
}

static void print_cell(struct pivot_writer *writer, uint32_t column, enum style style, const char *text)
{
    say_padded(writer->printer, STYLE_PLAIN, "", 1);
    say_padded(writer->printer, style, text,
               MAX(display_width(pivot_column_name(&writer->pivot, column)) + 1, CELL_WIDTH));
}

static void write_headings(struct pivot_writer *writer)
{
    if (writer->records.format == DUMP_TEXT) {
        print_keys(writer, STYLE_FAINT, "dispatch", "thread", "iter");
        for (uint32_t column = 0; column < writer->pivot.columns; column++)
            print_cell(writer, column, STYLE_STRONG, pivot_column_name(&writer->pivot, column));
        end_line(writer->printer);
        return;
    }
    record_place_headings(&writer->records);
    record_heading(&writer->records, "iter");
    for (uint32_t column = 0; column < writer->pivot.columns; column++)
        record_heading(&writer->records, column_key(writer, column));
    record_end_headings(&writer->records);
}

static struct entry cell_entry(const struct pivot *pivot, uint32_t column, uint32_t iter)
{
    struct entry entry = {0};
    if (pivot_cell(pivot, column, iter) != NO_POSITION)
        entry_read(pivot->dispatch, pivot_cell(pivot, column, iter), &entry);
    return entry;
}

static void print_row(struct pivot_writer *writer, uint32_t iter)
{
    const struct pivot *pivot = &writer->pivot;
    print_keys(writer, STYLE_PLAIN, brief_unsigned(pivot->dispatch->number).text,
               thread_label(&pivot->dispatch->geometry, pivot->thread).text, brief_unsigned(iter).text);
    for (uint32_t column = 0; column < pivot->columns; column++) {
        struct entry entry = cell_entry(pivot, column, iter);
        enum style style = !entry.dispatch                      ? STYLE_FAINT
                           : finding_kind(&entry) == KIND_BLANK ? STYLE_PLAIN
                                                                : STYLE_BAD;
        print_cell(writer, column, style, entry.dispatch ? entry_value_text(&entry).text : ".");
    }
    end_line(writer->printer);
}

static void record_row(struct pivot_writer *writer, uint32_t iter)
{
    const struct pivot *pivot = &writer->pivot;
    struct records *records = &writer->records;
    record_begin(records);
    record_place(records, pivot->dispatch, pivot->thread);
    record_number(records, "iter", true, iter);
    for (uint32_t column = 0; column < pivot->columns; column++) {
        struct entry entry = cell_entry(pivot, column, iter);
        if (entry.dispatch && entry.value.count == 0)
            record_string(records, column_key(writer, column), kind_names[entry.kind]);
        else
            record_value(records, column_key(writer, column), &entry.value);
    }
    record_end(records);
}

static void write_rows(struct pivot_writer *writer, const struct scope *scope, const struct index *index)
{
    struct task *task = writer->printer->task;
    struct pivot *pivot = &writer->pivot;
    task_begin_phase(task, "writing", index->count);
    for (uint32_t row = 0;
         row < index->count && pivot_load(task, pivot, index, index_thread_rows(index, row));
         row = pivot->rows.end) {
        for (uint32_t iter = 0; iter < pivot->groups.longest && printer_ok(writer->printer); iter++)
            if (pivot_row_selected(pivot, scope->selection, iter))
                (writer->records.format == DUMP_TEXT ? print_row : record_row)(writer, iter);
        task->done = row;
        if (!task_running(task))
            return;
    }
}

void print_pivot(struct printer *printer, const struct scope *scope, const struct index *index,
                 enum dump_format format)
{
    struct pivot_writer writer = {.printer = printer,
                                  .several_dispatches = scope->trace->dispatches.count > 1};
    struct scope columns =
        filter_picks_columns(scope->filter) ? *scope : (struct scope){.trace = scope->trace};
    tag_list tags;
    if (summarise_tags(printer->task, &columns, &tags, NULL) &&
        pivot_create(printer->task, &tags, &writer.pivot)) {
        writer.records = records_begin(printer, format);
        write_headings(&writer);
        write_rows(&writer, scope, index);
        records_finish(&writer.records);
    }
    if (writer.key.failed)
        task_out_of_memory(printer->task);
    text_free(&writer.key);
    pivot_free(&writer.pivot);
    tag_list_free(&tags);
}
