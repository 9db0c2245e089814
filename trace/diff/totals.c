/* Ranks differences, and adds up what the workers of a diff have counted. */
#include "trace/diff/totals.h"

bool comes_first(const struct ranked_difference *a, const struct ranked_difference *b)
{
    if (!a->present || !b->present)
        return a->present;
    for (size_t key = 0; key < ORDER_KEYS; key++)
        if (a->order[key] != b->order[key])
            return a->order[key] < b->order[key];
    return false;
}

bool is_worse(const struct ranked_difference *a, const struct ranked_difference *b)
{
    if (!a->present || !b->present)
        return a->present;
    if (a->error.incomparable != b->error.incomparable)
        return a->error.incomparable;
    if (a->error.absolute != b->error.absolute)
        return a->error.absolute > b->error.absolute;
    return comes_first(a, b);
}

struct tag_diff *totals_by_name(struct diff_totals *totals, const char *name)
{
    return totals_by_id(totals, tag_id_of_name(totals->task, &totals->table, name));
}

static const double bin_limits[ERROR_BINS - 1] = {1e-15, 1e-14, 1e-13, 1e-12, 1e-11, 1e-10, 1e-9, 1e-8, 1e-7,
                                                  1e-6,  1e-5,  1e-4,  1e-3,  1e-2,  1e-1,  1e0,  1e1,  1e2,
                                                  1e3,   1e4,   1e5,   1e6,   1e7,   1e8,   1e9};

double error_bin_limit(size_t bin)
{
    return bin_limits[bin];
}

/* The exponent settles the bin but for one comparison, since a power of two spans less than a bin. */
size_t error_bin(double absolute)
{
    enum { LOG10_OF_2 = 1233, LOG_SHIFT = 12, BIAS = 1023, OFFSET = 400 };
    int exponent = (int)(double_bits(absolute) >> 52) - BIAS;
    int power = ((exponent * LOG10_OF_2 + (OFFSET << LOG_SHIFT)) >> LOG_SHIFT) - OFFSET;
    int bin = MIN(MAX(power - LEAST_ERROR_POWER, 0), ERROR_BINS - 3);
    return (size_t)bin + (absolute > bin_limits[bin]) + (absolute > bin_limits[bin + 1]);
}

static void merge_tags(struct diff_totals *into, const struct diff_totals *from)
{
    for (size_t id = 0; id < from->tags.count; id++) {
        const struct tag_diff *part = &from->tags.items[id];
        struct tag_diff *tag = totals_by_name(into, from->table.tags.items[id].name);
        if (!tag)
            return;

        tag->compared += part->compared;
        tag->differing += part->differing;
        tag->incomparable += part->incomparable;
        tag->only[SIDE_A] += part->only[SIDE_A];
        tag->only[SIDE_B] += part->only[SIDE_B];
        error_include(&tag->largest, &part->largest);
    }
}

void totals_merge(struct diff_totals *into, const struct diff_totals *from)
{
    merge_tags(into, from);
    for (size_t i = 0; i < ERROR_BINS; i++)
        into->error_bins[i] += from->error_bins[i];
    if (comes_first(&from->first, &into->first))
        into->first = from->first;
    if (is_worse(&from->worst, &into->worst))
        into->worst = from->worst;

    into->forked_threads += from->forked_threads;
    if (comes_first(&from->fork.where, &into->fork.where)) {
        uint32_t id = tag_id_of_name(into->task, &into->table, from->fork.tag);
        into->fork = from->fork;
        into->fork.tag = id == NO_TAG ? NULL : into->table.tags.items[id].name;
    }
}

void totals_move_to_diff(struct diff_totals *totals, struct diff *diff)
{
    memcpy(diff->error_bins, totals->error_bins, sizeof diff->error_bins);
    diff->first = totals->first;
    diff->worst = totals->worst;
    diff->forked_threads = totals->forked_threads;
    diff->fork = totals->fork;
    if (totals->fork.tag)
        diff->fork.tag = copy_string(totals->task, totals->fork.tag);

    for (size_t id = 0; id < totals->tags.count; id++) {
        struct tag_diff tag = totals->tags.items[id];
        if (!tag.compared && !tag.only[SIDE_A] && !tag.only[SIDE_B])
            continue;
        tag.name = totals->table.tags.items[id].name;
        if (LIST_PUSH(totals->task, &diff->tags, tag))
            totals->table.tags.items[id].name = NULL;
    }
}

bool diff_add_note(struct task *task, struct diff *diff, const char *format, ...)
{
    struct text note = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&note, format, arguments);
    va_end(arguments);
    if (!note.failed && LIST_PUSH(task, &diff->notes, note.bytes))
        return true;
    text_free(&note);
    return task_out_of_memory(task);
}

void totals_free(struct diff_totals *totals)
{
    tag_table_free(&totals->table);
    free(totals->tags.items);
}
