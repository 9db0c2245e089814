/* Passes that make variants of a kernel, for tuning. */
#pragma once

#include "gpu/spirv/core/module.h"
#include "gpu/spirv/core/reflect.h"

/* Axes that a specialisation constant gives are set in `constants`. Code that has the old size folded in is
 * not changed. */
void set_group_size(struct module *module, const struct kernel_interface *kernel, const uint32_t size[3],
                    specialisation_list *constants);
/* Turns loads of 32-bit push constants, and of their vectors, into constants. */
void fold_push_constants(struct module *module, const uint32_t *push, size_t words);

/* With their defaults. Those of the group size are left out. */
void list_constants(const struct module *module, const struct kernel_interface *kernel,
                    specialisation_list *constants);
bool set_constant(struct task *task, specialisation_list *constants, uint32_t id, uint64_t bits);
bool reads_group_count(const struct module *module);
