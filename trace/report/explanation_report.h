/* Where a finding or a difference arises: on which line of the source, and in which threads. */
#pragma once

#include "trace/explain/explain.h"
#include "trace/report/printer.h"

/* Prints the line's text under the label "source", or nothing if the trace does not hold it. For an
 * instruction with no line, it prints the instructions around it. */
void print_source(struct printer *printer, struct source_line source);

/* Prints what the affected threads have in common, as the lines "where", "elements", "threads" and "hint". */
void print_explanation(struct printer *printer, const struct explanation *explanation,
                       const affected_list *affected);

/* Writes the same as members of the object that is open. */
void json_explanation(struct json *json, const struct explanation *explanation,
                      const affected_list *affected);
