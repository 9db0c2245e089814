/* Turns a selection of positions into a bitmap of rows, with a running count for each chunk of them. Those
 * counts make it quick to go from a row to its line (rank) and back (select). */
#include "trace/query/rows.h"

enum { CHUNK_ROWS = BLOCK_SLOTS, CHUNKS_PER_ITEM = 64, PREFETCH_ROWS = 1024, ROWS_PER_CACHE_LINE = 16 };

static size_t chunk_count(const struct index *index)
{
    return divide_up(index->count, CHUNK_ROWS);
}

/* The word of the bitmap that holds a covered row. */
static uint64_t *word_of_row(const struct rows *rows, size_t row)
{
    assert(row >= rows->covered.first && row < rows->covered.end);
    return &rows->selected[(row - rows->covered.first) / 64];
}

/* ---- Selecting ---- */

struct gatherer {
    struct rows *rows;
    const uint64_t *selection;
    size_t first_item;
};

/* Prefetches the positions of 64 rows, from `first` on. */
static void prefetch_rows(const struct index *index, size_t first)
{
    for (size_t row = first; row < first + 64 && row < index->count; row += ROWS_PER_CACHE_LINE)
        __builtin_prefetch(&index->positions[row]);
}

/* Sets the bits of one chunk, and leaves their number in the next chunk's `before`. */
static void gather_chunk(struct rows *rows, const uint64_t *selection, size_t chunk)
{
    const struct index *index = rows->index;
    size_t first = chunk * CHUNK_ROWS;
    size_t end = MIN(first + CHUNK_ROWS, index->count);
    for (size_t row = first; row < end; row += 64) {
        prefetch_rows(index, row + PREFETCH_ROWS);
        *word_of_row(rows, row) = gather_bits(selection, &index->positions[row], MIN(end - row, 64));
    }
    rows->before[chunk + 1] = (uint32_t)count_set_bits(word_of_row(rows, first), divide_up(end - first, 64));
}

static void gather_item(void *context, size_t item, unsigned worker)
{
    (void)worker;
    const struct gatherer *gatherer = context;
    size_t first = (gatherer->first_item + item) * CHUNKS_PER_ITEM;
    size_t end = MIN(first + CHUNKS_PER_ITEM, chunk_count(gatherer->rows->index));
    for (size_t chunk = first; chunk < end; chunk++)
        gather_chunk(gatherer->rows, gatherer->selection, chunk);
}

/* Selects among the rows of work items `first` to `end` - 1, and leaves the others unselected. */
static bool select_items(struct task *task, const struct index *index, const uint64_t *selection,
                         size_t first, size_t end, struct rows *rows)
{
    *rows = (struct rows){.index = index, .count = index->count};
    if (!selection)
        return true;

    size_t chunks = chunk_count(index);
    end = MIN(end, divide_up(chunks, CHUNKS_PER_ITEM));
    rows->covered.first = (uint32_t)(first * CHUNKS_PER_ITEM * CHUNK_ROWS);
    rows->covered.end = (uint32_t)MIN(end * CHUNKS_PER_ITEM * CHUNK_ROWS, index->count);
    rows->selected =
        allocate_dense(task, (rows->covered.end - rows->covered.first) / 64 + 1, sizeof *rows->selected);
    rows->before = allocate(task, chunks + 1, sizeof *rows->before);
    struct gatherer gatherer = {.rows = rows, .selection = selection, .first_item = first};
    if (!parallel_for(task, end - first, gather_item, &gatherer))
        return false;

    for (size_t i = 0; i < chunks; i++)
        rows->before[i + 1] += rows->before[i];
    rows->count = rows->before[chunks];
    return true;
}

bool rows_select(struct task *task, const struct index *index, const uint64_t *selection, struct rows *rows)
{
    return select_items(task, index, selection, 0, SIZE_MAX, rows);
}

bool rows_select_near(struct task *task, const struct index *index, const uint64_t *selection, uint32_t row,
                      struct rows *rows)
{
    /* It takes the work item that holds the row, and one on each side. */
    size_t item = row / CHUNK_ROWS / CHUNKS_PER_ITEM;
    size_t first = item > 0 ? item - 1 : 0;
    return select_items(task, index, selection, first, item + 2, rows);
}

void rows_free(struct rows *rows)
{
    free(rows->selected);
    free(rows->before);
    free(rows->sorted);
    *rows = (struct rows){0};
}

/* ---- Between rows and lines ---- */

/* The selected row that has `n` others before it. It finds the chunk, then the word, then the bit. */
static uint32_t nth_selected(const struct rows *rows, uint32_t n)
{
    size_t low = 0;
    size_t high = chunk_count(rows->index);
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (rows->before[middle] <= n)
            low = middle;
        else
            high = middle;
    }
    n -= rows->before[low];

    size_t row = low * CHUNK_ROWS;
    while (n >= count_bits(*word_of_row(rows, row))) {
        n -= count_bits(*word_of_row(rows, row));
        row += 64;
    }

    uint64_t bits = *word_of_row(rows, row);
    for (; n > 0; n--)
        bits &= bits - 1; /* clears the lowest */
    return (uint32_t)(row + lowest_bit(bits));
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
    if (row < rows->covered.first)
        return 0;
    if (row >= rows->covered.end)
        return rows->count;

    size_t chunk = row / CHUNK_ROWS;
    uint64_t in_whole_words = count_set_bits(word_of_row(rows, chunk * CHUNK_ROWS), row % CHUNK_ROWS / 64);
    uint64_t lower_bits = (UINT64_C(1) << row % 64) - 1;
    return rows->before[chunk] + (uint32_t)in_whole_words + count_bits(*word_of_row(rows, row) & lower_bits);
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
