/* What went wrong first, and the figures for each tag. */
#pragma once

#include "trace/analysis/tags.h"
#include "trace/explain/explain.h"
#include "trace/model/health.h"
#include "trace/tensor/tensor.h"

enum { FINDING_SAMPLES = 4, FINDING_HISTORY = 6 };

/* The hits of one kind, tag and line. */
struct finding {
    uint64_t key;
    enum kind kind;
    char *tag;
    struct source_line source;
    const char *excess; /* for a dispatch past a device limit, which has no hits: the limit */
    uint64_t count;     /* lost hits included */
    uint64_t lost;
    uint64_t nan, inf; /* kept hits whose value has one */

    /* The first hit that was kept. If none was, `position` is NO_POSITION and `thread` may be NO_THREAD. */
    struct entry first;
    uint64_t step;
    uint32_t history[FINDING_HISTORY]; /* positions of what its thread logged just before */
    unsigned history_count;
    bool history_cut;
    bool has_other_entry; /* in a race */
    uint32_t other_entry; /* the position of another thread's value for the same element */

    struct value samples[FINDING_SAMPLES]; /* distinct, from the lowest threads */
    unsigned sample_count;
    affected_list affected;
    struct explanation explanation;
};

typedef LIST(struct finding) finding_list;

struct tensor_summary {
    const char *name;
    struct tensor_shape last, overflow; /* the second is all zeros unless some dispatch overflowed an axis */
    bool counted;                       /* its elements, which takes cells */
};

struct summary {
    struct health health;
    uint64_t entries; /* in scope */
    tag_list tags;
    finding_list findings; /* first first */
    uint64_t *hits;        /* a selection of the entries that are findings in themselves */

    LIST(struct tensor_summary) tensors;
    uint64_t *strays, *clashes; /* see tensor_mark_faults(); NULL if there are no tensors */
};

bool summarise(struct task *task, const struct scope *scope, struct summary *summary);

void summary_free(struct summary *summary);

static inline bool summary_is_clean(const struct summary *summary)
{
    return summary->health.complete && summary->findings.count == 0;
}

/* The parts of summarise(). */
bool survey_tensors(struct task *task, const struct scope *scope, struct summary *summary);
bool explain_tensor_finding(struct task *task, const struct scope *scope, const struct summary *summary,
                            struct finding *finding);
bool collect_findings(struct task *task, const struct scope *scope, struct summary *summary);
void finding_list_free(finding_list *findings);
