/* The hooks of submissions, of the waits that show them to have completed, and of queues' labels. */
#pragma once

#include "gpu/capture/layer/base/hook.h"

extern const struct hook queue_hooks[];
