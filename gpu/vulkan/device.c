#include "gpu/vulkan/device.h"

#include "trace/base/parse.h"
#include "trace/base/text.h"

#include <strings.h>

enum { MAX_DEVICES = 32, MAX_QUEUE_FAMILIES = 32 };

static VKAPI_ATTR VkBool32 VKAPI_CALL on_validation_error(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                                          VkDebugUtilsMessageTypeFlagsEXT types,
                                                          const VkDebugUtilsMessengerCallbackDataEXT *data,
                                                          void *task)
{
    (void)severity;
    (void)types;
    task_fail(task, GPUTRACE_E_DEVICE, "%s", data->pMessage);
    return VK_FALSE;
}

static bool listen_to_validation(struct task *task, struct device *device, PFN_vkGetInstanceProcAddr get)
{
    VkDebugUtilsMessengerCreateInfoEXT info = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        .pfnUserCallback = on_validation_error,
        .pUserData = task,
    };
    PFN_vkCreateDebugUtilsMessengerEXT create =
        (PFN_vkCreateDebugUtilsMessengerEXT)get(device->instance, "vkCreateDebugUtilsMessengerEXT");
    device->destroy_messenger =
        (PFN_vkDestroyDebugUtilsMessengerEXT)get(device->instance, "vkDestroyDebugUtilsMessengerEXT");
    return vk_check(task, "vkCreateDebugUtilsMessengerEXT",
                    create(device->instance, &info, NULL, &device->messenger));
}

static bool fail_no_device(struct task *task)
{
    return task_fail(task, GPUTRACE_E_DEVICE,
                     "no Vulkan device: install a GPU driver or mesa-vulkan-drivers");
}

static bool create_instance(struct task *task, struct device *device, bool validate)
{
    PFN_vkGetInstanceProcAddr get = vk_open_loader(task);
    if (!get)
        return false;
    VkValidationFeaturesEXT barrier_checks = {
        .sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
        .enabledValidationFeatureCount = 1,
        .pEnabledValidationFeatures =
            (VkValidationFeatureEnableEXT[]){VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT},
    };
    VkInstanceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pNext = validate ? &barrier_checks : NULL,
        .pApplicationInfo =
            &(VkApplicationInfo){VK_STRUCTURE_TYPE_APPLICATION_INFO, .pApplicationName = "gputrace",
                                 .apiVersion = VK_API_VERSION_1_3},
        .enabledLayerCount = validate,
        .ppEnabledLayerNames = (const char *[]){"VK_LAYER_KHRONOS_validation"},
        .enabledExtensionCount = validate ? 2 : 0,
        .ppEnabledExtensionNames =
            (const char *[]){VK_EXT_DEBUG_UTILS_EXTENSION_NAME, VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME},
    };
    PFN_vkCreateInstance create = (PFN_vkCreateInstance)get(NULL, "vkCreateInstance");
    VkResult result = create(&info, NULL, &device->instance);
    if (result == VK_ERROR_INCOMPATIBLE_DRIVER)
        return fail_no_device(task);
    if (!vk_check(task, "vkCreateInstance", result))
        return task_blame(task, "no Vulkan device");
    return vk_load_instance(task, &device->link.vk, get, device->instance) &&
           (!validate || listen_to_validation(task, device, get));
}

static bool find_compute_queue(const struct link *link, VkPhysicalDevice physical, uint32_t *family,
                               uint32_t *timestamp_bits)
{
    VkQueueFamilyProperties families[MAX_QUEUE_FAMILIES];
    uint32_t count = MAX_QUEUE_FAMILIES;
    link->vk.GetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
    for (*family = 0; *family < count; ++*family) {
        *timestamp_bits = families[*family].timestampValidBits;
        if (families[*family].queueFlags & VK_QUEUE_COMPUTE_BIT)
            return true;
    }
    return false;
}

static bool is_wanted(const char *wanted, uint32_t number, const char *name)
{
    uint64_t wanted_number;
    if (parse_count(wanted, &wanted_number) && wanted_number < MAX_DEVICES)
        return wanted_number == number;
    if (strcasecmp(wanted, "lavapipe") == 0) /* which calls itself otherwise */
        wanted = "llvmpipe";
    for (; *name; name++)
        if (strncasecmp(name, wanted, strlen(wanted)) == 0)
            return true;
    return false;
}

static int preference(const VkPhysicalDeviceProperties *properties)
{
    switch (properties->deviceType) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU: return 4;
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU: return 3;
    case VK_PHYSICAL_DEVICE_TYPE_CPU: return 1;
    default: return 2;
    }
}

static bool choose_physical_device(struct task *task, struct device *device, const char *wanted)
{
    struct link *link = &device->link;
    VkPhysicalDevice all[MAX_DEVICES];
    uint32_t count = MAX_DEVICES, family, timestamp_bits;
    if (link->vk.EnumeratePhysicalDevices(device->instance, &count, all) < 0)
        count = 0;
    char names[360] = "";
    int best = 0;
    for (uint32_t i = 0; i < count; i++) {
        VkPhysicalDeviceProperties properties;
        link->vk.GetPhysicalDeviceProperties(all[i], &properties);
        if (properties.apiVersion < VK_API_VERSION_1_1 ||
            !find_compute_queue(link, all[i], &family, &timestamp_bits))
            continue;
        append_to(names, sizeof names, "%s%" PRIu32 ": %s", *names ? "; " : "", i, properties.deviceName);
        if ((!wanted || is_wanted(wanted, i, properties.deviceName)) && preference(&properties) > best) {
            best = preference(&properties);
            link->physical = all[i];
            link->queue_family = family;
            device->timestamp_bits = timestamp_bits;
            link->properties = properties;
        }
    }
    if (!*names)
        return fail_no_device(task);
    return best || task_fail(task, GPUTRACE_E_INVALID, "no device matches \"%.60s\". The devices are %s",
                             wanted, names);
}

static const char *setting(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

bool device_open(struct task *task, const char *wanted, bool validate, struct device *device)
{
    *device = (struct device){0};
    validate |= setting("GPUTRACE_VALIDATE") && strcmp(setting("GPUTRACE_VALIDATE"), "0") != 0;
    return create_instance(task, device, validate) &&
           choose_physical_device(task, device, wanted ? wanted : setting("GPUTRACE_DEVICE")) &&
           create_logical_device(task, device) && link_open(task, &device->link);
}

void device_close(struct device *device)
{
    struct link *link = &device->link;
    link_close(link);
    if (link->device && link->vk.DestroyDevice)
        link->vk.DestroyDevice(link->device, NULL);
    if (device->messenger)
        device->destroy_messenger(device->instance, device->messenger, NULL);
    if (device->instance && link->vk.DestroyInstance)
        link->vk.DestroyInstance(device->instance, NULL);
}

bool vulkan_starts(void)
{
    struct device device = {0};
    bool starts = create_instance(&(struct task){0}, &device, false);
    device_close(&device);
    return starts;
}
