/* Why a warp that was sampled was not issuing. */
#pragma once

enum reason {
    REASON_SELECTED,
    REASON_NOT_SELECTED,
    REASON_WAIT,
    REASON_MATH,
    REASON_LONG_SB,
    REASON_SHORT_SB,
    REASON_BARRIER,
    REASON_DRAIN,
    MAX_REASONS = 32 /* the others need no name in code */
};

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
    const char *awaited, *remedy; /* the second may be NULL */
};

/* Any number will do. */
struct reason_info reason_info(unsigned reason);
