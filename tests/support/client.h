/* Kernels for the Vulkan program in tests/client, and the environment to run it in. */
#pragma once

#include "tests/support/kernel.h"

#define VALIDATION "VK_LAYER_KHRONOS_validation"

/* Put before a command, it turns on the validation layer with its checks of synchronisation, above any layer
 * that is on already. The current layer warns of the setting that Debian's needs. */
#define VALIDATED                                                                                            \
    "env $([ -n \"$NEW_VALIDATION\" ] || "                                                                   \
    "echo VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT) "                    \
    "VK_LAYER_VALIDATE_SYNC=1 VK_INSTANCE_LAYERS=" VALIDATION "${VK_INSTANCE_LAYERS:+:$VK_INSTANCE_LAYERS} "

/* Writes NAME.comp, whose buffer `v` is binding 0 of `set`. After n dispatches that each push 1, v[t] is n *
 * (t + 7). `include` goes before the declarations, and `more` is line 7, the end of main(). */
void write_source(const char *name, int set, const char *include, const char *more);

/* Writes NAME.comp in that way, and compiles it to NAME.spv. */
void build(const char *name, int set, const char *more);

/* Runs the client with these arguments and no layer of ours, and returns its output. Skips the test if the
 * driver lacks a feature that the scenario needs. */
const char *run_alone(const char *arguments);
