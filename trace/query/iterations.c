/* Counts an entry's iteration: on demand in a short thread, and once for all in a long one. */
#include "trace/query/iterations.h"

#include "trace/query/walk.h"

enum {
    LONG_THREAD = 8192,             /* rows */
    PROBE_STRIDE = LONG_THREAD / 2, /* looking at rows this far apart cannot miss a long thread */
};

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
