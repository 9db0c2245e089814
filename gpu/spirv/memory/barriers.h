/* What a kernel's barriers, fences and atomics order. A fence is an OpMemoryBarrier, which makes no thread
 * wait. */
#pragma once

#include "gpu/spirv/memory/accesses.h"

/* The threads that wait for each other at the instruction. REACH_THREAD unless it is a control barrier. */
enum reach waiting_reach(const struct rewriter *rewriter, const uint32_t *instruction);

static inline bool is_barrier_or_fence(const uint32_t *instruction)
{
    return opcode(instruction) == SpvOpControlBarrier || opcode(instruction) == SpvOpMemoryBarrier;
}

/* Of a control barrier or a fence. */
struct ordering ordering_of_barrier(const struct rewriter *rewriter, const uint32_t *instruction);

/* Of an atomic on memory of that class. */
struct ordering ordering_of_atomic(const struct rewriter *rewriter, const uint32_t *instruction,
                                   enum memory_class class);

/* Follows the code, to tell how far each control barrier orders shared memory. All zeros is its start. */
struct barrier_cursor {
    enum reach fenced; /* by the fences since the last control barrier */
};

/* Call it for each instruction in turn. It returns REACH_THREAD for all but such barriers. */
enum reach follow_barriers(const struct rewriter *rewriter, const uint32_t *instruction,
                           struct barrier_cursor *cursor);

struct sync_survey {
    bool has_group_barriers, has_subgroup_barriers;
    bool has_other_barriers; /* of the group, that leave shared memory out */
    bool has_atomic_stores, has_shared_atomic_stores;

    /* It has atomics, and releases or acquires in a way that needs no barrier. */
    bool may_hand_over, may_hand_over_shared_memory;
};

struct sync_survey survey_syncs(const struct rewriter *rewriter);
