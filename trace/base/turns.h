/* Workers that prepare numbered parts at once take turns, in the parts' order, to do what must be done in
 * order, such as writing. */
#pragma once

#include "trace/base/task.h"

#include <pthread.h>

struct turns {
    pthread_mutex_t lock;
    pthread_cond_t passed;
    size_t current;
    bool *is_finished; /* by part, and one more; only turn_finish() needs it */
};

#define TURNS_INITIALISER                                                                                    \
    {                                                                                                        \
        .lock = PTHREAD_MUTEX_INITIALIZER, .passed = PTHREAD_COND_INITIALIZER                                \
    }

/* Waits until all earlier parts have passed the turn. Returns false if the task has stopped. */
bool turn_wait(const struct task *task, struct turns *turns, size_t part);

/* Every part that was begun must call it, even if the task has stopped. */
void turn_pass(struct turns *turns);

/* In place of turn_pass(), for parts that seldom need their turn: it does not wait for it. */
void turn_finish(struct turns *turns, size_t part);
