/* Splits the entries in scope into parts, which all cores format at once and write in order. entry_lines.c
 * formats text, entry_records.c CSV and JSON, and entry_messages.c the messages of printfs.
 *
 * A few rows depend on those before them: a column that was widened stays so, and a tensor's axes are written
 * once. A part is formatted on the guess that this makes no difference to it, and if the guess turns out to
 * be wrong, again when its turn has come. So the output is the same on any number of cores. */
#include "trace/report/entries_report.h"

#include "trace/analysis/fold.h"
#include "trace/base/turns.h"
#include "trace/report/entry_lines.h"
#include "trace/report/entry_messages.h"
#include "trace/report/entry_records.h"

enum {
    PART_ROWS = 4096,
    MOST_UNWRITTEN_BYTES = 4 << 20, /* a part is longer only if a thread is, and then has to wait its turn */
};

/* One worker's own. */
struct formatter {
    struct walk walk;
    struct entry_lines lines;
    struct entry_records records;
    struct entry_messages messages;
    struct text *out;    /* in `records`, whatever the format */
    char cache_line[64]; /* keeps the next worker's away */
};

struct dump {
    struct printer *printer;
    const struct scope *scope;
    const struct index *index;
    enum dump_format format;
    const uint32_t *runs; /* see fold_runs(); NULL unless folding */
    struct formatter formatters[MAX_WORKERS];

    /* These are for the worker whose turn it is. */
    struct turns turns;
    struct column_widths widths;
    struct map declared_tensors;
    bool has_written;
};

/* Formats rows until the part ends, which it returns, or until much is waiting to be written. */
static bool format_rows(const struct dump *dump, struct formatter *formatter)
{
    struct walk *walk = &formatter->walk;
    while (formatter->out->length < MOST_UNWRITTEN_BYTES) {
        if (!walk_next_in(walk, dump->scope->selection))
            return true;
        uint32_t run = dump->runs ? dump->runs[walk->row] : 1;
        if (run == 0)
            continue;
        if (dump->format == DUMP_TEXT)
            entry_lines_add(&formatter->lines, walk, run, formatter->out);
        else if (dump->format == DUMP_MESSAGES)
            entry_messages_add(&formatter->messages, walk, formatter->out);
        else
            entry_records_add(&formatter->records, walk, run);
    }
    return false;
}

static void write_out(struct printer *printer, struct text *out, size_t skipped)
{
    if (out->failed)
        task_out_of_memory(printer->task);
    else if (out->length > 0 && task_running(printer->task))
        fwrite(out->bytes + skipped, 1, out->length - skipped, printer->out);
    text_clear(out);
    printer_ok(printer);
}

/* Every item of a JSON array is formatted with a comma before it, which the first must lose. */
static void write_rows(struct dump *dump, struct formatter *formatter)
{
    bool is_first_item = dump->format == DUMP_JSON && !dump->has_written;
    dump->has_written = dump->has_written || formatter->out->length > 0;
    write_out(dump->printer, formatter->out, is_first_item ? strlen(",") : 0);
}

static void begin_part(const struct dump *dump, struct formatter *formatter, struct row_range rows)
{
    text_clear(formatter->out);
    walk_seek(&formatter->walk, rows);
    formatter->records.records.json.needs_comma = dump->format == DUMP_JSON;
}

static void write_part(struct dump *dump, struct formatter *formatter, size_t part)
{
    /* A part has the threads that start in its rows. */
    const struct index *index = dump->index;
    struct row_range rows = {index_next_start(index, (uint64_t)part * PART_ROWS),
                             index_next_start(index, (uint64_t)(part + 1) * PART_ROWS)};
    struct column_widths guessed = formatter->lines.widths;
    formatter->records.declared = NULL;
    formatter->records.lacks_axes = false;
    begin_part(dump, formatter, rows);
    bool has_ended = format_rows(dump, formatter);
    if (!turn_wait(dump->printer->task, &dump->turns, part))
        return;

    formatter->records.declared = &dump->declared_tensors;
    if (formatter->records.lacks_axes || memcmp(&guessed, &dump->widths, sizeof guessed) != 0) {
        formatter->lines.widths = dump->widths;
        begin_part(dump, formatter, rows);
        has_ended = false;
    }
    while (!has_ended) {
        write_rows(dump, formatter);
        has_ended = format_rows(dump, formatter);
    }
    write_rows(dump, formatter);
    dump->widths = formatter->lines.widths;
}

static void take_part(void *context, size_t part, unsigned worker)
{
    struct dump *dump = context;
    write_part(dump, &dump->formatters[worker], part);
    turn_pass(&dump->turns);
}

static void begin_dump(struct dump *dump)
{
    struct printer *printer = dump->printer;
    const struct trace *trace = dump->scope->trace;
    struct formatter first = {
        .walk = walk_begin(printer->task, dump->index),
        .records = entry_records_begin(printer, trace, dump->format, dump->runs != NULL),
    };
    if (dump->format == DUMP_TEXT)
        first.lines = entry_lines_begin(trace, dump->runs != NULL, printer->colour);
    dump->widths = first.lines.widths;
    for (size_t i = 0; i < MAX_WORKERS; i++) {
        dump->formatters[i] = first;
        dump->formatters[i].out = &dump->formatters[i].records.records.json.text;
    }

    struct formatter *formatter = &dump->formatters[0];
    if (dump->format == DUMP_TEXT && dump->index->count > 0)
        entry_lines_add_headings(&formatter->lines, formatter->out);
    else if (dump->format == DUMP_CSV)
        entry_records_add_headings(&formatter->records);
    else if (dump->format == DUMP_JSON)
        text_add(formatter->out, "[");
    write_out(printer, formatter->out, 0);
}

static void end_dump(struct dump *dump)
{
    /* After a failure the array stays open, so that nobody takes a part for the whole. */
    if (dump->format == DUMP_JSON && task_running(dump->printer->task))
        fputs("]\n", dump->printer->out);
    for (size_t i = 0; i < MAX_WORKERS; i++) {
        struct formatter *formatter = &dump->formatters[i];
        walk_free(&formatter->walk);
        entry_lines_free(&formatter->lines);
        entry_records_free(&formatter->records);
        text_free(&formatter->messages.message);
    }
    map_free(&dump->declared_tensors);
}

void print_entries(struct printer *printer, const struct scope *scope, const struct index *index,
                   enum dump_format format, bool fold)
{
    assert(printer->out);
    struct task *task = printer->task;
    uint32_t *runs = fold ? fold_runs(task, index, scope->selection) : NULL;
    struct dump *dump = fold && !runs ? NULL : allocate(task, 1, sizeof *dump);
    if (dump) {
        *dump = (struct dump){.printer = printer,
                              .scope = scope,
                              .index = index,
                              .format = format,
                              .runs = runs,
                              .turns = TURNS_INITIALISER};
        task_begin_phase(task, "writing", index->count);
        begin_dump(dump);
        parallel_for(task, divide_up(index->count, PART_ROWS), take_part, dump);
        end_dump(dump);
    }
    free(dump);
    free(runs);
}
