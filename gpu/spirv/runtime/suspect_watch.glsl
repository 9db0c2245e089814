/* The part of runtime.comp for suspect operations and endless loops. watch_suspect.c and watch_loops.c add the
 * calls. The last operand of a suspect operation is its entry's value. */

note noted_suspect;
finding suspect_0, suspect_1, stopped_loop;

void start_suspect_watch()
{
    noted_suspect = NO_NOTE;
    suspect_0 = suspect_1 = stopped_loop = NO_FINDING;
}

void note_suspect(const bool is_suspect, const uint site, const uvec3 operands)
{
    steps++;
    TAKE_NOTE(noted_suspect, is_suspect, site, operands);
}

void settle_suspects()
{
    keep(suspect_1, keep(suspect_0, finding_of(noted_suspect)));
    noted_suspect = NO_NOTE;
}

/* Watches one addition to an accumulator, and returns its new `run`: how many terms in a row it has lost, and their
 * total. A run is reported once that total is `share` of the sum, and from then on counts as one term. The last three
 * parameters are the bits of floats. */
uvec2 watch_sum(const uint site, const uvec2 run, const bool is_unchanged, const uint sum, const uint term,
                const uint share)
{
    bool is_zero = (term & MAGNITUDE) == 0u, is_finite = (sum & MAGNITUDE) < F32_INFINITY;
    bool is_lost = is_unchanged && is_finite && !is_zero;
    precise float total = uintBitsToFloat(run.y) + uintBitsToFloat(term);
    bool is_much = abs(total) >= abs(uintBitsToFloat(sum)) * uintBitsToFloat(share);
    bool has_stalled = is_lost && is_much;
    steps++;
    if (has_stalled)
        keep(suspect_1, keep(suspect_0, finding(site, run.x + 1u, steps, uvec3(sum, term, sum))));

    uvec2 longer = uvec2(mix(run.x + 1u, 0u, has_stalled), floatBitsToUint(total));
    return mix(mix(uvec2(0u), longer, bvec2(is_lost)), run, bvec2(is_zero));
}

/* ---- Loops ---- */

bool has_stopped()
{
    return stopped_loop.count != 0u;
}

/* A thread calls it at the top of a loop, which it has been round so many times. */
bool must_stop(const uint site, const uint passes, const uint limit)
{
    steps++;
    keep(stopped_loop, finding(site, uint(passes > limit), steps, uvec3(limit, 0u, 0u)));
    return has_stopped();
}
