/* What `gputrace dump --pivot` prints: a row for each thread and iteration, and a column for each tag. */
#pragma once

#include "trace/query/index.h"
#include "trace/query/select.h"
#include "trace/report/records.h"

/* The index must hold every entry of the threads that have any in scope. */
void print_pivot(struct printer *printer, const struct scope *scope, const struct index *index,
                 enum dump_format format);
