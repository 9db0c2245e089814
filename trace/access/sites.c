#include "trace/access/sites.h"

/* How far apart in program order the parts of a split access are looked for. */
enum { NEIGHBOURHOOD = 32 };

/* ---- Neighbours ---- */

static bool lies_after(struct request_view first, struct request_view second)
{
    for (unsigned i = 0; i < first.width; i++) {
        struct touch a = first.lanes[i], b = second.lanes[i];
        if (!a.bytes != !b.bytes || (a.bytes && b.address != a.address + a.bytes))
            return false;
    }
    return first.is_shared == second.is_shared;
}

/* Addresses may be offsets into different buffers, so "load a #1" pairs only with "load a #2" and so on. */
static bool may_pair(const struct entry *a, const struct entry *b)
{
    struct brief spares[2];
    const char *first = entry_tag_name(a, &spares[0]), *second = entry_tag_name(b, &spares[1]);
    if (!strchr(first, '#') && !strchr(second, '#'))
        return true;
    return !starts_with(first, "atomic ") && strncmp(first, second, strcspn(first, "#") + 1) == 0;
}

static uint32_t find_next(const struct accesses *accesses, const struct warp *warp, uint32_t request)
{
    const struct warp_request *own = &warp->requests.items[request];
    for (uint32_t step = 2; step < 2 * NEIGHBOURHOOD; step++) {
        uint32_t near = step % 2 ? request - step / 2 : request + step / 2;
        const struct warp_request *other = near < warp->requests.count ? &warp->requests.items[near] : NULL;
        if (other && other->turn == own->turn && !accesses->sites.items[other->site].is_next &&
            lies_after(warp_view(warp, request), warp_view(warp, near)) &&
            may_pair(&warp->sites.items[own->site].entry, &warp->sites.items[other->site].entry))
            return other->site;
    }
    return NO_SITE;
}

static bool is_followed(const struct warp *warp, uint32_t request, uint32_t site, uint32_t turn)
{
    uint32_t other = warp_find(warp, site, turn);
    return other != NO_REQUEST && lies_after(warp_view(warp, request), warp_view(warp, other));
}

static void follow(struct accesses *accesses, const struct warp *warp, uint32_t request, uint64_t lowest)
{
    const struct warp_request *own = &warp->requests.items[request];
    struct access_site *site = &accesses->sites.items[own->site];
    if (site->requests == 1 && (site->next = find_next(accesses, warp, request)) != NO_SITE)
        accesses->sites.items[site->next].is_next = true;
    site->followed += site->next != NO_SITE && is_followed(warp, request, site->next, own->turn);

    if (own->turn > 0 && is_followed(warp, warp_find(warp, own->site, own->turn - 1), own->site, own->turn))
        return;
    uint32_t run = 1;
    while (run < WIDEST_ACCESS &&
           is_followed(warp, warp_find(warp, own->site, own->turn + run - 1), own->site, own->turn + run))
        run++;
    site->run = MIN(site->run, run);
    site->run_bits |= lowest;
}

/* ---- Totals ---- */

static bool count_request(struct accesses *accesses, const struct warp *warp, uint32_t request)
{
    struct access_site *site = &accesses->sites.items[warp->requests.items[request].site];
    struct request_view view = warp_view(warp, request);
    struct request_shape shape = request_shape(view);
    struct cost cost = request_cost(view);
    if (!site->worst && !(site->worst = allocate(warp->task, view.width, sizeof *site->worst)))
        return false;
    if (!site->requests++ || cost.actual - cost.ideal > site->worst_excess) {
        memcpy(site->worst, view.lanes, view.width * sizeof *site->worst);
        site->worst_excess = cost.actual - cost.ideal;
    }
    site->cost = (struct cost){site->cost.actual + cost.actual, site->cost.ideal + cost.ideal,
                               site->cost.bytes + cost.bytes};
    site->bytes = MAX(site->bytes, shape.bytes);
    site->spacing = common_divisor(shape.spacing, site->spacing);
    site->address_bits |= shape.lowest | shape.spacing;
    if (shape.active > 1) {
        site->is_irregular |= !shape.is_regular || (site->has_stride && site->stride != shape.stride);
        site->stride = shape.stride;
        site->has_stride = true;
    }
    follow(accesses, warp, request, shape.lowest);
    return true;
}

static bool count_warp(struct accesses *accesses, const struct warp *warp)
{
    for (size_t i = accesses->sites.count; i < warp->sites.count; i++)
        if (!LIST_PUSH(
                warp->task, &accesses->sites,
                (struct access_site){warp->sites.items[i].entry, .next = NO_SITE, .run = WIDEST_ACCESS}))
            return false;
    for (uint32_t i = 0; i < warp->requests.count; i++)
        if (warp->requests.items[i].position != NO_POSITION && !count_request(accesses, warp, i))
            return false;
    return true;
}

/* ---- Splits ---- */

static uint32_t steady_next(const struct accesses *accesses, uint32_t number)
{
    const struct access_site *site = &accesses->sites.items[number];
    bool is_steady = site->next != NO_SITE && site->followed == site->requests &&
                     accesses->sites.items[site->next].requests == site->requests;
    return is_steady ? site->next : NO_SITE;
}

/* Lanes must be far enough apart to have a whole wide element each, which a stencil's are not. */
static bool could_be_one_access(const struct access_site *site, uint64_t bytes)
{
    return bytes <= WIDEST_ACCESS && (bytes & (bytes - 1)) == 0 && site->spacing &&
           site->spacing % bytes == 0;
}

/* Prices it both ways, on the first site's worst request. */
static bool add_split(struct task *task, struct accesses *accesses, struct split_access split)
{
    struct request_view view = worst_request(accesses, &accesses->sites.items[split.sites[0]]);
    struct touch lanes[MAX_WARP];
    uint64_t offset = 0;
    for (unsigned part = 0; part <= split.count * split.passes; part++) {
        bool is_whole = part == split.count * split.passes;
        struct access_site *site = &accesses->sites.items[split.sites[part % split.count]];
        for (unsigned i = 0; i < view.width; i++)
            lanes[i] =
                (struct touch){view.lanes[i].address + (is_whole ? 0 : offset), !view.lanes[i].bytes ? 0
                                                                                : is_whole ? split.bytes
                                                                                           : site->bytes};
        struct cost cost = request_cost((struct request_view){lanes, view.width, view.is_shared});
        *(is_whole ? &split.cost_together : &split.cost_apart) += cost.actual;
        offset += site->bytes;
        site->is_split = true;
        for (unsigned i = 0; is_whole && i < split.count; i++)
            accesses->sites.items[split.sites[i]].is_cured = cost.actual == cost.ideal;
    }
    return LIST_PUSH(task, &accesses->splits, split);
}

/* Cuts a chain of neighbours into the widest accesses. */
static void split_chain(struct task *task, struct accesses *accesses, uint32_t first)
{
    while (first != NO_SITE && !accesses->sites.items[first].is_split && task_running(task)) {
        const struct access_site *head = &accesses->sites.items[first];
        struct split_access split = {
            {first}, 1, 1, head->bytes, .alignment = alignment_of(head->address_bits)};
        uint64_t bytes = 0;
        for (uint32_t site = first, count = 0; site != NO_SITE && bytes < WIDEST_ACCESS;
             site = steady_next(accesses, site)) {
            split.sites[count++] = site;
            bytes += accesses->sites.items[site].bytes;
            split.count = could_be_one_access(head, bytes) ? count : split.count;
            split.bytes = could_be_one_access(head, bytes) ? (uint32_t)bytes : split.bytes;
        }
        if (split.count == 1)
            return;
        add_split(task, accesses, split);
        first = steady_next(accesses, split.sites[split.count - 1]);
    }
}

/* A loop that walks along a thread's own stretch of global memory. */
static void split_loop(struct task *task, struct accesses *accesses, uint32_t number)
{
    const struct access_site *site = &accesses->sites.items[number];
    unsigned passes = site->run;
    while (passes > 1 && !could_be_one_access(site, (uint64_t)passes * site->bytes))
        passes--;
    if (passes > 1 && !site->is_split && site->entry.kind == KIND_GLOBAL &&
        site->cost.actual > site->cost.ideal && may_pair(&site->entry, &site->entry))
        add_split(task, accesses,
                  (struct split_access){{number},
                                        1,
                                        passes,
                                        passes * site->bytes,
                                        .alignment = alignment_of(site->run_bits | site->spacing)});
}

static void find_splits(struct task *task, struct accesses *accesses)
{
    for (uint32_t i = 0; i < accesses->sites.count; i++)
        if (!accesses->sites.items[i].is_next)
            split_chain(task, accesses, i);
    for (uint32_t i = 0; i < accesses->sites.count; i++)
        if (accesses->sites.items[i].requests)
            split_loop(task, accesses, i);
}

bool analyse_accesses(struct task *task, const struct scope *scope, unsigned width, struct accesses *accesses)
{
    struct index index = {0};
    *accesses = (struct accesses){.warp = choose_warp_size(scope->trace, width)};
    struct warp warp = {task, &index, scope->selection, .width = accesses->warp.width};
    if (index_whole_threads(task, scope->trace, scope->selection, &index))
        task_begin_phase(task, "forming requests", index.count);
    for (uint32_t row = 0, end; row < index.count && task_running(task); row = end) {
        end = index_thread_rows(&index, row).end;
        if (leads_warp(&warp, row) && warp_read(&warp, row))
            count_warp(accesses, &warp);
        task_advance(task, end - row);
    }
    if (task_running(task))
        find_splits(task, accesses);
    warp_free(&warp);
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
