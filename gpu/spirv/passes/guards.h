/* Guards: code that goes before a kernel's accesses to memory, to translate their addresses or to check their
 * indices. They log nothing, and report through a buffer of their own, which guard_layout.h describes. So
 * they can be added to any module, also to one that has watches. */
#pragma once

#include "gpu/spirv/core/module.h"
#include "gpu/spirv/passes/guard_layout.h"
#include "gpu/spirv/passes/guard_options.h"

/* Appends the guarded module to `guarded`. */
bool spirv_guard(struct task *task, const uint32_t *words, size_t count, const struct guard_options *options,
                 word_list *guarded);
