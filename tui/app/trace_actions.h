/* The keys that mean the same in every view of a trace. */
#pragma once

#include "tui/app/trace_session.h"

/* Takes an action that the view on screen has left. */
void act_on_traces(struct trace_session *session, enum action action);
