/* Comparing tensors element by element. Elements pair by index, whichever threads wrote them. pair_tensors.h
 * and pair_array.h choose the tensors, and this state lasts across all of them. */
#pragma once

#include "trace/diff/totals.h"
#include "trace/tensor/tensor.h"

/* What is needed to explain the differences of one tensor along its axes. */
struct differing_tensor {
    struct axes axes;          /* large enough for both sides */
    bool indexed;              /* see struct tensor_shape */
    struct thread_set cells;   /* that differ */
    struct text filter_prefix; /* see tensor_filter_prefix() */
    bool stands_for_threads;   /* a filter for those cells selects just the threads that differ too */

    /* For difference_in_cell(). */
    bool is_dense; /* it was compared by dense_diff.h, and `cells` is borrowed from the diff */
    struct axes own_axes[2];
    uint32_t *own_cells[2]; /* as in struct tensor; may be NULL */
};

/* Set the diff, `max_listed` and the totals' task, and zero the rest. */
struct tensor_diff {
    struct diff *diff;
    size_t max_listed; /* differences, in the diff */
    struct diff_totals totals;
    size_t differing_tensors;
    struct differing_tensor first_tensor; /* the one that holds the first difference */

    /* The current pair of dispatches, and the threads of its subject that differ. */
    size_t pair;
    uint64_t thread_count;
    uint64_t *differing_threads; /* a bit for each */
    float *thread_errors;        /* the greatest of each */
};

void tensor_diff_free(struct tensor_diff *state);

/* Starts on the tensors of one of the diff's pairs of dispatches. End it even on failure. */
bool begin_tensor_pair(struct tensor_diff *state, size_t pair);

/* Counts threads of the current pair as differing, with their errors, though their tensors may not. */
void include_affected_threads(struct tensor_diff *state, const struct affected *affected);

/* Compares a tensor of each side. One may have no entries, and no dispatch either. Elements pair only if the
 * ranks are the same. It may free or take the tensors' cells. `name` is what the report calls them. */
bool compare_tensors(struct tensor_diff *state, const char *name, struct tensor tensors[2]);

/* Appends the pair's differing threads to the diff's. */
bool end_tensor_pair(struct tensor_diff *state);

/* The difference in one of the first tensor's differing cells, but for its error. */
struct ranked_difference difference_in_cell(struct tensor_diff *state, uint64_t cell);

/* The same, for the nth elements of a pair of arrays that lack entries. */
struct ranked_difference dense_difference(struct diff *diff, size_t pair, uint64_t n);
