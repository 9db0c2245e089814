/* The debug-utils labels that are open in a command buffer or on a queue. They are kept as one text, from the
 * outermost in, each ended by a newline. */
#pragma once

#include "trace/base/json.h"

void labels_open(struct text *labels, const char *name);

/* Closes the innermost. There may be none, since a label can be opened in an earlier command buffer. */
void labels_close(struct text *labels);

/* Adds each as a string to the array that is open in `json`. `labels` may be NULL. */
void labels_write_json(struct json *json, const char *labels);

/* Appends them as "outer / inner". */
void labels_join(struct text *out, const char *labels);
