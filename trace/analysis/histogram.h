/* Histograms of a tag's values, binned here from its entries or on the device by dbg_histogram. */
#pragma once

#include "trace/analysis/tags.h"

enum { MAX_HISTOGRAM_BINS = 1 << 16 };

struct histogram_options {
    size_t bins;    /* from 1 to MAX_HISTOGRAM_BINS */
    bool has_range; /* otherwise it runs from the least finite value to the greatest */
    double lo, hi;
    bool logarithmic; /* the bins have equal ratios, and values that are not positive count as below */

    /* Equal bins over integers hold unequal numbers of them, and draw as a comb. With this, values that are
     * all whole get at most `bins` bins, each as wide as a whole number of their steps. It does nothing with
     * a range, or on a logarithmic scale. */
    bool fits_integers;

    bool finds_firsts; /* for histogram_first_entry() */
};

/* Each bin holds its lower edge, and the last its upper edge too. A vector counts once for each component. */
struct histogram {
    size_t bin_count;
    double *edges; /* bin_count + 1 of them, or NULL if the range is unknown */
    uint64_t *bins;
    uint64_t below, above, nan;
    bool mixed_ranges; /* the device's calls gave different ranges, so the edges are unknown */

    double step;      /* if the bins were fitted to integers: all values are multiples of it apart; else 0 */
    uint32_t *firsts; /* may be NULL */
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

/* The position of the earliest entry in a bin, which is numbered as for histogram_bin_filter(). NO_POSITION
 * if it has none, or they were not asked for. */
uint32_t histogram_first_entry(const struct histogram *histogram, long bin);

/* ---- histogram_text.c. The histogram must have edges. ---- */

/* Edge i, with just enough digits to tell it from its neighbours. */
struct brief bin_edge_text(const struct histogram *histogram, size_t i);

/* The ends of a bin, as text. Those of a bin of integers are both in it, and `to` is "" if it has only one.
 */
struct bin_label {
    struct brief from, to;
};

struct bin_label bin_label(const struct histogram *histogram, size_t bin);

/* Appends the filter on `value` that selects exactly one bin. Bin -1 stands for below, bin_count for above,
 * and bin_count + 1 for NaN. */
void histogram_bin_filter(const struct histogram *histogram, const struct tag_summary *tag, long bin,
                          struct text *out);
