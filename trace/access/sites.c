/* Reads the warps one after another, and adds each request to the totals of its site. */
#include "trace/access/sites.h"

#include "trace/access/splits.h"

/* Call it before the request is counted. */
static bool keep_if_worst(struct task *task, struct access_site *site, struct request_view request,
                          struct cost cost)
{
    uint64_t excess = cost.actual - cost.ideal;
    if (site->requests > 0 && excess <= site->worst_excess)
        return true;

    if (!site->worst)
        site->worst = allocate(task, request.width, sizeof *site->worst);
    if (!site->worst)
        return false;
    memcpy(site->worst, request.lanes, request.width * sizeof *site->worst);
    site->worst_excess = excess;
    return true;
}

static void add_shape(struct access_site *site, const struct request_shape *shape)
{
    site->bytes = MAX(site->bytes, shape->bytes);
    site->spacing = common_divisor(shape->spacing, site->spacing);
    site->address_bits |= shape->lowest | shape->spacing;
    if (shape->active < 2)
        return;

    if (!shape->is_regular || (site->has_stride && site->stride != shape->stride))
        site->is_irregular = true;
    site->stride = shape->stride;
    site->has_stride = true;
}

static bool add_request(struct accesses *accesses, const struct warp *warp, uint32_t request)
{
    struct access_site *site = &accesses->sites.items[warp->requests.items[request].site];
    struct request_view view = warp_view(warp, request);
    struct request_shape shape = request_shape(view);
    struct cost cost = request_cost(view);
    if (!keep_if_worst(warp->task, site, view, cost))
        return false;

    site->requests++;
    cost_add(&site->cost, cost);
    add_shape(site, &shape);
    note_adjacent_requests(accesses, warp, request, shape.lowest);
    return true;
}

static bool add_warp(struct accesses *accesses, const struct warp *warp)
{
    for (size_t i = accesses->sites.count; i < warp->sites.count; i++) {
        struct access_site site = {
            .entry = warp->sites.items[i].entry, .successor = NO_SITE, .shortest_run = WIDEST_ACCESS};
        if (!LIST_PUSH(warp->task, &accesses->sites, site))
            return false;
    }

    for (uint32_t i = 0; i < warp->requests.count; i++) {
        bool is_selected = warp->requests.items[i].position != NO_POSITION;
        if (is_selected && !add_request(accesses, warp, i))
            return false;
    }
    return true;
}

/* Goes through the threads, and reads each warp when it comes to the first of them. */
static bool add_all_warps(struct task *task, const struct scope *scope, const struct index *index,
                          struct accesses *accesses)
{
    struct warp warp = {
        .task = task, .index = index, .selection = scope->selection, .width = accesses->warp.width};
    task_begin_phase(task, "forming requests", index->count);
    uint32_t row = 0;
    while (row < index->count && task_running(task)) {
        if (leads_warp(&warp, row) && warp_read(&warp, row))
            add_warp(accesses, &warp);
        uint32_t end = index_thread_rows(index, row).end;
        task_advance(task, end - row);
        row = end;
    }
    warp_free(&warp);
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
