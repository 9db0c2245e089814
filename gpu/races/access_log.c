/* Parts the records from the entries, gives each access its clock, and turns its offset into a place in
 * memory. The kernel may have spoilt the log, so nothing in a record is trusted. */
#include "gpu/races/access_log.h"

enum { LOCAL_MASK = (1 << RECORD_ELEMENT_SHIFT) - 1, IMAGE_DESCRIPTOR_MASK = (1 << TEXEL_Z_SHIFT) - 1 };

/* The spaces of a group's shared memory. A host's own are small numbers, hashes, or near the very end. */
#define SHARED_SPACES (UINT64_C(3) << 62)

static bool is_record(struct slot slot)
{
    return (slot.label & ~RECORD_SITE_MASK) == RECORD_LABEL;
}

static struct record record_of(struct slot slot)
{
    uint16_t local = slot.site & LOCAL_MASK;
    return (struct record){.group = slot.group,
                           .offset = slot.value,
                           .element = slot.site >> RECORD_ELEMENT_SHIFT,
                           .site = slot.label & RECORD_SITE_MASK,
                           .local = local,
                           .leader = local};
}

/* An access has the clock of its thread's next sync. With none, it came before any barrier; or else the log
 * was cut, and then nothing can be said of it. */
static void set_clocks(struct task *task, struct access_log *log, bool is_cut)
{
    struct map next_sync = {0}; /* by thread */
    struct record *records = log->records.items;
    size_t dropped = 0;
    for (size_t i = log->records.count; i-- > 0 && task_running(task);) {
        struct record *record = &records[i];
        uint32_t sync = map_get(&next_sync, thread_of_record(record));
        if (site_of(log, record)->role == SITE_SYNC) {
            record->clock = record->offset;
            record->leader = record->element & LOCAL_MASK;
            map_put(task, &next_sync, thread_of_record(record), (uint32_t)i);
        } else if (sync != MAP_ABSENT) {
            record->clock = records[sync].clock;
            record->leader = records[sync].leader;
        } else if (is_cut) {
            record->site = UINT32_MAX;
            dropped++;
        }
    }
    map_free(&next_sync);

    size_t kept = 0;
    for (size_t i = 0; dropped > 0 && i < log->records.count; i++)
        if (records[i].site != UINT32_MAX)
            records[kept++] = records[i];
    log->records.count -= dropped;
}

static void add_record(struct task *task, struct access_log *log, struct record record)
{
    struct record *before = log->records.count ? LIST_LAST(&log->records) : NULL;
    if (site_of(log, &record)->role != SITE_VALUE) {
        (void)LIST_PUSH(task, &log->records, record);
    } else if (before && thread_of_record(before) == thread_of_record(&record)) {
        before->value = record.offset;
        before->has_value = true;
    }
}

/* A claim that passed the limit has left its slots blank. */
bool take_records(struct task *task, struct dispatch *dispatch, bool is_cut, struct access_log *log)
{
    const struct access_plan *plan = log->footprint->plan;
    const struct geometry *geometry = &dispatch->geometry;
    struct slot *slots = dispatch->owned_slots;
    assert(slots == dispatch->slots || dispatch->slot_count == 0);

    uint32_t kept = 0;
    for (uint32_t i = 0; i < dispatch->slot_count; i++) {
        struct record record = record_of(slots[i]);
        bool is_sound = record.site < plan->sites.count && record.local < geometry->group_threads;
        if (is_record(slots[i]) && is_sound)
            add_record(task, log, record);
        else if (!is_cut || slots[i].label != 0)
            slots[kept++] = slots[i];
    }
    dispatch->needed_slots -= MIN(dispatch->needed_slots, dispatch->slot_count - kept);
    dispatch->slot_count = kept;
    if (is_cut)
        dispatch->blank_slots = 0;

    if (plan->has_barriers)
        set_clocks(task, log, is_cut);
    return task_running(task);
}

uint32_t descriptor_of(const struct access_log *log, const struct record *record)
{
    uint32_t descriptor = record->element;
    switch (site_of(log, record)->addressing) {
    case BY_RANGE: return ADDRESS_DESCRIPTOR;
    case IN_SHARED_MEMORY: return UNKNOWN_DESCRIPTOR;
    case BY_TEXEL: descriptor &= IMAGE_DESCRIPTOR_MASK; break;
    default: break;
    }
    return descriptor >= FIRST_BOUND_DESCRIPTOR && descriptor < log->footprint->plan->descriptors
               ? descriptor
               : UNKNOWN_DESCRIPTOR;
}

static bool locate_texel(const struct target *target, const struct record *record, struct stretch *touched)
{
    uint32_t x = record->offset % (1u << TEXEL_Y_SHIFT), y = record->offset >> TEXEL_Y_SHIFT;
    uint64_t position = (uint64_t)(record->element >> TEXEL_Z_SHIFT) << 32 | record->offset;
    *touched = (struct stretch){target->stretch.space, target->stretch.start + position, 1};
    return target->width == 0 || (x < target->width && y < target->height && position < target->stretch.size);
}

bool locate_record(const struct access_log *log, const struct record *record, struct stretch *touched)
{
    const struct planned_site *site = site_of(log, record);
    if (site->role == SITE_SYNC)
        return false;
    if (site->addressing == IN_SHARED_MEMORY) {
        *touched = (struct stretch){SHARED_SPACES | (uint64_t)record->element << 32 | record->group,
                                    record->offset, site->bytes};
        return true;
    }
    if (site->addressing == BY_RANGE) {
        if (!log->ranges || record->element >= log->ranges->list.count)
            return false;
        const struct stretch *range = &log->ranges->list.items[record->element].stretch;
        *touched = (struct stretch){range->space, range->start + record->offset, site->bytes};
        return true;
    }

    uint32_t descriptor = descriptor_of(log, record);
    const struct target *target = &log->footprint->targets[descriptor];
    if (descriptor == UNKNOWN_DESCRIPTOR)
        return false;
    if (site->addressing == BY_TEXEL)
        return locate_texel(target, record, touched);

    uint64_t unit = site->addressing == BY_TEXEL_INDEX ? MAX(target->texel_bytes, 1) : 1;
    *touched = (struct stretch){target->stretch.space, target->stretch.start + record->offset * unit,
                                site->bytes * unit};
    return target->stretch.size == 0 || record->offset * unit < target->stretch.size;
}
