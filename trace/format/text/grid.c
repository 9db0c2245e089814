/* Measures how far a draft's records reach on each axis, and checks that against the sizes that the user
 * gave. For a dump, which has both numbers and coordinates of threads, it works out the sizes that make those
 * agree. */
#include "trace/format/text/grid.h"

#include "trace/base/wording.h"

/* ---- Dumps, in which thread = (z * height + y) * width + x ---- */

/* Whether the width in `geometry` gives every record its thread's number. The first record that is off the
 * plane z = 0 sets the height. */
static bool try_width(const struct draft *draft, struct geometry *geometry)
{
    bool has_height = false;
    for (size_t i = 0; i < draft->records.count; i++) {
        const struct draft_record *record = &draft->records.items[i];
        uint32_t thread = record->inner[0];
        uint32_t z = record->outer[2];
        if (z > 0 && !has_height) {
            uint64_t rows_in_earlier_planes =
                (thread - record->outer[0]) / geometry->size[0] - record->outer[1];
            uint64_t height = MIN(rows_in_earlier_planes, UINT32_MAX) / z;
            geometry->size[1] = MAX(geometry->size[1], height);
            has_height = true;
        }
        if (thread_of_record(draft, geometry, record) != thread)
            return false;
    }
    return true;
}

/* Each thread's number less its x is a multiple of the width. Returns their greatest common divisor, or 0. */
static uint64_t multiple_of_width(const struct draft *draft)
{
    uint64_t multiple = 0;
    for (size_t i = 0; i < draft->records.count; i++) {
        uint32_t row_start = draft->records.items[i].inner[0] - draft->records.items[i].outer[0];
        if (row_start != 0 && row_start != multiple)
            multiple = common_divisor(row_start, multiple);
    }
    return multiple;
}

/* Tries the possible widths from the greatest down. `geometry` starts with the least sizes that hold the
 * records. */
static bool solve_numbering(struct log *log, const struct draft *draft, struct geometry *geometry)
{
    enum { MAX_GUESSES = 1 << 12 };
    uint64_t multiple = multiple_of_width(draft);
    if (multiple == 0)
        multiple = geometry->size[0];

    for (uint64_t divisor = 1; divisor <= MAX_GUESSES && multiple / divisor >= geometry->size[0]; divisor++) {
        struct geometry guess = *geometry;
        guess.size[0] = multiple / divisor;
        if (multiple % divisor == 0 && try_width(draft, &guess)) {
            *geometry = guess;
            return true;
        }
    }
    return task_fail(log->task, GPUTRACE_E_CORRUPT,
                     "in dispatch %" PRIu64
                     ", no grid gives these threads their x, y and z: delete the thread "
                     "column or the other three",
                     draft->launch);
}

/* ---- Measuring ---- */

/* One past the greatest of each kind of coordinate. */
struct extents {
    uint64_t outer[3], inner[3];
    uint64_t global[3]; /* if the records are by group, and the group size is known */
};

static struct extents measure_records(const struct draft *draft, const uint32_t group_size[3])
{
    struct extents extents = {0};
    for (size_t i = 0; i < draft->records.count; i++) {
        const struct draft_record *record = &draft->records.items[i];
        for (int axis = 0; axis < 3; axis++) {
            uint64_t outer = record->outer[axis];
            uint64_t inner = record->inner[axis];
            extents.outer[axis] = MAX(extents.outer[axis], outer + 1);
            extents.inner[axis] = MAX(extents.inner[axis], inner + 1);
            extents.global[axis] = MAX(extents.global[axis], outer * group_size[axis] + inner + 1);
        }
    }
    return extents;
}

static bool fail_outside(struct log *log, enum phrase option, int axis, uint64_t extent)
{
    return task_fail(log->task, GPUTRACE_E_INVALID, "the log has a thread at %c = %" PRIu64 ", outside %s",
                     "xyz"[axis], extent - 1, phrase(option));
}

/* A size that the user gave adds to what is known: a group size places the threads, and a grid's numbers
 * them. */
static bool measure_grid(struct log *log, const struct draft *draft, struct geometry *geometry)
{
    const struct open_options *given = log->options;
    struct extents extents = measure_records(draft, given->group_size);
    bool has_group_size = draft->known == KNOWS_GROUP_AND_LOCAL && given->group_size[0];
    if (has_group_size)
        geometry->known = KNOWS_GLOBAL;
    bool has_size = given->size[0] && !is_by_group(geometry->known);
    if (has_size)
        geometry->known = KNOWS_ALL;

    for (int axis = 0; axis < 3; axis++) {
        if (has_group_size && extents.inner[axis] > given->group_size[axis])
            return fail_outside(log, PHRASE_GROUP_SIZE, axis, extents.inner[axis]);
        if (has_group_size)
            geometry->group_size[axis] = given->group_size[axis];
        else if (is_by_group(draft->known))
            geometry->group_size[axis] = (uint32_t)MIN(extents.inner[axis], INT32_MAX + 1u);

        uint64_t reach = has_group_size ? extents.global[axis] : extents.outer[axis];
        if (has_size && reach > given->size[axis])
            return fail_outside(log, PHRASE_SIZE, axis, reach);
        if (has_size)
            geometry->size[axis] = given->size[axis];
        else
            geometry->size[axis] = extents.outer[axis] * MAX(geometry->group_size[axis], 1);
    }

    if (geometry->known == KNOWS_NUMBERING)
        return solve_numbering(log, draft, geometry);
    return true;
}

bool find_grid(struct log *log, const struct draft *draft, struct geometry *geometry)
{
    *geometry = (struct geometry){.by_thread = true, .known = draft->known};
    bool has_coordinates =
        draft->records.count > 0 && draft->known != KNOWS_ALL && draft->known != KNOWS_NOTHING;
    if (has_coordinates && !measure_grid(log, draft, geometry))
        return false;
    if (!geometry_complete(geometry) || geometry->threads > UINT64_C(1) << 32)
        return task_fail(log->task, GPUTRACE_E_LIMIT,
                         "a dispatch spans more than 2^32 threads, the limit for a text log");
    return true;
}
