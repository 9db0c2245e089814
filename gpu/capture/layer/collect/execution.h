/* An execution is one submitted run of a dispatch command. It becomes one dispatch of the trace. */
#pragma once

#include "gpu/capture/layer/collect/overlaps.h"
#include "gpu/capture/layer/commands/dispatch_command.h"
#include "trace/model/trace.h"

struct execution {
    struct dispatch_command *command;
    struct readback *readback; /* the command's, unless its bytes had to be moved; NULL if it has none */
    VkQueue queue;
    char *queue_labels; /* see labels.h; may be NULL */
    uint32_t number;    /* in order of submission, among all the processes of the capture */
    bool is_chosen;     /* by the user's options, to be in the trace or the recording */
    bool was_given_up;  /* there was no memory to read it back */

    struct watched_run *run; /* NULL unless it logs and has a footprint */
    struct overlaps overlaps;

    /* These are the collector's. */
    struct execution *next;
    double next_peek; /* when to write what it has logged so far; 0 until it is first found running */
};

static inline bool execution_logs(const struct execution *execution)
{
    return execution->is_chosen && execution->readback && execution->command->log;
}

/* For an execution that is chosen. Returns NULL if it was instrumented, or had no need to be. */
const char *why_not_instrumented(const struct execution *execution);

enum execution_state { EXECUTION_DONE, EXECUTION_IN_FLIGHT };

/* What the watches have to say of an execution, beside its entries. */
struct watch_remarks {
    struct unchecked_counts unchecked;
    struct text notes; /* it is added to, a line for each */
};

/* Returns a sealed trace with this one dispatch, which may point into the log. Call it only once for an
 * execution that is done. Needs the session's lock. */
struct trace *trace_of_execution(struct task *task, const struct layer_device *device,
                                 const struct execution *execution, enum execution_state state,
                                 struct watch_remarks *remarks);
