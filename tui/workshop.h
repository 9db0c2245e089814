/* Makes one product at a time in the background. Before each frame, the views ask for what they need, most
 * urgent first; the first thing that is missing gets made, and work that nobody asked for is dropped. */
#pragma once

#include "tui/products.h"

#include <pthread.h>

struct workshop {
    struct stock stock;
    void (*wake)(void); /* called from the worker when it is done; NULL makes everything at once */

    struct product *in_hand;
    pthread_t thread;
    atomic_bool finished;
    bool in_hand_wanted, blocked; /* so far in this round of asking */
    gputrace_error failure;       /* of the latest product that could not be made */
};

void workshop_begin_round(struct workshop *workshop);

/* The product, if it is ready. */
const struct product *workshop_ask(struct workshop *workshop, const struct request *request);
void workshop_end_round(struct workshop *workshop);

/* Whatever was made last at a stage, though it may answer an earlier request. NULL if it failed. */
const struct product *workshop_latest(const struct workshop *workshop, enum stage stage);

void workshop_free(struct workshop *workshop);
