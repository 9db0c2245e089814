/* Stall reasons: why a warp was not issuing an instruction when the profiler sampled it. */
#pragma once

/* Those that code refers to. The others in reasons.c, and any new ones in a file, are numbered after these.
 */
enum reason {
    REASON_SELECTED,
    REASON_NOT_SELECTED,
    REASON_WAIT,
    REASON_MATH,
    REASON_LONG_SB,
    REASON_SHORT_SB,
    REASON_BARRIER,
    REASON_DRAIN,
    MAX_REASONS = 32
};

/* Reasons of one family share a colour. */
enum reason_family {
    WAITS_FOR_NOTHING,
    WAITS_FOR_PIPES,
    WAITS_FOR_MEMORY,
    WAITS_FOR_THREADS,
    WAITS_FOR_OTHER
};

struct reason_info {
    const char *name; /* NULL past the last that we know */
    char letter;      /* in a stacked bar */
    enum reason_family family;
    const char *awaited; /* completes "the warp waits for" */
    const char *remedy;  /* what might help; may be NULL */
};

/* A number past the last that we know gets a general description. */
struct reason_info reason_info(unsigned reason);
