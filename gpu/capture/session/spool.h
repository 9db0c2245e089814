/* The spool is a temporary folder that `gputrace capture` shares with the layer in every process under it.
 * Its heart is a small mapped file of settings and progress. Through that, they all append to one trace,
 * under a lock, and the trace is valid at every moment. */
#pragma once

#include "gpu/capture/session/roster.h"
#include "trace/base/output.h"
#include "trace/base/path.h"

#define SPOOL_VARIABLE "GPUTRACE_CAPTURE" /* names the folder */

/* The dispatches that --kernel and --dispatch choose, to be instrumented or recorded. */
struct dispatch_choice {
    char kernel[1024];    /* a regular expression for kernels' names, or "" */
    uint64_t first, last; /* numbers of dispatches, both included; 0 and UINT64_MAX for all */
};

/* How many dispatches of each kernel are recorded, unless the user chooses them. */
enum { DEFAULT_PER_KERNEL = 4 };

/* Which of those `gputrace record` keeps, and where. */
struct record_settings {
    char folder[4096];             /* "" under `capture` */
    uint64_t skip, max_per_kernel; /* counts of each kernel's dispatches; the second is 0 for no limit */
    bool on_finding;               /* only the first that has a finding is kept */
};

struct spool_state {
    /* Settings. They are complete before the spool's lock is first released. */
    char version[32]; /* a layer of another release may lay this structure out otherwise */
    char trace_path[4096];
    char only[1024]; /* a filter, or "" */
    uint64_t max_entries;
    uint32_t tag_files; /* how many: see spool_tags_path() */
    bool has_max_entries;
    unsigned watches;
    uint32_t loop_limit;
    struct dispatch_choice choice;
    bool takes_times; /* each dispatch is timed on the device */
    bool has_timeout; /* the program may be ended while a kernel hangs */
    struct record_settings recording;

    /* These are under the spool's lock. The trace is final up to `final_end`. From there to `provisional_end`
     * lie dispatches that were still running. */
    uint64_t final_end, provisional_end;
    uint32_t symbol_tables, final_dispatches;

    /* These are too. An old output is kept until the program's first dispatch: see
     * spool_replace_old_output(). Meanwhile the trace is written in the spool. */
    char old_trace[4096]; /* or "" */
    bool has_old_recording;

    /* The first thing that a layer could not do, or "". Once it is set, no more dispatches are written. */
    char error[512];

    /* What the layers have seen, in all processes. */
    _Atomic uint32_t instances, devices, logging_pipelines, untouched_pipelines, dispatches;
    _Atomic int64_t unfinished; /* dispatches with a log that were submitted and not yet written */
    _Atomic int32_t compiling;  /* calls in which the driver is compiling an instrumented kernel */
    atomic_bool has_remarks;    /* there is a note, or a dispatch past a limit */
    atomic_bool has_chosen_any, watched_in_part; /* of the dispatches that --on-finding looked at */
    atomic_bool finding_recorded, device_lost, max_entries_lowered;
    _Atomic uint32_t logs_given_up; /* dispatches that should have logged, and got no memory for it */
    atomic_bool logs_are_hidden;    /* they lie in device memory that the host cannot read during a hang */
    struct roster roster;
};

static inline bool spool_is_recording(const struct spool_state *state)
{
    return *state->recording.folder;
}

/* One process's handle on the spool. */
struct spool {
    struct spool_state *state;
    int fd;            /* of the mapped file, which is also what is locked */
    char folder[1024]; /* "" if there is none */
};

/* Makes a new spool. Remove it even on failure. */
bool spool_create(struct task *task, struct spool *spool);
void spool_remove(struct spool *spool);

/* Joins the spool that the environment names, for the rest of the process's life. */
bool spool_join(struct task *task, struct spool *spool);

/* Returns the path of the spool's copy of the nth --tags file. */
struct path spool_tags_path(const struct spool *spool, uint32_t n);

/* The lock is between processes. Threads need one of their own. */
void spool_lock(const struct spool *spool);
void spool_unlock(const struct spool *spool);

/* Puts the new trace or recording in the place of an old one, if that is yet to be done. Call it under the
 * lock. */
bool spool_replace_old_output(struct task *task, struct spool *spool);

/* What is provisional stays in the trace only until the next write. */
enum spool_write { SPOOL_FINAL, SPOOL_PROVISIONAL };

/* Takes the lock, and opens the trace for appending after its final part. End it even on failure. */
bool spool_begin(struct task *task, struct spool *spool, struct output *output);
bool spool_end(struct spool *spool, struct output *output, enum spool_write kind);

/* Appends an INFO section with one member. It takes the lock. */
bool spool_add_info(struct task *task, struct spool *spool, const char *key, const char *value);

/* Appends a kernel's own SPIR-V, unless some process has done so. It takes the lock. */
bool spool_add_module(struct task *task, struct spool *spool, const void *bytes, size_t size);
