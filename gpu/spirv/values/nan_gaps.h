/* What the NaN watch cannot see. */
#pragma once

#include "gpu/spirv/passes/pass.h"

/* The watch's `find_gap`. It needs no state. */
enum unchecked_kind find_nan_gap(const struct rewriter *rewriter, const void *state,
                                 const uint32_t *instruction);
