/* Running a kernel with --steps, and reading what `steps` and `why` say about it. */
#pragma once

#include "tests/support/kernel.h"

/* Writes k.comp, whose `source` starts on line 11, with the extensions that it needs, `float data[]` as
 * binding 0 and `t` as the thread's x. */
void write_plain_kernel(int threads, const char *source);

/* Runs one group of that into t.bin with all its steps. Element n of `data` starts as n. Returns standard
 * error. */
const char *run_stepped(int threads, const char *source, const char *options);

/* A thread's assignments to a variable, as in "a[1]=2 a[0]=5". */
const char *assignments_to(int thread, const char *variable);

/* The first link of a chain that passes all the checks, which are as for expect_members(). It must have one.
 */
const cJSON *link_with(const cJSON *why, const char *checks);

/* The last link of a chain. */
const cJSON *last_link(const cJSON *why);
