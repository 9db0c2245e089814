/* A trace's coverage: which dispatches its watches were applied to, and what they could not see in those.
 * "No findings" is a claim about that much and no more. */
#pragma once

#include "trace/model/trace.h"

/* Counts of dispatches. An array, such as an output that `run` adds to its trace, is none. */
struct coverage {
    uint64_t dispatches;
    uint64_t watched;      /* 0 if no watch was asked for */
    uint64_t left_out;     /* by the user's own --kernel or --dispatch */
    uint64_t untouched;    /* they could not be instrumented, or could not be run */
    uint64_t in_part;      /* of those watched: they have operations that a watch could not see */
    uint64_t not_replayed; /* others of the program, beyond `dispatches` */
    bool is_filtered;      /* --only limited what the watches and the calls could log */
    const struct dispatch *first_untouched; /* NULL if the trace holds none of them */
    bool has_watches;                       /* some watch was asked for */
    bool is_known;                          /* the trace tells whether one was */
    bool has_unseen_work;                   /* see `unwatched` in struct trace */
};

struct coverage trace_coverage(const struct trace *trace);

/* Whether something ran that no watch or logging call could be added to. */
static inline bool coverage_misses_dispatches(const struct coverage *coverage)
{
    return coverage->untouched > 0 || coverage->has_unseen_work;
}

/* Whether anything went unchecked that the user did not choose to leave out. */
static inline bool coverage_has_gaps(const struct coverage *coverage)
{
    return coverage_misses_dispatches(coverage) || coverage->in_part > 0;
}

/* Whether watches were asked for, and none was ever applied. */
static inline bool coverage_is_empty(const struct coverage *coverage)
{
    return coverage->has_watches && coverage->watched == 0;
}

/* "3 of 4 dispatches watched, 1 only in part, 1 left out as asked" */
struct brief coverage_text(const struct coverage *coverage);

/* Why a dispatch could not be instrumented, or NULL if it was, or was left out. */
const char *why_untouched(const struct dispatch *dispatch);

/* ---- Unchecked operations ---- */

/* The strings belong to the trace. */
struct unchecked_in_kernel {
    const char *kernel; /* may be NULL */
    const char *what;
    uint32_t count; /* of instructions, however often the kernel ran */
};

typedef LIST(struct unchecked_in_kernel) unchecked_list;

/* Lists each kind of operation once for each kernel, in order of first dispatch. Free the items even on
 * failure. */
bool list_unchecked(struct task *task, const struct trace *trace, unchecked_list *list);

/* Appends "NaNs in subgroup arithmetic: 2 instructions in sum.comp". */
void describe_unchecked(const struct unchecked_in_kernel *unchecked, struct text *out);
