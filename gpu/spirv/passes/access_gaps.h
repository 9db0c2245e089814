/* The uses of memory that find_access() does not follow, and which the watches of memory therefore miss. */
#pragma once

#include "gpu/spirv/passes/pass.h"

/* Says why the instruction is missed, if it touches shared memory, a buffer or an image. find_access() must
 * have turned it down. */
enum unchecked_kind why_access_is_missed(const struct rewriter *rewriter, const uint32_t *instruction);

/* Whether it reads or writes a thread's own memory, or the push constants, at an index that is not constant.
 */
bool indexes_local_array(const struct rewriter *rewriter, const uint32_t *instruction);
