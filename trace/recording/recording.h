/* A folder of recorded dispatches: see docs/format.md. */
#pragma once

#include "trace/base/json.h"
#include "trace/base/path.h"
#include "trace/recording/job.h"

#define MANIFEST_NAME   "manifest.json"
#define MANIFEST_FORMAT "gputrace recording"
enum { RECORDING_VERSION = 1 };

struct recording {
    const char *folder;
    LIST(struct job) jobs; /* by number */
    char *incomplete;      /* why there might have been more, or NULL */
    uint32_t dispatches_seen;
};

/* ---- manifest_read.c. Free the recording even on failure. ---- */

bool recording_open(struct task *task, const char *folder, struct recording *recording);
bool manifest_parse(struct task *task, const char *text, struct recording *recording);
void recording_free(struct recording *recording);
/* Fails with a list of those that there are. ANY_JOB gives the only one. A job that was skipped is refused.
 */
#define ANY_JOB UINT64_MAX
struct job *recording_job(struct task *task, const struct recording *recording, uint64_t number);

/* ---- blobs.c. Unload a job even on failure. ---- */

bool blob_load(struct task *task, const char *folder, uint64_t size, struct blob *blob);
bool job_load(struct task *task, const char *folder, struct job *job);
void job_unload(struct job *job);
/* Hashes the blobs that have bytes, and writes those that the folder lacks. */
bool job_store(struct task *task, const char *folder, struct job *job);
/* Of those that the job refers to and that are not yet in `seen`. */
struct map;
uint64_t job_bytes_on_disk(struct task *task, const char *folder, const struct job *job, struct map *seen);

/* ---- manifest_write.c. Each step replaces the manifest whole. Writers must take turns. ---- */

/* The folder must be missing, empty or a recording. */
bool recording_check_folder(struct task *task, const char *folder);
bool recording_create(struct task *task, const char *folder);
void job_write_json(struct json *json, const struct job *job);
/* `jobs` is what job_write_json() wrote, after job_store(). */
bool recording_append(struct task *task, const char *folder, const struct json *jobs);
/* `incomplete` may be NULL. */
bool recording_finish(struct task *task, const char *folder, uint32_t dispatches_seen,
                      const char *incomplete);
