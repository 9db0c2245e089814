/* Reads the warps on all cores. Each worker adds its requests to totals of its own, which are merged at the
 * end.
 *
 * Sites are numbered, and their successors chosen, in the order of the index. So a worker that meets a site
 * which is new to it waits until all earlier rows have been read, and then consults the shared list. */
#include "trace/access/sites.h"

#include "trace/access/splits.h"
#include "trace/base/turns.h"

enum { PART_ROWS = 1 << 14 };

/* One worker's own. */
struct reader {
    struct warp warp;
    struct accesses totals;
    char cache_line[64]; /* keeps the next worker's away */
};

struct analysis {
    struct turns turns;
    struct accesses *shared; /* for the worker whose turn it is */
    struct reader readers[MAX_WORKERS];
};

/* ---- Totals ---- */

/* Call it before the request is counted. */
static bool keep_if_worst(struct task *task, struct access_site *site, struct request_view request,
                          uint64_t excess, uint32_t row)
{
    bool is_worse = excess > site->worst_excess || (excess == site->worst_excess && row < site->worst_row);
    if (site->requests > 0 && !is_worse)
        return true;

    if (!site->worst)
        site->worst = allocate(task, request.width, sizeof *site->worst);
    if (!site->worst)
        return false;
    memcpy(site->worst, request.lanes, request.width * sizeof *site->worst);
    site->worst_excess = excess;
    site->worst_row = row;
    return true;
}

static void add_stride(struct access_site *site, int64_t stride, bool is_regular)
{
    site->is_irregular = site->is_irregular || !is_regular || (site->has_stride && site->stride != stride);
    site->stride = site->is_irregular ? 0 : stride;
    site->has_stride = true;
}

static void add_shape(struct access_site *site, const struct request_shape *shape)
{
    site->bytes = MAX(site->bytes, shape->bytes);
    site->spacing = common_divisor(shape->spacing, site->spacing);
    site->address_bits |= shape->lowest | shape->spacing;
    if (shape->active >= 2)
        add_stride(site, shape->stride, shape->is_regular);
}

static bool add_request(struct accesses *totals, const struct warp *warp, uint32_t request, uint32_t row)
{
    struct access_site *site = &totals->sites.items[warp->requests.items[request].site];
    struct request_view view = warp_view(warp, request);
    struct request_shape shape = request_shape(view);
    struct cost cost = request_cost(view);
    if (!keep_if_worst(warp->task, site, view, cost.actual - cost.ideal, row))
        return false;

    site->requests++;
    cost_add(&site->cost, cost);
    add_shape(site, &shape);
    note_adjacent_requests(totals, warp, request, shape.lowest);
    return true;
}

static void merge_site(struct task *task, struct accesses *into, size_t number,
                       const struct access_site *part)
{
    struct access_site *site = &into->sites.items[number];
    if (part->requests == 0 ||
        !keep_if_worst(task, site, worst_request(into, part), part->worst_excess, part->worst_row))
        return;
    site->requests += part->requests;
    cost_add(&site->cost, part->cost);
    site->bytes = MAX(site->bytes, part->bytes);
    site->spacing = common_divisor(part->spacing, site->spacing);
    site->address_bits |= part->address_bits;
    if (part->has_stride)
        add_stride(site, part->stride, !part->is_irregular);
    site->requests_with_successor += part->requests_with_successor;
    site->shortest_run = MIN(site->shortest_run, part->shortest_run);
    site->run_address_bits |= part->run_address_bits;
}

/* ---- New sites ---- */

static bool list_sites(const struct warp *warp, struct accesses *accesses)
{
    for (size_t i = accesses->sites.count; i < warp->sites.count; i++) {
        struct access_site site = {
            .entry = warp->sites.items[i].entry, .successor = NO_SITE, .shortest_run = WIDEST_ACCESS};
        if (!LIST_PUSH(warp->task, &accesses->sites, site))
            return false;
    }
    return true;
}

static bool is_selected(const struct warp *warp, uint32_t request)
{
    return warp->requests.items[request].position != NO_POSITION;
}

static bool knows_successors(const struct reader *reader)
{
    const struct warp *warp = &reader->warp;
    for (uint32_t i = 0; i < warp->requests.count; i++)
        if (is_selected(warp, i) && !reader->totals.sites.items[warp->requests.items[i].site].knows_successor)
            return false;
    return true;
}

/* It must be the reader's turn. */
static bool read_with_new_sites(struct accesses *shared, struct reader *reader, uint32_t row)
{
    struct warp *warp = &reader->warp;
    while (warp->sites.count < shared->sites.count)
        if (!warp_add_site(warp, &shared->sites.items[warp->sites.count].entry))
            return false;
    warp->takes_no_new_sites = false;
    bool was_read = warp_read(warp, row);
    warp->takes_no_new_sites = true;
    if (!was_read || !list_sites(warp, shared) || !list_sites(warp, &reader->totals))
        return false;

    for (uint32_t i = 0; i < warp->requests.count; i++) {
        uint32_t site = warp->requests.items[i].site;
        if (!is_selected(warp, i))
            continue;
        if (!shared->sites.items[site].knows_successor)
            choose_successor(shared, warp, i);
        reader->totals.sites.items[site].successor = shared->sites.items[site].successor;
        reader->totals.sites.items[site].knows_successor = true;
    }
    return true;
}

/* ---- The warps ---- */

static void add_warp(struct analysis *analysis, struct reader *reader, size_t part, uint32_t row)
{
    struct warp *warp = &reader->warp;
    if (!warp_read(warp, row) || !knows_successors(reader))
        if (!turn_wait(warp->task, &analysis->turns, part) ||
            !read_with_new_sites(analysis->shared, reader, row))
            return;
    for (uint32_t i = 0; i < warp->requests.count; i++)
        if (is_selected(warp, i) && !add_request(&reader->totals, warp, i, row))
            return;
}

/* A part has the warps whose first threads start in its rows. */
static void read_part(void *context, size_t part, unsigned worker)
{
    struct analysis *analysis = context;
    struct reader *reader = &analysis->readers[worker];
    const struct warp *warp = &reader->warp;
    uint64_t end = MIN((uint64_t)(part + 1) * PART_ROWS, warp->index->count);
    uint32_t row = index_next_start(warp->index, (uint64_t)part * PART_ROWS);
    for (; row < end && task_running(warp->task); row = skip_neighbours(warp, row))
        if (leads_warp(warp, row))
            add_warp(analysis, reader, part, row);

    task_advance(warp->task, PART_ROWS);
    turn_finish(&analysis->turns, part);
}

static bool add_all_warps(struct task *task, const struct scope *scope, const struct index *index,
                          struct accesses *accesses)
{
    struct analysis analysis = {.turns = TURNS_INITIALISER, .shared = accesses};
    for (size_t i = 0; i < MAX_WORKERS; i++)
        analysis.readers[i].warp = (struct warp){.task = task,
                                                 .index = index,
                                                 .selection = scope->selection,
                                                 .width = accesses->warp.width,
                                                 .takes_no_new_sites = true};
    task_begin_phase(task, "forming requests", index->count);
    size_t parts = divide_up(index->count, PART_ROWS);
    analysis.turns.is_finished = allocate(task, parts + 1, sizeof(bool));
    parallel_for(task, parts, read_part, &analysis);
    free(analysis.turns.is_finished);

    for (struct reader *reader = analysis.readers; reader < analysis.readers + MAX_WORKERS; reader++) {
        for (size_t i = 0; i < reader->totals.sites.count && task_running(task); i++)
            merge_site(task, accesses, i, &reader->totals.sites.items[i]);
        accesses_free(&reader->totals);
        warp_free(&reader->warp);
    }
    return task_running(task);
}

bool analyse_accesses(struct task *task, const struct scope *scope, unsigned width, struct accesses *accesses)
{
    *accesses = (struct accesses){.warp = choose_warp_size(scope->trace, width)};
    struct index index;
    if (index_whole_threads(task, scope->trace, scope->selection, &index) &&
        add_all_warps(task, scope, &index, accesses))
        find_splits(task, accesses);
    index_free(&index);
    return task_running(task);
}

void accesses_free(struct accesses *accesses)
{
    for (size_t i = 0; i < accesses->sites.count; i++)
        free(accesses->sites.items[i].worst);
    free(accesses->sites.items);
    free(accesses->splits.items);
}
