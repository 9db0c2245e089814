/* Takes a stratified sample of a set's threads, and adds the ends of its runs, where a pattern's bounds show.
 */
#include "trace/explain/sample.h"

enum {
    UNIFORM_POINTS = 512,
    OUTER_RUNS = 64, /* the ends of this many first runs, and as many last ones, are all taken */
    INNER_RUNS = 128 /* and those of about this many in between */
};

struct point point_of(const struct space *space, uint64_t thread)
{
    struct point point;
    for (int c = 0; c < COORD_COUNT; c++)
        point.at[c] = coordinate_of(space->geometry, thread, c);
    return point;
}

bool sample_add(struct task *task, const struct space *space, struct sample *sample, uint64_t thread)
{
    struct point point = point_of(space, thread);
    for (int axis = 0; axis < 3; axis++)
        if (point.at[COORD_X + axis] >= space->extent[axis])
            return true;
    return LIST_PUSH(task, &sample->points, point);
}

/* A hash of `seed` below `limit`. Even spacing alone would fall in step with the very strides that we look
 * for. */
static uint64_t jitter(uint64_t seed, uint64_t limit)
{
    seed = (seed + 1) * UINT64_C(0x9E3779B97F4A7C15);
    seed = (seed ^ seed >> 29) * UINT64_C(0xBF58476D1CE4E5B9);
    return (seed ^ seed >> 32) % limit;
}

/* Splits the cursor's `count` threads into equal strata, and takes one from each. */
static bool add_uniform(struct task *task, const struct space *space, struct run_cursor at, uint64_t count,
                        struct sample *sample)
{
    if (count == 0)
        return true;
    uint64_t stride = divide_up(count, UNIFORM_POINTS);
    uint64_t stratum = 0;
    uint64_t rank = jitter(stratum, stride); /* among the threads, of the next one to take */
    uint64_t before = 0;                     /* threads in the runs before the current one */

    while (run_next(&at)) {
        uint64_t length = at.run.end - at.run.first;
        while (rank < before + length) {
            if (!sample_add(task, space, sample, at.run.first + (rank - before)))
                return false;
            stratum++;
            rank = stratum * stride + jitter(stratum, stride);
        }
        before += length;
        before += run_skip(&at, rank - before);
    }
    sample->uniform = sample->points.count;
    return true;
}

static bool add_run_ends(struct task *task, const struct space *space, struct run_cursor at, uint64_t count,
                         struct sample *sample)
{
    uint64_t runs = at.set->runs;
    uint64_t stride = runs / INNER_RUNS + 1;
    uint64_t next_inner = 0;
    for (uint64_t i = 0; i <= runs && run_next(&at); i++) {
        bool is_inner = i >= OUTER_RUNS && i + OUTER_RUNS < runs;
        if (is_inner && i < next_inner) {
            /* Runs of the usual length stand in for those that are skipped, which are not counted. */
            uint64_t usual_length = divide_up(count, runs);
            uint64_t wanted = MIN(next_inner, runs - OUTER_RUNS) - i;
            i += run_skip(&at, wanted * usual_length) / usual_length;
            continue;
        }
        next_inner = i + 1 + jitter(i, 2 * stride);

        uint64_t last = at.run.end - 1;
        if (!sample_add(task, space, sample, at.run.first))
            return false;
        if (last != at.run.first && !sample_add(task, space, sample, last))
            return false;
    }
    return true;
}

/* Samples the `count` threads that a cursor visits. */
static bool sample_threads(struct task *task, const struct space *space, struct run_cursor threads,
                           uint64_t count, struct sample *sample)
{
    if (!add_uniform(task, space, threads, count, sample))
        return false;
    bool took_all = count <= UNIFORM_POINTS;
    return took_all || add_run_ends(task, space, threads, count, sample);
}

bool sample_set(struct task *task, const struct space *space, const struct thread_set *set,
                struct sampled_set *sampled)
{
    *sampled = (struct sampled_set){.set = set};
    struct run_cursor members = {.set = set};
    struct run_cursor others = {.set = set, .complement_end = space->threads};
    if (!sample_threads(task, space, members, set->count, &sampled->inside))
        return false;
    return sample_threads(task, space, others, space->threads - set->count, &sampled->outside);
}

void sampled_set_free(struct sampled_set *sampled)
{
    free(sampled->inside.points.items);
    free(sampled->outside.points.items);
}
