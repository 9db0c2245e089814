/* What to do differently for one driver. */
#pragma once

#include "gpu/vulkan/functions.h"
#include "trace/base/text.h"

/* Whether to keep the driver from unrolling loops that hold the watches' checks. lavapipe is slow to compile
 * them. A GPU would keep a matrix product's sums in memory instead of registers. Older releases of lavapipe
 * end a thread's loops after 65,535 passes in all, so there more passes could change results. */
static inline bool prefers_rolled_loops(const VkPhysicalDeviceProperties *device)
{
    enum { FIRST_MESA_SEEN_WITHOUT_LIMIT = 26 };
    return starts_with(device->deviceName, "llvmpipe") &&
           VK_API_VERSION_MAJOR(device->driverVersion) >= FIRST_MESA_SEEN_WITHOUT_LIMIT;
}
