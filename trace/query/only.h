/* --only: the filters that a kernel can apply on the device. */
#pragma once

#include "trace/query/filter.h"

/* Writes the filter into a debug buffer's header, or says which part of it the device cannot apply. */
bool only_compile(struct task *task, const struct filter *filter, const struct symbols *symbols,
                  const uint32_t group_size[3], uint32_t header[GPUTRACE_HEADER_WORDS], size_t *error_offset);
