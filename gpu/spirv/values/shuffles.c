/* A taint takes the same way as its value. One that is combined with those of other lanes reaches all that
 * the combination does. */
#include "gpu/spirv/values/shuffles.h"

#include "gpu/spirv/passes/taints.h"

/* The operands of a shuffle. A reduction has its group operation first, and then its value and its cluster.
 */
enum { SHUFFLE_VALUE = 3, SHUFFLE_LANE, SHUFFLE_CLUSTER };
enum { REDUCTION_HOW = 3, REDUCTION_VALUE, REDUCTION_CLUSTER };

static const struct shuffle {
    SpvOp op;
    uint32_t way;
    const char *name;
} shuffles[] = {
    {SpvOpGroupNonUniformBroadcast, LANE_GIVEN, "subgroupBroadcast"},
    {SpvOpGroupNonUniformShuffle, LANE_GIVEN, "subgroupShuffle"},
    {SpvOpGroupNonUniformShuffleXor, LANE_XOR, "subgroupShuffleXor"},
    {SpvOpGroupNonUniformShuffleUp, LANE_UP, "subgroupShuffleUp"},
    {SpvOpGroupNonUniformShuffleDown, LANE_DOWN, "subgroupShuffleDown"},
    {SpvOpGroupNonUniformQuadBroadcast, LANE_IN_QUAD, "subgroupQuadBroadcast"},
    {SpvOpGroupNonUniformQuadSwap, LANE_XOR, "subgroupQuadSwap"},
    {SpvOpGroupNonUniformRotateKHR, LANE_ROTATED, "subgroupRotate"},
};

static const struct shuffle *shuffle_of(const uint32_t *instruction)
{
    for (size_t i = 0; i < COUNT_OF(shuffles); i++)
        if (shuffles[i].op == opcode(instruction))
            return &shuffles[i];
    return NULL;
}

bool reads_other_lane(const uint32_t *instruction)
{
    return shuffle_of(instruction) != NULL;
}

static bool is_reduction(const uint32_t *instruction)
{
    SpvOp op = opcode(instruction);
    return op >= SpvOpGroupNonUniformIAdd && op <= SpvOpGroupNonUniformLogicalXor &&
           operand_of(instruction, REDUCTION_HOW) <= SpvGroupOperationClusteredReduce;
}

uint32_t value_between_lanes(const uint32_t *instruction)
{
    if (is_reduction(instruction))
        return operand_of(instruction, REDUCTION_VALUE);
    bool moves = reads_other_lane(instruction) || opcode(instruction) == SpvOpGroupNonUniformBroadcastFirst;
    return moves ? operand_of(instruction, SHUFFLE_VALUE) : 0;
}

/* The new instruction needs no capability that the old one did not. */
uint32_t move_taint_between_lanes(struct rewriter *rewriter, const uint32_t *at, uint32_t taint)
{
    enum { SCOPE = 2, MAX_OPERANDS = 4 };
    uint32_t operands[MAX_OPERANDS];
    uint32_t count = MIN(operand_count(at) - SCOPE, MAX_OPERANDS);
    for (uint32_t i = 0; i < MAX_OPERANDS; i++)
        operands[i] = operand_of(at, SCOPE + i);
    operands[(is_reduction(at) ? REDUCTION_VALUE : SHUFFLE_VALUE) - SCOPE] = taint;
    SpvOp op = is_reduction(at) ? SpvOpGroupNonUniformUMax : opcode(at);
    return add_value(&rewriter->module, op, taint_type(rewriter, operand_of(at, 0)), operands, count);
}

uint32_t check_source_lane(struct rewriter *rewriter, const uint32_t *at)
{
    struct module *module = &rewriter->module;
    const struct shuffle *shuffle = shuffle_of(at);
    uint32_t zero = uint_constant(module, 0);
    uint32_t given = index_as_uint(module, operand_of(at, SHUFFLE_LANE));
    if (shuffle->op == SpvOpGroupNonUniformQuadSwap) /* its directions 0, 1 and 2 are the masks 1, 2 and 3 */
        given = add_sum(module, given, 1);
    uint32_t cluster =
        operand_of(at, SHUFFLE_CLUSTER) ? index_as_uint(module, operand_of(at, SHUFFLE_CLUSTER)) : zero;

    uint32_t lane =
        call_helper(rewriter, HELPER_SOURCE_LANE, WORDS(uint_constant(module, shuffle->way), given, cluster));
    uint32_t active =
        add_subgroup_value(rewriter, SpvCapabilityGroupNonUniformBallot, SpvOpGroupNonUniformBallot,
                           uint_type(module, 4), WORDS(bool_constant(module, true)));
    uint32_t is_absent = call_helper(rewriter, HELPER_LANE_IS_ABSENT, WORDS(lane, active));
    uint32_t site =
        operation_site(rewriter, at, shuffle->name,
                       "it reads lane %d, which is inactive or not among the subgroup's %u", TYPE_F32);
    const uint32_t operands[] = {lane, call_helper(rewriter, HELPER_SUBGROUP_LANES, NULL, 0), zero};
    rewriter->needs_subgroups = true;
    return note_undefined(rewriter, is_absent, site, operands);
}
