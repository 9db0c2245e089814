/* Finds the threads of a warp in an index, and reads their accesses lane by lane into requests. A warp is a
 * run of local indices of one group, so in a 2-D grid its threads need not be neighbours in the index. */
#include "trace/access/warp.h"

enum { PREFETCH_ROWS = 16 };

/* ---- The size of a warp ---- */

static bool is_cpu_device(const char *device)
{
    static const char *const names[] = {"llvmpipe", "lavapipe", "SwiftShader", "pthread-", "cpu-", "CPU"};
    if (!device)
        return false;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strstr(device, names[i]))
            return true;
    return false;
}

/* 0 if no dispatch records one. */
static uint32_t recorded_subgroup_size(const struct trace *trace)
{
    for (size_t i = 0; i < trace->dispatches.count; i++)
        if (trace->dispatches.items[i].geometry.subgroup_size)
            return trace->dispatches.items[i].geometry.subgroup_size;
    return 0;
}

struct warp_size choose_warp_size(const struct trace *trace, unsigned wanted)
{
    assert(wanted <= MAX_WARP);
    if (wanted)
        return (struct warp_size){wanted, "as --warp asks"};

    /* A CPU's vector width says nothing about the GPU that the kernel is meant for. */
    if (is_cpu_device(trace->device))
        return (struct warp_size){DEFAULT_SUBGROUP_SIZE, "since the trace is from a CPU device"};

    uint32_t recorded = recorded_subgroup_size(trace);
    if (!recorded || recorded > MAX_WARP)
        return (struct warp_size){DEFAULT_SUBGROUP_SIZE, "since the trace has no subgroup size"};
    return (struct warp_size){recorded, "the trace's subgroup size"};
}

/* ---- A warp's threads. Where the groups are unknown, the whole grid counts as one. ---- */

unsigned lane_in_warp(const struct geometry *geometry, uint64_t thread, unsigned width)
{
    uint64_t local = geometry->group_threads ? coordinate_of(geometry, thread, COORD_LOCAL) : thread;
    return (unsigned)(local % width);
}

/* The warp that some row belongs to. */
struct warp_threads {
    const struct dispatch *dispatch;
    uint64_t group;
    uint64_t first_local; /* the local index of lane 0 */
    unsigned lane_count;  /* the last warp of a group may be short */
    unsigned row_lane;    /* the lane of that row */
};

static struct warp_threads warp_of_row(const struct warp *warp, uint32_t row)
{
    uint32_t position = warp->index->positions[row];
    const struct dispatch *dispatch = dispatch_at(warp->index->trace, position);
    const struct geometry *geometry = &dispatch->geometry;
    uint64_t thread = thread_at(dispatch, position);
    struct warp_threads threads = {.dispatch = dispatch,
                                   .row_lane = lane_in_warp(geometry, thread, warp->width)};

    if (geometry->group_threads) {
        threads.group = coordinate_of(geometry, thread, COORD_GROUP);
        threads.first_local = coordinate_of(geometry, thread, COORD_LOCAL) - threads.row_lane;
        threads.lane_count = (unsigned)MIN(warp->width, geometry->group_threads - threads.first_local);
    } else {
        threads.first_local = thread - threads.row_lane;
        threads.lane_count = warp->width;
    }
    return threads;
}

static uint64_t thread_in_lane(const struct warp_threads *threads, unsigned lane)
{
    const struct geometry *geometry = &threads->dispatch->geometry;
    uint64_t local = threads->first_local + lane;
    if (!geometry->group_threads)
        return local;
    if (geometry->by_thread && !geometry->threads) /* a grid of unknown size is one long row */
        return threads->group * geometry->group_threads + local;
    return wide_thread(geometry, threads->group, local);
}

/* Whether a row, which may lie outside the dispatch, is one of the thread's. */
static bool row_is_of(const struct index *index, const struct dispatch *dispatch, uint32_t row,
                      uint64_t thread)
{
    struct row_range rows = dispatch_rows(index, dispatch);
    return row >= rows.first && row < rows.end && thread_at(dispatch, index->positions[row]) == thread;
}

bool leads_warp(const struct warp *warp, uint32_t row)
{
    const struct index *index = warp->index;
    struct warp_threads threads = warp_of_row(warp, row);
    for (unsigned lane = threads.row_lane; lane-- > 0;) {
        /* The lane before usually has the row before, which spares a search. */
        uint64_t thread = thread_in_lane(&threads, lane);
        if (row_is_of(index, threads.dispatch, row - 1, thread))
            return false;
        if (row_is_of(index, threads.dispatch, index_seek(index, threads.dispatch, thread), thread))
            return false;
    }
    return true;
}

/* ---- Sites ---- */

/* A quick key for an entry's site, which holds only within its symbol table. */
static uint64_t site_key(const struct entry *entry)
{
    const uint64_t golden_ratio = 0x9E3779B97F4A7C15u;
    uint64_t is_shared = entry->kind == KIND_SHARED;
    uint64_t site = (uint64_t)entry->tag << 32 | entry->location << 1 | is_shared;
    return site ^ entry->dispatch->symbols->number * golden_ratio;
}

/* A slower key, which is the same in launches of one kernel that have a symbol table each. */
static uint64_t named_site_key(const struct entry *entry)
{
    struct brief spare;
    const char *kernel = entry->dispatch->kernel ? entry->dispatch->kernel : "";
    uint64_t parts[] = {string_key(entry_tag_name(entry, &spare)), string_key(kernel), entry->location,
                        entry->kind};
    return bytes_key(parts, sizeof parts);
}

/* Adds the site if it is new. Returns NULL on failure. */
static struct warp_site *find_site(struct warp *warp, const struct entry *entry)
{
    uint32_t number = map_get(&warp->site_numbers, site_key(entry));
    if (number != MAP_ABSENT)
        return &warp->sites.items[number];

    uint64_t named_key = named_site_key(entry);
    number = map_get(&warp->site_numbers, named_key);
    if (number == MAP_ABSENT) {
        number = (uint32_t)warp->sites.count;
        if (!LIST_PUSH(warp->task, &warp->sites, (struct warp_site){.entry = *entry}))
            return NULL;
        if (!map_put(warp->task, &warp->site_numbers, named_key, number))
            return NULL;
    }
    if (!map_put(warp->task, &warp->site_numbers, site_key(entry), number))
        return NULL;
    return &warp->sites.items[number];
}

/* ---- Requests ---- */

/* Adds the request for the site's current turn, with every lane inactive. */
static bool add_request(struct warp *warp, struct warp_site *site)
{
    if (!LIST_RESERVE(warp->task, &warp->touches, warp->touches.count + warp->width))
        return false;
    memset(warp->touches.items + warp->touches.count, 0, warp->width * sizeof *warp->touches.items);
    warp->touches.count += warp->width;

    struct warp_request request = {
        .site = (uint32_t)(site - warp->sites.items), .turn = site->turns, .position = NO_POSITION};
    if (!LIST_PUSH(warp->task, &warp->requests, request))
        return false;
    return LIST_PUSH(warp->task, &site->requests, (uint32_t)warp->requests.count - 1);
}

/* An access that is not selected still takes its turn, so that later ones join the right requests. */
static bool add_access(struct warp *warp, const struct entry *entry, unsigned lane)
{
    struct warp_site *site = find_site(warp, entry);
    if (!site)
        return false;
    if (site->lane_serial != warp->lane_serial) {
        site->lane_serial = warp->lane_serial;
        site->turns = 0;
    }
    if (site->turns == site->requests.count && !add_request(warp, site))
        return false;
    uint32_t request = site->requests.items[site->turns];
    site->turns++;

    uint32_t payload[PAYLOAD_WORDS];
    if (warp->selection && !bit_test(warp->selection, entry->position))
        return true;
    if (!entry_payload(entry, GPUTRACE_ROLE_BYTES, payload) || payload[0] == 0)
        return true;

    struct touch *lanes = warp->touches.items + (size_t)request * warp->width;
    lanes[lane] = (struct touch){.address = entry->value.bits[0], .bytes = payload[0]};
    if (warp->requests.items[request].position == NO_POSITION)
        warp->requests.items[request].position = entry->position;
    return true;
}

/* A thread's entries lie far apart in the trace, so each would miss the cache. */
static void prefetch_row(const struct index *index, const struct dispatch *dispatch, uint32_t row)
{
    if (row < dispatch_rows(index, dispatch).end)
        __builtin_prefetch(&dispatch->slots[index->positions[row] - dispatch->base]);
}

static void forget_requests(struct warp *warp)
{
    for (size_t i = 0; i < warp->requests.count; i++)
        warp->sites.items[warp->requests.items[i].site].requests.count = 0;
    warp->requests.count = 0;
    warp->touches.count = 0;
}

bool warp_read(struct warp *warp, uint32_t row)
{
    const struct index *index = warp->index;
    struct warp_threads threads = warp_of_row(warp, row);
    const struct dispatch *dispatch = threads.dispatch;
    forget_requests(warp);

    uint32_t next_row = index_seek(index, dispatch, thread_in_lane(&threads, 0));
    for (unsigned lane = 0; lane < threads.lane_count; lane++) {
        uint64_t thread = thread_in_lane(&threads, lane);
        warp->lane_serial++;
        if (!row_is_of(index, dispatch, next_row, thread))
            next_row = index_seek(index, dispatch, thread);

        for (; row_is_of(index, dispatch, next_row, thread); next_row++) {
            struct entry entry;
            prefetch_row(index, dispatch, next_row + PREFETCH_ROWS);
            entry_read(dispatch, index->positions[next_row], &entry);
            if (is_access(entry.kind) && !add_access(warp, &entry, lane))
                return false;
        }
    }
    return task_running(warp->task);
}

uint32_t warp_find(const struct warp *warp, uint32_t site, uint32_t turn)
{
    const struct warp_site *found = &warp->sites.items[site];
    return turn < found->requests.count ? found->requests.items[turn] : NO_REQUEST;
}

uint32_t warp_request_of(const struct warp *warp, uint32_t row)
{
    struct entry access = entry_in_row(warp->index, row);
    uint32_t site = map_get(&warp->site_numbers, site_key(&access));
    assert(site != MAP_ABSENT);

    uint32_t turn = 0;
    for (uint32_t earlier = index_thread_rows(warp->index, row).first; earlier < row; earlier++) {
        struct entry entry = entry_in_row(warp->index, earlier);
        if (is_access(entry.kind) && map_get(&warp->site_numbers, site_key(&entry)) == site)
            turn++;
    }
    return warp_find(warp, site, turn);
}

void warp_free(struct warp *warp)
{
    for (size_t i = 0; i < warp->sites.count; i++)
        free(warp->sites.items[i].requests.items);
    free(warp->sites.items);
    free(warp->requests.items);
    free(warp->touches.items);
    map_free(&warp->site_numbers);
}
