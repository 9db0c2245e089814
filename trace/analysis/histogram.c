/* Lays out a histogram's edges and counts values into its bins. Each worker counts into an array of its own,
 * and a value's bin is decided by comparing it with the edges, never by arithmetic that might round. */
#include "trace/analysis/histogram.h"

#include "trace/analysis/histogram_integers.h"

#include <math.h>

/* A worker's counters start with these three. Those of the bins follow. */
enum { COUNTER_BELOW, COUNTER_ABOVE, COUNTER_NAN, FIRST_BIN_COUNTER };

enum { COUNTERS_PER_CACHE_LINE = 8 };

struct range {
    double lo, hi;
};

/* ---- Edges ---- */

static double inner_edge(struct range range, size_t bins, size_t i, bool logarithmic)
{
    if (logarithmic)
        return exp(log(range.lo) + (log(range.hi) - log(range.lo)) * (double)i / (double)bins);

    /* Everything is halved, since hi - lo may overflow. */
    double half_step = (range.hi / 2 - range.lo / 2) / (double)bins;
    return 2 * (range.lo / 2 + half_step * (double)i);
}

/* Makes an empty histogram. */
static bool lay_out(struct task *task, struct histogram *histogram, size_t bins, struct range range,
                    bool logarithmic)
{
    assert(bins > 0);
    *histogram = (struct histogram){.bin_count = bins,
                                    .edges = allocate(task, bins + 1, sizeof *histogram->edges),
                                    .bins = allocate(task, bins, sizeof *histogram->bins)};
    if (!histogram->edges || !histogram->bins)
        return false;

    histogram->edges[0] = range.lo;
    histogram->edges[bins] = range.hi;
    for (size_t i = 1; i < bins; i++) {
        double edge = inner_edge(range, bins, i, logarithmic);
        histogram->edges[i] = MIN(MAX(edge, range.lo), range.hi);
    }
    return true;
}

/* ---- The range ---- */

static ALWAYS_INLINE double component_as_double(const struct value *value, unsigned component)
{
    if (value->type == TYPE_F32) /* the usual type, which then needs no call */
        return float_from_bits((uint32_t)value->bits[component]);
    return scalar_to_double(value_component(value, component));
}

static void find_least_positive_in(void *context, const struct block *block, unsigned worker)
{
    double *least_by_worker = context;
    double least = least_by_worker[worker];
    block_prefetch_selected(block);
    FOR_EACH_ENTRY (i, block) {
        struct value value = block_value(block, i);
        for (unsigned component = 0; component < value.count; component++) {
            double x = component_as_double(&value, component);
            if (x > 0 && x < least)
                least = x;
        }
    }
    least_by_worker[worker] = least;
}

/* The least positive value that is selected, or `limit` if that is less. */
static double least_positive(struct task *task, struct trace *trace, const uint64_t *selection, double limit)
{
    double least_by_worker[MAX_WORKERS];
    for (size_t i = 0; i < MAX_WORKERS; i++)
        least_by_worker[i] = limit;
    scan_blocks(task, &(struct scan){.trace = trace,
                                     .selection = selection,
                                     .phase = "binning",
                                     .context = least_by_worker,
                                     .visit = find_least_positive_in});

    double least = limit;
    for (size_t i = 0; i < MAX_WORKERS; i++)
        least = MIN(least, least_by_worker[i]);
    return least;
}

static struct range choose_range(struct task *task, struct trace *trace, const uint64_t *selection,
                                 const struct tag_summary *tag, const struct histogram_options *options)
{
    struct range range = {0, 0};
    if (options->has_range)
        range = (struct range){options->lo, options->hi};
    else if (tag->entries.finite)
        range = (struct range){scalar_to_double(tag->entries.min), scalar_to_double(tag->entries.max)};

    if (options->logarithmic && range.hi <= 0)
        range = (struct range){1, 1};
    else if (options->logarithmic && range.lo <= 0)
        range.lo = least_positive(task, trace, selection, range.hi);
    return range;
}

/* Lays out bins that each hold as many of the values lo, lo + step and so on. The last may hold fewer. */
static bool lay_out_for_integers(struct task *task, struct histogram *histogram, size_t most_bins,
                                 struct range range, uint64_t step)
{
    uint64_t values = (uint64_t)(range.hi - range.lo) / step + 1;
    uint64_t per_bin = values_per_bin(values, most_bins);
    if (!lay_out(task, histogram, divide_up(values, per_bin), range, false))
        return false;
    for (size_t i = 1; i < histogram->bin_count; i++)
        histogram->edges[i] = range.lo + (double)(i * per_bin * step);
    histogram->step = (double)step;
    return true;
}

static bool choose_bins(struct task *task, struct trace *trace, const uint64_t *selection,
                        const struct tag_summary *tag, const struct histogram_options *options,
                        struct histogram *histogram)
{
    struct range range = choose_range(task, trace, selection, tag, options);
    bool may_fit = options->fits_integers && !options->has_range && !options->logarithmic;
    uint64_t step = may_fit ? integer_step(task, trace, selection, tag) : 0;
    if (step)
        return lay_out_for_integers(task, histogram, options->bins, range, step);
    return lay_out(task, histogram, options->bins, range, options->logarithmic);
}

/* ---- Counting ---- */

struct binner {
    bool skips_indices; /* those of hazards, which are no values */
    const struct histogram *histogram;
    uint64_t *counters;
    uint32_t *firsts; /* beside each counter, the least position that it has counted; may be NULL */
    size_t stride;    /* from one worker's counters to the next's */
};

static size_t search_for_counter(const struct histogram *histogram, double x)
{
    if (isnan(x))
        return COUNTER_NAN;
    if (x < histogram->edges[0])
        return COUNTER_BELOW;
    if (x > histogram->edges[histogram->bin_count])
        return COUNTER_ABOVE;

    /* A binary search in a form that compiles to no branch, since the comparisons cannot be predicted. */
    size_t bin = 0;
    for (size_t left = histogram->bin_count; left > 1; left -= left / 2)
        bin += histogram->edges[bin + left / 2] <= x ? left / 2 : 0;
    return FIRST_BIN_COUNTER + bin;
}

/* Among bins of equal width a guess is nearly always right, but it is checked against the edges. */
static size_t counter_for(const struct histogram *histogram, double bins_per_unit, double x)
{
    double guess = (x - histogram->edges[0]) * bins_per_unit;
    size_t bin = guess >= 0 && guess < (double)histogram->bin_count ? (size_t)guess : 0;
    if (histogram->edges[bin] <= x && x < histogram->edges[bin + 1])
        return FIRST_BIN_COUNTER + bin;
    return search_for_counter(histogram, x);
}

static void count_block(void *context, const struct block *block, unsigned worker)
{
    const struct binner *binner = context;
    const struct histogram *histogram = binner->histogram;
    uint64_t *counters = binner->counters + worker * binner->stride;
    uint32_t *firsts = binner->firsts ? binner->firsts + worker * binner->stride : NULL;
    double bins_per_unit = 1 / (histogram->edges[1] - histogram->edges[0]);

    block_prefetch_selected(block);
    FOR_EACH_ENTRY (i, block) {
        if (binner->skips_indices && kind_is_hazard(slot_kind(block_slot(block, i))))
            continue;
        struct value value = block_value(block, i);
        for (unsigned component = 0; component < value.count; component++) {
            size_t counter = counter_for(histogram, bins_per_unit, component_as_double(&value, component));
            counters[counter]++;
            if (firsts && block->position + i < firsts[counter])
                firsts[counter] = block->position + i;
        }
    }
}

static void add_counters(struct histogram *histogram, const uint64_t *counters)
{
    histogram->below += counters[COUNTER_BELOW];
    histogram->above += counters[COUNTER_ABOVE];
    histogram->nan += counters[COUNTER_NAN];
    for (size_t i = 0; i < histogram->bin_count; i++)
        histogram->bins[i] += counters[FIRST_BIN_COUNTER + i];
}

static uint32_t *allocate_positions(struct task *task, size_t count)
{
    uint32_t *positions = allocate(task, count, sizeof *positions);
    for (size_t i = 0; positions && i < count; i++)
        positions[i] = NO_POSITION;
    return positions;
}

static void gather_counts(struct histogram *histogram, const struct binner *binner)
{
    for (size_t worker = 0; worker < worker_count(); worker++) {
        add_counters(histogram, binner->counters + worker * binner->stride);
        for (size_t i = 0; binner->firsts && i < binner->stride; i++)
            histogram->firsts[i] = MIN(histogram->firsts[i], binner->firsts[worker * binner->stride + i]);
    }
}

bool histogram_of_entries(struct task *task, struct trace *trace, const uint64_t *selection,
                          const struct tag_summary *tag, const struct histogram_options *options,
                          struct histogram *histogram)
{
    if (!choose_bins(task, trace, selection, tag, options, histogram))
        return false;

    struct binner binner = {.histogram = histogram,
                            .skips_indices = tag->indices != NULL,
                            .stride =
                                round_up(FIRST_BIN_COUNTER + histogram->bin_count, COUNTERS_PER_CACHE_LINE)};
    binner.counters = allocate(task, worker_count() * binner.stride, sizeof *binner.counters);
    if (options->finds_firsts) {
        binner.firsts = allocate_positions(task, worker_count() * binner.stride);
        histogram->firsts = allocate_positions(task, binner.stride);
    }
    if (task_running(task)) {
        scan_blocks(task, &(struct scan){.trace = trace,
                                         .selection = selection,
                                         .phase = "binning",
                                         .context = &binner,
                                         .visit = count_block});
        gather_counts(histogram, &binner);
    }
    free(binner.counters);
    free(binner.firsts);
    return task_running(task);
}

bool histogram_of_device(struct task *task, const struct device_histogram *device,
                         const struct histogram_options *options, struct histogram *histogram)
{
    bool range_recorded = !(device->flags & HISTOGRAM_NO_RANGE);
    struct range range = {options->lo, options->hi};
    if (range_recorded)
        range = (struct range){float_from_bits(device->lo), float_from_bits(device->hi)};
    if (!lay_out(task, histogram, HISTOGRAM_BINS, range, false))
        return false;

    memcpy(histogram->bins, device->bins, sizeof device->bins);
    histogram->below = device->below;
    histogram->above = device->above;
    histogram->nan = device->nan;
    histogram->mixed_ranges = device->flags & HISTOGRAM_MIXED_RANGES;

    bool has_range = range_recorded || options->has_range;
    if (!has_range || histogram->mixed_ranges) {
        free(histogram->edges);
        histogram->edges = NULL;
    }
    return true;
}

void histogram_free(struct histogram *histogram)
{
    free(histogram->edges);
    free(histogram->bins);
    free(histogram->firsts);
    *histogram = (struct histogram){0};
}

uint32_t histogram_first_entry(const struct histogram *histogram, long bin)
{
    long above = (long)histogram->bin_count;
    if (!histogram->firsts)
        return NO_POSITION;
    if (bin < 0)
        return histogram->firsts[COUNTER_BELOW];
    if (bin < above)
        return histogram->firsts[FIRST_BIN_COUNTER + bin];
    return histogram->firsts[bin == above ? COUNTER_ABOVE : COUNTER_NAN];
}

uint64_t histogram_peak(const struct histogram *histogram)
{
    uint64_t peak = MAX(MAX(histogram->below, histogram->above), histogram->nan);
    for (size_t i = 0; i < histogram->bin_count; i++)
        peak = MAX(peak, histogram->bins[i]);
    return peak;
}
