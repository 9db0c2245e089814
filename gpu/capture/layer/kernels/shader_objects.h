/* The hooks that make shader objects. One for compute has the same shadow as a pipeline: see pipelines.h. */
#pragma once

#include "gpu/capture/layer/base/hook.h"

extern const struct hook shader_object_hooks[];
