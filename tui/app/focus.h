/* Moving the focus while keeping what can be kept of it: to another tag, thread, side or run. The index must
 * be ready for all of these. */
#pragma once

#include "tui/app/trace_session.h"

/* Notes the entry in focus in the session's bookmark. */
void mark_focus(struct trace_session *session);

/* Once another trace is on show: puts the focus on what is most like the bookmark there, and has the open
 * views take that up. */
void return_to_bookmark(struct trace_session *session);

/* Puts a tag in focus, with the same thread's entry for it if there is one. */
void choose_tag(struct trace_session *session, const char *name);

/* Moves to the next or the previous tag that a view accepts. */
void step_tag(struct trace_session *session, const struct view_type *type, bool forward);

/* Moves to the thread that has this row, at the entry that is most like the one in focus. The tag stays. */
void move_to_thread_of(struct trace_session *session, uint32_t row);

/* Brings an entry on screen, in the view on show if that can follow it, and lifts any filter that hides it.
 */
void reveal_entry(struct trace_session *session, uint32_t position);

/* The first part of that. */
void focus_on_entry(struct trace_session *session, uint32_t position);

/* Shows the other trace, whose index must be ready too, with the same view, thread and tag. */
void swap_sides(struct trace_session *session);
