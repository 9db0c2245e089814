/* A source page is a series of tables. Each has a row of headings, and rows before that name its kernel or
 * its file. Columns are found by their headings, which differ between versions. A table that has source code
 * too gives each source line a row, which its instructions follow. A spreadsheet may have saved it all again.
 */
#include "trace/profile/source_page.h"

#include "trace/base/csv.h"
#include "trace/base/map.h"
#include "trace/base/text.h"
#include "trace/format/text/number.h"

#include <ctype.h>
#include <strings.h>

#define NO_COLUMN SIZE_MAX

/* The columns of a table. Any may be NO_COLUMN. */
struct table {
    size_t width;
    size_t address, sass;
    size_t line_number, code; /* of the source line */
    size_t figures[FIGURES];
    const char *headings[FIGURES];
};

struct source_page {
    struct profile_builder *builder;
    char delimiter;
    struct csv_row row;
    struct table table;

    bool has_sass_table; /* some table has had addresses, which settles the delimiter */
    const char *problem; /* what to say if none has */

    bool in_kernel;
    const char *file;
    uint32_t line;             /* the source line that the next instructions belong to, or 0 */
    const char *code;          /* its text */
    struct map kernel_by_file; /* how many kernels there were when each file last came up */
};

/* ---- Cells ---- */

/* ncu pads text within its quotes too. */
static void trim_cells(struct csv_row *row)
{
    row->width = 0;
    for (size_t i = 0; i < row->cells.count; i++) {
        char *start = (char *)row->cells.items[i].start;
        char *end = start + row->cells.items[i].length;
        while (end > start && end[-1] == ' ')
            end--;
        *end = '\0';
        row->cells.items[i] = span_of(start + strspn(start, " "));
        if (row->cells.items[i].length > 0)
            row->width = i + 1;
    }
}

/* ncu does not escape the quotes in a cell. */
static bool split_line(struct source_page *page, char *line)
{
    if (!page->has_sass_table)
        page->delimiter = csv_guess_delimiter(line);
    struct csv_dialect dialect = {.delimiter = page->delimiter,
                                  .quoting =
                                      page->table.code == NO_COLUMN ? CSV_STRAY_QUOTES : CSV_SOURCE_CODE};
    if (!csv_split_row(page->builder->task, line, &dialect, &page->row))
        return false;
    trim_cells(&page->row);
    return true;
}

/* "" if the row has no such column. */
static const char *cell(const struct source_page *page, size_t column)
{
    return column < page->row.cells.count ? page->row.cells.items[column].start : "";
}

/* The first column, from `from` on, that has this text in any case. */
static size_t find_cell(const struct source_page *page, const char *text, size_t from)
{
    for (size_t column = from; column < page->row.cells.count; column++)
        if (strcasecmp(cell(page, column), text) == 0)
            return column;
    return NO_COLUMN;
}

static bool has_cell(const struct source_page *page, const char *text)
{
    return find_cell(page, text, 0) != NO_COLUMN;
}

/* ---- Numbers ---- */

/* Counts are whole, so any of these is a separator of thousands if exactly three digits follow it. */
static const char *skip_thousands_separator(const char *at)
{
    static const char *const separators[] = {",", ".", "'", " ", "\u202F", "\u2019"};
    for (size_t i = 0; i < COUNT_OF(separators); i++) {
        if (!starts_with(at, separators[i]))
            continue;
        const char *after = at + strlen(separators[i]);
        return strspn(after, "0123456789") == 3 ? after : at;
    }
    return at;
}

/* Takes a count, perhaps with decimals that are zeros, or with a share in brackets after it. An empty cell is
 * 0. */
static bool parse_figure(const char *at, uint64_t *figure)
{
    enum { MAX_DIGITS = 15 }; /* a spreadsheet keeps no more */
    *figure = 0;
    if (*at == '\0' || strcmp(at, "-") == 0)
        return true;
    if (!is_digit(*at))
        return false;

    for (int digits = 0; is_digit(*at) && digits < MAX_DIGITS; digits++) {
        *figure = 10 * *figure + (uint64_t)(*at - '0');
        at++;
        if (*figure != 0)
            at = skip_thousands_separator(at);
    }
    if (*at == '.' || *at == ',')
        at += 1 + strspn(at + 1, "0");
    return *at == '\0' || starts_with(at, " (");
}

/* Takes hex, which may have spaces in it. With no 0x, it must be too long to be some other number. */
static bool parse_address(const char *at, uint64_t *address)
{
    enum { MIN_BARE_DIGITS = 12, MAX_DIGITS = 16 };
    bool has_prefix = strncasecmp(at, "0x", 2) == 0;
    if (has_prefix)
        at += 2;

    int digits = 0;
    *address = 0;
    for (; *at; at++) {
        if (*at == ' ')
            continue;
        if (!isxdigit((unsigned char)*at) || digits == MAX_DIGITS)
            return false;
        int value = is_digit(*at) ? *at - '0' : fold_case(*at) - 'a' + 10;
        *address = *address << 4 | (uint64_t)value;
        digits++;
    }
    return digits >= (has_prefix ? 1 : MIN_BARE_DIGITS);
}

/* ---- Headings ---- */

/* Makes "long_sb" of "stall_long_sb" or "Stall Long Sb". A heading with brackets counts only some of the
 * samples. */
static bool read_reason_name(const char *heading, char name[REASON_NAME_SIZE])
{
    if (strncasecmp(heading, "stall_", 6) != 0 && strncasecmp(heading, "stall ", 6) != 0)
        return false;
    const char *words = heading + strlen("stall_");
    size_t length = strlen(words);
    if (length == 0 || length >= REASON_NAME_SIZE || strchr(words, '('))
        return false;
    for (size_t i = 0; i <= length; i++)
        name[i] = (char)(words[i] == ' ' ? '_' : tolower((unsigned char)words[i]));
    return true;
}

/* Adds the reason to the profile's if it is new. Returns FIGURES if there is no room for it. */
static enum figure figure_of_reason(struct profile *profile, const char name[REASON_NAME_SIZE])
{
    for (unsigned reason = 0; reason < MAX_REASONS; reason++) {
        if (profile->reasons[reason][0] == '\0')
            memcpy(profile->reasons[reason], name, REASON_NAME_SIZE);
        if (strcmp(profile->reasons[reason], name) == 0)
            return FIGURE_REASONS + reason;
    }
    return FIGURES;
}

/* FIGURES if the column is of no use. */
static enum figure figure_named(struct profile *profile, const char *heading)
{
    static const struct {
        const char *heading;
        enum figure figure;
        bool is_cost;
    } known[] = {
        {"Warp Stall Sampling (All Samples)", FIGURE_SAMPLES, false},
        {"Warp Stall Sampling (All Cycles)", FIGURE_SAMPLES, false},
        {"Sampling Data (All)", FIGURE_SAMPLES, false},
        {"# Samples", FIGURE_SAMPLES, false},
        {"Instructions Executed", FIGURE_EXECUTED, false},
        {"L2 Theoretical Sectors Global", FIGURE_SECTORS, true},
        {"L2 Sectors Global", FIGURE_SECTORS, true},
        {"L1 Wavefronts Shared", FIGURE_WAVEFRONTS, true},
        {"L1 Sectors Shared", FIGURE_WAVEFRONTS, true},
    };
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        size_t length = strlen(known[i].heading);
        if (strncasecmp(heading, known[i].heading, length) != 0)
            continue;
        const char *ending = heading + length;
        if (*ending == '\0')
            return known[i].figure;
        if (known[i].is_cost && strcasecmp(ending, " Ideal") == 0)
            return known[i].figure + IDEAL;
        if (known[i].is_cost && strcasecmp(ending, " Excessive") == 0)
            return known[i].figure + EXCESS;
    }

    char reason[REASON_NAME_SIZE] = "";
    return read_reason_name(heading, reason) ? figure_of_reason(profile, reason) : FIGURES;
}

/* Takes the current row as headings. Where two columns are called Source, the first has the code and the
 * second the SASS. */
static void begin_table(struct source_page *page)
{
    struct table *table = &page->table;
    size_t first_source = find_cell(page, "Source", 0);
    size_t second_source = find_cell(page, "Source", first_source + 1);
    *table = (struct table){.width = page->row.width,
                            .address = find_cell(page, "Address", 0),
                            .sass = first_source,
                            .line_number = NO_COLUMN,
                            .code = NO_COLUMN};
    if (second_source != NO_COLUMN) {
        table->sass = second_source;
        table->line_number = find_cell(page, "Line No", 0);
        table->code = first_source;
    }

    for (enum figure figure = 0; figure < FIGURES; figure++)
        table->figures[figure] = NO_COLUMN;
    for (size_t column = 0; column < table->width; column++) {
        enum figure figure = figure_named(page->builder->profile, cell(page, column));
        if (figure < FIGURES && table->figures[figure] == NO_COLUMN) {
            table->figures[figure] = column;
            table->headings[figure] = cell(page, column);
        }
    }

    if (table->address != NO_COLUMN)
        page->has_sass_table = true;
    else
        page->problem = "it shows source lines alone, with no SASS";
}

/* ---- Kernels ---- */

static void begin_kernel(struct source_page *page, const char *name)
{
    page->in_kernel = add_profiled_kernel(page->builder, span_of(name)) != NULL;
    page->line = 0;
    page->code = NULL;
}

/* With source lines, a launch has a table for each of its files, and each names the function. So the same
 * name is another launch only if the same file has come up in this one. */
static void begin_function(struct source_page *page, const char *name)
{
    const struct profile *profile = page->builder->profile;
    uint64_t file = string_key(page->file ? page->file : "");
    bool has_same_name = page->in_kernel && strcmp(LIST_LAST(&profile->kernels)->name, name) == 0;
    if (!has_same_name || map_get(&page->kernel_by_file, file) == profile->kernels.count)
        begin_kernel(page, name);
    map_put(page->builder->task, &page->kernel_by_file, file, (uint32_t)profile->kernels.count);
}

/* ---- Instructions ---- */

static void fail_cell(const struct source_page *page, const char *heading, const char *text,
                      const char *advice)
{
    task_fail(page->builder->task, GPUTRACE_E_CORRUPT, "line %" PRIu64 ": %.40s is \"%.30s\": %s",
              page->builder->line, heading, text, advice);
}

static const char *advice_on_figure(const char *text)
{
    if (strchr(text, '%'))
        return "export absolute values, not percentages";
    if (is_digit(*text) && strpbrk(text, "eEKMG"))
        return "it has been rounded, so use the file as ncu wrote it";
    return "expected a count";
}

static bool has_stall_counts(const struct source_page *page)
{
    for (enum figure figure = FIGURE_REASONS; figure < FIGURES; figure++)
        if (is_digit(*cell(page, page->table.figures[figure])))
            return true;
    return false;
}

static void add_sampled_instruction(struct source_page *page, uint64_t address)
{
    const struct table *table = &page->table;
    if (!page->in_kernel)
        begin_kernel(page, "unnamed");
    if (!page->in_kernel)
        return;
    struct instruction *instruction =
        add_instruction_row(page->builder, address, span_of(cell(page, table->sass)));
    if (!instruction)
        return;
    instruction->file = page->line ? page->file : NULL;
    instruction->line = page->line;
    instruction->code = page->code;

    struct profiled_kernel *kernel = LIST_LAST(&page->builder->profile->kernels);
    for (enum figure figure = 0; figure < FIGURES; figure++) {
        if (table->figures[figure] == NO_COLUMN)
            continue;
        kernel->known |= UINT64_C(1) << figure;
        const char *text = cell(page, table->figures[figure]);
        if (*text == '\0' && figure == FIGURE_SAMPLES && has_stall_counts(page))
            fail_cell(page, table->headings[figure], text, "expected a count, as the rest of its row has");
        else if (!parse_figure(text, &instruction->figures[figure]))
            fail_cell(page, table->headings[figure], text, advice_on_figure(text));
    }
}

static void read_instruction(struct source_page *page)
{
    const struct csv_row *row = &page->row;
    if (page->builder->is_unended && (row->cells.count < page->table.width || row->ends_within_quotes)) {
        page->builder->profile->is_cut = true;
        return;
    }
    if (row->ends_within_quotes || row->width > page->table.width) {
        task_fail(page->builder->task, GPUTRACE_E_CORRUPT,
                  "line %" PRIu64
                  " does not fit the headings: quotes were lost or a cell has a line break, so "
                  "export it again",
                  page->builder->line);
        return;
    }

    /* A row whose address is a word, such as "Total", is no instruction. */
    const char *text = cell(page, page->table.address);
    uint64_t address;
    if (parse_address(text, &address))
        add_sampled_instruction(page, address);
    else if (is_digit(*text))
        fail_cell(page, "Address", text, "expected hex, so use the file as ncu wrote it");
}

/* ---- Rows ---- */

/* The window starts each function with a row that has only its name, where the SASS would be. */
static bool has_only_name(const struct source_page *page)
{
    if (page->row.width != page->table.sass + 1)
        return false;
    for (size_t column = 0; column < page->table.sass; column++)
        if (*cell(page, column))
            return false;
    return true;
}

static void read_table_row(struct source_page *page)
{
    const struct table *table = &page->table;
    const char *line_number = cell(page, table->line_number);
    if (take_u32(&line_number, &page->line)) /* its figures are only subtotals */
        page->code = keep_string(page->builder, span_of(cell(page, table->code)));
    else if (has_only_name(page))
        begin_kernel(page, cell(page, table->sass));
    else if (*cell(page, table->address))
        read_instruction(page);
}

static void read_page_row(struct source_page *page)
{
    const char *label = cell(page, 0);
    if (has_cell(page, "Process ID"))
        page->problem = has_cell(page, "Metric Name")
                            ? "it is Nsight Compute's details page, not its source page"
                            : "it is Nsight Compute's raw page, not its source page";
    else if (strcasecmp(label, "Kernel Name") == 0)
        begin_kernel(page, cell(page, 1));
    else if (strcasecmp(label, "Function Name") == 0)
        begin_function(page, cell(page, 1));
    else if (strcasecmp(label, "File Path") == 0)
        page->file = keep_string(page->builder, span_of(cell(page, 1)));
    else if (has_cell(page, "Source"))
        begin_table(page);
    else if (page->table.address != NO_COLUMN)
        read_table_row(page);
}

void read_source_page(struct profile_builder *builder)
{
    struct source_page page = {.builder = builder,
                               .table = {.address = NO_COLUMN, .code = NO_COLUMN},
                               .problem =
                                   "it is no SASS listing, and has no columns called Address and Source"};
    const char *first_error = NULL;
    for (char *line = next_profile_line(builder); line; line = next_profile_line(builder)) {
        bool is_message = starts_with(line, "=="); /* ncu prints its own among the CSV */
        if (!first_error && starts_with(line, "==ERROR=="))
            first_error = line;
        if (!is_message && split_line(&page, line))
            read_page_row(&page);
    }

    if (!page.has_sass_table && first_error)
        task_fail(builder->task, GPUTRACE_E_CORRUPT, "ncu gave no profile, but said: %.160s", first_error);
    else if (!page.has_sass_table)
        task_fail(builder->task, GPUTRACE_E_CORRUPT,
                  "%s. Export the page with `ncu -i REPORT " EXPORT_OPTIONS "`", page.problem);
    csv_row_free(&page.row);
    map_free(&page.kernel_by_file);
}
