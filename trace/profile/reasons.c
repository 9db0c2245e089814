/* The table of the stall reasons that we know, under the names of Nsight Compute's columns. */
#include "trace/profile/reasons.h"

#include "trace/base/common.h"

/* Each row has the name, the letter, the family, what is awaited, and the remedy. */
static const struct reason_info infos[] = {
    [REASON_SELECTED] = {"selected", '+', WAITS_FOR_NOTHING, "nothing: it is issuing", NULL},
    [REASON_NOT_SELECTED] = {"not_selected", '-', WAITS_FOR_NOTHING, "its turn, behind another warp", NULL},
    [REASON_WAIT] = {"wait", 'w', WAITS_FOR_PIPES, "a delay that the compiler fixed",
                     "more warps, or unrolling"},
    [REASON_MATH] = {"math", 'M', WAITS_FOR_PIPES, "a busy arithmetic pipe", "moving work to other pipes"},
    [REASON_LONG_SB] = {"long_sb", 'L', WAITS_FOR_MEMORY, "global, local or texture data",
                        "coalescing, locality or shared memory"},
    [REASON_SHORT_SB] = {"short_sb", 'S', WAITS_FOR_MEMORY, "shared memory or a slow function",
                         "fewer bank conflicts and slow functions"},
    [REASON_BARRIER] = {"barrier", 'B', WAITS_FOR_THREADS, "the rest of its block", "evening out the work"},
    [REASON_DRAIN] = {"drain", 'd', WAITS_FOR_MEMORY, "its stores, after EXIT", "coalescing the last stores"},
    {"lg", 'g', WAITS_FOR_MEMORY, "room in the global memory queue", "fewer, wider accesses"},
    {"mio", 'q', WAITS_FOR_MEMORY, "room in the shared memory queue", "fewer, wider accesses"},
    {"tex", 't', WAITS_FOR_MEMORY, "room in the texture and f64 queue", "fewer fetches, and less f64"},
    {"imc", 'c', WAITS_FOR_MEMORY, "a miss in the constant cache", "uniform reads of constants"},
    {"membar", 'f', WAITS_FOR_THREADS, "a memory fence", "fewer fences"},
    {"sleep", 'z', WAITS_FOR_THREADS, "threads that sleep", "shorter sleeps"},
    {"gmma", 'G', WAITS_FOR_PIPES, "a warpgroup's MMA", "other work meanwhile"},
    {"branch_resolving", 'b', WAITS_FOR_OTHER, "a branch's target", "fewer branches"},
    {"no_inst", 'i', WAITS_FOR_OTHER, "an instruction fetch", "fewer long jumps, or less code"},
    {"dispatch", 'p', WAITS_FOR_OTHER, "the dispatcher", NULL},
    {"misc", 'o', WAITS_FOR_OTHER, "other hardware", NULL},
};

struct reason_info reason_info(unsigned reason)
{
    if (reason < COUNT_OF(infos))
        return infos[reason];
    return (struct reason_info){
        .letter = '?', .family = WAITS_FOR_OTHER, .awaited = "see Nsight Compute's guide"};
}
