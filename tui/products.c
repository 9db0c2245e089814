#include "tui/products.h"

static bool same_string(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool requests_same_lines(const struct request *a, const struct request *b)
{
    return a->side == b->side && same_string(a->filter, b->filter) && a->sort == b->sort &&
           a->descending == b->descending;
}

bool requests_equal(const struct request *a, const struct request *b)
{
    return a->stage == b->stage && requests_same_lines(a, b) && same_string(a->tag, b->tag) &&
           same_string(a->view, b->view) && a->preferred == b->preferred && a->bins == b->bins &&
           a->logarithmic == b->logarithmic && memcmp(&a->window, &b->window, sizeof a->window) == 0;
}

struct product *product_order(const struct request *request)
{
    struct product *product = calloc(1, sizeof *product);
    if (!product)
        return NULL;
    product->request = *request;
    product->request.filter = request->filter ? copy_string(&product->task, request->filter) : NULL;
    product->request.tag = request->tag ? copy_string(&product->task, request->tag) : NULL;
    product->request.view = request->view ? copy_string(&product->task, request->view) : NULL;
    return product;
}

void product_free(struct product *product)
{
    if (!product)
        return;
    tensor_free(&product->tensor);
    free(product->preview);
    free((char *)product->request.view);
    diff_free(&product->diff);
    raster_free(&product->raster);
    histogram_free(&product->histogram);
    histogram_free(&product->device_histogram);
    tag_list_free(&product->tags);
    rows_free(&product->rows);
    free(product->selections[SIDE_A]);
    free(product->selections[SIDE_B]);
    filter_free(product->filter);
    summary_free(&product->summary);
    index_free(&product->index);
    free((char *)product->request.filter);
    free((char *)product->request.tag);
    free(product);
}

static struct scope whole_trace(const struct stock *stock, enum side side)
{
    return (struct scope){.trace = stock->traces[side],
                          .index = &stock->products[STAGE_TRACE_A + side]->index};
}

static struct scope selected(const struct stock *stock, enum side side)
{
    const struct product *selection = stock->products[STAGE_SELECTION];
    struct scope scope = whole_trace(stock, side);
    scope.filter = selection->filter;
    scope.selection = selection->selections[side];
    return scope;
}

/* Narrows a scope by a filter that the product then owns. */
static bool narrow(struct product *product, const char *text, struct scope *scope)
{
    enum side side =
        product->selections[product->request.side] ? !product->request.side : product->request.side;
    if (!text)
        return true;
    if (!product->filter && !(product->filter = filter_parse(&product->task, text, NULL)))
        return false;
    scope->filter = product->filter;
    scope->selection = product->selections[side] =
        select_matching(&product->task, scope->trace, product->filter, scope->index);
    return scope->selection;
}

/* Narrows the whole trace to the request's tag within its filter. */
static bool narrow_to_tag(const struct stock *stock, struct product *product, struct scope *scope)
{
    const struct request *request = &product->request;
    struct text text = {0};
    text_add(&text, "tag == ");
    filter_quote(&text, request->tag);
    if (request->filter)
        text_format(&text, " && (%s)", request->filter);
    *scope = whole_trace(stock, request->side);
    bool ok = text.failed ? task_out_of_memory(&product->task) : narrow(product, text.bytes, scope);
    text_free(&text);
    return ok;
}

static void make_trace(const struct stock *stock, struct product *product)
{
    struct task *task = &product->task;
    struct scope scope = {.trace = stock->traces[product->request.side], .index = &product->index};
    if (index_build(task, scope.trace, NULL, &product->index) &&
        index_count_long_threads(task, &product->index))
        summarise(task, &scope, &product->summary);
}

static void make_selection(const struct stock *stock, struct product *product)
{
    struct scope scope = whole_trace(stock, product->request.side);
    uint32_t focus = product->request.focus;
    if (!narrow(product, product->request.filter, &scope))
        return;
    product->matches = selection_count(scope.trace, scope.selection);
    rows_select_near(&product->task, scope.index, scope.selection,
                     focus == NO_POSITION ? 0 : index_row_of(scope.index, focus), &product->rows);
    if (product->rows.count < MIN(product->matches, MAX_PAGE)) {
        rows_free(&product->rows);
        rows_select(&product->task, scope.index, scope.selection, &product->rows);
    }
}

static void make_rows(const struct stock *stock, struct product *product)
{
    struct scope scope = selected(stock, product->request.side);
    if (rows_select(&product->task, scope.index, scope.selection, &product->rows))
        rows_sort(&product->task, &product->rows, product->request.sort, product->request.descending);
}

static void make_figures(const struct stock *stock, struct product *product)
{
    struct scope scope = selected(stock, product->request.side);
    summarise_tags(&product->task, &scope, &product->tags, NULL);
}

static void make_histogram(const struct stock *stock, struct product *product)
{
    struct histogram_options options = {.bins = product->request.bins,
                                        .logarithmic = product->request.logarithmic};
    struct scope scope;
    if (!narrow_to_tag(stock, product, &scope) ||
        !summarise_tags(&product->task, &scope, &product->tags, NULL) || !product->tags.count)
        return;
    const struct tag_summary *tag = product->tags.items;
    if (tag->entries.finite || tag->entries.nan || tag->entries.inf)
        histogram_of_entries(&product->task, scope.trace, scope.selection, tag, &options,
                             &product->histogram);
    if (tag->histogram)
        histogram_of_device(&product->task, tag->histogram, &options, &product->device_histogram);
}

static void make_raster(const struct stock *stock, struct product *product)
{
    struct task *task = &product->task;
    const uint64_t *hits = stock->products[STAGE_TRACE_A + product->request.side]->summary.hits;
    struct scope scope;
    if (narrow_to_tag(stock, product, &scope) &&
        raster_create(task, &product->request.window, &product->raster) &&
        raster_draw_values(task, &product->raster, scope.trace, scope.selection))
        raster_draw_failures(task, &product->raster, scope.trace, hits);
}

static void make_tensor(const struct stock *stock, struct product *product)
{
    const struct request *request = &product->request;
    struct task *task = &product->task;
    struct scope scope = selected(stock, request->side);
    const struct dispatch *dispatch = request->preferred;
    if (!dispatch || !dispatch_has_tag(task, &scope, dispatch, request->tag))
        dispatch = last_dispatch_with(task, &scope, request->tag, &(size_t){0});
    if (dispatch && tensor_build(task, &scope, dispatch, request->tag, &product->tensor))
        product->preview = tensor_preview(task, &product->tensor);
}

static void make_slice(const struct stock *stock, struct product *product)
{
    const struct product *whole = stock->products[STAGE_TENSOR];
    const struct summary *summary = &stock->products[STAGE_TRACE_A + product->request.side]->summary;
    struct slice slice;
    if (!slice_parse(&product->task, &whole->tensor.shape.axes, product->request.view, 2, &slice, NULL) ||
        !raster_create(&product->task, &product->request.window, &product->raster))
        return;
    struct placement placement = slice_placement(&slice, &whole->tensor.shape.axes);
    raster_draw_slice(&product->task, &product->raster, &whole->tensor, whole->preview, &placement,
                      summary->clashes);
}

static void make_diff(const struct stock *stock, struct product *product)
{
    struct scope scopes[2] = {whole_trace(stock, SIDE_A), whole_trace(stock, SIDE_B)};
    if (narrow(product, product->request.filter, &scopes[SIDE_A]) &&
        narrow(product, product->request.filter, &scopes[SIDE_B]))
        diff_traces(&product->task, scopes, &stock->tolerance, DIFFERENCES_LISTED, &product->diff);
}

static void make_errors(const struct stock *stock, struct product *product)
{
    const affected_list *affected = &stock->products[STAGE_DIFF]->diff.affected;
    if (!raster_create(&product->task, &product->request.window, &product->raster))
        return;
    for (size_t i = 0; i < affected->count; i++)
        if (affected->items[i].dispatch == product->request.window.dispatch)
            raster_draw_errors(&product->raster, &affected->items[i]);
}

void product_make(const struct stock *stock, struct product *product)
{
    static void (*const makers[STAGE_COUNT])(const struct stock *, struct product *) = {
        [STAGE_TRACE_A] = make_trace,   [STAGE_TRACE_B] = make_trace,   [STAGE_SELECTION] = make_selection,
        [STAGE_ROWS] = make_rows,       [STAGE_FIGURES] = make_figures, [STAGE_HISTOGRAM] = make_histogram,
        [STAGE_RASTER] = make_raster,   [STAGE_DIFF] = make_diff,       [STAGE_ERRORS] = make_errors,
        [STAGE_SPARK] = make_histogram, [STAGE_TENSOR] = make_tensor,   [STAGE_SLICE] = make_slice,
    };
    if (task_running(&product->task))
        makers[product->request.stage](stock, product);

    /* A stage about one tag needs its selection only while it is being made. */
    if (product->request.tag) {
        free(product->selections[product->request.side]);
        product->selections[product->request.side] = NULL;
    }
}
