/* The readers of binary formats. Each fills a trace from its input, and has a test that knows its files by
 * content. */
#pragma once

#include "trace/model/trace.h"

bool saved_recognises(const uint8_t *bytes, size_t size);
bool saved_read(struct task *task, struct trace *trace);

bool raw_recognises(const uint8_t *bytes, size_t size);
bool raw_read(struct task *task, struct trace *trace);

/* Appends one debug buffer, whose unused tail may be missing. Without `copy`, it must outlive the trace. */
bool raw_add_dispatch(struct task *task, struct trace *trace, const struct symbols *symbols,
                      const uint8_t *bytes, size_t size, bool copy);

/* It must own its slots. */
bool subtract_clocks(struct task *task, struct trace *trace, struct dispatch *dispatch);
/* For one that was launched from a base group. It must own its slots. */
void raw_shift_to_base(struct dispatch *dispatch, const uint32_t base[3], const uint32_t groups[3]);

bool metal_recognises(const uint8_t *bytes, size_t size);
bool metal_read(struct task *task, struct trace *trace);

struct array;
bool npy_read(struct task *task, struct trace *trace);
bool array_read(struct task *task, struct trace *trace, const struct array *array);
/* With no entries yet. Its nth thread is the nth element, and its one tag is number 0. */
struct dispatch *add_array_dispatch(struct task *task, struct trace *trace, const struct array *array,
                                    const char *tag);
