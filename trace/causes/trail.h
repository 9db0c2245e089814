/* A trail is every step on the way from a value back to where it came from, loads and stores included. A
 * value has many causes, so each step says on what grounds it was chosen. chain.h makes a trail short enough
 * to read. */
#pragma once

#include "trace/causes/branches.h"
#include "trace/causes/causes.h"

/* A later one is weaker. */
enum grounds {
    GROUNDS_ONLY_CAUSE,
    GROUNDS_NOT_FINITE,
    GROUNDS_DIFFERS, /* from the good thread's */
    GROUNDS_HAZARD,  /* it leads to a race, to something undefined or not finite, or to a store that was
                        skipped */
    GROUNDS_GUESS
};

extern const char *const grounds_names[GROUNDS_GUESS + 1];

/* Why a trail goes to a branch. */
enum branch_role {
    BRANCH_NONE,
    BRANCH_CHOSE,   /* it led to the store of a constant */
    BRANCH_SKIPPED, /* it led past a store */
    BRANCH_PARTED,  /* the good thread went the other way */
    BRANCH_ENDED_LOOP
};

struct trail_step {
    struct value_ref ref;
    struct value_ref good; /* the good thread's, or none */
    enum via via;
    enum grounds grounds;
    enum origin origin;
    bool is_index; /* of the access before it, and not its value */
    enum branch_role role;
    uint32_t skipped_site;  /* for BRANCH_SKIPPED */
    bool ends_accumulation; /* and its terms were weighed against each other */
    uint32_t terms;         /* of that; 0 if there were too many to count */
};

typedef LIST(struct trail_step) trail_list;

/* The steps of a search, each with the one that it was reached from. */
struct searched_step {
    struct trail_step step;
    uint32_t from; /* NO_INDEX for the first */
};

typedef LIST(struct searched_step) search_tree;

/* Appends the way from the first step of a search, which is left out, to another. */
bool extend_trail(struct task *task, trail_list *trail, const search_tree *tree, uint32_t last);
