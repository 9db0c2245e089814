/* Turns on every feature that the device offers, so that a kernel runs here if it can run on the device at
 * all. */
#include "gpu/vulkan/device.h"
#include "trace/base/memory.h"

#include <spirv/unified1/spirv.h>

/* Extensions for compute, some newer than our headers, each with the type of its structure of features. */
static const struct {
    const char *name;
    int32_t type;
} other_extensions[] = {
    {"VK_KHR_cooperative_matrix", 1000506000},
    {"VK_NV_cooperative_matrix", 1000249000},
    {"VK_NV_cooperative_matrix2", 1000593000},
    {"VK_KHR_shader_bfloat16", 1000141000},
    {"VK_EXT_shader_atomic_float2", 1000273000},
    {"VK_KHR_workgroup_memory_explicit_layout", 1000336000},
    {"VK_KHR_shader_subgroup_uniform_control_flow", 1000323000},
    {"VK_KHR_shader_subgroup_rotate", 1000416000},
    {"VK_KHR_shader_maximal_reconvergence", 1000434000},
    {"VK_KHR_shader_expect_assume", 1000544000},
    {"VK_KHR_shader_float_controls2", 1000528000},
};

static const struct {
    SpvCapability capability;
    const char *name;
} optional_capabilities[] = {
    {SpvCapabilityFloat16, "16-bit floats (shaderFloat16)"},
    {SpvCapabilityInt8, "8-bit integers (shaderInt8)"},
    {SpvCapabilityFloat64, "doubles (shaderFloat64)"},
    {SpvCapabilityInt64, "64-bit integers (shaderInt64)"},
    {SpvCapabilityInt16, "16-bit integers (shaderInt16)"},
    {SpvCapabilityInt64Atomics, "64-bit atomics"},
    {SpvCapabilityShaderClockKHR, "a shader clock (VK_KHR_shader_clock)"},
    {SpvCapabilityAtomicFloat32AddEXT, "float atomics"},
    {(SpvCapability)6022, "cooperative matrices"},
};

struct features {
    VkPhysicalDeviceFeatures2 core;
    VkPhysicalDeviceVulkan11Features v11;
    VkPhysicalDeviceVulkan12Features v12;
    VkPhysicalDeviceVulkan13Features v13;
    VkPhysicalDevice16BitStorageFeatures storage16;
    VkPhysicalDeviceShaderFloat16Int8Features float16;
    VkPhysicalDeviceShaderClockFeaturesKHR clock;
    VkPhysicalDeviceShaderAtomicFloatFeaturesEXT atomic_float;

    struct {
        VkBaseOutStructure base;
        VkBool32 flags[32];
    } others[COUNT_OF(other_extensions)];

    const char *extensions[8 + COUNT_OF(other_extensions)];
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
    for (size_t i = 0; i < COUNT_OF(other_extensions) && version >= VK_API_VERSION_1_2; i++)
        if (enable_if_offered(f, other_extensions[i].name))
            chain(f, &f->others[i], (VkStructureType)other_extensions[i].type);
    enable_if_offered(f, VK_KHR_SHADER_NON_SEMANTIC_INFO_EXTENSION_NAME);
    enable_if_offered(f, "VK_KHR_portability_subset");
}

static void note_features(struct device *device, const struct features *f)
{
    const VkBool32 present[COUNT_OF(optional_capabilities)] = {
        f->v12.shaderFloat16 | f->float16.shaderFloat16,
        f->v12.shaderInt8 | f->float16.shaderInt8,
        f->core.features.shaderFloat64,
        f->core.features.shaderInt64,
        f->core.features.shaderInt16,
        f->v12.shaderBufferInt64Atomics | f->v12.shaderSharedInt64Atomics,
        f->clock.shaderSubgroupClock | f->clock.shaderDeviceClock,
        f->atomic_float.shaderBufferFloat32AtomicAdd | f->atomic_float.shaderSharedFloat32AtomicAdd,
        f->others[0].flags[0],
    };
    for (size_t i = 0; i < COUNT_OF(present); i++)
        device->lacking |= (uint32_t)!present[i] << i;
    VkPhysicalDeviceSubgroupSizeControlProperties sizes = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES};
    if (f->v13.subgroupSizeControl)
        device->link.vk.GetPhysicalDeviceProperties2(
            device->link.physical,
            &(VkPhysicalDeviceProperties2){.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                           .pNext = &sizes});
    if (sizes.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT)
        device->subgroup_sizes = 2 * sizes.maxSubgroupSize - sizes.minSubgroupSize;
}

bool check_capabilities(struct task *task, const struct device *device, const struct kernel_interface *kernel)
{
    for (size_t i = 0; i < kernel->capabilities.count; i++)
        for (size_t n = 0; n < COUNT_OF(optional_capabilities); n++)
            if (kernel->capabilities.items[i] == optional_capabilities[n].capability &&
                device->lacking >> n & 1)
                return task_fail(task, GPUTRACE_E_LIMIT,
                                 "the kernel needs %s, which %s lacks: try another --device",
                                 optional_capabilities[n].name, device->link.properties.deviceName);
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

bool create_logical_device(struct task *task, struct device *device)
{
    struct link *link = &device->link;
    struct features features = {.core.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
    if (list_extensions(task, link, &features)) {
        ask_for_features(&features, link->properties.apiVersion);
        link->vk.GetPhysicalDeviceFeatures2(link->physical, &features.core);
        note_features(device, &features);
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
    if (!task_running(task) ||
        !VK_TRY(task, &link->vk, CreateDevice, link->physical, &info, NULL, &link->device) ||
        !vk_load_device(task, &link->vk, link->device))
        return false;
    link->vk.GetDeviceQueue(link->device, link->queue_family, 0, &link->queue);
    return true;
}
