/* What `gputrace tensor` prints, and what a summary says of tensors. */
#pragma once

#include "trace/analysis/summary.h"
#include "trace/report/printer.h"
#include "trace/tensor/slice.h"

/* Prints a line for each tensor, with its shape and how much of it is unwritten. */
void print_tensor_summaries(struct printer *printer, const struct summary *summary);

/* Writes a tensor's name, axes and counts as members of the object that is open. */
void json_tensor_shape(struct json *json, const char *name, const struct tensor_shape *shape);

/* The slice must have at most two free axes. */
void print_tensor(struct printer *printer, const struct tensor *tensor, const struct slice *slice);

/* The slice may have any number of free axes. */
void print_tensor_json(struct printer *printer, const struct tensor *tensor, const struct slice *slice);
