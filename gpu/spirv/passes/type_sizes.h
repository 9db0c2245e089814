/* The sizes of types and the offsets of members, as C would lay them out. Shared memory declares no layout,
 * so the watches give it this one. */
#pragma once

#include "gpu/spirv/passes/pass.h"

/* The unit of a size or an offset. */
enum measure { IN_BYTES, IN_SCALARS };

/* Both return 0 if the answer is unknown, or too large to be real. */
uint32_t size_of_type(const struct rewriter *rewriter, uint32_t type, enum measure measure);
uint32_t offset_of_member(const struct rewriter *rewriter, uint32_t structure, uint32_t member,
                          enum measure measure);
