/* The hooks that bind a kernel, its descriptors and its push constants. */
#pragma once

#include "gpu/capture/layer/base/hook.h"

extern const struct hook binding_hooks[];
