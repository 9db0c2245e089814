/* Dumps of metal-debug 0.1.0's buffer: two counts, the entries, then three tables. */
#include "trace/format/binary/readers.h"

#include <math.h>

enum {
    ENTRIES_AT = 8,
    STATS_TAGS = 256,
    STATS_BYTES = 16,
    HISTOGRAM_TAGS = 16,
    HISTOGRAM_BYTES = 4 * HISTOGRAM_BINS,
    HISTOGRAMS_AT = STATS_TAGS * STATS_BYTES,
    BREAKPOINT_AT = HISTOGRAMS_AT + HISTOGRAM_TAGS * HISTOGRAM_BYTES,
    TABLE_BYTES = BREAKPOINT_AT + 12,
    ENTRIES_TO_SAMPLE = 4096
};

static uint64_t tables_offset(const uint8_t *bytes)
{
    return ENTRIES_AT + sizeof(struct slot) * (uint64_t)load_u32(bytes + 4);
}

static uint32_t entries_present(const uint8_t *bytes, size_t size)
{
    return (uint32_t)MIN(MIN(load_u32(bytes), load_u32(bytes + 4)),
                         (size - ENTRIES_AT) / sizeof(struct slot));
}

bool metal_recognises(const uint8_t *bytes, size_t size)
{
    if (size < ENTRIES_AT || all_zero(bytes, size))
        return false;
    uint64_t whole = tables_offset(bytes) + TABLE_BYTES;
    if (size == whole)
        return true;
    if (size > whole && !all_zero(bytes + whole, size - whole))
        return false;

    /* With no magic and the wrong size, only the entries can vouch for the file. */
    uint32_t count = entries_present(bytes, size);
    for (size_t i = 0; i < count; i += count / ENTRIES_TO_SAMPLE + 1)
        if (load_u32(bytes + ENTRIES_AT + i * sizeof(struct slot) + 8) > METAL_EVENT)
            return false;
    return size > whole ||
           (count > 0 && (count == 1 || !all_zero(bytes + ENTRIES_AT, count * sizeof(struct slot))));
}

static bool read_stats(struct task *task, struct dispatch *dispatch, uint32_t tag, const uint8_t *cell)
{
    struct device_stats stats = {.tag = tag,
                                 .flags = STATS_NO_SPECIALS,
                                 .finite = load_u32(cell),
                                 .min = load_u32(cell + 4),
                                 .max = load_u32(cell + 8)};
    /* The sum is kept in units of 1/1024 in 32 bits. Trust it only if no values in range could wrap it. */
    double largest = fmaxf(fabsf(float_from_bits(stats.min)), fabsf(float_from_bits(stats.max)));
    if ((double)stats.finite * largest * 1024 < 0x1p31)
        stats.sums[17] = (int64_t)(int32_t)load_u32(cell + 12) * 16; /* that bucket's unit is 2^-14 */
    else
        stats.flags |= STATS_NO_SUM;
    return !stats.finite || LIST_PUSH(task, &dispatch->stats, stats);
}

static bool read_histogram(struct task *task, struct dispatch *dispatch, uint32_t tag, const uint8_t *bins)
{
    struct device_histogram histogram = {.tag = tag, .flags = HISTOGRAM_NO_RANGE};
    for (size_t i = 0; i < HISTOGRAM_BINS; i++)
        histogram.bins[i] = load_u32(bins + 4 * i);
    return all_zero(bins, HISTOGRAM_BYTES) || LIST_PUSH(task, &dispatch->histograms, histogram);
}

static bool read_tables(struct task *task, struct dispatch *dispatch, const uint8_t *tables, size_t size)
{
    for (size_t tag = 0; tag < STATS_TAGS && (tag + 1) * STATS_BYTES <= size; tag++)
        if (!read_stats(task, dispatch, (uint32_t)tag, tables + tag * STATS_BYTES))
            return false;
    for (size_t tag = 0; tag < HISTOGRAM_TAGS && HISTOGRAMS_AT + (tag + 1) * HISTOGRAM_BYTES <= size; tag++)
        if (!read_histogram(task, dispatch, (uint32_t)tag, tables + HISTOGRAMS_AT + tag * HISTOGRAM_BYTES))
            return false;
    if (size < TABLE_BYTES || load_u32(tables + BREAKPOINT_AT) == 0)
        return true;
    struct loss first_hit = {.tag = load_u32(tables + BREAKPOINT_AT + 8),
                             .kind = KIND_BREAK,
                             .flags = LOSS_UNSURE,
                             .count = 1,
                             .thread = load_u32(tables + BREAKPOINT_AT + 4)};
    return LIST_PUSH(task, &dispatch->losses, first_hit);
}

bool metal_read(struct task *task, struct trace *trace)
{
    const uint8_t *bytes = trace->input.bytes;
    size_t size = trace->input.size;
    const struct symbols *symbols = trace_add_symbols(task, trace);
    struct dispatch *dispatch = symbols ? trace_add_dispatch(task, trace, symbols) : NULL;
    if (!dispatch)
        return false;

    uint32_t attempted = load_u32(bytes), capacity = load_u32(bytes + 4);
    dispatch->metal = dispatch->geometry.by_thread = true;
    geometry_complete(&dispatch->geometry);
    dispatch->slots = (const struct slot *)(const void *)(bytes + ENTRIES_AT);
    dispatch->slot_count = entries_present(bytes, size);
    dispatch->dropped_untagged = attempted - MIN(attempted, capacity);
    dispatch->needed_slots = attempted;

    uint64_t tables = tables_offset(bytes);
    if (size < tables + TABLE_BYTES &&
        !trace_note(task, &trace->incomplete,
                    "the file is cut short at byte %zu: a metal-debug buffer for %" PRIu32
                    " entries has %" PRIu64 " bytes",
                    size, capacity, tables + TABLE_BYTES))
        return false;
    return size <= tables || read_tables(task, dispatch, bytes + tables, size - tables);
}
