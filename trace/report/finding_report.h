/* A summary's findings, earliest first, as text and as JSON. */
#pragma once

#include "trace/analysis/summary.h"
#include "trace/report/printer.h"

void print_findings(struct printer *printer, const struct trace *trace, const struct summary *summary);

/* Prints one in full, to be read without the others. */
void print_one_finding(struct printer *printer, const struct trace *trace, const finding_list *findings,
                       size_t number);

/* Writes the member "findings". */
void json_findings(struct json *json, const struct trace *trace, const struct summary *summary);
