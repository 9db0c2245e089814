/* Comparing two runs. Entries pair by dispatch, global coordinates, tag name and iteration; those
 * of tensors, by index. */
#pragma once

#include "trace/diff/tolerance.h"
#include "trace/explain/explain.h"
#include "trace/model/health.h"
#include "trace/query/select.h"

enum side { SIDE_A, SIDE_B };

/* Bin i of the error histogram holds absolute errors up to 10^(i + LEAST_ERROR_POWER); the last, all above.
 */
enum { ERROR_BINS = 26, LEAST_ERROR_POWER = -15 };

/* Either may be NULL. */
struct dispatch_pair {
    const struct dispatch *of[2];
};

typedef LIST(struct dispatch_pair) pair_list;

/* Two entries that disagree, or one with NO_POSITION for a partner. */
struct difference {
    uint32_t positions[2];
};

typedef LIST(struct difference) difference_list;

struct landmark {
    bool present;
    struct difference at;
    struct error error;
    uint64_t order[3]; /* pair of dispatches, step, place in the grid */
    uint32_t iter;
};

struct tag_diff {
    char *name;
    uint64_t compared, differing, only[2];
    uint64_t incomparable; /* of the differing */
    struct error largest;  /* over all pairs, within the tolerance or not */
};

/* Where a thread's two runs first logged different things. */
struct fork {
    struct landmark where; /* what each logged next; NO_POSITION if it ended */
    char *tag;             /* the first that one side logged more often */
    uint32_t counts[2];
};

/* What dbg_stats or dbg_histogram gathered differs. */
struct device_difference {
    struct dispatch_pair pair;
    char *tag;
    bool is_histogram;
    char field[24];
    struct scalar values[2]; /* TYPE_NONE where a side lacks it */
};

struct diff {
    struct scope scopes[2]; /* each with an index of the threads that differ, at least */
    struct index own_indexes[2];
    struct tolerance tolerance;
    struct health health[2];
    bool equal, complete;
    pair_list pairs;
    uint64_t unmatched[2]; /* dispatches */

    uint64_t compared, differing, only[2], incomparable;
    struct error largest;
    uint64_t error_bins[ERROR_BINS];
    LIST(struct tag_diff) tags; /* those with differences first */
    struct landmark first, worst;
    struct fork fork;
    uint64_t forked_threads;
    LIST(struct device_difference) device;

    enum side subject;      /* B, unless that is an array and A is a trace */
    affected_list affected; /* threads of the subject */
    bool beyond_b;          /* some lie outside B's grid, and are left out of that */
    struct explanation explanation;
    affected_list origin; /* those that diverge as early as the first; empty if that is all of them */
    struct explanation origin_explanation;
    difference_list differences; /* the first `keep`, in order */
};

/* A pair counts if either of its entries is in scope. The scopes must outlive the diff. */
bool diff_traces(struct task *task, const struct scope scopes[2], const struct tolerance *tolerance,
                 size_t keep, struct diff *diff);
void diff_free(struct diff *diff);

/* The entry that a difference is listed under: B's, unless it has none. */
static inline enum side difference_side(struct difference difference)
{
    return difference.positions[SIDE_B] == NO_POSITION ? SIDE_A : SIDE_B;
}

/* The same, but of the subject. */
static inline enum side difference_subject(const struct diff *diff, struct difference difference)
{
    return difference.positions[diff->subject] == NO_POSITION ? !diff->subject : diff->subject;
}

static inline bool difference_in_scope(const struct diff *diff, struct difference at)
{
    for (int side = SIDE_A; side <= SIDE_B; side++)
        if (at.positions[side] != NO_POSITION && scope_has(&diff->scopes[side], at.positions[side]))
            return true;
    return false;
}

/* For an element, its place on its first iteration axis. */
uint32_t difference_iter(const struct diff *diff, struct difference difference);

/* Makes difference_iter() quick, for a caller that will ask it about every listed difference. */
bool diff_prepare_iters(struct task *task, struct diff *diff);

static inline struct entry difference_entry(const struct diff *diff, struct difference difference,
                                            enum side side)
{
    return entry_at(diff->scopes[side].trace, difference.positions[side]);
}

/* The parts of diff_traces(). */
bool align_dispatches(struct task *task, struct trace *a, struct trace *b, pair_list *pairs);

bool compare_device_figures(struct task *task, struct diff *diff);
