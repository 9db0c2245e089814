/* Grows a box round one member until it would take in an outsider.
 *
 * A thread's number is written in mixed radix, with two digits for each axis: the position within a period,
 * and the period. A box is a range of each digit. With a period of 1 it is a plain rectangle, with the
 * group's size it ranges over local positions and groups, and with any other it is a stride. Each way of
 * splitting the axes is tried, with each digit growing first, and the box that holds the most members wins.
 */
#include "trace/explain/cover.h"

#include "trace/explain/chance.h"

#include <math.h>

enum {
    DIGITS = 6,
    SEEDS_TRIED = 8,
    LEAST_MEMBERS = 4,
    LEAST_BITS = 12,    /* how unlikely a box must be, among members that were scattered at random */
    MAX_WORK = 1 << 24, /* rows of boxes that are looked at; it bounds the time */
};

struct box {
    struct digit {
        uint64_t stride, size;
        uint64_t low, high;
    } digits[DIGITS]; /* the position and the period along x, then along y and z */
};

struct coverer {
    const struct space *space;
    uint64_t size[3];
    uint64_t *allowed;   /* a bit for each member, and for what counts neither way, such as padding */
    uint64_t *uncovered; /* a bit for each member that no part has yet */
    uint64_t left;       /* how many those are */
    double bits_per_member;
    uint64_t work;
};

/* ---- Going through a box ---- */

enum visit { TEST_ALLOWED, COUNT_UNCOVERED, MARK_COVERED };

struct box_walk {
    enum visit visit;
    uint64_t count, first;
};

/* Returns false if it meets a thread that is not allowed. */
VECTORISED static bool visit_run(struct coverer *c, struct box_walk *walk, uint64_t first, uint64_t last)
{
    c->work += 1 + (last - first) / 512;
    for (uint64_t word = first / 64; word <= last / 64; word++) {
        uint64_t mask = UINT64_MAX;
        if (word == first / 64)
            mask &= UINT64_MAX << first % 64;
        if (word == last / 64)
            mask &= UINT64_MAX >> (63 - last % 64);

        if (walk->visit == TEST_ALLOWED && (~c->allowed[word] & mask))
            return false;
        uint64_t uncovered = walk->visit == TEST_ALLOWED ? 0 : c->uncovered[word] & mask;
        if (uncovered && walk->count == 0)
            walk->first = 64 * word + lowest_bit(uncovered);
        if (uncovered)
            walk->count += count_bits(uncovered);
        if (walk->visit == MARK_COVERED)
            c->uncovered[word] &= ~mask;
    }
    return true;
}

static bool is_whole(struct digit digit)
{
    return digit.low == 0 && digit.high + 1 == digit.size;
}

/* Goes through the digits from `top` down. Those below `lowest` are whole, so they make one run with it. */
static bool walk_digits(struct coverer *c, struct box_walk *walk, const struct box *box, int top, int lowest,
                        uint64_t base)
{
    struct digit digit = box->digits[top];
    if (top == lowest) {
        uint64_t end = MIN(base + (digit.high + 1) * digit.stride, c->space->threads);
        return visit_run(c, walk, base + digit.low * digit.stride, end - 1);
    }
    for (uint64_t value = digit.low; value <= digit.high; value++)
        if (!walk_digits(c, walk, box, top - 1, lowest, base + value * digit.stride))
            return false;
    return true;
}

static bool walk_box(struct coverer *c, struct box_walk *walk, const struct box *box)
{
    int lowest = 0;
    while (lowest + 1 < DIGITS && is_whole(box->digits[lowest]))
        lowest++;
    return walk_digits(c, walk, box, DIGITS - 1, lowest, 0);
}

/* ---- Growing a box ---- */

/* Moves one bound as far as it can go, in steps that double and then halve. */
static void grow_bound(struct coverer *c, struct box *box, int i, bool upwards)
{
    struct digit *digit = &box->digits[i];
    for (uint64_t step = 1; step > 0 && c->work < MAX_WORK;) {
        step = MIN(step, upwards ? digit->size - 1 - digit->high : digit->low);
        if (step == 0)
            return;
        struct box slab = *box;
        slab.digits[i].low = upwards ? digit->high + 1 : digit->low - step;
        slab.digits[i].high = slab.digits[i].low + step - 1;
        if (!walk_box(c, &(struct box_walk){.visit = TEST_ALLOWED}, &slab)) {
            step /= 2;
            continue;
        }
        digit->low = MIN(digit->low, slab.digits[i].low);
        digit->high = MAX(digit->high, slab.digits[i].high);
        step *= 2;
    }
}

static struct box box_at(const struct coverer *c, const uint64_t periods[3], uint64_t seed)
{
    struct box box;
    uint64_t stride = 1;
    for (int i = 0; i < DIGITS; i++) {
        uint64_t size = i % 2 ? c->size[i / 2] / periods[i / 2] : periods[i / 2];
        assert(size > 0);
        uint64_t value = seed / stride % size;
        box.digits[i] = (struct digit){.stride = stride, .size = size, .low = value, .high = value};
        stride *= size;
    }
    return box;
}

/* ---- A box as a pattern ---- */

static bool add_term(const struct coverer *c, struct pattern *pattern, enum coordinate coordinate,
                     uint64_t modulus, uint64_t low, uint64_t high)
{
    if (!modulus && low == 0 && high + 1 >= coordinate_limit(c->space, coordinate))
        return true;
    if (coordinate == COORD_GROUP_X && geometry_rank(c->space->geometry) == 1 && !c->space->names)
        coordinate = COORD_GROUP;
    if (coordinate == COORD_X && !c->space->geometry->threads)
        coordinate = COORD_THREAD;
    if (pattern->count == MAX_PATTERN_TERMS || !coordinate_useful(c->space, coordinate))
        return false;
    struct term term = make_term(c->space, coordinate, modulus, low, high, false);
    pattern->terms[pattern->count++] = term;
    pattern->cost += term.cost;
    return true;
}

static bool add_terms_of_axis(const struct coverer *c, const struct box *box, int axis,
                              struct pattern *pattern)
{
    struct digit position = box->digits[2 * (size_t)axis];
    struct digit period = box->digits[2 * (size_t)axis + 1];
    bool has_axis = coordinate_useful(c->space, COORD_X + axis) || !c->space->geometry->threads;
    if (has_axis && (is_whole(position) || period.low == period.high))
        return add_term(c, pattern, COORD_X + axis, 0, period.low * position.size + position.low,
                        period.high * position.size + position.high);

    if (position.size == c->space->geometry->group_size[axis])
        return add_term(c, pattern, COORD_LOCAL_X + axis, 0, position.low, position.high) &&
               add_term(c, pattern, COORD_GROUP_X + axis, 0, period.low, period.high);
    if (is_whole(position) && is_whole(period))
        return true;
    bool shows_period = period.high - period.low >= 2;
    return shows_period && add_term(c, pattern, COORD_X + axis, position.size, position.low, position.high) &&
           add_term(c, pattern, COORD_X + axis, 0, period.low * position.size,
                    (period.high + 1) * position.size - 1);
}

/* ---- The best box round a seed ---- */

struct best_box {
    struct box box;
    struct cover_part part;
};

static void try_periods(struct coverer *c, const uint64_t periods[3], uint64_t seed, struct best_box *best)
{
    if (best->part.count == c->left)
        return;
    for (int axis = 0; axis < 3; axis++)
        if (periods[axis] == 0 || c->size[axis] % periods[axis] != 0)
            return;
    for (int first = 0; first < DIGITS && c->work < MAX_WORK; first++) {
        struct box box = box_at(c, periods, seed);
        if (box.digits[first].size == 1 && first > 0)
            continue;
        for (int turn = 0; turn < DIGITS; turn++) {
            grow_bound(c, &box, (first + turn) % DIGITS, false);
            grow_bound(c, &box, (first + turn) % DIGITS, true);
        }

        struct pattern pattern = {0};
        bool has_pattern = true;
        for (int axis = 0; axis < 3 && has_pattern; axis++)
            has_pattern = add_terms_of_axis(c, &box, axis, &pattern);
        struct box_walk walk = {.visit = COUNT_UNCOVERED};
        if (!has_pattern || pattern.count == 0 || !walk_box(c, &walk, &box))
            continue;

        double bits = (double)walk.count * c->bits_per_member;
        bool is_chance =
            walk.count < LEAST_MEMBERS || bits < LEAST_BITS || bits < pattern_bits(c->space, &pattern);
        bool is_better = walk.count > best->part.count ||
                         (walk.count == best->part.count && pattern.cost < best->part.pattern.cost);
        if (!is_chance && is_better)
            *best = (struct best_box){box, {.pattern = pattern, .count = walk.count, .first = walk.first}};
    }
}

static void try_seed(struct coverer *c, uint64_t seed, struct best_box *best)
{
    static const uint64_t strides[] = {2, 3, 4, 5, 6, 7, 8, 10, 12, 16, 32, 64, 128, 256};
    const uint32_t *group = c->space->geometry->group_size;
    try_periods(c, (const uint64_t[]){1, 1, 1}, seed, best);
    try_periods(c, (const uint64_t[]){group[0], group[1], group[2]}, seed, best);
    for (int axis = 0; axis < 2; axis++) {
        for (size_t i = 0; i < COUNT_OF(strides) && strides[i] < c->size[axis]; i++) {
            uint64_t periods[3] = {1, 1, MAX(group[2], 1)};
            periods[axis] = strides[i];
            try_periods(c, periods, seed, best);
        }
    }
}

/* Takes seeds that are spread evenly among the members that are left, since the first may be a stray one. */
static void try_spread_seeds(struct coverer *c, struct best_box *best)
{
    uint64_t before = 0;
    unsigned taken = 0;
    for (uint64_t word = 0; word <= c->space->threads / 64 && taken < SEEDS_TRIED; word++) {
        if (!c->uncovered[word])
            continue;
        before += count_bits(c->uncovered[word]);
        if (before <= c->left * taken / SEEDS_TRIED)
            continue;
        try_seed(c, 64 * word + lowest_bit(c->uncovered[word]), best);
        taken++;
        if (2 * best->part.count > c->left)
            return;
    }
}

/* ---- The cover ---- */

static void fill_bitmaps(struct coverer *c, const struct thread_set *set, const struct thread_set *allowed)
{
    thread_set_to_bits(set, c->uncovered);
    thread_set_to_bits(allowed, c->allowed);
    const uint64_t *extent = c->space->extent;
    if (memcmp(extent, c->size, sizeof c->size) == 0)
        return;
    for (uint64_t row = 0; row < c->size[1] * c->size[2]; row++) {
        bool is_padding = row % c->size[1] >= extent[1] || row / c->size[1] >= extent[2];
        for (uint64_t x = is_padding ? 0 : extent[0]; x < c->size[0]; x++)
            bit_set(c->allowed, row * c->size[0] + x);
    }
}

static void add_parts(struct coverer *c, uint64_t seed, struct cover *cover)
{
    struct best_box best = {.box = box_at(c, (const uint64_t[]){1, 1, 1}, seed), .part.count = 1};
    try_seed(c, seed, &best);
    best.part.first = seed;
    while (best.part.count > 0) {
        walk_box(c, &(struct box_walk){.visit = MARK_COVERED}, &best.box);
        cover->parts[cover->count++] = best.part;
        c->left -= best.part.count;

        best = (struct best_box){0};
        c->work = 0;
        if (c->left > 0 && cover->count < MAX_COVER_PARTS)
            try_spread_seeds(c, &best);
    }
    if (cover->count == 1 && cover->parts[0].pattern.count == 0)
        cover->count = 0;
}

bool find_cover_of(struct task *task, const struct space *space, const struct thread_set *set,
                   const struct thread_set *allowed, uint64_t seed, struct cover *cover)
{
    cover->count = 0;
    const struct geometry *g = space->geometry;
    if (space->threads > INT32_MAX || set->count <= LEAST_MEMBERS ||
        (g->threads && g->threads != space->threads))
        return task_running(task);
    if (allowed->last.end > space->threads) /* as may be where the grid is unknown */
        return task_running(task);

    struct coverer c = {.space = space,
                        .size = {space->threads, 1, 1},
                        .allowed = bits_allocate(task, space->threads),
                        .uncovered = bits_allocate(task, space->threads),
                        .left = set->count,
                        .bits_per_member = log2((double)space->threads / (double)set->count)};
    if (g->threads)
        memcpy(c.size, g->size, sizeof c.size);
    if (c.allowed && c.uncovered) {
        fill_bitmaps(&c, set, allowed);
        add_parts(&c, seed, cover);
    }
    free(c.allowed);
    free(c.uncovered);
    return task_running(task);
}
