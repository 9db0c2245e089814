/* Which value a question is about. Each of these gives none if there is no such value. */
#pragma once

#include "trace/model/entry.h"
#include "trace/steps/values.h"

/* Of a step's scalars, the first that is not finite, or that differs from a good thread's; or else the first.
 */
struct value_ref notable_scalar(struct step step, struct thread_steps *good);

/* A thread's last value on a line: what it assigned there or, failing that, anything. `file` is the end of a
 * file's name, and `name` that of a variable or of a part of one. Either may be NULL. */
struct step last_value_on_line(struct thread_steps *thread, const char *file, uint32_t line, const char *name,
                               uint32_t *component);

/* Its last store to a buffer or an image. */
struct step last_output(struct thread_steps *thread);

/* Replaces the hit of a finding, unless its own thread has steps, with that in the lowest thread that has.
 * `hits` is a summary's. `dispatch` and `thread` narrow the search, unless they are NULL and NO_THREAD.
 * Returns false if there is none. */
bool find_recorded_hit(const struct trace *trace, const uint64_t *hits, const struct dispatch *dispatch,
                       uint64_t thread, struct entry *hit);

/* The value that an entry logged, or that its finding is about. */
struct value_ref value_of_entry(struct steps *steps, const struct entry *entry);

/* The earliest NaN or overflow of any recorded thread. */
struct value_ref first_non_finite(struct steps *steps);
