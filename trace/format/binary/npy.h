/* Reads and writes NumPy's .npy files, versions 1 to 3. */
#pragma once

#include "trace/base/output.h"
#include "trace/format/binary/array.h"

struct trace;

bool npy_recognises(const uint8_t *bytes, size_t size);

/* Parses bytes that npy_recognises(). The array's data points into them. */
bool npy_parse(struct task *task, const uint8_t *bytes, size_t size, struct array *array);

/* Fills a trace from its input: see array_trace.h. */
bool npy_read(struct task *task, struct trace *trace);

/* Writes the header for an array, after which the caller writes its elements as array_pack() gives them.
 * NumPy lacks bf16 and fp8, so those are written as raw items, as ml_dtypes writes them. */
bool npy_write_header(struct output *output, const struct array *array);
