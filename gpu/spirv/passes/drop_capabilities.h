/* Some compilers, such as Taichi's, declare every capability that the device has, whether the kernel uses it
 * or not. Without those, the kernel runs on other devices too. */
#pragma once

#include "gpu/spirv/core/module.h"

/* Drops the optional capabilities that nothing uses, with their extensions and the unused types and constants
 * that would need them. No id changes, and the code stays as it is. Returns whether it dropped any. */
bool drop_unused_capabilities(struct module *module);

/* Older tools and drivers refuse a module from a language that they have not heard of, such as Slang or WGSL.
 * This marks its language as unknown, and returns whether it had to. */
bool drop_new_language(struct module *module);
