/* The values of integer and boolean constants, once the pipeline's specialisations are applied. */
#pragma once

#include "gpu/spirv/passes/pass.h"

/* False if the id is no constant, or is an expression that this cannot work out. It is meant for sizes and
 * indices: it keeps 32 bits, and takes every number as unsigned. */
bool constant_value(const struct rewriter *rewriter, uint32_t id, uint32_t *value);
