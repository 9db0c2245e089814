/* Sorted lists of the entries that a tensor's cells cannot stand for. An entry has no cell if its index is
 * out of range or the tensor is too large for cells, and a cell holds only one of several threads' values. */
#pragma once

#include "trace/tensor/tensor.h"

/* One thread's last entry for one index. */
struct element {
    struct tensor_index index;
    uint64_t thread;
    uint32_t position;
};

typedef LIST(struct element) element_list;

enum element_choice {
    WITHOUT_CELL,
    WITHOUT_CELL_OR_DISPUTED /* also those of cells that got several values and had several writers */
};

/* Lists them by index and then thread. The tensor must have been filled. Free the items even on failure. */
bool list_elements(struct task *task, const struct tensor *tensor, enum element_choice choice,
                   element_list *elements);
