/* Running spirv-opt. A list of passes is its flags, parted by spaces. */
#pragma once

#include "gpu/spirv/core/module.h"

#define NO_PASSES "none"

bool optimiser_is_installed(void);

/* Whether a text is NO_PASSES or holds only flags, so that a space cannot name files for spirv-opt to read or
 * write. */
bool is_pass_list(const char *text);

/* Replaces the module in `words` with what the passes make of it. */
bool optimise(struct task *task, const char *passes, word_list *words);
