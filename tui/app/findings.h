/* Moving the focus to a finding or a breakpoint, from any view. The index must be ready. */
#pragma once

#include "tui/app/trace_session.h"

/* For a trace that has just been opened: the view on screen stays, whichever it is. */
void focus_on_first_finding(struct trace_session *session);

void step_finding(struct trace_session *session, bool forward);

/* Goes to the next thread that hit any breakpoint, and after the last one to the first. */
void go_to_next_breakpoint(struct trace_session *session);
