/* Why a trace is incomplete or empty, as the reports of `summary` and `diff` say it. */
#pragma once

#include "trace/model/health.h"
#include "trace/report/printer.h"

/* Prints a line for each reason, starting with `prefix`. */
void print_health(struct printer *printer, const char *prefix, const struct trace *trace,
                  const struct health *health);

/* Writes the same reasons, and the trace's own notes, as an array of strings. */
void json_notes(struct json *json, const char *key, const struct trace *trace, const struct health *health);
