/* What `summary`, `diff` and `replay` say about recordings. */
#pragma once

#include "trace/recording/verify.h"
#include "trace/report/report.h"

void print_recording(struct printer *printer, const struct recording *recording);
void print_recording_json(struct printer *printer, const struct recording *recording);
void print_recording_diff(struct printer *printer, const struct recording_diff *diff);
void print_recording_diff_json(struct printer *printer, const struct recording_diff *diff);

enum replay_status { REPLAY_VERIFIED, REPLAY_FAILED, REPLAY_SKIPPED };

struct replayed {
    const struct job *job;
    enum replay_status status;
    char *why_skipped;
    double seconds;
    struct mismatch mismatch; /* the replay's value comes first */
};

struct replay {
    LIST(struct replayed) dispatches;
    size_t counts[REPLAY_SKIPPED + 1];
    char device[256];
};

void print_replay(struct printer *printer, const struct replay *replay);
void print_replay_json(struct printer *printer, const struct replay *replay, const struct trace *trace,
                       const struct summary *summary, bool logging_changed);

/* binding 2 (out), element 37: 1.5 replayed, 2.0 recorded; 12 of 4,096 differ */
void describe_mismatch(const struct mismatch *mismatch, const char *first, const char *second,
                       struct text *out);
struct brief milliseconds_text(double seconds);
