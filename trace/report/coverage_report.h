/* What a trace's watches covered, as the reports of `summary`, `check` and `replay` say it. */
#pragma once

#include "trace/analysis/summary.h"
#include "trace/report/printer.h"

/* Prints a line of counts, and the operations that went unchecked. It prints nothing if there was no watch.
 */
void print_coverage(struct printer *printer, const struct trace *trace, const struct summary *summary);

/* Writes the member "coverage". */
void json_coverage(struct json *json, const struct trace *trace, const struct summary *summary);
