/* One dispatch in a command buffer. It runs once for each submission of the buffer, and each such run is an
 * execution (execution.h). It is constant once its command has been recorded. */
#pragma once

#include "gpu/capture/layer/commands/footprints.h"
#include "gpu/capture/layer/commands/snapshot.h"
#include "gpu/capture/layer/memory/timers.h"

struct dispatch_command {
    struct object object;
    struct shadow_pipeline *pipeline; /* NULL if its kernel is unknown */
    struct grid grid;
    struct text labels;      /* of its command buffer: see labels.h */
    struct text kernel_name; /* for the notes of a watch */
    struct text metadata;    /* see metadata.h */
    bool is_past_limit;      /* of the device */

    bool logs;                 /* it runs the instrumented twin of its pipeline */
    bool is_left_out;          /* by the user's choice */
    bool is_off_limits;        /* no command may be added around it */
    const char *why_untouched; /* or NULL. It is static, or lasts as long as the pipeline or the device */

    /* These are added_commands.c's. */
    struct readback *readback;            /* NULL unless it logs, takes a snapshot or is timed */
    struct log *log;                      /* NULL unless it logs */
    struct snapshot *snapshot;            /* NULL unless a recording may want it */
    struct dispatch_footprint *footprint; /* NULL unless it logs, and its watch needs a table */
    struct timer timer;
    bool may_run_twice_at_once; /* its own command buffer is for simultaneous use */
    bool was_given_up;          /* it should log, and there was no memory for that */
    uint64_t kernel_key;        /* see dispatch_choice.h */
};

/* Adds one to a command buffer, which holds the reference, and gives it the labels that are open there.
 * Returns NULL if memory is short. Needs the device's lock. */
struct dispatch_command *dispatch_command_add(struct layer_device *device, struct shadow_commands *commands,
                                              struct shadow_pipeline *pipeline, const struct grid *grid);

/* The name that a recording knows its kernel by. Needs the device's lock. */
struct brief dispatch_kernel_name(const struct dispatch_command *command);

static inline bool dispatch_takes_snapshot(const struct dispatch_command *command)
{
    return command->readback && command->snapshot && !command->snapshot->job.skipped;
}
