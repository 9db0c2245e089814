/* A Vulkan instance and device of our own, for running kernels. */
#pragma once

#include "gpu/vulkan/context.h"
#include "gpu/vulkan/features.h"

struct device {
    struct gpu_context gpu;
    struct device_features features;
    uint32_t timestamp_bits;    /* 0 if the queue has no clock */
    unsigned wanted_robustness; /* `features` has what the device could give of it */

    /* Memory for kernels' stray accesses, made when the first needs it. Its address is compiled into them. */
    struct gpu_buffer sink;
    VkDeviceAddress sink_address;

    VkInstance instance;
    VkDebugUtilsMessengerEXT messenger; /* null unless the validation layer is on */
    PFN_vkDestroyDebugUtilsMessengerEXT destroy_messenger;
};

/* `wanted` is a device's number or a part of its name. If it is NULL, GPUTRACE_DEVICE takes its place, and
 * without that a real GPU is preferred.
 *
 * With `validate` or GPUTRACE_VALIDATE, any error from the validation layer fails `task`, which must
 * therefore outlive the device. Close the device even on failure. */
bool device_open(struct task *task, const char *wanted, bool validate, struct device *device);
void device_close(struct device *device);

/* A device opens with DEFAULT_ROBUSTNESS. For any other it is made anew, so nothing made on it may be left.
 */
bool device_set_robustness(struct task *task, struct device *device, unsigned robustness);

/* Makes the instance alone, with no validation. `device` must be zero. Close it even on failure. */
bool device_open_instance(struct task *task, struct device *device);

/* Returns whether an instance can be made on this machine. */
bool vulkan_starts(void);
