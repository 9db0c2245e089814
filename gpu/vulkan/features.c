/* Turns on every feature that the device offers, so that a kernel runs here if it can run on the device at
 * all. */
#include "gpu/vulkan/device.h"
#include "trace/base/memory.h"

#include <spirv/unified1/spirv.h>

struct features {
    VkPhysicalDeviceFeatures2 core;
    VkPhysicalDeviceVulkan11Features v11;
    VkPhysicalDeviceVulkan12Features v12;
    VkPhysicalDeviceVulkan13Features v13;
    VkPhysicalDevice16BitStorageFeatures storage16;
    VkPhysicalDeviceShaderFloat16Int8Features float16;
    VkPhysicalDeviceShaderClockFeaturesKHR clock;
    VkPhysicalDeviceShaderAtomicFloatFeaturesEXT atomic_float;

    const char *extensions[8];
    uint32_t extension_count;
    VkExtensionProperties *offered;
    uint32_t offered_count;
};

static void chain(struct features *features, void *structure, VkStructureType type)
{
    *(VkBaseOutStructure *)structure = (VkBaseOutStructure){type, features->core.pNext};
    features->core.pNext = structure;
}

static bool enable_if_offered(struct features *features, const char *name)
{
    for (uint32_t i = 0; i < features->offered_count; i++) {
        if (strcmp(features->offered[i].extensionName, name) == 0) {
            features->extensions[features->extension_count++] = name;
            return true;
        }
    }
    return false;
}

static void ask_for_features(struct features *f, uint32_t version)
{
    if (version >= VK_API_VERSION_1_2) {
        chain(f, &f->v11, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES);
        chain(f, &f->v12, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
    } else {
        chain(f, &f->storage16, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES);
        if (enable_if_offered(f, VK_KHR_SHADER_FLOAT16_INT8_EXTENSION_NAME))
            chain(f, &f->float16, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES);
    }
    if (version >= VK_API_VERSION_1_3)
        chain(f, &f->v13, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES);
    if (enable_if_offered(f, VK_KHR_SHADER_CLOCK_EXTENSION_NAME))
        chain(f, &f->clock, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CLOCK_FEATURES_KHR);
    if (enable_if_offered(f, VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME))
        chain(f, &f->atomic_float, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT);
    enable_if_offered(f, VK_KHR_SHADER_NON_SEMANTIC_INFO_EXTENSION_NAME);
    enable_if_offered(f, "VK_KHR_portability_subset");
}

static bool check_capabilities(struct task *task, const struct link *link, const struct features *f,
                               const struct kernel_interface *kernel)
{
    const struct {
        SpvCapability capability;
        VkBool32 present;
        const char *name;
    } needs[] = {
        {SpvCapabilityFloat16, f->v12.shaderFloat16 | f->float16.shaderFloat16,
         "16-bit floats (shaderFloat16)"},
        {SpvCapabilityInt8, f->v12.shaderInt8 | f->float16.shaderInt8, "8-bit integers (shaderInt8)"},
        {SpvCapabilityFloat64, f->core.features.shaderFloat64, "doubles (shaderFloat64)"},
        {SpvCapabilityInt64, f->core.features.shaderInt64, "64-bit integers (shaderInt64)"},
        {SpvCapabilityInt16, f->core.features.shaderInt16, "16-bit integers (shaderInt16)"},
        {SpvCapabilityInt64Atomics, f->v12.shaderBufferInt64Atomics | f->v12.shaderSharedInt64Atomics,
         "64-bit atomics"},
        {SpvCapabilityShaderClockKHR, f->clock.shaderSubgroupClock | f->clock.shaderDeviceClock,
         "a shader clock"},
        {SpvCapabilityAtomicFloat32AddEXT,
         f->atomic_float.shaderBufferFloat32AtomicAdd | f->atomic_float.shaderSharedFloat32AtomicAdd,
         "float atomics"},
    };
    for (size_t i = 0; i < kernel->capabilities.count; i++)
        for (size_t n = 0; n < COUNT_OF(needs); n++)
            if (kernel->capabilities.items[i] == needs[n].capability && !needs[n].present)
                return task_fail(task, GPUTRACE_E_LIMIT,
                                 "the kernel needs %s, which %s lacks: try another --device", needs[n].name,
                                 link->properties.deviceName);
    return true;
}

static bool list_extensions(struct task *task, const struct link *link, struct features *f)
{
    return VK_TRY(task, &link->vk, EnumerateDeviceExtensionProperties, link->physical, NULL,
                  &f->offered_count, NULL) &&
           (f->offered = allocate(task, f->offered_count, sizeof *f->offered)) &&
           VK_TRY(task, &link->vk, EnumerateDeviceExtensionProperties, link->physical, NULL,
                  &f->offered_count, f->offered);
}

bool create_logical_device(struct task *task, struct link *link, const struct kernel_interface *kernel)
{
    struct features features = {.core.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
    if (list_extensions(task, link, &features)) {
        ask_for_features(&features, link->properties.apiVersion);
        link->vk.GetPhysicalDeviceFeatures2(link->physical, &features.core);
    }
    free(features.offered);
    VkDeviceQueueCreateInfo queue = {
        VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, NULL, 0, link->queue_family, 1, (float[]){1}};
    VkDeviceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .pNext = &features.core,
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &queue,
        .enabledExtensionCount = features.extension_count,
        .ppEnabledExtensionNames = features.extensions,
    };
    if (!task_running(task) || !check_capabilities(task, link, &features, kernel) ||
        !VK_TRY(task, &link->vk, CreateDevice, link->physical, &info, NULL, &link->device) ||
        !vk_load_device(task, &link->vk, link->device))
        return false;
    link->vk.GetDeviceQueue(link->device, link->queue_family, 0, &link->queue);
    return true;
}
