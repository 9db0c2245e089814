/* A recording is a folder with a manifest that lists jobs, and the blobs that they refer to: see
 * docs/format.md. This opens and makes such folders. It includes the headers of the manifest and the blobs,
 * since whoever has a recording works with those. */
#pragma once

#include "trace/base/path.h"
#include "trace/recording/blobs.h"
#include "trace/recording/manifest_read.h"
#include "trace/recording/manifest_write.h"

/* Reads the manifest, but loads no blob. `folder` must outlive the recording. Free it even on failure. */
bool recording_open(struct task *task, const char *folder, struct recording *recording);
void recording_free(struct recording *recording);

/* As the number of a job, it stands for the only one. */
#define ANY_JOB UINT64_MAX

/* Finds a job by its number, or fails with a list of those that there are. It refuses one that was skipped.
 */
struct job *recording_job(struct task *task, const struct recording *recording, uint64_t number);

/* Whether the folder is a recording. One with a damaged manifest counts, so that it can be replaced. */
bool has_our_manifest(const char *folder);

/* Fails unless a recording could be made in the folder, which must be missing, empty or a recording. */
bool recording_check_folder(struct task *task, const char *folder);

/* Starts an empty recording, in place of any that the folder holds. */
bool recording_create(struct task *task, const char *folder);

/* Removes a recording and its folder, but no other file that lies there. */
void recording_remove(const char *folder);
