#include "tui/workshop.h"

#include <signal.h>

/* Below this many slots nothing takes long enough to notice, and a frame with no result would only flicker.
 */
enum { SMALL_TRACE = 1 << 17 };

static void *work(void *argument)
{
    struct workshop *workshop = argument;
    product_make(&workshop->stock, workshop->in_hand);
    workshop->finished = true;
    workshop->wake();
    return NULL;
}

static void shelve(struct workshop *workshop, struct product *product)
{
    struct product **shelf = &workshop->stock.products[product->request.stage];
    if (product->task.failed)
        workshop->failure = product->task.error;
    product_free(*shelf);
    *shelf = product;
}

static void abandon(struct workshop *workshop)
{
    if (!workshop->in_hand)
        return;
    task_cancel(&workshop->in_hand->task);
    pthread_join(workshop->thread, NULL);
    product_free(workshop->in_hand);
    workshop->in_hand = NULL;
}

/* The terminal's signals are for the main thread; a fault is for whichever thread caused it. */
static bool start_worker(struct workshop *workshop)
{
    sigset_t blocked, before;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGABRT);
    workshop->finished = false;
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    bool started = pthread_create(&workshop->thread, NULL, work, workshop) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

static void start(struct workshop *workshop, const struct request *request)
{
    struct trace *const *traces = workshop->stock.traces;
    bool small = traces[SIDE_B]->position_count < SMALL_TRACE &&
                 (!traces[SIDE_A] || traces[SIDE_A]->position_count < SMALL_TRACE);
    struct product *product = workshop->in_hand = product_order(request);
    if (!product) {
        workshop->failure = (gputrace_error){GPUTRACE_E_NOMEM, "out of memory"};
    } else if (small || !workshop->wake || !start_worker(workshop)) {
        workshop->in_hand = NULL;
        product_make(&workshop->stock, product);
        shelve(workshop, product);
    }
}

void workshop_begin_round(struct workshop *workshop)
{
    if (workshop->in_hand && workshop->finished) {
        pthread_join(workshop->thread, NULL);
        shelve(workshop, workshop->in_hand);
        workshop->in_hand = NULL;
    }
    workshop->in_hand_wanted = workshop->blocked = false;
}

static bool is_shelved(const struct workshop *workshop, const struct request *request)
{
    const struct product *product = workshop->stock.products[request->stage];
    return product && (requests_equal(&product->request, request) ||
                       (product->task.error.status == GPUTRACE_E_NOMEM && request->stage <= STAGE_TRACE_B));
}

const struct product *workshop_ask(struct workshop *workshop, const struct request *request)
{
    if (workshop->blocked)
        return NULL;
    if (!is_shelved(workshop, request) &&
        !(workshop->in_hand && requests_equal(&workshop->in_hand->request, request))) {
        abandon(workshop);
        start(workshop, request);
    }
    const struct product *product =
        is_shelved(workshop, request) ? workshop_latest(workshop, request->stage) : NULL;
    workshop->in_hand_wanted |= !is_shelved(workshop, request);
    workshop->blocked = !product;
    return product;
}

void workshop_end_round(struct workshop *workshop)
{
    if (!workshop->in_hand_wanted)
        abandon(workshop);
}

const struct product *workshop_latest(const struct workshop *workshop, enum stage stage)
{
    const struct product *product = workshop->stock.products[stage];
    return product && !product->task.failed ? product : NULL;
}

void workshop_free(struct workshop *workshop)
{
    abandon(workshop);
    for (size_t stage = STAGE_COUNT; stage-- > 0;)
        product_free(workshop->stock.products[stage]);
}
