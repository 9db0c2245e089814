/* A pattern is a short conjunction of terms, each a range of one coordinate or of its remainder. This module
 * says what terms cost and how they read. The searches look for the cheapest pattern that fits. */
#pragma once

#include "trace/model/geometry.h"

enum {
    MAX_PATTERN_TERMS = 3,
    COST_OF_TERM = 100,       /* the least that one costs; its shape adds less than half as much again */
    COST_OF_NO_PATTERN = 1000 /* more than any pattern costs */
};

/* The threads that a pattern is judged on. */
struct space {
    const struct geometry *geometry;
    uint64_t threads;
    uint64_t
        extent[3]; /* threads beyond this in x, y or z are padding, and count neither way: see padding.h */

    /* What to call each coordinate, with NULL for one that must not be used. NULL for the usual names. */
    const char *const *names;
};

/* It holds if low <= coordinate % modulus <= high. */
struct term {
    enum coordinate coordinate;
    uint64_t modulus; /* 0 for none */
    uint64_t low, high;
    bool outside; /* it holds outside the range instead */
    int cost;
};

/* It holds if all of its terms do or, if it is negated, if not all do. */
struct pattern {
    struct term terms[MAX_PATTERN_TERMS];
    int count, cost;
    bool negated;
};

/* All the coordinates of one thread. */
struct point {
    uint64_t at[COORD_COUNT];
};

typedef LIST(struct point) point_list;
typedef LIST(struct term) term_list;

static inline bool term_holds(const struct term *term, const struct point *point)
{
    uint64_t value = point->at[term->coordinate];
    if (term->modulus)
        value %= term->modulus;
    bool inside = value >= term->low && value <= term->high;
    return inside != term->outside;
}

/* Whether the term's range is what the pattern excludes, once the pattern's negation is moved inwards. */
static inline bool term_reads_outside(const struct pattern *pattern, const struct term *term)
{
    return term->outside != pattern->negated;
}

/* One more than the coordinate's greatest value in the space. */
uint64_t coordinate_limit(const struct space *space, enum coordinate coordinate);

/* One more than the greatest value that the term's range is compared with. */
uint64_t term_limit(const struct space *space, const struct term *term);

/* Whether the coordinate is known, varies, and is not just another by a different name. */
bool coordinate_useful(const struct space *space, enum coordinate coordinate);

/* Makes a term, with its cost. */
struct term make_term(const struct space *space, enum coordinate coordinate, uint64_t modulus, uint64_t low,
                      uint64_t high, bool outside);

/* Appends the pattern as a filter. */
void pattern_text(const struct space *space, const struct pattern *pattern, struct text *out);
