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

/* "4x4", "indirect" or "". */
struct brief listed_groups_text(const struct listed_dispatch *item);

/* Says what went wrong in a dispatch, and what was not seen of it. `note` must be empty, and may stay so. */
void describe_outcome(const struct listed_dispatch *item, struct text *note);
enum style outcome_style(const struct listed_dispatch *item);

/* A time in milliseconds, without its unit. */
struct brief ms_text(double ms);
