/* A layer that stands in for what lavapipe cannot do: it loses the device at
 * vkDeviceWaitIdle if MOCK_LOSS is set, as soon as a file of that name exists. It serves one device. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <vulkan/vk_layer.h>

static PFN_vkGetInstanceProcAddr next_for_instance;
static PFN_vkGetDeviceProcAddr next_for_device;
static VkInstance only_instance;

/* Finds the loader's list of the layers below. Its structures for instances and devices begin alike. */
static void *find_layers(const VkLayerDeviceCreateInfo *info, VkStructureType type)
{
    while (info->sType != type || info->function != VK_LAYER_LINK_INFO)
        info = info->pNext;
    return (void *)info;
}

static VkResult create_instance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator,
                                VkInstance *made)
{
    VkLayerInstanceCreateInfo *layers =
        find_layers(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
    next_for_instance = layers->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    layers->u.pLayerInfo = layers->u.pLayerInfo->pNext;

    PFN_vkCreateInstance create = (PFN_vkCreateInstance)next_for_instance(NULL, "vkCreateInstance");
    VkResult result = create(info, allocator, made);
    only_instance = *made;
    return result;
}

static VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkDevice *made)
{
    VkLayerDeviceCreateInfo *layers = find_layers(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    next_for_device = layers->u.pLayerInfo->pfnNextGetDeviceProcAddr;
    layers->u.pLayerInfo = layers->u.pLayerInfo->pNext;

    PFN_vkCreateDevice create = (PFN_vkCreateDevice)next_for_instance(only_instance, "vkCreateDevice");
    return create(physical, info, allocator, made);
}

static VkResult lose_device(VkDevice device)
{
    (void)device;
    const char *cue = getenv("MOCK_LOSS");
    while (cue && access(cue, F_OK) != 0)
        usleep(1000);
    return VK_ERROR_DEVICE_LOST;
}

static PFN_vkVoidFunction get_device_function(VkDevice device, const char *name)
{
    if (strcmp(name, "vkGetDeviceProcAddr") == 0)
        return (PFN_vkVoidFunction)get_device_function;
    if (strcmp(name, "vkDeviceWaitIdle") == 0 && getenv("MOCK_LOSS"))
        return (PFN_vkVoidFunction)lose_device;
    return next_for_device(device, name);
}

static PFN_vkVoidFunction get_instance_function(VkInstance instance, const char *name)
{
    if (strcmp(name, "vkCreateInstance") == 0)
        return (PFN_vkVoidFunction)create_instance;
    if (strcmp(name, "vkCreateDevice") == 0)
        return (PFN_vkVoidFunction)create_device;
    return next_for_instance(instance, name);
}

__attribute__((visibility("default"))) VkResult
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
    pVersionStruct->loaderLayerInterfaceVersion = 2;
    pVersionStruct->pfnGetInstanceProcAddr = get_instance_function;
    pVersionStruct->pfnGetDeviceProcAddr = get_device_function;
    pVersionStruct->pfnGetPhysicalDeviceProcAddr = NULL;
    return VK_SUCCESS;
}
