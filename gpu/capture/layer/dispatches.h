/* The hooks of the commands that dispatch, and of the one that runs secondary command buffers. */
#pragma once

#include "gpu/capture/layer/hook.h"

extern const struct hook dispatch_hooks[];
