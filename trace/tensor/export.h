/* A slice as a plain array. */
#pragma once

#include "trace/format/binary/npy.h"
#include "trace/tensor/slice.h"

struct dense_slice {
    struct array array; /* vectors add an axis, and bf16 becomes f32 */
    uint8_t *data;      /* packed. What is unwritten is NaN, or else 0 */
    uint8_t *written;   /* 0 or 1 for each element */
    uint64_t unwritten;
};

/* Free it even on failure. */
bool export_slice(struct task *task, const struct tensor *tensor, const struct slice *slice,
                  struct dense_slice *dense);
void dense_slice_free(struct dense_slice *dense);
