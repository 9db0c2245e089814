/* Walks through the entries in scope, and hands each to entry_lines.c for text, or to entry_records.c for CSV
 * and JSON. */
#include "trace/report/entries_report.h"

#include "trace/analysis/fold.h"
#include "trace/report/entry_lines.h"
#include "trace/report/entry_records.h"

struct dump {
    struct printer *printer;
    const struct scope *scope;
    struct walk walk;
    const uint32_t *runs; /* see fold_runs(); NULL unless folding */
    uint32_t run;         /* how many threads the current entry stands for */
};

/* Moves to the next entry that gets a row. Returns false at the end, or if printing has failed. */
static bool next_row(struct dump *dump)
{
    while (printer_ok(dump->printer) && walk_next_in(&dump->walk, dump->scope->selection)) {
        dump->run = dump->runs ? dump->runs[dump->walk.row] : 1;
        if (dump->run > 0)
            return true;
    }
    return false;
}

static void dump_as_text(struct dump *dump)
{
    struct entry_lines lines = entry_lines_begin(dump->printer, dump->scope->trace, dump->runs != NULL);
    while (next_row(dump))
        entry_lines_add(&lines, &dump->walk, dump->run);
}

static void dump_as_records(struct dump *dump, enum dump_format format)
{
    struct entry_records writer =
        entry_records_begin(dump->printer, dump->scope->trace, format, dump->runs != NULL);
    while (next_row(dump))
        entry_records_add(&writer, &dump->walk, dump->run);
    entry_records_finish(&writer);
}

void print_entries(struct printer *printer, const struct scope *scope, const struct index *index,
                   enum dump_format format, bool fold)
{
    struct task *task = printer->task;
    uint32_t *runs = fold ? fold_runs(task, index, scope->selection) : NULL;
    if (fold && !runs)
        return;

    struct dump dump = {.printer = printer, .scope = scope, .walk = walk_begin(task, index), .runs = runs};
    task_begin_phase(task, "writing", index->count);
    if (format != DUMP_TEXT)
        dump_as_records(&dump, format);
    else if (index->count > 0)
        dump_as_text(&dump);

    walk_free(&dump.walk);
    free(runs);
}
