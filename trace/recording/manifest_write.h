/* Writing a recording's manifest. Jobs are appended to a journal, and the manifest is only ever replaced
 * whole, so the recording is valid at every moment. Writers must take turns. `folder` is the recording's. */
#pragma once

#include "trace/base/json.h"
#include "trace/recording/manifest.h"

/* Writes a manifest and a journal with no jobs. */
bool manifest_create(struct task *task, const char *folder);

/* Adds a job to a text of jobs, on a line of its own. Call job_store() first, which hashes its blobs. */
void job_write_json(struct json *json, const struct job *job);

/* Adds the jobs that job_write_json() wrote. Its cost does not depend on how many came before. */
bool recording_append(struct task *task, const char *folder, const struct json *jobs);

/* Moves the journal into the manifest, which then takes no more jobs. `incomplete` may be NULL. */
bool recording_finish(struct task *task, const char *folder, uint32_t dispatches_seen,
                      const char *incomplete);
