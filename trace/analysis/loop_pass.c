/* A pass is a run of entries that goes forward through the program. The order of lines does not say what is
 * forward, since a function may stand above its caller. So each call site is ranked by when the thread first
 * reached it, and lines decide only among sites of one rank. A watch logs as its thread ends, and has no
 * rank. */
#include "trace/analysis/loop_pass.h"

#include "trace/analysis/call_sites.h"
#include "trace/model/message.h"

/* A site that is first reached in a later pass lies under a condition, so it shares the rank of the site
 * before it. Returns whether any site is repeated. */
static bool rank_sites(struct task *task, const struct index *index, struct row_range rows, struct map *ranks)
{
    bool has_repeat = false;
    bool last_was_new = false;
    uint32_t rank = 0;
    for (uint32_t row = rows.first; row < rows.end; row++) {
        struct entry entry = entry_in_row(index, row);
        if (entry_is_origin(&entry))
            continue;
        uint32_t known = map_get(ranks, call_site_key(entry.location, entry.tag));
        rank = known != MAP_ABSENT ? known : rank + last_was_new;
        last_was_new = known == MAP_ABSENT;
        has_repeat |= !last_was_new;
        if (last_was_new)
            map_put(task, ranks, call_site_key(entry.location, entry.tag), rank);
    }
    return has_repeat;
}

/* Whether the entry after `row` is further on in the program than that of `row`. */
static bool goes_forward(const struct index *index, const struct map *ranks, uint32_t row)
{
    struct entry from = entry_in_row(index, row);
    struct entry to = entry_in_row(index, row + 1);
    uint32_t from_rank = map_get(ranks, call_site_key(from.location, from.tag));
    uint32_t to_rank = map_get(ranks, call_site_key(to.location, to.tag));
    if (from_rank == MAP_ABSENT || to_rank == MAP_ABSENT)
        return false;
    return from_rank != to_rank ? from_rank < to_rank : from.location < to.location;
}

struct row_range find_loop_pass(struct task *task, const struct index *index, uint32_t row, uint32_t reach)
{
    struct row_range thread = index_thread_rows(index, row);
    struct row_range start = {thread.first, thread.first + MIN(thread.end - thread.first, reach)};
    struct map ranks = {0};
    struct row_range pass = thread;
    if (rank_sites(task, index, start, &ranks) || start.end < thread.end) {
        pass = (struct row_range){row, row + 1};
        while (pass.first > thread.first && row - pass.first < reach &&
               goes_forward(index, &ranks, pass.first - 1))
            pass.first--;
        while (pass.end < thread.end && pass.end - row < reach && goes_forward(index, &ranks, pass.end - 1))
            pass.end++;
    }
    map_free(&ranks);
    return pass;
}
