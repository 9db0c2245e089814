#version 450
#extension GL_KHR_memory_scope_semantics : require
/* The functions that rewritten kernels call. `make runtime` compiles this into runtime.spv, which runtime.c links
 * into them. Parameters are const so that they go by value. */

/* A module may declare each built-in only once, so the kernel's are passed in. */
uvec3 runtime_group_id, runtime_groups, runtime_local_id, runtime_size;
#define gl_WorkGroupID          runtime_group_id
#define gl_NumWorkGroups        runtime_groups
#define gl_LocalInvocationID    runtime_local_id
#include "gputrace.glsl"
#include "runtime_races.glsl"

/* ---- printf ---- */

/* Takes the slots of all the arguments at once, and returns the first. */
uint begin_print(const uint first_tag, const uint location, const uint arguments, const uint value_slots)
{
    gputrace_site site = gputrace_call(gputrace_site_at(first_tag, location, runtime_size), true);
    uint at = GPUTRACE_NO_SLOT;
    if (site.wanted)
        at = gputrace_claim(site, GPUTRACE_KIND_VALUE, arguments * (gputrace_needs_identity(site) ? 2u : 1u) + value_slots);
    return at;
}

uint print_argument(const uint at, const uint tag, const uint location, const uint type, const uint components, const uvec4 low, const uvec4 high)
{
    gputrace_site site = gputrace_thread;
    site.tag = tag;
    site.location = location;
    uint next = at;
    if (at != GPUTRACE_NO_SLOT)
        next = gputrace_store(site, at, GPUTRACE_KIND_VALUE, gputrace_value(type, components, low, high));
    return next;
}

/* ---- The NaN watch ----
 *
 * An operation only updates variables of its thread, which logs them as it ends. That keeps memory operations out
 * of the kernel's loops, and stores no repeats. A value comes as the bits of a float or the high word of a double,
 * with those of that type's infinity. */

struct origin {
    uint tag, location, step, count, result;
    uvec3 operands;
};

const origin NO_ORIGIN = origin(0u, 0u, 0u, 0u, 0u, uvec3(0u));
const uint MAGNITUDE = 0x7FFFFFFFu, INFINITY = 0x7F800000u, NAN = 0x7FC00000u;

origin first_birth, second_birth, arrival, overflow;
bool stored_special;
uint operations;

void note(inout origin kept, const uint tag, const uint location, const uint result, const uvec3 operands)
{
    if (kept.count == 0u)
        kept = origin(tag, location, operations, 0u, result, operands);
    kept.count += uint(kept.tag == tag);
}

uint larger(const uint a, const uint b)
{
    return (b & MAGNITUDE) > (a & MAGNITUDE) ? b : a;
}

void watch_operation(const uint tag, const uint location, const uint result, const uint result_infinity, const uvec3 operands, const uint infinity)
{
    uvec3 magnitudes = operands & MAGNITUDE;
    uint worst = max(max(magnitudes.x, magnitudes.y), magnitudes.z), magnitude = result & MAGNITUDE;
    operations++;
    if (magnitude > result_infinity && worst <= infinity) {
        note(first_birth, tag, location, NAN, operands);
        if (first_birth.tag != tag)
            note(second_birth, tag, location, NAN, operands);
    }
    /* Overflow is often harmless, so the one to blame is the last before anything came of it. */
    if (magnitude == result_infinity && worst < infinity && !stored_special && first_birth.count == 0u)
        overflow = origin(tag, location, operations, overflow.tag == tag ? overflow.count + 1u : 1u, result & ~MAGNITUDE | INFINITY, operands);
}

void watch_load(const uint tag, const uint location, const uint value, const uint infinity)
{
    operations++;
    if ((value & MAGNITUDE) > infinity)
        note(arrival, tag, location, NAN, uvec3(0u));
}

void watch_store(const uint value, const uint infinity)
{
    if ((value & MAGNITUDE) >= infinity && overflow.count != 0u)
        stored_special = true;
}

void log_origin(const origin kept, const bool wanted)
{
    gputrace_site site = gputrace_call(gputrace_site_at(kept.tag, kept.location, runtime_size), wanted && kept.count != 0u);
    gputrace_record(site, GPUTRACE_KIND_NAN, gputrace_narrow(GPUTRACE_TYPE_F32, 1u, uvec4(kept.result)), 2u,
                    gputrace_more(GPUTRACE_ROLE_STEP, kept.step, kept.count - 1u, 0u),
                    gputrace_more(GPUTRACE_ROLE_OPERANDS, kept.operands.x, kept.operands.y, kept.operands.z));
}

void finish_watch()
{
    log_origin(arrival, true);
    log_origin(overflow, stored_special);
    log_origin(first_birth, true);
    log_origin(second_birth, true);
}

/* ---- The access watch ---- */

void log_access(const uint tag, const uint location, const uint kind, const uint address, const uint bytes)
{
    gputrace_access(gputrace_site_at(tag, location, runtime_size), kind, gputrace_narrow(GPUTRACE_TYPE_U32, 1u, uvec4(address)), bytes);
}

/* ---- Before the kernel ---- */

/* Global initialisers would run in main(), which is not linked, so every variable is set here. */
void start(const uvec3 group_id, const uvec3 groups, const uvec3 local_id, const uvec3 size, const uint host_describes, const uint may_filter)
{
    runtime_group_id = group_id;
    runtime_groups = groups;
    runtime_local_id = local_id;
    runtime_size = size;
    first_birth = second_birth = arrival = overflow = NO_ORIGIN;
    stored_special = false;
    operations = 0u;
    gputrace_begin(gputrace_site_at(0u, 0u, size), host_describes == 0u, may_filter != 0u);
    /* No host knows the grid of an indirect dispatch. */
    if (host_describes != 0u && gputrace_words[GPUTRACE_AT_VERSION] == 0u)
        gputrace_slots[GPUTRACE_AT_GROUPS / 4u] = uvec4(groups, GPUTRACE_LAYOUT_VERSION);
    gputrace_started = true;
}

/* It only keeps the compiler from dropping the functions. */
void main()
{
    start(uvec3(0u), uvec3(0u), uvec3(0u), uvec3(0u), 0u, 0u);
    print_argument(begin_print(0u, 0u, 0u, 0u), 0u, 0u, 0u, 0u, uvec4(0u), uvec4(0u));
    watch_operation(larger(0u, 0u), 0u, 0u, 0u, uvec3(0u), 0u);
    watch_load(0u, 0u, 0u, 0u);
    watch_store(0u, 0u);
    finish_watch();
    log_access(0u, 0u, 0u, 0u, 0u);
    start_faults();
    start_races(0u, 0u, 0u, 0u, 0u);
    watch_shared(0u, 0u, 0u, 0u, watch_index(0u, 0u, 0u, 0u), 0u, 0u);
    after_subgroup_barrier();
    log_race(0u, rival_site(0u));
    finish_races(0u, 0u, 0u);
    finish_barriers(0u, 0u);
    finish_faults();
}
