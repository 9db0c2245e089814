/* Decodes scopes and memory semantics. One that cannot be worked out is taken to order everything, which
 * raises no false alarm. */
#include "gpu/spirv/memory/barriers.h"

#include "gpu/spirv/core/grammar.h"

enum {
    BOTH_WAYS = SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsSequentiallyConsistentMask,
    RELEASING = BOTH_WAYS | SpvMemorySemanticsReleaseMask,
    ACQUIRING = BOTH_WAYS | SpvMemorySemanticsAcquireMask,
};

static enum reach reach_of(const struct rewriter *rewriter, uint32_t scope_id)
{
    uint32_t scope;
    if (!constant_value(rewriter, scope_id, &scope))
        return REACH_DEVICE;
    switch (scope) {
    case SpvScopeInvocation: return REACH_THREAD;
    case SpvScopeSubgroup: return REACH_SUBGROUP;
    case SpvScopeWorkgroup: return REACH_GROUP;
    default: return REACH_DEVICE;
    }
}

enum reach waiting_reach(const struct rewriter *rewriter, const uint32_t *instruction)
{
    if (opcode(instruction) != SpvOpControlBarrier)
        return REACH_THREAD;
    return MIN(reach_of(rewriter, operand_of(instruction, 0)), REACH_GROUP);
}

/* The semantics are the operand after the scope. */
static struct ordering decode(const struct rewriter *rewriter, const uint32_t *instruction,
                              uint32_t scope_operand)
{
    uint32_t semantics;
    if (!constant_value(rewriter, operand_of(instruction, scope_operand + 1), &semantics))
        semantics = UINT32_MAX;
    struct ordering ordering = {.reach = reach_of(rewriter, operand_of(instruction, scope_operand)),
                                .releases = semantics & RELEASING,
                                .acquires = semantics & ACQUIRING};
    if (semantics & SpvMemorySemanticsWorkgroupMemoryMask)
        ordering.classes |= CLASS_SHARED;
    if (semantics & SpvMemorySemanticsUniformMemoryMask)
        ordering.classes |= CLASS_BUFFERS;
    if (semantics & SpvMemorySemanticsImageMemoryMask)
        ordering.classes |= CLASS_IMAGES;
    return ordering;
}

/* Old compilers name the memory and leave the order out. */
struct ordering ordering_of_barrier(const struct rewriter *rewriter, const uint32_t *instruction)
{
    struct ordering ordering =
        decode(rewriter, instruction, opcode(instruction) == SpvOpControlBarrier ? 1 : 0);
    if (!ordering.releases && !ordering.acquires)
        ordering.releases = ordering.acquires = true;
    return ordering;
}

/* The semantics of an atomic always take in its own class. */
struct ordering ordering_of_atomic(const struct rewriter *rewriter, const uint32_t *instruction,
                                   enum memory_class class)
{
    struct ordering ordering =
        decode(rewriter, instruction, opcode_info(opcode(instruction)).first_input + 1);
    ordering.classes |= class;
    return ordering;
}

/* A fence counts for the control barrier that follows it in the code, whichever threads run it. */
enum reach follow_barriers(const struct rewriter *rewriter, const uint32_t *instruction,
                           struct barrier_cursor *cursor)
{
    if (!is_barrier_or_fence(instruction))
        return REACH_THREAD;
    struct ordering ordering = ordering_of_barrier(rewriter, instruction);
    if (ordering.classes & CLASS_SHARED)
        cursor->fenced = MAX(cursor->fenced, ordering.reach);
    if (opcode(instruction) == SpvOpMemoryBarrier)
        return REACH_THREAD;

    enum reach ordered = MIN(cursor->fenced, waiting_reach(rewriter, instruction));
    cursor->fenced = REACH_THREAD;
    return ordered;
}

/* ---- The survey ---- */

struct surveyor {
    struct sync_survey survey;
    bool has_atomics;
    unsigned waiting_classes; /* of the fences that no barrier or access has followed yet */
    unsigned
        lone_classes; /* of those that are no mere part of a barrier, and of atomics that are not relaxed */
    bool has_device_fence;
};

static void survey_atomic(const struct rewriter *rewriter, const uint32_t *at, struct surveyor *surveyor)
{
    enum storage storage = storage_of_pointer(rewriter, operand_of(at, opcode_info(opcode(at)).first_input));
    bool is_shared = storage == STORAGE_SHARED;
    struct ordering ordering = ordering_of_atomic(rewriter, at, is_shared ? CLASS_SHARED : CLASS_BUFFERS);
    surveyor->has_atomics = true;
    if (ordering.releases || ordering.acquires)
        surveyor->lone_classes |= ordering.classes;
    if (opcode(at) == SpvOpAtomicStore) {
        surveyor->survey.has_atomic_stores = true;
        surveyor->survey.has_shared_atomic_stores |= is_shared;
    }
}

static void survey_barrier(const struct rewriter *rewriter, const uint32_t *at, enum reach ordered,
                           struct surveyor *surveyor)
{
    struct ordering ordering = ordering_of_barrier(rewriter, at);
    enum reach waiting = waiting_reach(rewriter, at);
    surveyor->has_device_fence |=
        ordering.reach == REACH_DEVICE && (ordering.classes & ~(unsigned)CLASS_SHARED);
    surveyor->waiting_classes =
        opcode(at) == SpvOpMemoryBarrier ? surveyor->waiting_classes | ordering.classes : 0;
    surveyor->survey.has_group_barriers |= waiting == REACH_GROUP;
    surveyor->survey.has_subgroup_barriers |= waiting == REACH_SUBGROUP || ordered == REACH_SUBGROUP;
    surveyor->survey.has_other_barriers |= waiting == REACH_GROUP && ordered < REACH_GROUP;
}

struct sync_survey survey_syncs(const struct rewriter *rewriter)
{
    struct surveyor surveyor = {0};
    struct barrier_cursor cursor = {0};
    struct source_position position = {0};
    FOR_EACH_GIVEN_INSTRUCTION(at, &rewriter->module)
    {
        follow_source(&rewriter->sources, at, &position);
        enum reach ordered = follow_barriers(rewriter, at, &cursor);
        enum access_kind kind;
        bool is_access = kind_of_access(opcode(at), &kind);
        if (is_barrier_or_fence(at))
            survey_barrier(rewriter, at, ordered, &surveyor);
        if (is_access && access_is_atomic(kind) && !position.in_header)
            survey_atomic(rewriter, at, &surveyor);
        if (is_access || opcode(at) == SpvOpFunctionEnd)
            surveyor.lone_classes |= surveyor.waiting_classes;
    }

    struct sync_survey survey = surveyor.survey;
    survey.may_hand_over = surveyor.has_atomics && (surveyor.lone_classes || surveyor.has_device_fence);
    survey.may_hand_over_shared_memory = surveyor.has_atomics && (surveyor.lone_classes & CLASS_SHARED);
    return survey;
}
