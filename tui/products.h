/* Everything that takes a pass over the trace is a product, made from a request, off the main thread. */
#pragma once

#include "trace/analysis/histogram.h"
#include "trace/analysis/summary.h"
#include "trace/diff/diff.h"
#include "trace/query/rows.h"
#include "trace/raster/raster.h"
#include "trace/tensor/slice.h"

enum { DIFFERENCES_LISTED = 1 << 20, SPARK_BINS = 24, MAX_PAGE = 512 };

/* A stage may use the products of the stages before it. */
enum stage {
    STAGE_TRACE_A, /* index and summary */
    STAGE_TRACE_B,
    STAGE_SELECTION, /* with the rows near the focus, at least */
    STAGE_ROWS,      /* all of them, in the order asked for */

    STAGE_FIGURES,
    STAGE_HISTOGRAM,
    STAGE_RASTER,
    STAGE_TENSOR,
    STAGE_SLICE,
    STAGE_DIFF,
    STAGE_ERRORS,
    STAGE_SPARK,
    STAGE_COUNT
};

/* Zero what a stage does not need: two requests are the same if every field is. */
struct request {
    enum stage stage;
    enum side side;
    const char *filter, *tag, *view;  /* NULL for none */
    const struct dispatch *preferred; /* for a tensor, if it has the tag */
    enum sort_key sort;
    bool descending;
    size_t bins;
    bool logarithmic;
    struct window window;
    uint32_t focus; /* only advice, so it may differ */
};

struct product {
    struct request request; /* with its own copies of the strings */
    struct task task;

    struct index index;
    struct summary summary;
    struct filter *filter;
    uint64_t *selections[2];
    uint64_t matches;
    struct rows rows;
    tag_list tags;
    struct histogram histogram, device_histogram;
    struct raster raster;
    struct diff diff;
    struct tensor tensor;
    float *preview;
};

/* What requests are served from. It does not change while one is. */
struct stock {
    struct trace *traces[2]; /* A is NULL if there is only one */
    struct tolerance tolerance;
    struct product *products[STAGE_COUNT];
};

bool requests_equal(const struct request *a, const struct request *b);

/* Whether they have the same side, filter and order. */
bool requests_same_lines(const struct request *a, const struct request *b);
/* NULL if there is no memory even for that. */
struct product *product_order(const struct request *request);
void product_make(const struct stock *stock, struct product *product);
void product_free(struct product *product);
