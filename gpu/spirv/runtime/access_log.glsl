/* The part of runtime.comp that records accesses to buffers and images, for the host to find races among them.
 * record_accesses.c adds the calls, and interface.h has the layout of a record.
 *
 * Records go into the log, whose order is that of their claims. An access does not hold the thread's clock. The next
 * *sync* does, which is the record of a barrier, of a fence or of the thread's end. */

uint records_limit;
bool wants_records, has_room;
uvec2 last_claim; /* its first slot of the log, and the one after its last */
uint record_clock, unsynced, subgroup_leader;

/* A kernel that hands data over needs the records of every thread, whatever --only says. */
void start_access_log(const uint leader, const bool hands_over)
{
    records_limit = gputrace_words[WATCH_AT_RECORDS_LIMIT];
    wants_records = table != 0u && (gputrace_thread.enabled || hands_over);
    has_room = load_word(GPUTRACE_AT_NEXT_SLOT) < records_limit;
    last_claim = uvec2(0u);
    record_clock = 0u;
    unsynced = 0u;
    subgroup_leader = leader;
}

/* Returns the first of so many slots, or GPUTRACE_NO_SLOT. After one failure the thread claims no more, so the
 * counter cannot wrap, and the records that there are have no holes among them. */
uint claim_records(const uint count)
{
    uint at = GPUTRACE_NO_SLOT;
    bool has_some = count != 0u;
    bool is_wanted = has_some && wants_records;
    if (is_wanted && has_room) {
        uint first = atomicAdd(gputrace_words[GPUTRACE_AT_NEXT_SLOT], count);
        last_claim = uvec2(first, first + count);
        has_room = last_claim.y <= records_limit;
        at = mix(at, first + GPUTRACE_LOG_AT(gputrace_thread.scale) / 4u, has_room);
    }
    gaps |= mix(0u, GAP_ACCESS_LOG, is_wanted && !has_room);
    return at;
}

/* Fills the slot if the access is wanted, and returns the next. `fences` are the bits that it sets in `unsynced`. */
uint record_access(const uint at, const bool is_wanted, const uint site, const uint element, const uint offset,
                   const uint fences)
{
    bool has_slot = at != GPUTRACE_NO_SLOT;
    bool stores = is_wanted && has_slot;
    if (stores)
        gputrace_slots[at] = uvec4(gputrace_thread.group_index, offset,
                                   gputrace_thread.local_index | (element << RECORD_ELEMENT_SHIFT), RECORD_LABEL | site);
    unsynced |= mix(0u, fences, stores);
    return at + uint(stores);
}

/* Records this thread's pieces of a block. `shape` has its lines, the pieces in each, and the bytes between lines. */
void record_block(const bool is_wanted, const uint site, const uint element, const uint offset, const uint fences,
                  const uint piece_bytes, const uvec3 shape, const uint shared_by)
{
    uvec2 share = share_of_block(shared_by);
    uint pieces = mix(0u, shape.x * shape.y, is_wanted);
    uint at = claim_records((pieces + share.y - 1u - share.x) / share.y);
    for (uint piece = share.x; piece < pieces && at != GPUTRACE_NO_SLOT; piece += share.y)
        at = record_access(at, true, site, element, offset + piece / shape.y * shape.z + piece % shape.y * piece_bytes, fences);
}

/* Records a barrier or a fence, if it says something about what the thread has recorded. `fences` are the bits of
 * `unsynced` that it answers for. A thread whose clock is full records no more. */
void record_sync(const uint site, const uint fences, const bool always, const uint tick)
{
    const uint SUBGROUP_TICKS = (1u << CLOCK_GROUP_SHIFT) - 1u;
    bool matters = (unsynced & fences) != 0u;
    bool is_wanted = matters || always;
    record_access(claim_records(uint(is_wanted)), is_wanted, site, subgroup_leader, record_clock, 0u);
    unsynced = mix(unsynced, unsynced & ~(fences | UNSYNCED_CLOCK), is_wanted);

    record_clock = mix(record_clock + uint(tick == TICK_SUBGROUP), (record_clock | SUBGROUP_TICKS) + 1u, tick == TICK_GROUP);
    bool can_tick = max(record_clock & SUBGROUP_TICKS, record_clock >> CLOCK_GROUP_SHIFT) < SUBGROUP_TICKS;
    has_room = has_room && can_tick;
}

/* An access with no sync after it is taken to have come before any barrier. */
void finish_access_log(const uint end_site)
{
    record_sync(end_site, mix(0u, UNSYNCED_CLOCK, record_clock != 0u), false, TICK_NONE);
}

/* The log is not cleared beforehand on every device. */
void blank_failed_claim()
{
    uint end = mix(0u, min(last_claim.y, gputrace_thread.capacity), last_claim.y > records_limit);
    for (uint slot = last_claim.x; slot < end; slot++)
        gputrace_slots[slot + GPUTRACE_LOG_AT(gputrace_thread.scale) / 4u] = uvec4(0u);
}
