/* What `gputrace diff --json` prints about two traces. */
#pragma once

#include "trace/diff/diff.h"
#include "trace/report/printer.h"

void print_diff_json(struct printer *printer, const struct diff *diff);
