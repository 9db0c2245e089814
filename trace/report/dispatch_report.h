/* What a trace says about its dispatches: their grids, what `capture` noted about them, and how far one got
 * that never finished. */
#pragma once

#include "trace/analysis/summary.h"
#include "trace/report/printer.h"

/* Prints a dispatch's grid and, if it was captured, its labels, constants and bindings. */
void print_dispatch(struct printer *printer, const struct dispatch *dispatch);

/* Prints the debug labels that were open around a captured dispatch, if any. */
void print_dispatch_labels(struct printer *printer, const struct dispatch *dispatch);

/* Prints the captured dispatches in scope. Of many, it picks those in which the findings start. */
void print_dispatches(struct printer *printer, const struct scope *scope, const finding_list *findings);

/* Writes the member "dispatch_list", with every captured dispatch in scope. */
void json_dispatches(struct json *json, const struct scope *scope);

/* Prints where the threads of an unfinished dispatch logged their last entries. */
void print_stops(struct printer *printer, struct trace *trace, const struct dispatch *dispatch);
