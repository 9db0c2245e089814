/* A grid can have billions of threads, so they are not tested one by one. Along a stretch of consecutive
 * threads, a coordinate either stays put or rises by one each time. Each term can therefore say how long its
 * answer will last, and the check leaps from one change to the next. */
#include "trace/explain/check.h"

#include "trace/explain/check_bitmap.h"

/* The check gives up after this many leaps, and so many more for each run of the set. */
enum { BASE_STEPS = 1 << 22, STEPS_PER_RUN = 64 };

/* A test gives the same answer for `length` threads, from the current one on. */
struct stretch {
    uint64_t length;
    bool holds;
};

/* Whether the coordinate rises by one from each thread to the next, until it wraps. */
static bool rises_with_thread(enum coordinate c)
{
    return c == COORD_THREAD || c == COORD_X || c == COORD_LOCAL || c == COORD_LOCAL_X || c == COORD_LANE;
}

/* For how many threads the coordinate is sure to go on staying put, or rising. */
static uint64_t steady_length(const struct geometry *g, uint64_t thread, enum coordinate coordinate)
{
    uint64_t width = g->threads ? g->size[0] : UINT64_MAX;
    uint64_t x = thread % width;
    switch (coordinate) {
    case COORD_THREAD: return UINT64_MAX;
    case COORD_X:
    case COORD_Y:
    case COORD_GROUP_Y:
    case COORD_LOCAL_Y: return width - x;
    case COORD_Z:
    case COORD_GROUP_Z:
    case COORD_LOCAL_Z: return g->threads ? width * g->size[1] - thread % (width * g->size[1]) : UINT64_MAX;
    default: break;
    }

    uint64_t rest_of_group_row = MIN(width - x, g->group_size[0] - x % g->group_size[0]);
    if (!coordinate_is_estimated(coordinate))
        return rest_of_group_row;
    uint64_t rest_of_subgroup = lanes_per_subgroup(g) - coordinate_of(g, thread, COORD_LANE);
    return MIN(rest_of_group_row, rest_of_subgroup);
}

/* How far a rising value has to go before it enters or leaves the term's range. */
static uint64_t distance_to_bound(const struct term *term, uint64_t value)
{
    if (value > term->high)
        return term->modulus ? term->modulus - value + term->low : UINT64_MAX;
    return value < term->low ? term->low - value : term->high + 1 - value;
}

static struct stretch term_stretch(const struct geometry *g, const struct term *term, uint64_t thread)
{
    uint64_t value = coordinate_of(g, thread, term->coordinate);
    if (term->modulus)
        value %= term->modulus;

    uint64_t length = steady_length(g, thread, term->coordinate);
    if (rises_with_thread(term->coordinate))
        length = MIN(length, distance_to_bound(term, value));

    bool inside = value >= term->low && value <= term->high;
    return (struct stretch){.length = length, .holds = inside != term->outside};
}

/* A conjunction holds for as long as all of its terms do, and fails for as long as any one does. */
static struct stretch conjunction_stretch(const struct geometry *g, const struct term *terms, int count,
                                          uint64_t thread)
{
    uint64_t all_hold = UINT64_MAX;
    uint64_t one_fails = 0;
    for (int i = 0; i < count; i++) {
        struct stretch stretch = term_stretch(g, &terms[i], thread);
        if (stretch.holds)
            all_hold = MIN(all_hold, stretch.length);
        else
            one_fails = MAX(one_fails, stretch.length);
    }

    if (one_fails > 0)
        return (struct stretch){.length = one_fails, .holds = false};
    return (struct stretch){.length = all_hold, .holds = true};
}

/* Whether a thread is a member. It moves the cursor on, so the threads asked about must not go back. */
static struct stretch member_stretch(const struct space *space, struct run_cursor *members, uint64_t thread)
{
    while (members->run.end <= thread)
        if (!run_next(members))
            members->run = (struct run){space->threads, space->threads};

    if (thread < members->run.first)
        return (struct stretch){.length = members->run.first - thread, .holds = false};
    return (struct stretch){.length = members->run.end - thread, .holds = true};
}

/* Counts a stretch of mistakes, and keeps its two ends as examples. */
static void add_mistakes(struct mistakes *mistakes, uint64_t first, uint64_t length)
{
    mistakes->count += length;
    if (mistakes->example_count < MAX_COUNTEREXAMPLES)
        mistakes->examples[mistakes->example_count++] = first;
    if (mistakes->example_count < MAX_COUNTEREXAMPLES && length > 1)
        mistakes->examples[mistakes->example_count++] = first + length - 1;
}

/* Makes the terms that hold for the threads that are not padding, and returns how many there are. */
static int extent_terms(const struct space *space, struct term terms[3])
{
    int count = 0;
    for (int axis = 0; axis < 3; axis++)
        if (space->extent[axis] < space->geometry->size[axis])
            terms[count++] = (struct term){.coordinate = COORD_X + axis, .high = space->extent[axis] - 1};
    return count;
}

bool check_pattern(struct task *task, const struct space *space, const struct pattern *pattern,
                   struct run_cursor members, bool exhaustive, struct fit *fit)
{
    /* With few runs, leaping is quicker even than taking 64 at a time. */
    if (members.set->is_bitmap && space->names && members.set->runs > space->threads / 1024)
        return check_pattern_on_bitmap(task, space, pattern, members, exhaustive, fit);

    const struct geometry *g = space->geometry;
    struct term extent[3];
    int extent_count = extent_terms(space, extent);
    uint64_t max_steps = BASE_STEPS + STEPS_PER_RUN * members.set->runs;
    *fit = (struct fit){0};

    uint64_t thread = 0;
    for (uint64_t step = 0; thread < space->threads; step++) {
        if (step == max_steps || !task_running(task))
            return false;

        struct stretch counted = conjunction_stretch(g, extent, extent_count, thread);
        uint64_t length = MIN(counted.length, space->threads - thread);
        if (!counted.holds) {
            thread += length;
            continue;
        }

        struct stretch member = member_stretch(space, &members, thread);
        struct stretch selected = conjunction_stretch(g, pattern->terms, pattern->count, thread);
        length = MIN(length, member.length);
        length = MIN(length, selected.length);
        if (member.holds && selected.holds)
            fit->covered += length;
        else if (member.holds)
            add_mistakes(&fit->missed, thread, length);
        else if (selected.holds)
            add_mistakes(&fit->extra, thread, length);

        if (!exhaustive && fit->missed.example_count + fit->extra.example_count >= MAX_COUNTEREXAMPLES)
            break;
        thread += length;
    }
    return true;
}
