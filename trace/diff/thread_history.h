/* All that one thread logged in both runs of a diff, in program order, with each entry beside its partner. */
#pragma once

#include "trace/diff/result.h"

enum pairing {
    PAIR_AGREES,  /* within the tolerance */
    PAIR_DIFFERS, /* or one side lacks the entry */
    PAIR_UNSEEN   /* its partner, if any, is another thread's or an array's, and the diff does not list it */
};

struct history_line {
    struct difference at;
    enum pairing pairing;
};

typedef LIST(struct history_line) thread_history;

/* Lists the thread of an entry of one side, whatever the diff's filter. Both of the diff's scopes must have
 * an index of their whole trace. Free the items even on failure. */
bool list_thread_history(struct task *task, const struct diff *diff, enum side side, uint32_t position,
                         thread_history *history);

/* The dispatch that the diff compared one side's with, or NULL. */
const struct dispatch *partner_dispatch(const struct diff *diff, enum side side,
                                        const struct dispatch *dispatch);

/* The rows, in the other side's index, of the thread that has an entry of one side. They may be none. */
struct row_range partner_rows(const struct diff *diff, enum side side, const struct entry *entry);
