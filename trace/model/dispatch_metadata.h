/* A dispatch's metadata: the JSON object in which the layer or the runner describes it. docs/json.md has the
 * keys. */
#pragma once

#include "trace/model/trace.h"

/* Gives a dispatch that has no metadata a copy of the text, and fills in the fields that come from it. */
bool dispatch_set_metadata(struct task *task, struct dispatch *dispatch, const char *text, size_t length);
