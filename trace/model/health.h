/* A trace's health: how much of the run it holds, what is missing, and why. */
#pragma once

#include "trace/model/coverage.h"

struct health {
    uint64_t entries;
    uint64_t dropped;        /* entries that did not fit the buffer */
    uint64_t torn;           /* slots that held no whole record */
    uint64_t outside_grid;   /* records of threads that the grid does not have */
    uint64_t unkeyed_values; /* given to dbg_stats or dbg_histogram under a tag that found no cell */
    uint64_t needed_slots;   /* the room that would have dropped nothing; 0 if unknown */
    uint64_t damaged_blocks; /* whose checksums are wrong */

    /* Where the first of those was, for the message. */
    const struct dispatch *first_damaged, *first_outside_grid;
    uint64_t first_damaged_byte;

    struct coverage coverage;

    bool complete; /* no entry is missing, and each watch was applied to each dispatch that was chosen */
    bool checked_nothing; /* no debug call ran, and there was no watch or other check */
    bool trouble;         /* the file is damaged or the options are wrong, which is worse than incomplete */
};

/* Surveys the whole trace, and adds up what is there and what is not. */
bool trace_health(struct task *task, struct trace *trace, struct health *health);

/* Calls `say` with a sentence for each reason why the trace is incomplete. */
void health_explain(const struct trace *trace, const struct health *health,
                    void (*say)(void *context, const char *sentence), void *context);

/* Why a complete trace has no entries, statistics or histograms, as far as that can be known. NULL if it has
 * some, or is incomplete. */
const char *why_empty(const struct trace *trace, const struct health *health);

/* Whether something was checked, and all that was not is what the user chose to leave out. */
bool health_passes_strict_check(const struct health *health);

/* Whether "no findings" needs no reservation. */
bool health_is_all_clear(const struct health *health);

/* The verdict on a trace that has no findings: "no findings", and then any reservation. */
struct brief verdict_without_findings(const struct health *health);
