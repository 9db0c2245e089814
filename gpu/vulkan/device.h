/* A Vulkan device of our own, for running kernels. */
#pragma once

#include "gpu/spirv/core/reflect.h"
#include "gpu/vulkan/link.h"

struct device {
    struct link link;
    VkInstance instance;
    VkDebugUtilsMessengerEXT messenger;
    PFN_vkDestroyDebugUtilsMessengerEXT destroy_messenger;
    uint32_t lacking;        /* a bit for each of the capabilities that features.c knows */
    uint32_t subgroup_sizes; /* each that a pipeline may ask for, as a bit of that value */
    uint32_t timestamp_bits; /* 0 if the queue has no clock */
};

/* `wanted` is a number or part of a name; NULL goes by GPUTRACE_DEVICE, then prefers a real GPU. Close the
 * device even on failure. */
bool device_open(struct task *task, const char *wanted, bool validate, struct device *device);
void device_close(struct device *device);

/* Whether an instance can be made. */
bool vulkan_starts(void);

/* features.c: makes link->device and link->queue. */
bool create_logical_device(struct task *task, struct device *device);
/* Says what the kernel needs and the device lacks. */
bool check_capabilities(struct task *task, const struct device *device,
                        const struct kernel_interface *kernel);
