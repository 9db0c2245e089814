#include "trace/analysis/histogram.h"

#include <math.h>

static bool lay_out(struct task *task, struct histogram *histogram, size_t bins, double lo, double hi,
                    bool logarithmic)
{
    *histogram = (struct histogram){bins, allocate(task, bins + 1, sizeof(double)),
                                    allocate(task, bins, sizeof(uint64_t)), .nan = 0};
    if (!histogram->edges || !histogram->bins)
        return false;
    double half_step = (hi / 2 - lo / 2) / (double)bins; /* halved, since hi - lo may overflow */
    for (size_t i = 1; i < bins; i++) {
        double edge = logarithmic ? exp(log(lo) + (log(hi) - log(lo)) * (double)i / (double)bins)
                                  : 2 * (lo / 2 + half_step * (double)i);
        histogram->edges[i] = MIN(MAX(edge, lo), hi);
    }
    histogram->edges[0] = lo;
    histogram->edges[bins] = hi;
    return true;
}

struct binner {
    const struct histogram *histogram;
    size_t stride;
    uint64_t *counts; /* for each worker: below, the bins, above, NaN */
    double least_positive[MAX_WORKERS];
};

static size_t search_edges(const struct histogram *histogram, double x)
{
    size_t bins = histogram->bin_count, bin = 0;
    if (isnan(x))
        return bins + 2;
    if (x < histogram->edges[0] || x > histogram->edges[bins])
        return x < histogram->edges[0] ? 0 : bins + 1;
    for (size_t left = bins; left > 1; left -= left / 2)
        bin += histogram->edges[bin + left / 2] <= x ? left / 2 : 0;
    return bin + 1;
}

/* The edges have the last word, but among equal bins a guess is nearly always right. */
static size_t count_index(const struct histogram *histogram, double bins_per_unit, double x)
{
    double guess = (x - histogram->edges[0]) * bins_per_unit;
    size_t bin = guess >= 0 && guess < (double)histogram->bin_count ? (size_t)guess : 0;
    return histogram->edges[bin] <= x && x < histogram->edges[bin + 1] ? bin + 1 : search_edges(histogram, x);
}

static void bin_block(void *context, const struct block *block, unsigned worker)
{
    struct binner *binner = context;
    const struct histogram *histogram = binner->histogram;
    uint64_t *counts = binner->counts ? binner->counts + worker * binner->stride : NULL;
    double least = binner->least_positive[worker];
    double bins_per_unit =
        counts ? (double)histogram->bin_count / (histogram->edges[histogram->bin_count] - histogram->edges[0])
               : 0;
    block_prefetch_selected(block);
    FOR_EACH_ENTRY (i, block) {
        struct value value = block_value(block, i);
        for (unsigned c = 0; c < value.count; c++) {
            double x = value.type == TYPE_F32 ? float_from_bits((uint32_t)value.bits[c])
                                              : scalar_to_double(value_component(&value, c));
            if (counts)
                counts[count_index(histogram, bins_per_unit, x)]++;
            else if (x > 0 && x < least)
                least = x;
        }
    }
    binner->least_positive[worker] = least;
}

static double least_positive(struct task *task, struct scan *scan, double hi)
{
    struct binner *binner = scan->context;
    for (size_t i = 0; i < MAX_WORKERS; i++)
        binner->least_positive[i] = hi;
    scan_blocks(task, scan);
    for (size_t i = 0; i < MAX_WORKERS; i++)
        hi = MIN(hi, binner->least_positive[i]);
    return hi;
}

bool histogram_of_entries(struct task *task, struct trace *trace, const uint64_t *selection,
                          const struct tag_summary *tag, const struct histogram_options *options,
                          struct histogram *histogram)
{
    struct binner binner = {.histogram = histogram, .stride = round_up(options->bins + 3, 8)};
    struct scan scan = {
        .trace = trace, .selection = selection, .phase = "binning", .context = &binner, .visit = bin_block};
    double lo = options->has_range    ? options->lo
                : tag->entries.finite ? scalar_to_double(tag->entries.min)
                                      : 0;
    double hi = options->has_range    ? options->hi
                : tag->entries.finite ? scalar_to_double(tag->entries.max)
                                      : 0;
    if (options->logarithmic && hi <= 0)
        lo = hi = 1;
    else if (options->logarithmic && lo <= 0)
        lo = least_positive(task, &scan, hi);

    if (!lay_out(task, histogram, options->bins, lo, hi, options->logarithmic) ||
        !(binner.counts = allocate(task, worker_count() * binner.stride, sizeof *binner.counts)))
        return false;
    scan_blocks(task, &scan);
    for (size_t worker = 0; worker < worker_count(); worker++) {
        const uint64_t *counts = binner.counts + worker * binner.stride;
        histogram->below += counts[0];
        for (size_t i = 0; i < options->bins; i++)
            histogram->bins[i] += counts[1 + i];
        histogram->above += counts[options->bins + 1];
        histogram->nan += counts[options->bins + 2];
    }
    free(binner.counts);
    return task_running(task);
}

bool histogram_of_device(struct task *task, const struct device_histogram *device,
                         const struct histogram_options *options, struct histogram *histogram)
{
    bool recorded = !(device->flags & HISTOGRAM_NO_RANGE);
    if (!lay_out(task, histogram, HISTOGRAM_BINS, recorded ? float_from_bits(device->lo) : options->lo,
                 recorded ? float_from_bits(device->hi) : options->hi, false))
        return false;
    memcpy(histogram->bins, device->bins, sizeof device->bins);
    histogram->below = device->below;
    histogram->above = device->above;
    histogram->nan = device->nan;
    histogram->mixed_ranges = device->flags & HISTOGRAM_MIXED_RANGES;
    if (histogram->mixed_ranges || (!recorded && !options->has_range)) {
        free(histogram->edges);
        histogram->edges = NULL;
    }
    return true;
}

void histogram_free(struct histogram *histogram)
{
    free(histogram->edges);
    free(histogram->bins);
    *histogram = (struct histogram){0};
}

uint64_t histogram_peak(const struct histogram *histogram)
{
    uint64_t peak = MAX(MAX(histogram->below, histogram->above), histogram->nan);
    for (size_t i = 0; i < histogram->bin_count; i++)
        peak = MAX(peak, histogram->bins[i]);
    return peak;
}

struct brief bin_edge_text(const struct histogram *histogram, size_t i)
{
    const double *edge = histogram->edges + i;
    double step = i > 0 ? edge[0] - edge[-1] : edge[1] - edge[0];
    int digits = 4;
    while (digits < 15 && step > 0 && fabs(*edge) > step * pow(10, digits - 2))
        digits++;
    return brief("%.*g", digits, *edge);
}

/* The value of the tag's own type that lies nearest to an edge on the given side. A filter rounds its
 * numbers to that type, so nothing else would select exactly the bin. */
static struct brief bound_text(const struct tag_summary *tag, double edge, bool upward, bool may_equal)
{
    unsigned types = tag->types & ~(1u << TYPE_NONE);
    enum type type = count_bits(types) == 1 ? (enum type)lowest_bit(types) : TYPE_F64;
    if (!type_is_float(type)) {
        double whole = upward ? ceil(edge) : floor(edge);
        return brief("%.0f", whole + (whole == edge && !may_equal ? (upward ? 1 : -1) : 0));
    }
    struct scalar bound = scalar_round(edge, type);
    while (!isnan(edge) && !(upward ? scalar_to_double(bound) > edge : scalar_to_double(bound) < edge) &&
           !(scalar_to_double(bound) == edge && (may_equal || isinf(edge))))
        bound = scalar_from_key(scalar_key(bound) + (upward ? 1 : UINT64_MAX), type);
    return scalar_text(bound);
}

void histogram_bin_filter(const struct histogram *histogram, const struct tag_summary *tag, long bin,
                          struct text *out)
{
    long bins = (long)histogram->bin_count;
    const double *edges = histogram->edges;
    if (bin < 0)
        text_format(out, "value <= %s", bound_text(tag, edges[0], false, false).text);
    else if (bin > bins)
        text_add(out, "isnan(value)");
    else if (bin == bins)
        text_format(out, "value >= %s", bound_text(tag, edges[bins], true, false).text);
    else
        text_format(out, "value in %s..%s", bound_text(tag, edges[bin], true, true).text,
                    bound_text(tag, edges[bin + 1], false, bin == bins - 1).text);
}
