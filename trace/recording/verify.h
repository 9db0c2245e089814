/* Comparing what two runs left in a binding, and two recordings with each other. */
#pragma once

#include "trace/diff/tolerance.h"
#include "trace/format/binary/npy.h"
#include "trace/recording/recording.h"

struct mismatch {
    uint64_t compared, differing;
    struct error largest; /* within the tolerance or not */

    /* The first that differs. */
    struct resource resource;
    uint64_t element;
    struct tensor_index index;
    struct scalar values[2];
};

struct comparison {
    const uint8_t *bytes[2]; /* the tolerance is relative to the second */
    /* Optional: an element that neither run changed from these does not count. */
    const uint8_t *untouched[2];
    /* NULL or all zeros for equal bits. It applies only where the type is known. */
    const struct tolerance *tolerance;
    bool skip_poison; /* in the first */
};

/* Adds to `mismatch`. The bytes are those of the resource, not of its region. */
void compare_resource(const struct job *job, const struct resource *resource,
                      const struct comparison *comparison, struct mismatch *mismatch);
bool element_is_poison(const uint8_t *bytes, uint64_t range, size_t element_size, uint64_t element);

static inline struct scalar element_of(const uint8_t *bytes, enum type type, uint64_t n)
{
    struct scalar scalar = {0, type};
    memcpy(&scalar.bits, bytes + n * element_size(type), element_size(type));
    return scalar;
}

/* Checks results, one for each region or NULL if it was not written, against those of the loaded job. */
void verify_results(const struct job *job, uint8_t *const *results, const struct tolerance *tolerance,
                    struct mismatch *mismatch);

enum verdict_on_pair { PAIR_EQUAL, PAIR_OUTPUTS_DIFFER, PAIR_INPUTS_DIFFER, PAIR_UNMATCHED };

struct job_pair {
    const struct job *of[2]; /* either may be NULL */
    enum verdict_on_pair verdict;
    const char *unlike;       /* what differs, if that is not memory */
    struct mismatch mismatch; /* of the inputs, if they differ */
};

struct recording_diff {
    const struct recording *of[2];
    LIST(struct job_pair) pairs;
    const struct job_pair *culprit; /* the first whose inputs agree and whose outputs differ, or NULL */
    size_t counts[PAIR_UNMATCHED + 1];
    bool equal, complete;
};

/* Free `pairs` even on failure. */
bool diff_recordings(struct task *task, struct recording recordings[2], const struct tolerance *tolerance,
                     struct recording_diff *diff);
