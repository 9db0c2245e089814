/* Workers take the arrays a block at a time. Most blocks of a good run are equal byte for byte. A block of
 * floats that is not is measured with vector instructions, and only its odd elements, such as NaNs, are left
 * to compare_values(). Any other block goes to that element by element. */
#include "trace/diff/dense_diff.h"

#include "trace/format/binary/array_trace.h"

#include <float.h>
#include <math.h>

enum { BLOCK_ELEMENTS = 512, BLOCKS_PER_ITEM = 256 };

#define NO_ELEMENT UINT64_MAX

struct dense_worker {
    struct tag_diff tag;
    uint64_t error_bins[ERROR_BINS];
    uint64_t worst; /* NO_ELEMENT if none differs */
    struct error worst_error;
    char padding[64]; /* keeps workers off each other's cache lines */
};

struct dense_comparer {
    struct task *task;
    const struct array *arrays[2];
    struct tolerance tolerance;
    bool has_same_layout; /* equal elements have equal bytes at the same offset */
    bool are_floats;
    struct float_format format; /* the narrower, if they are */
    uint64_t *differing;        /* a bit for each element */
    struct dense_worker workers[MAX_WORKERS];
};

/* ---- One element ---- */

static bool measure_element(const struct dense_comparer *c, uint64_t n, struct error *error)
{
    struct value a = value_of_scalar(array_element(c->arrays[SIDE_A], n));
    struct value b = value_of_scalar(array_element(c->arrays[SIDE_B], n));
    return compare_values(&a, &b, &c->tolerance, error);
}

static void offer_worst(struct dense_worker *worker, uint64_t n, const struct error *error)
{
    struct ranked_difference offered = {.present = true, .error = *error, .order[BY_THREAD] = n};
    struct ranked_difference held = {.present = worker->worst != NO_ELEMENT,
                                     .error = worker->worst_error,
                                     .order[BY_THREAD] = worker->worst};
    if (is_worse(&offered, &held)) {
        worker->worst = n;
        worker->worst_error = *error;
    }
}

static void compare_one(const struct dense_comparer *c, struct dense_worker *worker, uint64_t n)
{
    struct error error;
    bool agree = measure_element(c, n, &error);
    error_include(&worker->tag.largest, &error);
    if (error.absolute > 0 && !error.incomparable)
        worker->error_bins[error_bin(error.absolute)]++;
    worker->tag.incomparable += error.incomparable;
    if (!agree) {
        bit_set(c->differing, n);
        offer_worst(worker, n, &error);
    }
}

/* ---- A block of floats ---- */

/* The pairs of a block that are worth measuring, followed by zeros up to a multiple of 64. */
struct float_pairs {
    double values[2][BLOCK_ELEMENTS];
    size_t count;
    bool is_whole;                    /* they are all of the block's */
    uint16_t offsets[BLOCK_ELEMENTS]; /* otherwise, where each lies in it */
};

/* Errors are never negative, so their bits sort as they do, and a maximum of integers vectorises. */
struct measured_block {
    int64_t absolute[BLOCK_ELEMENTS]; /* 0 for an odd element */
    uint8_t differs[BLOCK_ELEMENTS];
    uint8_t is_odd[BLOCK_ELEMENTS]; /* one side is not finite, or the error overflows */
    int64_t max_absolute, max_relative, max_ulp, max_scale;
    int64_t beyond_relative;
};

enum { DIFFERS = 1, IS_ODD = 2 };

/* A mask of ones if the condition holds. */
static ALWAYS_INLINE int64_t mask_if(bool condition)
{
    return -(int64_t)condition;
}

VECTORISED static void count_steps(const struct float_pairs *restrict pairs, struct float_format format,
                                   int64_t *restrict steps)
{
    const double *a = pairs->values[SIDE_A];
    const double *b = pairs->values[SIDE_B];
    for (size_t i = 0; i < pairs->count; i++) {
        int64_t x = float_ordinal(a[i], format);
        int64_t y = float_ordinal(b[i], format);
        steps[i] = (int64_t)((uint64_t)MAX(x, y) - (uint64_t)MIN(x, y)); /* negative if it overflows */
    }
}

/* Floats of one sign are as many steps apart as their bits are, which is far quicker to find. */
VECTORISED static void count_f32_steps(const uint8_t *restrict a, const uint8_t *restrict b,
                                       int64_t *restrict steps)
{
    for (size_t i = 0; i < BLOCK_ELEMENTS; i++) {
        uint32_t x = load_u32(a + 4 * i);
        uint32_t y = load_u32(b + 4 * i);
        uint32_t across_zero = (x & INT32_MAX) + (y & INT32_MAX);
        steps[i] = (x ^ y) >> 31 ? across_zero : MAX(x, y) - MIN(x, y);
    }
}

/* This follows compare_values(), with no branch. It compares bits, by which a NaN is greater than any number.
 */
VECTORISED static void measure_floats(const struct tolerance *tolerance,
                                      const struct float_pairs *restrict pairs, const int64_t *restrict steps,
                                      struct measured_block *restrict out)
{
    const double *a = pairs->values[SIDE_A];
    const double *b = pairs->values[SIDE_B];
    const size_t count = pairs->count;
    const double atol = tolerance->absolute;
    const double rtol = tolerance->relative;
    const int64_t allowed_steps = (int64_t)MIN(tolerance->ulp, INT64_MAX);
    const int64_t allowed_relative = rtol > 0 ? double_bits(rtol) : -1;
    const int64_t greatest = double_bits(DBL_MAX);
    int64_t max_absolute = 0, max_relative = 0, max_ulp = 0, max_scale = 0, beyond_relative = 0;
    int64_t verdicts[BLOCK_ELEMENTS];
    for (size_t i = 0; i < count; i++) {
        double error = fabs(a[i] - b[i]);
        int64_t absolute = double_bits(error);
        int64_t scale = double_bits(fabs(b[i]));
        int64_t relative = double_bits(error / fabs(b[i])) & INT64_MAX;
        int64_t ulp = MAX(steps[i], 1);

        int64_t has_scale = mask_if(scale > 0);
        int64_t is_odd =
            mask_if(absolute > greatest) | (mask_if(relative > greatest) & has_scale) | mask_if(steps[i] < 0);
        int64_t counts = mask_if(absolute > 0) & ~is_odd;
        int64_t fails = mask_if(absolute > double_bits(atol + rtol * fabs(b[i]))) &
                        mask_if(relative > allowed_relative) & mask_if(ulp > allowed_steps);
        verdicts[i] = (counts & fails & DIFFERS) | (is_odd & IS_ODD);
        out->absolute[i] = absolute & counts;
        max_absolute = MAX(max_absolute, absolute & counts);
        max_relative = MAX(max_relative, relative & counts & has_scale);
        max_scale = MAX(max_scale, scale & counts);
        max_ulp = MAX(max_ulp, ulp & counts);
        beyond_relative |= counts & ~has_scale;
    }
    for (size_t i = 0; i < count; i++) {
        out->differs[i] = (uint8_t)verdicts[i] & DIFFERS;
        out->is_odd[i] = (uint8_t)verdicts[i] / IS_ODD;
    }
    out->max_absolute = max_absolute;
    out->max_relative = max_relative;
    out->max_ulp = max_ulp;
    out->max_scale = max_scale;
    out->beyond_relative = beyond_relative;
}

static double double_of(int64_t bits)
{
    return double_from_bits((uint64_t)bits);
}

/* Counts a block's errors by bin. They lie in few bins, so it counts those above each limit in turn, from the
 * greatest error down, until it has met them all. */
VECTORISED static void count_errors(const struct measured_block *block, size_t count,
                                    uint64_t bins[ERROR_BINS])
{
    int64_t unequal = 0;
    for (size_t i = 0; i < count; i++)
        unequal += block->absolute[i] > 0;

    int64_t counted = 0;
    for (size_t bin = error_bin(double_of(block->max_absolute)); counted < unequal; bin--) {
        int64_t limit = bin > 0 ? double_bits(error_bin_limit(bin - 1)) : 0;
        int64_t above = 0;
        for (size_t i = 0; i < count; i++)
            above += block->absolute[i] > limit;
        bins[bin] += (uint64_t)(above - counted);
        counted = above;
    }
}

/* A NaN often fills much of an array, so after the first it is only counted. */
static void compare_odd(const struct dense_comparer *c, struct dense_worker *worker, uint64_t n, double a,
                        double b)
{
    if (a == b || (isnan(a) && isnan(b)))
        return;
    if (worker->tag.incomparable == 0 || (isfinite(a) && isfinite(b))) {
        compare_one(c, worker, n);
        return;
    }
    worker->tag.incomparable++;
    bit_set(c->differing, n);
}

/* If few of the pairs are unequal, it keeps only those. */
VECTORISED static void keep_unequal(struct float_pairs *pairs)
{
    uint8_t flags[BLOCK_ELEMENTS];
    unsigned unequal = 0;
    for (size_t i = 0; i < BLOCK_ELEMENTS; i++) {
        flags[i] = double_bits(pairs->values[SIDE_A][i]) != double_bits(pairs->values[SIDE_B][i]);
        unequal += flags[i];
    }
    pairs->count = BLOCK_ELEMENTS;
    pairs->is_whole = unequal > BLOCK_ELEMENTS / 4;
    if (pairs->is_whole)
        return;

    size_t kept = 0;
    for (size_t start = 0; start < BLOCK_ELEMENTS; start += 64) {
        FOR_EACH_BIT (i, pack_flags(flags + start)) {
            pairs->values[SIDE_A][kept] = pairs->values[SIDE_A][start + i];
            pairs->values[SIDE_B][kept] = pairs->values[SIDE_B][start + i];
            pairs->offsets[kept++] = (uint16_t)(start + i);
        }
    }
    pairs->count = round_up(kept, 64);
    for (int side = SIDE_A; side <= SIDE_B; side++)
        memset(pairs->values[side] + kept, 0, (pairs->count - kept) * sizeof(double));
}

static uint64_t offset_of(const struct float_pairs *pairs, size_t i)
{
    return pairs->is_whole ? i : pairs->offsets[i];
}

/* Takes the 64 pairs from `start` on, of the block whose first element is `first`. */
static void record_pairs(const struct dense_comparer *c, struct dense_worker *worker, uint64_t first,
                         const struct float_pairs *pairs, const struct measured_block *block, size_t start)
{
    uint64_t differs = pack_flags(block->differs + start);
    if (pairs->is_whole && differs)
        c->differing[(first + start) / 64] = differs;
    FOR_EACH_BIT (i, pairs->is_whole ? 0 : differs)
        bit_set(c->differing, first + offset_of(pairs, start + i));
    FOR_EACH_BIT (i, pack_flags(block->is_odd + start))
        compare_odd(c, worker, first + offset_of(pairs, start + i), pairs->values[SIDE_A][start + i],
                    pairs->values[SIDE_B][start + i]);

    const struct error *worst = &worker->worst_error;
    if (worst->incomparable || block->max_absolute < double_bits(worst->absolute))
        return;
    FOR_EACH_BIT (i, differs) {
        uint64_t n = first + offset_of(pairs, start + i);
        struct error error;
        bool could_be_worse = block->absolute[start + i] > double_bits(worst->absolute) || n < worker->worst;
        if (could_be_worse && !measure_element(c, n, &error))
            offer_worst(worker, n, &error);
    }
}

static void compare_floats(const struct dense_comparer *c, struct dense_worker *worker, uint64_t first,
                           size_t count)
{
    struct float_pairs pairs;
    for (int side = SIDE_A; side <= SIDE_B; side++) {
        array_load_doubles(c->arrays[side], first, count, pairs.values[side]);
        memset(pairs.values[side] + count, 0, (BLOCK_ELEMENTS - count) * sizeof(double));
    }
    keep_unequal(&pairs);

    const struct array *a = c->arrays[SIDE_A];
    int64_t steps[BLOCK_ELEMENTS];
    bool is_plain_f32 = c->has_same_layout && a->type == TYPE_F32 && !a->big_endian;
    if (is_plain_f32 && pairs.is_whole && count == BLOCK_ELEMENTS)
        count_f32_steps(a->data + 4 * first, c->arrays[SIDE_B]->data + 4 * first, steps);
    else
        count_steps(&pairs, c->format, steps);
    struct measured_block block;
    measure_floats(&c->tolerance, &pairs, steps, &block);

    if (block.max_absolute > 0) {
        struct error largest = {.absolute = double_of(block.max_absolute),
                                .relative = double_of(block.max_relative),
                                .ulp = (uint64_t)block.max_ulp,
                                .scale = double_of(block.max_scale),
                                .precision = precision_of(c->format),
                                .beyond_relative = block.beyond_relative != 0};
        error_include(&worker->tag.largest, &largest);
        count_errors(&block, pairs.count, worker->error_bins);
    }
    for (size_t start = 0; start < pairs.count; start += 64)
        record_pairs(c, worker, first, &pairs, &block, start);
}

/* ---- All the blocks ---- */

static bool equal_bytes_at(const struct dense_comparer *c, uint64_t first, size_t count)
{
    size_t size = array_item_size(c->arrays[SIDE_A]);
    return c->has_same_layout && memcmp(c->arrays[SIDE_A]->data + first * size,
                                        c->arrays[SIDE_B]->data + first * size, count * size) == 0;
}

static void compare_item(void *context, size_t item, unsigned worker_number)
{
    struct dense_comparer *c = context;
    struct dense_worker *worker = &c->workers[worker_number];
    uint64_t start = (uint64_t)item * BLOCKS_PER_ITEM * BLOCK_ELEMENTS;
    uint64_t end = MIN(start + (uint64_t)BLOCKS_PER_ITEM * BLOCK_ELEMENTS, c->arrays[SIDE_A]->count);
    for (uint64_t first = start; first < end; first += BLOCK_ELEMENTS) {
        size_t count = MIN(BLOCK_ELEMENTS, end - first);
        if (equal_bytes_at(c, first, count))
            continue;
        if (c->are_floats) {
            compare_floats(c, worker, first, count);
            continue;
        }
        for (uint64_t n = first; n < first + count; n++)
            if (scalar_compare(array_element(c->arrays[SIDE_A], n), array_element(c->arrays[SIDE_B], n)) !=
                ORDER_EQUAL)
                compare_one(c, worker, n);
    }
    task_advance(c->task, end - start);
}

static bool have_same_layout(const struct array *a, const struct array *b)
{
    return a->type == b->type && a->fp8 == b->fp8 && a->big_endian == b->big_endian && !a->fortran_order &&
           !b->fortran_order;
}

/* Adds up the workers into the first. */
static void merge_workers(struct dense_comparer *c)
{
    struct dense_worker *all = &c->workers[0];
    for (size_t i = 1; i < MAX_WORKERS; i++) {
        const struct dense_worker *part = &c->workers[i];
        error_include(&all->tag.largest, &part->tag.largest);
        all->tag.incomparable += part->tag.incomparable;
        for (size_t bin = 0; bin < ERROR_BINS; bin++)
            all->error_bins[bin] += part->error_bins[bin];
        if (part->worst != NO_ELEMENT)
            offer_worst(all, part->worst, &part->worst_error);
    }
}

/* Gives the diff the set of elements that differ, with the first and the worst of them. */
static void record_differences(struct tensor_diff *state, const struct dense_comparer *c,
                               struct thread_set *cells)
{
    struct diff *diff = state->diff;
    const struct dispatch *subject = diff->pairs.items[state->pair].of[diff->subject];
    if (!LIST_PUSH(c->task, &diff->affected, (struct affected){.dispatch = subject, .threads = *cells})) {
        free(cells->bytes.items);
        return;
    }

    struct ranked_difference worst = dense_difference(diff, state->pair, c->workers[0].worst);
    worst.error = c->workers[0].worst_error;
    if (is_worse(&worst, &state->totals.worst))
        state->totals.worst = worst;

    state->differing_tensors++;
    if (state->totals.first.present)
        return;
    uint64_t first = thread_set_next(cells, 0);
    state->totals.first = dense_difference(diff, state->pair, first);
    measure_element(c, first, &state->totals.first.error);
    state->first_tensor = (struct differing_tensor){.axes = *symbols_axes(subject->symbols, 0),
                                                    .indexed = true,
                                                    .cells = *cells,
                                                    .is_dense = true,
                                                    .stands_for_threads = true};
    if (diff->scopes[diff->subject].trace->dispatches.count > 1)
        text_format(&state->first_tensor.filter_prefix, "dispatch == %" PRIu32 " && ", subject->number);
}

bool compare_dense_arrays(struct tensor_diff *state, size_t pair, const char *name)
{
    struct task *task = state->totals.task;
    const struct array *a = state->diff->pairs.items[pair].of[SIDE_A]->array;
    const struct array *b = state->diff->pairs.items[pair].of[SIDE_B]->array;
    assert(a->count == b->count);
    struct dense_comparer c = {.task = task,
                               .arrays = {a, b},
                               .tolerance = state->diff->tolerance,
                               .has_same_layout = have_same_layout(a, b),
                               .are_floats = type_is_float(a->type) && type_is_float(b->type),
                               .differing = bits_allocate(task, a->count)};
    c.tolerance.fp8 = MAX(a->fp8, b->fp8);
    if (c.are_floats)
        c.format = narrower_format(a->type, b->type, &c.tolerance);
    for (size_t i = 0; i < MAX_WORKERS; i++)
        c.workers[i].worst = NO_ELEMENT;
    state->pair = pair;
    task_begin_phase(task, "comparing", a->count);
    parallel_for(task, divide_up(a->count, (uint64_t)BLOCKS_PER_ITEM * BLOCK_ELEMENTS), compare_item, &c);
    struct tag_diff *tag = task_running(task) ? totals_by_name(&state->totals, name) : NULL;
    if (!tag) {
        free(c.differing);
        return false;
    }

    merge_workers(&c);
    struct thread_set cells = thread_set_of_bits(c.differing, a->count);
    tag->compared += a->count;
    tag->differing += cells.count;
    tag->incomparable += c.workers[0].tag.incomparable;
    error_include(&tag->largest, &c.workers[0].tag.largest);
    for (size_t bin = 0; bin < ERROR_BINS; bin++)
        state->totals.error_bins[bin] += c.workers[0].error_bins[bin];
    if (cells.count > 0)
        record_differences(state, &c, &cells);
    else
        free(c.differing);
    return task_running(task);
}
