/* A program's dispatches, each with its time, its findings and what it wrote, and their totals by kernel. A
 * list is made from a trace or from a recording, and points into that. */
#pragma once

#include "trace/analysis/findings.h"
#include "trace/recording/manifest.h"

enum dispatch_status {
    DISPATCH_TRACED,
    DISPATCH_RECORDED,
    DISPATCH_UNTOUCHED,  /* its kernel could not be instrumented */
    DISPATCH_LEFT_OUT,   /* by the user's own --kernel or --dispatch */
    DISPATCH_UNFINISHED, /* it was still running when the program ended */
    DISPATCH_SKIPPED,    /* it could not be recorded */
    DISPATCH_STATUSES
};

/* As the reports spell them. */
extern const char *const dispatch_status_names[DISPATCH_STATUSES];

/* What some recorded memory holds, taken as an array of one type. */
struct contents {
    enum type type;
    enum fp8 fp8; /* as in struct array */
    uint64_t count, nan, inf;
    struct scalar min, max, mean; /* of the finite elements; TYPE_NONE if there are none */
};

static inline const char *contents_type_name(const struct contents *contents)
{
    return contents->fp8 ? fp8_names[contents->fp8] : type_infos[contents->type].name;
}

/* Memory that a recorded dispatch could write, as the dispatch left it. */
struct dispatch_output {
    const struct resource *resource;
    bool has_type; /* false if it holds several types, and so is taken as plain words or
                      bytes */
    struct contents contents;
    uint64_t new_nan;       /* elements that are NaN, and were not before the dispatch */
    uint64_t first_new_nan; /* the index of the first of those */
};

struct listed_dispatch {
    uint32_t number;
    const char *kernel;  /* may be NULL */
    LIST(char *) labels; /* outermost first */
    bool knows_groups, is_indirect, is_timed;
    uint32_t groups[3];
    double ms;
    enum dispatch_status status;
    const char *reason; /* why it is untouched or skipped, or NULL */

    /* In a trace. */
    const struct dispatch *traced;
    size_t findings;                     /* how many have a hit in this dispatch */
    const struct finding *first_finding; /* may be NULL */
    const char *past_limit; /* the limit of the device that it broke, which is one of them; or NULL */
    uint64_t unchecked;     /* instructions that a watch could not see */

    /* In a recording. The outputs come from measure_outputs(). */
    const struct job *job;
    LIST(struct dispatch_output) outputs;
};

struct kernel_total {
    const char *kernel; /* may be NULL */
    size_t dispatches;
    size_t by_status[DISPATCH_STATUSES];
    size_t with_findings, timed; /* dispatches */
    double ms;                   /* of those that are timed */
};

/* All zeros is an empty list. */
struct dispatch_list {
    LIST(struct listed_dispatch) dispatches; /* in order of number */
    LIST(struct kernel_total) kernels;       /* the slowest first, or else in the order of their first use */
    struct kernel_total all;
    size_t unfiltered; /* how many dispatches the program is known to have had, listed or not */
};

/* Which dispatches to list. A NULL filter takes them all. */
struct dispatch_filter {
    bool (*takes)(const void *context, uint32_t number, const char *kernel);
    const void *context;
};

/* `findings` are those of the whole trace. Free the list even on failure. */
bool list_traced_dispatches(struct task *task, const struct trace *trace, const finding_list *findings,
                            const struct dispatch_filter *filter, struct dispatch_list *list);

/* Reads no blob. Free the list even on failure. */
bool list_recorded_dispatches(struct task *task, const struct recording *recording,
                              const struct dispatch_filter *filter, struct dispatch_list *list);

void dispatch_list_free(struct dispatch_list *list);
