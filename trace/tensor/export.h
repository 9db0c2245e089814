/* A slice of a tensor as a plain array of values, as a .npy file or a caller of the library wants it. */
#pragma once

#include "trace/format/binary/npy.h"
#include "trace/tensor/slice.h"

struct dense_slice {
    struct array array; /* the type and shape. Vectors add a last axis, and bf16 becomes f32 */
    uint8_t *data;      /* packed in row-major order. An unwritten element is NaN, or 0 in an integer type */
    uint8_t *written;   /* 1 or 0 for each element */
    uint64_t unwritten; /* elements */
};

/* The tensor must have cells. Free the result even on failure. */
bool export_slice(struct task *task, const struct tensor *tensor, const struct slice *slice,
                  struct dense_slice *dense);
void dense_slice_free(struct dense_slice *dense);

/* Writes it as a .npy. */
bool dense_slice_save(struct task *task, const struct dense_slice *dense, const char *path);
