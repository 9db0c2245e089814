/* Comparing what two runs of a job left in its resources. */
#pragma once

#include "trace/diff/tolerance.h"
#include "trace/format/binary/npy.h"
#include "trace/recording/job.h"

/* The outcome of one comparison or several. Start with all zeros. */
struct mismatch {
    uint64_t compared, differing; /* counts of elements */
    uint64_t unequal;             /* those whose bits differ, within the tolerance or not */
    struct error largest;         /* whether it is within the tolerance or not */

    /* The first element that differs. */
    struct resource resource;
    uint64_t element;
    struct tensor_index index;
    struct scalar values[2];
    bool ignored_tolerance; /* since its type is unknown */

    /* The element whose values are furthest apart. Two NaNs, or two zeros, are not apart. */
    struct {
        const struct resource *resource; /* NULL if there is none */
        uint64_t element;
        struct scalar values[2];
        double error;
    } worst;
};

/* The bytes are those of the resource, not of its whole region. */
struct comparison {
    const uint8_t *bytes[2]; /* the tolerance is relative to the second */

    /* What each run started from, or NULL. If given, an element that neither run changed does not count. */
    const uint8_t *initial[2];

    /* NULL or all zeros asks for equal bits. A tolerance applies only where the type is known. */
    const struct tolerance *tolerance;
    enum moment moment; /* whether the bytes are what the kernel loads, or what it stores */
    bool skip_poison;   /* an element that is poison in the first does not count */
};

/* A resource's layout, with the type that the kernel casts it to. Its elements are compared as those. */
struct array held_layout(const struct job *job, const struct resource *resource, enum moment moment);

/* Whether a tolerance applies to a resource. A buffer of integers may well hold the bits of floats, so it
 * does only if the user or the kernel's own code says what they are. */
bool has_known_type(const struct job *job, const struct resource *resource, enum moment moment);

/* Adds the outcome to `mismatch`. */
void compare_resource(const struct job *job, const struct resource *resource,
                      const struct comparison *comparison, struct mismatch *mismatch);

/* Compares all that two runs of a job could write. Each has a result for each region, or NULL. `how` has all
 * but the bytes. */
struct mismatch compare_runs(const struct job *job, uint8_t *const *a, uint8_t *const *b,
                             struct comparison how);

/* Checks the results of a run against those of the loaded job. There is a result for each region, or NULL for
 * one that the run could not write. */
void verify_results(const struct job *job, uint8_t *const *results, const struct tolerance *tolerance,
                    struct mismatch *mismatch);

/* Whether an element of a resource of `range` bytes still holds POISON_WORD's pattern. */
bool element_is_poison(const uint8_t *bytes, uint64_t range, size_t element_size, uint64_t element);
