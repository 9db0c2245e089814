/* Findings. A hit is one entry that shows a failure: a failed assert, a breakpoint, a watch that fired, a NaN
 * or infinity, or a tensor element that is out of range or in conflict. A finding is all the hits of one
 * kind, tag and line. docs/analysis.md says how they are ordered. */
#pragma once

#include "trace/explain/explain.h"
#include "trace/query/select.h"

enum { FINDING_SAMPLES = 4, FINDING_HISTORY = 6 };

struct finding {
    uint64_t key; /* tells it from other findings, and breaks ties in their order */
    enum kind kind;
    char *tag;
    struct source_line source;
    const char *excess; /* the device limit that a dispatch broke, or NULL. Such a finding has no hits */
    uint64_t count;     /* of hits, the lost ones included */
    uint64_t lost;      /* hits that did not fit the buffer */
    uint64_t nan, inf;  /* hits that were kept and whose value has one */
    bool is_expected;   /* the user said so, and it does not fail a check */

    /* The first hit that was kept. If none was, `position` is NO_POSITION and `thread` may be NO_THREAD. */
    struct entry first;
    uint64_t step;                     /* debug calls that its thread had made before it */
    uint32_t history[FINDING_HISTORY]; /* positions of what its thread logged just before, oldest first */
    unsigned history_count;
    bool history_cut; /* the thread logged more before those */

    /* In a conflict over a tensor's element: the position of another thread's value for it. */
    bool has_other_entry;
    uint32_t other_entry;

    struct value samples[FINDING_SAMPLES]; /* distinct values, from the lowest threads */
    unsigned sample_count;
    affected_list affected; /* the threads that were hit */
    struct explanation explanation;
};

typedef LIST(struct finding) finding_list;

/* Whether a hit is a logged -inf, which is usually a mask or the start of a maximum. It is a finding's first
 * only if the finding has no other sort. */
bool is_logged_minus_infinity(const struct entry *entry);

/* Selections of the hits. The last two may be NULL. */
struct hit_selections {
    const uint64_t *own;          /* entries that are hits in themselves: see finding_kind() */
    const uint64_t *out_of_range; /* see tensor_mark_faults() */
    const uint64_t *conflicts;
};

/* Gathers the hits into findings, adds the hits that were dropped and the limits that were broken, and puts
 * the first finding first. It leaves the explanations empty. Free the list even on failure. */
bool collect_findings(struct task *task, const struct scope *scope, const struct hit_selections *hits,
                      finding_list *findings);
void finding_list_free(finding_list *findings);
