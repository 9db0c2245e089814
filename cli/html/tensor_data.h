/* Which tensors a page holds, and how much of each. */
#pragma once

#include "trace/analysis/tags.h"
#include "trace/base/json.h"

/* Writes the member "tensors", with as many of the tags as fit in `budget` elements, and notes the rest in
 * `omissions`. */
void add_tensors(struct task *task, const struct scope *scope, const tag_list *tags, uint64_t budget,
                 struct json *json, struct text *omissions);
