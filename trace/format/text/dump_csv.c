/* Finds a dump's headings by trying each delimiter on the first lines, which may be a title. Then it hands
 * the cells of each row to dump_row.c. */
#include "trace/format/text/dump_csv.h"

#include "trace/base/csv.h"

#include <strings.h>

/* ---- Rows ---- */

struct csv_reader {
    struct log *log;
    struct csv_dialect dialect;
    struct span rest; /* the text that is still to be read */
    uint64_t lines;   /* that have been passed */

    /* The current row. The log has the number of its first line. */
    LIST(char) bytes;
    struct csv_row row;
    bool unended; /* it has no line end */
    bool has_nul;
};

static struct csv_dialect dialect_with(char delimiter)
{
    return (struct csv_dialect){
        .delimiter = delimiter, .quoting = CSV_STANDARD, .max_cells = MAX_CSV_COLUMNS};
}

static void csv_reader_free(struct csv_reader *csv)
{
    free(csv->bytes.items);
    csv_row_free(&csv->row);
}

/* False at the end of the text, and on failure. */
static bool next_row(struct csv_reader *csv)
{
    struct task *task = csv->log->task;
    if (csv->rest.length == 0)
        return false;
    prefetch_text(csv->rest.start);
    struct csv_extent extent = csv_measure_row(csv->rest, csv->dialect.delimiter);
    csv->log->line = csv->lines + 1;
    csv->lines += 1 + extent.extra_lines;

    if (!LIST_RESERVE(task, &csv->bytes, extent.length + 1))
        return false;
    memcpy(csv->bytes.items, csv->rest.start, extent.length);
    csv->bytes.items[extent.length] = '\0';

    csv->has_nul = memchr(csv->rest.start, '\0', extent.length) != NULL;
    csv->unended = extent.length == csv->rest.length;
    size_t passed = csv->unended ? extent.length : extent.length + 1;
    csv->rest = (struct span){csv->rest.start + passed, csv->rest.length - passed};
    return csv_split_row(task, csv->bytes.items, &csv->dialect, &csv->row);
}

/* ---- Headings ---- */

/* Returns whether the current row is a dump's headings. */
static bool read_headings(const struct csv_reader *csv, struct csv_layout *layout)
{
    unsigned times_seen[KNOWN_COLUMNS + 1] = {0};
    layout->delimiter = csv->dialect.delimiter;
    layout->count = csv->row.cells.count;
    assert(layout->count <= MAX_CSV_COLUMNS);
    for (size_t i = 0; i < layout->count; i++) {
        layout->columns[i] = column_named(csv->row.cells.items[i], 0);
        times_seen[layout->columns[i]]++;
    }
    if (!times_seen[COLUMN_TAG] || !times_seen[COLUMN_VALUE])
        return false;

    for (enum column column = 0; column < KNOWN_COLUMNS; column++)
        if (times_seen[column] > 1)
            log_fail(csv->log, "two columns are called %s: delete one", column_names[column]);
    return true;
}

/* Lines before the headings count as skipped. If there are no headings, the log is left as it was at the
 * start. */
static bool try_delimiter(struct csv_reader *csv, struct span text, char delimiter, struct csv_layout *layout)
{
    enum { MAX_TITLE_LINES = 30, MAX_TITLE_BYTES = MAX_TITLE_LINES * 4096 };
    struct log *log = csv->log;
    csv->dialect = dialect_with(delimiter);
    csv->rest = (struct span){text.start, MIN(text.length, MAX_TITLE_BYTES)};
    csv->lines = 0;
    while (csv->lines < MAX_TITLE_LINES && next_row(csv)) {
        if (read_headings(csv, layout))
            return true;
        if (csv->row.width > 0)
            log_skip_line(log);
    }

    log->line = 0;
    log->lines_skipped = 0;
    log->first_skipped = 0;
    return false;
}

bool find_csv_headings(struct log *log, struct span *text, struct csv_layout *layout)
{
    struct csv_reader csv = {.log = log};
    bool found = false;
    for (const char *delimiter = CSV_DELIMITERS; *delimiter && !found; delimiter++)
        found = try_delimiter(&csv, *text, *delimiter, layout);
    if (found)
        *text = (struct span){csv.rest.start, text->length - (size_t)(csv.rest.start - text->start)};
    csv_reader_free(&csv);
    return found;
}

/* ---- Entries ---- */

/* A cell as dump_row.c takes it. A dump puts an apostrophe before text that a spreadsheet would run as a
 * formula. */
static struct span cell_of(const struct csv_row *row, size_t i)
{
    if (i >= row->width || row->cells.items[i].length == 0)
        return (struct span){NULL, 0};
    struct span cell = row->cells.items[i];
    if (cell.start[0] == '\'' && cell.length > 1 && strchr(FORMULA_STARTS, cell.start[1]))
        return (struct span){cell.start + 1, cell.length - 1};
    return cell;
}

/* Whether it is a row of totals that a spreadsheet has added. A tag may be called "total" too, but then the
 * row has its thread, or others follow it. */
static bool is_total(const struct csv_reader *csv, const struct csv_layout *layout,
                     const struct row_reader *reader)
{
    static const char *const labels[] = {"Total", "Totals", "Grand Total", "Subtotal", "Sum"};
    size_t first = 0;
    while (csv->row.cells.items[first].length == 0)
        first++;
    const char *label = csv->row.cells.items[first].start;
    if (fold_case(*label) != 't' && fold_case(*label) != 'g' && fold_case(*label) != 's')
        return false;

    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        if (strcasecmp(label, labels[i]) != 0)
            continue;
        if (layout->columns[first] != COLUMN_TAG)
            return layout->columns[first] != COLUMN_OTHER || !reader->cells[COLUMN_TAG].start;
        if (reader->has_column[COLUMN_THREAD] && reader->previous.known != KNOWS_NOTHING)
            return !reader->cells[COLUMN_THREAD].start && !reader->cells[COLUMN_DISPATCH].start;
        bool is_last = csv->log->is_last_chunk && csv->rest.length <= strlen("\r\n");
        return is_last && label[0] == labels[i][0] && !reader->cells[COLUMN_DISPATCH].start;
    }
    return false;
}

/* `usual_count` is how many cells the row before had. */
static void read_entry(const struct csv_reader *csv, const struct csv_layout *layout,
                       struct row_reader *reader, size_t usual_count)
{
    struct log *log = csv->log;
    const struct csv_row *row = &csv->row;
    bool spans_lines = csv->lines > log->line;
    if (row->ends_within_quotes && spans_lines) {
        log_fail(log, "a quote is never closed");
        return;
    }
    if (row->ends_within_quotes || (csv->unended && row->width > 1 && row->cells.count < usual_count)) {
        log_note_cut(log);
        return;
    }
    if (row->width > layout->count) {
        log_fail(log, "it has more cells than there are headings: quote decimal commas, or separate cells by "
                      "semicolons");
        return;
    }

    for (size_t i = 0; i < layout->count; i++)
        reader->cells[layout->columns[i]] = cell_of(row, i);
    const char *value = reader->cells[COLUMN_VALUE].start;
    bool repeats_headings = value && fold_case(*value) == 'v'; /* as in files that were joined */
    if (repeats_headings || is_total(csv, layout, reader) || !read_row(log, reader))
        log_skip_line(log);
}

void read_csv_rows(struct log *log, const struct csv_layout *layout, struct span text)
{
    struct csv_reader csv = {
        .log = log, .dialect = dialect_with(layout->delimiter), .rest = text, .lines = log->line};
    struct row_reader reader = {.decimal_comma = layout->delimiter == ';'};
    for (size_t i = 0; i < layout->count; i++)
        reader.has_column[layout->columns[i]] = true;
    size_t usual_count = layout->count;
    while (task_running(log->task) && next_row(&csv)) {
        log_progress(log, csv.rest.length);
        if (csv.has_nul) {
            log_skip_line(log);
            continue;
        }
        if (csv.row.width > 0)
            read_entry(&csv, layout, &reader, usual_count);
        usual_count = csv.row.cells.count;
    }
    log->line = csv.lines;
    csv_reader_free(&csv);
}
