/* A counter under a lock, with a condition to wait on. */
#include "trace/base/turns.h"

bool turn_wait(const struct task *task, struct turns *turns, size_t part)
{
    /* The part whose turn it is never waits, so it will wake the others even if the task stops. */
    pthread_mutex_lock(&turns->lock);
    while (turns->current != part && task_running(task))
        pthread_cond_wait(&turns->passed, &turns->lock);
    pthread_mutex_unlock(&turns->lock);
    return task_running(task);
}

void turn_pass(struct turns *turns)
{
    pthread_mutex_lock(&turns->lock);
    turns->current++;
    pthread_cond_broadcast(&turns->passed);
    pthread_mutex_unlock(&turns->lock);
}

void turn_finish(struct turns *turns, size_t part)
{
    pthread_mutex_lock(&turns->lock);
    turns->is_finished[part] = true;
    while (turns->is_finished[turns->current])
        turns->current++;
    pthread_cond_broadcast(&turns->passed);
    pthread_mutex_unlock(&turns->lock);
}
