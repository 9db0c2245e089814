/* The race watch's part of runtime.comp. watch_races.c adds the calls, and interface.h has the layouts.
 *
 * Each running group borrows a *shadow* from the words that follow the debug buffer. It has a header, and a *cell*
 * for each piece of shared memory. A cell holds the *stamps* of the last write, of the highest and the lowest thread
 * that read it and, if the variable has atomics, of the highest and the lowest thread that did one of those.
 *
 * A stamp says who made an access, when and where. From its top bit down, it holds:
 *
 *   barriers passed | subgroup | subgroup barriers passed since the last barrier | lane | site
 *
 * A *site* is a small number for an access or a barrier in the source. In a kernel with no subgroup barriers, each
 * thread counts as a subgroup of its own.
 *
 * Whichever of two accesses comes second finds the other's stamp, so a race is found in either order. */

/* Something that a thread has found. It keeps it in a variable, and logs it as it ends. */
struct finding {
    uint key; /* findings with the same key are repeats */
    uint tag, access_word;
    uint index;  /* a subscript; a bad index; or the complement of a divergent barrier's number */
    uint detail; /* the other thread's stamp; the array's size; or the address of an uninitialised cell */
    uint step;   /* how many shared accesses the thread had made by then */
    uint count;  /* 0 if nothing is kept */
};

const finding NO_FINDING = finding(0u, 0u, 0u, 0u, 0u, 0u, 0u);

/* They are no arrays, which a driver might keep in memory. There are RACES_KEPT races. */
finding race_0, race_1, race_2, divergence, uninitialised, maybe_uninitialised, bad_index_0, bad_index_1;

uint shadow; /* where the group's starts, in words; 0 if it got none */
uint stamp;  /* this thread's, with 0 for the site */
uint accesses;
uint site_mask, lane_mask, subgroup_barrier_mask, subgroup_mask; /* the fields of a stamp */
uint one_barrier;                                                /* what a barrier adds to a stamp */
bool checking; /* false with no shadow, after a divergence, and once the count of barriers has wrapped */

uint load_word(const uint at)
{
    return atomicLoad(gputrace_words[at], gl_ScopeDevice, 0, 0);
}

/* Without it, atomics on two different words have no order. */
void group_fence()
{
    memoryBarrier(gl_ScopeWorkgroup, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);
}

/* It goes between one group's use of a shadow and the next one's. */
void device_fence()
{
    memoryBarrier(gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);
}

uint group_threads()
{
    return runtime_size.x * runtime_size.y * runtime_size.z;
}

/* If `wanted`, keeps a finding in an empty variable, or counts it there as a repeat. Returns whether it did either. */
bool keep_finding(inout finding kept, const bool wanted, const finding found)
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

uint local_index_of(const uint other_stamp)
{
    uint lanes = lane_mask / (site_mask + 1u) + 1u;
    uint subgroup = (other_stamp & subgroup_mask) / max(lowest_bit(subgroup_mask), 1u);
    return subgroup * lanes + (other_stamp & lane_mask) / (site_mask + 1u);
}

/* ---- A group's start ---- */

void group_barrier()
{
    controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);
}

/* Finds the shadow that this group owns and, if `claims`, takes a free one. Returns 0 if there is none. */
uint find_shadow(const uint shadow_words, const bool claims)
{
    const uint MAX_PROBES = 256u;
    uint shadows = gputrace_words[GPUTRACE_AT_SHADOW_WORDS] / shadow_words;
    uint owner = gputrace_thread.group_index + 1u;
    uint found = 0u;
    for (uint probe = 0u; probe < min(shadows, MAX_PROBES) && found == 0u; probe++) {
        uint at = gputrace_words[GPUTRACE_AT_SIZE] / 4u + (owner + probe) % shadows * shadow_words;
        if (claims)
            atomicCompSwap(gputrace_words[at + SHADOW_OWNER], 0u, owner);
        found = load_word(at + SHADOW_OWNER) == owner ? at : 0u;
    }
    return found;
}

void start_findings()
{
    race_0 = race_1 = race_2 = NO_FINDING;
    divergence = uninitialised = maybe_uninitialised = NO_FINDING;
    bad_index_0 = bad_index_1 = NO_FINDING;
    accesses = 0u;
}

/* Lays out the stamp, and has the group take a shadow and clear it. */
void start_races(const uint shadow_words, const uint site_bits, const uint thread_bits,
                 const uint subgroup_barrier_bits, const uint subgroup_size)
{
    uint local = gputrace_thread.local_index;
    uint lane_bits = min(uint(findMSB(subgroup_size)), thread_bits);
    uint subgroup_shift = site_bits + lane_bits + subgroup_barrier_bits;
    one_barrier = 1u << (site_bits + thread_bits + subgroup_barrier_bits);
    site_mask = (1u << site_bits) - 1u;
    lane_mask = ((1u << lane_bits) - 1u) << site_bits;
    subgroup_barrier_mask = ((1u << subgroup_barrier_bits) - 1u) << (site_bits + lane_bits);
    subgroup_mask = one_barrier - (1u << subgroup_shift);

    /* The count of barriers starts at 1, so that no stamp is 0. */
    stamp = one_barrier | ((local >> lane_bits) << subgroup_shift) | ((local << site_bits) & lane_mask);

    if (local == 0u)
        find_shadow(shadow_words, true);
    device_fence();
    group_barrier();

    shadow = find_shadow(shadow_words, false);
    checking = shadow != 0u;
    for (uint at = SHADOW_OWNER + 1u + local; checking && at < shadow_words; at += group_threads())
        gputrace_words[shadow + at] = 0u;
    group_barrier();
}

/* ---- Accesses ---- */

/* Whether the stamp is another thread's, and nothing orders its access and one that this thread makes now. Once the
 * count of subgroup barriers is full, a subgroup's own accesses are taken to be ordered. */
bool is_unordered(const uint other_stamp)
{
    uint differs = other_stamp ^ stamp;
    bool unordered_in_subgroup = (differs & lane_mask) != 0u && (differs & subgroup_barrier_mask) == 0u &&
                                 (~stamp & subgroup_barrier_mask) != 0u;
    return differs < one_barrier && ((differs & subgroup_mask) != 0u || unordered_in_subgroup);
}

/* The lowest thread is stored with its number complemented, so that atomicMax() keeps it. */
uint flip_thread(const uint any_stamp)
{
    return any_stamp ^ (subgroup_mask | lane_mask);
}

/* Returns `found` unless that is 0, and else one of the pair of stamps at `pair` that is unordered, or 0. */
uint find_unordered(const uint pair, const uint found)
{
    uint highest = load_word(pair);
    uint lowest = flip_thread(load_word(pair + 1u));
    uint other_stamp = found;
    if (found == 0u) {
        if (is_unordered(highest))
            other_stamp = highest;
        else if (is_unordered(lowest))
            other_stamp = lowest;
    }
    return other_stamp;
}

/* Adds a stamp to a pair. Two current stamps from different subgroups need no third, since any writer is unordered
 * with one of them. */
void add_to_pair(const uint pair, const uint own_stamp)
{
    uint highest = load_word(pair);
    uint lowest = flip_thread(load_word(pair + 1u));
    bool is_outdated = ((highest ^ own_stamp) | (lowest ^ own_stamp)) >= one_barrier;
    if (is_outdated || ((highest ^ lowest) & subgroup_mask) == 0u) {
        atomicMax(gputrace_words[pair], own_stamp);
        atomicMax(gputrace_words[pair + 1u], flip_thread(own_stamp));
    }
}

/* Stamps a cell, and then looks in it for a conflicting access. All but `in_range`, `subscript` and `cell_offset` are
 * constants, so most of this compiles away. */
void watch_shared(const uint tag, const uint access_word, const uint site, const uint traits, const uint in_range,
                  const uint subscript, const uint cell_offset)
{
    uint access_kind = access_word >> ACCESS_WORD_SHIFT;
    uint cell = shadow + cell_offset;
    uint own_stamp = stamp | site;
    accesses++;
    if (!checking || in_range == 0u)
        return;

    uint earlier_atomic = (traits & TRAIT_HAS_ATOMICS) != 0u ? load_word(cell + CELL_ATOMICS) : 0u;
    uint earlier_write;
    if (access_kind == GPUTRACE_ACCESS_WRITE) {
        earlier_write = atomicExchange(gputrace_words[cell + CELL_LAST_WRITE], own_stamp);
        group_fence();
    } else {
        add_to_pair(cell + (access_kind == GPUTRACE_ACCESS_READ ? CELL_READERS : CELL_ATOMICS), own_stamp);
        group_fence();
        earlier_write = load_word(cell + CELL_LAST_WRITE);
    }

    uint other_stamp = is_unordered(earlier_write) ? earlier_write : 0u;
    if (access_kind != GPUTRACE_ACCESS_READ)
        other_stamp = find_unordered(cell + CELL_READERS, other_stamp);
    if (access_kind != GPUTRACE_ACCESS_ATOMIC && (traits & TRAIT_HAS_ATOMICS) != 0u)
        other_stamp = find_unordered(cell + CELL_ATOMICS, other_stamp);

    /* A race goes into the first variable that is empty or has the same pair of sites. */
    uint their_site = other_stamp & site_mask;
    uint key = (min(site, their_site) << MAX_SITE_BITS) | max(site, their_site);
    finding race = finding(key, tag, access_word, subscript, other_stamp, accesses, 0u);
    bool pending = other_stamp != 0u;
    pending = !keep_finding(race_0, pending, race) && pending;
    pending = !keep_finding(race_1, pending, race) && pending;
    keep_finding(race_2, pending, race);

    if (access_kind != GPUTRACE_ACCESS_WRITE && (traits & TRAIT_CHECK_UNINITIALISED) != 0u) {
        bool is_unwritten = (earlier_write | earlier_atomic) == 0u;
        keep_finding(maybe_uninitialised, is_unwritten, finding(site, tag, access_word, subscript, cell, accesses, 0u));
    }
}

/* Returns 1 if the index is in range, and else 0. */
uint watch_index(const uint tag, const uint access_word, const uint index, const uint size)
{
    finding bad_index = finding(access_word ^ (tag << 8u), tag, access_word, index, size, accesses, 0u);
    bool pending = index >= size;
    pending = !keep_finding(bad_index_0, pending, bad_index) && pending;
    keep_finding(bad_index_1, pending, bad_index);
    return uint(index < size);
}

/* ---- Barriers. The end of a thread counts as one. ---- */

/* Every thread's nth barrier must be the same site. The threads have diverged if another is at a different one, or
 * has gone on to a later one. */
void before_barrier(const uint tag, const uint access_word, const uint site)
{
    if (!checking)
        return;
    uint barrier_number = stamp / one_barrier;
    uint other_stamp = atomicMax(gputrace_words[shadow + SHADOW_RING + barrier_number % SHADOW_RING_SIZE], stamp | site);
    bool other_is_ahead = other_stamp / one_barrier > barrier_number;
    bool diverged = other_is_ahead || ((other_stamp ^ stamp) < one_barrier && (other_stamp & site_mask) != site);

    uint key = (site << MAX_SITE_BITS) | (other_stamp & site_mask);
    keep_finding(divergence, diverged, finding(key, tag, access_word, ~barrier_number, other_stamp, accesses, 0u));
    if (diverged)
        atomicMax(gputrace_words[shadow + SHADOW_FIRST_DIVERGENCE], divergence.index);
    checking = !diverged;
    group_fence(); /* the kernel's own barrier orders only shared memory */
}

/* A read of an unwritten cell is settled here. If another thread has written the cell since, the read came too early:
 * that is a race, and is reported only as one. */
void after_barrier()
{
    group_fence();
    if (maybe_uninitialised.count != 0u && !is_unordered(load_word(maybe_uninitialised.detail + CELL_LAST_WRITE))) {
        if (uninitialised.count == 0u)
            uninitialised = maybe_uninitialised;
        else if (uninitialised.key == maybe_uninitialised.key)
            uninitialised.count += maybe_uninitialised.count;
    }
    maybe_uninitialised.count = 0u;

    stamp = (stamp & ~subgroup_barrier_mask) + one_barrier;
    checking = checking && stamp >= one_barrier;
}

/* The count stops when its field is full. */
void after_subgroup_barrier()
{
    group_fence();
    stamp += (~stamp & subgroup_barrier_mask) != 0u ? lowest_bit(subgroup_barrier_mask) : 0u;
}

/* ---- A thread's end ---- */

/* Logs a finding, if there is one, for the thread with the index `local`. trace/model/hazard.h reads the entry. */
void log_finding(const finding kept, const uint kind, const uint local, const uint other_local,
                 const uint other_access_word, const bool has_index)
{
    const uint ONE_INDEX_MASK = (1u << SUBSCRIPT_RANK_SHIFT) - 1u;
    const uint EACH_INDEX_MASK = (1u << SUBSCRIPT_INDEX_BITS) - 1u;
    uint rank = kept.index >> SUBSCRIPT_RANK_SHIFT;
    uint first_index = kept.index & (rank == 2u ? EACH_INDEX_MASK : ONE_INDEX_MASK);
    uint second_index = rank == 2u ? (kept.index >> SUBSCRIPT_INDEX_BITS) & EACH_INDEX_MASK : 0u;

    bool is_bad_index = kind == GPUTRACE_KIND_BOUNDS; /* whose index is no subscript */
    uint index = is_bad_index ? kept.index : first_index;
    uint detail = is_bad_index ? kept.detail : rank | (second_index << GPUTRACE_SECOND_INDEX_SHIFT);
    uint own_kind = kept.access_word >> ACCESS_WORD_SHIFT;
    uint both_accesses = other_access_word | (own_kind << GPUTRACE_OWN_ACCESS_SHIFT);

    gputrace_site site = gputrace_site_at(kept.tag, kept.access_word & GPUTRACE_LOCATION_MASK, runtime_size);
    site = gputrace_call(site, kept.count != 0u);
    site.local_index = local;
    gputrace_record(site, kind, gputrace_narrow(has_index ? GPUTRACE_TYPE_I32 : GPUTRACE_TYPE_NONE, 1u, uvec4(index)), 2u,
                    gputrace_more(GPUTRACE_ROLE_STEP, kept.step + 1u, kept.count - 1u, 0u),
                    gputrace_more(GPUTRACE_ROLE_OPERANDS, other_local, both_accesses, detail));
}

/* One of the races or, after those, the divergence. `n` is always a constant. */
finding nth_finding(const uint n)
{
    finding chosen = divergence;
    if (n == 0u)
        chosen = race_0;
    else if (n == 1u)
        chosen = race_1;
    else if (n == 2u)
        chosen = race_2;
    return chosen;
}

/* The other thread's site in a finding. The caller has the table that turns it into an access word. */
uint other_site(const uint n)
{
    return nth_finding(n).detail & site_mask;
}

/* Whichever thread came upon a race, it is logged for the one that wrote, or else for the one on the earlier line. */
void log_race(const uint n, const uint other_word)
{
    finding race = nth_finding(n);
    uint own_word = race.access_word;
    uint own_thread = gputrace_thread.local_index;
    uint other_thread = local_index_of(race.detail);
    uint own_kind = own_word >> ACCESS_WORD_SHIFT;
    uint other_kind = other_word >> ACCESS_WORD_SHIFT;

    bool other_leads = other_kind == GPUTRACE_ACCESS_WRITE || own_kind == GPUTRACE_ACCESS_READ;
    if (own_kind == other_kind)
        other_leads = other_word < own_word;

    race.access_word = other_leads ? other_word : own_word;
    uint leading_thread = other_leads ? other_thread : own_thread;
    uint second_thread = other_leads ? own_thread : other_thread;
    uint second_word = other_leads ? own_word : other_word;
    log_finding(race, GPUTRACE_KIND_RACE, leading_thread, second_thread, second_word, true);
}

/* Waits until the whole group has returned from the kernel's own code. Then logs an uninitialised read, and fails an
 * assertion if the group could not be checked. */
void finish_races(const uint barrier_tag, const uint unchecked_tag, const uint end_site)
{
    before_barrier(barrier_tag, GPUTRACE_ACCESS_END << ACCESS_WORD_SHIFT, end_site);
    if (shadow != 0u) {
        atomicMax(gputrace_words[shadow + SHADOW_FEWEST_BARRIERS], ~(stamp / one_barrier));
        atomicMax(gputrace_words[shadow + SHADOW_MOST_BARRIERS], stamp / one_barrier);
        group_fence();
        atomicAdd(gputrace_words[shadow + SHADOW_THREADS_ENDED], 1u);
    }

    /* Threads that ended early answer the barriers of the others. They may then leave this loop a barrier apart. */
    do
        group_barrier();
    while (shadow != 0u && load_word(shadow + SHADOW_THREADS_ENDED) < group_threads());

    bool unchecked = shadow == 0u || (!checking && divergence.count == 0u);
    after_barrier();
    log_finding(uninitialised, GPUTRACE_KIND_UNWRITTEN, gputrace_thread.local_index, 0u, 0u, true);
    gputrace_log(gputrace_site_at(unchecked_tag, 0u, runtime_size), unchecked && gputrace_thread.local_index == 0u,
                 GPUTRACE_KIND_ASSERT, gputrace_no_value());
}

/* Only some threads come upon a divergence. One of those that found the earliest describes it in the shadow, with
 * the barrier that not all reached first. `is_behind` says that others passed more barriers than this thread. */
void publish_divergence(const uint other_word, const bool is_behind)
{
    bool own_is_end = (divergence.access_word >> ACCESS_WORD_SHIFT) == GPUTRACE_ACCESS_END;
    bool other_is_end = (other_word >> ACCESS_WORD_SHIFT) == GPUTRACE_ACCESS_END;
    bool other_leads = own_is_end || (is_behind && !other_is_end);
    if (divergence.count != 0u && divergence.index == load_word(shadow + SHADOW_FIRST_DIVERGENCE)) {
        uint leading_word = other_leads ? other_word : divergence.access_word;
        bool is_first = atomicCompSwap(gputrace_words[shadow + SHADOW_DIVERGED_ACCESS], 0u, leading_word) == 0u;
        if (is_first) {
            gputrace_words[shadow + SHADOW_OTHER_ACCESS] = other_leads ? divergence.access_word : other_word;
            gputrace_words[shadow + SHADOW_OTHER_THREAD] =
                other_leads ? gputrace_thread.local_index : local_index_of(divergence.detail);
        }
    }
}

/* The last thread to be done with the shadow frees it. */
void release_shadow()
{
    device_fence();
    if (shadow != 0u && atomicAdd(gputrace_words[shadow + SHADOW_THREADS_DONE], 1u) == group_threads() - 1u) {
        device_fence();
        atomicExchange(gputrace_words[shadow + SHADOW_OWNER], 0u);
    }
}

/* A divergence is logged by every thread that passed more barriers than some other did or, if all passed as many, by
 * those that found it at the barrier in question. */
void finish_barriers(const uint barrier_tag, const uint other_word)
{
    uint fewest = ~load_word(shadow + SHADOW_FEWEST_BARRIERS);
    bool counts_differ = load_word(shadow + SHADOW_MOST_BARRIERS) != fewest;
    bool is_ahead = stamp / one_barrier - 1u > fewest;
    publish_divergence(other_word, counts_differ && !is_ahead);

    /* It takes two, since the threads may be a barrier apart. */
    group_barrier();
    group_barrier();

    uint diverged_word = shadow != 0u ? load_word(shadow + SHADOW_DIVERGED_ACCESS) : 0u;
    uint second_word = load_word(shadow + SHADOW_OTHER_ACCESS);
    uint second_thread = load_word(shadow + SHADOW_OTHER_THREAD);
    bool found_it_there = divergence.count != 0u && divergence.access_word == diverged_word;
    bool reached = diverged_word != 0u && (counts_differ ? is_ahead : found_it_there);
    release_shadow();

    finding reached_barrier = finding(0u, barrier_tag, diverged_word, 0u, 0u, accesses, uint(reached));
    log_finding(reached_barrier, GPUTRACE_KIND_RACE, gputrace_thread.local_index, second_thread, second_word, false);
}

void finish_bounds()
{
    log_finding(bad_index_0, GPUTRACE_KIND_BOUNDS, gputrace_thread.local_index, 0u, 0u, true);
    log_finding(bad_index_1, GPUTRACE_KIND_BOUNDS, gputrace_thread.local_index, 0u, 0u, true);
}
