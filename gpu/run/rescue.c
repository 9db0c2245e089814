/* Hands a trace from the thread that runs kernels to one that has given up waiting. The taker keeps the lock,
 * so the run stops in rescue_withdraw() if its dispatch ends after all. */
#include "gpu/run/rescue.h"

#include "gpu/run/runner.h"

#include <unistd.h>

/* How long to wait for a run that is between two dispatches. */
enum { PATIENCE_MILLISECONDS = 1000 };

void rescue_offer(struct rescue *rescue, const struct runner *runner, struct trace *trace)
{
    if (!rescue)
        return;
    pthread_mutex_lock(&rescue->lock);
    rescue->runner = runner;
    rescue->trace = trace;
    pthread_mutex_unlock(&rescue->lock);
}

void rescue_withdraw(struct rescue *rescue)
{
    if (!rescue)
        return;
    pthread_mutex_lock(&rescue->lock);
    rescue->runner = NULL;
    pthread_mutex_unlock(&rescue->lock);
}

struct trace *rescue_take(struct rescue *rescue)
{
    pthread_mutex_lock(&rescue->lock);
    for (int waited = 0; rescue->trace && !rescue->runner && waited < PATIENCE_MILLISECONDS; waited++) {
        pthread_mutex_unlock(&rescue->lock);
        usleep(1000);
        pthread_mutex_lock(&rescue->lock);
    }

    const struct runner *runner = rescue->runner;
    if (!runner || !runner_collect_in_flight(runner, rescue->trace))
        return NULL;
    return trace_seal(runner->task, rescue->trace) ? rescue->trace : NULL;
}
