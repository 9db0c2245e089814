/* Writing a recording's manifest. Each step replaces the file whole, so that it is valid at every moment.
 * Writers must take turns. `folder` is the recording's. */
#pragma once

#include "trace/base/json.h"
#include "trace/recording/manifest.h"

/* Writes a manifest with no jobs. */
bool manifest_create(struct task *task, const char *folder);

/* Adds a job to a text of jobs, on a line of its own. Call job_store() first, which hashes its blobs. */
void job_write_json(struct json *json, const struct job *job);

/* Adds the jobs that job_write_json() wrote. */
bool recording_append(struct task *task, const char *folder, const struct json *jobs);

/* Ends the manifest, after which it takes no more jobs. `incomplete` may be NULL. */
bool recording_finish(struct task *task, const char *folder, uint32_t dispatches_seen,
                      const char *incomplete);
