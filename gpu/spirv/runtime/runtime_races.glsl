/* The race watch's part of runtime.comp. docs/races.md explains the method.
 *
 * Each running group borrows a slab of the words that follow the debug buffer: a lock, a ring of recent barriers,
 * what is known of a divergence, and a cell for each piece of shared memory. A cell holds stamps: of the last write, of the highest and the lowest
 * reader and, if the variable has atomics, of the highest and the lowest of those. From its top bit down a stamp is
 * the number of barriers passed, the subgroup, the number of subgroup barriers since, the lane and the site. In a
 * kernel with no subgroup barriers, each thread is a subgroup.
 *
 * Whichever of two accesses comes second finds the other's stamp, so it does not matter which that is. A `place` is
 * a location with a access above it: see hazard.h. */

const uint RING_AT = 1u, RING_SIZE = 16u, MAX_PROBES = 256u;
const uint EARLIEST_SPLIT = 17u, FEWEST_BARRIERS = 18u, MOST_BARRIERS = 19u, SPLIT_PLACE = 20u, SPLIT_OTHER = 21u, SPLIT_THREAD = 22u;
const uint ENDED = 23u, LEFT = 24u;
const uint LAST_WRITE = 0u, READERS = 1u, ATOMICS = 3u;
const uint ACCESS_READ = 0u, ACCESS_WRITE = 1u, ACCESS_ATOMIC = 2u, ACCESS_END = 4u, OTHER_ACCESS_SHIFT = 20u;
const uint CHECKS_UNWRITTEN = 1u, HAS_ATOMICS = 2u;

/* Like a NaN's origin, it is kept by its thread and logged as that ends. */
struct fault {
    uint key, tag, place, index, detail, step, count;
};

const fault NO_FAULT = fault(0u, 0u, 0u, 0u, 0u, 0u, 0u);

fault race_0, race_1, race_2, divergence, unwritten, maybe_unwritten, stray_0, stray_1;
uint slab, stamp, accesses;
uint site_mask, lane_mask, sub_barrier_mask, subgroup_mask, one_barrier;
bool checking;

uint peek(const uint at)
{
    return atomicLoad(gputrace_words[at], gl_ScopeDevice, 0, 0);
}

/* Atomics on two words have no order without it. */
void fence()
{
    memoryBarrier(gl_ScopeWorkgroup, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);
}

/* Between one group's use of a slab and the next's. */
void wide_fence()
{
    memoryBarrier(gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);
}

uint group_threads()
{
    return runtime_size.x * runtime_size.y * runtime_size.z;
}

/* Returns whether it was kept or counted. */
bool keep(inout fault kept, const bool wanted, const fault found)
{
    if (wanted && kept.count == 0u)
        kept = found;
    bool is_same = wanted && kept.key == found.key;
    kept.count += uint(is_same);
    return is_same;
}

uint lowest_bit(const uint mask)
{
    return mask & (0u - mask);
}

uint local_index_in(const uint other)
{
    uint lanes = lane_mask / (site_mask + 1u) + 1u;
    return (other & subgroup_mask) / max(lowest_bit(subgroup_mask), 1u) * lanes + (other & lane_mask) / (site_mask + 1u);
}

/* ---- A group's start and end ---- */

void whole_group_waits()
{
    controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);
}

/* Returns 0 if all that it tries are in use. */
uint find_slab(const uint slab_words, const bool claims)
{
    uint slabs = gputrace_words[GPUTRACE_AT_SHADOW_WORDS] / slab_words, owner = gputrace_thread.group_index + 1u, found = 0u;
    for (uint probe = 0u; probe < min(slabs, MAX_PROBES) && found == 0u; probe++) {
        uint at = gputrace_words[GPUTRACE_AT_SIZE] / 4u + (owner + probe) % slabs * slab_words;
        if (claims)
            atomicCompSwap(gputrace_words[at], 0u, owner);
        found = peek(at) == owner ? at : 0u;
    }
    return found;
}

void start_faults()
{
    race_0 = race_1 = race_2 = divergence = unwritten = maybe_unwritten = stray_0 = stray_1 = NO_FAULT;
    accesses = 0u;
}

void start_races(const uint slab_words, const uint site_bits, const uint thread_bits, const uint sub_barrier_bits, const uint subgroup_size)
{
    uint local = gputrace_thread.local_index, lane_bits = min(uint(findMSB(subgroup_size)), thread_bits);
    uint subgroup_shift = site_bits + lane_bits + sub_barrier_bits;
    one_barrier = 1u << (site_bits + thread_bits + sub_barrier_bits);
    site_mask = (1u << site_bits) - 1u;
    lane_mask = ((1u << lane_bits) - 1u) << site_bits;
    sub_barrier_mask = ((1u << sub_barrier_bits) - 1u) << (site_bits + lane_bits);
    subgroup_mask = one_barrier - (1u << subgroup_shift);
    stamp = one_barrier | local >> lane_bits << subgroup_shift | (local << site_bits & lane_mask);

    if (local == 0u)
        find_slab(slab_words, true);
    wide_fence();
    whole_group_waits();
    slab = find_slab(slab_words, false);
    checking = slab != 0u;
    for (uint at = RING_AT + local; checking && at < slab_words; at += group_threads())
        gputrace_words[slab + at] = 0u;
    whole_group_waits();
}

/* ---- Accesses ---- */

/* Whether nothing orders another thread's access and this one's. */
bool is_unordered(const uint other)
{
    uint differs = other ^ stamp;
    bool within_subgroup = (differs & lane_mask) != 0u && (differs & sub_barrier_mask) == 0u && (~stamp & sub_barrier_mask) != 0u;
    return differs < one_barrier && ((differs & subgroup_mask) != 0u || within_subgroup);
}

/* The lowest thread is kept as the highest of its complement. */
uint flipped(const uint other)
{
    return other ^ (subgroup_mask | lane_mask);
}

uint rival_among(const uint at, const uint rival)
{
    uint highest = peek(at), lowest = flipped(peek(at + 1u));
    return rival != 0u ? rival : is_unordered(highest) ? highest : is_unordered(lowest) ? lowest : 0u;
}

/* Two from different subgroups are enough: any writer is unordered with one of them. */
void join(const uint at, const uint mine)
{
    uint highest = peek(at), lowest = flipped(peek(at + 1u));
    if (((highest ^ mine) | (lowest ^ mine)) >= one_barrier || ((highest ^ lowest) & subgroup_mask) == 0u) {
        atomicMax(gputrace_words[at], mine);
        atomicMax(gputrace_words[at + 1u], flipped(mine));
    }
}

/* All but `in_range`, `index` and `cell` are constants, so most of it compiles away. */
void watch_shared(const uint tag, const uint place, const uint site, const uint traits, const uint in_range, const uint index, const uint cell)
{
    uint access = place >> OTHER_ACCESS_SHIFT, at = slab + cell, mine = stamp | site;
    accesses++;
    if (!checking || in_range == 0u)
        return;
    uint atomics = (traits & HAS_ATOMICS) != 0u ? peek(at + ATOMICS) : 0u, written;
    if (access == ACCESS_WRITE) {
        written = atomicExchange(gputrace_words[at + LAST_WRITE], mine);
        fence();
    } else {
        join(at + (access == ACCESS_READ ? READERS : ATOMICS), mine);
        fence();
        written = peek(at + LAST_WRITE);
    }
    uint rival = is_unordered(written) ? written : 0u;
    if (access != ACCESS_READ)
        rival = rival_among(at + READERS, rival);
    if (access != ACCESS_ATOMIC && (traits & HAS_ATOMICS) != 0u)
        rival = rival_among(at + ATOMICS, rival);

    uint theirs = rival & site_mask;
    fault race = fault(min(site, theirs) << 16u | max(site, theirs), tag, place, index, rival, accesses, 0u);
    bool unplaced = rival != 0u;
    unplaced = !keep(race_0, unplaced, race) && unplaced;
    unplaced = !keep(race_1, unplaced, race) && unplaced;
    keep(race_2, unplaced, race);
    if (access != ACCESS_WRITE && (traits & CHECKS_UNWRITTEN) != 0u)
        keep(maybe_unwritten, (written | atomics) == 0u, fault(site, tag, place, index, at, accesses, 0u));
}

/* Returns 1 if it is in range. */
uint watch_index(const uint tag, const uint place, const uint index, const uint size)
{
    fault stray = fault(place ^ tag << 8u, tag, place, index, size, accesses, 0u);
    bool unplaced = index >= size;
    unplaced = !keep(stray_0, unplaced, stray) && unplaced;
    keep(stray_1, unplaced, stray);
    return uint(index < size);
}

/* ---- Barriers. A thread's end counts as one. ---- */

/* Every thread's nth barrier must be the same one. */
void before_barrier(const uint tag, const uint place, const uint site)
{
    if (!checking)
        return;
    uint other = atomicMax(gputrace_words[slab + RING_AT + stamp / one_barrier % RING_SIZE], stamp | site);
    bool diverged = other / one_barrier > stamp / one_barrier || ((other ^ stamp) < one_barrier && (other & site_mask) != site);
    keep(divergence, diverged, fault(site << 16u | (other & site_mask), tag, place, ~(stamp / one_barrier), other, accesses, 0u));
    if (diverged)
        atomicMax(gputrace_words[slab + EARLIEST_SPLIT], divergence.index);
    checking = !diverged;
    fence(); /* the kernel's barrier orders only shared memory */
}

/* A read that came too early is a race, and is told as that alone. */
void after_barrier()
{
    fence();
    if (maybe_unwritten.count != 0u && !is_unordered(peek(maybe_unwritten.detail + LAST_WRITE))) {
        unwritten.count += unwritten.key == maybe_unwritten.key && unwritten.count != 0u ? maybe_unwritten.count : 0u;
        if (unwritten.count == 0u)
            unwritten = maybe_unwritten;
    }
    maybe_unwritten.count = 0u;
    stamp = (stamp & ~sub_barrier_mask) + one_barrier;
    checking = checking && stamp >= one_barrier;
}

void after_subgroup_barrier()
{
    fence();
    stamp += (~stamp & sub_barrier_mask) != 0u ? lowest_bit(sub_barrier_mask) : 0u;
}

/* ---- Logging ---- */

/* Unless it is a stray, its index is a subscript: see add_subscript() in watch_races.c. */
void log_fault(const fault kept, const uint kind, const uint local, const uint other_local, const uint other_place, const bool has_index)
{
    uint rank = kept.index >> 30u, first = kept.index & (rank == 2u ? 0x7FFFu : 0x3FFFFFFFu), rest = rank | (rank == 2u ? kept.index >> 15u & 0x7FFFu : 0u) << 2u;
    bool is_stray = kind == GPUTRACE_KIND_BOUNDS;
    gputrace_site site = gputrace_call(gputrace_site_at(kept.tag, kept.place & GPUTRACE_LOCATION_MASK, runtime_size), kept.count != 0u);
    site.local_index = local;
    gputrace_record(site, kind, gputrace_narrow(has_index ? GPUTRACE_TYPE_I32 : GPUTRACE_TYPE_NONE, 1u, uvec4(is_stray ? kept.index : first)), 2u,
                    gputrace_more(GPUTRACE_ROLE_STEP, kept.step + 1u, kept.count - 1u, 0u),
                    gputrace_more(GPUTRACE_ROLE_OPERANDS, other_local, other_place | kept.place >> OTHER_ACCESS_SHIFT << 24u, is_stray ? kept.detail : rest));
}

fault nth_race(const uint n)
{
    return n == 0u ? race_0 : n == 1u ? race_1 : n == 2u ? race_2 : divergence;
}

/* The kernel has the table from sites to places. */
uint rival_site(const uint n)
{
    return nth_race(n).detail & site_mask;
}

/* A pair goes under its write, or its earlier line, whichever thread came upon it. */
void log_race(const uint n, const uint rival_place)
{
    fault race = nth_race(n);
    uint own_place = race.place, own = gputrace_thread.local_index, rival = local_index_in(race.detail);
    uint own_deed = own_place >> OTHER_ACCESS_SHIFT, rival_deed = rival_place >> OTHER_ACCESS_SHIFT;
    bool swaps = own_deed == rival_deed ? rival_place < own_place : rival_deed == ACCESS_WRITE || own_deed == ACCESS_READ;
    race.place = swaps ? rival_place : own_place;
    log_fault(race, GPUTRACE_KIND_RACE, swaps ? rival : own, swaps ? own : rival, swaps ? own_place : rival_place, true);
}

void finish_races(const uint barrier_tag, const uint unchecked_tag, const uint end_site)
{
    before_barrier(barrier_tag, ACCESS_END << OTHER_ACCESS_SHIFT, end_site);
    if (slab != 0u) {
        atomicMax(gputrace_words[slab + FEWEST_BARRIERS], ~(stamp / one_barrier));
        atomicMax(gputrace_words[slab + MOST_BARRIERS], stamp / one_barrier);
        fence();
        atomicAdd(gputrace_words[slab + ENDED], 1u);
    }
    /* Threads that ended early answer the others' barriers. They may then leave this loop a barrier apart. */
    do
        whole_group_waits();
    while (slab != 0u && peek(slab + ENDED) < group_threads());
    bool unchecked = slab == 0u || (!checking && divergence.count == 0u);
    after_barrier();
    log_fault(unwritten, GPUTRACE_KIND_UNWRITTEN, gputrace_thread.local_index, 0u, 0u, true);
    gputrace_log(gputrace_site_at(unchecked_tag, 0u, runtime_size), unchecked && gputrace_thread.local_index == 0u, GPUTRACE_KIND_ASSERT, gputrace_no_value());
}

/* Only some threads come upon a divergence. One of those tells the group, so that it is logged by all that passed more
 * barriers than others did. Then the slab is given back. */
void finish_barriers(const uint barrier_tag, const uint rival_place)
{
    uint own = gputrace_thread.local_index, fewest = ~peek(slab + FEWEST_BARRIERS);
    bool counts_differ = peek(slab + MOST_BARRIERS) != fewest, is_ahead = stamp / one_barrier - 1u > fewest;
    bool swaps = divergence.place >> OTHER_ACCESS_SHIFT == ACCESS_END || (counts_differ && !is_ahead && rival_place >> OTHER_ACCESS_SHIFT != ACCESS_END);
    if (divergence.count != 0u && divergence.index == peek(slab + EARLIEST_SPLIT) &&
        atomicCompSwap(gputrace_words[slab + SPLIT_PLACE], 0u, swaps ? rival_place : divergence.place) == 0u) {
        gputrace_words[slab + SPLIT_OTHER] = swaps ? divergence.place : rival_place;
        gputrace_words[slab + SPLIT_THREAD] = swaps ? own : local_index_in(divergence.detail);
    }
    whole_group_waits();
    whole_group_waits();
    uint place = slab != 0u ? peek(slab + SPLIT_PLACE) : 0u, other_place = peek(slab + SPLIT_OTHER), other = peek(slab + SPLIT_THREAD);
    bool reached = place != 0u && (counts_differ ? is_ahead : divergence.count != 0u && divergence.place == place);
    wide_fence();
    if (slab != 0u && atomicAdd(gputrace_words[slab + LEFT], 1u) == group_threads() - 1u) {
        wide_fence();
        atomicExchange(gputrace_words[slab], 0u);
    }
    log_fault(fault(0u, barrier_tag, place, 0u, 0u, accesses, uint(reached)), GPUTRACE_KIND_RACE, own, other, other_place, false);
}

void finish_faults()
{
    log_fault(stray_0, GPUTRACE_KIND_BOUNDS, gputrace_thread.local_index, 0u, 0u, true);
    log_fault(stray_1, GPUTRACE_KIND_BOUNDS, gputrace_thread.local_index, 0u, 0u, true);
}
