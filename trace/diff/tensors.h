/* Tensor entries pair by index, whichever threads wrote them. */
#pragma once

#include "trace/diff/ledger.h"
#include "trace/tensor/tensor.h"

struct tensor_diff {
    struct ledger ledger;
    struct diff *diff;
    size_t keep;
    size_t pair; /* of dispatches, in hand */

    /* For that pair, by thread of the diff's subject. */
    uint64_t *threads;
    float *errors;
    uint64_t thread_count;

    /* The tensor with the first difference. */
    size_t differing_tensors;
    struct axes axes;
    struct thread_set elements;
    struct text lead;
    bool indexed, stands_for_threads;
};

/* The two have the same rank, or else nothing pairs. It may take their cells away. */
bool compare_tensors(struct tensor_diff *state, struct tensor tensors[2]);

/* Around the tensors of one pair. Ending adds the threads that differed to `affected`. */
bool begin_tensor_pair(struct tensor_diff *state, size_t pair);
bool end_tensor_pair(struct tensor_diff *state, affected_list *affected);

/* Every tensor of every pair, after the other entries. */
bool pair_tensors(struct tensor_diff *state);
/* array.c: one tag of a trace against a NumPy array, and nothing else. */
bool pair_with_array(struct tensor_diff *state);

void tensor_diff_free(struct tensor_diff *state);
