#include "trace/access/request.h"

/* Bytes first to last, inclusive. */
struct stretch {
    uint64_t first, last;
};

/* What some lanes touch, in ascending stretches that do not overlap. Lanes are usually in order already. */
static unsigned gather(const struct touch *lanes, unsigned width, struct stretch stretches[MAX_WARP])
{
    unsigned count = 0, merged = 0;
    for (const struct touch *lane = lanes; lane < lanes + width; lane++) {
        if (!lane->bytes)
            continue;
        unsigned at = count++;
        for (; at > 0 && stretches[at - 1].first > lane->address; at--)
            stretches[at] = stretches[at - 1];
        stretches[at] = (struct stretch){lane->address, add_saturating(lane->address, lane->bytes - 1)};
    }
    for (unsigned i = 0; i < count; i++) {
        if (merged && stretches[i].first <= stretches[merged - 1].last)
            stretches[merged - 1].last = MAX(stretches[merged - 1].last, stretches[i].last);
        else
            stretches[merged++] = stretches[i];
    }
    return merged;
}

/* The units of stretch i that the stretch before it does not touch too. */
static uint64_t new_units(const struct stretch *stretches, unsigned i, uint64_t unit, uint64_t *first)
{
    bool is_shared = i > 0 && stretches[i - 1].last / unit == stretches[i].first / unit;
    *first = stretches[i].first / unit + is_shared;
    return stretches[i].last / unit + 1 - *first;
}

static struct cost global_cost(const struct touch *lanes, unsigned width)
{
    struct stretch stretches[MAX_WARP];
    struct cost cost = {0};
    for (unsigned i = 0, count = gather(lanes, width, stretches); i < count; i++) {
        cost.actual += new_units(stretches, i, SECTOR_BYTES, &(uint64_t){0});
        cost.bytes += stretches[i].last - stretches[i].first + 1;
    }
    cost.ideal = divide_up(cost.bytes, SECTOR_BYTES);
    return cost;
}

/* Lanes that go through the banks together need a wavefront for each word in the busiest bank. */
static struct cost phase_cost(const struct touch *lanes, unsigned width)
{
    struct stretch stretches[MAX_WARP];
    struct cost cost = {0};
    uint64_t words = 0, laps = 0, in_bank[BANKS] = {0};
    for (unsigned i = 0, count = gather(lanes, width, stretches); i < count; i++) {
        uint64_t word, length = new_units(stretches, i, BANK_BYTES, &word);
        words += length;
        laps += length / BANKS;
        for (length %= BANKS; length > 0; length--, word++) {
            in_bank[word % BANKS]++;
            cost.actual = MAX(cost.actual, in_bank[word % BANKS]);
        }
        cost.bytes += stretches[i].last - stretches[i].first + 1;
    }
    return (struct cost){cost.actual + laps, divide_up(words, BANKS), cost.bytes};
}

static unsigned lanes_per_phase(struct request_view request)
{
    uint32_t bytes = BANK_BYTES;
    for (unsigned lane = 0; lane < request.width; lane++)
        while (bytes < request.lanes[lane].bytes && bytes < ROW_BYTES)
            bytes *= 2;
    return ROW_BYTES / bytes;
}

struct cost request_cost(struct request_view request)
{
    if (!request.is_shared)
        return global_cost(request.lanes, request.width);
    struct cost sum = {0};
    for (unsigned first = 0, step = lanes_per_phase(request); first < request.width; first += step) {
        struct cost cost = phase_cost(request.lanes + first, MIN(step, request.width - first));
        sum = (struct cost){sum.actual + cost.actual, sum.ideal + cost.ideal, sum.bytes + cost.bytes};
    }
    return sum;
}

struct request_shape request_shape(struct request_view request)
{
    struct request_shape shape = {.lowest = UINT64_MAX, .is_regular = true};
    const struct touch *before = NULL;
    for (const struct touch *lane = request.lanes; lane < request.lanes + request.width; lane++) {
        if (!lane->bytes)
            continue;
        shape.lowest = MIN(shape.lowest, lane->address);
        shape.bytes = MAX(shape.bytes, lane->bytes);
        shape.active++;
        if (before) {
            int64_t distance = (int64_t)(lane->address - before->address), lanes = lane - before;
            shape.stride = shape.active == 2 ? distance / lanes : shape.stride;
            shape.is_regular &= (uint64_t)distance == (uint64_t)shape.stride * (uint64_t)lanes;
            shape.spacing =
                common_divisor(distance < 0 ? -(uint64_t)distance : (uint64_t)distance, shape.spacing);
        }
        before = lane;
    }
    return shape;
}

/* ---- Padding ---- */

static void try_pitch(struct request_view request, const struct request_shape *shape, uint64_t pitch,
                      struct padding *best)
{
    struct touch padded[MAX_WARP];
    uint64_t step = MAX(MIN(shape->bytes, WIDEST_ACCESS), BANK_BYTES);
    for (uint64_t bytes = step; bytes < ROW_BYTES; bytes += step) {
        for (unsigned i = 0; i < request.width; i++) {
            padded[i] = request.lanes[i];
            padded[i].address +=
                (padded[i].address - (pitch == ROW_BYTES ? 0 : shape->lowest)) / pitch * bytes;
        }
        uint64_t wavefronts = request_cost((struct request_view){padded, request.width, true}).actual;
        if (wavefronts < best->wavefronts)
            *best = (struct padding){pitch, bytes, wavefronts};
    }
}

/* Lanes that go down a column are a row apart. Any others may gain from a gap after each lap of the banks. */
bool find_padding(struct request_view request, struct padding *padding)
{
    struct request_shape shape = request_shape(request);
    uint64_t stride = shape.stride < 0 ? -(uint64_t)shape.stride : (uint64_t)shape.stride;
    *padding = (struct padding){.wavefronts = request_cost(request).actual};
    if (stride >= SECTOR_BYTES)
        try_pitch(request, &shape, stride, padding);
    else if (shape.spacing >= SECTOR_BYTES)
        try_pitch(request, &shape, shape.spacing, padding);
    try_pitch(request, &shape, ROW_BYTES, padding);
    return padding->bytes;
}

/* ---- The picture ---- */

/* The row for a word of global memory is its line's. One of shared memory takes the first row, from its
 * phase's on, in which its bank is free or has the same word. */
static unsigned find_row(const struct request_picture *picture, uint64_t words[][BANKS], unsigned first,
                         uint64_t word, bool is_shared)
{
    unsigned row = first, bank = word % BANKS;
    while (row < picture->rows &&
           (is_shared ? picture->lanes[row][bank] != NO_LANE && words[row][bank] != word
                      : picture->addresses[row] != word / BANKS * ROW_BYTES))
        row++;
    return row;
}

void draw_request(struct request_view request, struct request_picture *picture)
{
    uint64_t words[PICTURE_ROWS][BANKS] = {{0}};
    unsigned first_row = 0, phase = lanes_per_phase(request);
    *picture = (struct request_picture){0};
    memset(picture->lanes, NO_LANE, sizeof picture->lanes);
    for (unsigned lane = 0; lane < request.width; lane++) {
        struct touch touch = request.lanes[lane];
        uint64_t word = touch.address / BANK_BYTES,
                 end = word + divide_up(touch.address % BANK_BYTES + MIN(touch.bytes, ROW_BYTES), BANK_BYTES);
        first_row = request.is_shared && lane % phase == 0 ? picture->rows : first_row;
        for (; touch.bytes && word < end; word++) {
            unsigned row = find_row(picture, words, first_row, word, request.is_shared), bank = word % BANKS;
            if (row == PICTURE_ROWS)
                continue;
            picture->rows = MAX(picture->rows, row + 1);
            picture->addresses[row] = word / BANKS * ROW_BYTES;
            picture->lanes[row][bank] = (uint8_t)MIN(picture->lanes[row][bank], lane);
            words[row][bank] = word;
        }
    }
}
