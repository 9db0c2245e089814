/* Rewriting SPIR-V in the test's own process. */
#pragma once

#include "gpu/spirv/passes/rewrite.h"
#include "tests/support/shell.h"

/* With the NaN watch, and the debug buffer in set 3. No words if there was nothing to instrument. The caller
 * frees them. */
word_list rewrite_words(const uint32_t *words, size_t count);
