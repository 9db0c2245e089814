/* Editing the filter. It applies as it is typed; while the text is no filter, the last one that was stays in
 * force. */
#pragma once

#include "tui/app/trace_session.h"

void open_filter_prompt(struct trace_session *session);

/* Parses a filter, and checks that it makes sense for the traces. On failure it returns NULL, and sets
 * *error_offset to where the error lies. */
struct filter *parse_session_filter(struct task *task, const struct trace_session *session, const char *text,
                                    size_t *error_offset);

/* If a newly typed filter is still being applied, goes back to the one before. Returns whether it was. */
bool cancel_running_filter(struct trace_session *session);
