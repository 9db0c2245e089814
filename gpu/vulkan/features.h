/* The optional features of a device of our own. Every one that the device offers is turned on, so that a
 * kernel runs here if it can run on that device at all. */
#pragma once

#include "gpu/spirv/core/reflect.h"
#include "gpu/vulkan/context.h"

struct device_features {
    uint32_t lacking;        /* a bit for each optional capability in features.c that the device lacks */
    uint32_t subgroup_sizes; /* the sizes that a pipeline may ask for, which are powers of two, ORed */
};

/* Makes gpu->device and gpu->queue on gpu->physical, and loads the device's functions. */
bool create_logical_device(struct task *task, struct gpu_context *gpu, struct device_features *features);

/* Fails, naming the feature, if the kernel needs one that the device lacks. */
bool check_capabilities(struct task *task, const struct gpu_context *gpu,
                        const struct device_features *features, const struct kernel_interface *kernel);
