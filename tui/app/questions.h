/* The small prompts of a trace session: which thread, what shape, and what tolerance. */
#pragma once

#include "tui/app/trace_session.h"

/* The index must be ready. */
void ask_for_thread(struct trace_session *session);

/* The grid of a dump that does not record one, or the type and shape of a recorded binding. */
void ask_for_shape(struct trace_session *session);

void ask_for_tolerance(struct trace_session *session);

/* "rtol 1e-05 ulp 4", as that prompt takes it; "" if no difference is allowed. */
struct brief tolerance_words(const struct tolerance *tolerance);
