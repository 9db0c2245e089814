/* Opening a line of the kernel in the user's editor. */
#pragma once

#include "tui/app/trace_session.h"

/* That of the view on show, or else of the entry in focus. It returns when the editor has ended. */
void edit_line(struct trace_session *session);
