/* Reads a feed again and indexes it, in the background, while the trace before it stays on show. */
#pragma once

#include "trace/recording/recording.h"
#include "tui/jobs/trace_jobs.h"
#include "tui/live/feed.h"

extern const struct job_type load_job;

struct load_request {
    const struct feed *feed;  /* it must not be pinned again while the job runs */
    uint64_t reads_recording; /* its list of dispatches too; not a bool, which would leave padding */
};

/* Whoever takes a part sets it to NULL. */
struct loaded {
    struct trace *trace;
    struct indexed_trace *indexed; /* NULL if it was not asked for */
    struct recording *recording;   /* likewise */
};

/* Does the job's work, but for the index. Where a recording has no binding chosen, the trace is a blank one.
 */
bool load_feed(struct task *task, const struct load_request *request, struct loaded *loaded);

/* Adds the index. */
bool index_loaded(struct task *task, struct loaded *loaded);
void loaded_free(struct loaded *loaded);

#define BLANK_FORMAT "nothing"

/* A trace with nothing in it, which stands in for one that has not been read. */
struct trace *blank_trace(struct task *task, const char *name);

static inline bool trace_is_blank(const struct trace *trace)
{
    return strcmp(trace->format, BLANK_FORMAT) == 0;
}
