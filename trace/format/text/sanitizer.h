/* The parser of the reports of NVIDIA's compute-sanitizer, and of cuda-memcheck before it. */
#pragma once

#include "trace/format/text/log.h"

enum report_kind {
    REPORT_NONE,
    REPORT_ACCESS,  /* of memcheck or initcheck */
    REPORT_BARRIER, /* of synccheck */
    REPORT_HAZARD,  /* of racecheck, with both threads */
    REPORT_RACE,    /* of racecheck, summed over all threads */
    REPORT_OTHER    /* a trap or the like if it names a thread, and otherwise an error on the host */
};

/* A report has several lines, so it is held until the next begins. All zeros to begin with. */
struct sanitizer {
    bool started;     /* some line was surely the tool's */
    bool has_summary; /* the last run has ended with one */
    uint64_t reports; /* since the last summary */
    uint64_t device_reports, host_errors;
    struct brief first_host_error;

    /* The report that is being held. */
    enum report_kind kind;
    uint64_t first_line;
    struct brief heading;
    struct brief memory; /* such as "global memory" */
    struct brief what;   /* the message, so far */
    struct origin origin;
    struct text function;
    struct log_entry entry;
    struct log_hazard hazard;
    unsigned sides; /* how many of a race's two accesses have been read */
};

enum line_result read_sanitizer_line(struct log *log, struct sanitizer *state, const char *line);

/* Adds the last report, and frees the state. */
void sanitizer_finish(struct log *log, struct sanitizer *state);
