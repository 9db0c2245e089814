/* An array as a trace: a dispatch with one tensor, whose nth element is logged by thread n. Every view and
 * every diff then works on arrays too. A file of several arrays has a dispatch for each. */
#pragma once

#include "trace/format/binary/array.h"
#include "trace/model/trace.h"

/* Adds a dispatch that has the array's shape but no entries yet. Its one tag is number 0, and is called
 * `tag`. */
struct dispatch *add_array_dispatch(struct task *task, struct trace *trace, const struct array *array,
                                    const char *tag);

/* As that, for an array whose data lasts as long as the trace. `name` is NULL if it has none. The trace then
 * lacks its elements, and a call of one of the next two must follow. */
bool add_array(struct task *task, struct trace *trace, const struct array *array, const char *name);

/* Names the axes of the array that was added last. `names` is a list such as "iter, M, N". */
bool name_array_axes(struct task *task, struct trace *trace, const char *names);

/* Makes an entry of every element, which takes 16 or 32 bytes, and seals the trace. It does nothing to a
 * trace that has its elements. */
bool add_array_elements(struct task *task, struct trace *trace);

/* Leaves the elements where they are, and gives each array room for a few entries instead. */
bool leave_array_elements(struct task *task, struct trace *trace);

/* Makes an entry of one element of such an array, and returns its position. A sealed trace stays so, but its
 * scans do not see the entry. */
uint32_t array_entry(struct trace *trace, const struct dispatch *dispatch, uint64_t n);

/* Gives a type, and perhaps a shape, to the arrays that have only raw items or integers of its size. It fails
 * if `layout` is NULL and there are raw items. */
bool type_raw_arrays(struct task *task, struct trace *trace, const char *layout);

static inline const char *array_name(const struct dispatch *dispatch)
{
    return dispatch->symbols->tags.count > 0 ? dispatch->symbols->tags.items[0].name : ARRAY_TAG;
}
