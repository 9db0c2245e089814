/* Raw dumps of our debug buffer, one dispatch each. */
#include "trace/format/binary/readers.h"
#include "trace/model/buffer.h"
#include "trace/model/entry.h"

struct dump {
    struct trace *trace;
    const uint8_t *bytes;
    size_t size; /* that is present */
    uint32_t header[GPUTRACE_HEADER_WORDS];
    struct buffer_plan plan;
    struct dispatch *dispatch;
    uint64_t overflowed; /* records that met a full log */
};

static uint64_t count_at(const uint32_t *words, uint32_t at)
{
    return (uint64_t)words[at + 1] << 32 | words[at];
}

static bool read_drop_cell(struct task *task, struct dump *dump, const uint32_t *cell, bool homeless)
{
    uint64_t count = count_at(cell, GPUTRACE_CELL_COUNT);
    struct dispatch *dispatch = dump->dispatch;
    dump->overflowed = add_saturating(dump->overflowed, count);
    if (homeless)
        dispatch->dropped_untagged = add_saturating(dispatch->dropped_untagged, count);
    struct loss loss = {.tag = cell[0] - 1, .kind = KIND_VALUE, .count = count, .thread = NO_THREAD};
    /* A printf is dropped whole, and counted under its first argument. */
    const struct message *message = symbols_message(dispatch->symbols, loss.tag);
    for (uint32_t i = 0; !homeless && count && i < MAX(message ? message->count : 0, 1); i++, loss.tag++)
        if (!LIST_PUSH(task, &dispatch->losses, loss))
            return false;
    return true;
}

/* A site's cell holds only a hash; its record in the reserve says which site it is. */
static bool read_site_cell(struct task *task, struct dump *dump, const uint32_t *cell, bool homeless)
{
    struct dispatch *dispatch = dump->dispatch;
    uint64_t count = count_at(cell, GPUTRACE_CELL_COUNT);
    uint64_t index = (uint64_t)dump->plan.capacity + cell[GPUTRACE_CELL_RECORD] - 1;
    struct entry entry;
    bool kept = count && cell[GPUTRACE_CELL_RECORD] && index < dispatch->slot_count &&
                entry_decode(dispatch, (uint32_t)index, &entry) == RECORD_WHOLE;
    dump->overflowed = add_saturating(dump->overflowed, count);
    if (!kept || homeless) {
        dispatch->dropped_untagged = add_saturating(dispatch->dropped_untagged, count - kept);
        return true;
    }
    struct loss loss = {entry.tag, entry.kind, entry.location, 0, count - 1, NO_THREAD};
    return !loss.count || LIST_PUSH(task, &dispatch->losses, loss);
}

static bool read_stats_cell(struct task *task, struct dump *dump, const uint32_t *cell, bool homeless)
{
    struct device_stats stats = {
        .tag = cell[0] - 1,
        .min = (uint32_t)scalar_from_key(~cell[GPUTRACE_STATS_MIN], TYPE_F32).bits,
        .max = (uint32_t)scalar_from_key(cell[GPUTRACE_STATS_MAX], TYPE_F32).bits,
        .finite = count_at(cell, GPUTRACE_CELL_COUNT),
        .nan = count_at(cell, GPUTRACE_STATS_NAN),
        .inf = count_at(cell, GPUTRACE_STATS_INF),
    };
    memcpy(stats.sums, cell + GPUTRACE_STATS_SUMS, sizeof stats.sums);
    if (stats.finite > UINT32_MAX) /* past this a bucket could wrap */
        stats.flags |= STATS_NO_SUM;
    uint64_t count = stats.finite + stats.nan + stats.inf;
    if (homeless)
        dump->dispatch->unkeyed_values += count;
    return homeless || !count || LIST_PUSH(task, &dump->dispatch->stats, stats);
}

static bool read_histogram_cell(struct task *task, struct dump *dump, const uint32_t *cell, bool homeless)
{
    const uint32_t *counts = cell + GPUTRACE_HIST_COUNTS;
    struct device_histogram histogram = {
        .tag = cell[0] - 1,
        .flags = cell[GPUTRACE_HIST_MIXED] ? HISTOGRAM_MIXED_RANGES : 0,
        .lo = cell[GPUTRACE_HIST_LO],
        .hi = cell[GPUTRACE_HIST_HI],
        .below = count_at(counts, 2 * HISTOGRAM_BINS),
        .above = count_at(counts, 2 * HISTOGRAM_BINS + 2),
        .nan = count_at(counts, 2 * HISTOGRAM_BINS + 4),
    };
    memcpy(histogram.bins, counts, sizeof histogram.bins);
    for (uint32_t i = 0; homeless && i < HISTOGRAM_BINS + 3; i++)
        dump->dispatch->unkeyed_values += count_at(counts, 2 * i);
    return homeless || !cell[GPUTRACE_HIST_RANGE] || LIST_PUSH(task, &dump->dispatch->histograms, histogram);
}

typedef bool cell_reader(struct task *task, struct dump *dump, const uint32_t *cell, bool homeless);

static bool read_table(struct task *task, struct dump *dump, uint32_t at, bool wide, cell_reader *read_cell)
{
    uint32_t hashed = wide ? GPUTRACE_WIDE_CELLS(dump->plan.scale) : GPUTRACE_COUNT_CELLS(dump->plan.scale);
    size_t cell_bytes = sizeof(uint32_t) * (wide ? GPUTRACE_WIDE_CELL : GPUTRACE_COUNT_CELL);
    for (uint32_t i = 0; i < hashed + 2; i++) {
        size_t offset = sizeof(uint32_t) * at + i * cell_bytes;
        if (offset + cell_bytes > dump->size)
            break;
        if (i < hashed && load_u32(dump->bytes + offset) == 0)
            continue;
        uint32_t cell[GPUTRACE_WIDE_CELL];
        memcpy(cell, dump->bytes + offset, cell_bytes);
        if (!read_cell(task, dump, cell, i == hashed + 1))
            return false;
    }
    return true;
}

/* Which cell a tag gets depends on thread order; its place in the trace should not. */
static int compare_leading_tags(const void *a, const void *b)
{
    return compare_u64(load_u32(a), load_u32(b));
}

static bool read_tables(struct task *task, struct dump *dump)
{
    uint32_t scale = dump->plan.scale;
    struct dispatch *dispatch = dump->dispatch;
    if (!read_table(task, dump, GPUTRACE_DROPS_AT(scale), false, read_drop_cell) ||
        !read_table(task, dump, GPUTRACE_SITES_AT(scale), false, read_site_cell) ||
        !read_table(task, dump, GPUTRACE_STATS_AT(scale), true, read_stats_cell) ||
        !read_table(task, dump, GPUTRACE_HISTOGRAMS_AT(scale), true, read_histogram_cell))
        return false;
    LIST_SORT(&dispatch->losses, compare_leading_tags);
    LIST_SORT(&dispatch->stats, compare_leading_tags);
    LIST_SORT(&dispatch->histograms, compare_leading_tags);

    uint64_t kept = MIN(dump->header[GPUTRACE_AT_NEXT_SLOT], dump->plan.capacity);
    kept -= MIN(kept, dump->header[GPUTRACE_AT_BLANK]);
    dispatch->needed_slots = kept + dump->overflowed + count_at(dump->header, GPUTRACE_AT_WIDE_LOSS);
    return true;
}

static bool read_log(struct task *task, struct dump *dump, bool copy)
{
    struct dispatch *dispatch = dump->dispatch;
    uint64_t offset = MIN(dump->plan.log_offset, dump->size);
    const uint8_t *log = dump->bytes + offset;
    dispatch->slot_count = (uint32_t)MIN(buffer_used_slots(dump->header), (dump->size - offset) / SLOT_BYTES);
    dispatch->blank_slots = dump->header[GPUTRACE_AT_BLANK];

    /* A record that met the end of the reserve left blanks there too. */
    while (dump->header[GPUTRACE_AT_NEXT_RESERVE] > GPUTRACE_RESERVE_SLOTS(dump->plan.scale) &&
           dispatch->slot_count > dump->plan.capacity &&
           all_zero(log + (size_t)(dispatch->slot_count - 1) * SLOT_BYTES, SLOT_BYTES))
        dispatch->slot_count--;

    if (copy || (uintptr_t)log % _Alignof(struct slot) != 0)
        return dispatch_copy_slots(task, dispatch, log);
    dispatch->slots = (const struct slot *)(const void *)log;
    return true;
}

static bool read_header(struct task *task, struct dump *dump)
{
    const uint32_t *header = dump->header;
    if (header[GPUTRACE_AT_VERSION] > GPUTRACE_LAYOUT_VERSION)
        return task_fail(task, GPUTRACE_E_VERSION,
                         "the buffer has layout version %" PRIu32
                         ", newer than this release's %u: upgrade gputrace",
                         header[GPUTRACE_AT_VERSION], GPUTRACE_LAYOUT_VERSION);
    if (header[GPUTRACE_AT_SIZE] < dump->plan.least_size)
        return task_fail(task, GPUTRACE_E_CORRUPT,
                         "nothing was recorded: a buffer of %" PRIu32
                         " bytes is too small. Its first word must be "
                         "its size in bytes, at least %" PRIu64,
                         header[GPUTRACE_AT_SIZE], dump->plan.least_size);

    struct geometry *geometry = &dump->dispatch->geometry;
    for (unsigned axis = 0; axis < 3; axis++) {
        geometry->group_size[axis] = header[GPUTRACE_AT_GROUP_SIZE + axis];
        geometry->size[axis] = (uint64_t)header[GPUTRACE_AT_GROUPS + axis] * geometry->group_size[axis];
    }
    return (geometry_complete(geometry) && geometry->threads) ||
           task_fail(task, GPUTRACE_E_CORRUPT, "the buffer's header is damaged: its grid size is impossible");
}

/* The host set the size, and maybe its other words, but no kernel touched the buffer. */
static bool is_untouched(const uint8_t *bytes, size_t size)
{
    size_t kernel_words = sizeof(uint32_t) * GPUTRACE_AT_GROUPS,
           host_words = sizeof(uint32_t) * GPUTRACE_AT_BOX;
    if (size < host_words || load_u32(bytes) < host_words || load_u32(bytes + 4) != 0)
        return false;
    size_t end = MIN(size, load_u32(bytes));
    return all_zero(bytes + kernel_words, host_words - kernel_words) &&
           (end <= HEADER_BYTES || all_zero(bytes + HEADER_BYTES, end - HEADER_BYTES));
}

bool raw_recognises(const uint8_t *bytes, size_t size)
{
    return (size >= 8 && load_u32(bytes + 4) == GPUTRACE_MAGIC) || is_untouched(bytes, size);
}

static bool read_dump(struct task *task, struct dump *dump, bool copy)
{
    memcpy(dump->header, dump->bytes, MIN(dump->size, sizeof dump->header));
    dump->plan = buffer_plan(dump->header);
    dump->dispatch->silent = dump->header[GPUTRACE_AT_MAGIC] != GPUTRACE_MAGIC;
    if (dump->dispatch->silent)
        return true;
    if (dump->size < MIN(dump->header[GPUTRACE_AT_SIZE], HEADER_BYTES))
        return task_fail(task, GPUTRACE_E_CORRUPT, "the buffer is cut short inside its header");
    if (dump->header[GPUTRACE_AT_LEFT_OUT])
        trace_note(task, &dump->trace->incomplete, "%s",
                   dump->header[GPUTRACE_AT_LEFT_OUT] == GPUTRACE_LEFT_OUT_UNPLACED
                       ? "an HLSL kernel was not told its grid, so only the groups along x could log: call "
                         "gputrace_buffer_set_grid(), and avoid indirect dispatch"
                       : "only the first 2^32 groups of a dispatch can log: launch fewer");
    bool has_clocks = dump->header[GPUTRACE_AT_CLOCKS];
    return task_running(task) && read_header(task, dump) && read_log(task, dump, copy || has_clocks) &&
           (!has_clocks || subtract_clocks(task, dump->trace, dump->dispatch)) && read_tables(task, dump);
}

bool raw_add_dispatch(struct task *task, struct trace *trace, const struct symbols *symbols,
                      const uint8_t *bytes, size_t size, bool copy)
{
    if (!raw_recognises(bytes, size))
        return task_fail(task, GPUTRACE_E_CORRUPT,
                         "not a debug buffer: zero it and call gputrace_buffer_init() before the dispatch");
    size_t before = trace->dispatches.count;
    struct dump dump = {
        .trace = trace, .bytes = bytes, .size = size, .dispatch = trace_add_dispatch(task, trace, symbols)};
    if (dump.dispatch && read_dump(task, &dump, copy) && !dump.dispatch->silent &&
        size < buffer_used_bytes(dump.header))
        task_fail(task, GPUTRACE_E_INVALID,
                  "the kernel used %" PRIu64 " bytes of the buffer, but only %zu were given",
                  buffer_used_bytes(dump.header), size);
    if (!task_running(task))
        trace_remove_dispatches(trace, before);
    return task_running(task);
}

/* Keeps the dispatches before a dump that cannot be read. */
static bool salvage(struct task *task, struct trace *trace, size_t offset, const struct task *attempt)
{
    if (offset == 0 || attempt->error.status != GPUTRACE_E_CORRUPT)
        return task_fail(task, attempt->error.status, "%s", attempt->error.message);
    trace_remove_dispatches(trace, trace->dispatches.count - 1);
    return trace_note(task, &trace->damage, "byte %zu: %s", offset, attempt->error.message);
}

bool raw_read(struct task *task, struct trace *trace)
{
    const struct symbols *symbols = trace_add_symbols(task, trace);
    const uint8_t *bytes = trace->input.bytes;
    size_t size = trace->input.size;
    for (size_t offset = 0; symbols && offset < size;) {
        size_t left = size - offset;
        if (all_zero(bytes + offset, left))
            break; /* padding */
        if (left < HEADER_BYTES && offset > 0)
            return trace_note(task, &trace->incomplete,
                              "the file is cut short at byte %zu, in a buffer's header", size);
        if (!raw_recognises(bytes + offset, left))
            return trace_note(task, &trace->damage,
                              "byte %zu: expected another debug buffer; the rest is left out", offset);

        uint32_t stated = load_u32(bytes + offset);
        struct dump dump = {
            .trace = trace, .bytes = bytes + offset, .size = MIN(MAX(stated, HEADER_BYTES), left)};
        struct task attempt = {0};
        if (!(dump.dispatch = trace_add_dispatch(task, trace, symbols)))
            return false;
        if (!read_dump(&attempt, &dump, false))
            return salvage(task, trace, offset, &attempt);
        if (stated > left)
            return trace_note(task, &trace->incomplete,
                              "the file is cut short at byte %zu: the buffer needs %" PRIu32
                              " bytes, %zu remain",
                              size, stated, left);
        offset += stated;
    }
    return symbols;
}

/* Under vkCmdDispatchBase, a kernel numbers its groups as if the grid were not shifted. Widening the grid to
 * start at the origin gives each thread its global id. */
void raw_shift_to_base(struct dispatch *dispatch, const uint32_t base[3], const uint32_t groups[3])
{
    const uint64_t wide[3] = {(uint64_t)base[0] + groups[0], (uint64_t)base[1] + groups[1],
                              (uint64_t)base[2] + groups[2]};
    bool fits = (double)wide[0] * (double)wide[1] * (double)wide[2] <= 0x1p32;
    struct slot *slots = dispatch->owned_slots;
    for (uint32_t i = 0; i < dispatch->slot_count; i++) {
        if (slot_kind(slots[i]) == KIND_MORE)
            continue;
        uint32_t index = slots[i].group - ((base[2] * groups[1] + base[1]) * groups[0] + base[0]);
        uint64_t x = base[0] + index % groups[0], y = base[1] + index / groups[0] % groups[1],
                 z = base[2] + index / groups[0] / groups[1];
        slots[i].group = fits ? (uint32_t)((z * wide[1] + y) * wide[0] + x) : index;
    }
    for (size_t axis = 0; fits && axis < 3; axis++)
        dispatch->geometry.size[axis] = wide[axis] * dispatch->geometry.group_size[axis];
}
