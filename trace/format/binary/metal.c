/* Reads a dump of metal-debug's buffer: two counts, the entries, and then tables of statistics, histograms
 * and the first breakpoint hit. The entries stay in its layout, and slot_from_metal() translates them as they
 * are read. docs/format.md gives the layout. */
#include "trace/format/binary/metal.h"

#include <math.h>

/* All in bytes, but for the numbers of tags. */
enum {
    ATTEMPTED_AT = 0,
    CAPACITY_AT = 4,
    ENTRIES_AT = 8,
    TYPE_CODE_IN_ENTRY = 8,

    /* From the start of the tables. */
    STATS_TAGS = 256,
    STATS_BYTES = 16,
    HISTOGRAMS_AT = STATS_TAGS * STATS_BYTES,
    HISTOGRAM_TAGS = 16,
    HISTOGRAM_BYTES = 4 * HISTOGRAM_BINS,
    BREAKPOINT_AT = HISTOGRAMS_AT + HISTOGRAM_TAGS * HISTOGRAM_BYTES,
    TABLE_BYTES = BREAKPOINT_AT + 12
};

/* Its sums count units of 2^-10. Our bucket 17 counts units of 2^-14. */
enum { SUM_UNITS_IN_ONE = 1024, SUM_BUCKET = 17, OUR_UNITS_IN_ITS_UNIT = 16 };

enum { ENTRIES_TO_SAMPLE = 4096 };

struct metal_stats {
    uint32_t count;
    uint32_t min, max; /* f32 bits */
    int32_t sum;       /* it wraps */
};

struct metal_breakpoint {
    uint32_t was_hit, thread, tag;
};

_Static_assert(sizeof(struct metal_stats) == STATS_BYTES, "it is the bytes of the file");

static uint64_t tables_offset(const uint8_t *bytes)
{
    return ENTRIES_AT + sizeof(struct slot) * (uint64_t)load_u32(bytes + CAPACITY_AT);
}

/* How many entries were kept, and lie wholly in the file. */
static uint32_t entries_present(const uint8_t *bytes, size_t size)
{
    uint32_t kept = MIN(load_u32(bytes + ATTEMPTED_AT), load_u32(bytes + CAPACITY_AT));
    return (uint32_t)MIN(kept, (size - ENTRIES_AT) / sizeof(struct slot));
}

/* ---- Recognising ---- */

static bool type_codes_are_valid(const uint8_t *entries, uint32_t count)
{
    size_t stride = count / ENTRIES_TO_SAMPLE + 1;
    for (size_t i = 0; i < count; i += stride)
        if (load_u32(entries + i * sizeof(struct slot) + TYPE_CODE_IN_ENTRY) > METAL_EVENT)
            return false;
    return true;
}

bool metal_recognises(const uint8_t *bytes, size_t size)
{
    if (size < ENTRIES_AT || all_zero(bytes, size))
        return false;
    uint64_t whole = tables_offset(bytes) + TABLE_BYTES;
    if (size == whole)
        return true;

    /* With no magic and the wrong size, only the entries can show what the file is. A longer one must be
     * padded with zeros. A shorter one must have entries, and several that are all zeros prove nothing. */
    const uint8_t *entries = bytes + ENTRIES_AT;
    uint32_t count = entries_present(bytes, size);
    if (!type_codes_are_valid(entries, count))
        return false;
    if (size > whole)
        return all_zero(bytes + whole, size - whole);
    return count == 1 || !all_zero(entries, count * sizeof(struct slot));
}

/* ---- The tables ---- */

static bool read_stats(struct task *task, struct dispatch *dispatch, uint32_t tag, const uint8_t *bytes)
{
    struct metal_stats cell;
    memcpy(&cell, bytes, sizeof cell);
    if (cell.count == 0)
        return true;
    struct device_stats stats = {
        .tag = tag, .flags = STATS_NO_SPECIALS, .finite = cell.count, .min = cell.min, .max = cell.max};

    /* The sum is trusted only if no values between the extremes could have wrapped it. */
    double largest = fmaxf(fabsf(float_from_bits(cell.min)), fabsf(float_from_bits(cell.max)));
    if ((double)cell.count * largest * SUM_UNITS_IN_ONE < 0x1p31)
        stats.sums[SUM_BUCKET] = (int64_t)cell.sum * OUR_UNITS_IN_ITS_UNIT;
    else
        stats.flags |= STATS_NO_SUM;
    return LIST_PUSH(task, &dispatch->stats, stats);
}

static bool read_histogram(struct task *task, struct dispatch *dispatch, uint32_t tag, const uint8_t *bins)
{
    if (all_zero(bins, HISTOGRAM_BYTES))
        return true;
    struct device_histogram histogram = {.tag = tag, .flags = HISTOGRAM_NO_RANGE};
    for (size_t i = 0; i < HISTOGRAM_BINS; i++)
        histogram.bins[i] = load_u32(bins + i * sizeof(uint32_t));
    return LIST_PUSH(task, &dispatch->histograms, histogram);
}

/* The first hit is known even if its entry was dropped, so it is kept as a loss that may not be one. */
static bool read_breakpoint(struct task *task, struct dispatch *dispatch, const uint8_t *bytes)
{
    struct metal_breakpoint first;
    memcpy(&first, bytes, sizeof first);
    if (!first.was_hit)
        return true;
    struct loss loss = {
        .tag = first.tag, .kind = KIND_BREAK, .flags = LOSS_UNSURE, .count = 1, .thread = first.thread};
    return LIST_PUSH(task, &dispatch->losses, loss);
}

/* Reads the cells that lie wholly in the `size` bytes that are present. */
static bool read_tables(struct task *task, struct dispatch *dispatch, const uint8_t *tables, size_t size)
{
    for (uint32_t tag = 0; tag < STATS_TAGS; tag++) {
        size_t offset = (size_t)tag * STATS_BYTES;
        if (offset + STATS_BYTES <= size && !read_stats(task, dispatch, tag, tables + offset))
            return false;
    }
    for (uint32_t tag = 0; tag < HISTOGRAM_TAGS; tag++) {
        size_t offset = HISTOGRAMS_AT + (size_t)tag * HISTOGRAM_BYTES;
        if (offset + HISTOGRAM_BYTES <= size && !read_histogram(task, dispatch, tag, tables + offset))
            return false;
    }
    if (size < TABLE_BYTES)
        return true;
    return read_breakpoint(task, dispatch, tables + BREAKPOINT_AT);
}

bool metal_read(struct task *task, struct trace *trace)
{
    const uint8_t *bytes = trace->input.bytes;
    size_t size = trace->input.size;
    assert(size >= ENTRIES_AT);
    const struct symbols *symbols = trace_add_symbols(task, trace);
    struct dispatch *dispatch = symbols ? trace_add_dispatch(task, trace, symbols) : NULL;
    if (!dispatch)
        return false;

    uint32_t attempted = load_u32(bytes + ATTEMPTED_AT);
    uint32_t capacity = load_u32(bytes + CAPACITY_AT);
    dispatch->geometry.by_thread = true;
    geometry_complete(&dispatch->geometry);
    dispatch->metal = true;
    dispatch->slots = (const struct slot *)(const void *)(bytes + ENTRIES_AT);
    dispatch->slot_count = entries_present(bytes, size);
    dispatch->dropped_untagged = attempted - MIN(attempted, capacity);
    dispatch->needed_slots = attempted;

    uint64_t tables = tables_offset(bytes);
    if (size < tables + TABLE_BYTES)
        trace_set_once(task, &trace->incomplete,
                       "the file is cut short at byte %zu: a metal-debug buffer for %" PRIu32
                       " entries has %" PRIu64 " bytes",
                       size, capacity, tables + TABLE_BYTES);
    if (size > tables)
        read_tables(task, dispatch, bytes + tables, size - tables);
    return task_running(task);
}
