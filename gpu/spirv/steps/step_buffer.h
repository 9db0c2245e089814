/* The buffer that a kernel records its steps in, as the rewritten code and its host both see it. It is made
 * of slots of four words: the header, a table of groups, some slots for each chosen thread, and then the
 * records. */
#pragma once

#include <stdint.h>

/* The slots of the header. */
enum {
    /* The grid's width and height in groups, the first group of the table, and how many that has. */
    STEP_AT_GRID,

    /* The slot of the first thread, and the first group that does not run at all. */
    STEP_AT_LIMITS,

    /* A word for each group: 0, or one more than its place among the chosen ones. */
    STEP_AT_GROUPS
};

/* A thread's slots. */
enum {
    /* From the host, as struct step_region. */
    STEP_THREAD_REGION,

    /* From the kernel, as struct step_counts: at its end, and after the last record that it left out. */
    STEP_THREAD_TOTALS,
    STEP_THREAD_RESUMED,
    STEP_THREAD_SLOTS
};

/* Where a thread's records go, in slots. */
struct step_region {
    uint32_t start, room;
    uint32_t gap_start,
        gap_end; /* a record that starts in this range, counted as if all were kept, is left out */
};

/* What a thread has executed so far. */
struct step_counts {
    uint32_t slots, steps, barriers;
    uint32_t kept_slots; /* of those, the ones that were not left out. They may not all have fitted */
};
