/* The memory of a public result. The caller gets a pointer to the root struct. Hidden in front of that is a
 * list of every block that the root leads to, so one function frees a result of any type.
 *
 * After a failure these functions return NULL and the task has stopped. A result is therefore filled in
 * without testing each string, and result_finish() discards it if anything is missing. */
#pragma once

#include "trace/base/map.h"
#include "trace/base/memory.h"

/* A result that is being built. */
struct result_builder {
    struct task *task;
    struct result_header *header;
    struct map strings; /* from a string_key() to the block that holds the string */
};

/* Returns the zeroed root of a new result, or NULL. Finish the builder in either case. */
void *result_begin(struct task *task, size_t size, struct result_builder *builder);

/* Returns the root, for the caller to pass to gputrace_free(). If the task has failed, it frees everything
 * and returns NULL. */
void *result_finish(struct result_builder *builder);

/* Makes the result the owner of a block from malloc(), and returns it. On failure it frees the block. */
void *result_adopt(struct result_builder *builder, void *block);

/* A zeroed array that the result owns. */
void *result_allocate(struct result_builder *builder, size_t count, size_t size);

/* A copy that the result owns. */
void *result_copy(struct result_builder *builder, const void *bytes, size_t size);

/* The same for a string, which may be NULL. Equal strings share one copy. */
const char *result_string(struct result_builder *builder, const char *string);
