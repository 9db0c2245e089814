/* Lowers what the watches cost to compile in a large kernel. findings.glsl explains notes and settling. */
#pragma once

#include "gpu/spirv/passes/pass.h"

/* Passes settle each note at once. If the driver would have to compile many such calls for a watch, this
 * leaves only the last of each run within a block, and none in a loop that the driver will unroll. All the
 * hits between two calls then count as one, so counts become lower bounds. */
void thin_settles(struct rewriter *rewriter);
