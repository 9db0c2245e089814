/* Converts between a thread's number and its other coordinates, and says which of those a source knows. */
#include "trace/model/geometry.h"

#include "trace/model/layout.h"

const char *const coordinate_names[COORD_COUNT] = {
    [COORD_THREAD] = "thread",
    [COORD_X] = "x",
    [COORD_Y] = "y",
    [COORD_Z] = "z",
    [COORD_GROUP] = "group",
    [COORD_GROUP_X] = "group.x",
    [COORD_GROUP_Y] = "group.y",
    [COORD_GROUP_Z] = "group.z",
    [COORD_LOCAL] = "local",
    [COORD_LOCAL_X] = "local.x",
    [COORD_LOCAL_Y] = "local.y",
    [COORD_LOCAL_Z] = "local.z",
    [COORD_SUBGROUP] = "subgroup",
    [COORD_LANE] = "lane",
};

const char *const tile_coordinate_names[COORD_COUNT] = {
    [COORD_GROUP_X] = "group.x", [COORD_GROUP_Y] = "group.y", [COORD_GROUP_Z] = "group.z",
    [COORD_LOCAL_X] = "i",       [COORD_LOCAL_Y] = "j",       [COORD_LOCAL_Z] = "k",
};

/* ---- Completing a geometry ---- */

/* Multiplies three sizes. Returns false unless all are zero, or the product is positive and below 2^63. */
static bool volume_of(const uint64_t size[3], uint64_t *volume)
{
    if (__builtin_mul_overflow(size[0], size[1], volume) || __builtin_mul_overflow(*volume, size[2], volume))
        return false;
    if (*volume == 0)
        return size[0] == 0 && size[1] == 0 && size[2] == 0;
    return *volume <= INT64_MAX;
}

/* For a box of `width` by `height` items, in which a step along each axis moves so many threads. Each row
 * that an index passes adds a step in y, and takes back the row's steps in x; each plane does likewise. */
static struct unflattener unflattener_for(uint64_t width, uint64_t height, uint64_t x_step, uint64_t y_step,
                                          uint64_t z_step)
{
    return (struct unflattener){
        .row = divider_for(width),
        .plane = divider_for(width * height),
        .per_item = (uint32_t)x_step,
        .per_row = (uint32_t)(y_step - width * x_step),
        .per_plane = (uint32_t)(z_step - height * y_step),
    };
}

static void prepare_narrow_arithmetic(struct geometry *g)
{
    if (g->by_thread) {
        g->narrow = true;
        g->group_origin = (struct unflattener){.per_item = 1};
        g->local_offset = (struct unflattener){0};
        return;
    }

    const uint32_t *box = g->group_size;
    uint64_t row = g->size[0];
    uint64_t plane = row * g->size[1];
    g->narrow = g->threads <= INT32_MAX && g->group_threads <= GPUTRACE_LOCAL_MASK + 1;
    g->group_origin = unflattener_for(g->groups[0], g->groups[1], box[0], box[1] * row, box[2] * plane);
    g->local_offset = unflattener_for(box[0], box[1], 1, row, plane);
}

bool geometry_complete(struct geometry *g)
{
    const uint64_t box[3] = {g->group_size[0], g->group_size[1], g->group_size[2]};
    if (!volume_of(g->size, &g->threads) || !volume_of(box, &g->group_threads))
        return false;
    if (g->group_threads > INT32_MAX)
        return false;

    /* Slots that hold a group and a local index need both sizes or neither, and a grid of whole groups. */
    bool has_grid = g->threads != 0;
    bool has_groups = g->group_threads != 0;
    if (!g->by_thread && has_grid != has_groups)
        return false;
    for (int axis = 0; axis < 3; axis++) {
        g->groups[axis] = has_groups ? divide_up(g->size[axis], box[axis]) : 0;
        if (!g->by_thread && g->groups[axis] * box[axis] != g->size[axis])
            return false;
    }

    g->group_count = g->groups[0] * g->groups[1] * g->groups[2];
    prepare_narrow_arithmetic(g);
    return true;
}

bool geometry_alike(const struct geometry *a, const struct geometry *b)
{
    return a->by_thread == b->by_thread && a->known == b->known &&
           memcmp(a->size, b->size, sizeof a->size) == 0 &&
           memcmp(a->group_size, b->group_size, sizeof a->group_size) == 0;
}

/* ---- Coordinates ---- */

uint64_t wide_thread(const struct geometry *g, uint64_t group, uint64_t local)
{
    uint64_t thread = 0;
    uint64_t stride = 1;
    for (int axis = 0; axis < 3; axis++) {
        uint64_t global = group % g->groups[axis] * g->group_size[axis] + local % g->group_size[axis];
        thread += global * stride;
        group /= g->groups[axis];
        local /= g->group_size[axis];
        stride *= g->size[axis];
    }
    return thread;
}

/* Whether the geometry has the sizes that the coordinate is worked out from, be they real or only bounds. */
static bool has_sizes_for(const struct geometry *g, enum coordinate coordinate)
{
    if (coordinate == COORD_THREAD)
        return true;
    return coordinate_is_global_axis(coordinate) ? g->threads != 0 : g->group_threads != 0;
}

bool coordinate_known(const struct geometry *g, enum coordinate coordinate)
{
    if (!has_sizes_for(g, coordinate))
        return false;
    if (g->known == KNOWS_ALL || g->known == KNOWS_NUMBERING)
        return true;

    /* The sizes are only bounds. A row-major index depends on them, unless there is just one row. */
    if (coordinate == COORD_THREAD)
        return g->known == KNOWS_GLOBAL && geometry_rank(g) == 1;
    if (coordinate_is_global_axis(coordinate))
        return g->known == KNOWS_GLOBAL;
    if (coordinate == COORD_GROUP)
        return g->group_count == g->groups[0];
    if (coordinate_is_group(coordinate))
        return true;

    /* Under KNOWS_GLOBAL, the group size is the real one, from the user. */
    if (g->known == KNOWS_GLOBAL)
        return true;
    bool is_row_major = coordinate == COORD_LOCAL || coordinate_is_estimated(coordinate);
    return g->known == KNOWS_GROUP_AND_LOCAL && (!is_row_major || g->group_threads == g->group_size[0]);
}

static uint64_t global_along(const struct geometry *g, uint64_t thread, unsigned axis)
{
    if (!g->threads)
        return axis == 0 ? thread : 0;
    if (axis == 0)
        return thread % g->size[0];
    uint64_t row = thread / g->size[0];
    return axis == 1 ? row % g->size[1] : row / g->size[1];
}

static uint64_t group_along(const struct geometry *g, uint64_t thread, unsigned axis)
{
    return global_along(g, thread, axis) / MAX(g->group_size[axis], 1);
}

static uint64_t local_along(const struct geometry *g, uint64_t thread, unsigned axis)
{
    return global_along(g, thread, axis) % MAX(g->group_size[axis], 1);
}

static uint64_t local_index(const struct geometry *g, uint64_t thread)
{
    uint64_t row = local_along(g, thread, 2) * g->group_size[1] + local_along(g, thread, 1);
    return row * g->group_size[0] + local_along(g, thread, 0);
}

static uint64_t group_index(const struct geometry *g, uint64_t thread)
{
    uint64_t row = group_along(g, thread, 2) * g->groups[1] + group_along(g, thread, 1);
    return row * g->groups[0] + group_along(g, thread, 0);
}

uint64_t coordinate_of(const struct geometry *g, uint64_t thread, enum coordinate coordinate)
{
    switch (coordinate) {
    case COORD_X:
    case COORD_Y:
    case COORD_Z: return global_along(g, thread, coordinate - COORD_X);
    case COORD_GROUP: return group_index(g, thread);
    case COORD_GROUP_X:
    case COORD_GROUP_Y:
    case COORD_GROUP_Z: return group_along(g, thread, coordinate - COORD_GROUP_X);
    case COORD_LOCAL: return local_index(g, thread);
    case COORD_LOCAL_X:
    case COORD_LOCAL_Y:
    case COORD_LOCAL_Z: return local_along(g, thread, coordinate - COORD_LOCAL_X);
    case COORD_SUBGROUP: return local_index(g, thread) / lanes_per_subgroup(g);
    case COORD_LANE: return local_index(g, thread) % lanes_per_subgroup(g);
    default: return thread;
    }
}

/* ---- Text ---- */

/* As geometry_rank(), for the grid of groups. */
static int group_rank(const struct geometry *g)
{
    if (g->groups[2] > 1)
        return 3;
    return g->groups[1] > 1 ? 2 : 1;
}

struct brief point_text(const struct geometry *g, uint64_t thread, enum coordinate first)
{
    if (!coordinate_known(g, first))
        return brief("-");
    int rank = g->known == KNOWS_GROUP ? group_rank(g) : geometry_rank(g);
    if (rank == 1)
        return brief_unsigned(coordinate_of(g, thread, first));

    /* A dump does this for every entry, so it avoids printf. Three numbers always fit. */
    struct brief result = {"("};
    char *end = result.text + 1;
    for (int axis = 0; axis < rank; axis++) {
        end = stpcpy(end, brief_unsigned(coordinate_of(g, thread, first + axis)).text);
        end = stpcpy(end, axis + 1 < rank ? "," : ")");
    }
    return result;
}

struct brief thread_label(const struct geometry *g, uint64_t thread)
{
    if (coordinate_known(g, COORD_THREAD))
        return brief_unsigned(thread);

    switch (g->known) {
    case KNOWS_GLOBAL: return point_text(g, thread, COORD_X);
    case KNOWS_GROUP_AND_LOCAL:
        return brief("%s/%s", point_text(g, thread, COORD_GROUP_X).text,
                     point_text(g, thread, COORD_LOCAL_X).text);
    case KNOWS_GROUP: return point_text(g, thread, COORD_GROUP_X);
    default: return brief("#%" PRIu64, thread + 1);
    }
}

/* Adds to a box's filter the test of one coordinate. A coordinate that is always 0 needs none, unless the
 * filter would be empty. */
static void add_box_side(const struct geometry *g, uint64_t first, uint64_t last, enum coordinate coordinate,
                         struct brief *filter)
{
    uint64_t low = coordinate_of(g, first, coordinate);
    uint64_t high = coordinate_of(g, last, coordinate);
    uint64_t greatest = coordinate_of(g, g->threads - 1, coordinate);
    bool is_first = !filter->text[0];
    if (greatest == 0 && !is_first)
        return;

    /* A box that spans several groups along an axis takes every local position along it. */
    if (coordinate_is_local(coordinate)) {
        enum coordinate group = COORD_GROUP_X + (coordinate - COORD_LOCAL_X);
        if (coordinate_of(g, first, group) != coordinate_of(g, last, group)) {
            low = 0;
            high = greatest;
        }
    }

    const char *const *names = g->known == KNOWS_GROUP ? tile_coordinate_names : coordinate_names;
    append_to(filter->text, sizeof filter->text, "%s%s", is_first ? "" : " && ", names[coordinate]);
    if (low == high)
        append_to(filter->text, sizeof filter->text, " == %" PRIu64, low);
    else if (low == 0)
        append_to(filter->text, sizeof filter->text, " <= %" PRIu64, high);
    else
        append_to(filter->text, sizeof filter->text, " in %" PRIu64 "..%" PRIu64, low, high);
}

struct brief box_filter(const struct geometry *g, uint64_t first, uint64_t last)
{
    struct brief filter = {""};
    if (knows_only_groups(g)) {
        for (int axis = 0; axis < 3; axis++)
            add_box_side(g, first, last, COORD_GROUP_X + axis, &filter);
        for (int axis = 0; axis < 3; axis++)
            add_box_side(g, first, last, COORD_LOCAL_X + axis, &filter);
    } else {
        for (int axis = 0; axis < 3; axis++)
            add_box_side(g, first, last, COORD_X + axis, &filter);
    }
    return filter;
}

/* "64x64" */
static struct brief extent_text(const uint64_t size[3], int rank)
{
    struct brief text = brief_unsigned(size[0]);
    for (int axis = 1; axis < rank; axis++)
        append_to(text.text, sizeof text.text, "x%" PRIu64, size[axis]);
    return text;
}

struct brief geometry_text(const struct geometry *g)
{
    switch (g->known) {
    case KNOWS_NOTHING: return brief("no thread ids");
    case KNOWS_GROUP: return brief("groups but no threads");
    case KNOWS_GROUP_AND_LOCAL: return brief("group size unknown");
    default: break;
    }

    int rank = geometry_rank(g);
    struct brief text = brief("%s", g->known == KNOWS_ALL ? "" : "at least ");
    if (g->threads)
        append_to(text.text, sizeof text.text, "%s %s", extent_text(g->size, rank).text,
                  g->threads == 1 ? "thread" : "threads");
    else
        append_to(text.text, sizeof text.text, "grid unknown");

    const uint64_t box[3] = {g->group_size[0], g->group_size[1], g->group_size[2]};
    if (g->group_threads)
        append_to(text.text, sizeof text.text, ", %s %s", rank > 1 ? "groups" : "groups of",
                  extent_text(box, rank).text);
    return text;
}
