/* What to do differently for one driver. */
#pragma once

#include "gpu/vulkan/functions.h"
#include "trace/base/text.h"

/* Whether unrolling loops that hold our code takes the driver very long. A GPU is quick, and would keep a
 * matrix product's sums in memory instead of registers if it could not unroll. */
static inline bool is_slow_to_unroll(const VkPhysicalDeviceProperties *device)
{
    return starts_with(device->deviceName, "llvmpipe");
}

/* Older releases of lavapipe end a thread's loops after so many passes in all. */
enum { LIMITED_LOOP_PASSES = 65535 };

static inline bool limits_loop_passes(const VkPhysicalDeviceProperties *device)
{
    enum { FIRST_MESA_SEEN_WITHOUT_LIMIT = 26 };
    return is_slow_to_unroll(device) &&
           VK_API_VERSION_MAJOR(device->driverVersion) < FIRST_MESA_SEEN_WITHOUT_LIMIT;
}

/* Whether to keep the driver from unrolling loops that hold the watches' checks. Where passes are limited,
 * more of them could change results. */
static inline bool prefers_rolled_loops(const VkPhysicalDeviceProperties *device)
{
    return is_slow_to_unroll(device) && !limits_loop_passes(device);
}
