/* How much of a run a trace holds. */
#pragma once

#include "trace/model/trace.h"

struct health {
    uint64_t entries, dropped;
    uint64_t torn;         /* slots that held no whole record */
    uint64_t stray;        /* entries of threads outside the grid */
    uint64_t unplaced;     /* values that found no statistics or histogram cell */
    uint64_t needed_slots; /* the --max-entries that would have dropped nothing; 0 if unknown */
    uint64_t damaged_blocks;
    const struct dispatch *first_damaged, *first_stray;
    uint64_t first_damaged_byte;
    bool complete;
    bool trouble; /* the file or the options are wrong, not just short */
};

bool trace_health(struct task *task, struct trace *trace, struct health *health);

/* Calls `say` with a sentence for each reason why the trace is incomplete. */
void health_explain(const struct trace *trace, const struct health *health,
                    void (*say)(void *context, const char *sentence), void *context);

/* Why a trace has no entries, statistics or histograms, as far as can be known; NULL if it has some. */
const char *why_empty(const struct trace *trace, const struct health *health);
