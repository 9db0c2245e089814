/* Puts a kernel's files into its SPIR-V, as the user wrote them. */
#pragma once

#include "gpu/compile/compile.h"

/* The compiler saw only a preprocessed copy of the kernel in a temporary file, and kept that as its source.
 * A recording has nothing but the SPIR-V, so it needs the real files there. A kernel that was given as SPIR-V
 * stays as it is. */
bool embed_kernel_sources(struct task *task, struct kernel *kernel);
