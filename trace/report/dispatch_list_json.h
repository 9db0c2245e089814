/* The JSON of `gputrace dispatches`. docs/json.md describes it. */
#pragma once

#include "trace/analysis/summary.h"
#include "trace/dispatches/recorded_outputs.h"
#include "trace/report/printer.h"

void print_traced_dispatches_json(struct printer *printer, const struct trace *trace,
                                  const struct summary *summary, const struct dispatch_list *list);
void print_recorded_dispatches_json(struct printer *printer, const struct recording *recording,
                                    const struct dispatch_list *list, const struct first_nan *first_nan);
