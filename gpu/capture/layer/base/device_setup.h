/* Reading the version, extensions and features that the program makes a device with. */
#pragma once

#include "gpu/capture/layer/base/device.h"

/* Names extensions, separated by commas, that the user knows to be harmless. */
#define TRUST_VARIABLE "GPUTRACE_TRUST_EXTENSIONS"

/* `api_version` is the version of Vulkan that the program may use on the device. If the device must be left
 * alone, this adds a note to the trace, so the caller must hold no lock. */
struct device_setup read_device_setup(const VkDeviceCreateInfo *info, uint32_t api_version);
