/* The jobs behind the list of dispatches. */
#pragma once

#include "trace/dispatches/recorded_outputs.h"
#include "tui/jobs/trace_jobs.h"

/* What the first three make. */
struct listed_program {
    struct dispatch_list list;
    struct first_nan first_nan; /* from recorded_outputs_job */
};

/* Of the key's side. It needs the index. */
extern const struct job_type traced_list_job;

/* Of a recording. The first is quick; the second reads every output, for its statistics. */
extern const struct job_type recorded_list_job, recorded_outputs_job;
struct recording_choice {
    const struct recording *recording;
};

enum dispatch_order { BY_NUMBER, BY_KERNEL, BY_LABEL, BY_GRID, BY_TIME, BY_FINDINGS, DISPATCH_ORDERS };

/* An ordered_dispatches: the items of a list whose kernel or labels hold the key's tag, if it has one, in
 * order.
 */
extern const struct job_type dispatch_order_job;
struct dispatch_ordering {
    const struct dispatch_list *list;
    uint32_t order;      /* an enum dispatch_order */
    uint32_t descending; /* not a bool, which would leave padding */
};
typedef LIST(const struct listed_dispatch *) ordered_dispatches;

/* Those of a trace's dispatch, or the outputs of a recorded one that hold a NaN or an infinity. */
size_t count_problems(const struct listed_dispatch *item);
