#include "trace/model/geometry.h"

#include "trace/model/layout.h"

const char *const coordinate_names[COORD_COUNT] = {
    "thread",  "x",     "y",       "z",       "group",   "group.x",  "group.y",
    "group.z", "local", "local.x", "local.y", "local.z", "subgroup", "lane",
};

const char *const tile_coordinate_names[COORD_COUNT] = {
    [COORD_GROUP_X] = "group.x", "group.y", "group.z", [COORD_LOCAL_X] = "i", "j", "k",
};

/* All three are zero, or their product is positive and below 2^63. */
static bool volume_of(const uint64_t size[3], uint64_t *volume)
{
    return !__builtin_mul_overflow(size[0], size[1], volume) &&
           !__builtin_mul_overflow(*volume, size[2], volume) && *volume <= INT64_MAX &&
           (*volume || !(size[0] | size[1] | size[2]));
}

/* For a box of `width` by `height` items, in which a step along each axis moves so many threads. */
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
    uint64_t row = g->size[0], plane = row * g->size[1];
    g->narrow = g->threads <= INT32_MAX && g->group_threads <= GPUTRACE_LOCAL_MASK + 1;
    g->group_origin = unflattener_for(g->groups[0], g->groups[1], box[0], box[1] * row, box[2] * plane);
    g->local_offset = unflattener_for(box[0], box[1], 1, row, plane);
}

bool geometry_complete(struct geometry *g)
{
    const uint64_t box[3] = {g->group_size[0], g->group_size[1], g->group_size[2]};
    if (!volume_of(g->size, &g->threads) || !volume_of(box, &g->group_threads) ||
        g->group_threads > INT32_MAX)
        return false;
    if (!g->by_thread && !g->threads != !g->group_threads)
        return false;

    for (int axis = 0; axis < 3; axis++) {
        g->groups[axis] = g->group_threads ? divide_up(g->size[axis], box[axis]) : 0;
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

uint64_t wide_thread(const struct geometry *g, uint64_t group, uint64_t local)
{
    uint64_t thread = 0, stride = 1;
    for (int axis = 0; axis < 3; axis++) {
        thread += (group % g->groups[axis] * g->group_size[axis] + local % g->group_size[axis]) * stride;
        group /= g->groups[axis];
        local /= g->group_size[axis];
        stride *= g->size[axis];
    }
    return thread;
}

bool coordinate_known(const struct geometry *g, enum coordinate coordinate)
{
    bool recorded =
        coordinate == COORD_THREAD || (coordinate <= COORD_Z ? g->threads : g->group_threads) != 0;
    if (g->known <= KNOWS_NUMBERING || !recorded)
        return recorded;
    /* Along a single row, a row-major index needs no sizes. */
    if (coordinate <= COORD_Z)
        return g->known == KNOWS_GLOBAL && (coordinate != COORD_THREAD || geometry_rank(g) == 1);
    if (coordinate <= COORD_GROUP_Z)
        return coordinate != COORD_GROUP || g->group_count == g->groups[0];
    bool is_flat = coordinate == COORD_LOCAL || coordinate >= COORD_SUBGROUP;
    return g->known == KNOWS_GLOBAL ||
           (g->known == KNOWS_GROUP_AND_LOCAL && (!is_flat || g->group_threads == g->group_size[0]));
}

static uint64_t global_along(const struct geometry *g, uint64_t thread, unsigned axis)
{
    if (!g->threads)
        return axis == 0 ? thread : 0;
    if (axis == 0)
        return thread % g->size[0];
    return axis == 1 ? thread / g->size[0] % g->size[1] : thread / g->size[0] / g->size[1];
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

struct brief point_text(const struct geometry *g, uint64_t thread, enum coordinate first)
{
    int rank = geometry_rank(g);
    if (!coordinate_known(g, first))
        return brief("-");
    if (g->known == KNOWS_GROUP)
        rank = g->groups[2] > 1 ? 3 : g->groups[1] > 1 ? 2 : 1;
    if (rank == 1)
        return brief_unsigned(coordinate_of(g, thread, first));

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
    if (g->known == KNOWS_GROUP_AND_LOCAL)
        return brief("%s/%s", point_text(g, thread, COORD_GROUP_X).text,
                     point_text(g, thread, COORD_LOCAL_X).text);
    return g->known == KNOWS_NOTHING
               ? brief("#%" PRIu64, thread + 1)
               : point_text(g, thread, g->known == KNOWS_GLOBAL ? COORD_X : COORD_GROUP_X);
}

struct brief box_filter(const struct geometry *g, uint64_t first, uint64_t last)
{
    static const enum coordinate global[] = {COORD_X, COORD_Y, COORD_Z, COORD_THREAD};
    static const enum coordinate grouped[] = {COORD_GROUP_X, COORD_GROUP_Y, COORD_GROUP_Z, COORD_LOCAL_X,
                                              COORD_LOCAL_Y, COORD_LOCAL_Z, COORD_THREAD};
    struct brief result = {""};
    for (const enum coordinate *c = knows_only_groups(g) ? grouped : global; *c != COORD_THREAD; c++) {
        uint64_t low = coordinate_of(g, first, *c), high = coordinate_of(g, last, *c),
                 top = coordinate_of(g, g->threads - 1, *c);
        if (*c >= COORD_LOCAL_X && coordinate_of(g, first, *c - 4) != coordinate_of(g, last, *c - 4))
            low = 0, high = top;
        if (top == 0 && result.text[0])
            continue;
        append_to(result.text, sizeof result.text, "%s%s %s %" PRIu64, result.text[0] ? " && " : "",
                  (g->known == KNOWS_GROUP ? tile_coordinate_names : coordinate_names)[*c],
                  low == high ? "=="
                  : low       ? "in"
                              : "<=",
                  low ? low : high);
        if (low && low != high)
            append_to(result.text, sizeof result.text, "..%" PRIu64, high);
    }
    return result;
}

struct brief geometry_text(const struct geometry *g)
{
    if (g->known >= KNOWS_GROUP_AND_LOCAL)
        return brief(g->known == KNOWS_NOTHING ? "no thread ids"
                     : g->known == KNOWS_GROUP ? "groups but no threads"
                                               : "group size unknown");
    struct brief result = brief(g->known == KNOWS_ALL ? "%s" : "at least %s", "");
    int rank = geometry_rank(g);
    for (int axis = 0; g->threads && axis < rank; axis++)
        append_to(result.text, sizeof result.text, "%s%" PRIu64, axis ? "x" : "", g->size[axis]);
    append_to(result.text, sizeof result.text,
              g->threads == 1 ? " thread"
              : g->threads    ? " threads"
                              : "grid unknown");
    for (int axis = 0; g->group_threads && axis < rank; axis++)
        append_to(result.text, sizeof result.text, "%s%" PRIu32,
                  axis       ? "x"
                  : rank > 1 ? ", groups "
                             : ", groups of ",
                  g->group_size[axis]);
    return result;
}
