/* Cuts two indexes at the same threads, and joins the results of the pieces. */
#include "trace/diff/chunks.h"

#include "trace/diff/common_grid.h"

/* A chunk has about this many rows of one side, and more only to finish a thread. */
enum { ROWS_PER_CHUNK = 1 << 18 };

/* ---- Cutting ---- */

static uint64_t common_thread_in_row(const struct diff *diff, struct dispatch_pair pair, enum side side,
                                     uint32_t row)
{
    assert(pair.of[side]); /* a side that lacks the dispatch has no rows */
    uint32_t position = diff->scopes[side].index->positions[row];
    return common_thread(pair, side, thread_at(pair.of[side], position));
}

/* The first of the rows whose thread in the common grid is past `last_thread`, or else their end. */
static uint32_t first_row_after(const struct diff *diff, struct dispatch_pair pair, enum side side,
                                struct row_range rows, uint64_t last_thread)
{
    while (rows.first < rows.end) {
        uint32_t middle = rows.first + (rows.end - rows.first) / 2;
        if (common_thread_in_row(diff, pair, side, middle) <= last_thread)
            rows.first = middle + 1;
        else
            rows.end = middle;
    }
    return rows.first;
}

static bool cut_pair(struct task *task, const struct diff *diff, size_t number, chunk_list *chunks)
{
    struct dispatch_pair pair = diff->pairs.items[number];
    struct row_range rest[2] = {{0, 0}, {0, 0}};
    for (int side = SIDE_A; side <= SIDE_B; side++)
        if (pair.of[side])
            rest[side] = dispatch_rows(diff->scopes[side].index, pair.of[side]);

    while (rest[SIDE_A].first < rest[SIDE_A].end || rest[SIDE_B].first < rest[SIDE_B].end) {
        /* The chunk ends with the thread in which either side fills it. */
        uint64_t last_thread = UINT64_MAX;
        for (int side = SIDE_A; side <= SIDE_B; side++) {
            if (rest[side].end - rest[side].first > ROWS_PER_CHUNK) {
                uint64_t thread = common_thread_in_row(diff, pair, side, rest[side].first + ROWS_PER_CHUNK);
                last_thread = MIN(last_thread, thread);
            }
        }

        struct chunk chunk = {.pair = number, .earliest_step = UINT64_MAX};
        for (int side = SIDE_A; side <= SIDE_B; side++) {
            uint32_t end = first_row_after(diff, pair, side, rest[side], last_thread);
            chunk.rows[side] = (struct row_range){rest[side].first, end};
            rest[side].first = end;
        }
        if (!LIST_PUSH(task, chunks, chunk))
            return false;
    }
    return true;
}

bool make_chunks(struct task *task, const struct diff *diff, chunk_list *chunks)
{
    assert(diff->scopes[SIDE_A].index && diff->scopes[SIDE_B].index);
    *chunks = (chunk_list){0};
    for (size_t i = 0; i < diff->pairs.count; i++)
        if (!check_common_grid(task, diff->pairs.items[i]) || !cut_pair(task, diff, i, chunks))
            return false;
    return true;
}

/* ---- Joining ---- */

static void join_chunk(struct task *task, const struct chunk *chunk, size_t max_listed,
                       const struct ranked_difference *first, struct diff *diff)
{
    diff->beyond_subject |= chunk->beyond_b;
    if (!affected_append(task, &diff->affected, &chunk->affected))
        return;
    for (size_t i = 0; i < chunk->differences.count && diff->differences.count < max_listed; i++)
        if (!LIST_PUSH(task, &diff->differences, chunk->differences.items[i]))
            return;

    bool is_as_early = chunk->pair == first->order[BY_PAIR] && chunk->earliest_step == first->order[BY_STEP];
    if (is_as_early)
        affected_append(task, &diff->origin, &chunk->earliest);
}

bool join_chunks(struct task *task, chunk_list *chunks, size_t max_listed,
                 const struct ranked_difference *first, struct diff *diff)
{
    for (size_t i = 0; i < chunks->count; i++) {
        struct chunk *chunk = &chunks->items[i];
        if (task_running(task))
            join_chunk(task, chunk, max_listed, first, diff);
        affected_free(&chunk->affected);
        affected_free(&chunk->earliest);
        free(chunk->differences.items);
    }
    free(chunks->items);
    *chunks = (chunk_list){0};
    return task_running(task);
}
