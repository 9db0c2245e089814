/* How the contents of a binding differ between two runs of a recorded dispatch. Replays, diffs of recordings
 * and tuning trials all report that. */
#pragma once

#include "trace/recording/recording_diff.h"
#include "trace/report/printer.h"

/* Appends "binding 2 (out), element 37: 1.5 replayed, 2.0 recorded; 12 of 4,096 differ", where `first` is
 * "replayed" and `second` is "recorded". */
void describe_mismatch(const struct mismatch *mismatch, const char *first, const char *second,
                       struct text *out);

/* Writes members of the object that is open. The first differing element's values go under the two keys. */
void json_mismatch(struct json *json, const struct mismatch *mismatch, const char *first_key,
                   const char *second_key);

/* Adds a cell for each of these headings. */
#define MISMATCH_HEADINGS "differing,max abs,max rel"
void table_add_mismatch(struct printer *printer, struct table *table, const struct mismatch *mismatch);
