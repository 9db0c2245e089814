/* The NaN watch's part of runtime.comp. watch_nan.c adds the calls.
 *
 * Each value comes as the bits of a float or the high word of a double, with its limits: see interface.h. Among
 * magnitudes, whatever is above infinity is a NaN.
 *
 * A NaN is a finding only if it *escapes*: if it is stored or given to another thread, or if it decides a result that
 * is no NaN, as in a comparison. A thread knows whether some NaN escaped, but not which. So it marks an origin as
 * *rejected* when a selection passes over a NaN, and blames that only if it has no other. */

const uint MAGNITUDE = 0x7FFFFFFFu, F32_NAN = 0x7FC00000u;

note noted_nan, noted_overflow;
bool noted_rejection, noted_non_finite_store;

/* The first two instructions that made or loaded a NaN, and an overflow. */
finding nan_0, nan_1, overflow;
bool rejected_0, rejected_1, latest_is_1;
bool nan_escaped, overflow_escaped;

void start_nan_watch()
{
    noted_nan = noted_overflow = NO_NOTE;
    nan_0 = nan_1 = overflow = NO_FINDING;
    noted_rejection = noted_non_finite_store = false;
    rejected_0 = rejected_1 = latest_is_1 = false;
    nan_escaped = overflow_escaped = false;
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

void note_operation(const uint site, const uint result, const uvec2 limits, const uvec3 operands,
                    const uvec2 operand_limits)
{
    uvec3 magnitudes = operands & MAGNITUDE;
    uint largest = max(max(magnitudes.x, magnitudes.y), magnitudes.z);
    uint magnitude = result & MAGNITUDE;
    steps++;

    bool is_nan = magnitude > limits.x, had_no_nan = largest <= operand_limits.x;
    bool made_nan = is_nan && had_no_nan;
    TAKE_NOTE(noted_nan, made_nan, site, operands);

    bool is_infinite = magnitude - limits.y <= limits.x - limits.y, had_none = largest < operand_limits.y;
    bool overflowed = is_infinite && had_none;
    TAKE_NOTE(noted_overflow, overflowed, site | (result & SITE_IS_NEGATIVE), operands);
}

/* Once a NaN has escaped, one that arrives may well be the same. */
void note_arrival(const uint site, const uint value, const uvec2 limits, const uvec2 element)
{
    bool is_nan = (value & MAGNITUDE) > limits.x, is_first = !nan_escaped, is_repeat = site == nan_0.site;
    bool may_be_new = is_first || is_repeat;
    bool arrived = is_nan && may_be_new;
    steps++;
    TAKE_NOTE(noted_nan, arrived, site, uvec3(element, noted_nan.operands.z));
}

void note_store(const uint value, const uvec2 limits)
{
    bool is_nan = (value & MAGNITUDE) > limits.x, is_non_finite = (value & MAGNITUDE) >= limits.y;
    nan_escaped = nan_escaped || is_nan;
    noted_non_finite_store = noted_non_finite_store || is_non_finite;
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
    bool is_noted = noted_overflow.site != 0u, has_no_nan = nan_0.count == 0u;
    bool is_harmless = (has_no_nan || rejected_0) && !overflow_escaped;
    bool replaces = is_noted && is_harmless;
    uint earlier = mix(0u, overflow.count, overflow.site == noted_overflow.site);
    overflow.site = mix(overflow.site, noted_overflow.site, replaces);
    overflow.count = mix(overflow.count, earlier + 1u, replaces);
    overflow.step = mix(overflow.step, steps, replaces);
    overflow.operands = mix(overflow.operands, noted_overflow.operands, bvec3(replaces));
}

/* The second origin gives way to a new one, if it was rejected. */
void settle_nan()
{
    bool is_noted = noted_nan.site != 0u;
    finding other = keep(nan_0, finding_of(noted_nan));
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
    if ((noted_overflow.site | noted_nan.site) != 0u) {
        settle_overflow();
        settle_nan();
    }
    noted_overflow = noted_nan = NO_NOTE;

    bool rejects_0 = noted_rejection && !latest_is_1, rejects_1 = noted_rejection && latest_is_1;
    rejected_0 = rejected_0 || rejects_0;
    rejected_1 = rejected_1 || rejects_1;
    bool has_overflow = overflow.count != 0u;
    bool escapes = noted_non_finite_store && has_overflow;
    overflow_escaped = overflow_escaped || escapes;
    noted_rejection = noted_non_finite_store = false;
}

/* Leaves only what is to be logged. An origin that came to nothing gets a cell of the header, for a note. */
void finish_nan_watch()
{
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
