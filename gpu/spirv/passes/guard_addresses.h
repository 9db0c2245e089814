/* The guard that translates device addresses through the table of ranges. */
#pragma once

#include "gpu/spirv/core/pointers.h"
#include "gpu/spirv/passes/guard_options.h"
#include "gpu/spirv/passes/guarder.h"

/* Adds code that translates one of an instruction's pointers, and makes the instruction use the result. An
 * access that lies in no one range is counted, and sent to the sink. */
void translate_address(struct guarder *guarder, uint32_t *instruction, struct dereference dereference);

/* Adds the function that such code calls. */
void add_translate_function(struct guarder *guarder, const struct guard_options *options);
