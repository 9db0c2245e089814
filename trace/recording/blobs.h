/* A recording's blobs: SPIR-V and the contents of memory. Each is a compressed file named after the hash of
 * its bytes, so that what several jobs share is stored once. `folder` is the recording's. */
#pragma once

#include "trace/base/map.h"
#include "trace/recording/job.h"

#define BLOB_FOLDER "blobs"

/* Makes the folder of blobs, or removes the blobs that an earlier recording left in it. */
bool blobs_reset(struct task *task, const char *folder);

/* Loads a blob of `size` bytes and checks its hash, unless it is loaded already or there is none. */
bool blob_load(struct task *task, const char *folder, uint64_t size, struct blob *blob);

/* Loads all of a job's blobs. Unload it even on failure. */
bool job_load(struct task *task, const char *folder, struct job *job);
void job_unload(struct job *job);

/* Hashes a blob's bytes. Bytes that several jobs share need it only once. */
void blob_set_hash(struct blob *blob, uint64_t size);

/* Writes those of a job's blobs that have bytes, unless the folder has them. It hashes any that has no hash,
 * so whoever changes a blob's bytes must clear its hash. */
bool job_store(struct task *task, const char *folder, struct job *job);

/* Returns the size of the files of a job's blobs, leaving out those in `seen`, to which it adds the rest. */
uint64_t job_bytes_on_disk(struct task *task, const char *folder, const struct job *job, struct map *seen);
