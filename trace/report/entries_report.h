/* What `gputrace dump` prints: the entries, by dispatch, thread and program order. */
#pragma once

#include "trace/query/index.h"
#include "trace/query/select.h"
#include "trace/report/records.h"

/* With `fold`, neighbouring threads that logged the same thing share a row. The index must hold every entry
 * of the threads that have any in scope, since an entry's iteration depends on those before it. */
void print_entries(struct printer *printer, const struct scope *scope, const struct index *index,
                   enum dump_format format, bool fold);
