/* What `gputrace capture` shares with the layer in every process under it: a small mapped file of settings
 * and progress, and the trace, to which they all append under a lock. The trace is valid at every moment. */
#pragma once

#include "trace/base/output.h"

#define SPOOL_VARIABLE "GPUTRACE_CAPTURE" /* names the folder, which holds "state" and N.tags.json */

/* Which dispatches `gputrace record` keeps, and where. */
struct record_settings {
    char folder[4096]; /* "" under `capture` */
    char kernel[1024]; /* a regular expression, or "" */
    uint64_t skip, max_per_kernel, first, last;
    bool on_finding;
};

struct spool_state {
    char version[32];
    char trace_path[4096];
    char only[1024];
    uint64_t max_entries;
    uint32_t tag_files;
    bool has_max_entries;
    unsigned watches;
    struct record_settings recording;
    atomic_bool finding_recorded;

    /* The trace is final up to `end`. From there to `snapshot_end` lie dispatches that were still running. */
    uint64_t end, snapshot_end;
    uint32_t symbol_tables;
    char error[512]; /* the first thing that the layer could not do */

    _Atomic uint32_t instances, devices, logging_pipelines, untouched_pipelines, dispatches;
    _Atomic int64_t unfinished; /* logging dispatches that were submitted and not yet written */
    atomic_bool has_remarks;    /* a note, or a dispatch past a limit */
    atomic_bool device_lost, max_entries_lowered;
};

struct spool {
    struct spool_state *state;
    int fd;
    char folder[1024];
};

/* Makes a new folder, or joins the one that the environment names. */
bool spool_create(struct task *task, struct spool *spool);
bool spool_join(struct task *task, struct spool *spool);
void spool_close(struct spool *spool);

/* The lock is between processes; threads need their own. */
void spool_lock(const struct spool *spool);
void spool_unlock(const struct spool *spool);

/* Locks, and opens the trace for appending in place of any snapshot. End it even on failure. */
bool spool_begin(struct task *task, struct spool *spool, struct output *output);
bool spool_end(struct spool *spool, struct output *output, bool is_snapshot);
/* Appends an INFO section with one member. */
bool spool_add_info(struct task *task, struct spool *spool, const char *key, const char *value);
