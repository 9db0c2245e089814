/* The jobs that compare two traces. They need the index of both. */
#pragma once

#include "trace/diff/thread_history.h"
#include "tui/jobs/trace_jobs.h"

/* Compares what the key's filter selects on each side. */
extern const struct job_type diff_job;
struct compared_traces {
    struct diff diff;
    struct matches matches[2]; /* which the diff's scopes point into */
    uint64_t selected[2];      /* how many entries those are */
};

/* A struct raster of the diff's errors. Its settings are a struct window, and it needs the diff. */
extern const struct job_type error_raster_job;

/* A thread_history. It needs the diff. */
extern const struct job_type history_job;
struct history_choice {
    uint32_t side;
    uint32_t position; /* of the thread's first entry */
};
