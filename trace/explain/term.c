/* What terms cost, how they read, and what they usually mean. */
#include "trace/explain/pattern.h"

uint64_t coordinate_limit(const struct space *space, enum coordinate coordinate)
{
    const struct geometry *g = space->geometry;
    uint64_t groups_in_row = divide_up(space->threads, MAX(g->group_size[0], 1)); /* if the grid is unknown */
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

bool coordinate_useful(const struct space *space, enum coordinate coordinate)
{
    const struct geometry *g = space->geometry;
    if (space->names)
        return space->names[coordinate];
    bool repeats_another =
        geometry_rank(g) == 1 && (coordinate == COORD_GROUP_X || coordinate == COORD_LOCAL ||
                                  (coordinate == COORD_THREAD && g->threads));
    return coordinate_known(g, coordinate) && !repeats_another && coordinate_limit(space, coordinate) > 1;
}

static uint64_t term_limit(const struct space *space, const struct term *term)
{
    return term->modulus ? term->modulus : coordinate_limit(space, term->coordinate);
}

/* Fewer terms always win; among as many, the plainer shape and then the more telling coordinate. */
struct term make_term(const struct space *space, enum coordinate coordinate, uint64_t modulus, uint64_t low,
                      uint64_t high, bool outside)
{
    static const int coordinate_costs[COORD_COUNT] = {
        [COORD_LOCAL_X] = 1, [COORD_LOCAL_Y] = 1, [COORD_LOCAL_Z] = 1,  [COORD_GROUP_X] = 2,
        [COORD_GROUP_Y] = 2, [COORD_GROUP_Z] = 2, [COORD_GROUP] = 3,    [COORD_LOCAL] = 4,
        [COORD_THREAD] = 5,  [COORD_LANE] = 5,    [COORD_SUBGROUP] = 7,
    };
    struct term term = {coordinate, modulus, low, high, outside, COST_OF_TERM + coordinate_costs[coordinate]};
    if (low != high && low > 0 && high + 1 < term_limit(space, &term))
        term.cost += outside ? 22 : 6;
    if (outside)
        term.cost += 4;
    if (modulus)
        term.cost += 12 + (is_power_of_two(modulus) ? 0 : 6) + (low == high ? 0 : 4);
    return term;
}

static const char *name_of(const struct space *space, const struct term *term)
{
    return (space->names ? space->names : coordinate_names)[term->coordinate];
}

/* A range that is one row of a flattened index reads best as a quotient. */
static bool write_quotient(const struct space *space, const struct term *term, bool outside, struct text *out)
{
    uint64_t width = term->high - term->low + 1;
    if (width < 3 || term->low < 2 * width || term->low % width || term->modulus % width ||
        (term->coordinate != COORD_THREAD && term->coordinate != COORD_X))
        return false;
    text_format(out, "%s / %" PRIu64, name_of(space, term), width);
    if (term->modulus)
        text_format(out, " %% %" PRIu64, term->modulus / width);
    text_format(out, " %s %" PRIu64, outside ? "!=" : "==", term->low / width);
    return true;
}

static void term_text(const struct space *space, const struct term *term, bool outside, bool in_conjunction,
                      struct text *out)
{
    struct brief subject = brief("%s", name_of(space, term));
    if (term->modulus)
        append_to(subject.text, sizeof subject.text, " %% %" PRIu64, term->modulus);
    const char *name = subject.text;
    uint64_t low = term->low, high = term->high, last = term_limit(space, term) - 1;

    if (low == high)
        text_format(out, "%s %s %" PRIu64, name, outside ? "!=" : "==", low);
    else if (outside && (low == 0 ? high + 1 == last : high >= last && low == 1))
        text_format(out, "%s == %" PRIu64, name, low == 0 ? last : 0);
    else if (low == 0)
        text_format(out, "%s %s %" PRIu64, name, outside ? ">=" : "<", high + 1);
    else if (high >= last)
        text_format(out, "%s %s %" PRIu64, name, outside ? "<" : ">=", low);
    else if (write_quotient(space, term, outside, out))
        return;
    else if (!outside)
        text_format(out, "%s in %" PRIu64 "..%" PRIu64, name, low, high);
    else
        text_format(out, "%s%s %s %" PRIu64 " || %s %s %" PRIu64 "%s", in_conjunction ? "(" : "", name,
                    low == 1 ? "==" : "<", low == 1 ? 0 : low, name, high + 1 == last ? "==" : ">=", high + 1,
                    in_conjunction ? ")" : "");
}

void pattern_text(const struct space *space, const struct pattern *pattern, struct text *out)
{
    for (int i = 0; i < pattern->count; i++) {
        const struct term *term = &pattern->terms[i];
        text_add(out, i == 0 ? "" : pattern->negated ? " || " : " && ");
        term_text(space, term, term->outside != pattern->negated, pattern->count > 1 && !pattern->negated,
                  out);
    }
}

/* What a term selects, as so many values at each end of its coordinate's range. Zeros if it is not like that.
 */
struct ends {
    uint64_t bottom, top;
};

static struct ends ends_selected(const struct space *space, const struct term *term, bool outside)
{
    uint64_t limit = term_limit(space, term), high = MIN(term->high, limit - 1);
    if (outside)
        return (struct ends){term->low, limit - 1 - high};
    return (struct ends){term->low == 0 ? high + 1 : 0, high == limit - 1 ? limit - term->low : 0};
}

static const char *term_hint(const struct space *space, const struct term *term, bool outside)
{
    enum coordinate c = term->coordinate;
    const struct geometry *g = space->geometry;
    struct ends ends = ends_selected(space, term, outside);
    uint64_t limit = term_limit(space, term), start = limit - ends.top;
    bool top_only = ends.top && !ends.bottom, is_local = c >= COORD_LOCAL && c <= COORD_LOCAL_Z;

    if (c >= COORD_X && c <= COORD_Z && !term->modulus && top_only) {
        uint64_t size = MAX(g->group_size[c - COORD_X], 1);
        if (start / size == (limit - 1) / size && (start > size || start % size))
            return start % size || limit % size
                       ? "the last partial group: is a bounds check missing or off by one?"
                       : "the last group: does the edge tile need a bounds check?";
    }
    if (c >= COORD_GROUP && c <= COORD_GROUP_Z && !term->modulus && top_only && ends.top == 1)
        return "the last group: does the edge tile need a bounds check?";
    bool upper_lanes = (c == COORD_LANE || (is_local && (term->modulus || start == lanes_per_subgroup(g)))) &&
                       is_power_of_two(start) && start > 1;
    if (top_only && (upper_lanes || (c == COORD_SUBGROUP && start == 1)))
        return "the upper lanes: does the kernel assume a subgroup size?";
    if (is_local && !term->modulus && (ends.bottom || ends.top) &&
        MAX(ends.bottom, ends.top) <= MAX(limit / 8, 1))
        return "the edge of a group: a missing halo or barrier, or a loop that stops one short?";
    if (c == COORD_LANE && top_only && ends.top == 1)
        return "the last lane: does a shuffle or an index run past the subgroup?";
    return NULL;
}

const char *pattern_hint(const struct space *space, const struct pattern *pattern)
{
    const char *hint = NULL;
    for (int i = 0; i < pattern->count && !hint; i++)
        hint = term_hint(space, &pattern->terms[i], pattern->terms[i].outside != pattern->negated);
    return hint;
}
