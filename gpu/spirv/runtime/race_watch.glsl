/* The part of runtime.comp that finds races in shared memory. watch_shared.c adds the calls, and interface.h has the
 * layouts.
 *
 * Each running group borrows a *shadow* from the words that follow the debug buffer. It has a header, and a *cell*
 * for each piece of shared memory. A cell holds the *stamps* of the last write, of the highest and the lowest thread
 * that read it and, if the variable has atomics, of the same two among those that updated it and those that read it
 * in that way.
 *
 * A stamp says who made an access, when and where. From its top bit down, it holds:
 *
 *   barriers that order shared memory | subgroup | such subgroup barriers since the last of those | lane | site
 *
 * A *site* is here a small number for an access or a barrier in the source. In a kernel with no subgroup barriers,
 * each thread counts as a subgroup of its own. Any lane may move an element of a cooperative matrix, so in a kernel
 * that has those, the lane has one more bit, which sets their accesses apart from those of every thread.
 *
 * Each access stamps its own word of the cell, and then looks at the others. On a GPU, two threads that each store and
 * then load can both miss the other's store. So a thread that writes looks with a read-modify-write, on a word that
 * the other changes with one. Those two have an order, and the fences around them make the later see all that the
 * earlier had done. A race is therefore found whichever access comes first. */

/* A race's site is the pair of sites, and its operands are two indices and the other thread's stamp. */
note noted_race;
finding race_0, race_1, race_2;

uint shadow; /* where the group's starts, in words; 0 if it got none */
uint stamp;  /* this thread's, with 0 for the site */
uint site_mask, lane_mask, subgroup_barrier_mask, subgroup_mask; /* the fields of a stamp */
uint matrix_bit;                                                 /* of lane_mask, or 0 */
uint one_barrier;                                                /* what a barrier adds to a stamp */
bool checking; /* false with no shadow, after a divergence, and once the count of barriers has wrapped */

uint unwritten_cell; /* the first that the thread has found so since the last barrier, or 0 */
bool read_too_early; /* another thread then wrote it, so that was a race */

void start_race_watch()
{
    noted_race = NO_NOTE;
    race_0 = race_1 = race_2 = NO_FINDING;
    unwritten_cell = 0u;
    read_too_early = false;
}

/* The site word of a site, and what hazard_layout.h packs of its kind of access and a race's cause. The rewriter
 * supplies the real function. */
uvec2 site_details(const uint site)
{
    return uvec2(site);
}

uint lowest_bit(const uint mask)
{
    return mask & (0u - mask);
}

/* The bits that the numbers below `count` take. */
uint bits_for(const uint count)
{
    return uint(findMSB(count - 1u) + 1);
}

uint local_index_of(const uint other_stamp)
{
    uint identity = other_stamp & (subgroup_mask | lane_mask) & ~matrix_bit;
    uint local = identity / (site_mask + matrix_bit + 1u);
    if (subgroup_barrier_mask != 0u) {
        local = 0u;
        while (local + 1u < group_threads() && load_word(shadow + SHADOW_HEADER_WORDS + local) != identity)
            local++;
    }
    return local;
}

/* ---- A group's start ---- */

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

/* Has the group take a shadow and clear it. */
void take_shadow(const uint shadow_words)
{
    uint local = gputrace_thread.local_index;
    if (local == 0u)
        find_shadow(shadow_words, true);
    device_fence();
    group_barrier();

    shadow = find_shadow(shadow_words, false);
    checking = shadow != 0u;
    for (uint at = SHADOW_OWNER + 1u + local; checking && at < shadow_words; at += group_threads())
        store_word(shadow + at, 0u);
    group_barrier();
}

/* Gives the subgroup's first lane a number for it. Some drivers give two subgroups the same gl_SubgroupID. */
uint number_subgroup(const bool is_first_lane)
{
    uint number = 0u;
    if (checking && is_first_lane)
        number = atomicAdd(gputrace_words[shadow + SHADOW_SUBGROUPS], 1u);
    return number;
}

/* Divides the bits of a stamp between its fields. */
void start_stamps(const uint site_bits, const uint matrix_bits, const bool has_subgroup_barriers, const uint subgroup_number)
{
    uint subgroup = gputrace_thread.local_index, subgroups = group_threads();
    uint lane = 0u, lane_bits = matrix_bits, subgroup_barrier_bits = 0u;
    if (has_subgroup_barriers) {
        group_barrier();
        subgroup = subgroup_number;
        subgroups = checking ? load_word(shadow + SHADOW_SUBGROUPS) : 1u;
        lane = subgroup_lane << matrix_bits;
        lane_bits += bits_for(subgroup_size);
        subgroup_barrier_bits = SUBGROUP_BARRIER_BITS;
    }

    uint subgroup_shift = site_bits + lane_bits + subgroup_barrier_bits;
    uint barrier_shift = subgroup_shift + bits_for(subgroups);
    checking = checking && barrier_shift + MIN_BARRIER_BITS <= 32u;
    one_barrier = 1u << min(barrier_shift, 31u);
    site_mask = (1u << site_bits) - 1u;
    matrix_bit = matrix_bits << site_bits;
    lane_mask = ((1u << lane_bits) - 1u) << site_bits;
    subgroup_barrier_mask = ((1u << subgroup_barrier_bits) - 1u) << (site_bits + lane_bits);
    subgroup_mask = one_barrier - (1u << subgroup_shift);

    /* The count of barriers starts at 1, so that no stamp is 0. */
    uint identity = (subgroup << subgroup_shift) | (lane << site_bits);
    stamp = one_barrier | identity;
    if (has_subgroup_barriers && checking)
        store_word(shadow + SHADOW_HEADER_WORDS + gputrace_thread.local_index, identity);
}

/* ---- Accesses ---- */

/* Whether the stamp is another thread's, and nothing orders its access and one that this thread makes now. Once the
 * count of subgroup barriers is full, a subgroup's own accesses are taken to be ordered. */
bool is_unordered(const uint other_stamp)
{
    uint differs = other_stamp ^ stamp;
    bool is_other_lane = (differs & lane_mask) != 0u, is_same_round = (differs & subgroup_barrier_mask) == 0u;
    bool counts_rounds = (~stamp & subgroup_barrier_mask) >= lowest_bit(subgroup_barrier_mask);
    bool is_other_subgroup = (differs & subgroup_mask) != 0u, is_current = differs < one_barrier;
    bool is_apart = is_other_lane && is_same_round && counts_rounds;
    bool is_other = is_apart || is_other_subgroup;
    return is_current && is_other;
}

/* The first of two stamps that is unordered, or 0. `found` is 0 or is known to be. */
uint first_unordered(const uint found, const uint other_stamp)
{
    return mix(found, mix(0u, other_stamp, is_unordered(other_stamp)), found == 0u);
}

/* The lowest thread is stored with its number complemented, so that atomicMax() keeps it. */
uint flip_thread(const uint any_stamp)
{
    return any_stamp ^ (subgroup_mask | lane_mask);
}

/* Loads a stamp or, for a thread that writes, reads it with a read-modify-write. */
uint look_at(const uint at, const bool writes)
{
    return writes ? atomicOr(gputrace_words[at], 0u) : load_word(at);
}

uint look_at_pair(const uint pair, const bool writes, const uint found)
{
    return first_unordered(first_unordered(found, look_at(pair, writes)), flip_thread(look_at(pair + 1u, writes)));
}

/* Adds a stamp to a pair. Two current stamps from different subgroups need no third, since any writer is unordered
 * with one of them, and one that finds a lower one there cannot be the lowest. Returns what the
 * pair had for its highest thread. */
uint add_to_pair(const uint pair, const uint own_stamp)
{
    uint highest = load_word(pair);
    uint lowest = flip_thread(load_word(pair + 1u));
    bool is_outdated = ((highest ^ own_stamp) | (lowest ^ own_stamp)) >= one_barrier;
    bool is_one_subgroup = ((highest ^ lowest) & subgroup_mask) == 0u;
    if (is_outdated || is_one_subgroup) {
        highest = atomicMax(gputrace_words[pair], own_stamp);
        bool is_current = (highest ^ own_stamp) < one_barrier, is_lower = (highest & subgroup_mask) < (own_stamp & subgroup_mask);
        if (!(is_current && is_lower))
            atomicMax(gputrace_words[pair + 1u], flip_thread(own_stamp));
    }
    return highest;
}

/* Stamps a cell, and then looks in it for an access that conflicts. Returns that one's stamp or 0, and whether
 * anything had written the cell. */
uvec2 visit_cell(const uint cell, const uint site, const uint kind, const uint traits)
{
    bool has_atomics = (traits & TRAIT_HAS_ATOMICS) != 0u;
    bool is_atomic_write = kind == GPUTRACE_ACCESS_ATOMIC || kind == GPUTRACE_ACCESS_ATOMIC_STORE;
    uint last_write = 0u, last_atomic = 0u;
    if (kind == GPUTRACE_ACCESS_WRITE)
        last_write = atomicExchange(gputrace_words[cell + CELL_LAST_WRITE], stamp | site);
    else if (is_atomic_write)
        last_atomic = add_to_pair(cell + CELL_ATOMICS, stamp | site);
    else
        add_to_pair(cell + (kind == GPUTRACE_ACCESS_READ ? CELL_READERS : CELL_ATOMIC_READERS), stamp | site);
    group_fence();

    if (kind != GPUTRACE_ACCESS_WRITE)
        last_write = load_word(cell + CELL_LAST_WRITE);
    if (has_atomics && !is_atomic_write)
        last_atomic = load_word(cell + CELL_ATOMICS);

    uint other_stamp = first_unordered(0u, last_write);
    if (kind == GPUTRACE_ACCESS_WRITE || is_atomic_write)
        other_stamp = look_at_pair(cell + CELL_READERS, true, other_stamp);
    if (has_atomics && (kind == GPUTRACE_ACCESS_WRITE || kind == GPUTRACE_ACCESS_READ))
        other_stamp = look_at_pair(cell + CELL_ATOMICS, kind == GPUTRACE_ACCESS_WRITE, other_stamp);
    if ((traits & TRAIT_HAS_ATOMIC_READS) != 0u && kind == GPUTRACE_ACCESS_WRITE)
        other_stamp = look_at_pair(cell + CELL_ATOMIC_READERS, true, other_stamp);
    return uvec2(other_stamp, last_write | last_atomic);
}

/* Watches an access to the cell at a word of the shadow, and returns whether it read what nothing had written. The
 * first three parameters are constants, so most of this compiles away. */
bool watch_shared(const uint site, const uint kind, const uint traits, const bool is_wanted, const uvec2 indices,
                  const uint cell_offset)
{
    uint cell = shadow + cell_offset;
    uvec2 seen = uvec2(0u, 1u);
    if (checking && is_wanted)
        seen = visit_cell(cell, site, kind, traits);
    steps++;

    uint other_site = seen.x & site_mask;
    bool is_racing = seen.x != 0u, is_judged_here = (traits & TRAIT_RACES_ON_HOST) == 0u;
    bool is_race = is_racing && is_judged_here;
    TAKE_NOTE(noted_race, is_race, (min(site, other_site) << MAX_SITE_BITS) | max(site, other_site), uvec3(indices, seen.x));

    bool is_checked = (traits & TRAIT_CHECK_UNINITIALISED) != 0u, is_blank = seen.y == 0u;
    bool is_unwritten = is_checked && is_blank;
    unwritten_cell = mix(unwritten_cell, mix(0u, cell, is_unwritten), unwritten_cell == 0u);
    return is_unwritten;
}

void settle_races()
{
    keep(race_2, keep(race_1, keep(race_0, finding_of(noted_race))));
    noted_race = NO_NOTE;
}

/* Watches this thread's cells of a block, and returns whether any was unwritten. `indices` has the block's first two,
 * and then how many cells make one step of each, or 0. `cells` has the first cell's word, and the words in each.
 * `shape` has the block's lines, the cells in each, and the cells from one line to the next. */
bool watch_shared_block(const uint site, const uint kind, const uint traits, const bool is_wanted, const uvec4 indices,
                        const uvec2 cells, const uvec3 shape, const uint shared_by)
{
    uvec2 share = share_of_block(shared_by);
    uint own_stamp = stamp;
    stamp |= mix(matrix_bit, 0u, shared_by == SHARED_BY_NONE);
    bool any_unwritten = false;
    for (uint piece = share.x; piece < shape.x * shape.y; piece += share.y) {
        uint cell = piece / shape.y * shape.z + piece % shape.y;
        uvec2 further = mix(uvec2(cell) / max(indices.zw, 1u), uvec2(0u), equal(indices.zw, uvec2(0u)));
        bool is_unwritten = watch_shared(site, kind, traits, is_wanted, indices.xy + further, cells.x + cell * cells.y);
        any_unwritten = any_unwritten || is_unwritten;
        settle_races();
    }
    stamp = own_stamp;
    return any_unwritten;
}
