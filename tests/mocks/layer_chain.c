/* Links a mock into the chain of layers. All instances and devices must have the same layers below it. */
#include "tests/mocks/layer_chain.h"

static _Atomic(PFN_vkGetInstanceProcAddr) next_for_instance;
static _Atomic(PFN_vkGetDeviceProcAddr) next_for_device;
static _Thread_local VkInstance latest_instance;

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
    PFN_vkGetInstanceProcAddr get = layers->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    next_for_instance = get;
    layers->u.pLayerInfo = layers->u.pLayerInfo->pNext;

    VkResult result = ((PFN_vkCreateInstance)get(NULL, "vkCreateInstance"))(info, allocator, made);
    if (result == VK_SUCCESS) {
        latest_instance = *made;
        mock_opened_instance(*made, get);
    }
    return result;
}

/* The thread that made the instance must make the device. */
static VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkDevice *made)
{
    VkLayerDeviceCreateInfo *layers = find_layers(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    const VkLayerDeviceLink *below = layers->u.pLayerInfo;
    next_for_device = below->pfnNextGetDeviceProcAddr;
    layers->u.pLayerInfo = below->pNext;

    PFN_vkCreateDevice create =
        (PFN_vkCreateDevice)below->pfnNextGetInstanceProcAddr(latest_instance, "vkCreateDevice");
    VkResult result = create(physical, info, allocator, made);
    if (result == VK_SUCCESS)
        mock_opened_device(*made, below->pfnNextGetDeviceProcAddr);
    return result;
}

static PFN_vkVoidFunction get_device_function(VkDevice device, const char *name)
{
    if (strcmp(name, "vkGetDeviceProcAddr") == 0)
        return (PFN_vkVoidFunction)get_device_function;
    PFN_vkVoidFunction own = mock_function(name);
    return own ? own : next_for_device(device, name);
}

static PFN_vkVoidFunction get_instance_function(VkInstance instance, const char *name)
{
    if (strcmp(name, "vkCreateInstance") == 0)
        return (PFN_vkVoidFunction)create_instance;
    if (strcmp(name, "vkCreateDevice") == 0)
        return (PFN_vkVoidFunction)create_device;
    PFN_vkVoidFunction own = mock_function(name);
    return own ? own : next_for_instance(instance, name);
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
