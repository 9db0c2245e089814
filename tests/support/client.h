/* Kernels for tests/client, and its environment. */
#pragma once

#include "tests/support/kernel.h"

#define VALIDATION "VK_LAYER_KHRONOS_validation"
#define VALIDATED                                                                                            \
    "VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT "                          \
    "VK_INSTANCE_LAYERS=" VALIDATION " "

/* NAME.comp. After n runs that each push 1, v[t] is n * (t + 7). `more` is on line 7. */
void write_source(const char *name, int set, const char *include, const char *more);
/* The same, and NAME.spv. */
void build(const char *name, int set, const char *more);
