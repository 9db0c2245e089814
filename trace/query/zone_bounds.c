/* Splits each block into columns, a strip at a time, and takes the least and the greatest of each zone's
 * stretch of them. */
#include "trace/query/zone_bounds.h"

#include "trace/model/scan.h"
#include "trace/query/columns.h"
#include "trace/query/coordinate_column.h"
#include "trace/query/sketch.h"
#include "trace/query/zones.h"

enum { BOUNDS_COLUMNS = 5, CACHE_LINE = 64 };

/* The least and the greatest of something, in each zone of a strip. */
struct extremes {
    uint32_t least[STRIP_ZONES], greatest[STRIP_ZONES];
};

struct strip {
    const struct block *block;
    size_t zones;
    struct slot_columns columns;
};

VECTORISED static void find_extremes(const uint32_t *restrict values, size_t zones,
                                     struct extremes *restrict out)
{
    for (size_t zone = 0; zone < zones; zone++) {
        uint32_t least = UINT32_MAX;
        uint32_t greatest = 0;
#pragma GCC unroll 1 /* fully unrolled, it is not vectorised */
        for (size_t i = 0; i < ZONE_SLOTS; i++) {
            least = MIN(least, values[ZONE_SLOTS * zone + i]);
            greatest = MAX(greatest, values[ZONE_SLOTS * zone + i]);
        }
        out->least[zone] = least;
        out->greatest[zone] = greatest;
    }
}

/* Overwrites each slot that is not an entry with one of its zone that is, so that it does not widen the
 * bounds. */
static void cover_gaps(struct slot_columns *columns, size_t zone, uint32_t entries)
{
    if (entries == 0)
        return;
    size_t first = ZONE_SLOTS * zone;
    struct slot entry = column_slot(columns, first + lowest_bit(entries));
    FOR_EACH_BIT (gap, (uint32_t)~entries) {
        columns->group[first + gap] = entry.group;
        columns->value[first + gap] = entry.value;
        columns->site[first + gap] = entry.site;
        columns->label[first + gap] = entry.label;
    }
}

static void load_strip(struct strip *strip, size_t first_word)
{
    const struct block *block = strip->block;
    size_t words = MIN(block->words - first_word, STRIP_WORDS);
    strip->zones = ZONES_PER_WORD * words;
    for (size_t word = 0; word < words; word++) {
        block_prefetch(block, first_word + word + PREFETCH_WORDS);
        block_split(block, first_word + word, &strip->columns, 64 * word);
    }
    for (size_t zone = 0; zone < strip->zones; zone++)
        cover_gaps(&strip->columns, zone, zone_bits(block->mask + first_word, zone));
}

static void bound_labels(const struct strip *strip, uint32_t *labels)
{
    struct extremes extremes;
    struct extremes sites = {0};
    find_extremes(strip->columns.label, strip->zones, &extremes);
    if (!strip->block->survey->simple)
        find_extremes(strip->columns.site, strip->zones, &sites);

    for (size_t zone = 0; zone < strip->zones; zone++) {
        bool has_vector = slot_components((struct slot){.site = sites.greatest[zone]}) > 1;
        bool is_uniform = extremes.least[zone] == extremes.greatest[zone];
        labels[zone] = is_uniform && !has_vector ? extremes.least[zone] : MIXED_LABELS;
    }
}

/* Bounds and sketches the values of the strip, whose first zone is `first`. Its labels must be set. */
static void bound_values(const struct strip *strip, const struct zone_bounds *bounds, size_t first)
{
    column keys;
    for (size_t zone = 0; zone < strip->zones; zone++) {
        enum type type = label_type(bounds->labels[first + zone]);
        if (type_is_wide(type)) /* the keys will not be used */
            type = TYPE_U32;
        column_keys(strip->columns.value + ZONE_SLOTS * zone, ZONE_SLOTS, type, keys + ZONE_SLOTS * zone);
    }

    struct extremes extremes;
    find_extremes(keys, strip->zones, &extremes);
    for (size_t zone = 0; zone < strip->zones; zone++) {
        bounds->low_keys[first + zone] = extremes.least[zone];
        bounds->high_keys[first + zone] = extremes.greatest[zone];
        sketch_keys(keys + ZONE_SLOTS * zone, extremes.least[zone], extremes.greatest[zone],
                    bounds->codes + ZONE_SLOTS * (first + zone));
    }
}

/* Adds the bounds of one coordinate, in steps of `stride` threads, to the corners. */
static void add_to_corners(const struct strip *strip, enum coordinate coordinate, uint64_t stride,
                           uint32_t *firsts, uint32_t *lasts)
{
    column coordinates;
    struct extremes extremes;
    if (!coordinate_column(strip->block, &strip->columns, ZONE_SLOTS * strip->zones, coordinate, coordinates))
        return; /* coordinates_of_threads() will refuse the corners too */
    find_extremes(coordinates, strip->zones, &extremes);
    for (size_t zone = 0; zone < strip->zones; zone++) {
        firsts[zone] += extremes.least[zone] * (uint32_t)stride;
        lasts[zone] += extremes.greatest[zone] * (uint32_t)stride;
    }
}

/* The corners must start at 0. */
static void bound_threads(const struct strip *strip, uint32_t *firsts, uint32_t *lasts)
{
    const struct geometry *geometry = &strip->block->dispatch->geometry;
    if (!coordinate_known(geometry, COORD_X)) {
        add_to_corners(strip, COORD_THREAD, 1, firsts, lasts);
        return;
    }
    uint64_t stride = 1;
    for (int axis = 0; axis < geometry_rank(geometry); axis++) {
        add_to_corners(strip, COORD_X + axis, stride, firsts, lasts);
        stride *= geometry->size[axis];
    }
}

static void bound_block(void *context, const struct block *block, unsigned worker)
{
    (void)worker;
    const struct zone_bounds *bounds = context;
    struct strip strip; /* an initialiser would clear its large columns for nothing */
    strip.block = block;
    for (size_t word = 0; word < block->words; word += STRIP_WORDS) {
        size_t zone = block->position / ZONE_SLOTS + ZONES_PER_WORD * word;
        load_strip(&strip, word);
        bound_labels(&strip, bounds->labels + zone);
        bound_values(&strip, bounds, zone);
        bound_threads(&strip, bounds->first_threads + zone, bounds->last_threads + zone);
    }
}

static bool allocate_bounds(struct task *task, const struct trace *trace, struct zone_bounds *bounds)
{
    /* A filter reads BLOCK_ZONES of each column at a time, even for a block that has fewer. */
    size_t length = trace->position_count / ZONE_SLOTS + BLOCK_ZONES;
    size_t zone_bytes = BOUNDS_COLUMNS * sizeof(uint32_t) + ZONE_SLOTS * sizeof(uint16_t);
    uint32_t *columns = allocate_dense(task, length, zone_bytes);
    if (!columns)
        return false;

    /* The codes have none of that spare length to fill, which leaves room to start them on a cache line. */
    uint32_t *end = columns + BOUNDS_COLUMNS * length;
    size_t padding = -(uintptr_t)end % CACHE_LINE;
    *bounds = (struct zone_bounds){
        .labels = columns,
        .low_keys = columns + length,
        .high_keys = columns + 2 * length,
        .first_threads = columns + 3 * length,
        .last_threads = columns + 4 * length,
        .codes = (uint16_t *)end + padding / sizeof(uint16_t),
    };
    return true;
}

bool trace_bound_zones(struct task *task, struct trace *trace)
{
    struct zone_bounds bounds;
    if (trace->zone_bounds.labels)
        return true;
    if (!allocate_bounds(task, trace, &bounds))
        return false;

    struct scan scan = {.trace = trace, .phase = "indexing", .context = &bounds, .visit = bound_block};
    if (!scan_blocks(task, &scan)) {
        free(bounds.labels);
        return false;
    }
    trace->zone_bounds = bounds;
    return true;
}
