/* Background jobs. Anything that takes a pass over a trace is a job: a key that says what is wanted, a
 * function, and a result. One runs at a time, on a thread of its own, so that keys are never kept waiting.
 *
 * Before each frame there is a round in which the views ask for what they need, most urgent first. The first
 * result that is missing gets made, and a running job that nobody asked for is cancelled. The latest result
 * of each type is kept, so asking again costs nothing.
 *
 * There is no lock. A running job may read the traces and the kept results, which the main thread changes
 * only while no job runs. The main thread reads only the key and the progress of a running job. */
#pragma once

#include "trace/diff/diff.h"

#include <pthread.h>

/* What a job is asked for. Two jobs of one type are the same if their keys are, apart from `focus`. */
struct job_key {
    enum side side;
    const char *filter; /* NULL for none */
    const char *tag;    /* likewise */

    /* A struct of the job type's own. It is compared byte for byte, so it must have no padding. */
    const void *settings;

    uint32_t focus; /* the entry near which to start; it does not change what is right */
};

struct worker;

struct job_type {
    size_t settings_size; /* 0 if the key has no settings */
    size_t result_size;

    /* Fills in a result that starts as all zeros. It may use the results that were asked for before it in the
     * round, and must give up soon after the task is cancelled. */
    void (*run)(struct task *task, const struct worker *worker, const struct job_key *key, void *result);

    /* Frees what a result holds, even one that was left half made. NULL if it holds nothing. */
    void (*release)(void *result);

    bool hides_progress; /* for what the user is not waiting for */
    bool is_always_slow; /* however small the traces are */
    bool ignores_traces; /* it works on something else, so it may be slow even if they are small */
};

struct background_job {
    const struct job_type *type;
    struct job_key key; /* with its own copies of the strings and the settings */
    struct task task;
    void *result;
};

/* Set the first three, and zero the rest. */
struct worker {
    struct trace *traces[2]; /* by side; A is NULL if there is only one */
    struct tolerance tolerance;
    void (*wake)(void); /* called on a job's thread when it has finished */

    LIST(struct background_job *) kept; /* the latest of each type, whether it failed or not */

    struct background_job *running; /* or finished, but not yet collected */
    pthread_t thread;
    atomic_bool finished;

    /* So far in this round. */
    bool running_is_wanted;
    bool waiting;           /* a result was missing, so nothing less urgent is started */
    gputrace_error failure; /* of a job that ended in this round */
};

void worker_begin_round(struct worker *worker);

/* Returns the result if it is ready, and NULL if it is still to come or has failed. */
const void *worker_ask(struct worker *worker, const struct job_type *type, const struct job_key *key);

/* Asks for the job that is running, whatever its key, if it is of this type. Returns whether it is. */
bool worker_let_finish(struct worker *worker, const struct job_type *type);

void worker_end_round(struct worker *worker);

/* The latest job of a type, which may have an earlier key. NULL if there is none, or if it failed. */
const struct background_job *worker_latest(const struct worker *worker, const struct job_type *type);

/* The result of that job, or NULL. */
const void *worker_result(const struct worker *worker, const struct job_type *type);

/* The error of the latest job of a type, or NULL if it did not fail. */
const gputrace_error *worker_error(const struct worker *worker, const struct job_type *type);

static inline bool worker_is_busy(const struct worker *worker)
{
    return worker->running != NULL;
}

/* ---- Changing what is kept. Each of these first stops any job. ---- */

/* Drops the result of a type, so that it is made again when it is next asked for. */
void worker_forget(struct worker *worker, const struct job_type *type);

/* Drops every result that is about the traces, so that those can be replaced. */
void worker_forget_traces(struct worker *worker);

/* Takes the result of a type away, for the caller to own. NULL if there is none. */
void *worker_take(struct worker *worker, const struct job_type *type);

/* Keeps a result, which may be NULL, as if a job with a key of only this side had made it. */
void worker_give(struct worker *worker, const struct job_type *type, enum side side, void *result);

/* Frees a result that was taken. It may be NULL. */
void free_result(const struct job_type *type, void *result);

/* Stops any job, and frees the results but not the traces. */
void worker_free(struct worker *worker);

/* The terminal's signals are for the main thread, so the new one gets only those of its own faults. */
bool start_background_thread(pthread_t *thread, void *(*run)(void *argument), void *argument);

/* Whether two strings of a key are equal. Either may be NULL. */
static inline bool same_string(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}
