/* Follows the commands other than dispatches that can change the program's buffers, so that a snapshot never
 * reuses a copy that is out of date: see copy_cache.h. */
#pragma once

#include "gpu/capture/layer/base/hook.h"

extern const struct hook buffer_write_hooks[];
