/* Entries pair as the diff pairs them, by tag and iteration. An element of a tensor pairs by its index, with
 * whichever thread wrote that, so where the diff lists a difference, that has the last word. */
#include "trace/diff/thread_history.h"

#include "trace/analysis/tag_groups.h"
#include "trace/diff/common_grid.h"

struct historian {
    struct task *task;
    const struct diff *diff;
    enum side own, other;
    struct row_range rows[2]; /* of the thread, by side */
    struct tag_table tags;
    struct tag_groups others; /* the other side's entries */
    struct map listed[2];     /* from the position of each of the thread's entries to its listed difference */
    struct map paired;        /* the other side's positions that have a partner on this one */
    thread_history lines;     /* one for each entry of this side */
};

const struct dispatch *partner_dispatch(const struct diff *diff, enum side side,
                                        const struct dispatch *dispatch)
{
    for (size_t i = 0; i < diff->pairs.count; i++)
        if (diff->pairs.items[i].of[side] == dispatch)
            return diff->pairs.items[i].of[other_side(side)];
    return NULL;
}

static const struct index *index_of(const struct historian *historian, enum side side)
{
    return historian->diff->scopes[side].index;
}

struct row_range partner_rows(const struct diff *diff, enum side side, const struct entry *entry)
{
    enum side other = other_side(side);
    const struct dispatch *dispatch = partner_dispatch(diff, side, entry->dispatch);
    if (!dispatch || dispatch->is_array != entry->dispatch->is_array)
        return (struct row_range){0};
    struct dispatch_pair pair;
    pair.of[side] = entry->dispatch;
    pair.of[other] = dispatch;
    uint64_t wanted = common_thread(pair, side, entry->thread);

    const struct index *index = diff->scopes[other].index;
    struct row_range range = dispatch_rows(index, dispatch);
    while (range.first < range.end) {
        uint32_t middle = range.first + (range.end - range.first) / 2;
        uint64_t found = common_thread(pair, other, thread_at(dispatch, index->positions[middle]));
        if (found == wanted)
            return index_thread_rows(index, middle);
        if (found < wanted)
            range.first = middle + 1;
        else
            range.end = middle;
    }
    return (struct row_range){0};
}

#define NOT_LISTED (MAP_ABSENT - 1)

static bool find_listed_differences(struct historian *historian, enum side side)
{
    struct map *listed = &historian->listed[side];
    for (uint32_t row = historian->rows[side].first; row < historian->rows[side].end; row++)
        if (!map_put(historian->task, listed, index_of(historian, side)->positions[row], NOT_LISTED))
            return false;
    const difference_list *differences = &historian->diff->differences;
    for (uint32_t i = 0; i < differences->count; i++) {
        uint32_t position = differences->items[i].positions[side];
        if (map_get(listed, position) == NOT_LISTED && !map_put(historian->task, listed, position, i))
            return false;
    }
    return true;
}

static bool is_element(const struct entry *entry)
{
    return entry->kind == KIND_TENSOR;
}

static bool have_same_index(const struct entry *a, const struct entry *b)
{
    struct tensor_index indices[2] = {0};
    bool both_have_one = entry_index(a, &indices[0]) && entry_index(b, &indices[1]);
    return both_have_one && memcmp(indices[0].at, indices[1].at, sizeof indices[0].at) == 0;
}

/* The other side's next entry under the same tag, or NO_POSITION. */
static uint32_t take_partner(struct historian *historian, const struct entry *entry)
{
    uint32_t tag =
        tag_id(historian->task, &historian->tags, historian->own, entry->dispatch->symbols, entry->tag);
    struct tag_group *group = tag_group(&historian->others, tag);
    return group ? grouped_position(&historian->others, tag, group->taken++) : NO_POSITION;
}

static struct history_line pair_entry(struct historian *historian, const struct entry *entry)
{
    const struct diff *diff = historian->diff;
    uint32_t partner = take_partner(historian, entry);
    uint32_t listed = map_get(&historian->listed[historian->own], entry->position);
    if (listed != NOT_LISTED)
        return (struct history_line){diff->differences.items[listed], PAIR_DIFFERS};

    bool pairs_by_index = is_element(entry) || trace_is_array(diff->scopes[historian->other].trace);
    struct history_line line = {.pairing = pairs_by_index ? PAIR_UNSEEN : PAIR_DIFFERS};
    line.at.positions[historian->own] = entry->position;
    line.at.positions[historian->other] = NO_POSITION;
    if (partner == NO_POSITION)
        return line;
    struct entry other = entry_at(diff->scopes[historian->other].trace, partner);
    if (is_element(entry) && !have_same_index(entry, &other))
        return line;

    line.at.positions[historian->other] = partner;
    struct entry a = difference_entry(diff, line.at, SIDE_A);
    struct entry b = difference_entry(diff, line.at, SIDE_B);
    struct error error;
    bool agree = a.kind == b.kind && compare_values(&a.value, &b.value, &diff->tolerance, &error);
    line.pairing = agree ? PAIR_AGREES : PAIR_DIFFERS;
    return line;
}

static bool pair_own_entries(struct historian *historian)
{
    struct row_range rows = historian->rows[historian->own];
    for (uint32_t row = rows.first; row < rows.end && task_running(historian->task); row++) {
        struct entry entry = entry_in_row(index_of(historian, historian->own), row);
        struct history_line line = pair_entry(historian, &entry);
        if (LIST_PUSH(historian->task, &historian->lines, line))
            map_put(historian->task, &historian->paired, line.at.positions[historian->other], 0);
    }
    return task_running(historian->task);
}

/* Lists the other side's entries that have no partner, from *row up to the next that has one. */
static void list_unpaired(struct historian *historian, uint32_t *row, thread_history *history)
{
    for (; *row < historian->rows[historian->other].end && task_running(historian->task); ++*row) {
        struct entry entry = entry_in_row(index_of(historian, historian->other), *row);
        if (map_get(&historian->paired, entry.position) != MAP_ABSENT)
            return;
        struct history_line line = {.at = {{NO_POSITION, NO_POSITION}}, .pairing = PAIR_DIFFERS};
        line.at.positions[historian->other] = entry.position;
        uint32_t listed = map_get(&historian->listed[historian->other], entry.position);
        if (listed != NOT_LISTED)
            line.at = historian->diff->differences.items[listed];
        else if (is_element(&entry))
            line.pairing = PAIR_UNSEEN;
        (void)LIST_PUSH(historian->task, history, line);
    }
}

/* The other side's cursor passes one paired entry for each of this side's, so the two stay abreast. */
static void interleave(struct historian *historian, thread_history *history)
{
    uint32_t row = historian->rows[historian->other].first;
    list_unpaired(historian, &row, history);
    for (size_t i = 0; i < historian->lines.count; i++) {
        struct history_line line = historian->lines.items[i];
        if (!LIST_PUSH(historian->task, history, line))
            return;
        if (map_get(&historian->listed[historian->other], line.at.positions[historian->other]) !=
            MAP_ABSENT) {
            row++;
            list_unpaired(historian, &row, history);
        }
    }
}

bool list_thread_history(struct task *task, const struct diff *diff, enum side side, uint32_t position,
                         thread_history *history)
{
    *history = (thread_history){0};
    struct historian historian = {.task = task, .diff = diff, .own = side, .other = other_side(side)};
    const struct index *index = index_of(&historian, side);
    struct entry entry = entry_at(index->trace, position);
    historian.rows[side] = index_thread_rows(index, index_row_of(index, position));
    historian.rows[historian.other] = partner_rows(diff, side, &entry);

    group_by_tag(task, &historian.others, &historian.tags, historian.other,
                 index_of(&historian, historian.other), historian.rows[historian.other]);
    find_listed_differences(&historian, SIDE_A);
    find_listed_differences(&historian, SIDE_B);
    if (task_running(task) && pair_own_entries(&historian))
        interleave(&historian, history);

    tag_groups_free(&historian.others);
    tag_table_free(&historian.tags);
    map_free(&historian.listed[SIDE_A]);
    map_free(&historian.listed[SIDE_B]);
    map_free(&historian.paired);
    free(historian.lines.items);
    return task_running(task);
}
