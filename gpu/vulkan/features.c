/* Creates a logical device with all its features. One chain of structures is built from the device's version
 * and extensions; the driver fills it in with what it has, and gets the same chain back as the request. */
#include "gpu/vulkan/features.h"

#include "trace/base/memory.h"

#include <spirv/unified1/spirv.h>

enum {
    CAPABILITY_COOPERATIVE_MATRIX = 6022, /* SpvCapabilityCooperativeMatrixKHR, which old headers lack */
    MAX_FLAGS = 32,                       /* in the structure of features of one extension */
    MAX_KNOWN_EXTENSIONS = 8,             /* those that chain_structures() names itself */
};

/* Extensions for compute, each with the type of its structure of features. Some are newer than our headers,
 * so the types are given as numbers and the structures are treated as plain arrays of flags. */
enum { KHR_COOPERATIVE_MATRIX }; /* its index here */
static const struct {
    const char *name;
    int32_t structure_type;
} opaque_extensions[] = {
    [KHR_COOPERATIVE_MATRIX] = {"VK_KHR_cooperative_matrix", 1000506000},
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

/* The capabilities that get a message of their own when a device lacks them. See has_capability(). */
static const struct {
    uint32_t capability;
    const char *description;
} optional_capabilities[] = {
    {SpvCapabilityFloat16, "16-bit floats (shaderFloat16)"},
    {SpvCapabilityInt8, "8-bit integers (shaderInt8)"},
    {SpvCapabilityFloat64, "doubles (shaderFloat64)"},
    {SpvCapabilityInt64, "64-bit integers (shaderInt64)"},
    {SpvCapabilityInt16, "16-bit integers (shaderInt16)"},
    {SpvCapabilityInt64Atomics, "64-bit atomics"},
    {SpvCapabilityShaderClockKHR, "a shader clock (VK_KHR_shader_clock)"},
    {SpvCapabilityAtomicFloat32AddEXT, "float atomics"},
    {CAPABILITY_COOPERATIVE_MATRIX, "cooperative matrices"},
};
static_assert(COUNT_OF(optional_capabilities) <= 32, "each needs a bit of device_features.lacking");

/* What vkCreateDevice is asked for. A structure that is not chained to `core` stays zero. */
struct request {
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
        VkBool32 flags[MAX_FLAGS];
    } opaque[COUNT_OF(opaque_extensions)];

    const char *extensions[MAX_KNOWN_EXTENSIONS + COUNT_OF(opaque_extensions)];
    uint32_t extension_count;

    VkExtensionProperties *offered; /* by the device */
    uint32_t offered_count;
};

/* ---- Building the request ---- */

/* Free `request->offered` even on failure. */
static bool list_extensions(struct task *task, const struct gpu_context *gpu, struct request *request)
{
    uint32_t *count = &request->offered_count;
    if (!VK_TRY(task, &gpu->vk, EnumerateDeviceExtensionProperties, gpu->physical, NULL, count, NULL))
        return false;
    request->offered = allocate(task, *count, sizeof *request->offered);
    if (!request->offered)
        return false;
    return VK_TRY(task, &gpu->vk, EnumerateDeviceExtensionProperties, gpu->physical, NULL, count,
                  request->offered);
}

static bool enable_if_offered(struct request *request, const char *name)
{
    for (uint32_t i = 0; i < request->offered_count; i++) {
        if (strcmp(request->offered[i].extensionName, name) == 0) {
            assert(request->extension_count < COUNT_OF(request->extensions));
            request->extensions[request->extension_count++] = name;
            return true;
        }
    }
    return false;
}

static void chain(struct request *request, void *structure, VkStructureType type)
{
    *(VkBaseOutStructure *)structure = (VkBaseOutStructure){.sType = type, .pNext = request->core.pNext};
    request->core.pNext = structure;
}

/* Enables the extensions that the device has, and chains the structures that it understands. */
static void chain_structures(struct request *request, uint32_t version)
{
    if (version >= VK_API_VERSION_1_2) {
        chain(request, &request->v11, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES);
        chain(request, &request->v12, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
    } else {
        chain(request, &request->storage16, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES);
        if (enable_if_offered(request, VK_KHR_SHADER_FLOAT16_INT8_EXTENSION_NAME))
            chain(request, &request->float16, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES);
    }
    if (version >= VK_API_VERSION_1_3)
        chain(request, &request->v13, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES);

    if (enable_if_offered(request, VK_KHR_SHADER_CLOCK_EXTENSION_NAME))
        chain(request, &request->clock, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CLOCK_FEATURES_KHR);
    if (enable_if_offered(request, VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME))
        chain(request, &request->atomic_float,
              VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT);
    if (version >= VK_API_VERSION_1_2) {
        for (size_t i = 0; i < COUNT_OF(opaque_extensions); i++)
            if (enable_if_offered(request, opaque_extensions[i].name))
                chain(request, &request->opaque[i], (VkStructureType)opaque_extensions[i].structure_type);
    }

    enable_if_offered(request, VK_KHR_SHADER_NON_SEMANTIC_INFO_EXTENSION_NAME);
    enable_if_offered(request, "VK_KHR_portability_subset");
}

/* ---- Reading the driver's answer ---- */

/* Needs a case for each row of optional_capabilities. */
static bool has_capability(const struct request *has, uint32_t capability)
{
    switch (capability) {
    case SpvCapabilityFloat16: return has->v12.shaderFloat16 || has->float16.shaderFloat16;
    case SpvCapabilityInt8: return has->v12.shaderInt8 || has->float16.shaderInt8;
    case SpvCapabilityFloat64: return has->core.features.shaderFloat64;
    case SpvCapabilityInt64: return has->core.features.shaderInt64;
    case SpvCapabilityInt16: return has->core.features.shaderInt16;
    case SpvCapabilityInt64Atomics:
        return has->v12.shaderBufferInt64Atomics || has->v12.shaderSharedInt64Atomics;
    case SpvCapabilityShaderClockKHR: return has->clock.shaderSubgroupClock || has->clock.shaderDeviceClock;
    case SpvCapabilityAtomicFloat32AddEXT:
        return has->atomic_float.shaderBufferFloat32AtomicAdd ||
               has->atomic_float.shaderSharedFloat32AtomicAdd;
    case CAPABILITY_COOPERATIVE_MATRIX: return has->opaque[KHR_COOPERATIVE_MATRIX].flags[0];
    default: assert(!"an optional capability has no case"); return false;
    }
}

/* Needs a device with subgroupSizeControl. */
static uint32_t read_subgroup_sizes(const struct gpu_context *gpu)
{
    VkPhysicalDeviceSubgroupSizeControlProperties sizes = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES,
    };
    VkPhysicalDeviceProperties2 properties = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
        .pNext = &sizes,
    };
    gpu->vk.GetPhysicalDeviceProperties2(gpu->physical, &properties);
    if (!(sizes.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT))
        return 0;

    /* This is the sum of the powers of two from the least size to the greatest. */
    return 2 * sizes.maxSubgroupSize - sizes.minSubgroupSize;
}

static struct device_features summarise_features(const struct gpu_context *gpu, const struct request *request)
{
    struct device_features features = {0};
    for (size_t i = 0; i < COUNT_OF(optional_capabilities); i++)
        if (!has_capability(request, optional_capabilities[i].capability))
            features.lacking |= UINT32_C(1) << i;
    if (request->v13.subgroupSizeControl)
        features.subgroup_sizes = read_subgroup_sizes(gpu);
    return features;
}

bool create_logical_device(struct task *task, struct gpu_context *gpu, struct device_features *features)
{
    struct request request = {.core.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
    if (list_extensions(task, gpu, &request)) {
        chain_structures(&request, gpu->properties.apiVersion);
        gpu->vk.GetPhysicalDeviceFeatures2(gpu->physical, &request.core);
        *features = summarise_features(gpu, &request);
    }
    free(request.offered);
    if (!task_running(task))
        return false;

    const float priority = 1;
    VkDeviceQueueCreateInfo queue = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
        .queueFamilyIndex = gpu->queue_family,
        .queueCount = 1,
        .pQueuePriorities = &priority,
    };
    VkDeviceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .pNext = &request.core,
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &queue,
        .enabledExtensionCount = request.extension_count,
        .ppEnabledExtensionNames = request.extensions,
    };
    if (!VK_TRY(task, &gpu->vk, CreateDevice, gpu->physical, &info, NULL, &gpu->device))
        return false;
    if (!vk_load_device(task, &gpu->vk, gpu->device))
        return false;
    gpu->vk.GetDeviceQueue(gpu->device, gpu->queue_family, 0, &gpu->queue);
    return true;
}

bool check_capabilities(struct task *task, const struct gpu_context *gpu,
                        const struct device_features *features, const struct kernel_interface *kernel)
{
    for (size_t i = 0; i < kernel->capabilities.count; i++) {
        for (size_t n = 0; n < COUNT_OF(optional_capabilities); n++) {
            bool is_lacking = features->lacking >> n & 1;
            if (is_lacking && kernel->capabilities.items[i] == optional_capabilities[n].capability)
                return task_fail(task, GPUTRACE_E_LIMIT,
                                 "the kernel needs %s, which %s lacks: try another --device",
                                 optional_capabilities[n].description, gpu->properties.deviceName);
        }
    }
    return true;
}
