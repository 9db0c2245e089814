/* The taint of a value says which of its parts are undefined: see undefined_watch.glsl. Its type mirrors the
 * value's, with a uint for each scalar. What has no parts that can be told apart is a *leaf*, and has one
 * uint for all of it: a scalar, a cooperative matrix, a long vector, a very large array, a pointer. */
#pragma once

#include "gpu/spirv/passes/pass.h"

/* How many parts the taint of a type has: members, elements, columns or components. 0 for a leaf. */
uint32_t taint_parts(const struct rewriter *rewriter, uint32_t type);

/* The type of the value's own part `i`. */
uint32_t type_of_part(const struct module *module, uint32_t type, uint32_t i);

/* Whether it is an array that is a leaf for its size. */
bool is_too_large_to_taint(const struct rewriter *rewriter, uint32_t type);

uint32_t taint_type(struct rewriter *rewriter, uint32_t type);

/* A constant taint for the type, with the same word throughout. */
uint32_t taint_constant(struct rewriter *rewriter, uint32_t type, uint32_t word);

/* These add code. The first gives every part of a type's taint the same uint. */
uint32_t spread_taint(struct rewriter *rewriter, uint32_t type, uint32_t word);

/* The first of two uints that is a taint. Either id may be 0, which stands for none, and so may the result.
 */
uint32_t join_taints(struct module *module, uint32_t first, uint32_t second);

/* One uint that is a taint if any part has one. */
uint32_t any_taint(struct rewriter *rewriter, uint32_t type, uint32_t taint);

/* The same, but a structure or an array gives one only if all of its parts do. A copy may take some unwritten
 * members along, but one that takes nothing else is a mistake. */
uint32_t taint_of_copy(struct rewriter *rewriter, uint32_t type, uint32_t taint);

/* Notes the origin of an undefined value, and returns its taint. `operands` are the ids of three uints. */
uint32_t note_undefined(struct rewriter *rewriter, uint32_t is_undefined, uint32_t site,
                        const uint32_t operands[3]);

/* The same for a read of what nothing has written. `site` is here a plain number. */
uint32_t note_unwritten(struct rewriter *rewriter, uint32_t is_unwritten, uint32_t site,
                        const uint32_t indices[MAX_SUBSCRIPTS]);
