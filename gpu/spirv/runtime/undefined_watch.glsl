/* The part of runtime.comp for values that are undefined, or were never written. watch_undefined.c adds the calls.
 *
 * Correct kernels make such values and ignore them, as in a reduction by shuffles. So the rewritten code carries a
 * *taint* beside each value, which names its origin, and a finding is a taint that reaches a store, an index or a
 * branch. The thread also keeps the operands of some origins, for the finding's message. */

note noted_undefined;
finding origin_0, origin_1, origin_2;
uint used_0, used_1; /* the first two taints that were used */

void start_undefined_watch()
{
    noted_undefined = NO_NOTE;
    origin_0 = origin_1 = origin_2 = NO_FINDING;
    used_0 = used_1 = 0u;
}

/* Returns the taint of the result. */
uint note_undefined(const bool is_undefined, const uint site, const uvec3 operands)
{
    steps++;
    TAKE_NOTE(noted_undefined, is_undefined, site, operands);
    return mix(0u, site, is_undefined);
}

/* The last origin gives way to each new one, until it is used. */
void settle_undefined()
{
    finding other = keep(origin_1, keep(origin_0, finding_of(noted_undefined)));
    bool is_new = other.count != 0u, differs = other.site != origin_2.site, is_unused = origin_2.site != used_0;
    origin_2.count = mix(origin_2.count, 0u, is_new && differs && is_unused);
    keep(origin_2, other);
    noted_undefined = NO_NOTE;
}

void use_value(const uint taint)
{
    used_0 = mix(used_0, taint, used_0 == 0u);
    used_1 = mix(used_1, mix(0u, taint, taint != used_0), used_1 == 0u);
}

/* The origin of a taint. It has a step of 0 if it was not kept, or is another lane's. */
finding origin_of(const uint taint)
{
    finding origin = finding(taint, uint(taint != 0u), 0u, uvec3(0u));
    if (origin_0.site == taint)
        origin = origin_0;
    if (origin_1.site == taint && origin_1.count != 0u)
        origin = origin_1;
    if (origin_2.site == taint && origin_2.count != 0u)
        origin = origin_2;
    return origin;
}

/* ---- Subgroups ---- */

uint subgroup_lanes()
{
    return subgroup_size;
}

/* The lane that an operation reads. `way` is a LANE_ constant, and `cluster` is 0 for the whole subgroup. */
uint source_lane(const uint way, const uint given, const uint cluster)
{
    uint within = mix(cluster, subgroup_size, cluster == 0u) - 1u;
    uint lane = given;
    lane = mix(lane, subgroup_lane ^ given, way == LANE_XOR);
    lane = mix(lane, subgroup_lane - given, way == LANE_UP);
    lane = mix(lane, subgroup_lane + given, way == LANE_DOWN);
    lane = mix(lane, (subgroup_lane & ~3u) + given, way == LANE_IN_QUAD);
    return mix(lane, (subgroup_lane & ~within) + ((subgroup_lane + given) & within), way == LANE_ROTATED);
}

bool lane_is_absent(const uint lane, const uvec4 active_lanes)
{
    uvec2 half_of_lanes = mix(active_lanes.xy, active_lanes.zw, bvec2((lane & 64u) != 0u));
    uint word = mix(half_of_lanes.x, half_of_lanes.y, (lane & 32u) != 0u);
    bool is_beyond = lane >= subgroup_size, is_inactive = ((word >> (lane & 31u)) & 1u) == 0u;
    return is_beyond || is_inactive;
}
