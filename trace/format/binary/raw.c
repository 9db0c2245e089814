/* Reads a debug buffer: the grid from its header, the slots of its log, and the counts in its four tables.
 * trace/model/layout.h and docs/format.md give the layout. */
#include "trace/format/binary/raw.h"

#include "trace/format/binary/clocks.h"
#include "trace/model/buffer.h"
#include "trace/model/entry.h"

/* One buffer, while it is being read. */
struct dump {
    struct trace *trace;
    struct dispatch *dispatch;
    const uint8_t *bytes;
    size_t size;        /* of what is present, which may be less than the header states */
    const uint8_t *log; /* the slots that are present, which need not follow the tables */
    size_t log_size;
    uint32_t header[GPUTRACE_HEADER_WORDS];
    struct buffer_plan plan;
    uint64_t overflowed; /* records that met a full log */
};

static uint32_t word_at(const uint8_t *bytes, uint32_t word)
{
    return load_u32(bytes + word * sizeof(uint32_t));
}

/* A count takes two words, low first. */
static uint64_t count_at(const uint32_t *words, uint32_t at)
{
    return (uint64_t)words[at + 1] << 32 | words[at];
}

/* ---- The tables ---- */

/* Reads one cell. The overflow cell is the last of its table, and counts whatever found no cell of its own.
 */
typedef bool cell_reader(struct task *task, struct dump *dump, const uint32_t *cell, bool is_overflow);

/* A cell's key is its tag plus one. */
static uint32_t cell_tag(const uint32_t *cell)
{
    return cell[0] - 1;
}

static void add_untagged_drops(struct dispatch *dispatch, uint64_t count)
{
    dispatch->dropped_untagged = add_saturating(dispatch->dropped_untagged, count);
}

static bool read_drop_cell(struct task *task, struct dump *dump, const uint32_t *cell, bool is_overflow)
{
    struct dispatch *dispatch = dump->dispatch;
    uint64_t count = count_at(cell, GPUTRACE_CELL_COUNT);
    dump->overflowed = add_saturating(dump->overflowed, count);
    if (is_overflow)
        add_untagged_drops(dispatch, count);
    if (is_overflow || count == 0)
        return true;

    /* A printf is dropped whole, but counted only under the tag of its first argument. */
    const struct message *message = symbols_message(dispatch->symbols, cell_tag(cell));
    uint32_t tags = message && message->count > 0 ? message->count : 1;
    for (uint32_t i = 0; i < tags; i++) {
        struct loss loss = {
            .tag = cell_tag(cell) + i, .kind = KIND_VALUE, .count = count, .thread = NO_THREAD};
        if (!LIST_PUSH(task, &dispatch->losses, loss))
            return false;
    }
    return true;
}

/* Decodes the record in the reserve that a site's cell points to. Returns false if there is none. */
static bool decode_reserved_record(const struct dump *dump, const uint32_t *cell, struct entry *entry)
{
    if (cell[GPUTRACE_CELL_RECORD] == 0)
        return false;
    uint64_t slot = (uint64_t)dump->plan.capacity + cell[GPUTRACE_CELL_RECORD] - 1;
    if (slot >= dump->dispatch->slot_count)
        return false;
    return entry_decode(dump->dispatch, (uint32_t)slot, entry) == RECORD_WHOLE;
}

/* A site's cell counts the findings of one call site that met a full log. Its key is only a hash, but the
 * first of those findings went to the reserve, and says which site it is. */
static bool read_site_cell(struct task *task, struct dump *dump, const uint32_t *cell, bool is_overflow)
{
    uint64_t count = count_at(cell, GPUTRACE_CELL_COUNT);
    if (count == 0)
        return true;
    dump->overflowed = add_saturating(dump->overflowed, count);

    struct entry first;
    bool first_was_kept = decode_reserved_record(dump, cell, &first);
    uint64_t dropped = first_was_kept ? count - 1 : count;
    if (!first_was_kept || is_overflow) {
        add_untagged_drops(dump->dispatch, dropped);
        return true;
    }
    if (dropped == 0)
        return true;

    struct loss loss = {.tag = first.tag,
                        .kind = first.kind,
                        .location = first.location,
                        .count = dropped,
                        .thread = NO_THREAD};
    return LIST_PUSH(task, &dump->dispatch->losses, loss);
}

static bool read_stats_cell(struct task *task, struct dump *dump, const uint32_t *cell, bool is_overflow)
{
    struct device_stats stats = {
        .tag = cell_tag(cell),
        .min = (uint32_t)scalar_from_key(~cell[GPUTRACE_STATS_MIN], TYPE_F32).bits,
        .max = (uint32_t)scalar_from_key(cell[GPUTRACE_STATS_MAX], TYPE_F32).bits,
        .finite = count_at(cell, GPUTRACE_CELL_COUNT),
        .nan = count_at(cell, GPUTRACE_STATS_NAN),
        .inf = count_at(cell, GPUTRACE_STATS_INF),
    };
    uint64_t count = stats.finite + stats.nan + stats.inf;
    if (is_overflow)
        dump->dispatch->unkeyed_values += count;
    if (is_overflow || count == 0)
        return true;

    memcpy(stats.sums, cell + GPUTRACE_STATS_SUMS, sizeof stats.sums);
    if (stats.finite > UINT32_MAX) /* past this, a bucket could have wrapped */
        stats.flags |= STATS_NO_SUM;
    return LIST_PUSH(task, &dump->dispatch->stats, stats);
}

static bool read_histogram_cell(struct task *task, struct dump *dump, const uint32_t *cell, bool is_overflow)
{
    enum { BELOW = HISTOGRAM_BINS, ABOVE, NOT_A_NUMBER, COUNTS };
    uint64_t counts[COUNTS];
    memcpy(counts, cell + GPUTRACE_HIST_COUNTS, sizeof counts);
    if (is_overflow) {
        for (size_t i = 0; i < COUNTS; i++)
            dump->dispatch->unkeyed_values += counts[i];
        return true;
    }
    if (!cell[GPUTRACE_HIST_RANGE])
        return true;

    struct device_histogram histogram = {
        .tag = cell_tag(cell),
        .flags = cell[GPUTRACE_HIST_MIXED] ? HISTOGRAM_MIXED_RANGES : 0,
        .lo = cell[GPUTRACE_HIST_LO],
        .hi = cell[GPUTRACE_HIST_HI],
        .below = counts[BELOW],
        .above = counts[ABOVE],
        .nan = counts[NOT_A_NUMBER],
    };
    memcpy(histogram.bins, counts, sizeof histogram.bins);
    return LIST_PUSH(task, &dump->dispatch->histograms, histogram);
}

struct table {
    uint32_t at; /* in words */
    uint32_t hashed_cells;
    uint32_t cell_words;
    cell_reader *read_cell;
};

/* Reads the cells that are in use and lie wholly in the file. */
static bool read_table(struct task *task, struct dump *dump, const struct table *table)
{
    /* The hashed cells are followed by one for the key 0, which marks the others as free. */
    uint32_t overflow_cell = table->hashed_cells + 1;
    size_t cell_bytes = table->cell_words * sizeof(uint32_t);
    for (uint32_t i = 0; i <= overflow_cell; i++) {
        size_t offset = table->at * sizeof(uint32_t) + i * cell_bytes;
        if (offset + cell_bytes > dump->size)
            break;
        bool is_free = i < table->hashed_cells && load_u32(dump->bytes + offset) == 0;
        if (is_free)
            continue;

        uint32_t cell[GPUTRACE_WIDE_CELL];
        memcpy(cell, dump->bytes + offset, cell_bytes);
        if (!table->read_cell(task, dump, cell, i == overflow_cell))
            return false;
    }
    return true;
}

/* For structures whose first member is a tag. */
static int compare_leading_tags(const void *a, const void *b)
{
    return compare_u64(load_u32(a), load_u32(b));
}

static bool read_tables(struct task *task, struct dump *dump)
{
    uint32_t scale = dump->plan.scale;
    const struct table tables[] = {
        {GPUTRACE_DROPS_AT(scale), GPUTRACE_COUNT_CELLS(scale), GPUTRACE_COUNT_CELL, read_drop_cell},
        {GPUTRACE_SITES_AT(scale), GPUTRACE_COUNT_CELLS(scale), GPUTRACE_COUNT_CELL, read_site_cell},
        {GPUTRACE_STATS_AT(scale), GPUTRACE_WIDE_CELLS(scale), GPUTRACE_WIDE_CELL, read_stats_cell},
        {GPUTRACE_HISTOGRAMS_AT(scale), GPUTRACE_WIDE_CELLS(scale), GPUTRACE_WIDE_CELL, read_histogram_cell},
    };
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        if (!read_table(task, dump, &tables[i]))
            return false;

    /* Which cell a tag gets depends on the order of the threads, and the trace should not. */
    struct dispatch *dispatch = dump->dispatch;
    LIST_SORT(&dispatch->losses, compare_leading_tags);
    LIST_SORT(&dispatch->stats, compare_leading_tags);
    LIST_SORT(&dispatch->histograms, compare_leading_tags);

    uint64_t kept = MIN(dump->header[GPUTRACE_AT_NEXT_SLOT], dump->plan.capacity);
    kept -= MIN(kept, dump->header[GPUTRACE_AT_BLANK]);
    dispatch->needed_slots = kept + dump->overflowed + count_at(dump->header, GPUTRACE_AT_WIDE_LOSS);
    return true;
}

/* ---- One buffer ---- */

static bool read_log(struct task *task, struct dump *dump, bool copy)
{
    const uint8_t *log = dump->log;
    size_t count = MIN(buffer_used_slots(dump->header), dump->log_size / SLOT_BYTES);

    /* A record that met the end of the reserve left blank slots there, which the header does not count. */
    bool reserve_overflowed =
        dump->header[GPUTRACE_AT_NEXT_RESERVE] > GPUTRACE_RESERVE_SLOTS(dump->plan.scale);
    if (reserve_overflowed)
        while (count > dump->plan.capacity && all_zero(log + (count - 1) * SLOT_BYTES, SLOT_BYTES))
            count--;

    struct dispatch *dispatch = dump->dispatch;
    dispatch->slot_count = (uint32_t)count;
    dispatch->blank_slots = dump->header[GPUTRACE_AT_BLANK];
    bool is_aligned = (uintptr_t)log % _Alignof(struct slot) == 0;
    if (copy || !is_aligned)
        return dispatch_copy_slots(task, dispatch, log);
    dispatch->slots = (const struct slot *)(const void *)log;
    return true;
}

/* Returns false if the sizes are impossible. */
static bool read_grid(const uint32_t *header, struct geometry *geometry)
{
    geometry->by_thread = header[GPUTRACE_AT_VERSION] == GPUTRACE_NUMBERED_VERSION;
    geometry->subgroup_size = header[GPUTRACE_AT_SUBGROUP];
    for (unsigned axis = 0; axis < 3; axis++) {
        geometry->group_size[axis] = header[GPUTRACE_AT_GROUP_SIZE + axis];
        geometry->size[axis] = header[GPUTRACE_AT_GROUPS + axis];
        if (!geometry->by_thread)
            geometry->size[axis] *= geometry->group_size[axis];
    }
    if (!geometry_complete(geometry))
        return false;

    /* Only threads that bring their own numbers can do without a grid, and they then have no groups. */
    return geometry->threads > 0 || (geometry->by_thread && geometry->group_threads == 0);
}

/* Checks the version and the size, and reads the grid. */
static bool read_header(struct task *task, struct dump *dump)
{
    const uint32_t *header = dump->header;
    if (header[GPUTRACE_AT_VERSION] > GPUTRACE_NUMBERED_VERSION)
        return task_fail(task, GPUTRACE_E_VERSION,
                         "the buffer has layout version %" PRIu32
                         ", newer than this release's %u: upgrade gputrace",
                         header[GPUTRACE_AT_VERSION], GPUTRACE_NUMBERED_VERSION);
    if (header[GPUTRACE_AT_SIZE] < dump->plan.least_size)
        return task_fail(task, GPUTRACE_E_CORRUPT,
                         "nothing was recorded: a buffer of %" PRIu32 " bytes is too small. "
                         "Its first word must be its size in bytes, at least %" PRIu64,
                         header[GPUTRACE_AT_SIZE], dump->plan.least_size);

    if (!read_grid(header, &dump->dispatch->geometry))
        return task_fail(task, GPUTRACE_E_CORRUPT,
                         "the buffer's header is damaged: its grid size is impossible");
    return true;
}

/* Marks the trace incomplete if the kernel says that some groups could not log. */
static bool note_groups_left_out(struct task *task, const struct dump *dump)
{
    char **incomplete = &dump->trace->incomplete;
    bool is_numbered = dump->header[GPUTRACE_AT_VERSION] == GPUTRACE_NUMBERED_VERSION;
    switch (dump->header[GPUTRACE_AT_LEFT_OUT]) {
    case 0: return true;
    case GPUTRACE_LEFT_OUT_UNPLACED:
        return trace_set_once(
            task, incomplete,
            "an HLSL kernel was not told its grid, so only the groups along x could log: call "
            "gputrace_buffer_set_grid(), and avoid indirect dispatch");
    default:
        return trace_set_once(task, incomplete, "only the first 2^32 %s of a dispatch can log: launch fewer",
                              is_numbered ? "threads" : "groups");
    }
}

/* Returns a dump of a buffer whose parts lie together, as the kernel had them. */
static struct dump dump_of_bytes(struct trace *trace, const uint8_t *bytes, size_t size)
{
    struct dump dump = {.trace = trace, .bytes = bytes, .size = size};
    memcpy(dump.header, bytes, MIN(size, sizeof dump.header));
    uint64_t log_offset = MIN(buffer_plan(dump.header).log_offset, size);
    dump.log = bytes + log_offset;
    dump.log_size = size - log_offset;
    return dump;
}

/* Fills the dump's dispatch. Without `copy`, that points into the dump's bytes where it can. */
static bool read_dump(struct task *task, struct dump *dump, bool copy)
{
    dump->plan = buffer_plan(dump->header);
    dump->dispatch->silent = dump->header[GPUTRACE_AT_MAGIC] != GPUTRACE_MAGIC;
    if (dump->dispatch->silent)
        return true;
    if (dump->size < MIN(dump->header[GPUTRACE_AT_SIZE], HEADER_BYTES))
        return task_fail(task, GPUTRACE_E_CORRUPT, "the buffer is cut short inside its header");
    if (!note_groups_left_out(task, dump) || !read_header(task, dump))
        return false;

    bool has_clocks = dump->header[GPUTRACE_AT_CLOCKS] != 0;
    if (!read_log(task, dump, copy || has_clocks))
        return false;
    if (has_clocks && !subtract_clocks(task, dump->trace, dump->dispatch))
        return false;
    return read_tables(task, dump);
}

/* Whether the host set the size, and perhaps its other words, but no kernel touched the buffer. */
static bool is_untouched(const uint8_t *bytes, size_t size)
{
    size_t kernel_words_start = GPUTRACE_AT_GROUPS * sizeof(uint32_t);
    size_t kernel_words_end = GPUTRACE_AT_BOX * sizeof(uint32_t);
    if (size < kernel_words_end)
        return false;
    size_t stated = word_at(bytes, GPUTRACE_AT_SIZE);
    if (stated < kernel_words_end || word_at(bytes, GPUTRACE_AT_MAGIC) != 0)
        return false;
    if (!all_zero(bytes + kernel_words_start, kernel_words_end - kernel_words_start))
        return false;

    size_t end = MIN(size, stated);
    return end <= HEADER_BYTES || all_zero(bytes + HEADER_BYTES, end - HEADER_BYTES);
}

bool raw_recognises(const uint8_t *bytes, size_t size)
{
    bool holds_magic_word = size >= (GPUTRACE_AT_MAGIC + 1) * sizeof(uint32_t);
    if (holds_magic_word && word_at(bytes, GPUTRACE_AT_MAGIC) == GPUTRACE_MAGIC)
        return true;
    return is_untouched(bytes, size);
}

bool raw_add_dispatch(struct task *task, struct trace *trace, const struct symbols *symbols,
                      const uint8_t *bytes, size_t size, bool copy)
{
    if (!raw_recognises(bytes, size))
        return task_fail(task, GPUTRACE_E_CORRUPT,
                         "not a debug buffer: zero it and call gputrace_buffer_init() before the dispatch");

    size_t dispatches_before = trace->dispatches.count;
    struct dump dump = dump_of_bytes(trace, bytes, size);
    dump.dispatch = trace_add_dispatch(task, trace, symbols);
    if (!dump.dispatch)
        return false;

    bool has_log = read_dump(task, &dump, copy) && !dump.dispatch->silent;
    if (has_log && size < buffer_used_bytes(dump.header))
        task_fail(task, GPUTRACE_E_INVALID,
                  "the kernel used %" PRIu64 " bytes of the buffer, but only %zu were given",
                  buffer_used_bytes(dump.header), size);
    if (!task_running(task))
        trace_remove_dispatches(trace, dispatches_before);
    return task_running(task);
}

bool raw_add_parts(struct task *task, struct trace *trace, const struct symbols *symbols,
                   const struct raw_parts *parts, bool copy)
{
    struct dump dump = {
        .trace = trace,
        .bytes = parts->tables,
        .size = parts->tables_size,
        .log = parts->log,
        .log_size = parts->log_size,
    };
    memcpy(dump.header, parts->header, sizeof dump.header);

    size_t dispatches_before = trace->dispatches.count;
    dump.dispatch = trace_add_dispatch(task, trace, symbols);
    if (dump.dispatch && !read_dump(task, &dump, copy))
        trace_remove_dispatches(trace, dispatches_before);
    return task_running(task);
}

/* ---- A file of buffers ---- */

/* Handles a dump that could not be read. If it is damaged and is not the first, the trace keeps the
 * dispatches before it; otherwise the task fails. */
static void salvage(struct task *task, struct trace *trace, size_t offset, const gputrace_error *error)
{
    if (offset == 0 || error->status != GPUTRACE_E_CORRUPT) {
        task_fail(task, error->status, "%s", error->message);
        return;
    }
    trace_remove_dispatches(trace, trace->dispatches.count - 1);
    trace_set_once(task, &trace->damage, "byte %zu: %s", offset, error->message);
}

/* Reads the dump that starts at `offset`. Returns its size, or 0 if nothing after it can be read. */
static size_t read_dump_at(struct task *task, struct trace *trace, const struct symbols *symbols,
                           size_t offset)
{
    const uint8_t *bytes = trace->input.bytes + offset;
    size_t size = trace->input.size;
    size_t left = size - offset;
    if (all_zero(bytes, left))
        return 0; /* padding */
    if (left < HEADER_BYTES && offset > 0) {
        trace_set_once(task, &trace->incomplete, "the file is cut short at byte %zu, in a buffer's header",
                       size);
        return 0;
    }
    if (!raw_recognises(bytes, left)) {
        trace_set_once(task, &trace->damage, "byte %zu: expected another debug buffer; the rest is left out",
                       offset);
        return 0;
    }

    uint32_t stated = word_at(bytes, GPUTRACE_AT_SIZE);
    size_t expected = MAX(stated, HEADER_BYTES);
    struct dump dump = dump_of_bytes(trace, bytes, MIN(expected, left));
    dump.dispatch = trace_add_dispatch(task, trace, symbols);
    if (!dump.dispatch)
        return 0;

    /* The dump has a task of its own, so that its failure need not be the file's. */
    struct task attempt = {0};
    if (!read_dump(&attempt, &dump, false)) {
        salvage(task, trace, offset, &attempt.error);
        return 0;
    }
    if (stated > left) {
        trace_set_once(task, &trace->incomplete,
                       "the file is cut short at byte %zu: the buffer needs %" PRIu32 " bytes, %zu remain",
                       size, stated, left);
        return 0;
    }
    return stated;
}

bool raw_read(struct task *task, struct trace *trace)
{
    const struct symbols *symbols = trace_add_symbols(task, trace);
    if (!symbols)
        return false;

    size_t offset = 0;
    while (offset < trace->input.size) {
        size_t size = read_dump_at(task, trace, symbols, offset);
        if (size == 0)
            break;
        offset += size;
    }
    return task_running(task);
}

/* ---- Dispatches with a base group ---- */

/* The kernel flattens its shifted group id with the sizes of a grid that is not shifted. This undoes that,
 * and widens the grid to start at the origin, which gives each thread its global id. If the wider grid has
 * too many groups for a slot's word, they are numbered from the base. */
void raw_shift_to_base(struct dispatch *dispatch, const uint32_t base[3], const uint32_t groups[3])
{
    struct slot *slots = dispatch->owned_slots;
    assert(slots == dispatch->slots);
    uint64_t wide[3];
    for (size_t axis = 0; axis < 3; axis++)
        wide[axis] = (uint64_t)base[axis] + groups[axis];
    bool fits = (double)wide[0] * (double)wide[1] * (double)wide[2] <= 0x1p32;
    uint32_t base_index = (base[2] * groups[1] + base[1]) * groups[0] + base[0];

    for (uint32_t i = 0; i < dispatch->slot_count; i++) {
        if (slot_kind(slots[i]) == KIND_MORE)
            continue;
        uint32_t index = slots[i].group - base_index;
        uint64_t x = base[0] + index % groups[0];
        uint64_t y = base[1] + index / groups[0] % groups[1];
        uint64_t z = base[2] + index / groups[0] / groups[1];
        slots[i].group = fits ? (uint32_t)((z * wide[1] + y) * wide[0] + x) : index;
    }

    if (fits)
        for (size_t axis = 0; axis < 3; axis++)
            dispatch->geometry.size[axis] = wide[axis] * dispatch->geometry.group_size[axis];
}
