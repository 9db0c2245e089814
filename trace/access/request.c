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

/* In one pass, for lanes that are all active, and each past the one before. Returns false for others. */
static bool rising_global_cost(const struct touch *lanes, unsigned width, struct cost *cost)
{
    uint64_t sectors = 0;
    uint64_t bytes = 0;
    uint64_t last = 0;
    for (unsigned i = 0; i < width; i++) {
        uint64_t first = lanes[i].address;
        if (lanes[i].bytes == 0 || first > INT64_MAX || (i > 0 && first <= last))
            return false;
        sectors -= i > 0 && first / SECTOR_BYTES == last / SECTOR_BYTES;
        last = first + lanes[i].bytes - 1;
        sectors += last / SECTOR_BYTES + 1 - first / SECTOR_BYTES;
        bytes += lanes[i].bytes;
    }
    *cost = (struct cost){.actual = sectors, .ideal = divide_up(bytes, SECTOR_BYTES), .bytes = bytes};
    return true;
}

static struct cost global_cost(const struct touch *lanes, unsigned width)
{
    struct cost cost = {0};
    if (rising_global_cost(lanes, width, &cost))
        return cost;
    struct byte_range ranges[MAX_WARP];
    unsigned count = merge_ranges(lanes, width, ranges);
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
    if (magnitude != shape->spacing) /* it is usually the same, which spares a division */
        shape->spacing = common_divisor(magnitude, shape->spacing);
}

/* Whether all lanes are active, with one width and one distance between neighbours, as in most requests. */
static bool is_even(struct request_view request)
{
    const struct touch *lanes = request.lanes;
    if (request.width < 2 || lanes[0].bytes == 0 || lanes[0].address > INT64_MAX)
        return false;
    uint64_t step = lanes[1].address - lanes[0].address;
    uint64_t uneven = step > UINT32_MAX;
    for (unsigned i = 1; i < request.width; i++)
        uneven |= (lanes[i].address - lanes[i - 1].address - step) | (lanes[i].bytes ^ lanes[0].bytes);
    return !uneven;
}

struct request_shape request_shape(struct request_view request)
{
    if (is_even(request)) {
        uint64_t step = request.lanes[1].address - request.lanes[0].address;
        return (struct request_shape){.active = request.width,
                                      .lowest = request.lanes[0].address,
                                      .bytes = request.lanes[0].bytes,
                                      .stride = (int64_t)step,
                                      .spacing = step,
                                      .is_regular = true};
    }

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
