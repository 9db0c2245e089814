/* How taints move between the lanes of a subgroup. */
#pragma once

#include "gpu/spirv/passes/pass.h"

/* Whether it takes a value from one other lane, which may be inactive or not exist. */
bool reads_other_lane(const uint32_t *instruction);

/* The value that a subgroup operation moves or combines, or 0 if it is none of those. */
uint32_t value_between_lanes(const uint32_t *instruction);

/* Adds code for the taint of such an operation's result, from that of its value. */
uint32_t move_taint_between_lanes(struct rewriter *rewriter, const uint32_t *instruction, uint32_t taint);

/* Adds the test of the lane that an instruction reads, and returns the taint, a uint, that it gives the
 * result. */
uint32_t check_source_lane(struct rewriter *rewriter, const uint32_t *instruction);
