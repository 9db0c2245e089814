/* The hooks that make compute pipelines, and that ask about them. */
#pragma once

#include "gpu/capture/layer/hook.h"

extern const struct hook pipeline_hooks[];
