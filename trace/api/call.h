/* What every public call does at its start and end: it takes a task, switches to the C locale so that numbers
 * are read and printed alike in every program, and checks the caller's arguments.
 *
 * A check that fails stops the task, and later checks then do nothing. So a call lists its checks one after
 * another, and asks once whether the task is still running. */
#pragma once

#include "trace/base/file_watch.h"
#include "trace/base/text.h"

struct call {
    struct task task; /* first, so that a call's task leads back to the call */
    locale_t callers_locale;
    const struct file_watch *files[2]; /* whose writers wait for the call to end */
};

/* Returns the call's task. Every call that is begun must be ended. */
struct task *call_begin(struct call *call);
gputrace_status call_end(struct call *call, gputrace_error *error);

/* Fails if a mapped file has been rewritten, and otherwise keeps it as it is until the call ends. `task` must
 * be a call's. */
bool call_hold_file(struct task *task, const struct file_watch *file, const char *name);

/* Fails the task because the argument of that name is NULL. */
void fail_null_argument(struct task *task, const char *name);

/* Fails the task if the argument is NULL. */
#define REQUIRE(task, argument) ((argument) ? (void)0 : fail_null_argument(task, #argument))

/* The same for an argument through which the call answers. It also zeroes the answer, in case of failure. */
#define REQUIRE_OUTPUT(task, argument)                                                                       \
    ((argument) ? (void)memset(argument, 0, sizeof *(argument)) : fail_null_argument(task, #argument))

/* Copies the caller's options, which may be NULL or from another release, into this release's struct of
 * `size` bytes. Fields that the caller does not have are zero. Fails if it set one that we do not have. */
void read_options(struct task *task, const void *given, void *options, size_t size);

/* Padding at the end of an options struct would hold any bytes, which a later release would take for its new
 * field. */
#define ASSERT_NO_TAIL_PADDING(type, last_field)                                                             \
    _Static_assert(offsetof(type, last_field) + sizeof((type){0}.last_field) == sizeof(type),                \
                   #type " must end with " #last_field)
