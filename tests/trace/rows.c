/* Tests of going between the rows of an index and the lines of a table. */
#include "trace/query/rows.h"
#include "tests/support/shell.h"

SUITE(rows);

Test(rows, those_near_one_row_are_a_stretch_of_the_selection)
{
    enum { COUNT = 1500001, STRIDE = 7, FOCUS = 800002 };
    struct index index = {.count = COUNT, .positions = keep(malloc(COUNT * sizeof(uint32_t)))};
    uint64_t *selection = keep(calloc(COUNT / 64 + 1, sizeof *selection));
    for (uint32_t row = 0; row < COUNT; row++) {
        index.positions[row] = COUNT - 1 - row;
        if (row % STRIDE == 0)
            bit_set(selection, index.positions[row]);
    }

    struct rows rows;
    cr_assert(rows_select_near(&(struct task){0}, &index, selection, FOCUS, &rows));
    uint32_t first = row_on_line(&rows, 0);
    uint32_t last = row_on_line(&rows, rows.count - 1);
    cr_assert(first > STRIDE && first < FOCUS && last > FOCUS && last < COUNT - STRIDE);

    uint32_t lines = 0;
    for (uint32_t row = 0; row <= COUNT; row++) {
        bool is_selected = row >= first && row <= last && row % STRIDE == 0;
        bool is_right = rows_before(&rows, row) == lines && row_is_selected(&rows, row) == is_selected;
        if (!is_right || (is_selected && row_on_line(&rows, lines) != row))
            cr_assert_fail("row %u", row);
        lines += is_selected;
    }
    cr_expect_eq(lines, rows.count);
    rows_free(&rows);
}
