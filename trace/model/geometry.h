/* The shape of a dispatch, and a thread's place in it. */
#pragma once

#include "trace/base/bits.h"
#include "trace/base/text.h"

enum { DEFAULT_SUBGROUP_SIZE = 32 };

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

extern const char *const coordinate_names[COORD_COUNT];
/* What filters call them under KNOWS_GROUP; NULL for most. */
extern const char *const tile_coordinate_names[COORD_COUNT];

/* Turns a row-major index within one box into a step in the thread number, without dividing. */
struct unflattener {
    struct divider row, plane;
    uint32_t per_item, per_row, per_plane;
};

/* How much a text log says of its threads. Past the first, sizes are just large enough for the threads seen,
 * and the coordinates that rest on such a guess are unknown. Saved traces hold these numbers. */
enum knowledge {
    KNOWS_ALL,
    KNOWS_NUMBERING, /* x, y, z and the thread */
    KNOWS_GLOBAL,    /* x, y and z */
    KNOWS_GROUP_AND_LOCAL,
    KNOWS_GROUP,   /* a "thread" is a group and an index into its tile, whose axes stand in for local ones */
    KNOWS_NOTHING, /* a "thread" is a message */
    KNOWLEDGE_COUNT
};

struct geometry {
    enum knowledge known;
    uint64_t size[3];       /* in threads; zeros if unknown */
    uint32_t group_size[3]; /* zeros if unknown */
    uint32_t subgroup_size; /* 0 if unknown */
    bool by_thread; /* slots hold a thread number, where they usually hold a group and a local index */

    /* Set by geometry_complete(); counts are 0 if unknown. */
    uint64_t threads, groups[3], group_count, group_threads;
    bool narrow; /* every thread number comes from the first slot of its record, by 32-bit arithmetic */
    struct unflattener group_origin, local_offset;
};

/* Returns false if the sizes make no sense or the threads number 2^63 or more. */
bool geometry_complete(struct geometry *geometry);

/* Whether the two give the same threads the same slots. */
bool geometry_alike(const struct geometry *a, const struct geometry *b);

static inline uint32_t unflatten(const struct unflattener *u, uint32_t index)
{
    return index * u->per_item + divide_by(index, u->row) * u->per_row +
           divide_by(index, u->plane) * u->per_plane;
}

static inline uint32_t narrow_thread(const struct geometry *geometry, uint32_t group, uint32_t local)
{
    return unflatten(&geometry->group_origin, group) + unflatten(&geometry->local_offset, local);
}

uint64_t wide_thread(const struct geometry *geometry, uint64_t group, uint64_t local);

static inline uint64_t geometry_thread(const struct geometry *geometry, uint64_t group, uint32_t local)
{
    return geometry->narrow ? narrow_thread(geometry, (uint32_t)group, local)
                            : wide_thread(geometry, group, local);
}

/* What a slot's group and local index must stay below. */
static inline uint64_t group_limit(const struct geometry *geometry)
{
    if (!geometry->by_thread)
        return geometry->group_count;
    return geometry->threads ? MIN(geometry->threads, UINT64_C(1) << 32) : UINT64_C(1) << 32;
}

static inline uint64_t local_limit(const struct geometry *geometry)
{
    return geometry->by_thread ? 1 : geometry->group_threads;
}

static inline uint32_t lanes_per_subgroup(const struct geometry *geometry)
{
    return geometry->subgroup_size ? geometry->subgroup_size : DEFAULT_SUBGROUP_SIZE;
}

/* The number of axes up to the last that is longer than one thread; 1 if unknown. */
static inline int geometry_rank(const struct geometry *geometry)
{
    return geometry->size[2] > 1 ? 3 : geometry->size[1] > 1 ? 2 : 1;
}

static inline bool knows_only_groups(const struct geometry *geometry)
{
    return geometry->known == KNOWS_GROUP_AND_LOCAL || geometry->known == KNOWS_GROUP;
}

bool coordinate_known(const struct geometry *geometry, enum coordinate coordinate);

/* An unknown grid is taken as one long row. */
uint64_t coordinate_of(const struct geometry *geometry, uint64_t thread, enum coordinate coordinate);

/* "(3,1)" for the three coordinates from `first` on, as many as the grid has axes; "-" if unknown. */
struct brief point_text(const struct geometry *geometry, uint64_t thread, enum coordinate first);

/* For a table: "37", or whatever stands in for an unknown number: "(3,1)", "group/local" or "#message". */
struct brief thread_label(const struct geometry *geometry, uint64_t thread);

/* The same, beside columns for the group and the local index. */
static inline struct brief thread_column(const struct geometry *geometry, uint64_t thread)
{
    return knows_only_groups(geometry) ? brief("-") : thread_label(geometry, thread);
}

/* A filter for the box between two threads, from whichever coordinates a text log has. */
struct brief box_filter(const struct geometry *geometry, uint64_t first, uint64_t last);

/* "64x64 threads, groups 16x16". */
struct brief geometry_text(const struct geometry *geometry);
