/* A kernel with one bug and its correct twin, both from one source, run under the watches. */
#pragma once

#include "tests/support/kernel.h"

/* In the source, the macro BUG is 1 or 0, and BAD(a, b) is `a` with the bug and `b` without. `t` is the
 * thread's x, and `l` its local index. The buffers u[] and v[] hold 1,024 uints and floats, all 0, and `zero`
 * and `one` are uints that no compiler knows. */
struct twins {
    const char *extensions;   /* without GL_, and with spaces between; may be NULL */
    const char *declarations; /* may be NULL */
    const char *body;         /* the line of the bug ends in the comment "// here" */
    const char *options;      /* for `run`, besides --watch-all; may be NULL */
    unsigned groups;          /* of 64 threads; 0 for one */

    /* Of the first finding. With no kind, there is only the correct twin. */
    const char *kind;
    const char *message; /* a part of it */
    const char *members; /* further checks, as expect_members() takes them; may be NULL */
};

/* The correct twin must have no finding, nothing unchecked, and the same output as with no watch. Returns the
 * report of `check` on that one. */
cJSON *expect_twins(struct twins twins);

#define TWINS(...) expect_twins((struct twins){__VA_ARGS__})
