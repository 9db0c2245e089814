/* Two bugs leave a set that no one pattern fits. This covers it with several, each of which selects only
 * members. */
#pragma once

#include "trace/explain/pattern.h"
#include "trace/explain/thread_set.h"

enum { MAX_COVER_PARTS = 4 };

struct cover {
    struct cover_part {
        struct pattern pattern; /* it has no terms if the part is a single member that no pattern holds */
        uint64_t count;         /* of members that no earlier part has */
        uint64_t first;         /* the lowest of those or, in the first part, the seed */
    } parts[MAX_COVER_PARTS];
    size_t count;
};

/* The first part holds `seed`, which must be a member. There are no parts if no pattern is worth showing.
 * `allowed` is the set, or a larger one whose other threads count neither way. */
bool find_cover_of(struct task *task, const struct space *space, const struct thread_set *set,
                   const struct thread_set *allowed, uint64_t seed, struct cover *cover);
