/* The shape of a dispatch, and the coordinates of a thread in it. A thread is known by one number: its
 * row-major index in the whole grid, x fastest. Every other coordinate is worked out from that. */
#pragma once

#include "trace/base/bits.h"
#include "trace/base/text.h"

enum { DEFAULT_SUBGROUP_SIZE = 32 };

/* Each x is followed by its y and z, so that `COORD_X + axis` and the like name one axis. */
enum coordinate {
    COORD_THREAD,
    COORD_X,
    COORD_Y,
    COORD_Z,
    COORD_GROUP,
    COORD_GROUP_X,
    COORD_GROUP_Y,
    COORD_GROUP_Z,
    COORD_LOCAL,
    COORD_LOCAL_X,
    COORD_LOCAL_Y,
    COORD_LOCAL_Z,
    COORD_SUBGROUP,
    COORD_LANE,
    COORD_COUNT
};

/* x, y or z. */
static inline bool coordinate_is_global_axis(enum coordinate c)
{
    return c == COORD_X || c == COORD_Y || c == COORD_Z;
}

/* thread, x, y or z. */
static inline bool coordinate_is_global(enum coordinate c)
{
    return c == COORD_THREAD || coordinate_is_global_axis(c);
}

/* group, or one of its axes. */
static inline bool coordinate_is_group(enum coordinate c)
{
    return c == COORD_GROUP || c == COORD_GROUP_X || c == COORD_GROUP_Y || c == COORD_GROUP_Z;
}

/* local, or one of its axes. */
static inline bool coordinate_is_local(enum coordinate c)
{
    return c == COORD_LOCAL || c == COORD_LOCAL_X || c == COORD_LOCAL_Y || c == COORD_LOCAL_Z;
}

/* subgroup or lane, which no slot records: they are estimated from the local index. */
static inline bool coordinate_is_estimated(enum coordinate c)
{
    return c == COORD_SUBGROUP || c == COORD_LANE;
}

/* The names that filters use. */
extern const char *const coordinate_names[COORD_COUNT];

/* The names that filters use under KNOWS_GROUP. Coordinates that such a log lacks have NULL. */
extern const char *const tile_coordinate_names[COORD_COUNT];

/* Turns a row-major index within a box into a distance in thread numbers, without dividing. */
struct unflattener {
    struct divider row, plane;             /* by the items in a row, and in a plane, of the box */
    uint32_t per_item, per_row, per_plane; /* what each whole one adds to the distance, modulo 2^32 */
};

/* How much a text log says about its threads. Except under KNOWS_ALL, the sizes are only large enough for the
 * threads that were seen, and coordinates that would depend on them are unknown. Files hold these numbers. */
enum knowledge {
    KNOWS_ALL = 0,
    KNOWS_NUMBERING = 1,       /* x, y, z and the thread's number */
    KNOWS_GLOBAL = 2,          /* x, y and z */
    KNOWS_GROUP_AND_LOCAL = 3, /* the group, and the position in it */
    KNOWS_GROUP = 4,   /* a "thread" is a group and an index into its tile, whose axes serve as local ones */
    KNOWS_NOTHING = 5, /* a "thread" is a message */
    KNOWLEDGE_COUNT
};

struct geometry {
    enum knowledge known;
    uint64_t size[3];       /* in threads; zeros if unknown */
    uint32_t group_size[3]; /* zeros if unknown */
    uint32_t subgroup_size; /* 0 if unknown */
    bool by_thread;         /* slots hold a thread number, and not a group and a local index */

    /* Set by geometry_complete(). Counts are 0 if unknown. */
    uint64_t threads, groups[3], group_count, group_threads;
    bool narrow; /* every thread number comes from the first slot of its record, by 32-bit arithmetic */
    struct unflattener group_origin; /* from a group's index to its first thread */
    struct unflattener local_offset; /* from a local index to the distance from that thread */
};

/* Works out the derived fields. Returns false if the sizes make no sense or the threads number 2^63 or more.
 */
bool geometry_complete(struct geometry *geometry);

/* Whether the two give the same threads the same slots. */
bool geometry_alike(const struct geometry *a, const struct geometry *b);

/* ---- What is known ---- */

/* Whether the source gave each thread's position in the whole grid, and not only in its group. */
static inline bool knows_global_position(const struct geometry *geometry)
{
    enum knowledge known = geometry->known;
    return known == KNOWS_ALL || known == KNOWS_NUMBERING || known == KNOWS_GLOBAL;
}

/* Whether the source gave groups, but no positions in the whole grid. */
static inline bool knows_only_groups(const struct geometry *geometry)
{
    return geometry->known == KNOWS_GROUP_AND_LOCAL || geometry->known == KNOWS_GROUP;
}

/* Whether a "thread" is a real thread, and not an element of a tile or a message. */
static inline bool knows_real_threads(const struct geometry *geometry)
{
    return geometry->known != KNOWS_GROUP && geometry->known != KNOWS_NOTHING;
}

bool coordinate_known(const struct geometry *geometry, enum coordinate coordinate);

static inline uint32_t lanes_per_subgroup(const struct geometry *geometry)
{
    return geometry->subgroup_size ? geometry->subgroup_size : DEFAULT_SUBGROUP_SIZE;
}

/* The number of axes up to the last that is longer than one thread; 1 if unknown. */
static inline int geometry_rank(const struct geometry *geometry)
{
    if (geometry->size[2] > 1)
        return 3;
    return geometry->size[1] > 1 ? 2 : 1;
}

/* ---- From a slot's group and local index to a thread, and on to its coordinates ---- */

/* What a slot's group must stay below. */
static inline uint64_t group_limit(const struct geometry *geometry)
{
    const uint64_t word_limit = UINT64_C(1) << 32;
    if (!geometry->by_thread)
        return geometry->group_count;
    if (!geometry->threads)
        return word_limit;
    return MIN(geometry->threads, word_limit);
}

/* What a slot's local index must stay below. */
static inline uint64_t local_limit(const struct geometry *geometry)
{
    return geometry->by_thread ? 1 : geometry->group_threads;
}

static inline uint32_t unflatten(const struct unflattener *u, uint32_t index)
{
    return index * u->per_item + divide_by(index, u->row) * u->per_row +
           divide_by(index, u->plane) * u->per_plane;
}

/* The thread's number, for a geometry that is `narrow`. A loop over this vectorises. */
static inline uint32_t narrow_thread(const struct geometry *geometry, uint32_t group, uint32_t local)
{
    return unflatten(&geometry->group_origin, group) + unflatten(&geometry->local_offset, local);
}

/* The thread's number, for a geometry that is not `narrow`. */
uint64_t wide_thread(const struct geometry *geometry, uint64_t group, uint64_t local);

static inline uint64_t geometry_thread(const struct geometry *geometry, uint64_t group, uint32_t local)
{
    if (geometry->narrow)
        return narrow_thread(geometry, (uint32_t)group, local);
    return wide_thread(geometry, group, local);
}

/* One coordinate of a thread. An unknown grid is taken as one long row. */
uint64_t coordinate_of(const struct geometry *geometry, uint64_t thread, enum coordinate coordinate);

/* ---- Text ---- */

/* "(3,1)": the coordinates from `first` on, as many as the grid has axes; "-" if they are unknown. */
struct brief point_text(const struct geometry *geometry, uint64_t thread, enum coordinate first);

/* "37", or what stands in for a number that is unknown: "(3,1)", "group/local" or "#message". */
struct brief thread_label(const struct geometry *geometry, uint64_t thread);

/* As thread_label(), for a table that also has columns for the group and the local index. */
static inline struct brief thread_column(const struct geometry *geometry, uint64_t thread)
{
    return knows_only_groups(geometry) ? brief("-") : thread_label(geometry, thread);
}

/* A filter that selects the box between two threads, by whichever coordinates a text log has. */
struct brief box_filter(const struct geometry *geometry, uint64_t first, uint64_t last);

/* "64x64 threads, groups 16x16". */
struct brief geometry_text(const struct geometry *geometry);
