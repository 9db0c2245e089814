/* Each term of a pattern is matched against the shapes that common bugs leave: the end of the grid, the upper
 * lanes of a subgroup, the edge of a group. The first shape that has evidence gives the hint. */
#include "trace/explain/hint.h"

#include "trace/explain/dependence.h"

#define PARTIAL_GROUP_HINT "the last partial group: is a bounds check missing or off by one?"
#define LAST_GROUP_HINT    "the last group: does the edge tile need a bounds check?"
#define UPPER_LANES_HINT   "the upper lanes, with a value from the subgroup: does the kernel assume its size?"
#define GROUP_EDGE_HINT                                                                                      \
    "a group's edge, with a value from shared memory: a missing halo or barrier, or a loop that stops one "  \
    "short?"
#define LAST_LANE_HINT "the last lane, with a value from the subgroup: does a shuffle run past its end?"

/* ---- Shapes ---- */

/* An edge is at most this fraction of a group's width, or else one thread. */
enum { EDGE_FRACTION = 8 };

/* What a term selects, as so many values at each end of its coordinate's range. */
struct shape {
    enum coordinate coordinate;
    bool has_modulus;
    uint64_t limit;       /* the number of values in the range */
    uint64_t bottom, top; /* both are 0 if the term selects neither end */
};

static struct shape shape_of(const struct space *space, const struct term *term, bool outside)
{
    struct shape shape = {
        .coordinate = term->coordinate, .has_modulus = term->modulus != 0, .limit = term_limit(space, term)};
    uint64_t last = shape.limit - 1;
    uint64_t high = MIN(term->high, last);
    if (outside) {
        shape.bottom = term->low;
        shape.top = last - high;
        return shape;
    }
    if (term->low == 0)
        shape.bottom = high + 1;
    if (high == last)
        shape.top = shape.limit - term->low;
    return shape;
}

static bool is_top_only(struct shape shape)
{
    return shape.top > 0 && shape.bottom == 0;
}

/* For a term that selects the end of the grid along one axis. Returns 0 for any other. */
static unsigned end_of_grid_shape(const struct geometry *g, struct shape shape)
{
    if (shape.has_modulus || !is_top_only(shape))
        return 0;
    if (coordinate_is_group(shape.coordinate)) {
        int axis =
            shape.coordinate == COORD_GROUP ? geometry_rank(g) - 1 : (int)shape.coordinate - COORD_GROUP_X;
        return shape.top == 1 ? SHAPE_LAST_GROUP << axis : 0;
    }
    if (!coordinate_is_global_axis(shape.coordinate))
        return 0;

    uint64_t group_size = MAX(g->group_size[shape.coordinate - COORD_X], 1);
    uint64_t start = shape.limit - shape.top;
    bool starts_in_last_group = start / group_size == (shape.limit - 1) / group_size;
    bool is_second_of_two_groups = start == group_size; /* half of the grid is no edge */
    if (!starts_in_last_group || is_second_of_two_groups)
        return 0;

    bool is_whole_group = start % group_size == 0 && shape.limit % group_size == 0;
    unsigned bit = is_whole_group ? SHAPE_LAST_GROUP : SHAPE_PARTIAL_GROUP;
    return bit << (shape.coordinate - COORD_X);
}

/* Whether the term selects all lanes from a power of two on, or all subgroups but the first. */
static bool is_upper_lanes(const struct geometry *g, struct shape shape)
{
    if (!is_top_only(shape))
        return false;
    uint64_t start = shape.limit - shape.top;
    if (shape.coordinate == COORD_SUBGROUP)
        return start == 1;
    if (start < 2 || !is_power_of_two(start))
        return false;
    if (coordinate_is_local(shape.coordinate))
        return shape.has_modulus || start == lanes_per_subgroup(g);
    return shape.coordinate == COORD_LANE;
}

static bool is_group_edge(struct shape shape)
{
    if (!coordinate_is_local(shape.coordinate) || shape.has_modulus)
        return false;
    uint64_t width = MAX(shape.bottom, shape.top);
    return width > 0 && width <= MAX(shape.limit / EDGE_FRACTION, 1);
}

static bool is_last_lane(struct shape shape)
{
    return shape.coordinate == COORD_LANE && is_top_only(shape) && shape.top == 1;
}

unsigned pattern_shapes(const struct space *space, const struct pattern *pattern)
{
    unsigned shapes = 0;
    for (int i = 0; i < pattern->count; i++) {
        const struct term *term = &pattern->terms[i];
        struct shape shape = shape_of(space, term, term_reads_outside(pattern, term));
        shapes |= end_of_grid_shape(space->geometry, shape);
        if (is_upper_lanes(space->geometry, shape))
            shapes |= SHAPE_UPPER_LANES;
        if (is_group_edge(shape))
            shapes |= SHAPE_GROUP_EDGE;
        if (is_last_lane(shape))
            shapes |= SHAPE_LAST_LANE;
    }
    return shapes;
}

/* ---- Evidence ---- */

const char *hint_for(struct task *task, unsigned shapes, const struct evidence *evidence)
{
    /* Where every group is full, there is no bound to check. */
    for (int axis = 0; axis < 3; axis++) {
        unsigned along_axis = shapes >> axis;
        if (!evidence->is_out_of_range && !(along_axis & SHAPE_PADDED))
            continue;
        if (along_axis & SHAPE_PARTIAL_GROUP)
            return PARTIAL_GROUP_HINT;
        if (along_axis & SHAPE_LAST_GROUP)
            return LAST_GROUP_HINT;
    }
    if (!(shapes & (SHAPE_UPPER_LANES | SHAPE_GROUP_EDGE | SHAPE_LAST_LANE)))
        return NULL;

    struct dependences dependences = find_dependences(task, evidence->source);
    if (dependences.on_subgroup && (shapes & SHAPE_UPPER_LANES))
        return UPPER_LANES_HINT;
    if (dependences.on_shared_memory && (shapes & SHAPE_GROUP_EDGE))
        return GROUP_EDGE_HINT;
    if (dependences.on_subgroup && (shapes & SHAPE_LAST_LANE))
        return LAST_LANE_HINT;
    return NULL;
}
