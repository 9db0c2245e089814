/* A kernel logs the time at each dbg_clock. A trace holds the ticks since the same thread's mark before. */
#include "trace/format/binary/readers.h"
#include "trace/model/entry.h"

/* Some clocks have only 32 bits. One that went backwards otherwise belongs to another core. */
static uint64_t ticks_between(uint64_t earlier, uint64_t later)
{
    return later >= earlier ? later - earlier : earlier <= UINT32_MAX ? (uint32_t)(later - earlier) : 0;
}

bool subtract_clocks(struct task *task, struct trace *trace, struct dispatch *dispatch)
{
    struct slot *slots = dispatch->owned_slots;
    struct map by_thread = {0};
    LIST(uint64_t) latest = {0};
    bool ticked = false;
    for (uint32_t i = 0; i < dispatch->slot_count && task_running(task); i++) {
        struct entry entry;
        if (slot_kind(slots[i]) != KIND_CLOCK ||
            entry_decode(dispatch, dispatch->base + i, &entry) != RECORD_WHOLE ||
            entry.value.type != TYPE_U64)
            continue;
        uint64_t now = entry.value.bits[0];
        uint32_t at = MIN(map_get(&by_thread, entry.thread), (uint32_t)latest.count);
        if (at == latest.count &&
            !(LIST_PUSH(task, &latest, now) && map_put(task, &by_thread, entry.thread, at)))
            break;
        uint64_t ticks = ticks_between(latest.items[at], now);
        latest.items[at] = now;
        ticked |= now != 0;
        slots[i].value = (uint32_t)ticks;
        slots[i + entry.length - 1].group = (uint32_t)(ticks >> 32);
    }
    if (latest.count && !ticked)
        trace_add_note(task, trace, "dbg_clock always read 0: this compiler or device has no shader clock");
    map_free(&by_thread);
    free(latest.items);
    return task_running(task);
}
