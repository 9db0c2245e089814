/* The part of runtime.comp that follows a group's barriers for race_watch.glsl, and finds those that only some of its
 * threads reach. The end of a thread counts as a barrier. */

uint barriers; /* how many the thread has passed, of any kind, plus one */

/* While the kernel runs, its site is the thread's own plus one, and its operands are the complement of the barrier's
 * number, nothing, and the other thread's stamp. finish_barriers() makes it like a race. */
finding divergence;
finding unfollowed; /* its count is 1 in the first thread of a group that could not be checked */

void start_barrier_watch()
{
    barriers = 1u;
    divergence = unfollowed = NO_FINDING;
}

uint barrier_stamp(const uint site)
{
    return barriers * one_barrier | (stamp & (subgroup_mask | lane_mask)) | site;
}

/* Every thread's nth barrier must be the same site. The threads have diverged if another is at a different one, or
 * has gone on to a later one. */
void before_barrier(const uint site)
{
    if (checking) {
        uint other_stamp = atomicMax(gputrace_words[shadow + SHADOW_RING + barriers % SHADOW_RING_SIZE], barrier_stamp(site));
        uint other_barriers = other_stamp / one_barrier;
        bool is_elsewhere = other_barriers == barriers && (other_stamp & site_mask) != site;
        if (other_barriers > barriers || is_elsewhere) {
            divergence = finding(site + 1u, 1u, steps, uvec3(~barriers, 0u, other_stamp));
            atomicMax(gputrace_words[shadow + SHADOW_FIRST_DIVERGENCE], ~barriers);
            checking = false;
        }
    }
    group_fence(); /* the kernel's own barrier need not order the shadow */
}

/* If another thread has written a cell that this one found unwritten, the read came too early. That is a race, and is
 * reported only as one. */
void after_barrier(const bool orders_shared_memory)
{
    group_fence();
    barriers++;
    checking = checking && barriers * one_barrier != 0u;
    if (orders_shared_memory) {
        if (unwritten_cell != 0u && is_unordered(load_word(unwritten_cell + CELL_LAST_WRITE)))
            read_too_early = true;
        unwritten_cell = 0u;
        stamp = (stamp & ~subgroup_barrier_mask) + one_barrier;
    }
}

/* The count stops when its field is full. */
void after_subgroup_barrier()
{
    group_fence();
    stamp += mix(0u, lowest_bit(subgroup_barrier_mask), (~stamp & subgroup_barrier_mask) != 0u);
    gaps |= mix(0u, GAP_SUBGROUP_BARRIERS, (~stamp & subgroup_barrier_mask) == 0u);
}

/* ---- A thread's end ---- */

/* Waits until the whole group has returned from the kernel's own code. */
void wait_for_group()
{
    before_barrier(END_SITE);
    if (shadow != 0u) {
        atomicMax(gputrace_words[shadow + SHADOW_FEWEST_BARRIERS], ~barriers);
        atomicMax(gputrace_words[shadow + SHADOW_MOST_BARRIERS], barriers);
        group_fence();
        atomicAdd(gputrace_words[shadow + SHADOW_THREADS_ENDED], 1u);
    }

    /* Threads that ended early answer the barriers of the others. They may then leave this loop a barrier apart. */
    do
        group_barrier();
    while (shadow != 0u && load_word(shadow + SHADOW_THREADS_ENDED) < group_threads());
}

/* Only some threads come upon a divergence. One of those that found the earliest describes it in the shadow, with
 * the barrier that not all reached first. `is_behind` says that others passed more barriers than this thread. */
void publish_divergence(const bool is_behind)
{
    uint own_site = divergence.site - 1u, other_stamp = divergence.operands.z;
    uint other_site = other_stamp & site_mask;
    bool other_leads = own_site == END_SITE || (is_behind && other_site != END_SITE);
    if (divergence.count != 0u && divergence.operands.x == load_word(shadow + SHADOW_FIRST_DIVERGENCE)) {
        uint leading_site = other_leads ? other_site : own_site;
        if (atomicCompSwap(gputrace_words[shadow + SHADOW_DIVERGED_SITE], 0u, leading_site + 1u) == 0u)
            store_word(shadow + SHADOW_OTHER_STAMP, other_leads ? barrier_stamp(own_site) : other_stamp);
    }
}

/* A divergence is a finding of every thread that passed more barriers than some other did or, if all passed as many,
 * of those that found it at the barrier in question. `unfollowed_site` is the site word of an assert. */
void finish_barriers(const uint unfollowed_site)
{
    wait_for_group();
    bool was_followed = shadow != 0u && (checking || divergence.count != 0u);
    unfollowed = finding(unfollowed_site, uint(!was_followed && gputrace_thread.local_index == 0u), steps, uvec3(0u));

    uint fewest = ~load_word(shadow + SHADOW_FEWEST_BARRIERS);
    bool counts_differ = load_word(shadow + SHADOW_MOST_BARRIERS) != fewest;
    bool is_ahead = barriers > fewest;
    after_barrier(true);
    publish_divergence(counts_differ && !is_ahead);

    /* It takes two, since the threads may be a barrier apart. */
    group_barrier();
    group_barrier();

    uint diverged_site = shadow != 0u ? load_word(shadow + SHADOW_DIVERGED_SITE) : 0u;
    uint other_stamp = load_word(shadow + SHADOW_OTHER_STAMP);
    bool found_it_there = divergence.count != 0u && divergence.site == diverged_site;
    bool reached = diverged_site != 0u && (counts_differ ? is_ahead : found_it_there);
    uint sites = ((diverged_site - 1u) << MAX_SITE_BITS) | (other_stamp & site_mask);
    divergence = finding(sites, uint(reached), steps + 1u, uvec3(0u, 0u, other_stamp));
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
