/* What `gputrace hist` prints: a histogram of a tag's entries, the one that dbg_histogram gathered on the
 * device, or both. Either may be NULL, but not both. */
#pragma once

#include "trace/analysis/histogram.h"
#include "trace/report/printer.h"

void print_histograms(struct printer *printer, const char *tag, const struct histogram *entries,
                      const struct histogram *device);
void print_histograms_json(struct printer *printer, const struct histogram *entries,
                           const struct histogram *device);
