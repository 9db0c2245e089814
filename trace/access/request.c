/* Works out a request's cost and shape. For the cost, the lanes' accesses are first merged into sorted ranges
 * of bytes, so that nothing that several lanes want is counted twice. */
#include "trace/access/request.h"

/* Both ends are included. */
struct byte_range {
    uint64_t first, last;
};

/* Sorts the ranges of the active lanes, and returns their count. Lanes are usually in order already, which
 * suits an insertion sort. */
static unsigned sort_ranges(const struct touch *lanes, unsigned width, struct byte_range ranges[MAX_WARP])
{
    unsigned count = 0;
    for (unsigned lane = 0; lane < width; lane++) {
        struct touch touch = lanes[lane];
        if (!touch.bytes)
            continue;
        unsigned at = count++;
        for (; at > 0 && ranges[at - 1].first > touch.address; at--)
            ranges[at] = ranges[at - 1];
        ranges[at] = (struct byte_range){touch.address, add_saturating(touch.address, touch.bytes - 1)};
    }
    return count;
}

/* Gives the bytes that some lanes access as rising ranges that do not overlap, and returns their count. */
static unsigned merge_ranges(const struct touch *lanes, unsigned width, struct byte_range ranges[MAX_WARP])
{
    unsigned count = sort_ranges(lanes, width, ranges);
    unsigned merged = 0;
    for (unsigned i = 0; i < count; i++) {
        if (merged > 0 && ranges[i].first <= ranges[merged - 1].last)
            ranges[merged - 1].last = MAX(ranges[merged - 1].last, ranges[i].last);
        else
            ranges[merged++] = ranges[i];
    }
    return merged;
}

/* Consecutive sectors or words. */
struct units {
    uint64_t first, count;
};

/* The units of `size` bytes that range i reaches, without one that the range before it reaches too. */
static struct units new_units(const struct byte_range *ranges, unsigned i, uint64_t size)
{
    uint64_t first = ranges[i].first / size;
    if (i > 0 && ranges[i - 1].last / size == first)
        first++;
    return (struct units){first, ranges[i].last / size + 1 - first};
}

static struct cost global_cost(const struct touch *lanes, unsigned width)
{
    struct byte_range ranges[MAX_WARP];
    unsigned count = merge_ranges(lanes, width, ranges);
    struct cost cost = {0};
    for (unsigned i = 0; i < count; i++) {
        cost.actual += new_units(ranges, i, SECTOR_BYTES).count;
        cost.bytes += ranges[i].last - ranges[i].first + 1;
    }
    cost.ideal = divide_up(cost.bytes, SECTOR_BYTES);
    return cost;
}

/* Lanes that go through the banks together need a wavefront for each word in the busiest bank. */
static struct cost phase_cost(const struct touch *lanes, unsigned width)
{
    struct byte_range ranges[MAX_WARP];
    unsigned count = merge_ranges(lanes, width, ranges);
    uint64_t bytes = 0;
    uint64_t words = 0;
    uint64_t whole_rows = 0; /* each adds a word to every bank, so they are counted apart */
    uint64_t in_bank[BANKS] = {0};
    uint64_t busiest = 0;

    for (unsigned i = 0; i < count; i++) {
        struct units range_words = new_units(ranges, i, BANK_BYTES);
        bytes += ranges[i].last - ranges[i].first + 1;
        words += range_words.count;
        whole_rows += range_words.count / BANKS;
        for (uint64_t n = 0; n < range_words.count % BANKS; n++) {
            size_t bank = (range_words.first + n) % BANKS;
            in_bank[bank]++;
            busiest = MAX(busiest, in_bank[bank]);
        }
    }
    return (struct cost){.actual = busiest + whole_rows, .ideal = divide_up(words, BANKS), .bytes = bytes};
}

unsigned lanes_per_phase(struct request_view request)
{
    uint32_t bytes = BANK_BYTES;
    for (unsigned lane = 0; lane < request.width; lane++)
        while (bytes < request.lanes[lane].bytes && bytes < ROW_BYTES)
            bytes *= 2;
    return ROW_BYTES / bytes;
}

struct cost request_cost(struct request_view request)
{
    assert(request.width <= MAX_WARP);
    if (!request.is_shared)
        return global_cost(request.lanes, request.width);

    struct cost sum = {0};
    unsigned phase_lanes = lanes_per_phase(request);
    for (unsigned first = 0; first < request.width; first += phase_lanes)
        cost_add(&sum, phase_cost(request.lanes + first, MIN(phase_lanes, request.width - first)));
    return sum;
}

/* Takes in the step from one active lane to the next, which is `lanes` further on. */
static void add_step(struct request_shape *shape, int64_t distance, int64_t lanes)
{
    bool is_first_step = shape->active == 2;
    if (is_first_step)
        shape->stride = distance / lanes;
    if ((uint64_t)distance != (uint64_t)shape->stride * (uint64_t)lanes)
        shape->is_regular = false;

    uint64_t magnitude = distance < 0 ? -(uint64_t)distance : (uint64_t)distance;
    shape->spacing = common_divisor(magnitude, shape->spacing);
}

struct request_shape request_shape(struct request_view request)
{
    struct request_shape shape = {.lowest = UINT64_MAX, .is_regular = true};
    const struct touch *previous = NULL;
    for (const struct touch *lane = request.lanes; lane < request.lanes + request.width; lane++) {
        if (!lane->bytes)
            continue;
        shape.active++;
        shape.lowest = MIN(shape.lowest, lane->address);
        shape.bytes = MAX(shape.bytes, lane->bytes);
        if (previous)
            add_step(&shape, (int64_t)(lane->address - previous->address), lane - previous);
        previous = lane;
    }
    return shape;
}
