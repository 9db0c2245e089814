/* The hooks that make compute pipelines. */
#pragma once

#include "gpu/capture/layer/base/hook.h"

extern const struct hook pipeline_hooks[];
