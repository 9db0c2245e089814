/* A slot holds either a group and a local index, or a thread number. Each other coordinate is built from
 * those, recursively, by dividing, taking remainders and combining whole columns. */
#include "trace/query/coordinate_column.h"

#include "trace/query/columns.h"

struct column_source {
    const struct geometry *geometry;
    uint64_t group_size[3];      /* the geometry's, widened to match its other sizes */
    const uint32_t *first_words; /* of the slots: their threads if `by_thread`, and otherwise their groups */
    const uint32_t *sites;       /* not needed if `by_thread` */
    bool by_thread;
    size_t count;
};

static void compute(const struct column_source *source, enum coordinate coordinate, uint32_t *out);

/* 0, 1 or 2, for one of the three coordinates from `x` on. */
static unsigned axis_of(enum coordinate coordinate, enum coordinate x)
{
    unsigned axis = coordinate - x;
    assert(axis < 3);
    return axis;
}

static void load_first_words(const struct column_source *source, uint32_t *out)
{
    memcpy(out, source->first_words, source->count * sizeof *out);
}

/* Turns row-major indices within a box into positions along one axis. */
static void take_axis(const struct column_source *source, const uint64_t box[3], unsigned axis,
                      uint32_t *indices)
{
    uint64_t inner_volume = 1;
    for (unsigned inner = 0; inner < axis; inner++)
        inner_volume *= box[inner];
    column_divide(indices, source->count, inner_volume);

    uint64_t outer_volume = 1;
    for (unsigned outer = axis + 1; outer < 3; outer++)
        outer_volume *= box[outer];
    if (outer_volume > 1)
        column_modulo(indices, source->count, box[axis]);
}

/* out = out * factor + minor */
static void scale_and_add(const struct column_source *source, uint64_t factor, enum coordinate minor,
                          uint32_t *out)
{
    column addend;
    compute(source, minor, addend);
    column_scale_add(out, source->count, (uint32_t)factor, addend);
}

/* The row-major index, within a box, of the three coordinates from `x` on. */
static void flatten(const struct column_source *source, enum coordinate x, const uint64_t box[3],
                    uint32_t *out)
{
    int outermost = geometry_rank(source->geometry) - 1;
    compute(source, x + outermost, out);
    for (int axis = outermost - 1; axis >= 0; axis--)
        scale_and_add(source, box[axis], x + axis, out);
}

/* For slots that hold a group and a local index. */
static void compute_from_groups(const struct column_source *source, enum coordinate coordinate, uint32_t *out)
{
    if (coordinate == COORD_THREAD) {
        flatten(source, COORD_X, source->geometry->size, out);
    } else if (coordinate_is_global_axis(coordinate)) {
        unsigned axis = axis_of(coordinate, COORD_X);
        compute(source, COORD_GROUP_X + axis, out);
        scale_and_add(source, source->group_size[axis], COORD_LOCAL_X + axis, out);
    } else if (coordinate_is_group(coordinate)) {
        load_first_words(source, out);
        if (coordinate != COORD_GROUP)
            take_axis(source, source->geometry->groups, axis_of(coordinate, COORD_GROUP_X), out);
    } else {
        column_extract(source->sites, source->count, 0, GPUTRACE_LOCAL_MASK, out);
        if (coordinate != COORD_LOCAL)
            take_axis(source, source->group_size, axis_of(coordinate, COORD_LOCAL_X), out);
    }
}

/* For slots that hold a thread number. */
static void compute_from_threads(const struct column_source *source, enum coordinate coordinate,
                                 uint32_t *out)
{
    if (coordinate_is_global(coordinate)) {
        load_first_words(source, out);
        if (coordinate != COORD_THREAD)
            take_axis(source, source->geometry->size, axis_of(coordinate, COORD_X), out);
    } else if (coordinate == COORD_GROUP) {
        flatten(source, COORD_GROUP_X, source->geometry->groups, out);
    } else if (coordinate == COORD_LOCAL) {
        flatten(source, COORD_LOCAL_X, source->group_size, out);
    } else if (coordinate_is_group(coordinate)) {
        unsigned axis = axis_of(coordinate, COORD_GROUP_X);
        compute(source, COORD_X + axis, out);
        column_divide(out, source->count, source->group_size[axis]);
    } else {
        unsigned axis = axis_of(coordinate, COORD_LOCAL_X);
        compute(source, COORD_X + axis, out);
        column_modulo(out, source->count, source->group_size[axis]);
    }
}

static void compute(const struct column_source *source, enum coordinate coordinate, uint32_t *out)
{
    if (coordinate == COORD_SUBGROUP) {
        compute(source, COORD_LOCAL, out);
        column_divide(out, source->count, lanes_per_subgroup(source->geometry));
    } else if (coordinate == COORD_LANE) {
        compute(source, COORD_LOCAL, out);
        column_modulo(out, source->count, lanes_per_subgroup(source->geometry));
    } else if (source->by_thread) {
        compute_from_threads(source, coordinate, out);
    } else {
        compute_from_groups(source, coordinate, out);
    }
}

/* Completes the source, and computes the column if 31 bits can hold it. */
static bool compute_if_narrow(struct column_source *source, const struct block_survey *survey,
                              enum coordinate coordinate, uint32_t *out)
{
    const struct geometry *g = source->geometry;
    if (!g->narrow || g->threads > INT32_MAX || survey->last_thread > INT32_MAX)
        return false;
    if (!coordinate_known(g, coordinate))
        return false;
    /* From a thread number, the way to every other coordinate leads through x, y and z. */
    if (source->by_thread && coordinate != COORD_THREAD && !coordinate_known(g, COORD_X))
        return false;

    for (size_t axis = 0; axis < 3; axis++)
        source->group_size[axis] = g->group_size[axis];
    compute(source, coordinate, out);
    return true;
}

bool coordinate_column(const struct block *block, const struct slot_columns *slots, size_t count,
                       enum coordinate coordinate, uint32_t *out)
{
    struct column_source source = {
        .geometry = &block->dispatch->geometry,
        .first_words = slots->group,
        .sites = slots->site,
        .by_thread = block->dispatch->geometry.by_thread,
        .count = count,
    };
    return compute_if_narrow(&source, block->survey, coordinate, out);
}

bool coordinates_of_threads(const struct geometry *geometry, const struct block_survey *survey,
                            const uint32_t *threads, size_t count, enum coordinate coordinate, uint32_t *out)
{
    struct column_source source = {
        .geometry = geometry, .first_words = threads, .by_thread = true, .count = count};
    return compute_if_narrow(&source, survey, coordinate, out);
}
