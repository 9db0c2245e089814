/* Each space of memory is cut into *cells*, the largest pieces that no access splits. The accesses are sorted
 * by cell, and each is compared with the cell's last plain write, and with the accesses since that it
 * conflicts with. If those are all in order, so is everything earlier. */
#include "gpu/races/within_dispatch.h"

#include "gpu/races/ordering.h"

enum { MAX_TOUCHES = 1 << 24 }; /* of a cell by an access */

struct space {
    uint64_t cell_bytes;
    uint64_t lowest, end;
    uint64_t first_cell; /* the number of the one at `lowest`, among those of all spaces */
    bool is_written;
};

typedef LIST(const struct record *) record_list;

struct search {
    struct task *task;
    struct race_list *list;
    const struct access_log *log;
    struct orderer orderer;

    LIST(struct space) spaces;
    struct map space_numbers;
    struct map telling_sites; /* those that wrote a constant, or anything but zeros */

    /* Of the current cell. */
    uint64_t cell;
    const struct record *last_write;
    const struct record
        *twin_write; /* of the same value by another thread, and unordered with that; or NULL */
    bool has_new_twin;
    record_list since[ACCESS_KINDS];
    bool has_narrow_atomics;
};

/* ---- Cells ---- */

static bool locate_access(const struct access_log *log, const struct record *record, struct stretch *touched)
{
    return site_of(log, record)->role == SITE_ACCESS && locate_record(log, record, touched) &&
           touched->size > 0;
}

static struct space *space_of(const struct search *search, const struct stretch *touched)
{
    uint32_t number = map_get(&search->space_numbers, touched->space);
    return number == MAP_ABSENT ? NULL : &search->spaces.items[number];
}

static void measure_spaces(struct search *search)
{
    const struct access_log *log = search->log;
    for (size_t i = 0; i < log->records.count && task_running(search->task); i++) {
        struct stretch touched;
        if (!locate_access(log, &log->records.items[i], &touched))
            continue;
        struct space *space = space_of(search, &touched);
        if (!space) {
            if (!LIST_PUSH(search->task, &search->spaces, (struct space){.lowest = touched.start}))
                return;
            map_put(search->task, &search->space_numbers, touched.space, (uint32_t)search->spaces.count - 1);
            space = LIST_LAST(&search->spaces);
        }
        if (space->cell_bytes == 0 || touched.start % space->cell_bytes || touched.size % space->cell_bytes)
            space->cell_bytes =
                common_divisor(common_divisor(space->cell_bytes, touched.size), touched.start);
        space->lowest = MIN(space->lowest, touched.start);
        space->end = MAX(space->end, touched.start + touched.size);
        const struct record *record = &log->records.items[i];
        if (record->has_value && (record->value != 0 || site_of(log, record)->stores_constant))
            map_put(search->task, &search->telling_sites, record->site, 0);
        space->is_written |= access_writes(site_of(log, record)->kind);
    }

    uint64_t cells = 0;
    for (struct space *space = search->spaces.items; space < search->spaces.items + search->spaces.count;
         space++) {
        space->first_cell = cells;
        cells += (space->end - space->lowest) / space->cell_bytes;
    }
}

/* Gives the first cell that a record touches, and returns how many it does. That is 0 where nothing is
 * written. */
static uint64_t cells_of(const struct search *search, const struct record *record, uint64_t *first)
{
    struct stretch touched;
    const struct space *space =
        locate_access(search->log, record, &touched) ? space_of(search, &touched) : NULL;
    if (!space || !space->is_written)
        return 0;
    *first = space->first_cell + (touched.start - space->lowest) / space->cell_bytes;
    return touched.size / space->cell_bytes;
}

/* Returns false if they did not all fit. */
static bool list_touches(const struct search *search, record_index *touches)
{
    for (uint32_t number = 0; number < search->log->records.count && task_running(search->task); number++) {
        uint64_t first = 0;
        uint64_t count = cells_of(search, &search->log->records.items[number], &first);
        if (touches->count + count > MAX_TOUCHES)
            return false;
        for (uint64_t cell = first; cell < first + count; cell++)
            (void)LIST_PUSH(search->task, touches, (struct keyed_record){cell, number});
    }
    return true;
}

/* ---- Pairs ---- */

static int rank_as_leader(enum access_kind kind)
{
    return (kind == ACCESS_WRITE) + (kind == ACCESS_WRITE || kind == ACCESS_ATOMIC_STORE) +
           access_writes(kind);
}

static uint32_t barriers_before(const struct record *record)
{
    return record->clock >> CLOCK_GROUP_SHIFT;
}

/* Whether the entry is for `a`. It is for the access after the barrier, if there is one that does not order
 * them, or else for the thread that wrote, or else for the one on the earlier line. */
static bool leads(const struct access_log *log, const struct record *a, const struct record *b)
{
    const struct planned_site *first = site_of(log, a), *second = site_of(log, b);
    if (a->group == b->group && barriers_before(a) != barriers_before(b))
        return barriers_before(a) > barriers_before(b);
    if (first->kind != second->kind)
        return rank_as_leader(first->kind) > rank_as_leader(second->kind);
    return first->location != second->location ? first->location < second->location
                                               : thread_of_record(a) < thread_of_record(b);
}

static uint32_t cause_of(const struct access_log *log, const struct record *a, const struct record *b)
{
    if (a->group == b->group)
        return barriers_before(a) == barriers_before(b) ? GPUTRACE_CAUSE_PLAIN : GPUTRACE_CAUSE_WRONG_BARRIER;
    bool are_atomic = access_is_atomic(site_of(log, a)->kind) && access_is_atomic(site_of(log, b)->kind);
    return are_atomic ? GPUTRACE_CAUSE_NARROW_SCOPE : GPUTRACE_CAUSE_OTHER_GROUP;
}

/* What two accesses of which one writes would be if nothing ordered them, or KIND_BLANK. */
static enum kind conflict_of(const struct access_log *log, const struct record *a, const struct record *b)
{
    const struct access_plan *plan = log->footprint->plan;
    const struct planned_site *first = site_of(log, a), *second = site_of(log, b);
    bool are_atomic = access_is_atomic(first->kind) && access_is_atomic(second->kind);
    bool is_too_narrow =
        a->group != b->group && MIN(first->ordering.reach, second->ordering.reach) < REACH_DEVICE;
    if (!are_atomic || is_too_narrow)
        return plan->finds_races ? KIND_RACE : KIND_BLANK;

    bool loses_update = (first->kind == ACCESS_ATOMIC_STORE && second->is_arithmetic) ||
                        (second->kind == ACCESS_ATOMIC_STORE && first->is_arithmetic);
    return loses_update && plan->finds_suspects ? KIND_SUSPECT : KIND_BLANK;
}

/* Many kernels let several threads store one result. Zeros from a site that writes nothing else prove
 * nothing, since the inputs may be blank. */
static bool write_the_same(const struct search *search, const struct record *a, const struct record *b)
{
    bool is_same_place = a->offset == b->offset && a->element == b->element &&
                         site_of(search->log, a)->bytes == site_of(search->log, b)->bytes;
    return a->has_value && b->has_value && a->value == b->value && is_same_place &&
           map_get(&search->telling_sites, a->site) != MAP_ABSENT &&
           map_get(&search->telling_sites, b->site) != MAP_ABSENT;
}

/* Returns whether it is a finding. */
static bool compare(struct search *search, const struct record *earlier, const struct record *later)
{
    const struct access_log *log = search->log;
    enum kind kind = conflict_of(log, earlier, later);
    if (kind == KIND_BLANK || are_ordered(&search->orderer, earlier, later))
        return false;
    if (write_the_same(search, earlier, later)) {
        map_put(search->task, &search->list->same_value_sites, later->site, 0);
        if (!search->twin_write || thread_of_record(search->twin_write) == thread_of_record(later))
            search->twin_write = earlier;
        search->has_new_twin = true;
        return false;
    }

    uint64_t first_of_earlier = 0, first_of_later = 0;
    cells_of(search, earlier, &first_of_earlier);
    cells_of(search, later, &first_of_later);
    bool earlier_leads = leads(log, earlier, later);
    struct race race = {.kind = kind,
                        .cause = cause_of(log, earlier, later),
                        .own = *later,
                        .other = *earlier,
                        .earlier.log = log};
    if (earlier_leads) {
        race.own = *earlier;
        race.other = *later;
    }
    add_race(search->task, search->list, race, search->cell != MAX(first_of_earlier, first_of_later));
    return true;
}

/* A plain write is compared with each, and then takes their place. For any other access, one finding will do.
 */
static void compare_with_list(struct search *search, const record_list *list, const struct record *later)
{
    bool is_plain_write = site_of(search->log, later)->kind == ACCESS_WRITE;
    for (size_t i = list->count; i-- > 0 && take_step(&search->orderer);)
        if (compare(search, list->items[i], later) && !is_plain_write)
            return;
}

/* Atomics of one kind may be very many, so two kinds are compared only if they could conflict. */
static bool kinds_may_conflict(const struct search *search, enum access_kind earlier,
                               const struct planned_site *later)
{
    if (!access_writes(earlier) && !access_writes(later->kind))
        return false;
    if (!access_is_atomic(earlier) || !access_is_atomic(later->kind) || search->has_narrow_atomics)
        return true;
    bool has_store = earlier == ACCESS_ATOMIC_STORE || later->kind == ACCESS_ATOMIC_STORE;
    bool has_update = earlier == ACCESS_ATOMIC || later->is_arithmetic;
    return search->log->footprint->plan->finds_suspects && has_store && has_update;
}

/* An atomic of a narrow scope matters only once a second group has come to the cell. */
static void note_scope(struct search *search, const struct record *record)
{
    const struct planned_site *site = site_of(search->log, record);
    for (enum access_kind kind = 0; kind < ACCESS_KINDS && access_is_atomic(site->kind); kind++) {
        const struct record *first =
            access_is_atomic(kind) && search->since[kind].count ? search->since[kind].items[0] : NULL;
        if (first && first->group != record->group &&
            MIN(site->ordering.reach, site_of(search->log, first)->ordering.reach) < REACH_DEVICE)
            search->has_narrow_atomics = true;
    }
}

static void start_cell(struct search *search, const struct record *last_write)
{
    search->last_write = last_write;
    search->twin_write = last_write && search->has_new_twin ? search->twin_write : NULL;
    search->has_narrow_atomics = false;
    for (size_t kind = 0; kind < ACCESS_KINDS; kind++)
        search->since[kind].count = 0;
}

static void visit_access(struct search *search, const struct record *record)
{
    const struct planned_site *site = site_of(search->log, record);
    note_scope(search, record);
    search->has_new_twin = false;
    bool is_found = search->last_write && compare(search, search->last_write, record);
    if (search->twin_write && !is_found)
        compare(search, search->twin_write, record);
    for (enum access_kind kind = 0; kind < ACCESS_KINDS; kind++)
        if (search->since[kind].count > 0 && kinds_may_conflict(search, kind, site))
            compare_with_list(search, &search->since[kind], record);

    /* A thread's later access is in order with whatever its earlier one is before. */
    record_list *own = &search->since[site->kind];
    if (site->kind == ACCESS_WRITE)
        start_cell(search, record);
    else if (own->count > 0 && thread_of_record(*LIST_LAST(own)) == thread_of_record(record) &&
             (*LIST_LAST(own))->site == record->site)
        *LIST_LAST(own) = record;
    else
        (void)LIST_PUSH(search->task, own, record);
}

bool find_races_within(struct task *task, struct race_list *list)
{
    struct search search = {.task = task, .list = list, .log = list->log, .cell = UINT64_MAX};
    record_index touches = {0};
    measure_spaces(&search);
    bool has_all = list_touches(&search, &touches);
    sort_record_index(&touches);

    orderer_open(task, list->log, &search.orderer);
    for (size_t i = 0; i < touches.count && task_running(task); i++) {
        if (touches.items[i].key != search.cell)
            start_cell(&search, NULL);
        search.cell = touches.items[i].key;
        visit_access(&search, &list->log->records.items[touches.items[i].number]);
    }
    has_all &= search.orderer.steps_left > 0;

    orderer_free(&search.orderer);
    for (size_t kind = 0; kind < ACCESS_KINDS; kind++)
        free(search.since[kind].items);
    free(search.spaces.items);
    map_free(&search.space_numbers);
    map_free(&search.telling_sites);
    free(touches.items);
    return has_all;
}
