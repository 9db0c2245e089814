/* Histograms of a tag's values, binned here from its entries or on the device by dbg_histogram. */
#pragma once

#include "trace/analysis/tags.h"

enum { MAX_HISTOGRAM_BINS = 1 << 16 };

struct histogram_options {
    size_t bins;    /* from 1 to MAX_HISTOGRAM_BINS */
    bool has_range; /* otherwise it runs from the least finite value to the greatest */
    double lo, hi;
    bool logarithmic; /* the bins have equal ratios, and values that are not positive count as below */
};

/* Each bin holds its lower edge, and the last its upper edge too. A vector counts once for each component. */
struct histogram {
    size_t bin_count;
    double *edges; /* bin_count + 1 of them, or NULL if the range is unknown */
    uint64_t *bins;
    uint64_t below, above, nan;
    bool mixed_ranges; /* the device's calls gave different ranges, so the edges are unknown */
};

/* Bins the selected entries, which `tag` must summarise. Free the histogram even on failure. */
bool histogram_of_entries(struct task *task, struct trace *trace, const uint64_t *selection,
                          const struct tag_summary *tag, const struct histogram_options *options,
                          struct histogram *histogram);

/* Copies the device's bins. Of the options only the range counts, and only if the file records none. */
bool histogram_of_device(struct task *task, const struct device_histogram *device,
                         const struct histogram_options *options, struct histogram *histogram);
void histogram_free(struct histogram *histogram);

/* The greatest count, those of below, above and NaN included. */
uint64_t histogram_peak(const struct histogram *histogram);

/* ---- histogram_text.c. The histogram must have edges. ---- */

/* Edge i, with just enough digits to tell it from its neighbours. */
struct brief bin_edge_text(const struct histogram *histogram, size_t i);

/* Appends the filter on `value` that selects exactly one bin. Bin -1 stands for below, bin_count for above,
 * and bin_count + 1 for NaN. */
void histogram_bin_filter(const struct histogram *histogram, const struct tag_summary *tag, long bin,
                          struct text *out);
