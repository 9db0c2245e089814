/* The NaN watch's part of runtime.comp. watch_nan.c adds the calls.
 *
 * Each value comes as the bits of a float or the high word of a double, with its limits: see interface.h. Among
 * magnitudes, whatever is above infinity is a NaN.
 *
 * A NaN is a finding only if it *escapes*: if it is stored or given to another thread, or if it decides a result that
 * is no NaN, as in a comparison. A thread knows whether some NaN escaped, but not which. So it marks an origin as
 * *rejected* when a selection passes over a NaN, and blames that only if it has no other. */

const uint MAGNITUDE = 0x7FFFFFFFu, F32_NAN = 0x7FC00000u;

/* How bad a value is. Any lower level is that of a finite number. */
const uint LEVEL_FINITE = F32_INFINITY - 1u, LEVEL_INFINITE = F32_INFINITY, LEVEL_NAN = F32_INFINITY + 1u;
const uint LEVEL_ARRIVED = LEVEL_NAN + 1u; /* only in a note: a NaN that was loaded */

/* The first origin of the worst level since the last was settled. Its site has the sign of its result. */
note noted_origin;
uint noted_level;
bool noted_rejection, noted_escape_of_overflow;

/* The first two instructions that made or loaded a NaN, and an overflow. */
finding nan_0, nan_1, overflow;
bool rejected_0, rejected_1, latest_is_1;
bool nan_escaped, overflow_escaped;
bool nan_had_escaped; /* when the last note was settled */

void clear_nan_notes()
{
    noted_origin = NO_NOTE;
    noted_level = LEVEL_FINITE;
    noted_rejection = noted_escape_of_overflow = false;
}

void start_nan_watch()
{
    clear_nan_notes();
    nan_0 = nan_1 = overflow = NO_FINDING;
    rejected_0 = rejected_1 = latest_is_1 = false;
    nan_escaped = overflow_escaped = nan_had_escaped = false;
}

/* It is 0, but no compiler can know that. */
uint opaque_zero()
{
    return uint(runtime_groups.x == 0u);
}

/* The one with the greater magnitude. */
uint larger(const uint a, const uint b)
{
    return mix(a, b, (b & MAGNITUDE) > (a & MAGNITUDE));
}

/* `limits` is a constant, so only one of the two ways is compiled. */
uint level_of(const uint value, const uvec2 limits)
{
    uint magnitude = value & MAGNITUDE;
    uint of_any = mix(mix(0u, LEVEL_INFINITE, magnitude >= limits.y), LEVEL_NAN, magnitude > limits.x);
    return mix(of_any, min(magnitude, LEVEL_NAN), limits.y == F32_INFINITY);
}

/* An operation is an origin if its result is worse than all of its operands. The last of those is there only if
 * `has_third`, a constant. */
void note_operation(const uint site, const uint result, const uvec2 limits, const uvec3 operands,
                    const uvec2 operand_limits, const bool has_third)
{
    uint worst = max(level_of(operands.x, operand_limits), level_of(operands.y, operand_limits));
    worst = max(max(worst, level_of(operands.z, operand_limits)), noted_level);
    uint level = level_of(result, limits);
    bool is_origin = level > worst;
    steps++;

    TAKE_NOTE(noted_origin, is_origin, site | (result & SITE_IS_NEGATIVE),
              uvec3(operands.xy, mix(noted_origin.operands.z, operands.z, has_third)));
    noted_level = mix(noted_level, level, is_origin);
}

/* An infinity that arrives is no origin. */
void note_arrival(const uint site, const uint value, const uvec2 limits, const uvec2 element, const bool has_second)
{
    bool is_origin = level_of(value, limits) > max(noted_level, LEVEL_INFINITE);
    steps++;
    uvec3 operands = noted_origin.operands;
    TAKE_NOTE(noted_origin, is_origin, site, uvec3(element.x, mix(operands.y, element.y, has_second), operands.z));
    noted_level = mix(noted_level, LEVEL_ARRIVED, is_origin);
}

void note_store(const uint value, const uvec2 limits)
{
    uint level = level_of(value, limits);
    bool is_nan = level == LEVEL_NAN, is_non_finite = level >= LEVEL_INFINITE;
    bool is_noted = noted_level == LEVEL_INFINITE, is_kept = overflow.count != 0u;
    bool has_overflow = is_noted || is_kept;
    bool escapes = is_non_finite && has_overflow;
    nan_escaped = nan_escaped || is_nan;
    noted_escape_of_overflow = noted_escape_of_overflow || escapes;
}

/* The kernel has widened a narrow float, whose limits these are. If the result is finite and yet too large for that,
 * the driver has left out the narrowing too. Another would have an infinity here, which we cannot follow. */
void note_widening(const uint result, const uvec2 limits)
{
    bool is_hidden = (result & MAGNITUDE) - limits.y < limits.x - limits.y;
    noted_escape_of_overflow = noted_escape_of_overflow || is_hidden;
}

/* Whether the first is a NaN and the second is not. */
bool nan_is_lost(const uint before, const uint after, const uvec2 limits)
{
    bool was_nan = (before & MAGNITUDE) > limits.x, is_number = (after & MAGNITUDE) <= limits.x;
    return was_nan && is_number;
}

/* An operation has made `result` of `operand`. The result is 0 if it is no float. */
void note_use(const uint operand, const uint result, const uvec2 limits)
{
    bool is_hidden = nan_is_lost(operand, result, limits);
    nan_escaped = nan_escaped || is_hidden;
}

/* The kernel has passed over one value in favour of another. */
void note_choice(const uint offered, const uint chosen, const uvec2 limits)
{
    bool is_rejected = nan_is_lost(offered, chosen, limits);
    noted_rejection = noted_rejection || is_rejected;
}

/* An overflow is often harmless, so the one to blame is the last before any harm came of it. */
void settle_overflow()
{
    uint site = noted_origin.site;
    bool is_noted = noted_level == LEVEL_INFINITE, has_no_nan = nan_0.count == 0u, has_not_escaped = !overflow_escaped;
    bool is_sound = has_no_nan || rejected_0;
    bool is_harmless = is_sound && has_not_escaped;
    bool replaces = is_noted && is_harmless, is_elsewhere = overflow.site != site;
    overflow.count = mix(overflow.count, 0u, replaces && is_elsewhere);
    keep(overflow, finding(site, uint(is_noted), steps, noted_origin.operands));
    overflow_escaped = overflow_escaped || noted_escape_of_overflow;
}

/* Once a NaN has escaped, one that arrives may well be the same. The second origin gives way to a new one, if it was
 * rejected. */
void settle_nan()
{
    uint site = noted_origin.site & ~SITE_IS_NEGATIVE;
    bool is_arrival = noted_level == LEVEL_ARRIVED, is_elsewhere = site != nan_0.site;
    bool is_echo = is_arrival && is_elsewhere && nan_had_escaped;
    bool is_nan = noted_level >= LEVEL_NAN, is_fresh = !is_echo;
    bool is_noted = is_nan && is_fresh;
    nan_had_escaped = nan_escaped;

    finding other = keep(nan_0, finding(site, uint(is_noted), steps, noted_origin.operands));
    bool is_second = other.count != 0u, is_new = other.site != nan_1.site;
    bool gives_way = is_second && is_new && rejected_1;
    nan_1.count = mix(nan_1.count, 0u, gives_way);
    keep(nan_1, other);

    bool is_first = is_noted && !is_second;
    rejected_0 = rejected_0 && !is_first;
    rejected_1 = rejected_1 && !is_second;
    latest_is_1 = mix(latest_is_1, is_second, is_noted);
}

void settle_nans()
{
    settle_overflow();
    settle_nan();
    bool rejects_0 = noted_rejection && !latest_is_1, rejects_1 = noted_rejection && latest_is_1;
    rejected_0 = rejected_0 || rejects_0;
    rejected_1 = rejected_1 || rejects_1;
    clear_nan_notes();
}

/* For where the order of notes matters. The rewriter never takes this one out. */
void settle_nans_now()
{
    settle_nans();
}

/* Leaves only what is to be logged. An origin that came to nothing gets a cell of the header, for a note. */
void finish_nan_watch()
{
    settle_nans();
    bool has_1 = nan_1.count != 0u;
    bool all_rejected = rejected_0 && (rejected_1 || !has_1);
    bool blames_0 = nan_escaped && (all_rejected || !rejected_0);
    bool blames_1 = nan_escaped && (all_rejected || !rejected_1);

    uint thrown_away = max(mix(0u, nan_0.site, nan_0.count != 0u && !blames_0), mix(0u, nan_1.site, has_1 && !blames_1));
    if (thrown_away != 0u && gputrace_thread.enabled)
        store_word(WATCH_AT_THROWN_AWAY + gputrace_mix(thrown_away) % THROWN_AWAY_CELLS, thrown_away);

    nan_0.count = mix(0u, nan_0.count, blames_0);
    nan_1.count = mix(0u, nan_1.count, blames_1);
    overflow.count = mix(0u, overflow.count, overflow_escaped);
}
