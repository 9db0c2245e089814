/* What the watches share in runtime.comp: how a thread keeps its findings until it ends.
 *
 * A check first makes a *note*, which is a few selections into a variable that holds one hit. The rewriter
 * then has the note *settled*: counted, and kept if it is among the first. In a large kernel it settles only the last
 * of a run of notes, since the driver's compile time grows with every selection: see compile_cost.h. Nothing here
 * branches or touches memory, and report.glsl logs what was kept.
 *
 * mix() of integers with a boolean is a selection. glslang would make a branch of ?: or &&, unless their operands
 * are plain variables. */

struct note {
    uint site; /* a site word: see interface.h. 0 if there was no hit */
    uvec3 operands;
};

struct finding {
    uint site;
    uint count; /* 0 if nothing is kept */
    uint step;  /* how many checks the thread had made by then */
    uvec3 operands;
};

const note NO_NOTE = note(0u, uvec3(0u));
const finding NO_FINDING = finding(0u, 0u, 0u, uvec3(0u));

uint steps;
uint gaps; /* GAP_ bits */
uint subgroup_lane, subgroup_size;

#define TAKE_NOTE(latest, is_hit, its_site, its_operands)                                                              \
    latest.site = mix(latest.site, its_site, is_hit);                                                                  \
    latest.operands = mix(latest.operands, its_operands, bvec3(is_hit))

finding finding_of(const note noted)
{
    return finding(noted.site, uint(noted.site != 0u), steps, noted.operands);
}

/* Puts a finding into an empty variable, or counts it there as a repeat. Returns it if it did neither. */
finding keep(inout finding kept, const finding found)
{
    bool is_empty = kept.count == 0u;
    kept.site = mix(kept.site, found.site, is_empty);
    kept.step = mix(kept.step, found.step, is_empty);
    kept.operands = mix(kept.operands, found.operands, bvec3(is_empty));

    uint taken = mix(0u, found.count, kept.site == found.site);
    kept.count += taken;
    return finding(found.site, found.count - taken, found.step, found.operands);
}

void start_subgroups(const uint lane, const uint size)
{
    subgroup_lane = lane;
    subgroup_size = size;
}

uint own_local_index()
{
    return gputrace_thread.local_index;
}

uint group_threads()
{
    return runtime_size.x * runtime_size.y * runtime_size.z;
}

/* For a SHARED_BY_ constant, the first piece of a block that is this thread's, and the step to its next. */
uvec2 share_of_block(const uint shared_by)
{
    uvec2 share = uvec2(0u, 1u);
    if (shared_by == SHARED_BY_SUBGROUP)
        share = uvec2(subgroup_lane, subgroup_size);
    if (shared_by == SHARED_BY_GROUP)
        share = uvec2(gputrace_thread.local_index, group_threads());
    return share;
}

/* ---- The watches' own memory ---- */

uint load_word(const uint at)
{
    return atomicLoad(gputrace_words[at], gl_ScopeDevice, 0, 0);
}

void store_word(const uint at, const uint word)
{
    atomicStore(gputrace_words[at], word, gl_ScopeDevice, 0, 0);
}

/* Without a fence, atomics on two different words have no order. */
void group_fence()
{
    memoryBarrier(gl_ScopeWorkgroup, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);
}

void device_fence()
{
    memoryBarrier(gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);
}

void group_barrier()
{
    controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);
}
