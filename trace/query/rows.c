#include "trace/query/rows.h"

enum { STRETCHES_PER_ITEM = 64, PREFETCH_ROWS = 1024 };

struct gatherer {
    struct rows *rows;
    const uint64_t *selection;
    size_t first_item;
};

static void gather_stretches(void *context, size_t item, unsigned worker)
{
    (void)worker;
    const struct gatherer *gatherer = context;
    struct rows *rows = gatherer->rows;
    item += gatherer->first_item;
    size_t end = MIN((item + 1) * STRETCHES_PER_ITEM, divide_up(rows->index->count, BLOCK_SLOTS));
    for (size_t stretch = item * STRETCHES_PER_ITEM; stretch < end; stretch++) {
        size_t first = stretch * BLOCK_SLOTS, count = MIN(rows->index->count - first, BLOCK_SLOTS);
        for (size_t row = first; row < first + count; row += 64) {
            const uint32_t *positions = rows->index->positions + row;
            for (size_t ahead = PREFETCH_ROWS; ahead < PREFETCH_ROWS + 64 && row + ahead < rows->index->count;
                 ahead += 16)
                __builtin_prefetch(positions + ahead);
            rows->selected[row / 64] =
                gather_bits(gatherer->selection, positions, MIN(first + count - row, 64));
        }
        rows->before[stretch + 1] =
            (uint32_t)count_set_bits(rows->selected + first / 64, divide_up(count, 64));
    }
}

static bool select_items(struct task *task, const struct index *index, const uint64_t *selection,
                         size_t first, size_t end, struct rows *rows)
{
    *rows = (struct rows){.index = index, .count = index->count};
    if (!selection)
        return true;
    size_t stretches = divide_up(index->count, BLOCK_SLOTS);
    end = MIN(end, divide_up(stretches, STRETCHES_PER_ITEM));
    rows->selected = allocate_dense(task, index->count / 64 + 1, sizeof *rows->selected);
    rows->before = allocate(task, stretches + 1, sizeof *rows->before);
    if (!parallel_for(task, end - first, gather_stretches, &(struct gatherer){rows, selection, first}))
        return false;
    for (size_t i = 0; i < stretches; i++)
        rows->before[i + 1] += rows->before[i];
    rows->count = rows->before[stretches];
    return true;
}

bool rows_select(struct task *task, const struct index *index, const uint64_t *selection, struct rows *rows)
{
    return select_items(task, index, selection, 0, SIZE_MAX, rows);
}

bool rows_select_near(struct task *task, const struct index *index, const uint64_t *selection, uint32_t row,
                      struct rows *rows)
{
    size_t item = row / BLOCK_SLOTS / STRETCHES_PER_ITEM;
    return select_items(task, index, selection, item - MIN(item, 1), item + 2, rows);
}

void rows_free(struct rows *rows)
{
    free(rows->selected);
    free(rows->before);
    free(rows->sorted);
    *rows = (struct rows){0};
}

static uint32_t nth_selected(const struct rows *rows, uint32_t n)
{
    size_t low = 0, high = divide_up(rows->index->count, BLOCK_SLOTS);
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(rows->before[middle] <= n ? &low : &high) = middle;
    }
    size_t at = low * BLOCK_WORDS;
    for (n -= rows->before[low]; n >= count_bits(rows->selected[at]); at++)
        n -= count_bits(rows->selected[at]);
    uint64_t word = rows->selected[at];
    for (; n > 0; n--)
        word &= word - 1;
    return (uint32_t)(64 * at + lowest_bit(word));
}

uint32_t row_on_line(const struct rows *rows, uint32_t line)
{
    if (rows->sorted)
        return rows->sorted[line];
    uint32_t n = rows->reversed ? rows->count - 1 - line : line;
    return rows->selected ? nth_selected(rows, n) : n;
}

uint32_t rows_before(const struct rows *rows, uint32_t row)
{
    if (!rows->selected)
        return row;
    size_t stretch = row / BLOCK_SLOTS;
    return rows->before[stretch] +
           (uint32_t)count_set_bits(rows->selected + stretch * BLOCK_WORDS, row % BLOCK_SLOTS / 64) +
           count_bits(rows->selected[row / 64] & ((UINT64_C(1) << row % 64) - 1));
}

uint32_t line_of_row(const struct rows *rows, uint32_t row)
{
    if (rows->sorted) {
        for (uint32_t line = 0; line < rows->count; line++)
            if (rows->sorted[line] == row)
                return line;
        return 0;
    }
    uint32_t n = rows_before(rows, row);
    if (n >= rows->count)
        return 0;
    return rows->reversed ? rows->count - 1 - n : n;
}
