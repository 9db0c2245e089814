/* Saving the view on show as CSV, or its tag as a .npy. That is a background job, which any key cancels. */
#pragma once

#include "trace/report/records.h"
#include "tui/app/trace_session.h"

/* The index must be ready. */
void ask_where_to_save(struct trace_session *session);

/* Call it last in a round of asking. */
void continue_saving(struct trace_session *session);

/* Returns whether there was any. */
bool cancel_saving(struct trace_session *session);

/* ---- For the `write_csv` of views ---- */

/* The selected entries, as `gputrace dump` gives them. The second takes only those of the tag in focus. */
void write_selected_entries(const struct view *view, struct printer *printer);
void write_entries_of_tag(const struct view *view, struct printer *printer);

/* Starts a CSV with these headings, which end in NULL. */
struct records begin_csv(struct printer *printer, const char *const *headings);

/* A number with all its digits. One of TYPE_NONE is left empty. */
void record_scalar(struct records *records, struct scalar scalar);
void record_double(struct records *records, double x);
