/* An array as a trace: a dispatch with one tensor, whose nth element is logged by thread n. Every view and
 * every diff then works on arrays too. */
#pragma once

#include "trace/format/binary/array.h"
#include "trace/model/trace.h"

/* Adds a dispatch that has the array's shape but no entries yet. Its one tag is number 0, and is called
 * `tag`. */
struct dispatch *add_array_dispatch(struct task *task, struct trace *trace, const struct array *array,
                                    const char *tag);

/* Adds a dispatch with a copy of the array's elements, under ARRAY_TAG. */
bool array_read(struct task *task, struct trace *trace, const struct array *array);
