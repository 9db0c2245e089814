/* Edits that make variants of a kernel for the tuner: another group size, other specialisation constants, or
 * push constants compiled in. They log nothing, so they are not among the rewriter's passes. */
#pragma once

#include "gpu/spirv/core/module.h"
#include "gpu/spirv/core/reflect.h"

/* Appends the module's specialisation constants with their defaults, but for those that give the group size.
 */
void list_constants(const struct module *module, const struct kernel_interface *kernel,
                    specialisation_list *constants);

/* Changes the value of the constant with that id, or appends one. */
bool set_constant(struct task *task, specialisation_list *constants, uint32_t id, uint64_t bits);

/* Whether the module declares gl_NumWorkGroups. */
bool reads_group_count(const struct module *module);

/* An axis that a specialisation constant gives is set in `constants`, and any other in the module. Code that
 * has the old size folded in is not changed. */
void set_group_size(struct module *module, const struct kernel_interface *kernel, const uint32_t size[3],
                    specialisation_list *constants);

/* Turns loads of 32-bit push constants, and of vectors of them, into constants with the values in `push`. */
void fold_push_constants(struct module *module, const uint32_t *push, size_t words);
