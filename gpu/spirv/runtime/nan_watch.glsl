/* The NaN watch's part of runtime.comp. watch_nan.c adds the calls.
 *
 * An operation only updates variables of its own thread, which logs them as it ends. That keeps memory operations
 * out of the kernel's loops, and logs no repeats. Each value comes as the bits of a float or the high word of a
 * double, together with the bits of infinity in that form. Among magnitudes, whatever is above infinity is a NaN. */

const uint MAGNITUDE = 0x7FFFFFFFu, F32_NAN = 0x7FC00000u;

/* An instruction that made or loaded a NaN or an infinity. */
struct origin {
    uint tag, location;
    uint step;  /* how many operations and loads the thread had done by then */
    uint count; /* how often it happened there; 0 if nothing is kept */
    uint result;
    uvec3 operands;
};

const origin NO_ORIGIN = origin(0u, 0u, 0u, 0u, 0u, uvec3(0u));

/* The first two instructions that made a NaN, the first load of one, and an overflow: NAN_ORIGINS_KEPT in all. */
origin first_nan, second_nan, loaded_nan, overflow;
bool stored_non_finite; /* after an overflow */
uint operations;

void start_nan_watch()
{
    overflow = NO_ORIGIN;
    loaded_nan = NO_ORIGIN;
    second_nan = NO_ORIGIN;
    first_nan = NO_ORIGIN;
    stored_non_finite = false;
    operations = 0u;
}

/* Keeps an origin if none is kept yet, and counts it if it is the one that is kept. */
void keep_origin(inout origin kept, const uint tag, const uint location, const uint result, const uvec3 operands)
{
    if (kept.count == 0u)
        kept = origin(tag, location, operations, 0u, result, operands);
    kept.count += uint(kept.tag == tag);
}

/* The one with the greater magnitude. */
uint larger(const uint a, const uint b)
{
    return (b & MAGNITUDE) > (a & MAGNITUDE) ? b : a;
}

void watch_operation(const uint tag, const uint location, const uint result, const uint result_infinity,
                     const uvec3 operands, const uint operand_infinity)
{
    uvec3 magnitudes = operands & MAGNITUDE;
    uint largest_operand = max(max(magnitudes.x, magnitudes.y), magnitudes.z);
    uint magnitude = result & MAGNITUDE;
    operations++;

    bool made_nan = magnitude > result_infinity && largest_operand <= operand_infinity;
    if (made_nan) {
        keep_origin(first_nan, tag, location, F32_NAN, operands);
        if (first_nan.tag != tag)
            keep_origin(second_nan, tag, location, F32_NAN, operands);
    }

    /* An overflow is often harmless, so the one to blame is the last before any harm came of it. */
    bool overflowed = magnitude == result_infinity && largest_operand < operand_infinity;
    if (overflowed && !stored_non_finite && first_nan.count == 0u) {
        uint count = overflow.tag == tag ? overflow.count + 1u : 1u;
        overflow = origin(tag, location, operations, count, (result & ~MAGNITUDE) | F32_INFINITY, operands);
    }
}

void watch_load(const uint tag, const uint location, const uint value, const uint infinity)
{
    operations++;
    if ((value & MAGNITUDE) > infinity)
        keep_origin(loaded_nan, tag, location, F32_NAN, uvec3(0u));
}

void watch_store(const uint value, const uint infinity)
{
    if ((value & MAGNITUDE) >= infinity && overflow.count != 0u)
        stored_non_finite = true;
}

void log_origin(const origin kept, const bool wanted)
{
    gputrace_site site = gputrace_site_at(kept.tag, kept.location, runtime_size);
    site = gputrace_call(site, wanted && kept.count != 0u);
    gputrace_record(site, GPUTRACE_KIND_NAN, gputrace_narrow(GPUTRACE_TYPE_F32, 1u, uvec4(kept.result)), 2u,
                    gputrace_more(GPUTRACE_ROLE_STEP, kept.step, kept.count - 1u, 0u),
                    gputrace_more(GPUTRACE_ROLE_OPERANDS, kept.operands.x, kept.operands.y, kept.operands.z));
}

void finish_nan_watch()
{
    log_origin(loaded_nan, true);
    log_origin(overflow, stored_non_finite);
    log_origin(first_nan, true);
    log_origin(second_nan, true);
}
