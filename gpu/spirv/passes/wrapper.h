/* The wrapper: a new entry point that runs code before and after the kernel's own, wherever that returns. */
#pragma once

#include "gpu/spirv/passes/pass.h"

/* Opens its function at the end of the code, starts the runtime in it, and returns the function's id. */
uint32_t begin_wrapper(struct rewriter *rewriter);
void call_old_entry_point(struct rewriter *rewriter);
void end_wrapper(struct rewriter *rewriter);

/* Makes the wrapper the module's only entry point. Call it once the runtime is linked. */
void replace_entry_point(struct rewriter *rewriter, uint32_t wrapper);
