/* The CSV splitter, by itself. The readers that use it have their own tests. */
#include "trace/base/csv.h"
#include "tests/support/shell.h"

SUITE(csv);

/* The row's cells, each in angle brackets, and then a quote if the row ends within one. */
static const char *split(const char *text, struct csv_dialect dialect)
{
    struct task task = {0};
    struct csv_row row = {0};
    cr_assert(csv_split_row(&task, format("%s", text), &dialect, &row));

    const char *shown = "";
    for (size_t i = 0; i < row.cells.count; i++) {
        cr_expect_eq(strlen(row.cells.items[i].start), row.cells.items[i].length);
        shown = format("%s<%s>", shown, row.cells.items[i].start);
    }
    csv_row_free(&row);
    return format("%s%s", shown, row.ends_within_quotes ? "\"" : "");
}

Test(csv, cells_lose_their_quotes_and_padding)
{
    static const char *const cases[][2] = {
        {"", "<>"},
        {"a,,b,", "<a><><b><>"},
        {"  a b , c\r", "<a b><c>"},
        {"\" a,b \" , \"\"", "< a,b ><>"},
        {"\"say \"\"hi\"\"\",\"\"\"\"", "<say \"hi\"><\">"},
        {"5\" disk,a;b", "<5\" disk><a;b>"},
        {"\"two\r\nlines\",x", "<two\nlines><x>"},
        {"a,\"never, closed", "<a><never, closed>\""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cr_expect_str_eq(split(cases[i][0], (struct csv_dialect){.delimiter = ','}), cases[i][1]);
    cr_expect_str_eq(split("a,b\tc\td", (struct csv_dialect){.delimiter = '\t', .max_cells = 2}), "<a,b><c>");
}

Test(csv, unescaped_quotes_stay_in_their_cell_where_the_dialect_allows_them)
{
    struct csv_dialect stray = {.delimiter = ',', .quoting = CSV_STRAY_QUOTES};
    struct csv_dialect code = {.delimiter = ',', .quoting = CSV_SOURCE_CODE};
    cr_expect_str_eq(split("\"puts(\"a\");\",7", stray), "<puts(\"a\");><7>");
    cr_expect_str_eq(split("\"a\", 7", stray), "<a><7>");
    cr_expect_str_eq(split("\"f(\"a\", b);\", \"7\",8", code), "<f(\"a\", b);><7><8>");
}

Test(csv, a_row_ends_at_the_first_line_end_outside_quotes)
{
    static const struct {
        const char *text;
        size_t length, extra_lines;
    } cases[] = {
        {"a,b", 3, 0},
        {"a,b\nc", 3, 0},
        {"a,b\r\nc", 4, 0},
        {"a\rb\rc", 1, 0},
        {"a, \"b\nc\"\nd", 8, 1},
        {"5\" disk\nb\"", 7, 0},
        {"\"a\"\"\nb\"\r\nc", 8, 1},
        {"\"a\nb\nc", 6, 2},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct csv_extent extent = csv_measure_row(span_of(cases[i].text), ',');
        cr_expect_eq(extent.length, cases[i].length, "%s", cases[i].text);
        cr_expect_eq(extent.extra_lines, cases[i].extra_lines, "%s", cases[i].text);
    }
}

Test(csv, the_delimiter_is_the_first_outside_quotes)
{
    cr_expect_eq(csv_guess_delimiter("\"a,b\";c,d"), ';');
    cr_expect_eq(csv_guess_delimiter("a\tb|c"), '\t');
    cr_expect_eq(csv_guess_delimiter("a title"), ',');
}
