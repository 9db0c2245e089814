/* Kernels for the Vulkan program in tests/client, and the environment to run it in. */
#pragma once

#include "tests/support/kernel.h"

#define VALIDATION "VK_LAYER_KHRONOS_validation"

/* Put before a command, it turns on the validation layer with its checks of synchronisation. */
#define VALIDATED                                                                                            \
    "VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT "                          \
    "VK_INSTANCE_LAYERS=" VALIDATION " "

/* Writes NAME.comp, whose buffer `v` is binding 0 of `set`. After n dispatches that each push 1, v[t] is n *
 * (t + 7). `include` goes before the declarations, and `more` is line 7, the end of main(). */
void write_source(const char *name, int set, const char *include, const char *more);

/* Writes NAME.comp in that way, and compiles it to NAME.spv. */
void build(const char *name, int set, const char *more);
