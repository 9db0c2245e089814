/* --only: the filters that a kernel can apply on the device. */
#pragma once

#include "trace/query/filter.h"

/* Writes the filter into a debug buffer's header, or says which part of it the device cannot apply. With no
 * `error_offset`, the filter is for many kernels, so it may name tags that this one lacks. */
bool only_compile(struct task *task, const struct filter *filter, const struct symbols *symbols,
                  const uint32_t group_size[3], uint32_t header[GPUTRACE_HEADER_WORDS], size_t *error_offset);
/* Checks only its shape. */
bool only_check(struct task *task, const struct filter *filter, size_t *error_offset);

/* A range of threads that is empty. */
static inline void only_nothing(uint32_t header[GPUTRACE_HEADER_WORDS])
{
    header[GPUTRACE_AT_ONLY] = GPUTRACE_ONLY_THREADS;
    header[GPUTRACE_AT_THREADS] = header[GPUTRACE_AT_THREADS + 1] = UINT32_MAX;
}
