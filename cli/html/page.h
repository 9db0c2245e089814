/* The HTML page that `gputrace report` writes. It is one file that needs no network: the template page.html,
 * with the style sheet, the scripts and the data put in. */
#pragma once

#include "trace/diff/diff.h"
#include "trace/dispatches/recorded_outputs.h"

/* With a diff there are two scopes. Without one, `diff` is NULL and there is one. */
bool write_page(struct task *task, const struct scope *scopes, const struct diff *diff, const char *path);

/* The list must have its outputs measured. */
bool write_recording_page(struct task *task, const struct recording *recording,
                          const struct dispatch_list *list, const struct first_nan *first_nan,
                          const char *path);
