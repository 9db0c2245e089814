/* Copies the parts that several results share into their public form. What they point to belongs to the
 * result. Those that return a pointer return NULL on failure. */
#pragma once

#include "trace/api/result.h"
#include "trace/explain/explain.h"

/* A coordinate of a thread, which may be NO_THREAD, or GPUTRACE_UNKNOWN if the trace does not record it. */
uint64_t publish_coordinate(const struct geometry *geometry, uint64_t thread, enum coordinate coordinate);

/* Copies and frees a text that has been built. */
const char *publish_text(struct result_builder *builder, struct text *text);

gputrace_scalar publish_scalar(struct result_builder *builder, struct scalar scalar);
const gputrace_entry *publish_entry(struct result_builder *builder, const struct entry *entry);
const gputrace_explanation *publish_explanation(struct result_builder *builder,
                                                const struct explanation *explanation,
                                                const affected_list *affected);
