/* Finds narrow accesses to adjacent bytes that one wide access could replace. They form either a chain, in
 * which each site's bytes follow those of the site before in every lane, or a loop, in which one site's
 * successive accesses do. */
#include "trace/access/splits.h"

/* A site's successor is looked for less than this many requests away in program order. */
enum { SEARCH_DISTANCE = 32 };

/* ---- Gathering evidence ---- */

/* Whether the same lanes are active in both requests, and each one's second access starts where its first
 * ends. */
static bool lies_after(const struct warp *warp, uint32_t first_request, uint32_t second_request)
{
    struct request_view first = warp_view(warp, first_request);
    struct request_view second = warp_view(warp, second_request);
    for (unsigned i = 0; i < first.width; i++) {
        struct touch a = first.lanes[i];
        struct touch b = second.lanes[i];
        if ((a.bytes == 0) != (b.bytes == 0))
            return false;
        if (a.bytes && b.address != a.address + a.bytes)
            return false;
    }
    return first.is_shared == second.is_shared;
}

/* Whether the warp made a request at that site and turn, and it lies after the given one. */
static bool is_followed_by(const struct warp *warp, uint32_t request, uint32_t site, uint32_t turn)
{
    uint32_t other = warp_find(warp, site, turn);
    return other != NO_REQUEST && lies_after(warp, request, other);
}

/* Whether two sites could be parts of one access, going by their names. The automatic watch gives names such
 * as "load a #1", and logs offsets into each buffer. So that site can join "load a #2", but no store and no
 * site of another buffer. Atomics are never joined. */
static bool may_be_joined(const struct entry *a, const struct entry *b)
{
    struct brief spares[2];
    const char *first = entry_tag_name(a, &spares[0]);
    const char *second = entry_tag_name(b, &spares[1]);
    if (!strchr(first, '#') && !strchr(second, '#'))
        return true;
    if (starts_with(first, "atomic "))
        return false;
    return strncmp(first, second, strcspn(first, "#") + 1) == 0;
}

/* `candidate` may be past the warp's requests. */
static bool can_succeed(const struct accesses *accesses, const struct warp *warp, uint32_t request,
                        uint32_t candidate)
{
    if (candidate >= warp->requests.count)
        return false;
    const struct warp_request *own = &warp->requests.items[request];
    const struct warp_request *other = &warp->requests.items[candidate];
    if (other->turn != own->turn || accesses->sites.items[other->site].is_successor)
        return false;
    if (!lies_after(warp, request, candidate))
        return false;
    return may_be_joined(&warp->sites.items[own->site].entry, &warp->sites.items[other->site].entry);
}

/* The site of the nearest request that can succeed this one, or NO_SITE. */
static uint32_t find_successor(const struct accesses *accesses, const struct warp *warp, uint32_t request)
{
    for (uint32_t distance = 1; distance < SEARCH_DISTANCE; distance++) {
        if (can_succeed(accesses, warp, request, request + distance))
            return warp->requests.items[request + distance].site;
        if (distance <= request && can_succeed(accesses, warp, request, request - distance))
            return warp->requests.items[request - distance].site;
    }
    return NO_SITE;
}

/* Whether a turn, which is not the first, lies after the turn before it. */
static bool continues_run(const struct warp *warp, uint32_t site, uint32_t turn)
{
    return is_followed_by(warp, warp_find(warp, site, turn - 1), site, turn);
}

void choose_successor(struct accesses *accesses, const struct warp *warp, uint32_t request)
{
    struct access_site *site = &accesses->sites.items[warp->requests.items[request].site];
    site->successor = find_successor(accesses, warp, request);
    site->knows_successor = true;
    if (site->successor != NO_SITE)
        accesses->sites.items[site->successor].is_successor = true;
}

void note_adjacent_requests(struct accesses *accesses, const struct warp *warp, uint32_t request,
                            uint64_t lowest)
{
    const struct warp_request *own = &warp->requests.items[request];
    struct access_site *site = &accesses->sites.items[own->site];
    if (site->successor != NO_SITE && is_followed_by(warp, request, site->successor, own->turn))
        site->requests_with_successor++;

    /* A run of turns is measured from its first. */
    if (own->turn > 0 && continues_run(warp, own->site, own->turn))
        return;
    uint32_t run = 1;
    while (run < WIDEST_ACCESS && continues_run(warp, own->site, own->turn + run))
        run++;
    site->shortest_run = MIN(site->shortest_run, run);
    site->run_address_bits |= lowest;
}

/* ---- Judging ---- */

/* A site's successor, if the two always go together, and otherwise NO_SITE. */
static uint32_t steady_successor(const struct accesses *accesses, uint32_t number)
{
    const struct access_site *site = &accesses->sites.items[number];
    if (site->successor == NO_SITE || site->requests_with_successor != site->requests)
        return NO_SITE;
    if (accesses->sites.items[site->successor].requests != site->requests)
        return NO_SITE;
    return site->successor;
}

/* Whether a site could be widened to so many bytes. Its lanes must be far enough apart to have a whole wide
 * element each, which those of a stencil are not. */
static bool could_widen(const struct access_site *site, uint64_t bytes)
{
    bool is_access_size = bytes <= WIDEST_ACCESS && is_power_of_two(bytes);
    return is_access_size && site->spacing > 0 && site->spacing % bytes == 0;
}

/* The cost of a request if each of its active lanes accessed so many bytes at an offset from its address. */
static struct cost cost_with(struct request_view request, uint64_t offset, uint32_t bytes)
{
    struct touch lanes[MAX_WARP];
    for (unsigned i = 0; i < request.width; i++)
        lanes[i] = (struct touch){.address = request.lanes[i].address + offset,
                                  .bytes = request.lanes[i].bytes ? bytes : 0};
    request.lanes = lanes;
    return request_cost(request);
}

/* Prices a split apart and together, on its first site's worst request, and adds it to the list. */
static void add_split(struct task *task, struct accesses *accesses, struct split_access split)
{
    struct access_site *sites = accesses->sites.items;
    struct request_view request = worst_request(accesses, &sites[split.sites[0]]);
    uint64_t offset = 0;
    for (unsigned part = 0; part < split.count * split.passes; part++) {
        uint32_t bytes = sites[split.sites[part % split.count]].bytes;
        split.cost_apart += cost_with(request, offset, bytes).actual;
        offset += bytes;
    }

    struct cost together = cost_with(request, 0, split.bytes);
    split.cost_together = together.actual;
    for (unsigned i = 0; i < split.count; i++) {
        sites[split.sites[i]].is_split = true;
        sites[split.sites[i]].is_ideal_when_joined = together.actual == together.ideal;
    }
    (void)LIST_PUSH(task, &accesses->splits, split);
}

/* The longest start of a chain that could be one access. It has only one site if there is none. */
static struct split_access widest_split_from(const struct accesses *accesses, uint32_t first)
{
    const struct access_site *head = &accesses->sites.items[first];
    struct split_access split = {
        .count = 1, .passes = 1, .bytes = head->bytes, .alignment = alignment_of(head->address_bits)};
    unsigned count = 0;
    uint64_t bytes = 0;
    uint32_t site = first;
    while (site != NO_SITE && bytes < WIDEST_ACCESS && count < COUNT_OF(split.sites)) {
        split.sites[count++] = site;
        bytes += accesses->sites.items[site].bytes;
        if (could_widen(head, bytes)) {
            split.count = count;
            split.bytes = (uint32_t)bytes;
        }
        site = steady_successor(accesses, site);
    }
    return split;
}

/* Cuts the chain that starts at a site into the widest accesses. */
static void split_chain(struct task *task, struct accesses *accesses, uint32_t first)
{
    while (first != NO_SITE && !accesses->sites.items[first].is_split && task_running(task)) {
        struct split_access split = widest_split_from(accesses, first);
        if (split.count == 1)
            return;
        add_split(task, accesses, split);
        first = steady_successor(accesses, split.sites[split.count - 1]);
    }
}

/* Looks for a loop in which each thread walks along its own stretch of global memory, at a cost. */
static void split_loop(struct task *task, struct accesses *accesses, uint32_t number)
{
    const struct access_site *site = &accesses->sites.items[number];
    if (site->is_split || site->entry.kind != KIND_GLOBAL || site->cost.actual <= site->cost.ideal)
        return;
    if (!may_be_joined(&site->entry, &site->entry))
        return;

    unsigned passes = site->shortest_run;
    while (passes > 1 && !could_widen(site, (uint64_t)passes * site->bytes))
        passes--;
    if (passes == 1)
        return;
    struct split_access split = {.sites = {number},
                                 .count = 1,
                                 .passes = passes,
                                 .bytes = passes * site->bytes,
                                 .alignment = alignment_of(site->run_address_bits | site->spacing)};
    add_split(task, accesses, split);
}

bool find_splits(struct task *task, struct accesses *accesses)
{
    for (uint32_t i = 0; i < accesses->sites.count; i++)
        if (!accesses->sites.items[i].is_successor)
            split_chain(task, accesses, i);
    for (uint32_t i = 0; i < accesses->sites.count; i++)
        split_loop(task, accesses, i);
    return task_running(task);
}
