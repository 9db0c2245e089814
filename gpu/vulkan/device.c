/* Makes an instance, with the validation layer if that is wanted, and chooses one of its devices. */
#include "gpu/vulkan/device.h"

#include "trace/base/parse.h"
#include "trace/base/text.h"

#include <strings.h>

enum { MAX_DEVICES = 32, MAX_QUEUE_FAMILIES = 32, MAX_INSTANCE_EXTENSIONS = 128 };

/* ---- The instance ---- */

static VKAPI_ATTR VkBool32 VKAPI_CALL on_validation_error(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                                          VkDebugUtilsMessageTypeFlagsEXT types,
                                                          const VkDebugUtilsMessengerCallbackDataEXT *data,
                                                          void *task)
{
    (void)severity;
    (void)types;
    /* A layer that is older than the driver does not know all the features that we ask the driver about. */
    if (!strstr(data->pMessage, "unknown VkStructureType"))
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

    VkResult result = create(device->instance, &info, NULL, &device->messenger);
    return vk_check(task, "vkCreateDebugUtilsMessengerEXT", result);
}

/* What vkCreateInstance is asked for. */
struct instance_request {
    VkInstanceCreateInfo info;
    const char *extensions[3];
};

static void ask_for_extension(struct instance_request *request, const char *name)
{
    assert(request->info.enabledExtensionCount < COUNT_OF(request->extensions));
    request->extensions[request->info.enabledExtensionCount++] = name;
    request->info.ppEnabledExtensionNames = request->extensions;
}

/* Adds the validation layer, with its checks of barriers. */
static void ask_for_validation(struct instance_request *request)
{
    static const char *const layers[] = {"VK_LAYER_KHRONOS_validation"};
    static const VkValidationFeatureEnableEXT checks[] = {
        VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT};
    static const VkValidationFeaturesEXT features = {
        .sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
        .enabledValidationFeatureCount = COUNT_OF(checks),
        .pEnabledValidationFeatures = checks,
    };

    request->info.pNext = &features;
    request->info.enabledLayerCount = COUNT_OF(layers);
    request->info.ppEnabledLayerNames = layers;
    ask_for_extension(request, VK_EXT_DEBUG_UTILS_EXTENSION_NAME);
    ask_for_extension(request, VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME);
}

/* The loader hides drivers that are not fully conformant, such as MoltenVK, from a program that does not ask.
 */
static void ask_for_portability_drivers(PFN_vkGetInstanceProcAddr get, struct instance_request *request)
{
    PFN_vkEnumerateInstanceExtensionProperties list =
        (PFN_vkEnumerateInstanceExtensionProperties)get(NULL, "vkEnumerateInstanceExtensionProperties");
    VkExtensionProperties offered[MAX_INSTANCE_EXTENSIONS];
    uint32_t count = COUNT_OF(offered);
    if (!list || list(NULL, &count, offered) < 0)
        return;
    for (uint32_t i = 0; i < count; i++) {
        if (strcmp(offered[i].extensionName, VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME) == 0) {
            ask_for_extension(request, VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME);
            request->info.flags |= VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR;
            return;
        }
    }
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

    VkApplicationInfo application = {
        .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
        .pApplicationName = "gputrace",
        .apiVersion = VK_API_VERSION_1_3,
    };
    struct instance_request request = {
        .info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application},
    };
    ask_for_portability_drivers(get, &request);
    if (validate)
        ask_for_validation(&request);

    PFN_vkCreateInstance create = (PFN_vkCreateInstance)get(NULL, "vkCreateInstance");
    VkResult result = create(&request.info, NULL, &device->instance);
    if (result == VK_ERROR_INCOMPATIBLE_DRIVER)
        return fail_no_device(task);
    if (!vk_check(task, "vkCreateInstance", result))
        return task_blame(task, "no Vulkan device");

    if (!vk_load_instance(task, &device->gpu.vk, get, device->instance))
        return false;
    return validate ? listen_to_validation(task, device, get) : true;
}

/* ---- Choosing a device ---- */

struct compute_queue {
    uint32_t family;
    uint32_t timestamp_bits;
};

static bool find_compute_queue(const struct gpu_context *gpu, VkPhysicalDevice physical,
                               struct compute_queue *queue)
{
    VkQueueFamilyProperties families[MAX_QUEUE_FAMILIES];
    uint32_t count = MAX_QUEUE_FAMILIES;
    gpu->vk.GetPhysicalDeviceQueueFamilyProperties(physical, &count, families);

    /* Only a queue that does graphics too can copy depth images. */
    static const VkQueueFlags by_preference[] = {VK_QUEUE_COMPUTE_BIT | VK_QUEUE_GRAPHICS_BIT,
                                                 VK_QUEUE_COMPUTE_BIT};
    for (size_t n = 0; n < COUNT_OF(by_preference); n++) {
        for (uint32_t i = 0; i < count; i++) {
            if ((families[i].queueFlags & by_preference[n]) == by_preference[n]) {
                *queue =
                    (struct compute_queue){.family = i, .timestamp_bits = families[i].timestampValidBits};
                return true;
            }
        }
    }
    return false;
}

/* A small number means a device's number. A larger one, such as 4090, is a part of its name. */
static bool is_wanted(const char *wanted, uint32_t number, const char *name)
{
    if (!wanted)
        return true;

    uint64_t wanted_number;
    if (parse_count(wanted, &wanted_number) && wanted_number < MAX_DEVICES)
        return wanted_number == number;

    if (strcasecmp(wanted, "lavapipe") == 0)
        wanted = "llvmpipe"; /* the name that it gives its device */
    for (; *name; name++)
        if (strncasecmp(name, wanted, strlen(wanted)) == 0)
            return true;
    return false;
}

/* Higher is better, and every device gets at least 1. */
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
    struct gpu_context *gpu = &device->gpu;
    VkPhysicalDevice all[MAX_DEVICES];
    uint32_t count = MAX_DEVICES;
    if (gpu->vk.EnumeratePhysicalDevices(device->instance, &count, all) < 0)
        return fail_no_device(task);

    char usable_names[360] = "";
    int best_preference = 0;
    for (uint32_t i = 0; i < count; i++) {
        VkPhysicalDeviceProperties properties;
        struct compute_queue queue;
        gpu->vk.GetPhysicalDeviceProperties(all[i], &properties);
        if (properties.apiVersion < VK_API_VERSION_1_1 || !find_compute_queue(gpu, all[i], &queue))
            continue;

        const char *separator = *usable_names ? "; " : "";
        append_to(usable_names, sizeof usable_names, "%s%" PRIu32 ": %s", separator, i,
                  properties.deviceName);
        if (is_wanted(wanted, i, properties.deviceName) && preference(&properties) > best_preference) {
            best_preference = preference(&properties);
            gpu->physical = all[i];
            gpu->properties = properties;
            gpu->queue_family = queue.family;
            device->timestamp_bits = queue.timestamp_bits;
        }
    }

    if (!*usable_names)
        return fail_no_device(task);
    if (!gpu->physical)
        return task_fail(task, GPUTRACE_E_INVALID, "no device matches \"%.60s\". The devices are %s", wanted,
                         usable_names);
    return true;
}

/* ---- Opening and closing ---- */

/* Returns NULL for a variable that is unset or empty. */
static const char *environment_setting(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static bool open_logical_device(struct task *task, struct device *device, unsigned robustness)
{
    device->wanted_robustness = robustness;
    if (!create_logical_device(task, &device->gpu, robustness, &device->features))
        return false;
    return context_open(task, &device->gpu);
}

/* Keeps the instance and the choice of a physical device. */
static void close_logical_device(struct device *device)
{
    struct gpu_context *gpu = &device->gpu;
    buffer_destroy(gpu, &device->sink);
    context_close(gpu);
    if (gpu->device && gpu->vk.DestroyDevice)
        gpu->vk.DestroyDevice(gpu->device, NULL);
    *gpu = (struct gpu_context){.vk = gpu->vk,
                                .physical = gpu->physical,
                                .queue_family = gpu->queue_family,
                                .properties = gpu->properties};
}

bool device_open(struct task *task, const char *wanted, bool validate, struct device *device)
{
    const char *validate_setting = environment_setting("GPUTRACE_VALIDATE");
    if (validate_setting && strcmp(validate_setting, "0") != 0)
        validate = true;
    if (!wanted)
        wanted = environment_setting("GPUTRACE_DEVICE");

    *device = (struct device){0};
    if (!create_instance(task, device, validate))
        return false;
    if (!choose_physical_device(task, device, wanted))
        return false;
    return open_logical_device(task, device, DEFAULT_ROBUSTNESS);
}

bool device_set_robustness(struct task *task, struct device *device, unsigned robustness)
{
    if (robustness == device->wanted_robustness)
        return true;
    close_logical_device(device);
    return open_logical_device(task, device, robustness);
}

void device_close(struct device *device)
{
    struct gpu_context *gpu = &device->gpu;
    close_logical_device(device);
    if (device->messenger)
        device->destroy_messenger(device->instance, device->messenger, NULL);
    if (device->instance && gpu->vk.DestroyInstance)
        gpu->vk.DestroyInstance(device->instance, NULL);
}

bool device_open_instance(struct task *task, struct device *device)
{
    return create_instance(task, device, false);
}

bool vulkan_starts(void)
{
    struct task task = {0};
    struct device device = {0};
    bool starts = device_open_instance(&task, &device);
    device_close(&device);
    return starts;
}
