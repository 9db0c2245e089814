/* The answer to "why is this value what it is": a short chain from the effect to its causes. */
#pragma once

#include "trace/causes/trail.h"

/* An assignment or a branch, with the operation that gave its value; or else an operation alone. */
struct chain_link {
    struct trail_step step;
    struct value_ref
        source;      /* that operation, or a load with no store behind it. It may be `step.ref`, or none */
    uint32_t of;     /* the link that it explains; NO_INDEX for the first */
    uint32_t folded; /* how many more times the trail came round to it, which are left out */
};

struct chain {
    LIST(struct chain_link) links;
    bool is_whole; /* it reaches an origin */
    bool has_guesses;
    struct thread_steps *good;
};

/* `good` is a thread of the same steps in which the value is right, or NULL. Free the links even on failure.
 */
bool explain_value(struct task *task, struct value_ref start, struct thread_steps *good, struct chain *chain);

/* The first link alone, which takes no search. */
struct chain_link link_of_value(struct task *task, struct value_ref ref);
