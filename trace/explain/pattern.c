/* Says which coordinates a pattern may use and what its terms cost, and writes it as a filter. */
#include "trace/explain/pattern.h"

/* What a term's shape adds to its cost. */
enum {
    COST_OF_TWO_BOUNDS = 6,
    COST_OF_TWO_RANGES = 22, /* the outside of two bounds */
    COST_OF_OUTSIDE = 4,
    COST_OF_MODULUS = 12,
    COST_OF_ODD_MODULUS = 6, /* one that is not a power of two */
    COST_OF_RESIDUE_RANGE = 4
};

/* ---- Coordinates ---- */

uint64_t coordinate_limit(const struct space *space, enum coordinate coordinate)
{
    /* An unknown grid is taken as one long row. */
    const struct geometry *g = space->geometry;
    uint64_t groups_in_row = divide_up(space->threads, MAX(g->group_size[0], 1));
    switch (coordinate) {
    case COORD_X:
    case COORD_Y:
    case COORD_Z: return space->extent[coordinate - COORD_X];
    case COORD_GROUP: return g->threads ? g->group_count : groups_in_row;
    case COORD_GROUP_X: return g->threads ? g->groups[0] : groups_in_row;
    case COORD_GROUP_Y:
    case COORD_GROUP_Z: return g->groups[coordinate - COORD_GROUP_X];
    case COORD_LOCAL: return g->group_threads;
    case COORD_LOCAL_X:
    case COORD_LOCAL_Y:
    case COORD_LOCAL_Z: return g->group_size[coordinate - COORD_LOCAL_X];
    case COORD_SUBGROUP: return divide_up(g->group_threads, lanes_per_subgroup(g));
    case COORD_LANE: return MIN(g->group_threads, lanes_per_subgroup(g));
    default: return space->threads;
    }
}

/* In a grid of one axis, these are the same as group, local.x and x. */
static bool is_redundant(const struct geometry *g, enum coordinate coordinate)
{
    if (geometry_rank(g) > 1)
        return false;
    return coordinate == COORD_GROUP_X || coordinate == COORD_LOCAL ||
           (coordinate == COORD_THREAD && g->threads);
}

bool coordinate_useful(const struct space *space, enum coordinate coordinate)
{
    if (space->names)
        return space->names[coordinate] != NULL;
    if (!coordinate_known(space->geometry, coordinate) || is_redundant(space->geometry, coordinate))
        return false;
    return coordinate_limit(space, coordinate) > 1;
}

/* ---- Terms ---- */

uint64_t term_limit(const struct space *space, const struct term *term)
{
    return term->modulus ? term->modulus : coordinate_limit(space, term->coordinate);
}

/* The costs make fewer terms always win; among as many, the plainer shape; and then the coordinate that says
 * more about a bug. */
struct term make_term(const struct space *space, enum coordinate coordinate, uint64_t modulus, uint64_t low,
                      uint64_t high, bool outside)
{
    static const int coordinate_costs[COORD_COUNT] = {
        [COORD_LOCAL_X] = 1, [COORD_LOCAL_Y] = 1, [COORD_LOCAL_Z] = 1,  [COORD_GROUP_X] = 2,
        [COORD_GROUP_Y] = 2, [COORD_GROUP_Z] = 2, [COORD_GROUP] = 3,    [COORD_LOCAL] = 4,
        [COORD_THREAD] = 5,  [COORD_LANE] = 5,    [COORD_SUBGROUP] = 7,
    };
    struct term term = {
        .coordinate = coordinate, .modulus = modulus, .low = low, .high = high, .outside = outside};
    term.cost = COST_OF_TERM + coordinate_costs[coordinate];

    bool needs_two_bounds = low != high && low > 0 && high + 1 < term_limit(space, &term);
    if (needs_two_bounds)
        term.cost += outside ? COST_OF_TWO_RANGES : COST_OF_TWO_BOUNDS;
    if (outside)
        term.cost += COST_OF_OUTSIDE;
    if (modulus) {
        term.cost += COST_OF_MODULUS;
        if (!is_power_of_two(modulus))
            term.cost += COST_OF_ODD_MODULUS;
        if (low != high)
            term.cost += COST_OF_RESIDUE_RANGE;
    }
    return term;
}

/* ---- Text ---- */

static const char *coordinate_name(const struct space *space, enum coordinate coordinate)
{
    return space->names ? space->names[coordinate] : coordinate_names[coordinate];
}

static void write_comparison(const char *subject, const char *relation, uint64_t bound, struct text *out)
{
    text_format(out, "%s %s %" PRIu64, subject, relation, bound);
}

/* Whether the range is one row, past the first two, of a matrix that was flattened into one index. */
static bool is_matrix_row(const struct term *term)
{
    if (term->coordinate != COORD_THREAD && term->coordinate != COORD_X)
        return false;
    uint64_t width = term->high - term->low + 1;
    return width >= 3 && term->low >= 2 * width && term->low % width == 0 && term->modulus % width == 0;
}

/* Writes `x / 100 == 7` for `x in 700..799`. */
static void write_matrix_row(const struct space *space, const struct term *term, bool outside,
                             struct text *out)
{
    uint64_t width = term->high - term->low + 1;
    struct brief subject = brief("%s / %" PRIu64, coordinate_name(space, term->coordinate), width);
    if (term->modulus)
        append_to(subject.text, sizeof subject.text, " %% %" PRIu64, term->modulus / width);
    write_comparison(subject.text, outside ? "!=" : "==", term->low / width, out);
}

/* Writes a test for the values below `low`. */
static void write_below(const char *subject, uint64_t low, struct text *out)
{
    if (low == 1)
        write_comparison(subject, "==", 0, out);
    else
        write_comparison(subject, "<", low, out);
}

/* Writes a test for the values above `high`, which go up to `last`. */
static void write_above(const char *subject, uint64_t high, uint64_t last, struct text *out)
{
    write_comparison(subject, high + 1 == last ? "==" : ">=", high + 1, out);
}

/* Writes a term in its plainest form. In a conjunction, a form with || needs parentheses. */
static void term_text(const struct space *space, const struct term *term, bool outside, bool in_conjunction,
                      struct text *out)
{
    struct brief subject = brief("%s", coordinate_name(space, term->coordinate));
    if (term->modulus)
        append_to(subject.text, sizeof subject.text, " %% %" PRIu64, term->modulus);
    uint64_t low = term->low;
    uint64_t high = term->high;
    uint64_t last = term_limit(space, term) - 1;

    if (low == high) {
        write_comparison(subject.text, outside ? "!=" : "==", low, out);
    } else if (low == 0 && outside) {
        write_above(subject.text, high, last, out);
    } else if (low == 0) {
        write_comparison(subject.text, "<", high + 1, out);
    } else if (high >= last && outside) {
        write_below(subject.text, low, out);
    } else if (high >= last) {
        write_comparison(subject.text, ">=", low, out);
    } else if (is_matrix_row(term)) {
        write_matrix_row(space, term, outside, out);
    } else if (outside) {
        text_add(out, in_conjunction ? "(" : "");
        write_below(subject.text, low, out);
        text_add(out, " || ");
        write_above(subject.text, high, last, out);
        text_add(out, in_conjunction ? ")" : "");
    } else {
        text_format(out, "%s in %" PRIu64 "..%" PRIu64, subject.text, low, high);
    }
}

/* A negated pattern is written by De Morgan's law: the opposite of each term, joined by ||. */
void pattern_text(const struct space *space, const struct pattern *pattern, struct text *out)
{
    bool in_conjunction = pattern->count > 1 && !pattern->negated;
    for (int i = 0; i < pattern->count; i++) {
        const struct term *term = &pattern->terms[i];
        if (i > 0)
            text_add(out, pattern->negated ? " || " : " && ");
        term_text(space, term, term_reads_outside(pattern, term), in_conjunction, out);
    }
}
