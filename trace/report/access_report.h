/* `gputrace access`, and the sentences that the explorer shares with it. */
#pragma once

#include "trace/access/sites.h"
#include "trace/report/printer.h"

/* The arithmetic of one request. */
void describe_request(struct request_view request, struct text *out);
/* What would make it cheaper; nothing if it is ideal. */
void advise_on_request(struct request_view request, struct text *out);

void print_accesses(struct printer *printer, const struct trace *trace, const struct accesses *accesses);
void print_accesses_json(struct printer *printer, const struct accesses *accesses);
