#pragma once

#include "trace/analysis/tags.h"

enum { MAX_HISTOGRAM_BINS = 1 << 16 };

struct histogram_options {
    size_t bins;
    bool has_range; /* otherwise it runs from the least finite value to the greatest */
    double lo, hi;
    bool logarithmic; /* bins of equal ratio; values that are not positive count as below */
};

/* Each bin holds its lower edge, and the last its upper edge too. A vector counts once for each component. */
struct histogram {
    size_t bin_count;
    double *edges; /* bin_count + 1; NULL if the range is unknown */
    uint64_t *bins;
    uint64_t below, above, nan;
    bool mixed_ranges;
};

/* Bins the selected entries, which `tag` describes. */
bool histogram_of_entries(struct task *task, struct trace *trace, const uint64_t *selection,
                          const struct tag_summary *tag, const struct histogram_options *options,
                          struct histogram *histogram);

/* The options can supply a range that the file lacks. */
bool histogram_of_device(struct task *task, const struct device_histogram *device,
                         const struct histogram_options *options, struct histogram *histogram);
void histogram_free(struct histogram *histogram);

uint64_t histogram_peak(const struct histogram *histogram);

/* Edge i, with just enough digits to tell it from its neighbours. */
struct brief bin_edge_text(const struct histogram *histogram, size_t i);

/* Appends the test on `value` that selects a bin. Bin -1 is below, bin_count above, and the next NaN. */
void histogram_bin_filter(const struct histogram *histogram, const struct tag_summary *tag, long bin,
                          struct text *out);
