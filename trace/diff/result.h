/* What a diff finds. diff.h makes one of these, and the other modules of this folder fill in its parts. */
#pragma once

#include "trace/diff/tolerance.h"
#include "trace/explain/explain.h"
#include "trace/model/health.h"
#include "trace/query/select.h"

/* The two runs. Arrays of two are indexed by side. */
enum side { SIDE_A, SIDE_B };

static inline enum side other_side(enum side side)
{
    return side == SIDE_A ? SIDE_B : SIDE_A;
}

/* Bin i of the error histogram holds the absolute errors up to 10^(i + LEAST_ERROR_POWER), and the last bin
 * all that are larger. */
enum { ERROR_BINS = 26, LEAST_ERROR_POWER = -15 };

/* The greatest error in a bin other than the last. */
double error_bin_limit(size_t bin);

/* Two dispatches that are compared. One is NULL if the other is unmatched. */
struct dispatch_pair {
    const struct dispatch *of[2];
};

typedef LIST(struct dispatch_pair) pair_list;

static inline bool pair_is_matched(struct dispatch_pair pair)
{
    return pair.of[SIDE_A] && pair.of[SIDE_B];
}

/* Two entries that disagree, or one entry and NO_POSITION if it has no partner. */
struct difference {
    uint32_t positions[2];
};

typedef LIST(struct difference) difference_list;

static inline bool difference_is_paired(struct difference difference)
{
    return difference.positions[SIDE_A] != NO_POSITION && difference.positions[SIDE_B] != NO_POSITION;
}

/* The keys by which one difference comes before another, the most significant first. */
enum {
    BY_PAIR,   /* the number of its pair of dispatches */
    BY_STEP,   /* the calls that its thread had made; for an element, its iteration and line */
    BY_THREAD, /* its thread in the common grid; for an element, its cell */
    ORDER_KEYS
};

/* A difference that is picked out from the rest, such as the first or the worst, with what it is ranked by.
 */
struct ranked_difference {
    bool present; /* the rest is all zeros unless this is set */
    struct difference at;
    struct error error;
    uint64_t order[ORDER_KEYS];
    uint32_t iter; /* see difference_iter() */
};

struct tag_diff {
    char *name;
    uint64_t compared, differing; /* pairs */
    uint64_t incomparable;        /* those of the differing that no tolerance can pass */
    uint64_t only[2];             /* entries of each side that have no partner */
    struct error largest;         /* over all pairs, within the tolerance or not */
};

/* Where a thread first took another path: its two runs logged different tags. */
struct fork {
    struct ranked_difference where; /* what each side logged next; NO_POSITION for one that had ended */
    char *tag;                      /* the first that one side logged more often than the other */
    uint32_t counts[2];             /* how often */
};

/* The first figure that differs in what dbg_stats or dbg_histogram gathered for a tag. */
struct device_difference {
    struct dispatch_pair pair;
    char *tag;
    bool is_histogram;
    char field[24];          /* such as "mean" or "bin 4" */
    struct scalar values[2]; /* TYPE_NONE for a side that lacks the tag */
};

enum { MAX_CLUSTERS = 6 };

/* Some of the threads that differ in the first affected dispatch, or of the elements of the first tensor. */
struct cluster {
    char *pattern;  /* it selects them, and only others that differ; NULL if none was found */
    uint64_t count; /* that are in no earlier cluster */
    struct ranked_difference first;
};

struct diff {
    /* What was compared. A scope that has an index holds in it at least the threads that differ. */
    struct scope scopes[2];
    struct index own_indexes[2]; /* for the scopes that came without one */
    struct tolerance tolerance;

    /* The verdict. */
    struct health health[2];
    bool complete; /* both sides are */
    bool equal;
    pair_list pairs;
    uint64_t unmatched[2]; /* dispatches */

    /* The tags, those with differences first, and their sums. */
    LIST(struct tag_diff) tags;
    uint64_t compared, differing, incomparable, only[2];
    struct error largest;
    uint64_t error_bins[ERROR_BINS];

    /* Single differences. */
    struct ranked_difference first, worst;
    struct fork fork; /* the first of them */
    uint64_t forked_threads;
    LIST(struct device_difference) device;
    difference_list differences; /* as many as were asked for: by dispatch and thread, and then by element */

    /* The threads that differ. They are those of the subject, which is B unless only B is an array, or is
     * flat. */
    enum side subject;
    affected_list affected;
    bool beyond_subject; /* some threads that differ are outside its grid, so `affected` lacks them */
    struct explanation explanation;
    affected_list origin; /* those that differ as early as the first does; empty if all do */
    struct explanation origin_explanation;

    /* There are none if one pattern says it all. The first holds the first difference. */
    struct cluster clusters[MAX_CLUSTERS];
    size_t cluster_count;
    uint64_t unclustered;
    bool clusters_are_elements;

    LIST(char *) notes; /* about what was compared, and what was not */
};

static inline const char *side_name(const struct diff *diff, enum side side)
{
    if (diff->scopes[side].role)
        return diff->scopes[side].role;
    return side == SIDE_A ? "A" : "B";
}

/* The side that a difference is listed under: B, unless B has no entry in it. */
static inline enum side difference_side(struct difference difference)
{
    return difference.positions[SIDE_B] == NO_POSITION ? SIDE_A : SIDE_B;
}

/* The subject, unless that has no entry in the difference. */
static inline enum side difference_subject(const struct diff *diff, struct difference difference)
{
    return difference.positions[diff->subject] == NO_POSITION ? other_side(diff->subject) : diff->subject;
}

/* The side must have an entry in the difference. */
static inline struct entry difference_entry(const struct diff *diff, struct difference difference,
                                            enum side side)
{
    return entry_at(diff->scopes[side].trace, difference.positions[side]);
}

/* A pair is in scope if either of its entries is. */
static inline bool difference_in_scope(const struct diff *diff, struct difference at)
{
    for (int side = SIDE_A; side <= SIDE_B; side++)
        if (at.positions[side] != NO_POSITION && scope_has(&diff->scopes[side], at.positions[side]))
            return true;
    return false;
}

bool diff_add_note(struct task *task, struct diff *diff, const char *format, ...) PRINTF_LIKE(3, 4);
