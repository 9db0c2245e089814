/* How the loader finds us, and how we find the next layer. */
#include "gpu/capture/layer/harvest.h"

#include <vulkan/vk_layer.h>

struct layer_instance {
    VkInstance handle;
    PFN_vkGetInstanceProcAddr get_next;
    PFN_vkDestroyInstance destroy;
    PFN_vkGetPhysicalDeviceProperties get_properties;
    PFN_vkGetPhysicalDeviceProperties2 get_properties2; /* NULL on Vulkan 1.0 */
    PFN_vkGetPhysicalDeviceMemoryProperties get_memory;
    struct layer_instance *next_instance;
};

static pthread_rwlock_t lists_lock = PTHREAD_RWLOCK_INITIALIZER;
static struct layer_instance *instances;
static struct layer_device *devices;

/* An object shares the loader's table with the instance or device that it came from. */
static bool related(const void *a, const void *b)
{
    return *(void *const *)a == *(void *const *)b;
}

static struct layer_instance *instance_of(const void *dispatchable)
{
    pthread_rwlock_rdlock(&lists_lock);
    struct layer_instance *instance = instances;
    while (instance && !related(instance->handle, dispatchable))
        instance = instance->next_instance;
    pthread_rwlock_unlock(&lists_lock);
    return instance;
}

struct layer_device *device_of(const void *dispatchable)
{
    pthread_rwlock_rdlock(&lists_lock);
    struct layer_device *device = devices;
    while (device->next_device && !related(device->handle, dispatchable))
        device = device->next_device;
    pthread_rwlock_unlock(&lists_lock);
    return device;
}

void for_each_device(void (*visit)(struct layer_device *device))
{
    pthread_rwlock_rdlock(&lists_lock);
    for (struct layer_device *device = devices; device; device = device->next_device)
        visit(device);
    pthread_rwlock_unlock(&lists_lock);
}

/* The loader's structures for instances and devices begin alike. */
static void *find_loader_info(const void *chain, VkStructureType type, VkLayerFunction function)
{
    const VkLayerDeviceCreateInfo *info = chain;
    while (info && (info->sType != type || info->function != function))
        info = info->pNext;
    return (void *)info;
}

#define INSTANCE_CALL(instance, name) ((PFN_vk##name)(instance)->get_next((instance)->handle, "vk" #name))

static VKAPI_ATTR VkResult VKAPI_CALL create_instance(const VkInstanceCreateInfo *info,
                                                      const VkAllocationCallbacks *allocator,
                                                      VkInstance *handle)
{
    VkLayerInstanceCreateInfo *link =
        find_loader_info(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO, VK_LAYER_LINK_INFO);
    struct layer_instance *instance = link ? calloc(1, sizeof *instance) : NULL;
    if (!instance)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    instance->get_next = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    bool has_properties2 = info->pApplicationInfo && info->pApplicationInfo->apiVersion >= VK_API_VERSION_1_1;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    session_state()->instances++;
    VkResult result = INSTANCE_CALL(instance, CreateInstance)(info, allocator, handle);
    if (result != VK_SUCCESS) {
        free(instance);
        return result;
    }
    instance->handle = *handle;
    instance->destroy = INSTANCE_CALL(instance, DestroyInstance);
    instance->get_properties = INSTANCE_CALL(instance, GetPhysicalDeviceProperties);
    instance->get_properties2 =
        has_properties2 ? INSTANCE_CALL(instance, GetPhysicalDeviceProperties2) : NULL;
    instance->get_memory = INSTANCE_CALL(instance, GetPhysicalDeviceMemoryProperties);
    pthread_rwlock_wrlock(&lists_lock);
    instance->next_instance = instances;
    instances = instance;
    pthread_rwlock_unlock(&lists_lock);
    return result;
}

static VKAPI_ATTR void VKAPI_CALL destroy_instance(VkInstance handle, const VkAllocationCallbacks *allocator)
{
    struct layer_instance *instance = instance_of(handle), **link = &instances;
    pthread_rwlock_wrlock(&lists_lock);
    while (*link != instance)
        link = &(*link)->next_instance;
    *link = instance->next_instance;
    pthread_rwlock_unlock(&lists_lock);
    instance->destroy(handle, allocator);
    free(instance);
}

static void read_properties(const struct layer_instance *instance, VkPhysicalDevice physical,
                            struct layer_device *device)
{
    VkPhysicalDeviceSubgroupProperties subgroup = {.sType =
                                                       VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
    instance->get_properties(physical, &device->properties);
    instance->get_memory(physical, &device->memory);
    if (instance->get_properties2 && device->properties.apiVersion >= VK_API_VERSION_1_1)
        instance->get_properties2(
            physical, &(VkPhysicalDeviceProperties2){.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                                     .pNext = &subgroup});
    device->subgroup_size = subgroup.subgroupSize;
}

/* A function goes by its name with KHR and without. */
static PFN_vkVoidFunction load_either(const struct layer_device *device, const char *name)
{
    PFN_vkVoidFunction function = device->get_next(device->handle, name);
    struct brief other =
        ends_with(name, "KHR") ? brief("%.*s", (int)strlen(name) - 3, name) : brief("%sKHR", name);
    return function ? function : device->get_next(device->handle, other.text);
}

static VKAPI_ATTR VkResult VKAPI_CALL create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                                                    const VkAllocationCallbacks *allocator, VkDevice *handle)
{
    const struct layer_instance *instance = instance_of(physical);
    VkLayerDeviceCreateInfo *link =
        find_loader_info(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO, VK_LAYER_LINK_INFO);
    const VkLayerDeviceCreateInfo *data =
        find_loader_info(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO, VK_LOADER_DATA_CALLBACK);
    struct layer_device *device = link && data && instance ? layer_allocate(1, sizeof *device) : NULL;
    if (!device)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    PFN_vkCreateDevice create = (PFN_vkCreateDevice)link->u.pLayerInfo->pfnNextGetInstanceProcAddr(
        instance->handle, "vkCreateDevice");
    device->get_next = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
    device->adopt = data->u.pfnSetDeviceLoaderData;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    VkResult result = create(physical, info, allocator, handle);
    if (result != VK_SUCCESS) {
        free(device);
        return result;
    }
    device->handle = *handle;
    device->number = session_state()->devices++;
#define LOAD(name) device->next.name = (PFN_vk##name)load_either(device, "vk" #name);
    HOOKED_FUNCTIONS(LOAD)
    OTHER_FUNCTIONS(LOAD)
    read_properties(instance, physical, device);
    pthread_mutex_init(&device->lock, NULL);
    pthread_cond_init(&device->work_arrived, NULL);
    device->end_of_pending = &device->first_pending;
    logs_open(device);
    pthread_rwlock_wrlock(&lists_lock);
    device->next_device = devices;
    devices = device;
    pthread_rwlock_unlock(&lists_lock);
    return result;
}

void hook_DestroyDevice(VkDevice handle, const VkAllocationCallbacks *allocator)
{
    if (!handle)
        return;
    struct layer_device *device = device_of(handle), **link = &devices;
    pthread_rwlock_wrlock(&lists_lock);
    while (*link != device)
        link = &(*link)->next_device;
    *link = device->next_device;
    pthread_rwlock_unlock(&lists_lock);
    harvest_and_stop(device);
    harvest_discard(device);
    object_forget_all(device);
    logs_close(device);
    device->next.DestroyDevice(handle, allocator);
    free(device);
}

static PFN_vkVoidFunction find_hook(const char *name)
{
#define ITEM(name) {"vk" #name, (PFN_vkVoidFunction)hook_##name},
    static const struct {
        const char *name;
        PFN_vkVoidFunction function;
    } hooks[] = {HOOKED_FUNCTIONS(ITEM)};
    size_t length = strlen(name) - (ends_with(name, "KHR") ? 3 : 0);
    for (size_t i = 0; i < COUNT_OF(hooks); i++)
        if (strncmp(hooks[i].name, name, length) == 0 &&
            (!hooks[i].name[length] || strcmp(hooks[i].name + length, "KHR") == 0))
            return hooks[i].function;
    return NULL;
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_device_function(VkDevice handle, const char *name)
{
    if (strcmp(name, "vkGetDeviceProcAddr") == 0)
        return (PFN_vkVoidFunction)get_device_function;
    PFN_vkVoidFunction next = device_of(handle)->get_next(handle, name);
    return next && find_hook(name) ? find_hook(name) : next;
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_instance_function(VkInstance handle, const char *name)
{
    static const struct {
        const char *name;
        PFN_vkVoidFunction function;
    } own[] = {
        {"vkGetInstanceProcAddr", (PFN_vkVoidFunction)get_instance_function},
        {"vkGetDeviceProcAddr", (PFN_vkVoidFunction)get_device_function},
        {"vkCreateInstance", (PFN_vkVoidFunction)create_instance},
        {"vkDestroyInstance", (PFN_vkVoidFunction)destroy_instance},
        {"vkCreateDevice", (PFN_vkVoidFunction)create_device},
    };
    for (size_t i = 0; i < COUNT_OF(own); i++)
        if (strcmp(own[i].name, name) == 0)
            return own[i].function;
    const struct layer_instance *instance = handle ? instance_of(handle) : NULL;
    PFN_vkVoidFunction next = instance ? instance->get_next(handle, name) : NULL;
    return next && find_hook(name) ? find_hook(name) : next;
}

/* Once the capture has ended, the layer declines to load. */
GPUTRACE_API VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
    if (pVersionStruct->loaderLayerInterfaceVersion < 2 || !session_join())
        return VK_ERROR_INITIALIZATION_FAILED;
    pVersionStruct->loaderLayerInterfaceVersion = 2;
    pVersionStruct->pfnGetInstanceProcAddr = get_instance_function;
    pVersionStruct->pfnGetDeviceProcAddr = get_device_function;
    pVersionStruct->pfnGetPhysicalDeviceProcAddr = NULL;
    return VK_SUCCESS;
}
