/* The text of `gputrace dispatches`: a table of dispatches, and then one of totals by kernel. */
#pragma once

#include "trace/analysis/summary.h"
#include "trace/dispatches/recorded_outputs.h"
#include "trace/report/printer.h"

/* Unless `lists_all`, a long list is cut down to its ends, its slowest and those that need a look. */
void print_traced_dispatches(struct printer *printer, const struct trace *trace,
                             const struct summary *summary, const struct dispatch_list *list, bool lists_all);
void print_recorded_dispatches(struct printer *printer, const struct recording *recording,
                               const struct dispatch_list *list, const struct first_nan *first_nan,
                               bool lists_all);
