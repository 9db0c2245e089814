/* Opens the client's device, with the extensions of a scenario and all of their features. */
#include "tests/client/client.h"

#include <string.h>

enum { MAX_EXTENSIONS = 8 };

/* Any structure of features. */
struct features {
    VkBaseOutStructure base;
    VkBool32 bits[64];
};

static const struct {
    const char *extension;
    VkStructureType sType;
} feature_types[] = {
    {VULKAN_1_4, TYPE(PHYSICAL_DEVICE_VULKAN_1_4_FEATURES)},
    {"VK_EXT_conditional_rendering", TYPE(PHYSICAL_DEVICE_CONDITIONAL_RENDERING_FEATURES_EXT)},
    {"VK_EXT_descriptor_buffer", TYPE(PHYSICAL_DEVICE_DESCRIPTOR_BUFFER_FEATURES_EXT)},
    {"VK_EXT_descriptor_heap", TYPE(PHYSICAL_DEVICE_DESCRIPTOR_HEAP_FEATURES_EXT)},
    {"VK_EXT_device_generated_commands", TYPE(PHYSICAL_DEVICE_DEVICE_GENERATED_COMMANDS_FEATURES_EXT)},
    {"VK_EXT_pipeline_robustness", TYPE(PHYSICAL_DEVICE_PIPELINE_ROBUSTNESS_FEATURES_EXT)},
    {"VK_EXT_robustness2", TYPE(PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT)},
    {"VK_EXT_shader_object", TYPE(PHYSICAL_DEVICE_SHADER_OBJECT_FEATURES_EXT)},
    {"VK_KHR_maintenance5", TYPE(PHYSICAL_DEVICE_MAINTENANCE_5_FEATURES_KHR)},
    {"VK_KHR_maintenance6", TYPE(PHYSICAL_DEVICE_MAINTENANCE_6_FEATURES_KHR)},
};

static bool is_listed(const char *const *names, const char *name)
{
    while (*names && strcmp(*names, name) != 0)
        names++;
    return *names;
}

static bool offers(const struct gpu *gpu, const char *name)
{
    uint32_t count;
    MUST(vkEnumerateDeviceExtensionProperties(gpu->physical, NULL, &count, NULL));
    VkExtensionProperties *offered = calloc(count, sizeof *offered);
    require(offered, "list the extensions");
    MUST(vkEnumerateDeviceExtensionProperties(gpu->physical, NULL, &count, offered));

    bool is_offered = false;
    for (uint32_t i = 0; i < count; i++)
        is_offered |= strcmp(offered[i].extensionName, name) == 0;
    free(offered);
    return is_offered;
}

static void open_instance(struct gpu *gpu)
{
    uint32_t version = VK_MAKE_API_VERSION(0, 1, gpu->is_1_4 ? 4 : 3, 0);
    VkInstanceCreateInfo instance = {
        TYPE(INSTANCE_CREATE_INFO),
        .pApplicationInfo = &(VkApplicationInfo){TYPE(APPLICATION_INFO), .apiVersion = version},
        .enabledExtensionCount = 1,
        .ppEnabledExtensionNames = &(const char *){"VK_EXT_debug_utils"},
    };
    MUST(vkCreateInstance(&instance, NULL, &gpu->instance));
    vkEnumeratePhysicalDevices(gpu->instance, &(uint32_t){1}, &gpu->physical);

    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(gpu->physical, &properties);
    require_feature(properties.apiVersion >= version, gpu->is_1_4 ? VULKAN_1_4 : "Vulkan 1.3");
    gpu->limits = properties.limits;
}

/* Returns how many it listed. Push descriptors are on wherever the driver has them, and so is any extension
 * that CLIENT_EXTENSION names, which a layer may offer. */
static uint32_t list_extensions(const struct gpu *gpu, const char *const *wanted, const char **names)
{
    uint32_t count = 0;
    for (; *wanted && !gpu->is_1_4; wanted++) {
        require_feature(offers(gpu, *wanted), *wanted);
        names[count++] = *wanted;
    }
    if (!gpu->is_1_4 && offers(gpu, "VK_KHR_push_descriptor"))
        names[count++] = "VK_KHR_push_descriptor";
    if (getenv("CLIENT_EXTENSION"))
        names[count++] = getenv("CLIENT_EXTENSION");
    return count;
}

void open_device(struct gpu *gpu, const char *const *extensions)
{
    gpu->is_1_4 = is_listed(extensions, VULKAN_1_4);
    open_instance(gpu);
    const char *names[MAX_EXTENSIONS];
    uint32_t count = list_extensions(gpu, extensions, names);

    VkPhysicalDeviceVulkan13Features features13 = {TYPE(PHYSICAL_DEVICE_VULKAN_1_3_FEATURES)};
    struct features more[COUNT_OF(feature_types)] = {0};
    for (size_t i = 0; i < COUNT_OF(feature_types); i++) {
        if (!is_listed(extensions, feature_types[i].extension))
            continue;
        more[i].base = (VkBaseOutStructure){feature_types[i].sType, features13.pNext};
        features13.pNext = &more[i];
    }
    VkPhysicalDeviceVulkan12Features features12 = {TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES),
                                                   .pNext = &features13};
    VkPhysicalDeviceFeatures2 features = {TYPE(PHYSICAL_DEVICE_FEATURES_2), .pNext = &features12};
    vkGetPhysicalDeviceFeatures2(gpu->physical, &features);
    gpu->has_addresses = features12.bufferDeviceAddress;

    VkDeviceQueueCreateInfo queue = {TYPE(DEVICE_QUEUE_CREATE_INFO), .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo device = {
        TYPE(DEVICE_CREATE_INFO),       .pNext = &features,
        .queueCreateInfoCount = 1,      .pQueueCreateInfos = &queue,
        .enabledExtensionCount = count, .ppEnabledExtensionNames = names,
    };
    MUST(vkCreateDevice(gpu->physical, &device, NULL, &gpu->device));
    vkGetDeviceQueue(gpu->device, 0, 0, &gpu->queue);
}

PFN_vkVoidFunction find_command(const struct gpu *gpu, const char *name)
{
    char spelling[128];
    size_t length = strlen(name);
    if (gpu->is_1_4 && strcmp(name + length - strlen("KHR"), "KHR") == 0)
        length -= strlen("KHR");
    snprintf(spelling, sizeof spelling, "%.*s", (int)length, name);

    PFN_vkVoidFunction command = vkGetDeviceProcAddr(gpu->device, spelling);
    require_feature(command, spelling);
    return command;
}
