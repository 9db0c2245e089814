/* What a recording's manifest holds. docs/format.md describes the file. */
#pragma once

#include "trace/recording/job.h"

#define MANIFEST_NAME   "manifest.json"
#define JOURNAL_NAME    "dispatches.jsonl" /* has the jobs until the recording is finished */
#define MANIFEST_FORMAT "gputrace recording"
enum { RECORDING_VERSION = 1 };

struct recording {
    const char *folder;       /* borrowed */
    LIST(struct job) jobs;    /* sorted by number */
    uint32_t dispatches_seen; /* how many the program submitted, recorded or not */
    bool is_finished;         /* the manifest has all the jobs */
    char *incomplete;         /* why there might have been more, or NULL */
};

/* How many dispatches the program is known to have had. A recording that was cut short has no count. */
static inline size_t program_dispatches(const struct recording *recording)
{
    return MAX(recording->dispatches_seen, recording->jobs.count);
}
