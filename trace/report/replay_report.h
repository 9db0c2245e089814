/* The results of a replay, which gpu/run/replay.c fills in, and what `gputrace replay` prints about them. */
#pragma once

#include "trace/analysis/summary.h"
#include "trace/recording/recording_diff.h"
#include "trace/report/printer.h"

enum replay_status { REPLAY_VERIFIED, REPLAY_FAILED, REPLAY_SKIPPED };
enum { REPLAY_STATUS_COUNT = 3 };

/* How one dispatch fared. */
struct replayed {
    const struct job *job;
    enum replay_status status;
    char *why_skipped;        /* NULL unless it was */
    char *why_failed;         /* NULL unless it failed in some other way than by a mismatch */
    double seconds;           /* on the device: the fastest of the runs after the first */
    struct mismatch mismatch; /* the replay's value comes first, and the recorded one second */
};

struct replay {
    LIST(struct replayed) dispatches;
    size_t counts[REPLAY_STATUS_COUNT]; /* of the dispatches with each status */
    char device[256];
};

void replay_results_free(struct replay *replay);

/* "1.234 ms" */
struct brief milliseconds_text(double seconds);

void print_replay(struct printer *printer, const struct replay *replay);

/* The JSON also has the findings in what the kernels logged, and whether logging changed their outputs. */
void print_replay_json(struct printer *printer, const struct replay *replay, const struct trace *trace,
                       const struct summary *summary, bool logging_changed);
