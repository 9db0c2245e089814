/* The variables that a thread can see at a step, with their values once that step has executed. */
#pragma once

#include "trace/steps/writers.h"

struct local {
    const char *name;
    uint32_t variable; /* NO_INDEX if the compiler keeps it in results, which then have its name */
    uint32_t function; /* of those */
    uint32_t type;
    bool is_shared;
};

typedef LIST(struct local) local_list;

/* Replaces the list with those in scope that have been assigned, and then all of shared memory. */
bool list_locals(struct task *task, struct step step, local_list *locals);

/* The thread's last assignment to a local up to and including a step, and its last before one. */
struct step last_assignment(const struct local *local, struct step step);
struct step assignment_before(const struct local *local, struct step step);

/* The next assignment, in either direction, that gives it another value than it had. */
struct step next_change(const struct local *local, struct step step, bool forward);

/* What one scalar of a local holds at a step: `store` has the value. */
struct writer local_writer(const struct local *local, struct step step, uint32_t component);

/* Which scalar of the whole local an assignment to it starts at. */
uint32_t assigned_component(const struct local *local, struct step assignment);
