#include "trace/access/warp.h"

enum { ROWS_AHEAD = 16 };

static bool names_a_cpu(const char *device)
{
    static const char *const marks[] = {"llvmpipe", "lavapipe", "SwiftShader", "pthread-", "cpu-", "CPU"};
    for (size_t i = 0; device && i < COUNT_OF(marks); i++)
        if (strstr(device, marks[i]))
            return true;
    return false;
}

struct warp_size choose_warp_size(const struct trace *trace, unsigned wanted)
{
    uint32_t recorded = 0;
    for (size_t i = 0; i < trace->dispatches.count && !recorded; i++)
        recorded = trace->dispatches.items[i].geometry.subgroup_size;
    if (wanted)
        return (struct warp_size){wanted, "as --warp asks"};
    if (names_a_cpu(trace->device))
        return (struct warp_size){DEFAULT_SUBGROUP_SIZE, "since the trace is from a CPU device"};
    if (!recorded || recorded > MAX_WARP)
        return (struct warp_size){DEFAULT_SUBGROUP_SIZE, "since the trace has no subgroup size"};
    return (struct warp_size){recorded, "the trace's subgroup size"};
}

/* ---- A warp's threads. Where groups are unknown, the grid stands for one. ---- */

unsigned lane_in_warp(const struct geometry *geometry, uint64_t thread, unsigned width)
{
    return (unsigned)((geometry->group_threads ? coordinate_of(geometry, thread, COORD_LOCAL) : thread) %
                      width);
}

struct members {
    const struct dispatch *dispatch;
    uint64_t group, first; /* the local index of lane 0 */
    unsigned lane, count;
};

static struct members members_of(const struct warp *warp, uint32_t row)
{
    const struct dispatch *dispatch = dispatch_at(warp->index->trace, warp->index->positions[row]);
    const struct geometry *geometry = &dispatch->geometry;
    uint64_t thread = thread_at(dispatch, warp->index->positions[row]);
    unsigned lane = lane_in_warp(geometry, thread, warp->width);
    if (!geometry->group_threads)
        return (struct members){dispatch, 0, thread - lane, lane, warp->width};
    uint64_t first = coordinate_of(geometry, thread, COORD_LOCAL) - lane;
    return (struct members){dispatch, coordinate_of(geometry, thread, COORD_GROUP), first, lane,
                            (unsigned)MIN(warp->width, geometry->group_threads - first)};
}

static uint64_t member(const struct members *members, unsigned lane)
{
    const struct geometry *geometry = &members->dispatch->geometry;
    if (!geometry->group_threads)
        return members->first + lane;
    return geometry->by_thread && !geometry->threads
               ? members->group * geometry->group_threads + members->first + lane
               : wide_thread(geometry, members->group, members->first + lane);
}

static bool row_is_of(const struct index *index, const struct dispatch *dispatch, uint32_t row,
                      uint64_t thread)
{
    struct row_range rows = dispatch_rows(index, dispatch);
    return row >= rows.first && row < rows.end && thread_at(dispatch, index->positions[row]) == thread;
}

bool leads_warp(const struct warp *warp, uint32_t row)
{
    struct members members = members_of(warp, row);
    for (unsigned lane = members.lane; lane-- > 0;) {
        uint64_t thread = member(&members, lane);
        if (row_is_of(warp->index, members.dispatch, row - 1, thread) ||
            row_is_of(warp->index, members.dispatch, index_seek(warp->index, members.dispatch, thread),
                      thread))
            return false;
    }
    return true;
}

/* ---- Requests ---- */

static uint64_t site_key(const struct entry *entry)
{
    return ((uint64_t)entry->tag << 32 | entry->location << 1 | (entry->kind == KIND_SHARED)) ^
           entry->dispatch->symbols->number * 0x9E3779B97F4A7C15u;
}

/* Slower, but the same for launches of one kernel that have a symbol table each. */
static uint64_t named_site_key(const struct entry *entry)
{
    struct brief spare;
    const char *kernel = entry->dispatch->kernel;
    uint64_t parts[] = {string_key(entry_tag_name(entry, &spare)), string_key(kernel ? kernel : ""),
                        entry->location, entry->kind};
    return bytes_key(parts, sizeof parts);
}

static struct warp_site *find_site(struct warp *warp, const struct entry *entry)
{
    struct map *numbers = &warp->site_numbers;
    uint32_t number = map_get(numbers, site_key(entry));
    if (number != MAP_ABSENT)
        return &warp->sites.items[number];
    number = MIN(map_get(numbers, named_site_key(entry)), (uint32_t)warp->sites.count);
    bool added = (number < warp->sites.count ||
                  LIST_PUSH(warp->task, &warp->sites, (struct warp_site){.entry = *entry})) &&
                 map_put(warp->task, numbers, named_site_key(entry), number) &&
                 map_put(warp->task, numbers, site_key(entry), number);
    return added ? &warp->sites.items[number] : NULL;
}

static bool add_request(struct warp *warp, struct warp_site *site)
{
    struct warp_request request = {(uint32_t)(site - warp->sites.items), site->turns, NO_POSITION};
    if (!LIST_RESERVE(warp->task, &warp->touches, warp->touches.count + warp->width))
        return false;
    memset(warp->touches.items + warp->touches.count, 0, warp->width * sizeof *warp->touches.items);
    warp->touches.count += warp->width;
    return LIST_PUSH(warp->task, &warp->requests, request) &&
           LIST_PUSH(warp->task, &site->requests, (uint32_t)warp->requests.count - 1);
}

static bool add_access(struct warp *warp, const struct entry *entry, unsigned lane)
{
    struct warp_site *site = find_site(warp, entry);
    if (!site)
        return false;
    site->turns = site->lane_serial == warp->lane_serial ? site->turns : 0;
    site->lane_serial = warp->lane_serial;
    if (site->turns == site->requests.count && !add_request(warp, site))
        return false;
    uint32_t request = site->requests.items[site->turns++], bytes[3];
    if ((!warp->selection || bit_test(warp->selection, entry->position)) &&
        entry_payload(entry, GPUTRACE_ROLE_BYTES, bytes) && bytes[0]) {
        warp->touches.items[(size_t)request * warp->width + lane] =
            (struct touch){entry->value.bits[0], bytes[0]};
        if (warp->requests.items[request].position == NO_POSITION)
            warp->requests.items[request].position = entry->position;
    }
    return true;
}

/* A thread's entries lie far apart. */
static void prefetch_row(const struct index *index, const struct dispatch *dispatch, uint32_t row)
{
    if (row < dispatch_rows(index, dispatch).end)
        __builtin_prefetch(&dispatch->slots[index->positions[row] - dispatch->base]);
}

bool warp_read(struct warp *warp, uint32_t row)
{
    const struct index *index = warp->index;
    struct members members = members_of(warp, row);
    for (size_t i = 0; i < warp->requests.count; i++)
        warp->sites.items[warp->requests.items[i].site].requests.count = 0;
    warp->requests.count = warp->touches.count = 0;
    row = index_seek(index, members.dispatch, member(&members, 0));
    for (unsigned lane = 0; lane < members.count; lane++) {
        uint64_t thread = member(&members, lane);
        warp->lane_serial++;
        if (!row_is_of(index, members.dispatch, row, thread))
            row = index_seek(index, members.dispatch, thread);
        for (; row_is_of(index, members.dispatch, row, thread); row++) {
            struct entry entry;
            prefetch_row(index, members.dispatch, row + ROWS_AHEAD);
            entry_read(members.dispatch, index->positions[row], &entry);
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
    uint32_t site = map_get(&warp->site_numbers, site_key(&access)), turn = 0;
    for (uint32_t earlier = index_thread_rows(warp->index, row).first; earlier < row; earlier++) {
        struct entry entry = entry_in_row(warp->index, earlier);
        turn += is_access(entry.kind) && map_get(&warp->site_numbers, site_key(&entry)) == site;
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
