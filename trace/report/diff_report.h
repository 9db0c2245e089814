/* What `gputrace diff` prints about two traces. diff_json.h has the JSON. */
#pragma once

#include "trace/diff/diff.h"
#include "trace/report/printer.h"

void print_diff(struct printer *printer, const struct diff *diff);
