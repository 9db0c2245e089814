/* Searches an index. It stores only positions, so each search bisects, reading threads from the slots. */
#include "trace/query/index.h"

enum { GALLOP_FACTOR = 4 };

static uint64_t thread_in_row(const struct index *index, const struct dispatch *dispatch, uint64_t row)
{
    return thread_at(dispatch, index->positions[row]);
}

/* As index_seek(), among some rows of the dispatch. */
static uint32_t seek_within(const struct index *index, const struct dispatch *dispatch, struct row_range rows,
                            uint64_t thread)
{
    while (rows.first < rows.end) {
        uint32_t middle = rows.first + (rows.end - rows.first) / 2;
        if (thread_in_row(index, dispatch, middle) < thread)
            rows.first = middle + 1;
        else
            rows.end = middle;
    }
    return rows.first;
}

uint32_t index_seek(const struct index *index, const struct dispatch *dispatch, uint64_t thread)
{
    return seek_within(index, dispatch, dispatch_rows(index, dispatch), thread);
}

uint32_t index_seek_from(const struct index *index, const struct dispatch *dispatch, uint32_t near,
                         uint64_t thread)
{
    struct row_range all = dispatch_rows(index, dispatch);
    if (near > all.first && thread_in_row(index, dispatch, near - 1) >= thread)
        return seek_within(index, dispatch, (struct row_range){all.first, near}, thread);

    uint64_t ahead = 0;
    while (ahead < all.end - near && thread_in_row(index, dispatch, near + ahead) < thread)
        ahead = ahead * GALLOP_FACTOR + 1;
    return seek_within(index, dispatch, (struct row_range){near, near + (uint32_t)MIN(ahead, all.end - near)},
                       thread);
}

struct row_range index_thread_rows(const struct index *index, uint32_t row)
{
    const struct dispatch *dispatch = dispatch_at(index->trace, index->positions[row]);
    struct row_range all = dispatch_rows(index, dispatch);
    uint64_t thread = thread_in_row(index, dispatch, row);

    /* Most threads are short, so gallop outwards to bound each end, and only then bisect. */
    uint64_t back = 1;
    while (back < row - all.first && thread_in_row(index, dispatch, row - back) == thread)
        back *= GALLOP_FACTOR;
    uint64_t ahead = 1;
    while (ahead < all.end - row && thread_in_row(index, dispatch, row + ahead) == thread)
        ahead *= GALLOP_FACTOR;

    struct row_range before = {row - (uint32_t)MIN(back, row - all.first), row};
    struct row_range after = {row + 1, row + (uint32_t)MIN(ahead, all.end - row)};
    return (struct row_range){seek_within(index, dispatch, before, thread),
                              seek_within(index, dispatch, after, thread + 1)};
}

uint32_t index_align(const struct index *index, uint32_t row)
{
    return row >= index->count ? index->count : index_thread_rows(index, row).first;
}

uint32_t index_next_start(const struct index *index, uint64_t row)
{
    if (row == 0 || row >= index->count)
        return (uint32_t)MIN(row, index->count);
    return index_thread_rows(index, (uint32_t)row - 1).end;
}

uint32_t index_row_of(const struct index *index, uint32_t position)
{
    const struct dispatch *dispatch = dispatch_at(index->trace, position);
    uint32_t first = index_seek(index, dispatch, thread_at(dispatch, position));

    /* Within a thread, positions rise. */
    struct row_range rows = index_thread_rows(index, first);
    while (rows.end - rows.first > 1) {
        uint32_t middle = rows.first + (rows.end - rows.first) / 2;
        if (index->positions[middle] <= position)
            rows.first = middle;
        else
            rows.end = middle;
    }
    return rows.first;
}
