/* A Vulkan device of our own, for running kernels. */
#pragma once

#include "gpu/spirv/reflect.h"
#include "gpu/vulkan/link.h"

struct device {
    struct link link;
    VkInstance instance;
    VkDebugUtilsMessengerEXT messenger;
    PFN_vkDestroyDebugUtilsMessengerEXT destroy_messenger;
};

/* `wanted` is a number or part of a name; NULL goes by GPUTRACE_DEVICE, then prefers a real GPU. Enables what
 * the kernel needs, or says what the device lacks. Close the device even on failure. */
bool device_open(struct task *task, const char *wanted, bool validate, const struct kernel_interface *kernel,
                 struct device *device);
void device_close(struct device *device);

/* Whether an instance can be made. */
bool vulkan_starts(void);

/* features.c: makes link->device and link->queue. */
bool create_logical_device(struct task *task, struct link *link, const struct kernel_interface *kernel);
