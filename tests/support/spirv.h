/* Rewriting SPIR-V in the test's own process. */
#pragma once

#include "gpu/spirv/passes/rewrite.h"
#include "tests/support/shell.h"

/* Puts the debug buffer in set 3. There are no words if there was nothing to instrument. The caller frees
 * them. */
struct rewritten rewrite_in_full(const uint32_t *words, size_t count, unsigned watches);

/* Only its words. */
word_list rewrite_with_watches(const uint32_t *words, size_t count, unsigned watches);

/* Makes it record its steps, with its constants as they are by default. */
word_list rewrite_for_steps(const uint32_t *words, size_t count);

/* As rewrite_with_watches(), with every watch. */
word_list rewrite_words(const uint32_t *words, size_t count);
