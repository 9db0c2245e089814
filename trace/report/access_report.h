/* What `gputrace access` prints: the cost of each site that accesses memory, and advice on the worst. */
#pragma once

#include "trace/access/sites.h"
#include "trace/access/slow_accesses.h"
#include "trace/report/describe_request.h"
#include "trace/report/printer.h"

void print_accesses(struct printer *printer, const struct trace *trace, const struct accesses *accesses);
void print_accesses_json(struct printer *printer, const struct accesses *accesses);

/* Appends "bank conflicts: "tile" takes 64 wavefronts where 2 would do (32x)", or the like. */
void describe_slow_access(const struct accesses *accesses, struct slow_access slow, struct text *out);

/* Prints that, and then its source, its worst request and the advice. */
void print_slow_access(struct printer *printer, const struct accesses *accesses, struct slow_access slow);
