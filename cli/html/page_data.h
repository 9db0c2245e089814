/* The JSON that the page's scripts draw from. It is private to the page, and may change with any release. */
#pragma once

#include "trace/diff/diff.h"

/* Takes scopes and a diff as write_page() does. Free `data` even on failure. */
bool make_page_data(struct task *task, const struct scope *scopes, const struct diff *diff,
                    struct text *data);
