#include "trace/diff/ledger.h"

/* Something that is present precedes, and is worse than, what is not. */
bool landmark_precedes(const struct landmark *a, const struct landmark *b)
{
    if (!a->present || !b->present)
        return a->present;
    for (size_t i = 0; i < COUNT_OF(a->order); i++)
        if (a->order[i] != b->order[i])
            return a->order[i] < b->order[i];
    return false;
}

bool landmark_is_worse(const struct landmark *a, const struct landmark *b)
{
    if (a->present && b->present && a->error.incomparable != b->error.incomparable)
        return a->error.incomparable;
    if (a->present && b->present && a->error.absolute != b->error.absolute)
        return a->error.absolute > b->error.absolute;
    return landmark_precedes(a, b);
}

void ledger_count_error(struct ledger *ledger, double absolute)
{
    static const double limits[ERROR_BINS - 1] = {1e-15, 1e-14, 1e-13, 1e-12, 1e-11, 1e-10, 1e-9, 1e-8, 1e-7,
                                                  1e-6,  1e-5,  1e-4,  1e-3,  1e-2,  1e-1,  1e0,  1e1,  1e2,
                                                  1e3,   1e4,   1e5,   1e6,   1e7,   1e8,   1e9};
    size_t bin = 0;
    for (size_t i = 0; i < COUNT_OF(limits); i++)
        bin += absolute > limits[i];
    ledger->error_bins[bin]++;
}

void ledger_merge(struct ledger *into, const struct ledger *from)
{
    for (size_t i = 0; i < from->tags.count; i++) {
        const struct tag_diff *part = &from->tags.items[i];
        struct tag_diff *tag =
            ledger_tag(into, tag_id_of_name(into->task, &into->table, from->table.tags.items[i].name));
        if (!tag)
            return;
        tag->compared += part->compared;
        tag->differing += part->differing;
        tag->incomparable += part->incomparable;
        tag->only[SIDE_A] += part->only[SIDE_A];
        tag->only[SIDE_B] += part->only[SIDE_B];
        error_include(&tag->largest, &part->largest);
    }
    for (size_t i = 0; i < ERROR_BINS; i++)
        into->error_bins[i] += from->error_bins[i];
    into->first = landmark_precedes(&from->first, &into->first) ? from->first : into->first;
    into->worst = landmark_is_worse(&from->worst, &into->worst) ? from->worst : into->worst;
    if (landmark_precedes(&from->fork.where, &into->fork.where)) {
        uint32_t id = tag_id_of_name(into->task, &into->table, from->fork.tag);
        into->fork = from->fork;
        into->fork.tag = id == NO_TAG ? NULL : into->table.tags.items[id].name;
    }
    into->forked_threads += from->forked_threads;
}

void ledger_publish(struct ledger *ledger, struct diff *diff)
{
    struct task *task = ledger->task;
    memcpy(diff->error_bins, ledger->error_bins, sizeof diff->error_bins);
    diff->first = ledger->first;
    diff->worst = ledger->worst;
    diff->forked_threads = ledger->forked_threads;
    diff->fork = ledger->fork;
    diff->fork.tag = ledger->fork.tag ? copy_string(task, ledger->fork.tag) : NULL;
    for (size_t i = 0; i < ledger->tags.count; i++) {
        struct tag_diff tag = ledger->tags.items[i];
        tag.name = ledger->table.tags.items[i].name;
        if ((tag.compared || tag.only[SIDE_A] || tag.only[SIDE_B]) && LIST_PUSH(task, &diff->tags, tag))
            ledger->table.tags.items[i].name = NULL;
    }
}

void ledger_free(struct ledger *ledger)
{
    tag_table_free(&ledger->table);
    free(ledger->tags.items);
}
