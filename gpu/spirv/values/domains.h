/* The operations that are undefined for some operands, and the code that tests those. It tests the operands
 * and not the result, so it finds the same on every driver. */
#pragma once

#include "gpu/spirv/values/float_values.h"

bool has_domain(const struct rewriter *rewriter, const uint32_t *instruction);

/* Whether it has one, and its operands are scalars or vectors that can be taken apart. */
bool domain_can_be_checked(const struct rewriter *rewriter, const uint32_t *instruction);

/* For such an instruction, adds the test and returns the taint that it gives the result. */
uint32_t check_domain(struct float_reader *reader, const uint32_t *instruction);
