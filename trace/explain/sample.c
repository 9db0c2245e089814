#include "trace/explain/pattern.h"

enum { UNIFORM_POINTS = 512, EDGE_RUNS = 64, SPREAD_RUNS = 128 };

bool sample_add(struct task *task, const struct space *space, struct sample *sample, uint64_t thread)
{
    struct point point;
    for (int c = 0; c < COORD_COUNT; c++)
        point.at[c] = coordinate_of(space->geometry, thread, c);
    for (int axis = 0; axis < 3; axis++)
        if (point.at[COORD_X + axis] >= space->extent[axis])
            return true;
    return LIST_PUSH(task, &sample->points, point);
}

/* Even spacing alone would fall in step with the very strides that we look for. */
static uint64_t jitter(uint64_t seed, uint64_t limit)
{
    seed = (seed + 1) * UINT64_C(0x9E3779B97F4A7C15);
    seed = (seed ^ seed >> 29) * UINT64_C(0xBF58476D1CE4E5B9);
    return (seed ^ seed >> 32) % limit;
}

static bool add_uniform(struct task *task, const struct space *space, struct run_cursor at, uint64_t count,
                        struct sample *sample)
{
    uint64_t stride = divide_up(count, UNIFORM_POINTS), stratum = 0, rank = jitter(0, MAX(stride, 1)),
             before = 0;
    for (; stride && run_next(&at); before += at.run.end - at.run.first) {
        for (; rank - before < at.run.end - at.run.first; rank = stratum * stride + jitter(stratum, stride)) {
            if (!sample_add(task, space, sample, at.run.first + rank - before))
                return false;
            stratum++;
        }
    }
    sample->uniform = sample->points.count;
    return true;
}

static bool add_edges(struct task *task, const struct space *space, struct run_cursor at,
                      struct sample *sample)
{
    uint64_t runs = at.set->runs, stride = runs / SPREAD_RUNS + 1, next = 0;
    for (uint64_t i = 0; run_next(&at); i++) {
        if (i >= EDGE_RUNS && i + EDGE_RUNS < runs && i < next)
            continue;
        next = i + 1 + jitter(i, 2 * stride);
        if (!sample_add(task, space, sample, at.run.first) ||
            (at.run.end - at.run.first > 1 && !sample_add(task, space, sample, at.run.end - 1)))
            return false;
    }
    return true;
}

bool sample_threads(struct task *task, const struct space *space, struct run_cursor members, uint64_t count,
                    struct sample *sample)
{
    *sample = (struct sample){0};
    return add_uniform(task, space, members, count, sample) &&
           (count <= UNIFORM_POINTS || add_edges(task, space, members, sample));
}
