/* The part of a trace session that the stepper and the chain of causes share. stepping.h works on it. */
#pragma once

#include "tui/jobs/step_jobs.h"

struct stepping {
    const struct demo *demo; /* that the traces are of, or NULL */
    struct steps_choice choice;
    uint64_t thread;     /* to start in */
    uint32_t entry;      /* the position of the entry to start at, or NO_POSITION */
    bool is_asked_for;   /* there is a choice */
    bool is_handed_over; /* one of the two views is opening the other, which then does not start from the
                            focus */

    /* The rest point into the job's result that has this serial, and mean nothing with any other. */
    unsigned serial;
    struct step at;            /* where the stepper is */
    struct thread_steps *good; /* shown beside it, or NULL */
    struct value_ref question; /* what the chain is to explain; may be none */
    unsigned questions;        /* how many there have been */
};
