/* A kernel logs the time at each dbg_clock. A trace holds the ticks since the same thread's previous one. */
#pragma once

#include "trace/model/trace.h"

/* Turns the times in a dispatch into ticks, in place, so the dispatch must own its slots. A thread's first
 * becomes 0. If every time is 0, it adds a note to the trace. */
bool subtract_clocks(struct task *task, struct trace *trace, struct dispatch *dispatch);
