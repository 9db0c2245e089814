/* Lowers what the watches cost to compile in a large kernel. findings.glsl explains notes and settling. */
#pragma once

#include "gpu/spirv/passes/pass.h"

/* Passes settle each note at once. If the driver would have to compile many such calls for a watch, this
 * leaves only the last of each run within a block, and none in a loop that may be unrolled. All the hits
 * between two calls then count as one, so counts become lower bounds.
 *
 * It also lists, by the labels of their exits, the loops whose unrolling would make many copies of checks. */
void lower_compile_cost(struct rewriter *rewriter, struct map *costly_loops);

/* Marks those loops in a whole module. */
void forbid_unrolling(word_list *words, const struct map *costly_loops);
