/* What it takes to give a kernel a new entry point, which runs some code around the old one. */
#pragma once

#include "gpu/spirv/core/emit.h"
#include "gpu/spirv/core/reflect.h"

/* Adds code that loads a built-in as unsigned. If the entry point lacks it, it is declared and added to
 * `new_inputs`, so load each one only once. */
uint32_t load_built_in(struct module *module, const struct kernel_interface *kernel, SpvBuiltIn built_in,
                       uint32_t components, word_list *new_inputs);

/* A module may declare its built-ins and its group size as signed. */
uint32_t add_as_unsigned(struct module *module, uint32_t type, uint32_t components, uint32_t value);

/* Gives a function the entry point's name, interface and execution modes, and adds variables to that
 * interface. The other entry points go, since they would need those too, and the module serves one pipeline.
 */
void move_entry_point(struct module *module, const struct kernel_interface *kernel, uint32_t function,
                      const word_list *variables);
