/* The part of runtime.comp that turns what a thread has kept into entries, as it ends. The code that writes an entry
 * is long, and a driver compiles each copy of it, so one loop logs the findings of every watch. */

void start_findings()
{
    steps = gaps = 0u;
    start_nan_watch();
    start_undefined_watch();
    start_suspect_watch();
    start_bounds_watch();
    start_race_watch();
    start_barrier_watch();
}

/* Each variable that holds a finding, with its number in the loop and the KEEPS_ bit of its watch. */
#define KEPT_FINDINGS(X)                                                                                               \
    X(OVERFLOW, overflow, KEEPS_NANS) X(1u, nan_0, KEEPS_NANS) X(2u, nan_1, KEEPS_NANS)                                \
    X(3u, undefined_0, KEEPS_UNDEFINED) X(4u, undefined_1, KEEPS_UNDEFINED)                                            \
    X(5u, bad_index_0, KEEPS_INDICES) X(6u, bad_index_1, KEEPS_INDICES)                                                \
    X(7u, suspect_0, KEEPS_SUSPECTS) X(8u, suspect_1, KEEPS_SUSPECTS) X(9u, stopped_loop, KEEPS_LOOP)                  \
    X(10u, race_0, KEEPS_RACES) X(11u, race_1, KEEPS_RACES) X(12u, race_2, KEEPS_RACES)                                \
    X(DIVERGENCE, divergence, KEEPS_RACES) X(UNFOLLOWED, unfollowed, KEEPS_RACES)

finding undefined_0, undefined_1; /* the origins of the taints that were used */

const uint OVERFLOW = 0u, DIVERGENCE = 13u, UNFOLLOWED = 14u;

/* What differs between the entries of one finding and another. */
struct report {
    uint kind, site, local;
    uint type, value;
    uvec3 operands;
    bool has_operands;
};

bool has_flag(const finding found)
{
    return (found.site & SITE_FLAG) != 0u;
}

report plain_report(const finding found, const uint kind, const uint type, const uint value)
{
    return report(kind, found.site, gputrace_thread.local_index, type, value, found.operands, true);
}

report report_nan(const finding found, const bool is_overflow)
{
    uint value = mix(F32_NAN, F32_INFINITY | (found.site & SITE_IS_NEGATIVE), is_overflow);
    return plain_report(found, GPUTRACE_KIND_NAN, GPUTRACE_TYPE_F32, value);
}

report report_undefined(const finding found)
{
    bool is_known = found.step != 0u;
    report made = plain_report(found, GPUTRACE_KIND_UNDEFINED, GPUTRACE_TYPE_NONE, 0u);
    made.has_operands = is_known;
    if (has_flag(found)) {
        made = plain_report(found, GPUTRACE_KIND_UNWRITTEN, mix(GPUTRACE_TYPE_NONE, GPUTRACE_TYPE_I32, is_known), found.operands.x);
        made.operands = uvec3(0u, found.operands.z, found.operands.y << GPUTRACE_SECOND_INDEX_SHIFT);
    }
    return made;
}

report report_index(const finding found)
{
    uint type = mix(GPUTRACE_TYPE_U32, GPUTRACE_TYPE_I32, has_flag(found));
    report made = plain_report(found, GPUTRACE_KIND_BOUNDS, type, found.operands.x);
    made.operands = uvec3(0u, found.operands.zy);
    return made;
}

report report_suspect(const finding found)
{
    uint type = mix(GPUTRACE_TYPE_F32, GPUTRACE_TYPE_I32, has_flag(found));
    return plain_report(found, GPUTRACE_KIND_SUSPECT_OR_LOOP, type, found.operands.z);
}

uint rank_as_leader(const uint kind)
{
    bool only_reads = kind == GPUTRACE_ACCESS_READ || kind == GPUTRACE_ACCESS_ATOMIC_READ;
    return uint(kind == GPUTRACE_ACCESS_WRITE) + uint(!only_reads);
}

/* Whichever thread came upon a race, it is logged for the one that wrote, or else for the one on the earlier line.
 * Its tag stays that of the thread whose indices it has. */
report report_race(const finding found, const bool is_divergence)
{
    const uint SITE_MASK = (1u << MAX_SITE_BITS) - 1u;
    uint other_site = found.operands.z & site_mask;
    uvec2 own = site_details((found.site >> MAX_SITE_BITS) + (found.site & SITE_MASK) - other_site);
    uvec2 other = site_details(other_site);
    uvec3 first = uvec3(gputrace_thread.local_index, own.x & GPUTRACE_LOCATION_MASK, own.y & GPUTRACE_ACCESS_MASK);
    uvec3 second = uvec3(local_index_of(found.operands.z), other.x & GPUTRACE_LOCATION_MASK, other.y & GPUTRACE_ACCESS_MASK);

    uint own_rank = rank_as_leader(first.z), other_rank = rank_as_leader(second.z);
    bool other_leads = mix(other_rank > own_rank, second.y < first.y, other_rank == own_rank) && !is_divergence;
    uvec3 leader = mix(first, second, bvec3(other_leads)), follower = mix(second, first, bvec3(other_leads));

    uint accesses = follower.y | (follower.z << GPUTRACE_OTHER_ACCESS_SHIFT) | (leader.z << GPUTRACE_OWN_ACCESS_SHIFT) |
                    (own.y & ~GPUTRACE_ACCESS_MASK);
    return report(GPUTRACE_KIND_RACE, (own.x & ~GPUTRACE_LOCATION_MASK) | leader.y, leader.x,
                  mix(GPUTRACE_TYPE_I32, GPUTRACE_TYPE_NONE, is_divergence), found.operands.x,
                  uvec3(follower.x, accesses, found.operands.y << GPUTRACE_SECOND_INDEX_SHIFT), true);
}

/* `watch` is the finding's KEEPS_ bit. Only those in the constant `keeps` can occur, so the rest compile away. */
report report_finding(const uint number, const finding found, const uint watch, const uint keeps)
{
    report made = plain_report(found, GPUTRACE_KIND_SUSPECT_OR_LOOP, GPUTRACE_TYPE_NONE, 0u);
    if ((keeps & KEEPS_NANS) != 0u && watch == KEEPS_NANS)
        made = report_nan(found, number == OVERFLOW);
    if ((keeps & KEEPS_UNDEFINED) != 0u && watch == KEEPS_UNDEFINED)
        made = report_undefined(found);
    if ((keeps & KEEPS_INDICES) != 0u && watch == KEEPS_INDICES)
        made = report_index(found);
    if ((keeps & KEEPS_SUSPECTS) != 0u && watch == KEEPS_SUSPECTS)
        made = report_suspect(found);
    if ((keeps & KEEPS_RACES) != 0u && watch == KEEPS_RACES) {
        made.kind = GPUTRACE_KIND_ASSERT;
        made.has_operands = false;
        if (number != UNFOLLOWED)
            made = report_race(found, number == DIVERGENCE);
    }
    return made;
}

/* An uninitialised read that came too early is left to the race. */
finding used_origin(const uint taint)
{
    bool is_excused = read_too_early && (taint & SITE_IS_UNWRITTEN) != 0u;
    finding origin = origin_of(taint);
    origin.count = mix(origin.count, 0u, is_excused || taint == 0u);
    return origin;
}

report report_kept(const uint number, const uint keeps, out finding found)
{
    uint watch = 0u;
    found = NO_FINDING;
#define CHOOSE(n, kept, its_watch)                                                                                     \
    if ((keeps & its_watch) != 0u) {                                                                                   \
        bool is_it = number == n;                                                                                      \
        found = finding(mix(found.site, kept.site, is_it), mix(found.count, kept.count, is_it),                        \
                        mix(found.step, kept.step, is_it), mix(found.operands, kept.operands, bvec3(is_it)));          \
        watch = mix(watch, its_watch, is_it);                                                                          \
    }
    KEPT_FINDINGS(CHOOSE)
    return report_finding(number, found, watch, keeps);
}

/* Slots are claimed alike for every kind of finding, so naming a constant one spares the driver the code for other
 * records. The report is made again after the claim, so that little of it takes registers meanwhile. */
void log_kept(const uint number, const uint keeps, const uint first_tag, const bool may_fill_log)
{
    finding found;
    report made = report_kept(number, keeps, found);
    uint tag = first_tag + (made.site >> SITE_TAG_SHIFT) % SITE_TAGS;
    gputrace_site site = gputrace_call(gputrace_site_at(tag, made.site & GPUTRACE_LOCATION_MASK, runtime_size), true);
    uint slots = 2u + uint(gputrace_needs_identity(site)) + uint(made.has_operands);
    uint at = GPUTRACE_NO_SLOT;
    if (site.wanted && may_fill_log)
        at = gputrace_claim(site, GPUTRACE_KIND_ASSERT, slots);
    else if (site.wanted)
        at = GPUTRACE_ADD(site, GPUTRACE_AT_NEXT_SLOT, slots) + GPUTRACE_LOG_AT(site.scale) / 4u;

    if (at != GPUTRACE_NO_SLOT) {
        made = report_kept(number, keeps, found);
        site.local_index = made.local;
        at = gputrace_store(site, at, made.kind, gputrace_value(made.type, 1u, uvec4(made.value, 0u, 0u, 0u), uvec4(0u)));
        uint step = mix(found.step, steps, found.step == 0u);
        GPUTRACE_PUT(site, at, gputrace_more(GPUTRACE_ROLE_STEP, step, found.count - 1u, 0u));
        if (made.has_operands)
            GPUTRACE_PUT(site, at + 1u, gputrace_more(GPUTRACE_ROLE_OPERANDS, made.operands.x, made.operands.y, made.operands.z));
    }
}

/* The parameters are constants. The code for a full log is most of what a small kernel's watch takes to compile. */
void log_findings(const uint keeps, const uint first_tag, const bool may_fill_log)
{
    if ((keeps & KEEPS_NANS) != 0u)
        finish_nan_watch();
    settle_undefined();
    settle_suspects();
    settle_indices();
    settle_races();
    if (gaps != 0u)
        atomicOr(gputrace_words[WATCH_AT_GAPS], gaps);
    undefined_0 = used_origin(used_0);
    undefined_1 = used_origin(used_1);

    uint pending = 0u;
#define MARK_PENDING(n, kept, its_watch)                                                                               \
    if ((keeps & its_watch) != 0u)                                                                                     \
        pending |= uint(kept.count != 0u) << n;
    KEPT_FINDINGS(MARK_PENDING)

    for (; pending != 0u; pending &= pending - 1u)
        log_kept(uint(findLSB(pending)), keeps, first_tag, may_fill_log);
}
