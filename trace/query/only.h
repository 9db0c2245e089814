/* Compiles the filter of --only, which a kernel applies on the device as it runs, into the words of a debug
 * buffer's header. The device can test ranges of coordinates and a short list of tags, joined by &&. */
#pragma once

#include "trace/query/filter.h"

/* Writes the filter into the header, or says which part of it the device cannot apply, and where that is.
 * With no `error_offset`, the filter is taken to be for many kernels, so it may name tags that this one
 * lacks. */
bool only_compile(struct task *task, const struct filter *filter, const struct symbols *symbols,
                  const uint32_t group_size[3], uint32_t header[GPUTRACE_HEADER_WORDS], size_t *error_offset);

/* Checks that the filter has a shape that the device can apply, before any kernel is known. */
bool only_check(struct task *task, const struct filter *filter, size_t *error_offset);

/* Whether a filter that has passed that check has any test of tags. */
bool only_tests_tags(const struct filter *filter);

/* Lets no thread log, by giving a range of threads that is empty. */
static inline void only_nothing(uint32_t header[GPUTRACE_HEADER_WORDS])
{
    header[GPUTRACE_AT_ONLY] = GPUTRACE_ONLY_THREADS;
    header[GPUTRACE_AT_THREADS] = UINT32_MAX;
    header[GPUTRACE_AT_THREADS + 1] = UINT32_MAX;
}
