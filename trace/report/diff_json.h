/* What `gputrace diff --json` prints about two traces. */
#pragma once

#include "trace/diff/diff.h"
#include "trace/report/step_diff_report.h"

/* `steps` is NULL unless both traces have some. */
void print_diff_json(struct printer *printer, const struct diff *diff, const struct step_diff *steps);
