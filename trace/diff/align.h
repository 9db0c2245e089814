/* Deciding which dispatch of one run is compared with which of the other. */
#pragma once

#include "trace/diff/result.h"

/* Appends pairs that hold every dispatch of both traces once, in order. */
bool align_dispatches(struct task *task, struct trace *a, struct trace *b, pair_list *pairs);
