/* The data of a page: one JSON object with all that the page shows. The caller frees it, even on failure. */
#pragma once

#include "trace/diff/diff.h"
#include "trace/dispatches/recorded_outputs.h"

/* The arguments are those of write_page() and write_recording_page(). */
struct text make_page_data(struct task *task, const struct scope *scopes, const struct diff *diff);
struct text make_recording_page_data(struct task *task, const struct recording *recording,
                                     const struct dispatch_list *list, const struct first_nan *first_nan);
