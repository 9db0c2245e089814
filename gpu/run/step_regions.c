/* A first dispatch counts each chosen thread's steps, and the second gives each the room that it needs. A
 * thread that races may take another path the second time, so each also gets some to spare. */
#include "gpu/run/step_regions.h"

#include "trace/query/only.h"

enum {
    MAX_RECORDED_THREADS = 1 << 18,
    MAX_GROUP_SPAN = 1 << 22, /* from the first recorded group to the last */
    SPARE_SHARE = 16,
    HEAD_SHARE = 4 /* of a cut thread's room, for its first steps, which work out its indices */
};

void step_regions_free(struct step_regions *regions)
{
    free(regions->groups.items);
    free(regions->buffer);
}

/* ---- Choosing groups ---- */

static bool overlaps(uint64_t low, uint64_t high, const uint32_t *box, size_t side)
{
    enum { BOX_SIDES = 4 };
    return high >= box[side] && low <= box[BOX_SIDES + side];
}

/* A quick test of its corners against the bounds that only_compile() gives. */
static bool may_hold_a_thread(const struct geometry *geometry, const uint32_t *bounds, uint32_t group)
{
    uint64_t first = geometry_thread(geometry, group, 0);
    uint64_t last = geometry_thread(geometry, group, (uint32_t)geometry->group_threads - 1);
    uint64_t threads[2];
    memcpy(threads, bounds + GPUTRACE_AT_THREADS, sizeof threads);
    if (last < threads[0] || first > threads[1] || !overlaps(group, group, bounds + GPUTRACE_AT_BOX, 3))
        return false;
    for (enum coordinate axis = COORD_X; axis <= COORD_Z; axis++)
        if (!overlaps(coordinate_of(geometry, first, axis), coordinate_of(geometry, last, axis),
                      bounds + GPUTRACE_AT_BOX, axis - COORD_X))
            return false;
    return true;
}

/* The first that the filter selects, or NO_THREAD. */
static uint64_t first_selected(const struct dispatch *dispatch, const struct filter *filter, uint32_t group)
{
    struct entry entry = {.dispatch = dispatch};
    for (uint32_t local = 0; local < dispatch->geometry.group_threads; local++) {
        entry.thread = geometry_thread(&dispatch->geometry, group, local);
        if (node_holds(filter, filter->root, &(struct subject){.entry = &entry}))
            return entry.thread;
    }
    return NO_THREAD;
}

static bool is_launched(const struct job *job, const struct geometry *geometry, uint64_t group)
{
    for (size_t axis = 0; axis < 3; axis++) {
        if (group % geometry->groups[axis] < job->base[axis])
            return false;
        group /= geometry->groups[axis];
    }
    return true;
}

bool choose_groups(struct task *task, const struct job *job, const struct filter *filter,
                   struct step_regions *regions)
{
    const struct symbols no_symbols = {0};
    const struct dispatch dispatch = {.geometry = regions->geometry, .symbols = &no_symbols};
    const struct geometry *geometry = &regions->geometry;
    uint32_t bounds[GPUTRACE_HEADER_WORDS] = {0};
    if (!only_compile(task, filter, &no_symbols, geometry->group_size, bounds, NULL))
        return false;

    word_list *groups = &regions->groups;
    bool is_bounded = bounds[GPUTRACE_AT_ONLY] & GPUTRACE_ONLY_THREADS;
    for (uint32_t group = 0; group < geometry->group_count && task_running(task); group++) {
        bool may_be_chosen =
            is_launched(job, geometry, group) && (!is_bounded || may_hold_a_thread(geometry, bounds, group));
        uint64_t thread = may_be_chosen ? first_selected(&dispatch, filter, group) : NO_THREAD;
        if (thread == NO_THREAD)
            continue;
        if (regions->groups_chosen++ == 0)
            regions->first_chosen = thread;
        bool has_room =
            groups->count == 0 || ((groups->count + 1) * geometry->group_threads <= MAX_RECORDED_THREADS &&
                                   group - groups->items[0] < MAX_GROUP_SPAN);
        if (has_room)
            (void)LIST_PUSH(task, groups, group);
    }
    return task_running(task);
}

/* ---- The buffer's tables ---- */

static uint32_t group_span(const struct step_regions *regions)
{
    return regions->groups.count ? *LIST_LAST(&regions->groups) - regions->groups.items[0] + 1 : 0;
}

static uint32_t thread_count(const struct step_regions *regions)
{
    return (uint32_t)(regions->groups.count * regions->geometry.group_threads);
}

static uint64_t first_thread_slot(const struct step_regions *regions)
{
    return STEP_AT_GROUPS + group_span(regions) / STEP_SLOT_WORDS + 1;
}

static uint64_t table_slots(const struct step_regions *regions)
{
    return first_thread_slot(regions) + (uint64_t)thread_count(regions) * STEP_THREAD_SLOTS;
}

/* The word at which one of a thread's slots starts, in a buffer that has its header. */
static size_t thread_word(const uint32_t *buffer, uint32_t thread, uint32_t slot)
{
    size_t first = buffer[(size_t)STEP_AT_LIMITS * STEP_SLOT_WORDS];
    return (first + (size_t)thread * STEP_THREAD_SLOTS + slot) * STEP_SLOT_WORDS;
}

static struct step_counts counts_of(const struct step_regions *regions, const uint32_t *results,
                                    uint32_t thread, uint32_t slot)
{
    struct step_counts counts;
    memcpy(&counts, results + thread_word(regions->buffer, thread, slot), sizeof counts);
    return counts;
}

static bool make_buffer(struct task *task, struct step_regions *regions, uint64_t record_slots)
{
    free(regions->buffer);
    regions->slots = table_slots(regions) + record_slots;
    regions->buffer = allocate(task, regions->slots * STEP_SLOT_WORDS, sizeof *regions->buffer);
    if (!regions->buffer)
        return false;

    const word_list *groups = &regions->groups;
    uint32_t first = groups->count ? groups->items[0] : 0;
    const uint32_t header[] = {(uint32_t)regions->geometry.groups[0],
                               (uint32_t)regions->geometry.groups[1],
                               first,
                               group_span(regions),
                               (uint32_t)first_thread_slot(regions),
                               UINT32_MAX};
    memcpy(regions->buffer, header, sizeof header);
    for (uint32_t i = 0; i < groups->count; i++)
        regions->buffer[STEP_AT_GROUPS * STEP_SLOT_WORDS + groups->items[i] - first] = i + 1;
    return true;
}

bool prepare_to_count(struct task *task, struct step_regions *regions)
{
    return make_buffer(task, regions, 0);
}

void limit_running_groups(struct step_regions *regions, uint32_t first_not_run)
{
    regions->buffer[STEP_AT_LIMITS * STEP_SLOT_WORDS + 1] = first_not_run;
}

/* ---- Sharing out the room ---- */

struct sharing {
    struct step_counts *counts; /* by thread */
    uint32_t longest_record;    /* in slots */
    uint64_t max_slots, max_steps;
    uint32_t cap; /* the most slots that one thread keeps */
};

static uint64_t room_of(const struct sharing *sharing, uint32_t thread)
{
    uint64_t kept = MIN(sharing->counts[thread].slots, sharing->cap);
    return kept + kept / SPARE_SHARE + sharing->longest_record;
}

/* How many threads fit, from the first on. */
static uint32_t threads_that_fit(const struct sharing *sharing, uint32_t threads)
{
    uint64_t slots = 0, steps = 0;
    for (uint32_t i = 0; i < threads; i++) {
        const struct step_counts *counts = &sharing->counts[i];
        slots += room_of(sharing, i);
        steps += (uint64_t)counts->steps * MIN(counts->slots, sharing->cap) / MAX(counts->slots, 1);
        if (slots > sharing->max_slots || steps > sharing->max_steps)
            return i;
    }
    return threads;
}

static void find_cap(struct sharing *sharing, uint32_t threads)
{
    uint32_t fits = 0, too_large = UINT32_MAX;
    while (too_large - fits > 1) {
        sharing->cap = fits + (too_large - fits) / 2;
        if (threads_that_fit(sharing, threads) == threads)
            fits = sharing->cap;
        else
            too_large = sharing->cap;
    }
    sharing->cap = fits;
}

static struct step_region region_of(const struct sharing *sharing, const struct step_request *request,
                                    uint32_t thread, uint64_t start)
{
    const struct step_counts *counts = &sharing->counts[thread];
    struct step_region region = {.start = (uint32_t)start, .room = (uint32_t)room_of(sharing, thread)};
    if (counts->slots <= sharing->cap)
        return region;

    region.gap_start = sharing->cap / HEAD_SHARE;
    region.gap_end = counts->slots - (sharing->cap - region.gap_start);
    if (request->has_window && request->window < counts->steps)
        region.gap_end = (uint32_t)MIN(region.gap_end, request->window * counts->slots / counts->steps);
    return region;
}

static uint32_t longest_record(const site_plan *plan)
{
    uint32_t longest = 0, words = 0;
    for (size_t i = 0; i < plan->count; i++) {
        if (plan->items[i].flags & SITE_STARTS_SEGMENT)
            words = 1;
        words += plan->items[i].words;
        longest = MAX(longest, words);
    }
    return (uint32_t)divide_up(longest, STEP_SLOT_WORDS);
}

bool prepare_to_record(struct task *task, const uint32_t *counted, const struct step_request *request,
                       uint64_t max_slots, const site_plan *plan, struct step_regions *regions)
{
    struct sharing sharing = {.counts = allocate(task, thread_count(regions), sizeof *sharing.counts),
                              .longest_record = longest_record(plan),
                              .max_slots = max_slots - MIN(max_slots, table_slots(regions)),
                              .max_steps = request->max_steps ? request->max_steps : DEFAULT_MAX_STEPS,
                              .cap = UINT32_MAX};
    if (!sharing.counts)
        return false;
    for (uint32_t i = 0; i < thread_count(regions); i++)
        sharing.counts[i] = counts_of(regions, counted, i, STEP_THREAD_TOTALS);

    size_t whole_groups = threads_that_fit(&sharing, thread_count(regions)) / regions->geometry.group_threads;
    regions->groups.count = MAX(whole_groups, 1);
    if (whole_groups == 0)
        find_cap(&sharing, thread_count(regions));

    uint64_t total = 0;
    for (uint32_t i = 0; i < thread_count(regions); i++)
        total += room_of(&sharing, i);
    uint64_t start = table_slots(regions);
    bool has_buffer = make_buffer(task, regions, total);
    for (uint32_t i = 0; has_buffer && i < thread_count(regions); i++) {
        struct step_region region = region_of(&sharing, request, i, start);
        memcpy(regions->buffer + thread_word(regions->buffer, i, STEP_THREAD_REGION), &region, sizeof region);
        start += region.room;
    }
    free(sharing.counts);
    return task_running(task);
}

/* ---- The log ---- */

/* Its `first_slot` is still that in the buffer. */
static struct logged_thread thread_as_recorded(const struct step_regions *regions, const uint32_t *recorded,
                                               uint32_t thread)
{
    const struct geometry *geometry = &regions->geometry;
    struct step_region region;
    memcpy(&region, regions->buffer + thread_word(regions->buffer, thread, STEP_THREAD_REGION),
           sizeof region);
    struct step_counts totals = counts_of(regions, recorded, thread, STEP_THREAD_TOTALS);
    struct step_counts resumed = counts_of(regions, recorded, thread, STEP_THREAD_RESUMED);
    uint32_t group = regions->groups.items[thread / geometry->group_threads];
    return (struct logged_thread){.number =
                                      geometry_thread(geometry, group, thread % geometry->group_threads),
                                  .first_slot = region.start,
                                  .slot_count = MIN(totals.kept_slots, region.room),
                                  .steps = totals.steps,
                                  .resumed_slot = resumed.kept_slots,
                                  .resumed_step = resumed.steps,
                                  .resumed_barriers = resumed.barriers};
}

static uint8_t *put(uint8_t *at, const void *bytes, size_t size)
{
    return (uint8_t *)memcpy(at, bytes, size) + size;
}

/* Writes the tables of constants and of bindings. */
static uint8_t *put_job(uint8_t *at, const struct job *job)
{
    for (size_t i = 0; i < job->constants.count; i++) {
        struct logged_constant constant = {.id = job->constants.items[i].id,
                                           .bits = job->constants.items[i].value.bits};
        at = put(at, &constant, sizeof constant);
    }
    FOR_EACH_RESOURCE (resource, job) {
        struct logged_binding binding = {
            .set = resource->set, .binding = resource->binding, .element = resource->element};
        if (resource_is_plain_buffer(resource->type))
            binding.bytes = round_up(resource->range, job->pads_buffers ? sizeof(uint32_t) : 1);
        const struct image_shape *image = resource_is_image(resource->type) && resource->region != NO_REGION
                                              ? &job->regions.items[resource->region].image
                                              : NULL;
        for (uint32_t axis = 0; image && axis < MIN(image->dimensions, 3); axis++)
            binding.extent[axis] = image->extent[axis];
        at = put(at, &binding, sizeof binding);
    }
    return at;
}

bool make_step_log(struct task *task, const struct step_regions *regions, const uint32_t *recorded,
                   const site_plan *plan, const struct job *job, struct step_log_header header,
                   struct step_log *log)
{
    const size_t slot_size = STEP_SLOT_WORDS * sizeof *recorded;
    header.version = STEP_LOG_VERSION;
    header.site_count = (uint32_t)plan->count;
    header.constant_count = (uint32_t)job->constants.count;
    header.binding_count = (uint32_t)job->resources.count;
    header.first_chosen = regions->first_chosen;
    header.thread_count = thread_count(regions);
    header.groups_chosen = regions->groups_chosen;
    for (size_t axis = 0; axis < 3; axis++) {
        header.groups[axis] = (uint32_t)regions->geometry.groups[axis];
        header.group_size[axis] = regions->geometry.group_size[axis];
    }
    size_t size = step_log_tables_size(&header);
    for (uint32_t i = 0; i < header.thread_count; i++) {
        uint32_t kept = thread_as_recorded(regions, recorded, i).slot_count;
        size += kept * slot_size;
        if (kept < counts_of(regions, recorded, i, STEP_THREAD_TOTALS).slots)
            header.flags |= STEP_LOG_IS_CUT;
    }
    uint8_t *bytes = allocate(task, size, 1);
    if (!bytes)
        return false;

    uint8_t *table = put(put(bytes, &header, sizeof header), plan->items, plan->count * sizeof *plan->items);
    table = put_job(table, job);
    uint8_t *slots = bytes + step_log_tables_size(&header);
    uint32_t used = 0;
    for (uint32_t i = 0; i < header.thread_count; i++) {
        struct logged_thread thread = thread_as_recorded(regions, recorded, i);
        slots =
            put(slots, recorded + (size_t)thread.first_slot * STEP_SLOT_WORDS, thread.slot_count * slot_size);
        thread.first_slot = used;
        used += thread.slot_count;
        table = put(table, &thread, sizeof thread);
    }
    if (step_log_open(task, bytes, size, log))
        log->owned = bytes;
    else
        free(bytes);
    return task_running(task);
}
