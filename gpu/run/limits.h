/* Whether a device can run a job. A driver may crash or misbehave past its limits, so they are checked first.
 */
#pragma once

#include "gpu/vulkan/device.h"

/* Fails, naming the first limit that the job would pass or the first feature that the device lacks. */
bool check_limits(struct task *task, const struct device *device, const struct kernel_interface *kernel,
                  const struct job *job);
