/* Finds the threads of a warp in an index, and reads their accesses lane by lane into requests. A warp is a
 * run of local indices of one group, so in a 2-D grid its threads need not be neighbours in the index. */
#include "trace/access/warp.h"

enum { PREFETCH_ROWS = 32 };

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

/* How many lanes, from this one on, have consecutive threads: they lie along x. */
static unsigned lanes_in_line(const struct warp_threads *threads, unsigned lane)
{
    const struct geometry *geometry = &threads->dispatch->geometry;
    uint64_t lanes = threads->lane_count - lane;
    if (geometry->group_threads && geometry->threads)
        lanes = MIN(lanes, geometry->group_size[0] - (threads->first_local + lane) % geometry->group_size[0]);
    return (unsigned)lanes;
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

uint32_t skip_neighbours(const struct warp *warp, uint32_t row)
{
    struct warp_threads threads = warp_of_row(warp, row);
    const struct geometry *geometry = &threads.dispatch->geometry;
    uint64_t thread = thread_at(threads.dispatch, warp->index->positions[row]);
    uint64_t count = lanes_in_line(&threads, threads.row_lane);
    if (geometry->threads && geometry->group_threads) /* the edge of the grid may cut the group */
        count = MIN(count, geometry->size[0] - thread % geometry->size[0]);
    return index_seek_from(warp->index, threads.dispatch, row, thread + count);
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

bool warp_add_site(struct warp *warp, const struct entry *entry)
{
    return map_put(warp->task, &warp->site_numbers, named_site_key(entry), (uint32_t)warp->sites.count) &&
           LIST_PUSH(warp->task, &warp->sites, (struct warp_site){.entry = *entry});
}

/* Returns the number of the site, which is added if it is new; or MAP_ABSENT on failure. */
static uint32_t find_site(struct warp *warp, const struct entry *entry)
{
    uint32_t number = map_get(&warp->site_numbers, site_key(entry));
    if (number != MAP_ABSENT)
        return number;

    number = map_get(&warp->site_numbers, named_site_key(entry));
    if (number == MAP_ABSENT) {
        number = (uint32_t)warp->sites.count;
        if (warp->takes_no_new_sites || !warp_add_site(warp, entry))
            return MAP_ABSENT;
    }
    return map_put(warp->task, &warp->site_numbers, site_key(entry), number) ? number : MAP_ABSENT;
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

static inline void add_touch(struct warp *warp, uint32_t request, unsigned lane, uint32_t position,
                             struct touch touch)
{
    if (touch.bytes == 0 || (warp->selection && !bit_test(warp->selection, position)))
        return;
    warp->touches.items[(size_t)request * warp->width + lane] = touch;
    if (warp->requests.items[request].position == NO_POSITION)
        warp->requests.items[request].position = position;
}

/* Returns its request, or NO_REQUEST on failure. An access that is not selected still takes its turn, so that
 * later ones join the right requests. */
static uint32_t add_access(struct warp *warp, const struct entry *entry, unsigned lane)
{
    uint32_t number = find_site(warp, entry);
    if (number == MAP_ABSENT)
        return NO_REQUEST;
    struct warp_site *site = &warp->sites.items[number];
    if (site->lane_serial != warp->lane_serial) {
        site->lane_serial = warp->lane_serial;
        site->turns = 0;
    }
    if (site->turns == site->requests.count && !add_request(warp, site))
        return NO_REQUEST;
    uint32_t request = site->requests.items[site->turns++];

    uint32_t payload[PAYLOAD_WORDS] = {0};
    entry_payload(entry, GPUTRACE_ROLE_BYTES, payload);
    add_touch(warp, request, lane, entry->position, (struct touch){entry->value.bits[0], payload[0]});
    return request;
}

/* ---- Lanes ---- */

/* A thread that is being read. */
struct lane {
    const struct dispatch *dispatch;
    unsigned number;
    uint64_t thread;
    uint32_t row; /* its first, and once it has been read, the one after its last */
};

static bool read_lane(struct warp *warp, struct lane *lane)
{
    warp->lane_serial++;
    warp->steps.count = 0;
    for (; row_is_of(warp->index, lane->dispatch, lane->row, lane->thread); lane->row++) {
        struct entry entry;
        entry_read(lane->dispatch, warp->index->positions[lane->row], &entry);
        struct warp_step step = {.label = slot_at(lane->dispatch, entry.position).label,
                                 .location = entry.location,
                                 .request = is_access(entry.kind) ? add_access(warp, &entry, lane->number)
                                                                  : NO_REQUEST};
        if ((is_access(entry.kind) && step.request == NO_REQUEST) ||
            !LIST_PUSH(warp->task, &warp->steps, step))
            return false;
    }
    return true;
}

/* The fast way, with no decoding and no search for sites. Returns false if the lane leaves the steps of the
 * one before. What it has added by then is what read_lane() will add again. */
static bool follow_steps(struct warp *warp, struct lane *lane)
{
    const struct dispatch *dispatch = lane->dispatch;
    const struct slot *slots = dispatch->slots;
    const uint32_t *positions = warp->index->positions;
    uint32_t base = dispatch->base;
    uint32_t end = dispatch_rows(warp->index, dispatch).end;
    if (!dispatch->geometry.narrow || dispatch->metal)
        return false;

    struct slot first = slots[positions[lane->row] - base];
    const struct warp_step *step = warp->steps.items;
    uint32_t row = lane->row;
    for (size_t left = warp->steps.count; row < end; row++, step++, left--) {
        /* A thread's entries lie far apart in the trace, so each would miss the cache. */
        if (end - row > PREFETCH_ROWS)
            __builtin_prefetch(&slots[positions[row + PREFETCH_ROWS] - base]);
        uint32_t position = positions[row];
        struct slot head = slots[position - base];
        if (head.group != first.group || slot_local(head) != slot_local(first))
            break;
        if (left == 0 || head.label != step->label || slot_location(head) != step->location)
            return false;
        if (step->request == NO_REQUEST)
            continue;
        struct usual_access access;
        if (!read_usual_access(dispatch, position, &access))
            return false;
        add_touch(warp, step->request, lane->number, position, (struct touch){access.address, access.bytes});
    }
    lane->row = row;
    return true;
}

/* Reads the lanes from `first_lane` on that lie along x, whose rows are sought from `*row`. It moves that
 * past them. */
static bool read_line(struct warp *warp, const struct warp_threads *threads, unsigned first_lane,
                      uint32_t *row)
{
    const struct dispatch *dispatch = threads->dispatch;
    uint32_t end = dispatch_rows(warp->index, dispatch).end;
    uint64_t first_thread = thread_in_lane(threads, first_lane);
    uint64_t lanes = lanes_in_line(threads, first_lane);
    struct lane lane = {.dispatch = dispatch,
                        .row = index_seek_from(warp->index, dispatch, *row, first_thread)};
    while (lane.row < end) {
        lane.thread = thread_at(dispatch, warp->index->positions[lane.row]);
        if (lane.thread - first_thread >= lanes)
            break;
        lane.number = first_lane + (unsigned)(lane.thread - first_thread);
        if (!follow_steps(warp, &lane) && !read_lane(warp, &lane))
            return false;
    }
    *row = lane.row;
    return true;
}

static void forget_requests(struct warp *warp)
{
    for (size_t i = 0; i < warp->requests.count; i++)
        warp->sites.items[warp->requests.items[i].site].requests.count = 0;
    warp->requests.count = 0;
    warp->touches.count = 0;
    warp->steps.count = 0;
}

bool warp_read(struct warp *warp, uint32_t row)
{
    struct warp_threads threads = warp_of_row(warp, row);
    forget_requests(warp);
    for (unsigned lane = 0; lane < threads.lane_count; lane += lanes_in_line(&threads, lane))
        if (!read_line(warp, &threads, lane, &row))
            return false;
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
    free(warp->steps.items);
    free(warp->touches.items);
    map_free(&warp->site_numbers);
}
