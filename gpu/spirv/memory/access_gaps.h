/* Says what kind of access a watch of memory has missed. */
#pragma once

#include "gpu/spirv/passes/pass.h"

/* How many of the instruction's pointers go to shared memory, or to any buffer but the debug buffer. */
size_t count_watched_pointers(const struct rewriter *rewriter, const uint32_t *instruction);

/* For an instruction that a watch has not followed. UNCHECKED_NOTHING if it touches no memory that is
 * watched. */
enum unchecked_kind why_access_is_missed(const struct rewriter *rewriter, const uint32_t *instruction);
