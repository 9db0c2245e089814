/* A module may have several entry points. Validation, and some drivers, hold the shared memory and the
 * capabilities of all of them against the one that runs. */
#pragma once

#include "gpu/spirv/core/module.h"
#include "gpu/spirv/core/reflect.h"

/* Drops the other entry points, with the functions and variables that only they use. No id changes, so
 * `kernel` still describes the module. Returns whether it dropped any. */
bool isolate_entry_point(struct module *module, const struct kernel_interface *kernel);
