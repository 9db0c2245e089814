/* The messages of a kernel's printfs and nothing else, for `gputrace dump --format messages`. */
#pragma once

#include "trace/query/walk.h"

/* All zeros is ready for the first entry. */
struct entry_messages {
    struct text message; /* room to format in */

    /* The argument that was seen last. */
    uint32_t thread_serial, row, first_tag, index;
};

/* Whether any printf is known to the trace. */
bool trace_has_printfs(const struct trace *trace);

/* Appends the message of the walk's current entry, unless it has none or another of its arguments brought it.
 */
void entry_messages_add(struct entry_messages *messages, const struct walk *walk, struct text *out);
