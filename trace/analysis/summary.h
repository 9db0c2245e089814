/* The summary of a trace: how complete it is, its tags and tensors, and what went wrong first. */
#pragma once

#include "trace/analysis/findings.h"
#include "trace/analysis/tags.h"
#include "trace/model/health.h"
#include "trace/tensor/tensor.h"

struct tensor_summary {
    const char *name;             /* borrowed from the summary's tag */
    struct tensor_shape last;     /* in the last dispatch that has it */
    struct tensor_shape overflow; /* in the last dispatch in which an axis overflowed, or else all zeros */
    bool counted;                 /* `last.written` is known, since the tensor was small enough to fill */
};

struct summary {
    struct health health;     /* of the whole trace */
    unchecked_list unchecked; /* likewise */
    uint64_t entries;         /* in scope */
    tag_list tags;
    LIST(struct tensor_summary) tensors;
    finding_list findings; /* the one that happened first is first */

    /* The selections of struct hit_selections. The last two are NULL if there are no tensors. */
    uint64_t *hits;
    uint64_t *out_of_range, *conflicts;
};

/* The summary points into the trace. Free it even on failure. */
bool summarise(struct task *task, const struct scope *scope, struct summary *summary);

/* The same without the search for the findings' patterns, which is the slow part. */
bool summarise_unexplained(struct task *task, const struct scope *scope, struct summary *summary);
void summary_free(struct summary *summary);

/* The verdict of `gputrace check`. Expected findings come last, so the first settles it. */
static inline bool summary_is_clean(const struct summary *summary)
{
    const finding_list *findings = &summary->findings;
    return summary->health.complete && (findings->count == 0 || findings->items[0].is_expected);
}
