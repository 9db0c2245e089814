/* What `gputrace access` prints: the cost of each site that accesses memory, and advice on the worst. */
#pragma once

#include "trace/access/sites.h"
#include "trace/report/describe_request.h"
#include "trace/report/printer.h"

void print_accesses(struct printer *printer, const struct trace *trace, const struct accesses *accesses);
void print_accesses_json(struct printer *printer, const struct accesses *accesses);
