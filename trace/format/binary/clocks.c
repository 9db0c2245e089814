/* Goes through a dispatch in arrival order, which is each thread's program order, and remembers each thread's
 * latest time. */
#include "trace/format/binary/clocks.h"

#include "trace/model/entry.h"

struct latest_times {
    struct map by_thread; /* indices into `times` */
    LIST(uint64_t) times;
};

/* A thread's latest time, which is `now` if it had none. Returns NULL if memory ran out. */
static uint64_t *latest_time(struct task *task, struct latest_times *latest, uint64_t thread, uint64_t now)
{
    uint32_t at = map_get(&latest->by_thread, thread);
    if (at < latest->times.count)
        return &latest->times.items[at];

    if (!LIST_PUSH(task, &latest->times, now))
        return NULL;
    if (!map_put(task, &latest->by_thread, thread, (uint32_t)latest->times.count - 1))
        return NULL;
    return LIST_LAST(&latest->times);
}

static uint64_t ticks_between(uint64_t earlier, uint64_t later)
{
    if (later >= earlier)
        return later - earlier;
    /* A clock of only 32 bits has wrapped. A longer one that goes backwards belongs to another core. */
    return earlier <= UINT32_MAX ? (uint32_t)(later - earlier) : 0;
}

static bool decode_clock(const struct dispatch *dispatch, uint32_t i, struct entry *entry)
{
    if (slot_kind(dispatch->slots[i]) != KIND_CLOCK)
        return false;
    return entry_decode(dispatch, dispatch->base + i, entry) == RECORD_WHOLE && entry->value.type == TYPE_U64;
}

bool subtract_clocks(struct task *task, struct trace *trace, struct dispatch *dispatch)
{
    struct slot *slots = dispatch->owned_slots;
    assert(slots && slots == dispatch->slots);
    struct latest_times latest = {0};
    bool all_zero_times = true;

    for (uint32_t i = 0; i < dispatch->slot_count && task_running(task); i++) {
        struct entry entry;
        if (!decode_clock(dispatch, i, &entry))
            continue;
        uint64_t now = entry.value.bits[0];
        uint64_t *previous = latest_time(task, &latest, entry.thread, now);
        if (!previous)
            break;
        if (now != 0)
            all_zero_times = false;

        /* The high word is the first of the record's last slot. */
        uint64_t ticks = ticks_between(*previous, now);
        slots[i].value = (uint32_t)ticks;
        slots[i + entry.length - 1].group = (uint32_t)(ticks >> 32);
        *previous = now;
    }

    if (latest.times.count > 0 && all_zero_times)
        trace_add_note(task, trace, "dbg_clock always read 0: this compiler or device has no shader clock");
    map_free(&latest.by_thread);
    free(latest.times.items);
    return task_running(task);
}
