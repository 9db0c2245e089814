/* The hooks that launch compute work which the layer cannot see into. */
#pragma once

#include "gpu/capture/layer/base/hook.h"

extern const struct hook opaque_launch_hooks[];
