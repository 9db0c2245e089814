/* What `gputrace summary` and `gputrace check` print about a trace. */
#pragma once

#include "trace/analysis/summary.h"
#include "trace/report/printer.h"

/* Prints a heading and the findings. `with_tags` adds the tags, the tensors and the captured dispatches,
 * which `check` leaves out. */
void print_summary(struct printer *printer, const struct scope *scope, const struct summary *summary,
                   bool with_tags);
void print_summary_json(struct printer *printer, const struct scope *scope, const struct summary *summary);
