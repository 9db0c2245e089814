#version 450
#extension GL_KHR_memory_scope_semantics : require
/* The runtime: the functions that rewritten kernels call. `make runtime` compiles it into runtime.spv, and
 * linker.c copies what a kernel needs of that into the kernel. interface.h lists the functions that a pass may
 * call. Their parameters must be const, which makes glslang pass them by value.
 *
 * The initialisers of global variables would run in main(), which is not linked, so a function must set each. */

#include "gpu/spirv/runtime/interface.h"

/* A module may declare each built-in only once, so the kernel's own are passed to start(). */
uvec3 runtime_group_id, runtime_groups, runtime_local_id, runtime_size;
#define gl_WorkGroupID       runtime_group_id
#define gl_NumWorkGroups     runtime_groups
#define gl_LocalInvocationID runtime_local_id
#include "gputrace.glsl"

#include "findings.glsl"

#include "nan_watch.glsl"
#include "undefined_watch.glsl"
#include "suspect_watch.glsl"
#include "bounds_watch.glsl"
#include "access_log.glsl"
#include "race_watch.glsl"
#include "barrier_watch.glsl"

#include "report.glsl"

/* ---- printf ---- */

/* Claims the slots of all the arguments at once, so that a message is kept whole or not at all. Returns the first,
 * or GPUTRACE_NO_SLOT. */
uint begin_print(const uint first_tag, const uint location, const uint arguments, const uint value_slots)
{
    gputrace_site site = gputrace_call(gputrace_site_at(first_tag, location, runtime_size), true);
    uint at = GPUTRACE_NO_SLOT;
    if (site.wanted) {
        uint slots_per_entry = gputrace_needs_identity(site) ? 2u : 1u;
        at = gputrace_claim(site, GPUTRACE_KIND_VALUE, arguments * slots_per_entry + value_slots);
    }
    return at;
}

/* Stores one argument at a slot that begin_print() claimed, and returns the slot for the next. */
uint print_argument(const uint at, const uint tag, const uint location, const uint type, const uint components,
                    const uvec4 low, const uvec4 high)
{
    gputrace_site site = gputrace_thread;
    site.tag = tag;
    site.location = location;
    uint next = at;
    if (at != GPUTRACE_NO_SLOT)
        next = gputrace_store(site, at, GPUTRACE_KIND_VALUE, gputrace_value(type, components, low, high));
    return next;
}

/* ---- The access watch ---- */

void log_access(const uint tag, const uint location, const uint kind, const uint address, const uint bytes)
{
    gputrace_site site = gputrace_site_at(tag, location, runtime_size);
    gputrace_access(site, kind, gputrace_narrow(GPUTRACE_TYPE_U32, 1u, uvec4(address)), bytes);
}

/* ---- Before the kernel ---- */

/* Each thread calls it first. The last two parameters are constants: see struct rewrite_options. */
void start(const uvec3 group_id, const uvec3 groups, const uvec3 local_id, const uvec3 size,
           const uint host_describes, const uint may_filter)
{
    runtime_group_id = group_id;
    runtime_groups = groups;
    runtime_local_id = local_id;
    runtime_size = size;

    gputrace_begin(gputrace_site_at(0u, 0u, size), host_describes == 0u, may_filter != 0u);
    /* No host knows the number of groups in an indirect dispatch. */
    if (host_describes != 0u && gputrace_words[GPUTRACE_AT_VERSION] == 0u)
        gputrace_slots[GPUTRACE_AT_GROUPS / 4u] = uvec4(groups, GPUTRACE_LAYOUT_VERSION);
    gputrace_started = true;
}

/* It never runs. It calls every helper, so that the compiler keeps them and checks the list's parameters. */
void main()
{
    const uint UINT = 0u;
    const bool BOOL = false;
    const uvec2 UVEC2 = uvec2(0u);
    const uvec3 UVEC3 = uvec3(0u);
    const uvec4 UVEC4 = uvec4(0u);
#define CALL_HELPER(constant, name, parameters) name parameters;
    RUNTIME_HELPERS(CALL_HELPER)
}
