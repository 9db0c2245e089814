/* Patterns over thread coordinates: the private parts of explain(). */
#pragma once

#include "trace/explain/explain.h"

enum { MAX_PATTERN_TERMS = 3, COST_OF_TERM = 100 };

/* The threads that a pattern is judged on. */
struct space {
    const struct geometry *geometry;
    uint64_t threads;
    uint64_t extent[3]; /* those beyond are padding, which no filter can select, so they count for nothing */
    const char *const
        *names; /* NULL for threads; for elements, by coordinate, with NULL for one not in use */
};

/* low <= coordinate % modulus <= high, or the opposite. */
struct term {
    enum coordinate coordinate;
    uint64_t modulus; /* 0 for none */
    uint64_t low, high;
    bool outside;
    int cost;
};

/* All of the terms or, if negated, not all. */
struct pattern {
    struct term terms[MAX_PATTERN_TERMS];
    int count, cost;
    bool negated;
};

struct point {
    uint64_t at[COORD_COUNT];
};

typedef LIST(struct point) point_list;
typedef LIST(struct term) term_list;

/* Some threads of a set. The first `uniform` are spread evenly; the rest are edges and counterexamples. */
struct sample {
    point_list points;
    size_t uniform;
};

static inline bool term_holds(const struct term *term, const struct point *point)
{
    uint64_t value = point->at[term->coordinate];
    value = term->modulus ? value % term->modulus : value;
    return (value >= term->low && value <= term->high) != term->outside;
}

/* term.c */
uint64_t coordinate_limit(const struct space *space, enum coordinate coordinate);
bool coordinate_useful(const struct space *space, enum coordinate coordinate);
struct term make_term(const struct space *space, enum coordinate coordinate, uint64_t modulus, uint64_t low,
                      uint64_t high, bool outside);
void pattern_text(const struct space *space, const struct pattern *pattern, struct text *out);
const char *pattern_hint(const struct space *space, const struct pattern *pattern);

/* sample.c. `members` visits the set or its complement, which has `count` threads. */
bool sample_threads(struct task *task, const struct space *space, struct run_cursor members, uint64_t count,
                    struct sample *sample);
bool sample_add(struct task *task, const struct space *space, struct sample *sample, uint64_t thread);

/* candidates.c: the tightest terms of each shape that hold for all of the sample. */
bool propose_terms(struct task *task, const struct space *space, struct run_cursor members,
                   const struct sample *sample, term_list *terms);

/* check.c: goes through the whole space, a run at a time. */
enum { MAX_COUNTEREXAMPLES = 24 };

struct outcome {
    uint64_t covered, missed, extra;
    uint64_t missed_threads[MAX_COUNTEREXAMPLES], extra_threads[MAX_COUNTEREXAMPLES];
    size_t missed_count, extra_count;
};

/* Ignores `negated`. Returns false if it gave up; unless `exhaustive`, it stops at a few counterexamples. */
bool check_pattern(struct task *task, const struct space *space, const struct pattern *pattern,
                   struct run_cursor members, bool exhaustive, struct outcome *outcome);

/* search.c: replaces `best` if there is a cheaper exact pattern. The samples grow. */
void search_exact(struct task *task, const struct space *space, struct run_cursor members,
                  struct sample *inside, struct sample *outside, struct pattern *best);

/* approximate.c: false if no pattern is worth telling. */
bool search_approximate(struct task *task, const struct space *space, const struct thread_set *set,
                        const struct sample *inside, const struct sample *outside, struct pattern *best,
                        struct outcome *outcome);

/* logged.c: appends a test such as `@len == 0` that selects exactly the threads, if there is one. */
bool search_logged_values(const struct explainer *explainer, const struct affected *affected,
                          struct text *out);
