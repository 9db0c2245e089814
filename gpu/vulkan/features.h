/* The optional features of a device of our own. Every one that a kernel could use is turned on, so that a
 * kernel runs here if it can run on that device at all. */
#pragma once

#include "gpu/spirv/core/reflect.h"
#include "gpu/vulkan/context.h"

struct device_features {
    uint64_t lacking;            /* a bit for each optional capability in features.c that the device lacks */
    uint32_t lacking_extensions; /* and for each optional extension */
    uint32_t subgroup_sizes;     /* the sizes that a pipeline may ask for, which are powers of two, ORed */
    unsigned robustness;         /* the bits of enum robustness that are turned on */
    bool describes_pipelines;    /* VK_KHR_pipeline_executable_properties is on */
};

/* Makes gpu->device and gpu->queue on gpu->physical, and loads the device's functions. It turns on as
 * much of `robustness` as the device has, and no more. */
bool create_logical_device(struct task *task, struct gpu_context *gpu, unsigned robustness,
                           struct device_features *features);

/* Fails, naming the feature, if the kernel needs one that the device lacks. */
bool check_capabilities(struct task *task, const struct gpu_context *gpu,
                        const struct device_features *features, const struct kernel_interface *kernel);
