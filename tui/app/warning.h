/* The line of the header that says why what is on screen is not the whole truth. */
#pragma once

#include "tui/app/trace_session.h"

struct warning {
    char text[MAX_NOTICE_BYTES]; /* "" if there is no such reason */
};

struct warning find_warning(const struct trace_session *session);
