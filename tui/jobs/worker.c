/* Starts, cancels and collects background jobs, and keeps their results. */
#include "tui/jobs/worker.h"

#include <signal.h>

/* Below this many slots and dispatches no job takes long enough to notice, and a frame with no result would
 * only flicker. So the main thread runs them itself. */
enum { SMALL_TRACE = 1 << 17, FEW_DISPATCHES = 1 << 11 };

/* ---- One job ---- */

void free_result(const struct job_type *type, void *result)
{
    if (result && type->release)
        type->release(result);
    free(result);
}

static void destroy_job(struct background_job *job)
{
    if (!job)
        return;
    free_result(job->type, job->result);
    free((void *)job->key.filter);
    free((void *)job->key.tag);
    free((void *)job->key.settings);
    free(job);
}

/* NULL if memory runs out. */
static struct background_job *create_job(const struct job_type *type, const struct job_key *key)
{
    struct background_job *job = calloc(1, sizeof *job);
    if (!job)
        return NULL;
    job->type = type;
    job->key = (struct job_key){.side = key->side, .focus = key->focus};
    job->result = allocate(&job->task, 1, type->result_size);
    if (key->filter)
        job->key.filter = copy_string(&job->task, key->filter);
    if (key->tag)
        job->key.tag = copy_string(&job->task, key->tag);
    if (key->settings) {
        void *settings = allocate(&job->task, 1, type->settings_size);
        if (settings)
            memcpy(settings, key->settings, type->settings_size);
        job->key.settings = settings;
    }
    if (!task_running(&job->task)) {
        destroy_job(job);
        return NULL;
    }
    return job;
}

/* `job` may be NULL. */
static bool job_answers(const struct background_job *job, const struct job_type *type,
                        const struct job_key *key)
{
    if (!job || job->type != type || job->key.side != key->side)
        return false;
    if (!same_string(job->key.filter, key->filter) || !same_string(job->key.tag, key->tag))
        return false;
    return !key->settings || memcmp(job->key.settings, key->settings, type->settings_size) == 0;
}

/* ---- Kept results ---- */

/* Where the latest job of a type is kept, or NULL. */
static struct background_job **find_kept(const struct worker *worker, const struct job_type *type)
{
    for (size_t i = 0; i < worker->kept.count; i++)
        if (worker->kept.items[i]->type == type)
            return &worker->kept.items[i];
    return NULL;
}

static const struct background_job *kept_job(const struct worker *worker, const struct job_type *type)
{
    struct background_job **kept = find_kept(worker, type);
    return kept ? *kept : NULL;
}

/* Keeps a job that has ended, in place of the one before it. */
static void keep(struct worker *worker, struct background_job *job)
{
    assert(!worker->running);
    struct background_job **earlier = find_kept(worker, job->type);
    if (earlier) {
        destroy_job(*earlier);
        *earlier = job;
    } else {
        assert(worker->kept.count < worker->kept.capacity); /* start_job() made room */
        worker->kept.items[worker->kept.count++] = job;
    }
    if (job->task.failed)
        worker->failure = job->task.error;
}

const struct background_job *worker_latest(const struct worker *worker, const struct job_type *type)
{
    const struct background_job *job = kept_job(worker, type);
    return job && !job->task.failed ? job : NULL;
}

const void *worker_result(const struct worker *worker, const struct job_type *type)
{
    const struct background_job *job = worker_latest(worker, type);
    return job ? job->result : NULL;
}

const gputrace_error *worker_error(const struct worker *worker, const struct job_type *type)
{
    const struct background_job *job = kept_job(worker, type);
    return job && job->task.failed ? &job->task.error : NULL;
}

/* ---- The thread ---- */

static void run_job(const struct worker *worker, struct background_job *job)
{
    job->type->run(&job->task, worker, &job->key, job->result);
}

static void *run_in_background(void *argument)
{
    struct worker *worker = argument;
    run_job(worker, worker->running);
    worker->finished = true;
    worker->wake();
    return NULL;
}

bool start_background_thread(pthread_t *thread, void *(*run)(void *argument), void *argument)
{
    sigset_t blocked;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGABRT);

    sigset_t before;
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    bool started = pthread_create(thread, NULL, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

static bool start_thread(struct worker *worker, struct background_job *job)
{
    worker->running = job;
    worker->finished = false;
    bool started = start_background_thread(&worker->thread, run_in_background, worker);
    if (!started)
        worker->running = NULL;
    return started;
}

/* Waits for the running job to end, and returns it. */
static struct background_job *join_thread(struct worker *worker)
{
    struct background_job *job = worker->running;
    pthread_join(worker->thread, NULL);
    worker->running = NULL;
    return job;
}

static void cancel_job(struct worker *worker)
{
    if (!worker->running)
        return;
    task_cancel(&worker->running->task);
    destroy_job(join_thread(worker));
}

static bool traces_are_small(const struct worker *worker)
{
    for (size_t i = 0; i < COUNT_OF(worker->traces); i++) {
        const struct trace *trace = worker->traces[i];
        if (trace && (trace->position_count >= SMALL_TRACE || trace->dispatches.count >= FEW_DISPATCHES))
            return false;
    }
    return true;
}

static void start_job(struct worker *worker, const struct job_type *type, const struct job_key *key)
{
    cancel_job(worker);
    struct background_job *job = create_job(type, key);
    if (!job || !LIST_RESERVE(&job->task, &worker->kept, worker->kept.count + 1)) {
        destroy_job(job);
        worker->failure = (gputrace_error){.status = GPUTRACE_E_NOMEM, .message = "out of memory"};
        return;
    }
    bool is_quick = !type->ignores_traces && !type->is_always_slow && traces_are_small(worker);
    if (is_quick || !start_thread(worker, job)) {
        run_job(worker, job);
        keep(worker, job);
    }
}

/* ---- Rounds ---- */

void worker_begin_round(struct worker *worker)
{
    worker->running_is_wanted = false;
    worker->waiting = false;
    worker->failure.status = GPUTRACE_OK;
    if (worker->running && worker->finished)
        keep(worker, join_thread(worker));
}

const void *worker_ask(struct worker *worker, const struct job_type *type, const struct job_key *key)
{
    assert((key->settings != NULL) == (type->settings_size > 0));
    if (worker->waiting)
        return NULL;
    if (!job_answers(kept_job(worker, type), type, key) && !job_answers(worker->running, type, key))
        start_job(worker, type, key);

    const void *result = NULL;
    if (job_answers(kept_job(worker, type), type, key))
        result = worker_result(worker, type);
    else
        worker->running_is_wanted = true;
    worker->waiting = !result;
    return result;
}

bool worker_let_finish(struct worker *worker, const struct job_type *type)
{
    if (!worker->running || worker->running->type != type)
        return false;
    worker_ask(worker, type, &worker->running->key);
    return true;
}

void worker_end_round(struct worker *worker)
{
    if (!worker->running_is_wanted)
        cancel_job(worker);
}

/* ---- Changing what is kept ---- */

static void drop_kept(struct worker *worker, struct background_job **kept)
{
    destroy_job(*kept);
    size_t later = (size_t)(LIST_LAST(&worker->kept) - kept);
    memmove(kept, kept + 1, later * sizeof(struct background_job *));
    worker->kept.count--;
}

void worker_forget(struct worker *worker, const struct job_type *type)
{
    cancel_job(worker);
    struct background_job **kept = find_kept(worker, type);
    if (kept)
        drop_kept(worker, kept);
}

void worker_forget_traces(struct worker *worker)
{
    cancel_job(worker);
    for (size_t i = worker->kept.count; i > 0; i--)
        if (!worker->kept.items[i - 1]->type->ignores_traces)
            drop_kept(worker, &worker->kept.items[i - 1]);
}

void *worker_take(struct worker *worker, const struct job_type *type)
{
    cancel_job(worker);
    if (!worker_result(worker, type))
        return NULL;
    struct background_job **kept = find_kept(worker, type);
    void *result = (*kept)->result;
    (*kept)->result = NULL;
    drop_kept(worker, kept);
    return result;
}

void worker_give(struct worker *worker, const struct job_type *type, enum side side, void *result)
{
    cancel_job(worker);
    struct background_job *job = result ? calloc(1, sizeof *job) : NULL;
    if (!job || !LIST_RESERVE(&job->task, &worker->kept, worker->kept.count + 1)) {
        free(job);
        free_result(type, result);
        return;
    }
    job->type = type;
    job->key.side = side;
    job->result = result;
    keep(worker, job);
}

void worker_free(struct worker *worker)
{
    cancel_job(worker);
    for (size_t i = worker->kept.count; i > 0; i--)
        destroy_job(worker->kept.items[i - 1]);
    free(worker->kept.items);
}
