/* Compares a pattern with a set over the whole grid. Along a stretch of threads a coordinate either stays put
 * or rises by one, so each term can say how long its answer lasts, and the check leaps from change to change.
 */
#include "trace/explain/pattern.h"

enum { BASE_STEPS = 1 << 22, STEPS_PER_RUN = 64 };

struct stretch {
    uint64_t length;
    bool holds;
};

/* For how many threads the coordinate goes on as it is. */
static uint64_t steady_length(const struct geometry *g, uint64_t thread, enum coordinate coordinate)
{
    uint64_t width = g->threads ? g->size[0] : UINT64_MAX, x = thread % width;
    switch (coordinate) {
    case COORD_THREAD: return UINT64_MAX;
    case COORD_X:
    case COORD_Y:
    case COORD_GROUP_Y:
    case COORD_LOCAL_Y: return width - x;
    case COORD_Z:
    case COORD_GROUP_Z:
    case COORD_LOCAL_Z: return g->threads ? width * g->size[1] - thread % (width * g->size[1]) : UINT64_MAX;
    default: return MIN(width - x, g->group_size[0] - x % g->group_size[0]);
    }
}

static struct stretch term_stretch(const struct geometry *g, const struct term *term, uint64_t thread)
{
    enum coordinate c = term->coordinate;
    uint64_t length = steady_length(g, thread, c), value = coordinate_of(g, thread, c);
    if (c == COORD_LANE || c == COORD_SUBGROUP)
        length = MIN(length, lanes_per_subgroup(g) -
                                 (c == COORD_LANE ? value : coordinate_of(g, thread, COORD_LANE)));
    if (term->modulus)
        value %= term->modulus;

    bool rising = c <= COORD_X || c == COORD_LOCAL || c == COORD_LOCAL_X || c == COORD_LANE;
    if (rising && value <= term->high)
        length = MIN(length, (value < term->low ? term->low : term->high + 1) - value);
    else if (rising && term->modulus)
        length = MIN(length, term->modulus - value + term->low);
    return (struct stretch){length, (value >= term->low && value <= term->high) != term->outside};
}

static struct stretch conjunction_stretch(const struct geometry *g, const struct term *terms, int count,
                                          uint64_t thread)
{
    uint64_t all_hold = UINT64_MAX, one_fails = 0;
    for (int i = 0; i < count; i++) {
        struct stretch stretch = term_stretch(g, &terms[i], thread);
        if (stretch.holds)
            all_hold = MIN(all_hold, stretch.length);
        else
            one_fails = MAX(one_fails, stretch.length);
    }
    return (struct stretch){one_fails ? one_fails : all_hold, !one_fails};
}

static void note_counterexample(uint64_t *threads, size_t *count, uint64_t first, uint64_t length)
{
    if (*count < MAX_COUNTEREXAMPLES)
        threads[(*count)++] = first;
    if (*count < MAX_COUNTEREXAMPLES && length > 1)
        threads[(*count)++] = first + length - 1;
}

static void tally(struct outcome *outcome, bool member, bool selected, uint64_t first, uint64_t length)
{
    if (member && selected) {
        outcome->covered += length;
    } else if (member) {
        outcome->missed += length;
        note_counterexample(outcome->missed_threads, &outcome->missed_count, first, length);
    } else if (selected) {
        outcome->extra += length;
        note_counterexample(outcome->extra_threads, &outcome->extra_count, first, length);
    }
}

static int padding_terms(const struct space *space, struct term terms[3])
{
    int count = 0;
    for (int axis = 0; axis < 3; axis++)
        if (space->extent[axis] < space->geometry->size[axis])
            terms[count++] = (struct term){.coordinate = COORD_X + axis, .high = space->extent[axis] - 1};
    return count;
}

bool check_pattern(struct task *task, const struct space *space, const struct pattern *pattern,
                   struct run_cursor members, bool exhaustive, struct outcome *outcome)
{
    struct term unpadded[3];
    int unpadded_count = padding_terms(space, unpadded);
    uint64_t steps = BASE_STEPS + STEPS_PER_RUN * members.set->runs;
    *outcome = (struct outcome){0};

    for (uint64_t thread = 0, length; thread < space->threads; thread += length) {
        if (steps-- == 0 || !task_running(task))
            return false;
        while (members.run.end <= thread)
            if (!run_next(&members))
                members.run = (struct run){space->threads, space->threads};
        struct stretch real = conjunction_stretch(space->geometry, unpadded, unpadded_count, thread);
        length = MIN(real.length, space->threads - thread);
        if (!real.holds)
            continue;

        bool member = members.run.first <= thread;
        struct stretch selected =
            conjunction_stretch(space->geometry, pattern->terms, pattern->count, thread);
        length = MIN(MIN(length, selected.length), (member ? members.run.end : members.run.first) - thread);
        tally(outcome, member, selected.holds, thread, length);
        if (!exhaustive && outcome->missed_count + outcome->extra_count >= MAX_COUNTEREXAMPLES)
            break;
    }
    return true;
}
