/* Nsight Compute's source page as CSV, from its command line or its window, perhaps by way of a spreadsheet.
 */
#include "trace/base/map.h"
#include "trace/base/text.h"
#include "trace/format/text/number.h"
#include "trace/profile/profile.h"

#include <ctype.h>
#include <strings.h>

#define NO_COLUMN  SIZE_MAX
#define DELIMITERS ",;\t|"

enum { MAX_DIGITS = 15 };

struct source_page {
    struct profile_text *text;
    char delimiter;
    LIST(char *) cells;
    bool ends_within_quotes;

    /* The current table. `address` is NO_COLUMN outside one of instructions. */
    size_t width, address, source, line_number, code;
    size_t columns[FIGURES];
    const char *headings[FIGURES];

    bool in_kernel, has_table;
    const char *file, *line_code;
    uint32_t line;
    struct map files;    /* to the number of the last kernel that had each */
    const char *problem; /* what to say if there is no table */
};

/* ---- Cells ---- */

/* Quotes in source text are not escaped, so there one ends a cell only if the next cell seems to follow. */
static bool closes_cell(const struct source_page *page, const char *quote)
{
    const char *at = quote + 1 + strspn(quote + 1, " ");
    return !*at || (*at == page->delimiter &&
                    (page->code == NO_COLUMN || at[1] != ' ' || *skip_blanks(at + 1) == '"'));
}

/* Unquotes and trims in place. Returns the start of the next cell, or NULL. */
static char *cut_cell(struct source_page *page, char *at, char **cell)
{
    char *out = at += strspn(at, " ");
    *cell = out;
    if (*at == '"') {
        for (at++; *at && !(*at == '"' && closes_cell(page, at)); at++)
            *out++ = *(at += at[0] == '"' && at[1] == '"');
        page->ends_within_quotes = !*at;
        at += *at == '"';
    }
    while (*at && *at != page->delimiter)
        *out++ = *at++;
    char *next = *at ? at + 1 : NULL;
    while (out > *cell && out[-1] == ' ')
        out--;
    *out = '\0';
    *cell += strspn(*cell, " ");
    return next;
}

/* Until the first table, each line shows its own delimiter: the first outside quotes. */
static char find_delimiter(const char *line)
{
    for (bool quoted = false; *line; line++) {
        quoted ^= *line == '"';
        if (!quoted && strchr(DELIMITERS, *line))
            return *line;
    }
    return ',';
}

static bool split_row(struct source_page *page, char *line)
{
    if (!page->has_table)
        page->delimiter = find_delimiter(line);
    page->cells.count = 0;
    page->ends_within_quotes = false;
    for (char *text; line;) {
        line = cut_cell(page, line, &text);
        if (!LIST_PUSH(page->text->task, &page->cells, text))
            return false;
    }
    return true;
}

static const char *cell(const struct source_page *page, size_t column)
{
    return column < page->cells.count ? page->cells.items[column] : "";
}

static size_t find_cell(const struct source_page *page, const char *text, size_t from)
{
    for (size_t column = from; column < page->cells.count; column++)
        if (strcasecmp(cell(page, column), text) == 0)
            return column;
    return NO_COLUMN;
}

static size_t filled_width(const struct source_page *page)
{
    size_t width = page->cells.count;
    while (width && !*cell(page, width - 1))
        width--;
    return width;
}

static size_t separator_length(const char *at)
{
    return starts_with(at, "\u202F") || starts_with(at, "\u2019") ? 3 : *at && strchr(",.' ", *at);
}

/* Counts are whole, so a separator before three digits parts thousands, and any decimals are zeros. */
static bool parse_figure(const char *at, uint64_t *figure)
{
    int digits = 0;
    *figure = 0;
    if (!*at || strcmp(at, "-") == 0)
        return true;
    for (size_t skip; is_digit(*at) && digits++ < MAX_DIGITS; at += skip) {
        *figure = 10 * *figure + (uint64_t)(*at++ - '0');
        skip = separator_length(at);
        skip = *figure && strspn(at + skip, "0123456789") == 3 ? skip : 0;
    }
    if (digits && (*at == '.' || *at == ','))
        at += 1 + strspn(at + 1, "0");
    return digits && (!*at || starts_with(at, " ("));
}

static bool parse_address(const char *at, uint64_t *address)
{
    int digits = 0;
    *address = 0;
    bool has_prefix = strncasecmp(at, "0x", 2) == 0;
    for (at += has_prefix ? 2 : 0; isxdigit((unsigned char)*at) || *at == ' '; at++)
        if (*at != ' ' && ++digits)
            *address = *address << 4 | (uint64_t)(is_digit(*at) ? *at - '0' : (*at | 32) - 'a' + 10);
    return !*at && digits <= 16 && digits >= (has_prefix ? 1 : 12);
}

/* ---- Headings ---- */

static enum figure reason_figure(struct profile *profile, const char *heading)
{
    char name[sizeof *profile->reasons] = "";
    if (strncasecmp(heading, "stall", 5) != 0 || (heading[5] != '_' && heading[5] != ' ') ||
        strchr(heading, '(') || strlen(heading) - 7 >= sizeof name - 1)
        return FIGURES;
    for (size_t i = 0; heading[6 + i]; i++)
        name[i] = (char)(heading[6 + i] == ' ' ? '_' : tolower((unsigned char)heading[6 + i]));
    unsigned reason = 0;
    while (reason < MAX_REASONS && *profile->reasons[reason] && strcmp(profile->reasons[reason], name) != 0)
        reason++;
    if (reason < MAX_REASONS)
        memcpy(profile->reasons[reason], name, sizeof name);
    return FIGURE_REASONS + reason;
}

/* FIGURES if it is of no use. */
static enum figure figure_named(struct profile *profile, const char *heading)
{
    static const struct {
        const char *heading;
        enum figure figure;
    } known[] = {
        {"Warp Stall Sampling (All Samples)", FIGURE_SAMPLES},
        {"Warp Stall Sampling (All Cycles)", FIGURE_SAMPLES},
        {"Sampling Data (All)", FIGURE_SAMPLES},
        {"# Samples", FIGURE_SAMPLES},
        {"Instructions Executed", FIGURE_EXECUTED},
        {"L2 Theoretical Sectors Global", FIGURE_SECTORS},
        {"L2 Sectors Global", FIGURE_SECTORS},
        {"L1 Wavefronts Shared", FIGURE_WAVEFRONTS},
        {"L1 Sectors Shared", FIGURE_WAVEFRONTS},
    };
    static const char *const endings[] = {"", [IDEAL] = " Ideal", [EXCESS] = " Excessive"};
    for (size_t i = 0; i < COUNT_OF(known); i++)
        for (unsigned ending = 0; ending <= (known[i].figure >= FIGURE_SECTORS ? EXCESS : 0); ending++)
            if (strcasecmp(heading, brief("%s%s", known[i].heading, endings[ending]).text) == 0)
                return known[i].figure + ending;
    return reason_figure(profile, heading);
}

static void begin_table(struct source_page *page)
{
    size_t first_source = find_cell(page, "Source", 0),
           second_source = find_cell(page, "Source", first_source + 1);
    page->width = filled_width(page);
    page->address = find_cell(page, "Address", 0);
    page->source = second_source == NO_COLUMN ? first_source : second_source;
    page->code = second_source == NO_COLUMN ? NO_COLUMN : first_source;
    page->line_number = second_source == NO_COLUMN ? NO_COLUMN : find_cell(page, "Line No", 0);
    page->has_table |= page->address != NO_COLUMN;
    page->problem = "it shows source lines alone, with no SASS";
    memset(page->columns, 0xFF, sizeof page->columns);
    for (size_t column = 0; column < page->width; column++) {
        enum figure figure = figure_named(page->text->profile, cell(page, column));
        if (figure < FIGURES && page->columns[figure] == NO_COLUMN) {
            page->columns[figure] = column;
            page->headings[figure] = cell(page, column);
        }
    }
}

/* ---- Rows ---- */

static void begin_kernel(struct source_page *page, const char *name)
{
    page->in_kernel = add_profiled_kernel(page->text, span_of(name));
    page->line = 0;
    page->line_code = NULL;
}

/* With source lines, a launch comes once for each of its files. */
static void begin_function(struct source_page *page, const char *name)
{
    const struct profile *profile = page->text->profile;
    uint64_t file = string_key(page->file ? page->file : "");
    if (!page->in_kernel || strcmp(LIST_LAST(&profile->kernels)->name, name) != 0 ||
        map_get(&page->files, file) == profile->kernels.count)
        begin_kernel(page, name);
    map_put(page->text->task, &page->files, file, (uint32_t)profile->kernels.count);
}

static bool fail_in_row(const struct source_page *page, const char *heading, const char *value,
                        const char *cause)
{
    return task_fail(page->text->task, GPUTRACE_E_CORRUPT, "line %" PRIu64 ": %.40s is \"%.30s\": %s",
                     page->text->line, heading, value, cause);
}

static void read_figures(struct source_page *page, struct instruction *instruction)
{
    struct profiled_kernel *kernel = LIST_LAST(&page->text->profile->kernels);
    for (enum figure figure = 0; figure < FIGURES; figure++) {
        const char *text = cell(page, page->columns[figure]);
        kernel->known |= (uint64_t)(page->columns[figure] != NO_COLUMN) << figure;
        if (!parse_figure(text, &instruction->figures[figure]))
            fail_in_row(page, page->headings[figure], text,
                        strchr(text, '%') ? "export absolute values, not percentages"
                        : is_digit(*text) && strpbrk(text, "eEKMG")
                            ? "it has been rounded, so use the file as ncu wrote it"
                            : "expected a count");
    }
}

static void read_instruction(struct source_page *page)
{
    uint64_t address;
    if (page->text->is_unended && (page->cells.count < page->width || page->ends_within_quotes)) {
        page->text->profile->is_cut = true;
    } else if (page->ends_within_quotes || filled_width(page) > page->width) {
        task_fail(
            page->text->task, GPUTRACE_E_CORRUPT,
            "line %" PRIu64
            " does not fit the headings: quotes were lost or a cell has a line break, so export it again",
            page->text->line);
    } else if (!parse_address(cell(page, page->address), &address)) {
        if (is_digit(*cell(page, page->address)))
            fail_in_row(page, "Address", cell(page, page->address),
                        "expected hex, so use the file as ncu wrote it");
    } else {
        if (!page->in_kernel)
            begin_kernel(page, "unnamed");
        struct instruction *instruction =
            page->in_kernel ? add_instruction_row(page->text, address, span_of(cell(page, page->source)))
                            : NULL;
        if (!instruction)
            return;
        instruction->file = page->line ? page->file : NULL;
        instruction->line = page->line;
        instruction->code = page->line_code;
        read_figures(page, instruction);
    }
}

static bool only_names(const struct source_page *page)
{
    for (size_t column = 0; column < page->cells.count; column++)
        if (!*cell(page, column) == (column == page->source))
            return false;
    return page->source < page->cells.count;
}

static void read_table_row(struct source_page *page)
{
    const char *line_number = cell(page, page->line_number);
    if (take_u32(&line_number, &page->line))
        page->line_code =
            keep_string(page->text, span_of(cell(page, page->code))); /* the rest are subtotals */
    else if (only_names(page))
        begin_kernel(page, cell(page, page->source));
    else if (*cell(page, page->address))
        read_instruction(page);
}

static void read_row(struct source_page *page)
{
    const char *first = cell(page, 0);
    if (find_cell(page, "Process ID", 0) != NO_COLUMN)
        page->problem = find_cell(page, "Metric Name", 0) == NO_COLUMN
                            ? "it is Nsight Compute's raw page, not its source page"
                            : "it is Nsight Compute's details page, not its source page";
    else if (strcasecmp(first, "Kernel Name") == 0)
        begin_kernel(page, cell(page, 1));
    else if (strcasecmp(first, "Function Name") == 0)
        begin_function(page, cell(page, 1));
    else if (strcasecmp(first, "File Path") == 0)
        page->file = keep_string(page->text, span_of(cell(page, 1)));
    else if (find_cell(page, "Source", 0) != NO_COLUMN)
        begin_table(page);
    else if (page->address != NO_COLUMN)
        read_table_row(page);
}

void read_source_page(struct profile_text *text)
{
    struct source_page page = {text, .address = NO_COLUMN, .code = NO_COLUMN};
    const char *error = NULL;
    for (char *line; (line = next_profile_line(text));) {
        if (starts_with(line, "==")) {
            error = !error && starts_with(line, "==ERROR==") ? line : error;
            continue;
        }
        if (split_row(&page, line))
            read_row(&page);
    }
    if (!page.has_table && error)
        task_fail(text->task, GPUTRACE_E_CORRUPT, "ncu gave no profile, but said: %.160s", error);
    else if (!page.has_table)
        task_fail(text->task, GPUTRACE_E_CORRUPT,
                  "%s. Export the page with `ncu -i REPORT " EXPORT_OPTIONS "`",
                  page.problem ? page.problem
                               : "it is no SASS listing, and has no columns called Address and Source");
    free(page.cells.items);
    map_free(&page.files);
}
