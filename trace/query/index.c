/* Searches an index. It stores only positions, so each search bisects, reading threads from the slots. */
#include "trace/query/index.h"

#include "trace/query/walk.h"

enum {
    LONG_THREAD = 8192,             /* rows */
    PROBE_STRIDE = LONG_THREAD / 2, /* looking at rows this far apart cannot miss a long thread */
    GALLOP_FACTOR = 4
};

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

/* Whether two tags have the same name. */
static bool same_tag(const struct symbols *symbols, uint32_t a, uint32_t b)
{
    if (a == b)
        return true;
    if (!symbols->ambiguous)
        return false;
    struct brief a_spare, b_spare;
    return strcmp(tag_name(symbols, a, &a_spare), tag_name(symbols, b, &b_spare)) == 0;
}

uint32_t index_iter(const struct index *index, uint32_t row)
{
    uint32_t first = index_thread_rows(index, row).first;
    if (index->long_iters && row - first >= LONG_THREAD)
        return index->long_iters[row];

    const struct dispatch *dispatch = dispatch_at(index->trace, index->positions[row]);
    uint32_t tag = tag_at(dispatch, index->positions[row]);
    uint32_t iter = 0;
    for (uint32_t earlier = first; earlier < row; earlier++)
        if (same_tag(dispatch->symbols, tag_at(dispatch, index->positions[earlier]), tag))
            iter++;
    return iter;
}

bool index_count_long_threads(struct task *task, struct index *index)
{
    struct walk walk = walk_begin(task, index);
    task_begin_phase(task, "indexing", index->count);
    for (uint64_t row = 0; row < index->count && task_running(task); row += PROBE_STRIDE) {
        struct row_range rows = index_thread_rows(index, (uint32_t)row);
        if (rows.end - rows.first < LONG_THREAD)
            continue;

        /* The array has room for every row, but only the pages of long threads are ever touched. */
        if (!index->long_iters)
            index->long_iters = allocate(task, index->count, sizeof *index->long_iters);
        if (!index->long_iters)
            break;

        walk_seek(&walk, rows);
        while (walk_next(&walk))
            index->long_iters[walk.row] = walk.iter;
        row = rows.end;
    }
    walk_free(&walk);
    return task_running(task);
}
