/* Lowers what the watches cost to compile in a large kernel. findings.glsl explains notes and settling. */
#pragma once

#include "gpu/spirv/passes/pass.h"

/* Passes settle each note at once. If a watch has many, this leaves only the last call of each run within a
 * block. A run then counts as one hit at most, so counts become lower bounds. */
void thin_settles(struct rewriter *rewriter);
